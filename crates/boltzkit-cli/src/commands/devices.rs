//! `boltzkit devices`: the adapters that `solve` can anneal on.

use std::io::Write;

use boltzkit_gpu::{Adapter, adapters};

use crate::ending::Ending;
use crate::failure::Result;
use crate::output;

/// List the GPUs, with the numbers that `solve --adapter` takes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  boltzkit devices")]
pub struct Arguments {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Record {
    adapters: &'static [Adapter],
}

pub fn run(arguments: &Arguments) -> Result<Ending> {
    let adapters = adapters();
    output::print(|out| {
        if arguments.json {
            return output::json(out, &Record { adapters });
        }
        for Adapter { number, name, kind, api, driver, default, .. } in adapters {
            let mark = if *default { "  <- --device gpu" } else { "" };
            writeln!(out, "{number}  {name}  {kind}, {api}, {driver}{mark}")?;
        }
        match adapters {
            [] => writeln!(out, "No GPU was found. On Linux, one needs a Vulkan driver and its loader."),
            _ if adapters.iter().any(|adapter| adapter.default) => Ok(()),
            _ => writeln!(out, "None is hardware, so --device gpu picks none. --adapter N picks any."),
        }
    })?;
    Ok(Ending::Finished)
}

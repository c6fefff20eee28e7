//! `boltzkit memorize`: a network in which some patterns are stable.

use std::path::PathBuf;

use boltzkit::learn::{MemorizeOptions, Memory, memorize_with};
use boltzkit_io::DataOptions;
use boltzkit_report::Report;

use super::{describe_data, describe_machine, inputs, print, save_model, watched};
use crate::commands::Ending;
use crate::failure::Result;
use crate::output::{Outputs, Repeat, row};

const MOST_LISTED: usize = 40;

/// Store patterns, or pairs of inputs and outputs, in an associative memory
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("output", |output| output.required(true).value_name("MODEL").help("Save the memory as NAME.toml or NAME.safetensors")))]
#[command(after_help = "Example:\n  boltzkit memorize examples/letters -o letters.toml")]
pub struct Arguments {
    /// A table with a pattern in each row, or PNG pictures, or a folder of them
    #[arg(value_name = "PATTERNS", required = true)]
    patterns: Vec<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    options: MemorizeOptions,
    #[command(flatten)]
    reading: DataOptions,
}

#[derive(serde::Serialize)]
struct Record<'a> {
    patterns: usize,
    /// Counted from 1.
    unstable: &'a [usize],
    #[serde(flatten)]
    memory: &'a Memory,
}

pub fn run(arguments: Arguments, quiet: bool) -> Result<Ending> {
    let Arguments { patterns, outputs, options, reading } = arguments;
    let sources = inputs(&patterns)?;
    let (path, page) = (outputs.output.clone().unwrap_or_default(), outputs.page(&sources)?);
    boltzkit_io::check_model_output(&path, &sources)?;
    let patterns = boltzkit_io::read_data(&patterns, &reading)?;
    let (memory, ending) =
        watched(quiet, |best| save_model(&path, best), |hooks| memorize_with(&patterns, &options, hooks));
    let memory = memory?;
    let saved = save_model(&path, &memory.network);
    let repeat = Repeat { seed: Some(memory.seed), time: options.time, ending };
    let reported = page.save(repeat, || Ok(Report::of_memory(&patterns, &memory)));
    let unstable: Vec<usize> = memory.unstable.iter().map(|row| row + 1).collect();
    let printed = print(
        outputs.json,
        &Record { patterns: patterns.len(), unstable: &unstable, memory: &memory },
        |out| {
            row(out, "patterns", describe_data(&patterns))?;
            row(out, "model", describe_machine(&memory.network))?;
            row(out, "stable", format_args!("{} of {}", patterns.len() - unstable.len(), patterns.len()))?;
            if !unstable.is_empty() {
                let listed: Vec<String> = unstable.iter().take(MOST_LISTED).map(usize::to_string).collect();
                let more = if unstable.len() > MOST_LISTED { " and more, which --json lists" } else { "" };
                row(out, "unstable", format_args!("{}{more}", listed.join(", ")))?;
            }
            row(out, "stopped", memory.stop)?;
            row(out, "seconds", format_args!("{:.3}", memory.seconds))?;
            saved.iter().try_for_each(|()| row(out, "saved", path.display()))
        },
    );
    saved.and(reported).and(printed).map(|()| ending)
}

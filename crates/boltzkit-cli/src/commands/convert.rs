//! `boltzkit convert`: the same model in another format.

use std::path::PathBuf;

use boltzkit_io::Format;
use boltzkit_report::Report;

use crate::ending::Ending;
use crate::failure::{Failure, Result};
use crate::inputs::Inputs;
use crate::invocation::Invocation;
use crate::model::ModelFile;
use crate::output::{OutputWriter, PageArgument, Reproducibility, describe, row};

/// Write a Max-Cut, QUBO, Ising or network file in another format
#[derive(clap::Args)]
#[command(after_help = "Examples:
  boltzkit convert examples/petersen -o petersen.toml
  boltzkit convert examples/ring20.qubo -o - --to coo")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    /// The file to write; `-` is standard output
    #[arg(short, long, value_name = "OTHER")]
    output: PathBuf,
    /// The format to write, named as for --format; by default the one that OTHER's extension stands for
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
    #[command(flatten)]
    page: PageArgument,
}

pub fn run(arguments: Arguments, call: &Invocation) -> Result<Ending> {
    let Arguments { model, output: path, to, page } = arguments;
    let mut plan = page.plan(call, Inputs::new([&model.path])?, false)?;
    plan.claim("output", &path)?;
    let network = model.read(call)?;
    match boltzkit_io::write_network(&path, &network, &to.unwrap_or_default()).map_err(Failure::from) {
        Err(failure) if failure.is_closed_pipe() => {}
        notes => notes?.iter().for_each(|note| call.note("note", note)),
    }
    let mut writer = OutputWriter::begin(plan);
    writer.print(
        |_| Ok(()),
        |out| {
            row(out, "model", describe(&network))?;
            row(out, "saved", path.display())
        },
    );
    let report = || Ok(Report::of_network(&network).with_setting("saved as", path.display()));
    Ok(writer.finish(Reproducibility::default(), report))
}

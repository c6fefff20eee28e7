//! `boltzkit convert`: the same model in another format.

use std::io::ErrorKind;
use std::path::PathBuf;

use boltzkit_io::{Error, Format};
use boltzkit_report::Report;

use super::Ending;
use crate::failure::Result;
use crate::model::{ModelFile, is_standard_stream};
use crate::output::{self, PageArgument, Repeat, describe, row};

/// Write a model in another format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  boltzkit convert examples/petersen -o petersen.toml")]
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

pub fn run(arguments: &Arguments, quiet: bool) -> Result<Ending> {
    let Arguments { model, output: path, to, page } = arguments;
    boltzkit_io::check_output(path, &[&model.path])?;
    let page = page.check(&[&model.path], Some(path))?;
    let network = model.read()?;
    let notes = match boltzkit_io::write_network(path, &network, &to.clone().unwrap_or_default()) {
        Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::BrokenPipe => return Ok(Ending::Finished),
        written => written?,
    };
    page.save(Repeat::default(), || {
        Ok(Report::of_network(&network).with_setting("saved as", path.display()))
    })?;
    if !quiet {
        notes.iter().for_each(|note| output::remark("note", note));
    }
    if !is_standard_stream(path) {
        output::print(|out| {
            row(out, "model", describe(&network))?;
            row(out, "saved", path.display())
        })?;
    }
    Ok(Ending::Finished)
}

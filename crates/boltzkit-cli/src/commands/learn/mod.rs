//! The subcommands that learn from data or use what was learned, and what they share.

pub mod memorize;
pub mod recall;
pub mod score;
pub mod train;

use std::io;
use std::path::{Path, PathBuf};

use boltzkit::{Hooks, Network};
use boltzkit_io::Format;
use boltzkit_report::words::{describe_data, describe_machine};

use super::Ending;
use crate::failure::{Failure, Result};
use crate::model::is_standard_stream;
use crate::output::{self, Out};
use crate::watch::Watch;

/// Runs `work` with the progress bar and Ctrl-C. Each minute, `save` gets the best so far.
fn watched<Best, T>(
    quiet: bool,
    save: impl Fn(&Best) -> Result<()> + Sync,
    work: impl FnOnce(&Hooks<Best>) -> T,
) -> (T, Ending) {
    let watch = Watch::begin(quiet);
    let progress = |progress| watch.show(progress);
    let checkpoint = |best: &Best| {
        save(best)
            .unwrap_or_else(|failure| watch.warn(format_args!("the best so far was not saved: {failure}")));
    };
    let hooks = Hooks { cancel: watch.cancel(), progress: Some(&progress), checkpoint: Some(&checkpoint) };
    let result = work(&hooks);
    (result, if hooks.cancel.is_requested() { Ending::Interrupted } else { Ending::Finished })
}

fn read_model(path: &Path) -> Result<Network> {
    Ok(boltzkit_io::read_network(path, &Format::default())?)
}

fn save_model(path: &Path, network: &Network) -> Result<()> {
    Ok(boltzkit_io::write_network(path, network, &Format::default()).map(drop)?)
}

/// The paths of a command's input files, of which only one may be standard input.
fn inputs<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<Vec<&'a Path>> {
    let paths: Vec<&Path> = paths.into_iter().map(PathBuf::as_path).collect();
    if paths.iter().filter(|path| is_standard_stream(path)).count() > 1 {
        let problem = "can stand for only one file; put the others in files".into();
        return Err(Failure::Argument { name: "`-`".into(), problem });
    }
    Ok(paths)
}

/// Prints `record` as JSON, or else the summary.
fn print(
    json: bool,
    record: &impl serde::Serialize,
    summary: impl FnOnce(&mut Out) -> io::Result<()>,
) -> Result<()> {
    output::print(|out| if json { output::json(out, record) } else { summary(out) })
}

/// The name by which the command line knows a choice.
fn name_of(choice: impl clap::ValueEnum) -> String {
    choice.to_possible_value().map_or(String::new(), |value| value.get_name().into())
}

//! The subcommands that learn from data or use what was learned, and what they share.

pub mod memorize;
pub mod recall;
pub mod score;
pub mod train;

use std::io;
use std::path::{Path, PathBuf};

use boltzkit::learn::Data;
use boltzkit::{Hooks, Network, Role};
use boltzkit_io::Format;

use super::Ending;
use crate::failure::{Failure, Result};
use crate::model::is_standard_stream;
use crate::output::{self, Out, count};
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

/// How data was read, so that a wrong guess is seen at once.
fn describe_data(data: &Data) -> String {
    let mut parts = vec![count(data.len(), "row"), count(data.width(), "unit")];
    let one_hot = data.legend().categories.iter().filter(|category| category.is_one_hot()).count();
    parts.extend(data.legend().picture.map(|(width, height)| format!("pictures of {width} × {height}")));
    parts.extend((one_hot > 0).then(|| count(one_hot, "one-hot column")));
    parts.extend((data.unknown_cells() > 0).then(|| count(data.unknown_cells(), "unknown value")));
    parts.join(", ")
}

fn describe_machine(network: &Network) -> String {
    let roles = [
        (Role::Input, "input"),
        (Role::Visible, "visible unit"),
        (Role::Hidden, "hidden unit"),
        (Role::Output, "output"),
    ];
    let sizes = roles
        .map(|(role, noun)| ((0..network.len()).filter(|&unit| network.role(unit) == role).count(), noun));
    let parts = sizes.into_iter().filter(|size| size.0 > 0).chain([(network.link_count(), "link")]);
    parts.map(|(size, noun)| count(size, noun)).collect::<Vec<_>>().join(", ")
}

/// The name by which the command line knows a choice.
fn name_of(choice: impl clap::ValueEnum) -> String {
    choice.to_possible_value().map_or(String::new(), |value| value.get_name().into())
}

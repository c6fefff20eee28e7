//! `boltzkit analyze`: exact results for a small network.

mod export;
mod record;
mod start;
mod summary;
mod tables;

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use boltzkit::analysis::{Analysis, AnalyzeOptions, analyze_with};
use boltzkit::{Hooks, Network};
use boltzkit_report::Report;

use super::Ending;
use crate::clamp::Clamp;
use crate::failure::{Failure, Result};
use crate::model::ModelFile;
use crate::output::{self, FileKind, Outputs, Repeat};
use crate::watch::Watch;
use export::Export;
use start::StartArguments;

/// Compute a small network's Markov chain and Boltzmann distribution exactly
#[derive(clap::Args)]
#[command(allow_negative_numbers = true, alias = "analyse")]
#[command(mut_arg("output", |output| output.help("Save the result as NAME.json, or one table as NAME.csv")))]
#[command(after_help = "Examples:
  boltzkit analyze examples/three-units.toml --temperature 1,0.5,0
  boltzkit analyze examples/three-units.toml --start S3 --steps 13 -o steps.csv
  boltzkit analyze examples/three-units.toml --start equilibrium --cold 0.01 --decrement 0.005")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    start: StartArguments,
    /// Hold a unit at a value; may be repeated
    #[arg(long = "clamp", value_name = "NAME=VALUE")]
    clamps: Vec<Clamp>,
    /// Give one whole table as CSV, in the file of -o or else on standard output
    #[arg(long, value_name = "TABLE", ignore_case = true, conflicts_with = "json")]
    table: Option<Export>,
    #[command(flatten)]
    outputs: Outputs,
    // Last, since its headings in the help go on to whatever follows.
    #[command(flatten)]
    options: AnalyzeOptions,
}

pub fn run(arguments: Arguments, quiet: bool) -> Result<Ending> {
    let Arguments { model, start, clamps, table, outputs, mut options } = arguments;
    let start_file = start.file(&model)?;
    let inputs: Vec<&Path> = [model.path.as_path()].into_iter().chain(start_file).collect();
    let kinds = if table.is_some() { &[FileKind::Csv][..] } else { &[FileKind::Json, FileKind::Csv] };
    let file = outputs.result(kinds, &inputs)?;
    let page = outputs.page(&inputs)?;

    let network = model.read()?;
    options.clamps = clamps.iter().map(|clamp| clamp.resolve(&network)).collect::<Result<_>>()?;
    let free = network.len() - options.clamps.iter().map(|clamp| clamp.0).collect::<HashSet<_>>().len();
    options.start = start.read(&network, free)?;
    if table == Some(Export::Cooling) && !options.cooling.is_asked() {
        return Err(Failure::option("table", "cooling needs a schedule, such as --cold 0.01"));
    }
    options.only.extend(table.into_iter().flat_map(|table| table.parts(free)));
    let export = table.unwrap_or_else(|| Export::suiting(&options, free));

    let analysis = analyze_watched(&network, &options, quiet).map_err(|failure| start.blame(failure))?;

    // Saving comes first, since printing can wait for ever on a pager. Neither failure stops the other.
    let saved = file.as_ref().map_or(Ok(()), |file| {
        file.save(|out| match file.kind {
            FileKind::Json => record::write_json(out, &analysis),
            FileKind::Csv => out.write_all(&export.csv(&analysis)),
        })
    });
    let ending = if analysis.interrupted { Ending::Interrupted } else { Ending::Finished };
    let reported = page.save(Repeat { ending, ..Repeat::default() }, || {
        Ok(Report::of_analysis(&network, &analysis).with_setting("start", summary::start(&options.start)))
    });
    let printed = output::print(|out| match (&file, table) {
        _ if outputs.json => record::write_json(out, &analysis),
        (None, Some(table)) => {
            if !quiet {
                summary::omissions(&analysis).iter().for_each(|line| output::remark("left out", line));
            }
            out.write_all(&table.csv(&analysis))
        }
        _ => {
            summary::write(out, &network, &options, &analysis)?;
            let kept = file.as_ref().filter(|_| saved.is_ok());
            kept.map_or(Ok(()), |file| summary::write_saved(out, file, export))
        }
    });
    saved.and(reported).and(printed).map(|()| ending)
}

fn analyze_watched(network: &Network, options: &AnalyzeOptions, quiet: bool) -> Result<Analysis> {
    let watch = Watch::begin(quiet);
    let progress = |progress| watch.show(progress);
    let hooks = Hooks { cancel: watch.cancel(), progress: Some(&progress), checkpoint: None };
    Ok(analyze_with(network, options, &hooks)?)
}

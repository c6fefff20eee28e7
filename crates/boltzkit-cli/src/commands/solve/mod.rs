//! `boltzkit solve`: the best state of a model.

mod record;
mod steps;
mod summary;

use std::path::PathBuf;

use boltzkit::SolveOptions;
use boltzkit_io::Model;

use super::Ending;
use crate::clamp::Clamp;
use crate::failure::Result;
use crate::kinds::{Kind, Report, Request, ResultKind, Watcher};
use crate::model::{ModelFile, RouteArguments};
use crate::output::{self, OutputFile, Repeat, TracedOutputs};
use crate::watch::Watch;

type ResultFile = OutputFile<ResultKind>;

/// Find the best solution of a Max-Cut, QUBO or Ising model, a constrained model (LP, MPS), a tour or an assignment
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
// clap does not take every negative number for one: `-1e-3` and `-.5` would be options.
#[command(mut_arg("target", |target| target.allow_hyphen_values(true)))]
#[command(mut_arg("output", |output| output.help("Save the result as NAME.json, .csv, .tour (tours) or .sln (assignments); a long run also saves its best each minute")))]
#[command(after_help = "Examples:
  boltzkit solve examples/friends.csv
  boltzkit solve examples/ring20.qubo --time 2 --clamp 0=1 -o best.json
  boltzkit solve examples/roster.lp --time 1
  boltzkit solve examples/capitals.csv --open --first Lisbon
  boltzkit solve examples/workshop.dat -o workshop.sln")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    /// Begin from this solution, such as a file that -o wrote
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// Hold a variable at a value; may be repeated
    #[arg(long = "clamp", value_name = "NAME=VALUE")]
    clamps: Vec<Clamp>,
    #[command(flatten)]
    outputs: TracedOutputs,
    // Last, since their headings in the help go on to whatever follows.
    #[command(flatten)]
    options: SolveOptions,
    #[command(flatten)]
    route: RouteArguments,
}

pub fn run(arguments: Arguments, quiet: bool) -> Result<Ending> {
    if let Some(start) = &arguments.start {
        arguments.model.check_other_input("--start", start)?;
    }
    match arguments.model.read_any(&arguments.route)? {
        Model::Network(network) => solve(&network, arguments, quiet),
        Model::Tour(cities) => solve(&cities, arguments, quiet),
        Model::Assignment(layout) => solve(&layout, arguments, quiet),
        Model::Constrained(model) => solve(&model, arguments, quiet),
    }
}

fn solve<K: Kind>(model: &K, arguments: Arguments, quiet: bool) -> Result<Ending> {
    let Arguments { model: file, options, start, clamps, outputs, .. } = arguments;
    // The result may replace the start: that is how a run is carried on.
    let mut inputs = vec![file.path.as_path()];
    let result_file = outputs.common.result(K::FILES, &inputs)?;
    inputs.extend(start.as_deref());
    let (trace_file, page) = (outputs.trace(&inputs)?, outputs.common.page(&inputs)?);
    let start = start.map(|path| model.read_solution(&path)).transpose()?;

    let time = options.budget.time;
    let request = Request { options, clamps, start, wants_page: page.is_wanted() };
    let (mut report, ending) = solve_watched(model, request, result_file.as_ref(), quiet)?;

    // Saving comes first, since printing can wait for ever on a pager. Neither failure stops the other.
    let saved = result_file.as_ref().map_or(Ok(()), |file| record::save(file, model, &report));
    let traced = trace_file.map_or(Ok(()), |file| output::save_trace(&file, &report.trace));
    let repeat = Repeat { seed: Some(report.seed), time, ending };
    let reported = report.page.take().map_or(Ok(()), |drawn| page.save(repeat, || Ok(drawn)));
    let kept = match (&result_file, &saved) {
        (None, _) => summary::Kept::Nowhere,
        (Some(file), Ok(())) => summary::Kept::In(&file.path),
        (Some(_), Err(_)) => summary::Kept::SaveFailed,
    };
    let printed = output::print(|out| {
        if outputs.common.json {
            return record::write_json(out, model, &report);
        }
        summary::write(out, model, &report, kept)
    });
    saved
        .and(traced)
        .and(reported)
        .and(printed)
        .map(|()| ending.after_search(&model.slacks(&report.best.solution), report.stop))
}

fn solve_watched<K: Kind>(
    model: &K,
    request: Request<K::Value>,
    file: Option<&ResultFile>,
    quiet: bool,
) -> Result<(Report<K::Value>, Ending)> {
    let watch = &Watch::begin(quiet);
    let save = file.map(|file| {
        move |best| {
            if let Err(failure) = record::save_checkpoint(file, model, &best) {
                watch.warn(format_args!("the best so far was not saved: {failure}"));
            }
        }
    });
    let (progress, save) = (&|progress| watch.show(progress), save.as_ref().map(|save| save as _));
    let report = model.solve(request, Watcher { cancel: watch.cancel(), progress, save })?;
    if let Some(failure) = &report.machine.failure {
        output::remark("error", format_args!("{failure}; the result is the best until then"));
        return Ok((report, Ending::Failed));
    }
    Ok((report, if watch.cancel().is_requested() { Ending::Interrupted } else { Ending::Finished }))
}

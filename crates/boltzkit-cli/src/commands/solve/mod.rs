//! `boltzkit solve`: the best state of a model.

mod record;
mod steps;
mod summary;

use std::path::PathBuf;

use boltzkit::SolveOptions;
use boltzkit_io::Model;

use crate::call::{Call, remark};
use crate::clamp::{self, Clamp};
use crate::ending::Ending;
use crate::failure::Result;
use crate::inputs::Inputs;
use crate::kinds::{Found, Kind, Request};
use crate::model::{ModelFile, RouteArguments};
use crate::output::{self, Delivery, Repeat, TracedOutputs};
use crate::watch::watched_saving;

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
    /// Begin from this solution, such as a file that -o wrote; it may be the file that -o replaces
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

pub fn run(arguments: Arguments, call: &Call) -> Result<Ending> {
    let inputs = Inputs::with_start([&arguments.model.path], arguments.start.as_deref())?;
    match arguments.model.read_any(&arguments.route, call)? {
        Model::Network(network) => solve(&network, arguments, inputs, call),
        Model::Tour(cities) => solve(&cities, arguments, inputs, call),
        Model::Assignment(layout) => solve(&layout, arguments, inputs, call),
        Model::Constrained(model) => solve(&model, arguments, inputs, call),
    }
}

fn solve<K: Kind>(model: &K, arguments: Arguments, inputs: Inputs, call: &Call) -> Result<Ending> {
    let Arguments { options, start, clamps, outputs, .. } = arguments;
    let (plan, trace) = outputs.plan(call, inputs, K::FILES)?;
    let start = start.map(|path| model.read_solution(&path)).transpose()?;

    let time = options.budget.time;
    let (solved, ending) = watched_saving(
        call,
        plan.result.as_ref(),
        |file, best| record::save_checkpoint(file, model, best),
        |hooks| model.solve(Request { options, clamps: &clamps, start }, hooks),
    );
    let solved = solved?;
    let outcome = model.outcome(&solved);
    let ending = outcome.course.failure.map_or(ending, |failure| {
        remark("error", format_args!("{failure}; the result is the best until then"));
        Ending::DeviceLost
    });

    let mut delivery = Delivery::begin(plan);
    delivery.result(
        |file| record::save(file, model, &outcome),
        |out| record::write_json(out, model, &outcome),
        |out, kept| summary::write(out, model, &outcome, kept),
    );
    delivery.save(trace, |out| output::write_trace(out, outcome.course.trace));
    let repeat = Repeat { seed: Some(outcome.course.seed), time, ending };
    let ending = delivery.finish(repeat, || Ok(clamp::with_clamps(model.page_of_run(&solved)?, &clamps)));
    Ok(output::after_search(ending, &model.slacks(outcome.best.solution()), outcome.course.stop))
}

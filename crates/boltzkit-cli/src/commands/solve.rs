//! `boltzkit solve`: the best state of a model.

use std::path::PathBuf;

use boltzkit::search::SearchOptions;
use boltzkit_report::Kind;

use crate::clamp::{self, Clamp};
use crate::ending::Ending;
use crate::failure::Result;
use crate::inputs::Inputs;
use crate::invocation::Invocation;
use crate::kinds::{self, AnyOptions, Solver, Visitor};
use crate::model::{ModelFile, RouteArguments};
use crate::search::{self, SearchOutputs};

/// Find the best solution of a Max-Cut, QUBO or Ising model, a constrained model (LP, MPS), clauses, a tour, vehicle routes or an assignment
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
// clap does not take every negative number for one: `-1e-3` and `-.5` would be options.
#[command(mut_arg("target", |target| target.allow_hyphen_values(true)))]
#[command(mut_arg("output", |output| output.help("Save the result as NAME.json, .csv, .tour (tours), .sol (vehicle routes) or .sln (assignments); a long run also saves its best each minute")))]
#[command(after_help = "Examples:
  boltzkit solve examples/friends.csv
  boltzkit solve examples/ring20.qubo --time 2 --clamp 0=1 -o best.json
  boltzkit solve examples/roster.lp --time 1
  boltzkit solve examples/capitals.csv --open --first Lisbon
  boltzkit solve examples/deliveries.csv --capacity 60 -o deliveries.sol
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
    outputs: SearchOutputs,
    // Last, since their headings in the help go on to whatever follows.
    #[command(flatten)]
    options: AnyOptions,
    #[command(flatten)]
    route: RouteArguments,
}

pub fn run(arguments: Arguments, call: &Invocation) -> Result<Ending> {
    let inputs = Inputs::with_start([&arguments.model.path], arguments.start.as_deref())?;
    kinds::visit(arguments.model.read_any(&arguments.route, call)?, Solve(arguments, inputs, call))
}

struct Solve<'a>(Arguments, Inputs, &'a Invocation);

impl Visitor for Solve<'_> {
    fn visit<K: Kind<Options: clap::Args>>(self, model: K, solver: Solver<K>) -> Result<Ending> {
        let Self(Arguments { model: file, route, options, start, clamps, outputs }, inputs, call) = self;
        let (model, mut options) = (file.adjust(model, &route)?, options.of::<K>()?);
        let outputs = outputs.plan::<K>(call, inputs)?;
        options.set_start(start.map(|path| model.read_state(file.solution(&path))).transpose()?);
        if !K::TAKES_CLAMPS && !clamps.is_empty() {
            return Err(kinds::does_not_apply::<K>("clamp"));
        }
        model.clamp_numbers(&mut options, &clamp::numbers(&clamps, &model)?)?;
        search::run(&model, &options, solver, outputs, &clamps)
    }
}

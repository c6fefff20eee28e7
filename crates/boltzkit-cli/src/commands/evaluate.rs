//! `boltzkit evaluate`: the objective of a given solution.

use std::path::{Path, PathBuf};

use boltzkit_io::Model;

use crate::call::Call;
use crate::ending::Ending;
use crate::failure::Result;
use crate::inputs::Inputs;
use crate::kinds::Kind;
use crate::model::{ModelFile, RouteArguments};
use crate::output::{self, Delivery, Number, OutputPlan, PageArgument, Repeat, row};

/// Score a solution, from this program or any other
#[derive(clap::Args)]
#[command(after_help = "Example:
  boltzkit solve examples/petersen -o cut.json
  boltzkit evaluate examples/petersen cut.json")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    /// A file that `solve -o` wrote, a .tour or .sln file, or a list of values or names; `-` is standard input
    solution: PathBuf,
    /// Print one JSON object in place of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    page: PageArgument,
    #[command(flatten)]
    route: RouteArguments,
}

pub fn run(arguments: Arguments, call: &Call) -> Result<Ending> {
    let Arguments { model, solution, json, page, route } = arguments;
    let plan = page.plan(call, Inputs::new([&model.path, &solution])?, json)?;
    match model.read_any(&route, call)? {
        Model::Network(network) => evaluate(&network, &solution, plan),
        Model::Tour(cities) => evaluate(&cities, &solution, plan),
        Model::Assignment(layout) => evaluate(&layout, &solution, plan),
        Model::Constrained(model) => evaluate(&model, &solution, plan),
    }
}

fn evaluate(model: &impl Kind, path: &Path, plan: OutputPlan) -> Result<Ending> {
    let solution = model.read_solution(path)?;
    let objective = model.objective(&solution)?;
    let slacks = model.slacks(&solution);
    let mut delivery = Delivery::begin(plan);
    delivery.print(
        |out| output::json(out, &model.scored(objective, &solution)),
        |out| {
            row(out, "model", model.describe())?;
            row(out, "objective", Number(objective))?;
            output::write_slacks(out, &slacks)
        },
    );
    let ending = delivery.finish(Repeat::default(), || model.page(&solution));
    Ok(ending.unless_infeasible(slacks.iter().all(|each| each.holds)))
}

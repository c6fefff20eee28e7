//! `boltzkit evaluate`: the objective of a given solution.

use std::path::PathBuf;

use boltzkit_io::Model;

use super::Ending;
use crate::failure::Result;
use crate::kinds::Kind;
use crate::model::{ModelFile, RouteArguments};
use crate::output::{self, Number, PageArgument, Repeat, row};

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

pub fn run(arguments: &Arguments) -> Result<Ending> {
    arguments.model.check_other_input("the solution", &arguments.solution)?;
    match arguments.model.read_any(&arguments.route)? {
        Model::Network(network) => evaluate(&network, arguments),
        Model::Tour(cities) => evaluate(&cities, arguments),
        Model::Assignment(layout) => evaluate(&layout, arguments),
        Model::Constrained(model) => evaluate(&model, arguments),
    }
}

fn evaluate(model: &impl Kind, arguments: &Arguments) -> Result<Ending> {
    let page = arguments.page.check(&[&arguments.model.path, &arguments.solution], None)?;
    let solution = model.read_solution(&arguments.solution)?;
    let objective = model.objective(&solution)?;
    let slacks = model.slacks(&solution);
    let reported = page.save(Repeat::default(), || model.page(&solution));
    output::print(|out| {
        if arguments.json {
            return output::json(out, &model.scored(objective, &solution));
        }
        row(out, "model", model.describe())?;
        row(out, "objective", Number(objective))?;
        output::write_slacks(out, &slacks)
    })?;
    reported
        .map(|()| if slacks.iter().all(|each| each.holds) { Ending::Finished } else { Ending::Infeasible })
}

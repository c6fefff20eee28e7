//! `boltzkit evaluate`: the objective of a given solution.

use std::path::PathBuf;

use super::Ending;
use crate::failure::Result;
use crate::model::ModelFile;
use crate::output::{self, Number, ScoredState, describe, row};

/// Score a solution, from this program or any other
#[derive(clap::Args)]
#[command(after_help = "Example:
  boltzkit solve examples/petersen -o cut.json
  boltzkit evaluate examples/petersen cut.json")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    /// A file that `solve -o` wrote, or a list of values in the variables' order; `-` is standard input
    solution: PathBuf,
    /// Print one JSON object in place of the summary
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<Ending> {
    arguments.model.check_other_input("the solution", &arguments.solution)?;
    let network = arguments.model.read()?;
    let state = boltzkit_io::read_solution(&arguments.solution, &network)?;
    let objective = network.objective(&state)?;
    output::print(|out| {
        if arguments.json {
            return output::json(out, &ScoredState::new(&network, objective, &state));
        }
        row(out, "model", describe(&network))?;
        row(out, "objective", Number(objective))
    })?;
    Ok(Ending::Finished)
}

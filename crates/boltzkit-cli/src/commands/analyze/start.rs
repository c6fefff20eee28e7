//! The arguments that say where the chain starts.

use std::path::{Path, PathBuf};

use boltzkit::Network;
use boltzkit::analysis::Start;

use crate::failure::{Failure, Result};
use crate::model::{ModelFile, is_standard_stream};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct StartArguments {
    /// uniform (the default), equilibrium, a state (S3, 011, or a solution file), or each state's probability
    #[arg(long, value_name = "START", allow_hyphen_values = true)]
    start: Option<String>,
    /// Start from the probabilities in a table: one column or one row, in order or beside names such as S3
    #[arg(long, value_name = "FILE", conflicts_with = "start")]
    distribution: Option<PathBuf>,
}

impl StartArguments {
    fn solution_file(&self) -> Option<&Path> {
        let has_ending = |path: &Path| {
            path.extension()
                .and_then(|ending| ending.to_str()?.chars().next())
                .is_some_and(char::is_alphabetic)
        };
        self.start
            .as_deref()
            .map(Path::new)
            .filter(|path| is_standard_stream(path) || path.exists() || has_ending(path))
    }

    /// The file that will be read, if there is one.
    pub fn file(&self, model: &ModelFile) -> Result<Option<&Path>> {
        let name = if self.start.is_some() { "--start" } else { "--distribution" };
        let file = self.solution_file().or(self.distribution.as_deref());
        file.map_or(Ok(()), |path| model.check_other_input(name, path)).map(|()| file)
    }

    /// Gives a refusal of the start the name of the option that the user typed.
    pub fn blame(&self, failure: Failure) -> Failure {
        match failure {
            Failure::Argument { name, problem } if name == "--start" && self.distribution.is_some() => {
                Failure::option("distribution", problem)
            }
            other => other,
        }
    }

    pub fn read(&self, network: &Network, free: usize) -> Result<Start> {
        if let Some(path) = &self.distribution {
            return Ok(Start::Distribution(boltzkit_io::read_distribution(path, free)?));
        }
        let Some(text) = &self.start else { return Ok(Start::default()) };
        // A word such as `uniform` keeps its meaning beside a file of that name.
        Ok(match (Start::parse(text, network.len(), free), self.solution_file()) {
            (Ok(start), Some(path)) if !is_standard_stream(path) => start,
            (_, Some(path)) => Start::State(boltzkit_io::read_solution(path, network)?),
            (parsed, None) => parsed?,
        })
    }
}

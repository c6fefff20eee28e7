//! The arguments that name a model file and say how to read it.

use std::path::{Path, PathBuf};

use boltzkit::{Network, Sense};
use boltzkit_io::Format;

use crate::failure::{Failure, Result};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct ModelFile {
    /// The model, gzipped or not; `-` is standard input
    #[arg(value_name = "FILE")]
    pub path: PathBuf,
    /// What the file holds (maxcut, qubo, ising) or its format's name; by default found from the file
    #[arg(long, value_name = "FORMAT")]
    format: Option<Format>,
    /// Make the objective large; the default for Max-Cut
    #[arg(long, alias = "maximise", conflicts_with = "minimize")]
    maximize: bool,
    /// Make the objective small; the default for QUBO, Ising and network files
    #[arg(long, alias = "minimise")]
    minimize: bool,
}

impl ModelFile {
    pub fn read(&self) -> Result<Network> {
        let network = boltzkit_io::read_network(&self.path, &self.format.clone().unwrap_or_default())?;
        Ok(match (self.maximize, self.minimize) {
            (true, _) => network.with_sense(Sense::Maximize),
            (_, true) => network.with_sense(Sense::Minimize),
            _ => network,
        })
    }

    /// Refuses a second input, called `name`, that would compete with the model for standard input.
    pub fn check_other_input(&self, name: &str, other: &Path) -> Result<()> {
        if is_standard_stream(&self.path) && is_standard_stream(other) {
            let problem = "cannot come from standard input, as the model does; put one of them in a file";
            return Err(Failure::Argument { name: name.into(), problem: problem.into() });
        }
        Ok(())
    }
}

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

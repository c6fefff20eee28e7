//! The arguments that say where the chain starts.

use std::path::{Path, PathBuf};

use boltzkit::Network;
use boltzkit::analysis::Start;
use boltzkit_io::Table;

use crate::failure::{Failure, Result};
use crate::model::{ModelFile, is_standard_stream};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct StartArguments {
    /// uniform (the default), equilibrium, a state (S3, 011, or a solution file), or each state's probability
    #[arg(long, value_name = "START", allow_hyphen_values = true)]
    start: Option<String>,
    /// Start from the probabilities in a table's one column or one row, in the states' order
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

    pub fn read(&self, network: &Network, free: usize) -> Result<Start> {
        if let Some(path) = &self.distribution {
            return read_distribution(path).map(Start::Distribution);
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

fn read_distribution(path: &Path) -> Result<Vec<f64>> {
    let table = Table::read(path)?;
    let rows = table.rows().skip_while(|row| row.is_word(0));
    let refuse =
        |problem: String| Failure::option("distribution", format_args!("{}: {problem}", path.display()));
    let (height, width) = (rows.clone().count(), table.width());
    if height > 1 && width > 1 {
        return Err(refuse(format!(
            "there are {height} rows of {width} columns; keep one row or one column"
        )));
    }
    let cells = rows.flat_map(|row| (0..width).map(move |column| (row, column)));
    let blank = |line| refuse(format!("line {line} has an empty cell; write 0 there"));
    cells.map(|(row, column)| row.number(column)?.ok_or_else(|| blank(row.line()))).collect()
}

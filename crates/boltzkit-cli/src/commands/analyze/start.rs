//! The arguments that say where the chain starts.

use std::path::{Path, PathBuf};

use boltzkit::analysis::Start;
use boltzkit::{Network, limits};
use boltzkit_io::{Row, Table};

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
            return read_distribution(path, free).map(Start::Distribution);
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

/// The number of a state that is written as `S3`.
fn state_named(text: &str) -> Option<usize> {
    text.strip_prefix(['S', 's'])?.parse().ok()
}

fn read_distribution(path: &Path, free: usize) -> Result<Vec<f64>> {
    let table = Table::read(path)?;
    let refuse =
        |problem: String| Failure::option("distribution", format_args!("{}: {problem}", path.display()));
    let share = |row: Row, column| {
        row.number(column)?
            .ok_or_else(|| refuse(format!("line {} has an empty cell; write 0 there", row.line())))
    };
    let (height, width) = (table.len(), table.width());
    let name = |row: usize, column| state_named(&table.row(row).text(column));
    let named_across =
        (0..width).filter(|_| height == 2).filter_map(|column| Some((name(0, column)?, 1, column)));
    let named_down = (0..height).filter(|_| width == 2).filter_map(|row| Some((name(row, 0)?, row, 1)));
    let is_down = width == 2 && name(height - 1, 0).is_some();
    let named: Vec<_> = if is_down { named_down.collect() } else { named_across.collect() };
    if named.is_empty() {
        // Words above a whole column are titles. Above a short one, all but the first are bad cells.
        let words = table.rows().take_while(|row| row.is_word(0)).count();
        let is_whole = (height - words).checked_ilog2() == Some(free as u32);
        let rows = table.rows().skip(if is_whole { words } else { words.min(usize::from(height > 1)) });
        let is_used = |&column: &usize| rows.clone().any(|row| !row.text(column).is_empty());
        let width = (0..width).rfind(is_used).map_or(0, |last| last + 1);
        if rows.len() > 1 && width > 1 {
            let problem = "keep one row or one column of probabilities, or name each one's state, such as S3";
            return Err(refuse(format!("there are {} rows of {width} columns; {problem}", rows.len())));
        }
        return rows.flat_map(|row| (0..width).map(move |column| share(row, column))).collect();
    }
    // Past its limit the analysis refuses any start.
    let mut shares = vec![None; 1 << free.min(limits::CHAIN_UNITS)];
    let last = shares.len() - 1;
    for (state, row, column) in named {
        let slot = shares
            .get_mut(state)
            .ok_or_else(|| refuse(format!("S{state} is past the last state, S{last}")))?;
        if slot.replace(share(table.row(row), column)?).is_some() {
            return Err(refuse(format!("S{state} is given twice; keep one")));
        }
    }
    Ok(shares.into_iter().map(|share| share.unwrap_or(0.0)).collect())
}

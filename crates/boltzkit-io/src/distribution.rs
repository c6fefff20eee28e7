//! A table of the probabilities of a small network's states.

use std::path::Path;

use boltzkit::limits::CHAIN_UNITS;

use crate::error::{Fault, Result};
use crate::{Row, Table};

/// The number of a state that is written as `S3`.
fn state_named(text: &str) -> Option<usize> {
    text.strip_prefix(['S', 's'])?.parse().ok()
}

/// Reads a probability for each state of `units` units: one row or one column, in order or beside
/// names such as `S3`. The analysis checks their number and their sum.
pub fn read_distribution(path: &Path, units: usize) -> Result<Vec<f64>> {
    let (table, file) = (Table::read(path)?, path.display().to_string());
    let refuse = |problem: String| Fault::new(problem).in_file(&file);
    let share = |row: Row, column| {
        let empty = || Fault::at(row.line(), "a cell is empty; write 0 there").in_file(&file);
        row.number(column)?.ok_or_else(empty)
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
        let is_whole = (height - words).checked_ilog2() == Some(units as u32);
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
    let mut shares = vec![None; 1 << units.min(CHAIN_UNITS)];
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

//! Reads a probability for each state of a small network.

use std::path::Path;

use boltzkit::limits::CHAIN_UNITS;

use super::point::number;
use super::table::ExpectedValues;
use super::values::{self, GivenValue};
use crate::error::{Parsed, Result, quoted};
use crate::input::Input;

/// Reads probabilities for the states of so many `units`, in the order of the states' numbers.
///
/// The file is a table with one column or one row of them, or with the states' names, such as `S3`,
/// beside or above them. A state that is not named gets 0. The analysis checks their count and sum.
pub fn read_distribution(path: &Path, units: usize) -> Result<Vec<f64>> {
    // Past its limit the analysis refuses any start.
    let wanted = ExpectedValues { size: 1 << units.min(CHAIN_UNITS), find: &state_named };
    Input::load(path)?.parse(|input| {
        let given = values::read(input, |_| Ok(None), |table| wanted.in_table(table))?;
        match given.first().is_some_and(|first| first.name.is_some()) {
            true => by_name(&given, wanted.size),
            false => given.iter().map(number).collect(),
        }
    })
}

fn state_named(text: &str) -> Option<usize> {
    text.strip_prefix(['S', 's'])?.parse().ok()
}

fn by_name(given: &[GivenValue], states: usize) -> Parsed<Vec<f64>> {
    let mut shares = vec![None; states];
    for item in given {
        let name = item.name.as_deref().unwrap_or_default();
        let slot = state_named(name).and_then(|state| shares.get_mut(state)).ok_or_else(|| {
            item.fault(format!("there is no state {}; they are S0 to S{}", quoted(name), states - 1))
        })?;
        if slot.replace(number(item)?).is_some() {
            return Err(item.fault(format!("{} is given twice; keep one", quoted(name))));
        }
    }
    Ok(shares.into_iter().map(|share| share.unwrap_or(0.0)).collect())
}

//! Answers that are permutations, as those of tours and assignments are.

use super::{Divisible, ScoredState, search_options};
use crate::{Error, Names, Result};

search_options! {
    /// The options of a search for a tour or an assignment. The default needs no tuning.
    pub struct OrderOptions {
        ..shared(Vec<usize>),
    }
}

impl Divisible for OrderOptions {}

/// An order and its objective, computed afresh from the model.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ScoredOrder {
    /// The tour's length, or the assignment's cost.
    pub objective: f64,
    /// Indices from 0: the cities in the order of their visits, or each facility's location.
    pub order: Vec<usize>,
}

impl ScoredState for ScoredOrder {
    type State = Vec<usize>;

    fn objective(&self) -> f64 {
        self.objective
    }

    fn state(&self) -> &Vec<usize> {
        &self.order
    }

    /// A tour that needs a missing road is infinitely long.
    fn violation(&self) -> f64 {
        f64::from(self.objective == f64::INFINITY)
    }
}

/// Refuses an order that does not hold each of `names` once. `noun` is what they name.
pub(crate) fn check_order(order: &[usize], names: &Names, noun: &str) -> Result<()> {
    let refuse = |problem: String| Err(Error::State(format!("{problem}; give each {noun} once")));
    let mut seen = vec![false; names.len()];
    for &index in order {
        match seen.get_mut(index).map(|seen| std::mem::replace(seen, true)) {
            Some(false) => {}
            Some(true) => return refuse(format!("{noun} `{}` comes twice", names.get(index))),
            None => return refuse(format!("index {index} is not below {}", names.len())),
        }
    }
    let missing = seen.iter().position(|seen| !seen);
    missing.map_or(Ok(()), |index| refuse(format!("{noun} `{}` is missing", names.get(index))))
}

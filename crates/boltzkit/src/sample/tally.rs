//! How often each state was drawn.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Samples;

impl Samples {
    /// Each distinct state and the number of its draws, commonest first.
    pub fn tally(&self) -> Vec<(&[i8], usize)> {
        let mut counts: HashMap<&[i8], usize> = HashMap::new();
        self.states.iter().for_each(|state| *counts.entry(state).or_default() += 1);
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_unstable_by_key(|&(state, times)| (Reverse(times), state));
        counts
    }
}

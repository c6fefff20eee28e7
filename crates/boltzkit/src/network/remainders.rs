//! Keeps the digits that a double cannot: a cost of 0.5 that is added to a penalty of 1e20.

use super::couplings::Link;
use super::{Network, View};
use crate::sum::{ExactSum, two_sum};

/// Past this ratio between terms, even a compensated sum may lose the small ones.
const WIDEST_COMPENSATED_RATIO: f64 = 1e12;
/// A term this large is taken for a penalty, if some other is [`PENALTY_RATIO`] times smaller.
const PENALTY: f64 = 1e6;
const PENALTY_RATIO: f64 = 1e5;
/// Sums of terms this large soon lose whole units.
const HUGE: f64 = 1e12;
/// The unit that a remainder of the offset is filed under.
pub(super) const CONSTANT: u32 = u32::MAX;

/// The magnitudes of the terms as they were given. They choose between fast and exact arithmetic.
#[derive(Debug, Clone, Copy)]
pub(super) struct TermRange {
    smallest: f64,
    largest: f64,
}

impl Default for TermRange {
    fn default() -> Self {
        Self { smallest: f64::INFINITY, largest: 0.0 }
    }
}

/// Networks with the same terms are equal, however those were added up.
impl PartialEq for TermRange {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl TermRange {
    #[inline]
    pub fn include(&mut self, value: f64) {
        let size = value.abs();
        if size > self.largest {
            self.largest = size;
        }
        if size < self.smallest && size > 0.0 {
            self.smallest = size;
        }
    }

    pub fn is_wide(self) -> bool {
        let ratio = self.largest / self.smallest;
        ratio > WIDEST_COMPENSATED_RATIO
            || self.largest >= HUGE
            || (self.largest >= PENALTY && ratio > PENALTY_RATIO)
    }
}

/// Adds `value` to the term `(i, j)`, and notes in `lost` what rounding takes from it.
#[inline]
pub(super) fn add_noting_loss(total: &mut f64, (i, j, value): Link, lost: &mut Vec<Link>) {
    let mut error = 0.0;
    two_sum(total, &mut error, value);
    if error != 0.0 {
        lost.push((i, j, error));
    }
}

/// Sums the repeats among `terms` exactly. Each sum's nearest double stays, and the rest is returned.
pub(super) fn merge_exactly(terms: &mut Vec<Link>) -> Vec<Link> {
    terms.iter_mut().for_each(|(i, j, _)| (*i, *j) = (*i.min(j), *i.max(j)));
    terms.sort_unstable_by_key(|&(i, j, _)| (i, j));
    let (mut merged, mut remainders) = (Vec::with_capacity(terms.len()), Vec::new());
    for repeats in terms.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (i, j, mut nearest) = repeats[0];
        if repeats.len() > 1 {
            let mut sum: ExactSum = repeats.iter().map(|term| term.2).collect();
            nearest = sum.take_nearest();
            let rest = std::iter::repeat_with(|| sum.take_nearest()).take_while(|&rest| rest != 0.0);
            remainders.extend(rest.map(|rest| (i, j, rest)));
        }
        merged.push((i, j, nearest));
    }
    *terms = merged;
    remainders
}

impl Network {
    /// Whether the terms differ so much in size that plain sums of them lose the small ones.
    pub(crate) fn is_wide(&self) -> bool {
        self.range.is_wide()
    }

    pub(super) fn needs_exact_scoring(&self) -> bool {
        !self.remainders.is_empty() || self.range.largest > WIDEST_COMPENSATED_RATIO * self.range.smallest
    }

    /// What [`terms`](Self::terms) leaves out, in the same form. A term there is one double, which
    /// cannot hold both of two entries such as 1e20 and 0.5 that were added to it. Scores and
    /// searches count both. Most models have no remainders.
    pub fn remainders(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        self.remainders_in(self.view).map(|(i, j, value)| (i, j, self.sense.apply(value)))
    }

    pub(super) fn remainders_in(&self, view: View) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        let term = move |&(i, j, value): &Link| {
            (i as usize, j as usize, if i == j { value } else { value / view.weight_per_term() })
        };
        self.remainders.iter().filter(|term| term.0 != CONSTANT).map(term)
    }

    /// Doubles that add up to the offset exactly.
    pub(crate) fn offset_parts(&self) -> impl Iterator<Item = f64> + '_ {
        let remainders = self.remainders.iter().rev().take_while(|term| term.0 == CONSTANT);
        std::iter::once(self.offset).chain(remainders.map(|term| term.2))
    }

    /// The energy's terms as those of a cut, a QUBO or an Ising model, without their remainders.
    pub(super) fn nearest_energy_terms(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        let is_reversed = self.view != self.view.without_weights();
        let sign = move |i, j| self.sense.apply(if is_reversed && i != j { -1.0 } else { 1.0 });
        self.terms().map(move |(i, j, value)| (i, j, sign(i, j) * value))
    }

    /// The same with the remainders, so that they and the offset are the energy exactly.
    pub(super) fn energy_terms(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        self.nearest_energy_terms().chain(self.remainders_in(self.view.without_weights()))
    }

    /// The summed magnitudes of the terms. No energy is further than this from the offset.
    pub(crate) fn magnitude(&self) -> f64 {
        self.energy_terms().map(|term| term.2.abs()).sum()
    }

    /// The double that is nearest to the energy of `state`.
    pub(super) fn exact_energy(&self, state: &[i8]) -> f64 {
        let factor = |i: usize, j: usize| match self.view {
            View::MaxCut => state[i] ^ state[j],
            _ if i == j => state[i],
            _ => state[i] * state[j],
        };
        let mut sum: ExactSum = self.offset_parts().collect();
        self.energy_terms().for_each(|(i, j, value)| sum.add(value * f64::from(factor(i, j))));
        sum.value()
    }
}

//! Entries of very different sizes, such as 10²⁰ for a forbidden placement.
//!
//! Beside such an entry, the change in cost of a swap would lose the ordinary ones to rounding. So
//! the chains anneal a copy in which each wide gap between sizes is narrowed. The large entries still
//! outweigh the small ones there. Answers are judged on the matrices as they were given.

use crate::numeric::{EXPONENTS, exponent, exponent_gaps};

/// Sizes that are more than this many powers of two apart, with none between, are different scales.
const LEAST_GAP: i32 = 12;
/// A gap is narrowed to this many powers of two, or fewer if all together would exceed the second.
const WIDEST_GAP: i32 = 24;
const WIDEST_GAPS: i32 = 36;
const EXPONENT_OF_ONE: usize = 1023;

/// How the entries of the flows and the distances fall into scales.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Scales {
    gaps: [Vec<[usize; 2]>; 2],
}

impl Scales {
    pub fn of(matrices: [&[f64]; 2]) -> Self {
        let gaps =
            |matrix: &[f64]| exponent_gaps(matrix.iter().copied().filter(|&x| x != 0.0), LEAST_GAP as usize);
        Self { gaps: matrices.map(gaps) }
    }

    /// Whether any gap needs narrowing.
    pub fn are_mixed(&self) -> bool {
        self.gaps.iter().flatten().any(|&gap @ [low, high]| self.narrowed_width(gap) < (high - low) as i32)
    }

    /// The powers of two that a gap keeps.
    fn narrowed_width(&self, [low, high]: [usize; 2]) -> i32 {
        let count = self.gaps.iter().map(Vec::len).sum::<usize>() as i32;
        ((high - low) as i32).min((WIDEST_GAPS / count).clamp(LEAST_GAP / 2, WIDEST_GAP))
    }

    /// Whether a gap lies above the scale that is nearest to 1. That one counts as the ordinary one.
    fn is_above_ordinary([low, high]: [usize; 2]) -> bool {
        low.midpoint(high) > EXPONENT_OF_ONE
    }

    /// By what factor the narrowed gaps set the largest entries above the ordinary ones.
    pub fn penalty_ratio(&self) -> f64 {
        let above = self.gaps.iter().flatten().filter(|&&gap| Self::is_above_ordinary(gap));
        libm::scalbn(1.0, above.map(|&gap| self.narrowed_width(gap)).sum())
    }

    /// The matrices with their gaps narrowed. The ordinary entries stay as they are.
    pub fn narrow(&self, matrices: [&[f64]; 2]) -> [Vec<f64>; 2] {
        [0, 1].map(|which| {
            let mut shifts = [0; EXPONENTS];
            for &gap @ [low, high] in &self.gaps[which] {
                let excess = (high - low) as i32 - self.narrowed_width(gap);
                match Self::is_above_ordinary(gap) {
                    true => shifts[high..].iter_mut().for_each(|shift| *shift -= excess),
                    false => shifts[..=low].iter_mut().for_each(|shift| *shift += excess),
                }
            }
            matrices[which].iter().map(|&value| libm::scalbn(value, shifts[exponent(value)])).collect()
        })
    }
}

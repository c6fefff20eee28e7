//! Compensated sums, so that large terms which cancel do not take the small ones with them.

use std::ops::{Add, Sub};

/// A running sum with the rounding error of every addition kept beside it (Knuth's two-sum).
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sum {
    total: f64,
    error: f64,
}

#[inline(always)]
pub(crate) fn two_sum<T: Copy + Add<Output = T> + Sub<Output = T>>(total: &mut T, error: &mut T, term: T) {
    let next = *total + term;
    let taken = next - *total;
    *error = *error + ((*total - (next - taken)) + (term - taken));
    *total = next;
}

impl Sum {
    pub fn of(terms: impl IntoIterator<Item = f64>) -> f64 {
        let mut sum = Self::default();
        terms.into_iter().for_each(|term| sum.add(term));
        sum.value()
    }

    #[inline(always)]
    pub fn add(&mut self, term: f64) {
        two_sum(&mut self.total, &mut self.error, term);
    }

    /// Adds `scale · Σ left·right`, in independent strands that the processor overlaps.
    #[inline(always)]
    pub fn add_products(&mut self, scale: f64, left: &[f64], right: &[f64]) {
        const STRANDS: usize = 16;
        let (mut totals, mut errors) = ([0.0; STRANDS], [0.0; STRANDS]);
        let (left_chunks, left_rest) = left.as_chunks::<STRANDS>();
        let (right_chunks, right_rest) = right.as_chunks::<STRANDS>();
        for (left, right) in left_chunks.iter().zip(right_chunks) {
            for k in 0..STRANDS {
                two_sum(&mut totals[k], &mut errors[k], left[k] * right[k]);
            }
        }
        let rest = left_rest.iter().zip(right_rest).map(|(a, b)| a * b);
        for term in totals.into_iter().chain(errors).chain(rest) {
            self.add(scale * term);
        }
    }

    pub fn value(self) -> f64 {
        self.total + self.error
    }
}

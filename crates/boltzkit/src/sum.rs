//! Compensated and exact sums, so that large terms which cancel do not take the small ones with them.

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

/// Adds `term` to `total`, and returns what the rounding left out.
#[inline(always)]
pub(crate) fn add_rounded(total: &mut f64, term: f64) -> f64 {
    let mut error = 0.0;
    two_sum(total, &mut error, term);
    error
}

/// Adds `term` to doubles that share no binary digit and rise in magnitude, and keeps them so.
fn grow(partials: &mut Vec<f64>, mut term: f64) {
    partials.retain_mut(|partial| {
        *partial = add_rounded(&mut term, *partial);
        *partial != 0.0
    });
    partials.extend((term != 0.0).then_some(term));
}

/// A sum with no rounding at all (Shewchuk, "Adaptive precision floating-point arithmetic", 1997).
#[derive(Debug, Clone, Default)]
pub(crate) struct ExactSum {
    total: f64,
    /// The sum of the rounding errors of `total`.
    error: f64,
    /// The rounding errors of `error`. Ordinary sums have none, and so never allocate.
    rest: Vec<f64>,
}

impl ExactSum {
    #[inline]
    pub fn add(&mut self, term: f64) {
        let error = add_rounded(&mut self.total, term);
        if error != 0.0 {
            let rest = add_rounded(&mut self.error, error);
            if rest != 0.0 {
                grow(&mut self.rest, rest);
            }
        }
    }

    pub fn add_product(&mut self, left: f64, right: f64) {
        self.add(left * right);
        self.add(libm::fma(left, right, -(left * right)));
    }

    /// Adds `factor · first · second`, of which the last two are whole numbers.
    #[inline]
    pub fn add_multiple(&mut self, factor: f64, first: f64, second: f64) {
        if (first * second).abs() <= 1.0 {
            self.add(factor * first * second);
        } else if (first * second).abs() < (1u64 << f64::MANTISSA_DIGITS) as f64 {
            self.add_product(factor, first * second);
        } else {
            self.add_product(factor, first * second);
            self.add_product(factor, libm::fma(first, second, -(first * second)));
        }
    }

    /// The double that is nearest to the sum.
    pub fn value(&self) -> f64 {
        if self.rest.is_empty() {
            return self.total + self.error;
        }
        let mut partials = self.rest.clone();
        grow(&mut partials, self.error);
        grow(&mut partials, self.total);
        let (mut total, mut error, mut partials) = (0.0, 0.0, partials.iter().rev());
        while error == 0.0
            && let Some(&partial) = partials.next()
        {
            two_sum(&mut total, &mut error, partial);
        }
        // A sum that seems to lie halfway between two doubles is decided by the next partial.
        let is_halfway = (total + 2.0 * error) - total == 2.0 * error;
        let leans = partials.next().is_some_and(|next| (*next < 0.0) == (error < 0.0));
        if is_halfway && leans { total + 2.0 * error } else { total }
    }

    /// The double that is nearest to the sum less `term`.
    pub fn minus(&self, term: f64) -> f64 {
        let mut difference = self.clone();
        difference.add(-term);
        difference.value()
    }

    /// Takes the nearest double out of the sum, and leaves what it misses.
    pub fn take_nearest(&mut self) -> f64 {
        let nearest = self.value();
        self.add(-nearest);
        nearest
    }
}

impl FromIterator<f64> for ExactSum {
    fn from_iter<Terms: IntoIterator<Item = f64>>(terms: Terms) -> Self {
        let mut sum = Self::default();
        terms.into_iter().for_each(|term| sum.add(term));
        sum
    }
}

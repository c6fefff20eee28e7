//! Sums and products without rounding, as floating-point expansions (Shewchuk, 1997).

use crate::sum::two_sum;

/// A sum that is held exactly, as several floats. Ordinary sums need only the first two.
#[derive(Debug, Clone, Default)]
pub(super) struct ExactSum {
    total: f64,
    /// The sum of the rounding errors of `total`.
    error: f64,
    /// The rounding errors of `error`, as parts that do not overlap, from the smallest up.
    rest: Vec<f64>,
}

/// Adds `term` to `total`, and returns what the rounding left out.
#[inline(always)]
pub(super) fn add_rounded(total: &mut f64, term: f64) -> f64 {
    let mut error = 0.0;
    two_sum(total, &mut error, term);
    error
}

/// Adds `term` to parts that do not overlap, and keeps them so.
fn grow(parts: &mut Vec<f64>, mut term: f64) {
    parts.retain_mut(|part| {
        *part = add_rounded(&mut term, *part);
        *part != 0.0
    });
    parts.push(term);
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

    /// Adds `factor · first · second`, of which the last two are whole numbers.
    #[inline]
    pub fn add_product(&mut self, factor: f64, first: f64, second: f64) {
        if (first * second).abs() <= 1.0 {
            return self.add(factor * first * second);
        }
        let split = |a: f64, b: f64| [a * b, a.mul_add(b, -(a * b))];
        split(factor, first).into_iter().flat_map(|part| split(part, second)).for_each(|part| self.add(part));
    }

    /// The sum, to within a unit in its last place. Its sign is exact.
    pub fn value(&self) -> f64 {
        if self.rest.is_empty() {
            return self.total + self.error;
        }
        let mut parts = self.rest.clone();
        grow(&mut parts, self.error);
        grow(&mut parts, self.total);
        // From the largest part down, additions are exact until the rest no longer matters.
        parts.iter().rev().sum()
    }

    /// The value of this sum less `term`.
    pub fn minus(&self, term: f64) -> f64 {
        let mut difference = self.clone();
        difference.add(-term);
        difference.value()
    }
}

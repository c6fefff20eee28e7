//! Compensated sums, so that large terms which cancel do not take the small ones with them.

/// A running sum with the rounding error of every addition kept beside it (Knuth's two-sum).
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sum {
    total: f64,
    error: f64,
}

#[inline(always)]
fn two_sum(total: &mut f64, error: &mut f64, term: f64) {
    let next = *total + term;
    let taken = next - *total;
    *error += (*total - (next - taken)) + (term - taken);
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

/// Several such sums side by side.
pub(crate) struct Sums<const N: usize> {
    totals: [f64; N],
    errors: [f64; N],
}

impl<const N: usize> Default for Sums<N> {
    fn default() -> Self {
        Self { totals: [0.0; N], errors: [0.0; N] }
    }
}

impl<const N: usize> Sums<N> {
    #[inline(always)]
    pub fn add_scaled(&mut self, scale: f64, factors: [i8; N]) {
        for ((total, error), factor) in self.totals.iter_mut().zip(&mut self.errors).zip(factors) {
            two_sum(total, error, scale * f64::from(factor));
        }
    }

    pub fn values(self) -> [f64; N] {
        std::array::from_fn(|index| self.totals[index] + self.errors[index])
    }
}

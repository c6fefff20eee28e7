//! The square of a sum, kept as it is written. Multiplied out, its n terms would become n² / 2.

use super::Expression;
use crate::sum::{ExactSum, Sum};

/// `factor · (constant + Σ coefficient · variable)²`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SquaredSum {
    /// What the square is multiplied by.
    pub factor: f64,
    /// The constant within the sum.
    pub constant: f64,
    /// Each a variable's index and its coefficient.
    pub linear: Vec<(usize, f64)>,
}

impl SquaredSum {
    /// A sum of no more terms than this is multiplied out, since a search reads its few products faster.
    pub const MOST_MULTIPLIED_OUT: usize = 32;

    /// The sum within the square, in floating point.
    pub(super) fn sum(&self, values: &[i64]) -> f64 {
        Sum::of(self.linear.iter().map(|&(at, factor)| factor * values[at] as f64).chain([self.constant]))
    }

    pub(super) fn value(&self, values: &[i64]) -> f64 {
        let sum = self.sum(values);
        self.factor * sum * sum
    }

    /// Adds `sign` times the value, with no rounding.
    pub(super) fn add_to(&self, total: &mut ExactSum, sign: f64, values: &[i64]) {
        let mut sum = ExactSum::from_iter([self.constant]);
        self.linear.iter().for_each(|&(at, factor)| sum.add_multiple(factor, values[at] as f64, 1.0));
        let parts = std::iter::repeat_with(|| sum.take_nearest());
        let parts: Vec<f64> = parts.take_while(|part| part.is_normal()).collect();
        for (&first, &second) in
            parts.iter().flat_map(|first| parts.iter().map(move |second| (first, second)))
        {
            total.add_product(sign * self.factor, first * second);
            total.add_product(sign * self.factor, libm::fma(first, second, -(first * second)));
        }
    }

    /// The greatest magnitude of the value, if no variable's passes `reach`.
    pub(super) fn reach(&self, reach: impl Fn(usize) -> f64) -> f64 {
        let terms = self.linear.iter().map(|&(at, factor)| factor.abs() * reach(at));
        let sum = self.constant.abs() + terms.sum::<f64>();
        self.factor.abs() * sum * sum
    }

    /// The terms in each variable's own square, were it multiplied out.
    pub(super) fn diagonal(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        self.linear.iter().map(|&(at, factor)| (at, at, self.factor * factor * factor))
    }

    /// The numbers in it.
    pub(super) fn numbers(&self) -> impl Iterator<Item = f64> + '_ {
        self.linear.iter().map(|term| term.1).chain([self.factor, self.constant])
    }

    /// Adds its terms to `expression`, one by one.
    pub(super) fn multiply_out(&self, expression: &mut Expression) {
        let Self { factor, constant, ref linear } = *self;
        expression.quadratic.extend(self.diagonal());
        for (at, &(i, a)) in linear.iter().enumerate() {
            expression.quadratic.extend(linear[at + 1..].iter().map(|&(j, b)| (i, j, 2.0 * factor * a * b)));
            expression.linear.extend((constant != 0.0).then_some((i, 2.0 * factor * constant * a)));
        }
        expression.more_constants.extend((constant != 0.0).then_some(factor * constant * constant));
    }
}

//! A polynomial of degree two or less.

use crate::sum::Sum;
use crate::{Error, Result, limits};

/// A constant, plus multiples of variables, plus multiples of their products. Repeated terms add.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Expression {
    /// The constant term.
    pub constant: f64,
    /// Each a variable's index and its coefficient.
    pub linear: Vec<(usize, f64)>,
    /// Each two indices, which may be equal, and the coefficient of the product.
    pub quadratic: Vec<(usize, usize, f64)>,
}

impl Expression {
    /// `Σ coefficient · variable`.
    pub fn linear(terms: impl IntoIterator<Item = (usize, f64)>) -> Self {
        Self { linear: terms.into_iter().collect(), ..Self::default() }
    }

    /// The sum of these variables.
    pub fn sum(variables: impl IntoIterator<Item = usize>) -> Self {
        Self::linear(variables.into_iter().map(|variable| (variable, 1.0)))
    }

    /// This expression plus `Σ coefficient · first · second`.
    pub fn plus_products(mut self, terms: impl IntoIterator<Item = (usize, usize, f64)>) -> Self {
        self.quadratic.extend(terms);
        self
    }

    /// The same value with each term once, in order, and none of them 0. `owner` stands in messages.
    pub(super) fn tidied(mut self, variables: usize, owner: impl Fn() -> String) -> Result<Self> {
        let refuse = |problem: String| Err(Error::Model(format!("{} {problem}", owner())));
        let most = limits::COEFFICIENT;
        let is_wild = |value: &f64| value.is_nan() || value.abs() > most;
        if let Some(value) = self.coefficients().chain([self.constant]).find(is_wild) {
            return refuse(format!("has the coefficient {value:e}; give finite numbers within ±{most:e}"));
        }
        let firsts = self.linear.iter().map(|term| term.0);
        let mut indices = firsts.chain(self.quadratic.iter().map(|&(i, j, _)| i.max(j)));
        if let Some(index) = indices.find(|&index| index >= variables) {
            return refuse(format!(
                "uses variable {index}, but there are {variables}; add the variable first"
            ));
        }
        self.linear = merged(self.linear);
        let pairs = self.quadratic.iter().map(|&(i, j, value)| ((i.min(j), i.max(j)), value)).collect();
        self.quadratic = merged(pairs).into_iter().map(|((i, j), value)| (i, j, value)).collect();
        Ok(self)
    }

    pub(super) fn coefficients(&self) -> impl Iterator<Item = f64> + '_ {
        self.linear.iter().map(|term| term.1).chain(self.quadratic.iter().map(|term| term.2))
    }

    /// The value of each term but the constant.
    pub(super) fn terms<'a>(&'a self, values: &'a [i64]) -> impl Iterator<Item = f64> + 'a {
        let linear = self.linear.iter().map(|&(i, factor)| factor * values[i] as f64);
        linear
            .chain(self.quadratic.iter().map(|&(i, j, factor)| factor * values[i] as f64 * values[j] as f64))
    }

    pub(super) fn value(&self, values: &[i64]) -> f64 {
        Sum::of(self.terms(values).chain([self.constant])) + 0.0
    }

    pub(super) fn len(&self) -> usize {
        self.linear.len() + self.quadratic.len()
    }
}

fn merged<Key: Ord + Copy>(mut terms: Vec<(Key, f64)>) -> Vec<(Key, f64)> {
    if terms.is_sorted_by(|a, b| a.0 < b.0) {
        terms.retain(|term| term.1 != 0.0);
        return terms;
    }
    terms.sort_by_key(|term| term.0);
    let groups = terms.chunk_by(|a, b| a.0 == b.0);
    let sums = groups.map(|group| (group[0].0, Sum::of(group.iter().map(|term| term.1))));
    sums.filter(|term| term.1 != 0.0).collect()
}

//! The model of a quadratic assignment.

use std::borrow::Cow;

use super::Answer;
use super::scales::Scales;
use crate::search::check_order;
use crate::sum::{ExactSum, Sum};
use crate::{Error, Names, Result, limits};

/// Facilities with flows between them, and as many locations with distances between them.
///
/// With facility i at location p(i), the cost is the sum of flow(i, j) · distance(p(i), p(j)) over
/// all i and j, the diagonal included. Neither matrix need be symmetric.
#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    size: usize,
    flows: Vec<f64>,
    distances: Vec<f64>,
    pub(super) scales: Scales,
}

impl Layout {
    /// `size` facilities. Both matrices are given row by row.
    pub fn new(size: usize, flows: Vec<f64>, distances: Vec<f64>) -> Result<Self> {
        Self::check_size(size)?;
        for (noun, matrix) in [("flow", &flows), ("distance", &distances)] {
            if matrix.len() != size * size {
                let (needed, given) = (size * size, matrix.len());
                return Err(Error::Model(format!("{size} facilities need {needed} {noun}s, not {given}")));
            }
            if let Some(at) =
                matrix.iter().position(|value| value.is_nan() || value.abs() > limits::COEFFICIENT)
            {
                let (row, column, most) = (at / size + 1, at % size + 1, limits::COEFFICIENT);
                return Err(Error::Model(format!(
                    "the {noun} in row {row}, column {column} is {:e}; give a number within ±{most:e}",
                    matrix[at]
                )));
            }
        }
        Ok(Self { size, scales: Scales::of([&flows, &distances]), flows, distances })
    }

    /// Refuses no facilities or too many, before their matrices are gathered.
    pub fn check_size(size: usize) -> Result<()> {
        match size {
            0 => Err(Error::Model("there are no facilities; give at least one".into())),
            1..=limits::FACILITIES => Ok(()),
            _ => Err(Error::TooLarge(format!(
                "{size} facilities are past the limit of {}; split the problem",
                limits::FACILITIES
            ))),
        }
    }

    /// The number of facilities, and of locations. It is at least 1.
    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.size
    }

    /// What the facilities are called, and the locations too: 1, 2 and so on.
    pub fn names(&self) -> Names {
        Names::numbered(1, self.size)
    }

    /// The flows, row by row.
    pub fn flows(&self) -> &[f64] {
        &self.flows
    }

    /// The distances, row by row.
    pub fn distances(&self) -> &[f64] {
        &self.distances
    }

    /// The cost with facility i at location `order[i]`. It is exact for whole numbers up to 2⁵³.
    pub fn cost(&self, order: &[usize]) -> Result<f64> {
        check_order(order, &self.names(), "location").map(|()| self.cost_of(order))
    }

    pub(super) fn cost_of(&self, order: &[usize]) -> f64 {
        if self.scales.are_mixed() {
            let mut sum = ExactSum::default();
            self.factors(order).for_each(|(flow, distance)| sum.add_product(flow, distance));
            return sum.value();
        }
        let (mut sum, mut gathered) = (Sum::default(), vec![0.0; self.size]);
        for (flows, &from) in self.flows.chunks(self.size).zip(order) {
            let distances = &self.distances[from * self.size..][..self.size];
            gathered.iter_mut().zip(order).for_each(|(slot, &to)| *slot = distances[to]);
            sum.add_products(1.0, flows, &gathered);
        }
        sum.value()
    }

    /// Each flow, and the distance that it goes.
    pub(super) fn factors(&self, order: &[usize]) -> impl Iterator<Item = (f64, f64)> {
        self.flows.chunks(self.size).zip(order).flat_map(move |(flows, &from)| {
            flows.iter().zip(order).map(move |(&flow, &to)| (flow, self.distances[from * self.size + to]))
        })
    }

    pub(super) fn is_exactly_cheaper(&self, order: &[usize], other: &[usize]) -> bool {
        let mut difference = ExactSum::default();
        for ((flow, own), (_, others)) in self.factors(order).zip(self.factors(other)) {
            if own != others {
                difference.add_product(flow, own);
                difference.add_product(flow, -others);
            }
        }
        difference.value() < 0.0
    }

    /// Two costs that both hold a huge term may round to one float, and still differ.
    pub(super) fn is_cheaper(&self, answer: &Answer, other: &Answer) -> bool {
        match self.scales.are_mixed() {
            true => self.is_exactly_cheaper(&answer.order, &other.order),
            false => answer.objective < other.objective,
        }
    }

    /// The layout that the chains anneal in place of this one.
    pub(super) fn with_narrowed_scales(&self) -> Cow<'_, Self> {
        if !self.scales.are_mixed() {
            return Cow::Borrowed(self);
        }
        let [flows, distances] = self.scales.narrow([&self.flows, &self.distances]);
        Cow::Owned(Self { size: self.size, flows, distances, scales: Scales::default() })
    }

    /// Each matrix times the power of two that brings its largest entry to about 10¹⁵⁰.
    pub(super) fn scaled_against_underflow(&self) -> Self {
        let [flows, distances] = [&self.flows, &self.distances].map(|matrix| {
            let (_, exponent) = libm::frexp(matrix.iter().fold(0.0, |most, value| value.abs().max(most)));
            matrix.iter().map(|&value| libm::scalbn(value, 500 - exponent)).collect()
        });
        Self { size: self.size, flows, distances, scales: Scales::default() }
    }
}

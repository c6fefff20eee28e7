//! Every unit's activation in every state, from two small tables for each unit.

use super::free_network::{FreeNetwork, ROUNDING};
use crate::sum::Sum;

const CHUNK_UNITS: usize = 10;

/// What some of the units add to an activation in each of their states, and its rounding error.
struct PartialSums {
    sums: Vec<f64>,
    errors: Vec<f64>,
}

pub(super) struct ActivationTable {
    pub units: usize,
    span: f64,
    /// For each unit, the share of its threshold and of the units that are the same throughout a chunk.
    high: Vec<PartialSums>,
    low: Vec<PartialSums>,
}

/// An activation that is 0 on paper, such as 0.1 + 0.2 − 0.3, must be 0 here: it decides a unit at T = 0.
#[inline(always)]
fn zero_within(sum: f64, error: f64) -> f64 {
    if sum.abs() > error { sum } else { 0.0 }
}

impl ActivationTable {
    pub fn new(space: &FreeNetwork) -> Self {
        let (network, units) = (&space.network, space.units());
        let share = |weights: &[f64], first: f64, first_size: f64| {
            let terms = |number: usize| {
                let value = move |bit: usize| f64::from(network.values().value(number >> bit & 1 == 1));
                weights.iter().rev().enumerate().map(move |(bit, weight)| weight * value(bit))
            };
            let error = |number| ROUNDING * (first_size + terms(number).map(f64::abs).sum::<f64>());
            let numbers = 0..1 << weights.len();
            let sums = numbers.clone().map(|number| Sum::of(terms(number).chain([first]))).collect();
            PartialSums { sums, errors: numbers.map(error).collect() }
        };
        let shares = |unit: usize| {
            let mut weights = vec![0.0; units];
            network.row(unit).iter().for_each(|(other, weight)| weights[other] = weight);
            let (high, low) = weights.split_at(units.saturating_sub(CHUNK_UNITS));
            (share(high, -network.thresholds()[unit], space.threshold_sizes[unit]), share(low, 0.0, 0.0))
        };
        let (high, low) = (0..units).map(shares).unzip();
        Self { units, span: network.values().span(), high, low }
    }

    pub fn states(&self) -> usize {
        1 << self.units
    }

    pub fn chunk_len(&self) -> usize {
        1 << self.units.min(CHUNK_UNITS)
    }

    /// The bit of `unit` in a state's number.
    #[inline(always)]
    pub fn mask(&self, unit: usize) -> usize {
        1 << (self.units - 1 - unit)
    }

    pub fn activation(&self, state: usize, unit: usize) -> f64 {
        let (high, low, chunk, at) =
            (&self.high[unit], &self.low[unit], state >> CHUNK_UNITS, state % (1 << CHUNK_UNITS));
        zero_within(high.sums[chunk] + low.sums[at], high.errors[chunk] + low.errors[at])
    }

    /// The change in energy from flipping `unit` in `state`.
    pub fn cost(&self, state: usize, unit: usize) -> f64 {
        self.activation(state, unit) * if state & self.mask(unit) != 0 { self.span } else { -self.span }
    }

    /// Writes that change for each state of the chunk that begins at `first`.
    #[inline(always)]
    pub fn fill_costs(&self, first: usize, unit: usize, costs: &mut [f64]) {
        let (high, low, mask) = (&self.high[unit], &self.low[unit], self.mask(unit));
        let (sum, error) = (high.sums[first >> CHUNK_UNITS], high.errors[first >> CHUNK_UNITS]);
        for (at, (cost, (low_sum, low_error))) in
            costs.iter_mut().zip(low.sums.iter().zip(&low.errors)).enumerate()
        {
            let span = if (first + at) & mask != 0 { self.span } else { -self.span };
            *cost = span * zero_within(sum + low_sum, error + low_error);
        }
    }
}

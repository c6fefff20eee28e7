//! Scores a state from the model's own numbers, in double precision.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::{Network, View};
use crate::Result;
use crate::sum::Sum;

impl Network {
    /// The energy of `state`, summed with compensation for rounding.
    pub fn energy(&self, state: &[i8]) -> Result<f64> {
        self.check_state(state)?;
        Ok(self.energy_of(state))
    }

    /// The objective of `state`: the cut, or the value of the QUBO or Ising model as it was given.
    pub fn objective(&self, state: &[i8]) -> Result<f64> {
        Ok(self.sense.apply(self.energy(state)?))
    }

    /// Each unit's activation `A_i = Σ_j w_ij v_j − θ_i` in `state`.
    pub fn activations(&self, state: &[i8]) -> Result<Vec<f64>> {
        self.check_state(state)?;
        Ok(self.activations_of(state))
    }

    pub(crate) fn energy_of(&self, state: &[i8]) -> f64 {
        dispatch!(Level::new(), simd => energy(simd, self, state))
    }

    pub(crate) fn activations_of(&self, state: &[i8]) -> Vec<f64> {
        dispatch!(Level::new(), simd => activations(simd, self, state))
    }

    /// The change in energy from flipping a unit that has this value and activation.
    #[inline(always)]
    pub(crate) fn flip_cost(&self, value: i8, activation: f64) -> f64 {
        self.values().span() * if value > 0 { activation } else { -activation }
    }

    /// Flips `unit` and keeps `activations` up to date.
    #[inline(always)]
    pub(crate) fn flip(&self, unit: usize, state: &mut [i8], activations: &mut [f64]) {
        let next = self.values().value(state[unit] <= 0);
        self.couplings.add_row(unit, f64::from(next - state[unit]), activations);
        state[unit] = next;
    }
}

#[simd]
fn energy<S: Simd>(_: S, network: &Network, state: &[i8]) -> f64 {
    // A cut is summed edge by edge, since its thresholds are rounded sums of the edges.
    let is_cut = network.view == View::MaxCut;
    let partner = |value: i8| f64::from(if is_cut { 1 - value } else { value });
    let dense = network.couplings.is_dense();
    let partners: Vec<f64> =
        if dense { state.iter().map(|&value| partner(value)).collect() } else { Vec::new() };
    let mut sum = Sum::default();
    sum.add(network.offset);
    for (unit, &value) in state.iter().enumerate().filter(|(_, value)| **value != 0) {
        let value = f64::from(value);
        let (row, scale) = if is_cut {
            (network.row(unit), 0.5)
        } else {
            sum.add(network.thresholds[unit] * value);
            (network.row(unit).after(unit), -value)
        };
        if dense {
            sum.add_products(scale, row.weights, &partners[state.len() - row.weights.len()..]);
        } else {
            for (&column, weight) in row.columns.iter().zip(row.weights) {
                sum.add(scale * weight * partner(state[column as usize]));
            }
        }
    }
    sum.value() + 0.0
}

#[simd]
fn activations<S: Simd>(_: S, network: &Network, state: &[i8]) -> Vec<f64> {
    let mut activations: Vec<f64> = network.thresholds.iter().map(|threshold| 0.0 - threshold).collect();
    if network.couplings.is_dense() {
        for (unit, &value) in state.iter().enumerate().filter(|(_, value)| **value != 0) {
            network.couplings.add_row(unit, f64::from(value), &mut activations);
        }
    } else {
        // Reading bytes at random misses the cache far less than writing doubles at random.
        for (unit, activation) in activations.iter_mut().enumerate() {
            let row = network.row(unit);
            for (&column, weight) in row.columns.iter().zip(row.weights) {
                *activation += weight * f64::from(state[column as usize]);
            }
        }
    }
    activations
}

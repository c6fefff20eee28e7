//! One replica with vectors across its spins: fields are stored, and a flip adds one row.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::lane::{Lane, load};
use super::noise::Noise;
use super::precision::Precision;
use super::{Kernel, Replicas, unpack};
use crate::{Network, Stage, Stream};

/// Rounded fields are summed afresh after this many flips for each unit.
const FLIPS_BETWEEN_REFRESHES: usize = 32;

/// Weights are stored as `W`, and fields as `F`.
pub(super) struct Dense<W, F> {
    size: usize,
    /// The length of a row: the size, padded with zeros to whole vectors.
    stride: usize,
    weights: Vec<W>,
    biases: Vec<F>,
    precision: Precision,
    offset: f64,
    cost: u64,
}

pub(super) fn sweep_cost(size: usize, precision: &Precision, acceptance: f64) -> u64 {
    let row_bytes = size * precision.width.bytes().max(2);
    let per_flip = 70.0 + row_bytes as f64 / 20.0;
    (size as f64 * (0.5 + acceptance * per_flip)) as u64 + 50
}

impl<W: Lane, F: Lane + From<W>> Dense<W, F> {
    pub fn new(network: &Network, precision: &Precision, cost: u64) -> Self {
        let (size, per_step) = (network.len(), 1.0 / precision.step);
        let stride = size.next_multiple_of(F::LANES);
        let mut weights = vec![W::from(0); size * stride];
        for (unit, target) in weights.chunks_mut(stride.max(1)).enumerate() {
            let row = network.row(unit);
            for (&other, weight) in row.columns.iter().zip(row.weights) {
                target[other as usize] = W::nearest(weight * per_step);
            }
        }
        let mut biases: Vec<F> =
            network.thresholds().iter().map(|value| F::nearest(-value * per_step)).collect();
        biases.resize(stride, F::nearest(0.0));
        Self { size, stride, weights, biases, precision: *precision, offset: network.offset(), cost }
    }

    #[inline(always)]
    fn add_row(&self, unit: usize, factor: F, fields: &mut [F]) {
        let row = &self.weights[unit * self.stride..][..self.stride];
        for (field, &weight) in fields.iter_mut().zip(row) {
            *field = *field + factor * <F as From<W>>::from(weight);
        }
    }
}

impl<W: Lane, F: Lane + From<W>> Kernel for Dense<W, F> {
    fn name(&self) -> String {
        format!("dense {}", W::NAME)
    }

    fn lanes(&self) -> usize {
        1
    }

    fn sweep_cost(&self) -> u64 {
        self.cost
    }

    fn energy_error(&self) -> f64 {
        self.precision.energy_error
    }

    fn replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_> {
        let mut spins: Vec<F> = unpack(start, 0).into_iter().map(<F as From<i8>>::from).collect();
        spins.resize(self.stride, F::nearest(0.0));
        let fields = self.biases.clone();
        let mut replica = Replica { kernel: self, spins, fields, flips: 0, noise: Noise::new(stream) };
        dispatch!(Level::new(), simd => refresh(simd, &mut replica));
        Box::new(replica)
    }
}

struct Replica<'a, W, F> {
    kernel: &'a Dense<W, F>,
    spins: Vec<F>,
    fields: Vec<F>,
    flips: usize,
    noise: Noise<F>,
}

impl<W: Lane, F: Lane + From<W>> Replicas for Replica<'_, W, F> {
    fn advance(&mut self, stage: Stage, sweeps: u64) {
        dispatch!(Level::new(), simd => advance(simd, self, stage.temperature, sweeps));
    }

    fn measure(&mut self, energies: &mut [f64]) {
        let units = self.spins.iter().zip(&self.fields).zip(&self.kernel.biases);
        let total: f64 =
            units.map(|((&spin, &field), &bias)| spin.into() * (field.into() + bias.into())).sum();
        energies[0] = self.kernel.offset - total * self.kernel.precision.step / 2.0;
    }

    fn export(&self, packed: &mut [u64]) {
        for (word, &spin) in packed.iter_mut().zip(&self.spins) {
            *word = u64::from(spin.into() > 0.0);
        }
    }
}

#[simd]
fn refresh<S: Simd, W: Lane, F: Lane + From<W>>(_: S, replica: &mut Replica<'_, W, F>) {
    replica.flips = 0;
    replica.fields.copy_from_slice(&replica.kernel.biases);
    for unit in 0..replica.kernel.size {
        replica.kernel.add_row(unit, replica.spins[unit], &mut replica.fields);
    }
}

#[simd]
fn advance<S: Simd, W: Lane, F: Lane + From<W>>(
    simd: S,
    replica: &mut Replica<'_, W, F>,
    temperature: f64,
    sweeps: u64,
) {
    let kernel = replica.kernel;
    replica.noise.set_temperature(temperature, kernel.precision.step);
    for _ in 0..sweeps {
        let mut draws = replica.noise.draws();
        for first in (0..kernel.size).step_by(F::LANES) {
            let thresholds = load(simd, draws.next());
            // A unit's turn comes once, so the spins that are still waiting stay as loaded.
            let spins = load(simd, &replica.spins[first..]);
            let mut waiting = (1u64 << F::LANES.min(kernel.size - first)) - 1;
            loop {
                let half_costs = spins * load(simd, &replica.fields[first..]);
                let accepted = waiting & !half_costs.simd_gt(thresholds).to_bitmask();
                if accepted == 0 {
                    break;
                }
                let lane = accepted.trailing_zeros() as usize;
                waiting &= u64::MAX << (lane + 1);
                let spin = -replica.spins[first + lane];
                replica.spins[first + lane] = spin;
                kernel.add_row(first + lane, spin + spin, &mut replica.fields);
                replica.flips += 1;
            }
        }
        if kernel.precision.whole_weights.is_none() && replica.flips > FLIPS_BETWEEN_REFRESHES * kernel.size {
            refresh(simd, replica);
        }
    }
}

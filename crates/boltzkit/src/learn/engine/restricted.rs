//! One plain gradient step for a restricted machine, at a cost that follows the units that are on.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;

use super::vector::{Entry, LANES, Lanes, Matrix, add_rows, at_mut, choose, sigmoid};
use super::{Chain, Machine};
use crate::learn::bits;
use crate::learn::graph::{HIDDEN, VISIBLE};

/// The visible units whose weights move together: one word of a state. Their lists stay in the first cache.
const GROUP: usize = 64;

/// The gradient of the log-likelihood, from rows of data (the positive phase) and chains (the negative one).
pub(in crate::learn) struct RestrictedGradient {
    /// For each row and then each chain, its hidden probabilities times its signed share.
    hidden: Matrix,
    /// The gradients of the biases.
    biases: [Vec<Lanes>; 2],
    samples: usize,
    /// For each unit of a group, the samples in which it is on, and its values there.
    active: [Vec<Entry>; GROUP],
}

impl RestrictedGradient {
    /// Room for this many rows and chains together.
    pub fn new(machine: &Machine, samples: usize) -> Self {
        Self {
            hidden: Matrix::zeros(samples, machine.sizes[HIDDEN]),
            biases: machine.sizes.map(Lanes::zeros),
            samples: 0,
            active: std::array::from_fn(|_| Vec::new()),
        }
    }

    /// Adds the next sample, from the fields on its hidden units. A chain's `share` is negative.
    pub fn add_hidden(&mut self, machine: &Machine, fields: &[Lanes], share: f32) {
        dispatch!(Level::new(), simd => add_hidden(simd, self, machine.sizes[HIDDEN], fields, share));
        self.samples += 1;
    }

    /// Takes the step, and empties the gradient. `rows` and `chains` are the samples that were added.
    pub fn apply(&mut self, machine: &mut Machine, rows: &mut [&[Entry]], chains: &[Chain], rate: f32) {
        dispatch!(Level::new(), simd => apply(simd, self, machine, rows, chains, rate));
        machine.version += 1;
        self.samples = 0;
    }
}

#[simd]
fn add_hidden<S: Simd>(
    simd: S,
    gradient: &mut RestrictedGradient,
    units: usize,
    fields: &[Lanes],
    share: f32,
) {
    let cells = gradient.hidden.row_mut(gradient.samples).iter_mut().zip(&mut gradient.biases[HIDDEN]);
    for (vector, ((stored, total), field)) in cells.zip(fields).enumerate() {
        let used = (1 << LANES.min(units - vector * LANES)) - 1;
        let value = choose(used, sigmoid(field.load(simd)) * share, 0.0);
        stored.store(value);
        total.store(total.load(simd) + value);
    }
}

#[simd]
fn apply<S: Simd>(
    simd: S,
    gradient: &mut RestrictedGradient,
    machine: &mut Machine,
    rows: &mut [&[Entry]],
    chains: &[Chain],
    rate: f32,
) {
    let RestrictedGradient { hidden, biases, active, .. } = gradient;
    let (row_share, chain_share) = (1.0 / rows.len() as f32, f32x16::splat(simd, -1.0 / chains.len() as f32));
    let (mut sums, mut moved) = (Lanes::zeros(machine.sizes[HIDDEN]), Vec::new());
    for word in machine.words(VISIBLE) {
        let first = word * GROUP;
        for (sample, row) in (0..).zip(rows.iter_mut()) {
            while let Some((&(unit, value), rest)) = row.split_first()
                && (unit as usize) < first + GROUP
            {
                active[unit as usize % GROUP].push((sample, value));
                *at_mut(&mut biases[VISIBLE], unit as usize) += value * row_share;
                *row = rest;
            }
        }
        for (sample, chain) in (rows.len() as u32..).zip(chains) {
            let state = chain.state[word];
            bits::ones_in(state).for_each(|unit| active[unit % GROUP].push((sample, 1.0)));
            for (vector, total) in biases[VISIBLE][first / LANES..].iter_mut().take(GROUP / LANES).enumerate()
            {
                total.store(total.load(simd) + choose(bits::sixteen(&[state], vector), chain_share, 0.0));
            }
        }
        let Some(weights) = &mut machine.blocks[VISIBLE][HIDDEN] else { return };
        moved.clear();
        for (unit, samples) in (first..).zip(active.iter_mut()).filter(|(_, samples)| !samples.is_empty()) {
            add_rows(simd, &mut sums, hidden, samples);
            ascend(simd, weights.row_mut(unit), &mut sums, rate);
            samples.clear();
            moved.extend(Some(unit / LANES).filter(|strip| moved.last() != Some(strip)));
        }
        machine.mirror(simd, (VISIBLE, HIDDEN), &moved, 1.0);
    }
    for (values, slopes) in machine.biases.iter_mut().zip(biases) {
        ascend(simd, values, slopes, rate);
    }
}

/// Adds `rate` times the slopes to the values, and sets the slopes to 0.
#[inline(always)]
fn ascend<S: Simd>(simd: S, values: &mut [Lanes], slopes: &mut [Lanes], rate: f32) {
    for (value, slope) in values.iter_mut().zip(slopes) {
        value.store(value.load(simd) + std::mem::take(slope).load(simd) * rate);
    }
}

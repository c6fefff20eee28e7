//! One plain gradient step for a restricted machine, at a cost that follows the units that are on.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::vector::{LANES, Lanes, Matrix, add_chosen_rows, at_mut, choose, sigmoid};
use super::{Machine, Replica};
use crate::learn::bits::{self, Columns};
use crate::learn::graph::{HIDDEN, VISIBLE};

/// Rows of probabilities, end to end.
#[derive(Clone, Copy)]
pub(in crate::learn) struct GradedRows<'a> {
    /// A bit for each value that is not 0. Each row begins a new word.
    pub listed: &'a [u64],
    /// Only those that are listed are read.
    pub values: &'a [f32],
}

impl GradedRows<'_> {
    /// Writes the fields that each row puts on the hidden units, and returns the number of rows.
    pub fn hidden_fields(self, machine: &Machine, fields: &mut Matrix) -> usize {
        let width = machine.sizes[VISIBLE];
        let mut jobs = Vec::from_iter(fields.rows_mut().zip(self.listed.chunks(bits::words(width))));
        jobs.iter_mut().for_each(|(fields, _)| fields.copy_from_slice(&machine.biases[HIDDEN]));
        if let Some(weights) = &machine.blocks[VISIBLE][HIDDEN] {
            let value = |row: usize, unit: usize| self.values[row * width + unit];
            dispatch!(Level::new(), simd => add_chosen_rows(simd, &mut jobs, weights, value));
        }
        jobs.len()
    }
}

/// The gradient of the log-likelihood, from rows of data (the positive phase) and chains (the negative one).
pub(in crate::learn) struct RestrictedGradient {
    /// For each phase and each of its samples, the hidden probabilities times its signed share of the step.
    hidden: [Matrix; 2],
    columns: [Columns; 2],
}

impl RestrictedGradient {
    /// Room for this many rows, and as many chains.
    pub fn new(machine: &Machine, batch: usize) -> Self {
        let hidden = [(); 2].map(|()| Matrix::zeros(batch, machine.sizes[HIDDEN]));
        Self { hidden, columns: Default::default() }
    }

    pub fn ascend(&mut self, machine: &mut Machine, rows: GradedRows, chains: &mut [Replica], rate: f32) {
        dispatch!(Level::new(), simd => ascend(simd, self, machine, rows, chains, rate));
        machine.version += 1;
    }
}

#[simd]
fn ascend<S: Simd>(
    simd: S,
    gradient: &mut RestrictedGradient,
    machine: &mut Machine,
    rows: GradedRows,
    chains: &mut [Replica],
    rate: f32,
) {
    let (RestrictedGradient { hidden, columns }, [width, height]) = (gradient, machine.sizes);
    let (words, counts) = (bits::words(width), [rows.hidden_fields(machine, &mut hidden[0]), chains.len()]);
    for (fields, Replica { chain, sampler }) in hidden[1].rows_mut().zip(chains.iter_mut()) {
        fields.copy_from_slice(sampler.fields(machine, chain, HIDDEN));
    }
    let (shares, mut totals) = ([rate / counts[0] as f32, -rate / counts[1] as f32], Lanes::zeros(height));
    for phase in 0..2 {
        for fields in hidden[phase].rows_mut().take(counts[phase]) {
            for (vector, (field, total)) in fields.iter_mut().zip(&mut totals).enumerate() {
                let used = (1 << LANES.min(height - vector * LANES)) - 1;
                field.store(choose(used, sigmoid(field.load(simd)) * shares[phase], 0.0));
                total.store(total.load(simd) + field.load(simd));
            }
        }
    }
    for (bias, total) in machine.biases[HIDDEN].iter_mut().zip(totals) {
        bias.store(bias.load(simd) + total.load(simd));
    }
    columns[0].fill(counts[0], words, |row, word| rows.listed[row * words + word]);
    columns[1].fill(counts[1], words, |chain, word| chains[chain].chain.state[word]);
    // The weights of one word of units are mirrored while they are still in the cache.
    for first in (0..width).step_by(64) {
        let units = first..width.min(first + 64);
        let Some(weights) = &mut machine.blocks[VISIBLE][HIDDEN] else { return };
        let own = weights.rows_mut().skip(first).zip(units.clone());
        let mut jobs = Vec::from_iter(own.map(|(weights, unit)| (weights, columns[0].get(unit))));
        add_chosen_rows(simd, &mut jobs, &hidden[0], |unit, row| rows.values[row * width + first + unit]);
        jobs.iter_mut().zip(units.clone()).for_each(|(job, unit)| job.1 = columns[1].get(unit));
        add_chosen_rows(simd, &mut jobs, &hidden[1], |_, _| 1.0);
        let mut moved = Vec::new();
        for unit in units {
            let given: f32 =
                bits::ones(columns[0].get(unit)).map(|row| rows.values[row * width + unit]).sum();
            let drawn = bits::count(columns[1].get(unit)) as f32;
            *at_mut(&mut machine.biases[VISIBLE], unit) += given * shares[0] + drawn * shares[1];
            moved.extend(
                Some(unit / LANES).filter(|strip| given + drawn > 0.0 && moved.last() != Some(strip)),
            );
        }
        machine.mirror((VISIBLE, HIDDEN), &moved, 1.0);
    }
}

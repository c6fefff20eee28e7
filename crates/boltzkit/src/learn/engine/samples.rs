//! The samples of one phase of a batch, in the form that the gradient's sums read.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;

use super::vector::{Lanes, Matrix, RowsMut, add_chosen_rows, at, at_mut, choose, sigmoid};
use super::{Machine, Replica};
use crate::learn::bits::{self, Columns};
use crate::learn::graph::{HIDDEN, VISIBLE};

pub(super) struct Samples {
    count: usize,
    /// Each sample's share of the gradient, which is negative in the negative phase.
    weight: f32,
    /// For each layer and each sample, its centred values times the weight.
    values: [Matrix; 2],
    states: Vec<u64>,
    columns: Columns,
}

/// The places of some samples, which one thread fills.
pub(in crate::learn) struct SampleSlots<'a> {
    weight: f32,
    centres: &'a [Vec<Lanes>; 2],
    values: [RowsMut<'a>; 2],
    states: &'a mut [u64],
}

/// Hidden units with no links among them count with their probabilities, which is less noisy.
fn counts_probabilities(machine: &Machine, layer: usize) -> bool {
    layer == HIDDEN && machine.sizes[HIDDEN] > 0 && machine.blocks[HIDDEN][HIDDEN].is_none()
}

impl Samples {
    pub fn new(machine: &Machine, count: usize, sign: f32) -> Self {
        // Only the gradient of links among visible units reads their values.
        let visible = if machine.blocks[VISIBLE][VISIBLE].is_some() { machine.sizes[VISIBLE] } else { 0 };
        Self {
            count,
            weight: sign / count as f32,
            values: [visible, machine.sizes[HIDDEN]].map(|size| Matrix::zeros(count, size)),
            states: vec![0; count * machine.words(HIDDEN).end],
            columns: Columns::default(),
        }
    }

    pub fn slots<'a>(
        &'a mut self,
        size: usize,
        centres: &'a [Vec<Lanes>; 2],
    ) -> impl Iterator<Item = SampleSlots<'a>> {
        let ([visible, hidden], weight, words) =
            (&mut self.values, self.weight, self.states.len() / self.count);
        let parts = visible.split(size).zip(hidden.split(size)).zip(self.states.chunks_mut(size * words));
        parts.map(move |(values, states)| SampleSlots { weight, centres, values: values.into(), states })
    }

    /// Each layer's total of the weighted, centred values. It also brings the columns up to date.
    pub fn sum(&mut self, machine: &Machine, centres: &[Vec<Lanes>; 2]) -> [Vec<Lanes>; 2] {
        dispatch!(Level::new(), simd => sum(simd, self, machine, centres))
    }

    /// The samples in which `slot` is on.
    #[inline(always)]
    pub fn column(&self, slot: usize) -> &[u64] {
        self.columns.get(slot)
    }

    pub fn values(&self, layer: usize) -> &Matrix {
        &self.values[layer]
    }
}

impl SampleSlots<'_> {
    /// Takes the state of one of the `replicas` for each slot.
    pub fn fill<'r>(mut self, machine: &Machine, replicas: impl IntoIterator<Item = &'r mut Replica>) {
        for (slot, replica) in replicas.into_iter().enumerate() {
            dispatch!(Level::new(), simd => record(simd, &mut self, slot, machine, replica));
        }
    }
}

#[simd]
fn record<S: Simd>(simd: S, slots: &mut SampleSlots, slot: usize, machine: &Machine, replica: &mut Replica) {
    let Replica { chain, sampler } = replica;
    slots.states[slot * chain.state.len()..][..chain.state.len()].copy_from_slice(&chain.state);
    for layer in [VISIBLE, HIDDEN] {
        let cells = slots.values[layer].row_mut(slot).iter_mut().zip(&slots.centres[layer]);
        if counts_probabilities(machine, layer) {
            for ((stored, centre), field) in cells.zip(sampler.fields(machine, chain, layer)) {
                stored.store((sigmoid(field.load(simd)) - centre.load(simd)) * slots.weight);
            }
        } else {
            let state = &chain.state[machine.words(layer)];
            for (vector, (stored, centre)) in cells.enumerate() {
                let value = choose(bits::sixteen(state, vector), f32x16::splat(simd, 1.0), 0.0);
                stored.store((value - centre.load(simd)) * slots.weight);
            }
        }
    }
}

#[simd]
fn sum<S: Simd>(
    simd: S,
    samples: &mut Samples,
    machine: &Machine,
    centres: &[Vec<Lanes>; 2],
) -> [Vec<Lanes>; 2] {
    let Samples { count, weight, values, states, columns } = samples;
    let (words, mut totals) = (states.len() / *count, machine.sizes.map(Lanes::zeros));
    let last_of_bits = if counts_probabilities(machine, HIDDEN) { VISIBLE } else { HIDDEN };
    columns.fill(*count, machine.words(last_of_bits).end, |sample, word| states[sample * words + word]);
    for (layer, totals) in totals.iter_mut().enumerate() {
        if counts_probabilities(machine, layer) {
            let all = bits::pack(std::iter::repeat_n(true, *count));
            add_chosen_rows(simd, &mut [(&mut totals[..], &all[..])], &values[layer], |_, _| 1.0);
            continue;
        }
        for unit in 0..machine.sizes[layer] {
            let on = bits::count(columns.get(64 * machine.words(layer).start + unit)) as f32;
            *at_mut(totals, unit) = (on - *count as f32 * at(&centres[layer], unit)) * *weight;
        }
    }
    totals
}

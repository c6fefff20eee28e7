//! Runs a cue downhill to a stable state.

use super::bits;
use super::engine::sigmoid;
use super::graph::{Clamp, Graph, VISIBLE};

const MEAN_FIELD_SWEEPS: usize = 30;
const LEAST_GAIN: f64 = 1e-9;

/// A machine in double precision, with a whole row of weights for each slot.
pub(super) struct DenseMachine<'a> {
    graph: &'a Graph,
    biases: &'a [f64],
    weights: Vec<f64>,
}

impl<'a> DenseMachine<'a> {
    pub fn new(graph: &'a Graph, parameters: &'a [f64]) -> Self {
        let slots = graph.slots();
        let mut weights = vec![0.0; slots * slots];
        for (slot, row) in weights.chunks_exact_mut(slots).enumerate() {
            graph.neighbours(slot).for_each(|(other, place)| row[other] = parameters[place]);
        }
        Self { graph, biases: &parameters[..slots], weights }
    }

    /// Runs downhill from a cue, and returns the visible state and each unit's probability there.
    ///
    /// The free units begin at one half and relax to their means. Then the flip that gains most is
    /// made until none gains, which lets the plainest errors go before they can cause others.
    pub fn settle(&self, clamp: Clamp, releases: bool) -> (Vec<u64>, Vec<f64>) {
        let graph = self.graph;
        let (mut state, mut fields) = (vec![0.0; graph.slots()], self.biases.to_vec());
        let set = |state: &mut [f64], fields: &mut [f64], slot: usize, value: f64| {
            let change = value - std::mem::replace(&mut state[slot], value);
            let row = &self.weights[slot * fields.len()..];
            fields.iter_mut().zip(row).for_each(|(field, weight)| *field += change * weight);
            change.abs()
        };
        for (slots, value) in [(clamp.on, 1.0), (clamp.free, 0.5)] {
            for slot in bits::ones(slots) {
                set(&mut state, &mut fields, slot, value);
            }
        }
        for _ in 0..MEAN_FIELD_SWEEPS {
            let targets: Vec<_> = bits::ones(clamp.free)
                .map(|slot| (slot, (state[slot] + sigmoid(fields[slot])) / 2.0))
                .collect();
            if targets
                .into_iter()
                .map(|(slot, value)| set(&mut state, &mut fields, slot, value))
                .fold(0.0, f64::max)
                < 0.01
            {
                break;
            }
        }
        let is_movable =
            |&slot: &usize| bits::get(clamp.free, slot) || (releases && !bits::get(&graph.inputs, slot));
        let movable: Vec<usize> = bits::ones(&graph.units).filter(is_movable).collect();
        loop {
            let target = |slot: usize| f64::from(fields[slot] > 0.0);
            let gain = |slot: usize| (target(slot) - state[slot]) * fields[slot];
            let mut steepest = (LEAST_GAIN, None);
            for &slot in &movable {
                if gain(slot) >= steepest.0 {
                    steepest = (gain(slot), Some(slot));
                }
            }
            let Some(slot) =
                steepest.1.or_else(|| movable.iter().copied().find(|&slot| state[slot].fract() != 0.0))
            else {
                break;
            };
            let value = target(slot);
            set(&mut state, &mut fields, slot, value);
        }
        let mean = |slot: usize| if is_movable(&slot) { sigmoid(fields[slot]) } else { state[slot] };
        (
            bits::pack(graph.layer(VISIBLE).map(|slot| state[slot] == 1.0)),
            graph.layer(VISIBLE).map(mean).collect(),
        )
    }
}

//! The parameters in single precision, as a dense block for each pair of layers that has links.

use std::ops::Range;

use super::logit;
use super::vector::{LANES, Lanes, Matrix, at, at_mut};
use crate::learn::bits;
use crate::learn::graph::{Graph, HIDDEN, VISIBLE};

/// Units joined by a weight below this are rarely on together, and single flips rarely swap them.
const RIVALRY: f32 = -3.0;

#[derive(Debug, Clone)]
pub(in crate::learn) struct Machine {
    pub sizes: [usize; 2],
    pub biases: [Vec<Lanes>; 2],
    /// Indexed by the layer of the row and then by that of the column.
    pub blocks: [[Option<Matrix>; 2]; 2],
    /// The biases of the independent units that the machine melts into as β falls to 0.
    pub(super) base: [Vec<Lanes>; 2],
    pub(super) has_rivals: [bool; 2],
    /// Rises whenever the parameters change, which outdates the chains' fields.
    pub(super) version: u64,
}

impl Machine {
    pub fn new(graph: &Graph, parameters: &[f64]) -> Self {
        let (sizes, zeros) = (graph.sizes, || graph.sizes.map(Lanes::zeros));
        let blocks = Default::default();
        let mut machine =
            Self { sizes, biases: zeros(), blocks, base: zeros(), has_rivals: [false; 2], version: 1 };
        for slot in bits::ones(&graph.units) {
            let (layer, unit) = machine.locate(slot);
            *at_mut(&mut machine.biases[layer], unit) = parameters[slot] as f32;
            for (other, place) in graph.neighbours(slot) {
                let (to, other) = machine.locate(other);
                let block =
                    machine.blocks[layer][to].get_or_insert_with(|| Matrix::zeros(sizes[layer], sizes[to]));
                *at_mut(block.row_mut(unit), other) = parameters[place] as f32;
            }
        }
        machine.find_rivals();
        machine
    }

    pub fn parameters(&self, graph: &Graph) -> Vec<f64> {
        let mut parameters = vec![0.0; graph.parameters()];
        for slot in bits::ones(&graph.units) {
            let (layer, unit) = self.locate(slot);
            parameters[slot] = at(&self.biases[layer], unit).into();
        }
        for (i, j, place) in graph.weights() {
            let ((from, i), (to, j)) = (self.locate(i), self.locate(j));
            parameters[place] =
                self.blocks[from][to].as_ref().map_or(0.0, |block| at(block.row(i), j).into());
        }
        parameters
    }

    /// A slot's layer, and its place there.
    #[inline(always)]
    pub fn locate(&self, slot: usize) -> (usize, usize) {
        slot.checked_sub(64 * bits::words(self.sizes[VISIBLE])).map_or((VISIBLE, slot), |unit| (HIDDEN, unit))
    }

    /// A layer's words in a state.
    #[inline(always)]
    pub fn words(&self, layer: usize) -> Range<usize> {
        let first = layer * bits::words(self.sizes[VISIBLE]);
        first..first + bits::words(self.sizes[layer])
    }

    /// Makes the melted machine turn each slot on with the probability that `mean` gives.
    pub fn melt_towards(&mut self, mean: impl Fn(usize) -> f64) {
        for layer in [VISIBLE, HIDDEN] {
            let first = 64 * self.words(layer).start;
            for unit in 0..self.sizes[layer] {
                *at_mut(&mut self.base[layer], unit) = logit(mean(first + unit).clamp(0.002, 0.998)) as f32;
            }
        }
    }

    pub fn base(&self, slot: usize) -> f64 {
        let (layer, unit) = self.locate(slot);
        at(&self.base[layer], unit).into()
    }

    pub fn find_rivals(&mut self) {
        self.has_rivals = [VISIBLE, HIDDEN].map(|layer| {
            let Some(block) = &self.blocks[layer][layer] else { return false };
            (0..block.rows())
                .flat_map(|row| block.row(row))
                .flat_map(|lanes| lanes.0)
                .any(|weight| weight < RIVALRY)
        });
    }

    /// The vectors in all rows of all blocks.
    pub fn vectors(&self) -> f64 {
        let blocks = self.blocks.iter().flatten().flatten();
        blocks.map(|block| block.rows() * block.row(0).len()).sum::<usize>() as f64
    }

    /// Roughly the cycles that a sweep takes.
    pub fn sweep_cost(&self) -> f64 {
        let units = (self.sizes[VISIBLE] + self.sizes[HIDDEN]) as f64;
        200.0 + 100.0 * units / LANES as f64 + 0.4 * self.vectors()
    }
}

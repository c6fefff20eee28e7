//! The parameters in single precision, as a dense block for each pair of layers that has links.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::logit;
use super::vector::{LANES, Lanes, Matrix, RowsMut, at, at_mut};
use crate::learn::bits;
use crate::learn::graph::{Graph, HIDDEN, VISIBLE};
use crate::run::Team;

/// Units joined by a weight below this are rarely on together, and single flips rarely swap them.
const EXCLUSIVE_WEIGHT: f32 = -3.0;
/// Roughly the cycles of transposing sixteen vectors, beyond those of passing them to another core.
const TILE_CYCLES: f64 = 50.0;
/// The blocks that are computed. The fourth is the mirror of the second.
pub(super) const BLOCKS: [(usize, usize); 3] = [(VISIBLE, VISIBLE), (VISIBLE, HIDDEN), (HIDDEN, HIDDEN)];

#[derive(Debug, Clone)]
pub(in crate::learn) struct Machine {
    pub sizes: [usize; 2],
    pub biases: [Vec<Lanes>; 2],
    /// Indexed by the layer of the row and then by that of the column.
    pub blocks: [[Option<Matrix>; 2]; 2],
    /// The biases of the base distribution: the independent units that are left as β falls to 0.
    pub(super) base: [Vec<Lanes>; 2],
    pub(super) has_exclusive_pairs: [bool; 2],
    /// Rises whenever the parameters change, which outdates the chains' fields.
    pub(super) version: u64,
}

impl Machine {
    pub fn new(graph: &Graph, parameters: &[f64]) -> Self {
        let (sizes, mut machine) = (graph.sizes, Self::unlinked(graph.sizes));
        for slot in bits::ones(&graph.units) {
            let (layer, unit) = machine.locate(slot);
            *at_mut(&mut machine.biases[layer], unit) = parameters[slot] as f32;
        }
        // Links come in runs that share their first end, and the parameters are then read in order.
        let mut weights = parameters[graph.slots()..].iter().map(|&weight| weight as f32);
        let first_hidden = graph.layer(HIDDEN).start as u32;
        for run in graph.links.chunk_by(|a, b| a.0 == b.0 && (a.1 < first_hidden) == (b.1 < first_hidden)) {
            let ((from, unit), (to, _)) =
                (machine.locate(run[0].0 as usize), machine.locate(run[0].1 as usize));
            let others = run.iter().map(|link| link.1 as usize - graph.layer(to).start);
            for (rows, columns) in [(from, to), (to, from)] {
                machine.blocks[rows][columns]
                    .get_or_insert_with(|| Matrix::zeros(sizes[rows], sizes[columns]));
            }
            let Some(block) = &mut machine.blocks[from][to] else { continue };
            let row = block.row_mut(unit);
            others.zip(&mut weights).for_each(|(other, weight)| *at_mut(row, other) = weight);
        }
        for (from, to) in BLOCKS {
            machine.mirror((from, to), &Vec::from_iter(0..sizes[from].div_ceil(LANES)), 1.0);
        }
        machine.find_exclusive_pairs();
        machine
    }

    /// A restricted machine with no biases. `weight` gives the weights, hidden unit after hidden unit.
    ///
    /// It needs no [`Graph`], whose size grows with the square of the number of units.
    pub fn restricted(sizes: [usize; 2], mut weight: impl FnMut() -> f32) -> Self {
        let mut machine = Self::unlinked(sizes);
        let mut weights = Matrix::zeros(sizes[HIDDEN], sizes[VISIBLE]);
        for hidden in 0..sizes[HIDDEN] {
            let row = weights.row_mut(hidden);
            (0..sizes[VISIBLE]).for_each(|visible| *at_mut(row, visible) = weight());
        }
        machine.blocks[HIDDEN][VISIBLE] = Some(weights);
        machine.blocks[VISIBLE][HIDDEN] = Some(Matrix::zeros(sizes[VISIBLE], sizes[HIDDEN]));
        let strips = Vec::from_iter(0..sizes[HIDDEN].div_ceil(LANES));
        machine.mirror((HIDDEN, VISIBLE), &strips, 1.0);
        machine
    }

    fn unlinked(sizes: [usize; 2]) -> Self {
        let (zeros, blocks) = (|| sizes.map(Lanes::zeros), Default::default());
        Self { sizes, biases: zeros(), blocks, base: zeros(), has_exclusive_pairs: [false; 2], version: 1 }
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

    /// Makes the base distribution turn each slot on with the probability that `mean` gives.
    pub fn set_base_means(&mut self, mean: impl Fn(usize) -> f64) {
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

    pub fn find_exclusive_pairs(&mut self) {
        self.has_exclusive_pairs = [VISIBLE, HIDDEN].map(|layer| {
            let Some(block) = &self.blocks[layer][layer] else { return false };
            let is_exclusive =
                |lanes: &Lanes| lanes.0.iter().fold(false, |any, &weight| any | (weight < EXCLUSIVE_WEIGHT));
            (0..block.rows()).any(|row| block.row(row).iter().any(is_exclusive))
        });
    }

    /// Makes the weights exactly symmetric again, after these strips of sixteen rows have changed.
    ///
    /// A square on the diagonal becomes `share` of the sum of itself and its transpose.
    pub(super) fn mirror(&mut self, (from, to): (usize, usize), downs: &[usize], share: f32) {
        let Some(mut target) = self.blocks[to][from].take() else { return };
        match &self.blocks[from][to] {
            Some(source) => {
                let strips = target.rows() / LANES;
                let size = Team::share_size(strips, TILE_CYCLES * (strips * downs.len()) as f64);
                Team::for_each(target.split(size * LANES).enumerate(), |(turn, rows)| {
                    dispatch!(Level::new(), simd => transpose_into(simd, source, downs, turn * size, rows));
                });
            }
            None => dispatch!(Level::new(), simd => mirror_square(simd, &mut target, downs, share)),
        }
        self.blocks[to][from] = Some(target);
    }

    /// Gives both machines the mean of their parameters.
    pub fn average(&mut self, other: &mut Self) {
        dispatch!(Level::new(), simd => average(simd, self, other));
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

#[simd]
fn average<S: Simd>(simd: S, first: &mut Machine, second: &mut Machine) {
    let [own, others] = [first, second].map(|machine| {
        machine.version += 1;
        let blocks = machine.blocks.iter_mut().flatten().flatten().map(Matrix::cells_mut);
        Vec::from_iter(blocks.chain(machine.biases.iter_mut().map(Vec::as_mut_slice)))
    });
    for (own, others) in own.into_iter().zip(others) {
        for (own, other) in own.iter_mut().zip(others) {
            own.store((own.load(simd) + other.load(simd)) * 0.5);
            *other = *own;
        }
    }
}

/// `target` begins at the strip numbered `first` of the transpose.
#[simd]
fn transpose_into<S: Simd>(simd: S, source: &Matrix, downs: &[usize], first: usize, target: RowsMut) {
    let mut target = target;
    for strip in 0..target.rows() / LANES {
        for &down in downs {
            target.store_tile(strip, down, &source.transposed_tile(simd, down, first + strip));
        }
    }
}

/// Copies the weights above the diagonal to their places below it.
#[simd]
fn mirror_square<S: Simd>(simd: S, weights: &mut Matrix, downs: &[usize], share: f32) {
    for across in 0..weights.rows() / LANES {
        for &down in downs.iter().filter(|&&down| down <= across) {
            let mut tile = weights.transposed_tile(simd, down, across);
            if down == across {
                for (row, vector) in tile.iter_mut().enumerate() {
                    *vector = (*vector + weights.row(down * LANES + row)[across].load(simd)) * share;
                }
            }
            weights.store_tile(across, down, &tile);
        }
    }
}

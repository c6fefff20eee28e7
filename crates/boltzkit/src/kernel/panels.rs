//! A dense matrix for replicas in lanes. A few fields are summed at once, so that each row of spins
//! is loaded once for them all.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::lane::{Lane, RowF32};
use super::layout::{Layout, Visitor};
use crate::Network;

/// With this many, the sums fill half the registers of AVX2.
const PANEL: usize = 4;
/// Reading the matrix is the slow part, so it is kept narrow, and widened this many columns at a time.
const WIDENED: usize = 64;

pub(super) struct DensePanels<W> {
    units: Vec<u32>,
    /// For each panel in turn, every unit's weights to the panel's units.
    weights: Vec<[W; PANEL]>,
    biases: Vec<f32>,
    step: f64,
    offset: f64,
}

impl<W: Lane> DensePanels<W> {
    pub fn new(network: &Network, step: f64) -> Self {
        let size = network.len();
        let mut weights = vec![[W::from(0); PANEL]; size.div_ceil(PANEL) * size];
        for unit in 0..size {
            for (other, weight) in network.row(unit).iter() {
                weights[unit / PANEL * size + other][unit % PANEL] = W::nearest(weight * (1.0 / step));
            }
        }
        let biases = network.thresholds().iter().map(|threshold| (-threshold / step) as f32).collect();
        Self { units: (0..size as u32).collect(), weights, biases, step, offset: network.offset() }
    }
}

impl<W: Lane + Into<f32>> Layout<RowF32> for DensePanels<W> {
    fn units(&self) -> &[u32] {
        &self.units
    }

    fn energy(&self, total: f64) -> f64 {
        self.offset - total * self.step / 2.0
    }

    #[inline(always)]
    fn visit<S: Simd, V: Visitor<RowF32>>(&self, simd: S, spins: &mut [RowF32], visitor: &mut V) {
        let mut wide = [[0.0f32; PANEL]; WIDENED];
        let panels = self.weights.chunks(spins.len().max(1)).zip(self.biases.chunks(PANEL));
        for (first, (weights, biases)) in (0..).step_by(PANEL).zip(panels) {
            let mut sums = [f32x16::splat(simd, 0.0); PANEL];
            for (rows, narrow) in spins.chunks(WIDENED).zip(weights.chunks(WIDENED)) {
                for (wide, &weight) in wide.as_flattened_mut().iter_mut().zip(narrow.as_flattened()) {
                    *wide = weight.into();
                }
                for (row, weights) in rows.iter().zip(&wide) {
                    let row = f32x16::from_slice(simd, row.as_ref());
                    for (sum, &weight) in sums.iter_mut().zip(weights) {
                        *sum += row * weight;
                    }
                }
            }
            visitor.prepare(biases.len());
            for (place, &bias) in biases.iter().enumerate() {
                let row = &mut spins[first + place];
                let before = f32x16::from_slice(simd, row.as_ref());
                visitor.take(simd, row, sums[place] + bias, bias);
                // The panel's later units see this one as it is now.
                let change = f32x16::from_slice(simd, row.as_ref()) - before;
                for (sum, &weight) in sums.iter_mut().zip(&weights[first + place]) {
                    *sum += change * Into::<f32>::into(weight);
                }
            }
        }
    }
}

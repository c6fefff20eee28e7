//! Two losses for fully visible machines that need only each unit's field in each complete row:
//! the pseudolikelihood (Besag, 1975) and the probability flow (Sohl-Dickstein and others, 2011).

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;

use super::descent::{LocalFit, Loss};
use super::slope_sums::{SlopeSums, sum_in_pieces};
use crate::learn::bits::{self, Columns};
use crate::learn::engine::vector::{Lanes, Matrix, add_chosen_rows, at, choose, exp, ln};
use crate::learn::engine::{Halted, Machine};
use crate::learn::graph::{Clamps, Graph, Phase, VISIBLE};
use crate::learn::rows::Rows;

/// The rows whose slopes stay in the first cache together.
const CHUNK: usize = 64;

pub(in crate::learn) struct LocalLoss<'a> {
    graph: &'a Graph,
    is_flow: bool,
    rows: Clamps,
    /// The cells that are on.
    entries: usize,
    modelled: Vec<u64>,
    halted: Halted<'a>,
}

impl<'a> LocalLoss<'a> {
    pub fn new(graph: &'a Graph, rows: &Rows, is_flow: bool, halted: Halted<'a>) -> Self {
        let rows = Clamps::new(graph, rows, Phase::Positive);
        let entries = rows.iter().map(|(clamp, _)| bits::count(clamp.on)).sum();
        let modelled = graph.units.iter().zip(&graph.inputs).map(|(units, inputs)| units & !inputs).collect();
        Self { graph, is_flow, rows, entries, modelled, halted }
    }

    fn sum(&self, parameters: &[f64], gradient: Option<&mut [f64]>) -> Option<f64> {
        let machine = Machine::new(self.graph, parameters);
        sum_in_pieces(
            self.graph,
            (self.rows.len(), self.cost_of_rows()),
            gradient,
            |rows, sums| dispatch!(Level::new(), simd => add_losses(simd, self, &machine, rows, sums)),
        )
    }

    fn cost_of_rows(&self) -> f64 {
        let vectors = self.graph.sizes[VISIBLE].div_ceil(16) as f64;
        (self.entries as f64 * 3.0 + self.rows.len() as f64 * 40.0) * (vectors + 2.0)
    }
}

impl LocalFit for LocalLoss<'_> {
    fn cost(&self) -> f64 {
        self.cost_of_rows() + 100.0 * self.graph.links.len() as f64
    }

    fn value(&self, parameters: &[f64]) -> Option<f64> {
        self.sum(parameters, None)
    }
}

impl Loss for LocalLoss<'_> {
    fn evaluate(&mut self, parameters: &[f64], gradient: &mut [f64]) -> Option<f64> {
        self.sum(parameters, Some(gradient)).map(|loss| loss / 2.0)
    }
}

#[simd]
fn add_losses<S: Simd>(
    simd: S,
    local: &LocalLoss<'_>,
    machine: &Machine,
    rows: Range<usize>,
    totals: &mut SlopeSums,
) -> Option<()> {
    let width = machine.sizes[VISIBLE];
    let (mut slopes, mut sums, mut columns) =
        (Matrix::zeros(CHUNK, width), Lanes::zeros(width), Columns::default());
    for first in rows.clone().step_by(CHUNK) {
        if (local.halted)() {
            return None;
        }
        let count = CHUNK.min(rows.end - first);
        let mut jobs =
            Vec::from_iter(slopes.rows_mut().zip((first..first + count).map(|row| local.rows.get(row).on)));
        jobs.iter_mut().for_each(|(fields, _)| fields.copy_from_slice(&machine.biases[VISIBLE]));
        if let Some(weights) = &machine.blocks[VISIBLE][VISIBLE] {
            add_chosen_rows(simd, &mut jobs, weights, |_, _| 1.0);
        }
        for ((fields, on), &share) in jobs.into_iter().zip(&local.rows.shares[first..]) {
            let (mut losses, mut factors) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
            for (vector, (cell, sum)) in fields.iter_mut().zip(&mut sums).enumerate() {
                let modelled = bits::sixteen(&local.modelled, vector);
                // The log-odds of the value that the unit does not have.
                let sign = choose(bits::sixteen(on, vector), f32x16::splat(simd, -1.0), 1.0);
                let against = cell.load(simd) * sign;
                let slope = if local.is_flow {
                    let flow = choose(modelled, exp(against * 0.5), 0.0);
                    losses += flow;
                    flow * 0.5
                } else {
                    let small = choose(modelled, exp(-against.abs()), 0.0);
                    losses += choose(modelled, against.max(0.0), 0.0);
                    factors *= small + 1.0;
                    if vector % 64 == 63 {
                        losses += ln(std::mem::replace(&mut factors, f32x16::splat(simd, 1.0)));
                    }
                    let above = against.simd_gt(0.0).select(f32x16::splat(simd, 1.0), small);
                    choose(modelled, above / (small + 1.0), 0.0)
                };
                cell.store(slope * sign * share as f32);
                sum.store(sum.load(simd) + cell.load(simd));
            }
            totals.loss += share * f64::from((losses + ln(factors)).reduce_sum());
        }
        columns.fill(count, bits::words(width), |row, word| local.rows.get(first + row).on[word]);
        let mut jobs =
            Vec::from_iter(totals.products.rows_mut().zip((0..width).map(|unit| columns.get(unit))));
        add_chosen_rows(simd, &mut jobs, &slopes, |_, _| 1.0);
    }
    (0..width).for_each(|unit| totals.biases[unit] = at(&sums, unit).into());
    Some(())
}

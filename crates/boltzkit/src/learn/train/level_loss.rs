//! The pseudolikelihood and the probability flow of a fully visible machine with levels.
//!
//! Each known cell is fitted given the rest of its row. Unknown cells are drawn from the machine
//! between descents, as in stochastic EM (Celeux and Diebolt, 1985).

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;

use super::completed::{CompletedRows, Sweeps, WholeMachine};
use super::descent::{LocalFit, Loss};
use super::slope_sums::{SlopeSums, sum_in_pieces};
use crate::Seed;
use crate::learn::engine::vector::{Entry, LANES, Lanes, Matrix, add_scaled_rows, exp, ln};
use crate::learn::engine::{Halted, Machine};
use crate::learn::graph::{Graph, VISIBLE};
use crate::learn::rows::Rows;
use crate::potts::{Layout, Variable};

/// The rows whose fields are held together.
const CHUNK: usize = 1024;
/// Rows with unknown cells are repeated until there are about this many, so that the draws average out.
const DRAWN_ROWS: usize = 2000;
const MOST_COPIES: usize = 8;
const SWEEPS: usize = 8;

pub(in crate::learn) struct LevelLoss<'a> {
    graph: &'a Graph,
    layout: &'a Layout,
    is_flow: bool,
    rows: CompletedRows,
    /// The sweeps that redraw the unknown cells.
    pub sweeps: usize,
    /// For each variable, each level's unit and value.
    terms: Vec<Vec<Entry>>,
    seed: Seed,
    halted: Halted<'a>,
}

impl<'a> LevelLoss<'a> {
    pub fn new(
        graph: &'a Graph,
        layout: &'a Layout,
        rows: &Rows,
        is_flow: bool,
        seed: Seed,
        halted: Halted<'a>,
    ) -> Self {
        let rows =
            CompletedRows::new(graph, layout, rows, (DRAWN_ROWS / rows.len().max(1)).clamp(1, MOST_COPIES));
        Self { is_flow, ..Self::of_completed(graph, layout, rows, seed, halted) }
    }

    /// The pseudolikelihood of these `rows`.
    pub fn of_completed(
        graph: &'a Graph,
        layout: &'a Layout,
        rows: CompletedRows,
        seed: Seed,
        halted: Halted<'a>,
    ) -> Self {
        let own = |variable: &Variable| {
            let terms = (0..variable.levels.len()).map(|level| variable.term(level));
            terms.map(|(unit, value)| (unit as u32, value as f32)).collect()
        };
        let terms = layout.variables.iter().map(own).collect();
        Self { graph, layout, is_flow: false, rows, sweeps: SWEEPS, terms, seed, halted }
    }

    fn sum(&self, parameters: &[f64], gradient: Option<&mut [f64]>) -> Option<f64> {
        let machine = Machine::new(self.graph, parameters);
        let level_biases =
            Vec::from_iter(parameters[self.graph.level_places()].iter().map(|&bias| bias as f32));
        sum_in_pieces(
            self.graph,
            (self.rows.len(), self.cost_of_rows()),
            gradient,
            |rows, sums| dispatch!(Level::new(), simd => add_losses(simd, self, (&machine, &level_biases), rows, sums)),
        )
    }

    fn cost_of_rows(&self) -> f64 {
        let products = 4 * self.rows.width * (self.graph.sizes[VISIBLE].div_ceil(LANES) + 4);
        (self.rows.len() * (products + 2 * self.layout.levels)) as f64
    }
}

impl LocalFit for LevelLoss<'_> {
    fn cost(&self) -> f64 {
        self.cost_of_rows() + 100.0 * self.graph.links.len() as f64
    }

    fn value(&self, parameters: &[f64]) -> Option<f64> {
        self.sum(parameters, None)
    }
}

impl Loss for LevelLoss<'_> {
    fn evaluate(&mut self, parameters: &[f64], gradient: &mut [f64]) -> Option<f64> {
        self.sum(parameters, Some(gradient)).map(|loss| loss / 2.0)
    }

    fn redraw_unknown(&mut self, parameters: &[f64]) -> bool {
        let has_unknown = self.rows.is_known.contains(&false);
        if has_unknown {
            self.seed = self.seed.child(u64::MAX);
            let machine = WholeMachine::new(self.graph, self.layout, parameters);
            self.rows.redraw(&machine, Sweeps::Plain(self.sweeps), self.seed, self.halted);
        }
        has_unknown
    }
}

#[simd]
fn add_losses<S: Simd>(
    simd: S,
    loss: &LevelLoss,
    biases: (&Machine, &[f32]),
    all: Range<usize>,
    totals: &mut SlopeSums,
) -> Option<()> {
    let ((machine, level_biases), table) = (biases, &loss.rows);
    let (width, vectors) = (machine.sizes[VISIBLE], machine.biases[VISIBLE].len());
    // A row's fields become the slopes of its loss in them. `tile` has sixteen rows, a unit to a vector.
    let (mut fields, mut tile) = (Matrix::zeros(CHUNK.min(all.len()), width), Matrix::zeros(width, LANES));
    // Each variable's levels and shares in those rows.
    let mut cells = vec![[Lanes::default(); 2]; table.width];
    let mut sums = TileSums { logs: Vec::new(), level_slopes: vec![Lanes::default(); level_biases.len()] };
    let (mut unit_slopes, mut by_unit) = (vec![Lanes::default(); width], vec![Vec::<Entry>::new(); width]);
    let (mut entries, mut ends) = (Vec::new(), Vec::new());
    for top in all.clone().step_by(CHUNK) {
        if (loss.halted)() {
            return None;
        }
        let rows = top..all.end.min(top + CHUNK);
        by_unit.iter_mut().chain([&mut entries]).for_each(Vec::clear);
        ends.clear();
        for ((row, fields), place) in rows.clone().zip(fields.rows_mut()).zip(0..) {
            fields.copy_from_slice(&machine.biases[VISIBLE]);
            for (terms, &level) in loss.terms.iter().zip(table.row(row)) {
                let (unit, value) = terms[usize::from(level)];
                if value != 0.0 {
                    entries.push((unit, value));
                    by_unit[unit as usize].push((place, value));
                }
            }
            ends.push(entries.len());
        }
        if let Some(weights) = &machine.blocks[VISIBLE][VISIBLE] {
            let by_row =
                Vec::from_iter([0].iter().chain(&ends).zip(&ends).map(|(&first, &end)| &entries[first..end]));
            add_scaled_rows(simd, &mut fields, weights, &by_row);
        }
        for (down, first) in rows.clone().step_by(LANES).enumerate() {
            for across in 0..vectors {
                tile.store_tile(across, 0, &fields.transposed_tile(simd, down, across));
            }
            for (lane, row) in (first..first + LANES).enumerate() {
                let (share, row) =
                    if row < rows.end { (table.shares[row] as f32, row) } else { (0.0, first) };
                for ((cells, &level), &is_known) in cells.iter_mut().zip(table.row(row)).zip(table.known(row))
                {
                    (cells[0].0[lane], cells[1].0[lane]) = (level.into(), f32::from(is_known) * share);
                }
            }
            let mut losses = f32x16::splat(simd, 0.0);
            for ((variable, terms), [levels, shares]) in
                loss.layout.variables.iter().zip(&loss.terms).zip(&cells)
            {
                let cells =
                    [levels.load(simd), shares.load(simd) * f32::from(!loss.graph.is_input(variable))];
                losses += sums.add((variable, terms), cells, level_biases, &mut tile, loss.is_flow);
            }
            totals.loss += f64::from(losses.reduce_sum());
            for (unit, sum) in unit_slopes.iter_mut().enumerate() {
                sum.store(sum.load(simd) + tile.row(unit)[0].load(simd));
            }
            for across in 0..vectors {
                fields.store_tile(down, across, &tile.transposed_tile(simd, across, 0));
            }
        }
        for (total, sum) in totals.biases.iter_mut().zip(unit_slopes.iter_mut().chain(&mut sums.level_slopes))
        {
            *total += f64::from(std::mem::take(sum).load(simd).reduce_sum());
        }
        if totals.products.rows() > 0 {
            add_scaled_rows(simd, &mut totals.products, &fields, &by_unit);
        }
    }
    Some(())
}

struct TileSums {
    /// One variable's log-weights, and then its weights, level by level.
    logs: Vec<Lanes>,
    level_slopes: Vec<Lanes>,
}

impl TileSums {
    /// The losses of sixteen cells, given their levels and their shares. The variable's fields become their slopes.
    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        (variable, terms): (&Variable, &[Entry]),
        [levels, shares]: [f32x16<S>; 2],
        level_biases: &[f32],
        tile: &mut Matrix,
        is_flow: bool,
    ) -> f32x16<S> {
        let (simd, zero) = (levels.simd, f32x16::splat(levels.simd, 0.0));
        self.logs.resize(variable.levels.len().max(self.logs.len()), Lanes::default());
        let logs = &mut self.logs[..variable.levels.len()];
        let (mut peak, mut observed) = (f32x16::splat(simd, f32::MIN), zero);
        for (level, (log, &(unit, score))) in logs.iter_mut().zip(terms).enumerate() {
            let own = variable.scale_levels.map_or(0.0, |first| level_biases[first + level]);
            let value = tile.row(unit as usize)[0].load(simd) * score + own;
            (peak, observed) = (peak.max(value), levels.simd_eq(level as f32).select(value, observed));
            log.store(value);
        }
        let (origin, power, mut total) = if is_flow { (observed, 0.5, zero) } else { (peak, 1.0, zero) };
        for log in logs.iter_mut() {
            let weight = exp((log.load(simd) - origin) * power);
            log.store(weight);
            total += weight;
        }
        let (losses, factor) = match is_flow {
            true => (total - 1.0, shares * 0.5),
            false => (peak - observed + ln(total), shares / total),
        };
        let mut field_slope = zero;
        for (level, (weight, &(unit, score))) in logs.iter().zip(terms).enumerate() {
            let slope = (weight.load(simd) - levels.simd_eq(level as f32).select(total, zero)) * factor;
            field_slope = if variable.is_one_hot() { slope } else { field_slope + slope * score };
            tile.row_mut(unit as usize)[0].store(field_slope);
            if let Some(first) = variable.scale_levels {
                let sum = &mut self.level_slopes[first + level];
                sum.store(sum.load(simd) + slope);
            }
        }
        losses * shares
    }
}

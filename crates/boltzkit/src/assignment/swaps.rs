//! Sweeps of swaps, each priced by one vector product (Burkard and Rendl, 1984).
//!
//! Let F be the flows, and P the distances between the facilities where they now stand. Swapping
//! i and j changes the cost by
//!
//! ```text
//! Σ_k (F_ik − F_jk)(P_jk − P_ik) + (F_ki − F_kj)(P_kj − P_ki) + correction(F) · correction(P),
//! ```
//!
//! where correction(M) = M_ii + M_jj − M_ij − M_ji accounts for the terms k = i and k = j. If one
//! matrix is symmetric, the two sums are one, over the other matrix plus its transpose.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};
use fearless_simd_macros::simd;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::{Answer, Layout};
use crate::Stream;

/// In its turn a facility tries to swap with half of the others, or with this many.
const MOST_PARTNERS: usize = 50;
/// A sweep gives each facility a turn, but no more than this over their number, so that a run
/// answers as fast at any size.
const TURNS_TIMES_SIZE: usize = 20_000;
/// Thresholds are runs out of this many shuffled quantiles, which spares each swap a random number
/// and a logarithm.
const THRESHOLDS: usize = 4096;

#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
struct Block([f64; 4]);

/// How a matrix's column i takes part in its row i.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum ColumnUse {
    Unused,
    Added,
    Appended,
}

/// A matrix with each row in whole blocks.
struct BlockedMatrix {
    blocks: Vec<Block>,
    /// The blocks of a row, and of a row with its column.
    half: usize,
    stride: usize,
}

impl BlockedMatrix {
    fn new(size: usize, columns: ColumnUse, entry: impl Fn(usize, usize) -> f64) -> Self {
        /// Columns are read this many at a time, so that each cache line is fetched once.
        const TILE: usize = 16;
        let half = size.div_ceil(4);
        let stride = half << usize::from(columns == ColumnUse::Appended);
        let mut blocks = vec![Block::default(); size * stride];
        for (i, row) in blocks.chunks_mut(stride).enumerate() {
            (0..size).for_each(|k| row[k / 4].0[k % 4] = entry(i, k));
        }
        let tiles = (0..size).step_by(TILE).flat_map(|first| (0..size).map(move |k| (first, k)));
        for (first, k) in tiles {
            for i in first..size.min(first + TILE) {
                let mirrored = blocks[k * stride + i / 4].0[i % 4];
                if columns == ColumnUse::Appended {
                    blocks[i * stride + half + k / 4].0[k % 4] = mirrored;
                } else if columns == ColumnUse::Added && k <= i {
                    let sum = blocks[i * stride + k / 4].0[k % 4] + mirrored;
                    (blocks[i * stride + k / 4].0[k % 4], blocks[k * stride + i / 4].0[i % 4]) = (sum, sum);
                }
            }
        }
        Self { blocks, half, stride }
    }

    #[inline(always)]
    fn row(&self, i: usize) -> &[Block] {
        &self.blocks[i * self.stride..][..self.stride]
    }

    /// Exchanges two rows and two columns, with `i` below `j`.
    #[inline(always)]
    fn swap(&mut self, i: usize, j: usize) {
        let (low, high) = self.blocks.split_at_mut(j * self.stride);
        low[i * self.stride..][..self.stride].swap_with_slice(&mut high[..self.stride]);
        for row in self.blocks.chunks_exact_mut(self.half) {
            (row[i / 4].0[i % 4], row[j / 4].0[j % 4]) = (row[j / 4].0[j % 4], row[i / 4].0[i % 4]);
        }
    }
}

/// What all chains on one layout share.
pub(super) struct SwapTables<'a> {
    pub layout: &'a Layout,
    flows: BlockedMatrix,
    distance_columns: ColumnUse,
    corrections: [Vec<f64>; 2],
    thresholds: Vec<f32>,
}

impl<'a> SwapTables<'a> {
    pub fn new(layout: &'a Layout, random: &mut Stream) -> Self {
        let (n, f) = (layout.len(), layout.flows());
        let pairs = || (0..n).flat_map(|i| (0..n).map(move |j| (i, j)));
        let matrices = [f, layout.distances()];
        let symmetric = matrices.map(|m| pairs().all(|(i, j)| m[i * n + j] == m[j * n + i]));
        let correction =
            |m: &[f64], i: usize, j: usize| m[i * n + i] + m[j * n + j] - m[i * n + j] - m[j * n + i];
        let columns = match symmetric {
            [false, false] => [ColumnUse::Appended; 2],
            [_, true] => [ColumnUse::Added, ColumnUse::Unused],
            [true, false] => [ColumnUse::Unused, ColumnUse::Added],
        };
        let quantile = |at: usize| -libm::logf((at as f32 + 0.5) / THRESHOLDS as f32);
        let mut thresholds: Vec<f32> = (0..THRESHOLDS).map(quantile).collect();
        thresholds.shuffle(random);
        Self {
            layout,
            flows: BlockedMatrix::new(n, columns[0], |i, k| f[i * n + k]),
            distance_columns: columns[1],
            corrections: matrices.map(|m| pairs().map(|(i, j)| correction(m, i, j)).collect()),
            thresholds,
        }
    }

    fn turns(&self) -> usize {
        self.layout.len().min(TURNS_TIMES_SIZE / self.layout.len())
    }

    #[inline(always)]
    fn partners(&self) -> usize {
        (self.layout.len() / 2).min(MOST_PARTNERS)
    }

    pub fn sweep_len(&self) -> usize {
        self.turns() * self.partners()
    }

    /// Far more than rounding can add to the cost between two observations.
    fn drift_bound(&self) -> f64 {
        let flows: f64 = self.layout.flows().iter().map(|flow| flow.abs()).sum();
        1e-10 * flows * self.layout.distances().iter().fold(0.0, |most, distance| distance.abs().max(most))
    }

    pub fn sweep_cost(&self) -> u64 {
        (self.sweep_len() * (24 + 2 * self.flows.stride)) as u64
    }
}

/// The current assignment of a chain, which has at least two facilities.
pub(super) struct SwapState<'a> {
    tables: &'a SwapTables<'a>,
    pub order: Vec<usize>,
    /// The sum of the changes, on top of the last cost that was computed afresh.
    pub cost: f64,
    /// The lowest state that was passed through.
    pub record: Vec<usize>,
    pub record_cost: f64,
    distances: BlockedMatrix,
    /// The facility whose turn was last.
    turn: usize,
}

/// What some sweeps of swaps did.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct SwapStatistics {
    pub accepted: u64,
    /// The sum of the accepted changes that raised the cost.
    pub climbed: f64,
    /// The sum of the costs at which the swaps were tried.
    pub total_cost: f64,
}

impl<'a> SwapState<'a> {
    pub fn new(tables: &'a SwapTables<'a>, order: Vec<usize>) -> Self {
        let (n, d) = (order.len(), tables.layout.distances());
        let distances = BlockedMatrix::new(n, tables.distance_columns, |i, k| d[order[i] * n + order[k]]);
        let cost = tables.layout.cost_of(&order);
        Self { tables, record: order.clone(), order, cost, record_cost: cost, distances, turn: 0 }
    }

    pub fn sweep(&mut self, temperature: f64, sweeps: u64, random: &mut Stream) -> SwapStatistics {
        let turns = sweeps * self.tables.turns() as u64;
        dispatch!(Level::new(), simd => take_turns(simd, self, temperature, turns, random))
    }

    /// Puts the record or the current assignment in `best` if it is cheaper on the `given` layout.
    /// Returns the current cost on that. Sums of changes drift, so all costs are computed afresh.
    pub fn keep_best(&mut self, given: &Layout, best: &mut Answer) -> f64 {
        let (annealed, is_narrowed) = (self.tables.layout, given.scales.are_mixed());
        let summed = std::mem::replace(&mut self.cost, annealed.cost_of(&self.order));
        debug_assert!(
            (summed - self.cost).abs() <= self.tables.drift_bound(),
            "the swaps' changes add up to {summed}, and the cost is {}",
            self.cost
        );
        let cost = if is_narrowed { given.cost_of(&self.order) } else { self.cost };
        let record = (self.record != best.order).then(|| (given.cost_of(&self.record), &self.record));
        for (objective, order) in record.into_iter().chain([(cost, &self.order)]) {
            let answer = Answer { objective, order: order.clone() };
            if given.is_cheaper(&answer, best) {
                *best = answer;
            }
        }
        self.record.clone_from(&best.order);
        self.record_cost = if is_narrowed { annealed.cost_of(&best.order) } else { best.objective };
        cost
    }

    #[inline(always)]
    fn delta<S: Simd>(&self, simd: S, i: usize, j: usize) -> f64 {
        let SwapTables { flows, corrections, .. } = self.tables;
        let (f_i, f_j, p_i, p_j) = (flows.row(i), flows.row(j), self.distances.row(i), self.distances.row(j));
        let mut total = f64x4::splat(simd, 0.0);
        for ((f_i, f_j), (p_i, p_j)) in f_i.iter().zip(f_j).zip(p_i.iter().zip(p_j)) {
            let flow = f64x4::simd_from(simd, f_i.0) - f64x4::simd_from(simd, f_j.0);
            total += flow * (f64x4::simd_from(simd, p_j.0) - f64x4::simd_from(simd, p_i.0));
        }
        let ([a, b, c, d], n): ([f64; 4], _) = (total.into(), self.order.len());
        (a + c) + (b + d) + corrections[0][i * n + j] * corrections[1][self.order[i] * n + self.order[j]]
    }
}

#[simd]
fn take_turns<S: Simd>(
    simd: S,
    swaps: &mut SwapState<'_>,
    temperature: f64,
    turns: u64,
    random: &mut Stream,
) -> SwapStatistics {
    let (tables, n, mut statistics) = (swaps.tables, swaps.order.len(), SwapStatistics::default());
    // A copy of its own can stay in registers.
    let mut draws = random.clone();
    for _ in 0..turns {
        swaps.turn = if swaps.turn + 1 == n { 0 } else { swaps.turn + 1 };
        let (i, mut other) = (swaps.turn, draws.random_range(0..n as u32 - 1) as usize);
        for threshold in &tables.thresholds
            [draws.random_range(0..THRESHOLDS as u32 - MOST_PARTNERS as u32) as usize..][..tables.partners()]
        {
            other = if other + 2 == n { 0 } else { other + 1 };
            let j = other + usize::from(other >= i);
            let delta = swaps.delta(simd, i, j);
            if delta <= temperature * f64::from(*threshold) {
                swaps.order.swap(i, j);
                swaps.distances.swap(i.min(j), i.max(j));
                swaps.cost += delta;
                statistics.accepted += 1;
                statistics.climbed += delta.max(0.0);
                if swaps.cost < swaps.record_cost {
                    swaps.record_cost = swaps.cost;
                    swaps.record.copy_from_slice(&swaps.order);
                }
            }
        }
        statistics.total_cost += swaps.cost * tables.partners() as f64;
    }
    *random = draws;
    statistics
}

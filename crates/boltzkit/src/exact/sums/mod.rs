//! Sums over every state of the Boltzmann distribution, in constant memory.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use fearless_simd_macros::simd;

use super::enumerate::{Enumeration, PerUnit};
use super::weights::{BlockWeigher, BlockWeights, COLUMNS, LANES, WeightTable, across, load_row};
use super::{Workers, decay};
use crate::{Network, Values};

/// A block is skipped below this share of the sum so far. A million such blocks are still lost in rounding.
const NEGLIGIBLE: f64 = 1e-25;

/// The averages of a distribution over a network's states.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Moments {
    /// The mean energy.
    pub mean_energy: f64,
    /// The entropy, in nats.
    pub entropy: f64,
    /// The probability that each unit is on.
    pub marginals: Vec<f64>,
    /// Each unit's mean value. For 0/1 units these are the marginals.
    pub means: Vec<f64>,
    /// The mean of `v_i·v_j`, as a symmetric matrix with its diagonal. The means are not subtracted.
    pub correlations: Vec<Vec<f64>>,
}

impl Moments {
    /// `both(i, j)`, for `i ≤ j`, is the probability that those units are both on.
    fn new(network: &Network, mean_energy: f64, entropy: f64, both: impl Fn(usize, usize) -> f64) -> Self {
        let both = |i: usize, j: usize| both(i.min(j), i.max(j)).min(1.0);
        let product = |i: usize, j: usize| match network.values() {
            Values::Binary => both(i, j),
            Values::Spin => 1.0 - 2.0 * ((both(i, i) - both(i, j)) + (both(j, j) - both(i, j))),
        };
        let (off, span) = (f64::from(network.values().value(false)), network.values().span());
        let units = 0..network.len();
        Self {
            mean_energy,
            entropy: entropy.max(0.0) + 0.0,
            marginals: units.clone().map(|i| both(i, i)).collect(),
            means: units.clone().map(|i| off + span * both(i, i)).collect(),
            correlations: units.clone().map(|i| units.clone().map(|j| product(i, j)).collect()).collect(),
        }
    }

    /// The averages of any `distribution`, given with each state's energy less an offset.
    pub(crate) fn of(network: &Network, (energies, offset): (&[f64], f64), distribution: &[f64]) -> Self {
        let mean_energy =
            distribution.iter().zip(energies).map(|(share, energy)| share * energy).sum::<f64>() + offset;
        let entropy = distribution.iter().filter(|&&share| share > 0.0).map(|&p| -p * libm::log(p)).sum();
        let mut sums = distribution.to_vec();
        sum_supersets(&mut sums);
        let bit = |unit: usize| 1 << (network.len() - 1 - unit);
        Self::new(network, mean_energy, entropy, |i, j| sums[bit(i) | bit(j)])
    }
}

/// log Z of a network of up to 32 units at a temperature above 0, unless the workers give up.
pub(crate) fn log_partition(network: &Network, temperature: f64, workers: Workers) -> Option<f64> {
    Some(sum(network, temperature, false, workers)?.log_z(network))
}

/// Like [`log_partition`], with the averages of the Boltzmann distribution.
pub(crate) fn moments(network: &Network, temperature: f64, workers: Workers) -> Option<(f64, Moments)> {
    let totals = sum(network, temperature, true, workers)?;
    let mean_gap = totals.gaps / totals.weight;
    let (energy, entropy) = (totals.floor + mean_gap * temperature, libm::log(totals.weight) + mean_gap);
    let moments =
        Moments::new(network, energy + network.offset(), entropy, |i, j| totals.both[i][j] / totals.weight);
    Some((totals.log_z(network), moments))
}

fn sum(network: &Network, temperature: f64, with_moments: bool, workers: Workers) -> Option<BoltzmannSums> {
    debug_assert!(temperature > 0.0);
    let enumeration = Enumeration::new(network);
    let shared = WeightTable::shared(&enumeration, temperature);
    let parts = workers.map_blocks(enumeration.blocks(), |blocks| {
        let weigher = BlockWeigher::new(&enumeration, &shared, temperature);
        let totals = BoltzmannSums::new(&enumeration, temperature, with_moments);
        dispatch!(Level::new(), simd => sum_blocks(simd, &enumeration, weigher, totals, blocks))
    })?;
    parts.into_iter().reduce(BoltzmannSums::merged)
}

#[simd]
fn sum_blocks<S: Simd>(
    simd: S,
    enumeration: &Enumeration,
    mut weigher: BlockWeigher,
    mut totals: BoltzmannSums,
    blocks: Range<u64>,
) -> BoltzmannSums {
    let first_column_unit = weigher.first_column_unit();
    let mut row_sums = vec![0.0; enumeration.block_len().div_ceil(COLUMNS)];
    for number in blocks {
        let matters = |floor, total| totals.would_notice(floor, total);
        let Some(block) = weigher.weigh(simd, number, matters) else { continue };
        totals.lower_floor(block.floor);
        let gap = totals.gap_of(block.floor);
        let scale = decay(gap);
        totals.weight += scale * block.total;
        if totals.inner.is_empty() {
            continue;
        }
        let mut column_sums = [0.0; COLUMNS];
        totals.gaps += scale * block.total * gap;
        totals.add_states(simd, &block, scale, &mut row_sums, &mut column_sums);

        let (leading, mut on) = (enumeration.leading, PerUnit::default());
        let is_on = |unit: usize| number >> (leading - 1 - unit) & 1 == 1;
        (0..leading).for_each(|unit| on[unit] = if is_on(unit) { scale * block.total } else { 0.0 });
        sum_by_unit(&mut row_sums, &mut on[leading..first_column_unit]);
        sum_by_unit(&mut column_sums, &mut on[first_column_unit..enumeration.units]);
        for unit in (0..leading).filter(|&unit| is_on(unit)) {
            totals.both[unit].iter_mut().zip(&on).for_each(|(both, on)| *both += on);
        }
    }
    totals.fold_inner(enumeration);
    totals
}

/// Writes the weight of the states in which each unit is on. It uses up `weights`.
#[inline(always)]
fn sum_by_unit(weights: &mut [f64], sums: &mut [f64]) {
    for (bit, sum) in sums.iter_mut().rev().enumerate().rev() {
        let (off, on) = weights[..2 << bit].split_at_mut(1 << bit);
        *sum = on.iter().sum();
        off.iter_mut().zip(on).for_each(|(off, on)| *off += *on);
    }
}

/// Adds to each state's weight those of the states that have all its units on, and more.
#[inline(always)]
fn sum_supersets(weights: &mut [f64]) {
    for bit in 0..weights.len().ilog2() {
        for pair in weights.chunks_exact_mut(2 << bit) {
            let (off, on) = pair.split_at_mut(1 << bit);
            off.iter_mut().zip(on).for_each(|(off, on)| *off += *on);
        }
    }
}

/// Sums of weights `exp(−gap)`, where a state's gap is `(E − floor) / T`.
struct BoltzmannSums {
    temperature: f64,
    floor: f64,
    weight: f64,
    /// The sum of weight times gap. The entropy from log Z and the mean energy would cancel at a low T.
    gaps: f64,
    /// The weight of the states that have units `i ≤ j` both on. Empty for log Z alone.
    both: Vec<PerUnit>,
    /// The weight of each state of the units that vary in a block, until it is folded into `both`.
    inner: Vec<f64>,
}

impl BoltzmannSums {
    fn new(enumeration: &Enumeration, temperature: f64, with_moments: bool) -> Self {
        let (units, states) =
            if with_moments { (enumeration.units, enumeration.block_len().max(COLUMNS)) } else { (0, 0) };
        let (both, inner) = (vec![PerUnit::default(); units], vec![0.0; states]);
        Self { temperature, floor: f64::INFINITY, weight: 0.0, gaps: 0.0, both, inner }
    }

    fn log_z(&self, network: &Network) -> f64 {
        libm::log(self.weight) - (self.floor + network.offset()) / self.temperature
    }

    /// It is kept finite, so that a weight of 0 times its gap is 0.
    #[inline(always)]
    fn gap_of(&self, energy: f64) -> f64 {
        ((energy - self.floor) / self.temperature).min(1e3)
    }

    #[inline(always)]
    fn would_notice(&self, floor: f64, total: f64) -> bool {
        floor < self.floor || decay(self.gap_of(floor)) * total > NEGLIGIBLE * self.weight
    }

    #[inline(always)]
    fn lower_floor(&mut self, floor: f64) {
        if floor < self.floor {
            let old = std::mem::replace(&mut self.floor, floor);
            let gap = self.gap_of(old);
            let scale = decay(gap);
            self.gaps = scale * (self.gaps + self.weight * gap);
            self.weight *= scale;
            self.both.as_flattened_mut().iter_mut().for_each(|weight| *weight *= scale);
            self.inner.iter_mut().for_each(|weight| *weight *= scale);
        }
    }

    /// Adds the block's states to `inner` and `gaps`, and writes the weight of each row and column.
    #[inline(always)]
    fn add_states<S: Simd>(
        &mut self,
        simd: S,
        block: &BlockWeights,
        scale: f64,
        row_sums: &mut [f64],
        column_sums: &mut [f64; COLUMNS],
    ) {
        let zero = f64x8::splat(simd, 0.0);
        let (columns, column_gaps) =
            (load_row(simd, &block.columns.weights), load_row(simd, &block.columns.gaps));
        let (mut sums, mut gaps) = ([zero; COLUMNS / LANES], zero);
        let mut row_gaps = 0.0;
        for (row, (inner, row_sum)) in self.inner.chunks_exact_mut(COLUMNS).zip(row_sums).enumerate() {
            let table = load_row(simd, &block.table.weights[row * COLUMNS..]);
            let table_gaps = load_row(simd, &block.table.gaps[row * COLUMNS..]);
            let (row_weight, mut row_total, mut weighted_gaps) =
                (scale * block.rows.weights[row], zero, zero);
            for (k, inner) in inner.chunks_exact_mut(LANES).enumerate() {
                let weights = table[k] * columns[k] * row_weight;
                (f64x8::from_slice(simd, inner) + weights).store_slice(inner);
                sums[k] += weights;
                row_total += weights;
                weighted_gaps += weights * table_gaps[k];
            }
            gaps += weighted_gaps;
            *row_sum = across(row_total);
            row_gaps += *row_sum * block.rows.gaps[row];
        }
        for (k, lanes) in column_sums.chunks_exact_mut(LANES).enumerate() {
            sums[k].store_slice(lanes);
            gaps += sums[k] * column_gaps[k];
        }
        self.gaps += across(gaps) + row_gaps;
    }

    #[inline(always)]
    fn fold_inner(&mut self, enumeration: &Enumeration) {
        let mut sums = std::mem::take(&mut self.inner);
        if sums.is_empty() {
            return;
        }
        sum_supersets(&mut sums);
        let bit = |unit: usize| 1 << (enumeration.units - 1 - unit);
        for i in enumeration.leading..enumeration.units {
            (i..enumeration.units).for_each(|j| self.both[i][j] = sums[bit(i) | bit(j)]);
        }
    }

    fn merged(mut self, mut other: Self) -> Self {
        self.lower_floor(other.floor);
        other.lower_floor(self.floor);
        self.weight += other.weight;
        self.gaps += other.gaps;
        let pairs = self.both.as_flattened_mut().iter_mut().zip(other.both.as_flattened());
        pairs.for_each(|(sum, term)| *sum += term);
        self
    }
}

#[cfg(test)]
mod tests;

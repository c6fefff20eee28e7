//! Replicas in lanes for dense networks whose weights are all 0 or ±1 step: multi-spin coding.
//!
//! Spins and weights are bits, so a field is a count of agreements, 32 links to a word. The cost
//! does not rise with the number of flips, and a matrix of bits stays in the cache.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x32, i32x16, u8x64, u32x16};
use fearless_simd_macros::simd;

use super::lane::{Lane, load};
use super::precision::{NumberType, Precision};
use super::thresholds::{LONGEST_STRETCH, ThresholdTable};
use super::{Kernel, Replicas, Rule};
use crate::{Network, Stage, Stream};

const LANES: usize = <i16 as Lane>::LANES;
const BITS: usize = u32::BITS as usize;
/// A byte counts up to 8 for each word, so it holds the counts of this many.
const WORDS_PER_TALLY: usize = 31;

/// One word of spins of every replica, in two halves.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct SpinWord([[u32; LANES / 2]; 2]);

/// One word of a row of weights.
#[derive(Clone, Copy, Default)]
struct WeightWord {
    present: u32,
    negative: u32,
}

pub(super) struct DenseBits {
    words: usize,
    links: Vec<WeightWord>,
    /// Each unit's field when no neighbour pulls it up.
    floors: Vec<i16>,
    biases: Vec<i16>,
    precision: Precision,
    rule: Rule,
    offset: f64,
}

/// The cost of a sweep and the lanes that it serves, if the weights suit this kernel.
pub(super) fn sweep_cost(size: usize, precision: &Precision) -> Option<(u64, usize)> {
    let suits =
        precision.whole_weights == Some(1.0) && matches!(precision.width, NumberType::I8 | NumberType::I16);
    suits.then_some(((size * (40 + 4 * size.div_ceil(BITS))) as u64, LANES))
}

impl DenseBits {
    pub fn new(network: &Network, precision: &Precision, rule: Rule) -> Self {
        let (words, half_step) = (network.len().div_ceil(BITS).max(1), precision.step / 2.0);
        let mut links = vec![WeightWord::default(); network.len() * words];
        let biases: Vec<i16> =
            network.thresholds().iter().map(|t| i16::nearest(-t / precision.step)).collect();
        let mut floors = biases.clone();
        for ((unit, target), floor) in links.chunks_mut(words).enumerate().zip(&mut floors) {
            let row = network.row(unit);
            for (&other, &weight) in row.columns.iter().zip(row.weights) {
                let word = &mut target[other as usize / BITS];
                word.present |= u32::from(weight.abs() > half_step) << (other as usize % BITS);
                word.negative |= u32::from(weight < 0.0) << (other as usize % BITS);
            }
            *floor -= target.iter().map(|word| word.present.count_ones()).sum::<u32>() as i16;
        }
        Self { words, links, floors, biases, precision: *precision, rule, offset: network.offset() }
    }

    /// Spin times field of `unit`, in every replica, and the spin itself.
    #[inline(always)]
    fn alignment<S: Simd>(&self, simd: S, unit: usize, spins: &[SpinWord]) -> (i16x32<S>, i16x32<S>) {
        let row = &self.links[unit * self.words..][..self.words];
        let mut pulls = [u32x16::splat(simd, 0); 2];
        for (links, spins) in row.chunks(WORDS_PER_TALLY).zip(spins.chunks(WORDS_PER_TALLY)) {
            let mut tallies = [u8x64::splat(simd, 0); 2];
            for (links, spins) in links.iter().zip(spins) {
                for (tally, half) in tallies.iter_mut().zip(&spins.0) {
                    let agreeing = (u32x16::from_slice(simd, half) ^ links.negative) & links.present;
                    *tally += agreeing.bitcast::<u8x64<S>>().count_ones();
                }
            }
            for (pull, tally) in pulls.iter_mut().zip(tallies) {
                *pull += tally.pairwise_widening_add().pairwise_widening_add();
            }
        }
        let pulls = narrow(pulls[0], pulls[1]);
        let ([low, high], shift) = (&spins[unit / BITS].0, (unit % BITS) as u32);
        let up =
            narrow(u32x16::from_slice(simd, low) >> shift & 1, u32x16::from_slice(simd, high) >> shift & 1);
        let spin = up + up - 1;
        (spin * (pulls + self.floors[unit] + pulls), spin)
    }
}

#[inline(always)]
fn narrow<S: Simd>(low: u32x16<S>, high: u32x16<S>) -> i16x32<S> {
    low.bitcast::<i32x16<S>>().narrow(high.bitcast())
}

impl Kernel for DenseBits {
    fn name(&self) -> String {
        "dense bits".into()
    }

    fn lanes(&self) -> usize {
        LANES
    }

    fn sweep_cost(&self) -> u64 {
        sweep_cost(self.biases.len(), &self.precision).map_or(1, |(cost, _)| cost)
    }

    fn energy_error(&self) -> f64 {
        self.precision.energy_error
    }

    fn replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_> {
        let mut spins = vec![SpinWord::default(); self.words];
        for (unit, packed) in start.iter().enumerate() {
            for (lane, word) in spins[unit / BITS].0.as_flattened_mut().iter_mut().enumerate() {
                *word |= ((packed >> lane & 1) as u32) << (unit % BITS);
            }
        }
        Box::new(DenseBitReplicas { kernel: self, spins, noise: ThresholdTable::new(stream, self.rule) })
    }
}

struct DenseBitReplicas<'a> {
    kernel: &'a DenseBits,
    spins: Vec<SpinWord>,
    noise: ThresholdTable<i16>,
}

impl Replicas for DenseBitReplicas<'_> {
    fn advance(&mut self, stage: Stage, sweeps: u64) {
        dispatch!(Level::new(), simd => advance(simd, self, stage.temperature, sweeps));
    }

    fn temper(&mut self, ratios: &[f64]) -> bool {
        self.noise.temper(ratios)
    }

    fn measure(&mut self, energies: &mut [f64]) {
        let totals = dispatch!(Level::new(), simd => measure(simd, self));
        for (energy, total) in energies.iter_mut().zip(totals) {
            *energy = self.kernel.offset - total as f64 * self.kernel.precision.step / 2.0;
        }
    }

    fn export(&mut self, packed: &mut [u64]) {
        for (unit, packed) in packed.iter_mut().enumerate() {
            let words = self.spins[unit / BITS].0.as_flattened().iter().enumerate();
            *packed = words.fold(0, |bits, (lane, word)| bits | (word >> (unit % BITS) & 1) << lane).into();
        }
    }
}

#[simd]
fn advance<S: Simd>(simd: S, batch: &mut DenseBitReplicas<'_>, temperature: f64, sweeps: u64) {
    let (kernel, size) = (batch.kernel, batch.kernel.biases.len());
    batch.noise.set_temperature(temperature, kernel.precision.step);
    for _ in 0..sweeps {
        let mut draws = batch.noise.draws();
        for unit in 0..size {
            if unit % LONGEST_STRETCH == 0 {
                draws.prepare(LONGEST_STRETCH.min(size - unit));
            }
            let (half_cost, _) = kernel.alignment(simd, unit, &batch.spins);
            let (low, high) = half_cost.simd_le(load(simd, draws.next())).widen();
            for (half, flips) in batch.spins[unit / BITS].0.iter_mut().zip([low, high]) {
                let spins = u32x16::from_slice(simd, half);
                flips.select(spins ^ (1 << (unit % BITS)), spins).store_slice(half);
            }
        }
    }
}

/// Σ s·(field + bias) for each lane, which is minus twice the energy.
#[simd]
fn measure<S: Simd>(simd: S, batch: &DenseBitReplicas<'_>) -> [i64; LANES] {
    let mut totals = [0; LANES];
    for (unit, &bias) in batch.kernel.biases.iter().enumerate() {
        let (alignments, spins) = batch.kernel.alignment(simd, unit, &batch.spins);
        for ((total, &alignment), &spin) in totals.iter_mut().zip(alignments.as_slice()).zip(spins.as_slice())
        {
            *total += i64::from(alignment) + i64::from(spin * bias);
        }
    }
    totals
}

//! The random thresholds that decide flips. A unit flips when half its cost is at or below one.
//!
//! Metropolis accepts when ΔE ≤ −T·ln u. The table holds the quantiles of −ln u, shuffled, and each
//! update reads a vector of them at a random offset, so the sweeps need no logarithm. That bends
//! the distribution slightly, which suits optimising but not sampling.
//!
//! Gibbs flips when ΔE ≤ T·ln(u / (1 − u)). The table is then filled with fresh numbers, and each
//! is read once.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;
use rand::Rng;
use rand::seq::SliceRandom;

use super::Rule;
use super::lane::{Lane, MOST_LANES};
use crate::vector::{Generator, WIDTH};
use crate::{Seed, Stream};

const INDEX_BITS: u32 = 12;
const INDEX_SHIFT: u32 = u64::BITS - INDEX_BITS;
const OFFSETS: usize = 1 << INDEX_BITS;
const LENGTH: usize = OFFSETS + MOST_LANES;
/// The most vectors that [`ThresholdReader::prepare`] can be asked for.
pub(super) const LONGEST_STRETCH: usize = OFFSETS / MOST_LANES;
/// One tie in this many is refused. In a fixed order, ties that always flip can circle for ever.
const TIES_PER_REFUSAL: usize = 32;

static QUANTILES: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let quantile = |rank: usize| -libm::logf(1.0 - (rank as f32 + 0.5) / OFFSETS as f32);
    let or_refusal = |rank| if rank < OFFSETS / TIES_PER_REFUSAL { -1e-3 } else { quantile(rank) };
    let mut quantiles: Vec<f32> = (0..OFFSETS).map(or_refusal).collect();
    quantiles.shuffle(&mut Seed::new(0).stream());
    quantiles.extend_from_within(..MOST_LANES);
    quantiles
});

/// 4096 shuffled quantiles of −ln u, of which a few are negative so as to refuse a tie. Metropolis
/// flips a unit whose cost is at most the temperature times one of them.
pub fn threshold_quantiles() -> &'static [f32] {
    &QUANTILES[..OFFSETS]
}

/// Half the temperature, in units of `step`.
#[inline(always)]
pub(super) fn scale_of(temperature: f64, step: f64) -> f32 {
    (temperature / (2.0 * step)).min(1e30) as f32
}

#[derive(Clone)]
pub(crate) struct ThresholdTable<L> {
    table: Box<[L; LENGTH]>,
    /// Half the temperature, in steps.
    scale: f32,
    position: u64,
    fresh: Option<Box<GibbsRandomness>>,
}

#[derive(Clone)]
struct GibbsRandomness {
    generator: Generator,
    /// Each lane's multiple of the temperature, repeated to fill the array.
    ratios: [f32; MOST_LANES],
}

/// Reads the table. It lives in registers for the length of a sweep.
pub(crate) struct ThresholdReader<'a, L> {
    table: &'a mut [L; LENGTH],
    fresh: Option<&'a mut GibbsRandomness>,
    scale: f32,
    position: u64,
    stride: u64,
    stride_step: u64,
}

impl<L: Lane> ThresholdTable<L> {
    pub fn new(mut stream: Stream, rule: Rule) -> Self {
        let position = stream.next_u64();
        let fresh = || {
            Box::new(GibbsRandomness { generator: Generator::new(&mut stream), ratios: [1.0; MOST_LANES] })
        };
        let fresh = (rule == Rule::Gibbs).then(fresh);
        Self { table: Box::new([L::from(0); LENGTH]), scale: 0.0, position, fresh }
    }

    /// Sets the thresholds on spin times field, which is half a flip's cost, in units of `step`.
    #[inline(always)]
    pub fn set_temperature(&mut self, temperature: f64, step: f64) {
        let scale = scale_of(temperature, step);
        if scale != self.scale && self.fresh.is_none() {
            for (entry, quantile) in self.table.iter_mut().zip(QUANTILES.iter()) {
                *entry = L::bound(quantile * scale);
            }
        }
        self.scale = scale;
    }

    /// Gives each replica its own multiple of the temperature, and says whether the rule allows it.
    pub fn temper(&mut self, ratios: &[f64]) -> bool {
        let Some(fresh) = &mut self.fresh else { return false };
        fresh.ratios.iter_mut().zip(ratios.iter().cycle()).for_each(|(lane, &ratio)| *lane = ratio as f32);
        true
    }

    /// The draws of one sweep.
    #[inline(always)]
    pub fn draws(&mut self) -> ThresholdReader<'_, L> {
        // The offsets follow a random quadratic. With a fixed stride, all neighbours would read entries the
        // same distance apart, and the table's chance correlation at that distance would tie the lanes together.
        let seed = Seed::new(self.position);
        self.position = seed.child(0).value();
        let (stride, stride_step) = match self.fresh {
            Some(_) => ((L::LANES as u64) << INDEX_SHIFT, 0),
            None => (seed.child(1).value(), seed.child(2).value()),
        };
        let Self { ref mut table, ref mut fresh, scale, position } = *self;
        ThresholdReader { table, fresh: fresh.as_deref_mut(), scale, position, stride, stride_step }
    }
}

impl<L: Lane> ThresholdReader<'_, L> {
    /// Makes ready the next `count` vectors, at most [`LONGEST_STRETCH`].
    #[inline(always)]
    pub fn prepare(&mut self, count: usize) {
        if let Some(fresh) = &mut self.fresh {
            fresh.refill(self.scale, &mut self.table[..(count * L::LANES).next_multiple_of(WIDTH)]);
            self.position = 0;
        }
    }

    #[inline(always)]
    fn next_offset(&mut self) -> usize {
        let offset = (self.position >> INDEX_SHIFT) as usize;
        self.position = self.position.wrapping_add(self.stride);
        self.stride = self.stride.wrapping_add(self.stride_step);
        offset
    }

    /// One threshold for each lane.
    #[inline(always)]
    pub fn next(&mut self) -> &[L] {
        let offset = self.next_offset();
        &self.table[offset..offset + L::LANES]
    }

    /// Metropolis thresholds before they are scaled and rounded, for a unit with a scale of its own.
    #[inline(always)]
    pub(super) fn next_quantiles(&mut self) -> &'static [f32] {
        let offset = self.next_offset();
        &QUANTILES[offset..offset + L::LANES]
    }
}

impl GibbsRandomness {
    #[inline(never)]
    fn refill<L: Lane>(&mut self, scale: f32, table: &mut [L]) {
        if scale > 0.0 {
            dispatch!(Level::new(), simd => fill_logistic(simd, self, scale, table));
        } else {
            // A Hopfield unit keeps its state at a tie.
            table.fill(L::whole_or_real(-1, -f32::MIN_POSITIVE));
        }
    }
}

#[simd]
fn fill_logistic<S: Simd, L: Lane>(simd: S, fresh: &mut GibbsRandomness, scale: f32, table: &mut [L]) {
    let mut generator = fresh.generator;
    for (index, entries) in table.as_chunks_mut::<WIDTH>().0.iter_mut().enumerate() {
        let ratios = f32x16::from_slice(simd, &fresh.ratios[index * WIDTH % MOST_LANES..][..WIDTH]);
        // The floor keeps a threshold's sign, which decides a tie.
        let values = generator.logistic(simd) * (ratios * scale).max(1e-28).min(1e30);
        let limit = f32x16::splat(simd, L::LARGEST);
        let wholes = values.floor().max(-limit).min(limit).to_int::<fearless_simd::i32x16<S>>();
        for ((entry, &whole), &value) in entries.iter_mut().zip(wholes.as_slice()).zip(values.as_slice()) {
            *entry = L::whole_or_real(whole, value);
        }
    }
    fresh.generator = generator;
}

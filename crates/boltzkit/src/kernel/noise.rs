//! Metropolis thresholds from a table, so that the sweeps need no logarithm.
//!
//! A flip that costs ΔE is accepted when ΔE ≤ −T·ln u. The table holds the quantiles of −ln u,
//! shuffled, and each update reads a vector of them at a random offset. That bends the distribution
//! slightly, which suits optimising but not sampling.

use std::sync::LazyLock;

use rand::Rng;
use rand::seq::SliceRandom;

use super::lane::Lane;
use crate::{Seed, Stream};

const INDEX_BITS: u32 = 12;
const OFFSETS: usize = 1 << INDEX_BITS;
/// The table runs this far past its last offset.
const WIDEST_READ: usize = 32;
const LENGTH: usize = OFFSETS + WIDEST_READ;
/// One tie in this many is refused. In a fixed order, ties that always flip can circle for ever.
const TIES_PER_REFUSAL: usize = 32;

static QUANTILES: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let quantile = |rank: usize| -libm::logf(1.0 - (rank as f32 + 0.5) / OFFSETS as f32);
    let or_refusal = |rank| if rank < OFFSETS / TIES_PER_REFUSAL { -1e-3 } else { quantile(rank) };
    let mut quantiles: Vec<f32> = (0..OFFSETS).map(or_refusal).collect();
    quantiles.shuffle(&mut Seed::new(0).stream());
    quantiles.extend_from_within(..WIDEST_READ);
    quantiles
});

#[derive(Clone)]
pub(super) struct Noise<L> {
    table: Box<[L; LENGTH]>,
    scale: f32,
    position: u64,
}

/// Reads the table. It lives in registers for the length of a sweep.
pub(super) struct Draws<'a, L> {
    table: &'a [L; LENGTH],
    position: u64,
}

impl<L: Lane> Noise<L> {
    pub fn new(mut stream: Stream) -> Self {
        Self { table: Box::new([L::from(0); LENGTH]), scale: 0.0, position: stream.next_u64() }
    }

    /// Sets the thresholds on spin times field, which is half a flip's cost, in units of `step`.
    #[inline(always)]
    pub fn set_temperature(&mut self, temperature: f64, step: f64) {
        let scale = (temperature / (2.0 * step)).min(1e30) as f32;
        if scale != self.scale {
            self.scale = scale;
            for (entry, quantile) in self.table.iter_mut().zip(QUANTILES.iter()) {
                *entry = L::bound(quantile * scale);
            }
        }
    }

    /// The draws of one sweep.
    #[inline(always)]
    pub fn draws(&mut self) -> Draws<'_, L> {
        // Each sweep starts at a scrambled place, as one linear generator alone shows patterns.
        self.position = Seed::new(self.position).child(0).value();
        Draws { table: &self.table, position: self.position }
    }
}

impl<'a, L: Lane> Draws<'a, L> {
    /// One threshold for each lane.
    #[inline(always)]
    pub fn next(&mut self) -> &'a [L] {
        // The multiplier is from Steele and Vigna's tables of good spectral scores (2022).
        self.position = self.position.wrapping_mul(0xd134_2543_de82_ef95).wrapping_add(1);
        let offset = (self.position >> (u64::BITS - INDEX_BITS)) as usize;
        &self.table[offset..offset + L::LANES]
    }
}

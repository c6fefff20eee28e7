//! The few units of a sparse network that have far more links than the rest.
//!
//! Their fields are summed in parts and held in wider numbers, so that they do not force every unit
//! into wider lanes. A hub also freezes long before its neighbours, and then pins them. So a search may
//! keep it warmer, until the last temperature.

use std::cell::LazyCell;

use fearless_simd::prelude::*;

use super::lane::{Lane, MOST_LANES, SpinRow};
use super::precision::{NumberType, Precision};
use super::rows::{NeighbourCounts, sum, weighted_sum};
use super::thresholds::ThresholdReader;
use crate::Network;

/// A unit is kept warmer from this multiple of the mean number of links...
const LEAST_EXCESS: f64 = 2.0;
/// ...by that multiple to this power.
const WARMING_POWER: f64 = 0.7;
/// With fewer links, the wider sums would cost more than the warmth gains.
const FEWEST_LINKS: usize = 12;
/// A byte holds the sum of this many added spins and as many subtracted ones.
const PART: usize = 63;

/// For each unit that is a hub, the factor on its temperature's height above the last one.
pub(super) fn warmths(network: &Network, precision: &Precision, are_warmed: bool) -> Vec<Option<f32>> {
    let squares = |weights: &[f64]| weights.iter().map(|weight| weight * weight).sum::<f64>();
    let size = network.len() as f64;
    let mean_links = 2.0 * network.link_count() as f64 / size;
    let mean_squares = LazyCell::new(|| squares(network.couplings().weights()) / size);
    let are_warmed = are_warmed && precision.width.bytes() <= 2 && !network.couplings().is_dense();
    let warmth = |(unit, threshold): (usize, &f64)| {
        let row = network.row(unit);
        let excess = row.weights.len() as f64 / mean_links;
        // Many weak links do not freeze a unit.
        let is_warm = are_warmed
            && row.weights.len() >= FEWEST_LINKS
            && excess >= LEAST_EXCESS
            && squares(row.weights) >= LEAST_EXCESS * *mean_squares;
        if is_warm {
            return Some(libm::pow(excess.min(squares(row.weights) / *mean_squares), WARMING_POWER) as f32);
        }
        let steps = |coefficient: &f64| (coefficient.abs() / precision.step).round();
        let outgrows = |links: f64| links + steps(threshold) > f64::from(i8::MAX);
        let at_most = row.weights.len() as f64 * precision.whole_weights.unwrap_or(0.0);
        (precision.width == NumberType::I8
            && outgrows(at_most)
            && outgrows(row.weights.iter().map(steps).sum()))
        .then_some(1.0)
    };
    network.thresholds().iter().enumerate().map(warmth).collect()
}

pub(super) struct Hub {
    pub shape: NeighbourCounts,
    pub bias: i32,
    pub warmth: f32,
}

/// The hubs of a kernel whose lanes are whole numbers. Their sites come after all the others.
pub(super) struct Hubs<R: SpinRow> {
    pub hubs: Vec<Hub>,
    pub neighbours: Vec<u32>,
    pub weights: Vec<R::Lane>,
}

impl<R: SpinRow> Hubs<R> {
    /// Updates each hub. `scale` is half the temperature in steps, of which `height` is above the last.
    #[inline(always)]
    pub fn sweep<S: Simd>(
        &self,
        simd: S,
        spins: &mut [R],
        draws: &mut ThresholdReader<'_, R::Lane>,
        (scale, height): (f32, f32),
    ) {
        let mut rest = (&self.neighbours[..], &self.weights[..]);
        for (site, hub) in (spins.len() - self.hubs.len()..).zip(&self.hubs) {
            let (fields, scale) = (hub.fields(simd, spins, &mut rest), hub.scale(scale, height));
            // A copy of the row and a loop of known length let this compile to whole vectors.
            let (mut row, quantiles) = (spins[site], &draws.next_quantiles()[..R::LANES]);
            for lane in 0..R::LANES {
                let spin = row.as_ref()[lane];
                let half_cost = if spin > R::Lane::from(0) { fields[lane] } else { -fields[lane] };
                row.as_mut()[lane] = if half_cost as f32 > quantiles[lane] * scale { spin } else { -spin };
            }
            spins[site] = row;
        }
    }

    /// The hubs' share of Σ s·(field + bias), for each lane.
    #[inline(always)]
    pub fn totals<S: Simd>(&self, simd: S, spins: &[R]) -> [i64; MOST_LANES] {
        let (mut rest, mut totals) = ((&self.neighbours[..], &self.weights[..]), [0; MOST_LANES]);
        for (hub, own) in self.hubs.iter().zip(&spins[spins.len() - self.hubs.len()..]) {
            let fields = hub.fields(simd, spins, &mut rest);
            for lane in 0..R::LANES {
                let term = fields[lane] + hub.bias;
                totals[lane] += i64::from(if own.as_ref()[lane] > R::Lane::from(0) { term } else { -term });
            }
        }
        totals
    }
}

impl Hub {
    #[inline(always)]
    fn scale(&self, scale: f32, height: f32) -> f32 {
        scale + (self.warmth - 1.0) * height
    }

    /// Its field in each lane, from the neighbours and weights that are next in `rest`.
    #[inline(always)]
    fn fields<R: SpinRow, S: Simd>(
        &self,
        simd: S,
        spins: &[R],
        rest: &mut (&[u32], &[R::Lane]),
    ) -> [i32; MOST_LANES] {
        let (own, weights);
        (own, rest.0) = rest.0.split_at(self.shape.total() as usize);
        (weights, rest.1) = rest.1.split_at(self.shape.weighted as usize);
        let mut fields = [self.bias; MOST_LANES];
        if size_of::<R::Lane>() > 1 && !weights.is_empty() {
            add::<R, S>(&mut fields, weighted_sum(simd, spins, own, weights));
            return fields;
        }
        let (mut added, mut subtracted) = own.split_at(self.shape.added as usize);
        while added.len() + subtracted.len() > 0 {
            let (plus, minus);
            (plus, added) = added.split_at(added.len().min(PART));
            (minus, subtracted) = subtracted.split_at(subtracted.len().min(PART));
            add::<R, S>(&mut fields, sum::<R, S>(simd, spins, plus) - sum::<R, S>(simd, spins, minus));
        }
        fields
    }
}

#[inline(always)]
fn add<R: SpinRow, S: Simd>(fields: &mut [i32; MOST_LANES], part: R::Vector<S>) {
    for (field, part) in fields.iter_mut().zip(part.as_slice()) {
        *field += part.whole().unwrap_or(0);
    }
}

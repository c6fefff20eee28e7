//! What the kernels with replicas in lanes share: a walk over the units that gives each its field.

use std::mem::take;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::lane::{Lane, MOST_LANES, SpinRow};

/// A network's weights, arranged for summing fields over rows of spins, one row to a site.
pub(super) trait Layout<R: SpinRow>: Sized {
    /// The unit at each site, in the order of a sweep.
    fn units(&self) -> &[u32];

    /// The energy of a state in which Σ s·(field + bias) is `total`.
    fn energy(&self, total: f64) -> f64;

    /// Hands each site in turn its field. A layout may leave its last sites to its kernel.
    fn visit<S: Simd, V: Visitor<R>>(&self, simd: S, spins: &mut [R], visitor: &mut V);

    fn import(&self, packed: &[u64]) -> Vec<R> {
        let mut spins = vec![R::default(); self.units().len()];
        dispatch!(Level::new(), simd => import(simd, self, packed, &mut spins));
        spins
    }

    fn export(&self, spins: &[R], packed: &mut [u64]) {
        dispatch!(Level::new(), simd => export(simd, self, spins, packed));
    }

    fn measure(&self, spins: &mut [R], energies: &mut [f64]) {
        let totals = dispatch!(Level::new(), simd => measure(simd, self, spins));
        for (energy, total) in energies.iter_mut().zip(totals.sums) {
            *energy = self.energy(total);
        }
    }
}

pub(super) trait Visitor<R: SpinRow> {
    /// Whether the work on a site is so little that a copy of it for each common shape pays.
    const IS_UNROLLED: bool = false;

    /// Says that `count` sites come next.
    #[inline(always)]
    fn prepare(&mut self, _count: usize) {}

    fn take<S: Simd>(&mut self, simd: S, spins: &mut R, field: R::Vector<S>, bias: R::Lane);
}

/// Gathers Σ s·(field + bias) for each lane, which is minus twice the energy.
struct Totals {
    sums: [f64; MOST_LANES],
    /// Whole terms since the last stretch of sites, which are quicker to add as they are.
    recent: [i32; MOST_LANES],
    /// The same for terms that are bytes.
    recent_bytes: [i16; MOST_LANES],
}

impl Totals {
    #[inline(always)]
    fn add_bytes<R: SpinRow>(&mut self, terms: &[R::Lane]) {
        for (recent, term) in self.recent_bytes.iter_mut().zip(terms) {
            *recent += term.whole().unwrap_or(0) as i16;
        }
    }
}

impl<R: SpinRow> Visitor<R> for Totals {
    const IS_UNROLLED: bool = size_of::<R::Lane>() == 1;

    #[inline(always)]
    fn prepare(&mut self, _: usize) {
        let recent = self.recent.iter_mut().zip(&mut self.recent_bytes);
        for (sum, (recent, bytes)) in self.sums.iter_mut().zip(recent).take(R::LANES) {
            *sum += if size_of::<R::Lane>() == 1 { take(bytes).into() } else { f64::from(take(recent)) };
        }
    }

    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, row: &mut R, field: R::Vector<S>, bias: R::Lane) {
        if const { size_of::<R::Lane>() == 1 } {
            // Bytes have no vector multiply, and the sum of the two terms may not fit one.
            let zero = R::splat(simd, R::Lane::from(0));
            let is_up = R::load(simd, row.as_ref()).simd_gt(zero);
            self.add_bytes::<R>(is_up.select(field, zero - field).as_slice());
            if bias != R::Lane::from(0) {
                self.add_bytes::<R>(is_up.select(R::splat(simd, bias), R::splat(simd, -bias)).as_slice());
            }
            return;
        }
        let terms = row.as_ref().iter().zip(field.as_slice());
        for ((sum, recent), (&spin, &field)) in self.sums.iter_mut().zip(&mut self.recent).zip(terms) {
            match ((spin * field).whole(), (spin * bias).whole()) {
                (Some(field), Some(bias)) => *recent += field + bias,
                _ => *sum += spin.into() * (field.into() + bias.into()),
            }
        }
    }
}

#[simd]
fn measure<S: Simd, R: SpinRow>(simd: S, layout: &impl Layout<R>, spins: &mut [R]) -> Totals {
    let mut totals =
        Totals { sums: [0.0; MOST_LANES], recent: [0; MOST_LANES], recent_bytes: [0; MOST_LANES] };
    layout.visit(simd, spins, &mut totals);
    Visitor::<R>::prepare(&mut totals, 0);
    totals
}

#[simd]
fn import<S: Simd, R: SpinRow>(simd: S, layout: &impl Layout<R>, packed: &[u64], spins: &mut [R]) {
    for (&unit, row) in layout.units().iter().zip(spins) {
        let up = <R::Vector<S> as SimdBase<S>>::Mask::from_bitmask(simd, packed[unit as usize]);
        up.select(R::splat(simd, R::Lane::from(1)), R::splat(simd, R::Lane::from(-1)))
            .store_slice(row.as_mut());
    }
}

#[simd]
fn export<S: Simd, R: SpinRow>(simd: S, layout: &impl Layout<R>, spins: &[R], packed: &mut [u64]) {
    for (&unit, row) in layout.units().iter().zip(spins) {
        packed[unit as usize] =
            R::load(simd, row.as_ref()).simd_gt(R::splat(simd, R::Lane::from(0))).to_bitmask();
    }
}

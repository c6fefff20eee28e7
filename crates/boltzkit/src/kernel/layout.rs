//! What the kernels with replicas in lanes share: a walk over the units that gives each its field.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::lane::{Lane, MOST_LANES, load, splat};

/// A network's weights, arranged for summing fields over rows of spins, one row to a site.
pub(super) trait Layout<L: Lane>: Sized {
    /// The unit at each site, in the order of a sweep.
    fn units(&self) -> &[u32];

    /// The energy of a state in which Σ s·(field + bias) is `total`.
    fn energy(&self, total: f64) -> f64;

    /// Hands each site in turn its field.
    fn visit<S: Simd, V: Visitor<L>>(&self, simd: S, spins: &mut [L::Row], visitor: &mut V);

    fn import(&self, packed: &[u64]) -> Vec<L::Row> {
        let mut spins = vec![L::Row::default(); self.units().len()];
        dispatch!(Level::new(), simd => import(simd, self, packed, &mut spins));
        spins
    }

    fn export(&self, spins: &[L::Row], packed: &mut [u64]) {
        dispatch!(Level::new(), simd => export(simd, self, spins, packed));
    }

    fn measure(&self, spins: &mut [L::Row], energies: &mut [f64]) {
        let totals = dispatch!(Level::new(), simd => measure(simd, self, spins));
        for (energy, total) in energies.iter_mut().zip(totals.sums) {
            *energy = self.energy(total);
        }
    }
}

pub(super) trait Visitor<L: Lane> {
    /// Whether the work on a site is so little that a copy of it for each common shape pays.
    const IS_UNROLLED: bool = false;

    /// Says that `count` sites come next.
    #[inline(always)]
    fn prepare(&mut self, _count: usize) {}

    fn take<S: Simd>(&mut self, simd: S, spins: &mut L::Row, field: L::Vector<S>, bias: L);
}

/// Gathers Σ s·(field + bias) for each lane, which is minus twice the energy.
struct Totals {
    sums: [f64; MOST_LANES],
    /// Whole terms since the last stretch of sites, which are quicker to add as they are.
    recent: [i32; MOST_LANES],
}

impl<L: Lane> Visitor<L> for Totals {
    #[inline(always)]
    fn prepare(&mut self, _: usize) {
        for (sum, recent) in self.sums.iter_mut().zip(&mut self.recent).take(L::LANES) {
            *sum += f64::from(std::mem::take(recent));
        }
    }

    #[inline(always)]
    fn take<S: Simd>(&mut self, _: S, row: &mut L::Row, field: L::Vector<S>, bias: L) {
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
fn measure<S: Simd, L: Lane>(simd: S, layout: &impl Layout<L>, spins: &mut [L::Row]) -> Totals {
    let mut totals = Totals { sums: [0.0; MOST_LANES], recent: [0; MOST_LANES] };
    layout.visit(simd, spins, &mut totals);
    Visitor::<L>::prepare(&mut totals, 0);
    totals
}

#[simd]
fn import<S: Simd, L: Lane>(simd: S, layout: &impl Layout<L>, packed: &[u64], spins: &mut [L::Row]) {
    for (&unit, row) in layout.units().iter().zip(spins) {
        let up = <L::Vector<S> as SimdBase<S>>::Mask::from_bitmask(simd, packed[unit as usize]);
        up.select(splat(simd, L::from(1)), splat(simd, L::from(-1))).store_slice(row.as_mut());
    }
}

#[simd]
fn export<S: Simd, L: Lane>(simd: S, layout: &impl Layout<L>, spins: &[L::Row], packed: &mut [u64]) {
    for (&unit, row) in layout.units().iter().zip(spins) {
        packed[unit as usize] = load(simd, row.as_ref()).simd_gt(splat(simd, L::from(0))).to_bitmask();
    }
}

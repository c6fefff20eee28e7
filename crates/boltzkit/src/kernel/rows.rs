//! Sums over rows of spins, each of which holds one unit of every replica.

use fearless_simd::prelude::*;

use super::lane::SpinRow;

/// How many of a site's neighbours are added, subtracted and multiplied by a weight.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NeighbourCounts {
    pub added: u32,
    pub subtracted: u32,
    pub weighted: u32,
}

impl NeighbourCounts {
    #[inline(always)]
    pub fn total(self) -> u32 {
        self.added + self.subtracted + self.weighted
    }
}

#[inline(always)]
pub(super) fn sum<R: SpinRow, S: Simd>(simd: S, spins: &[R], offsets: &[u32]) -> R::Vector<S> {
    // Separate sums do not wait for each other.
    let mut totals = [R::splat(simd, R::Lane::from(0)); 4];
    let (fours, rest) = offsets.as_chunks::<4>();
    for &[a, b, c, d] in fours {
        totals[0] += row::<R, S>(simd, spins, a);
        totals[1] += row::<R, S>(simd, spins, b);
        totals[2] += row::<R, S>(simd, spins, c);
        totals[3] += row::<R, S>(simd, spins, d);
    }
    let mut total = (totals[0] + totals[1]) + (totals[2] + totals[3]);
    for &offset in rest {
        total += row::<R, S>(simd, spins, offset);
    }
    total
}

#[inline(always)]
pub(super) fn weighted_sum<R: SpinRow, S: Simd>(
    simd: S,
    spins: &[R],
    offsets: &[u32],
    weights: &[R::Lane],
) -> R::Vector<S> {
    let mut total = R::splat(simd, R::Lane::from(0));
    let ((pairs, rest), (weight_pairs, weight_rest)) = (offsets.as_chunks::<2>(), weights.as_chunks::<2>());
    // Adding in pairs halves the wait for the floating-point sum before.
    for (&[a, b], &[v, w]) in pairs.iter().zip(weight_pairs) {
        total +=
            row::<R, S>(simd, spins, a) * R::splat(simd, v) + row::<R, S>(simd, spins, b) * R::splat(simd, w);
    }
    for (&offset, &weight) in rest.iter().zip(weight_rest) {
        total += row::<R, S>(simd, spins, offset) * R::splat(simd, weight);
    }
    total
}

#[inline(always)]
#[expect(unsafe_code, reason = "a bounds check for each neighbour slows the sweep")]
fn row<R: SpinRow, S: Simd>(simd: S, spins: &[R], offset: u32) -> R::Vector<S> {
    debug_assert!((offset as usize) < size_of_val(spins));
    // SAFETY: every offset was made by `Sparse::new`, as that of a whole row below the number of
    // sites. `Sparse::visit` asserts that `spins` has that many rows, and the hubs follow it.
    R::load(simd, unsafe { &*spins.as_ptr().byte_add(offset as usize) }.as_ref())
}

//! Vectors of sixteen units, and matrices of them.
//!
//! States are bits, so every matrix product is a sum of chosen rows: [`add_chosen_rows`].

use std::ops::{Deref, DerefMut};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};
use fearless_simd_macros::simd;

pub(in crate::learn) use crate::vector::{exp, ln};

pub(in crate::learn) const LANES: usize = 16;
/// The vectors in a strip of columns, which fits the second cache.
const STRIP: usize = 4;

#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(in crate::learn) struct Lanes(pub [f32; LANES]);

impl Lanes {
    /// Zeros for `units` units.
    pub fn zeros(units: usize) -> Vec<Self> {
        vec![Self::default(); units.div_ceil(LANES)]
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, vector: f32x16<S>) {
        vector.store_array(&mut self.0);
    }

    #[inline(always)]
    pub fn add_scaled(&mut self, factor: f32, term: &Self) {
        self.0.iter_mut().zip(term.0).for_each(|(sum, term)| *sum += factor * term);
    }
}

#[inline(always)]
pub(in crate::learn) fn at(vectors: &[Lanes], unit: usize) -> f32 {
    vectors[unit / LANES].0[unit % LANES]
}

#[inline(always)]
pub(in crate::learn) fn at_mut(vectors: &mut [Lanes], unit: usize) -> &mut f32 {
    &mut vectors[unit / LANES].0[unit % LANES]
}

#[derive(Debug, Clone)]
pub(in crate::learn) struct Matrix<Cells = Vec<Lanes>> {
    cells: Cells,
    width: usize,
    /// Odd, so that the cells of a column do not compete for the same cache sets.
    stride: usize,
}

/// Some adjacent rows of a matrix, which are counted from 0.
pub(in crate::learn) type RowsMut<'a> = Matrix<&'a mut [Lanes]>;

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let width = columns.div_ceil(LANES);
        Self {
            cells: vec![Lanes::default(); rows.next_multiple_of(LANES) * (width | 1)],
            width,
            stride: width | 1,
        }
    }

    /// Every vector, with those that only pad it.
    pub fn cells_mut(&mut self) -> &mut [Lanes] {
        &mut self.cells
    }

    pub fn add_scaled(&mut self, factor: f32, term: &Self) {
        self.cells.iter_mut().zip(&term.cells).for_each(|(sum, term)| sum.add_scaled(factor, term));
    }

    /// The rows, so many at a time. They are followed by spare rows, up to a multiple of sixteen.
    pub fn split(&mut self, rows: usize) -> impl Iterator<Item = RowsMut<'_>> {
        let Self { width, stride, .. } = *self;
        self.cells.chunks_mut(rows * stride).map(move |cells| Matrix { cells, width, stride })
    }
}

impl<Cells: Deref<Target = [Lanes]>> Matrix<Cells> {
    pub fn rows(&self) -> usize {
        self.cells.len() / self.stride
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Lanes] {
        &self.cells[row * self.stride..][..self.width]
    }

    /// The square of sixteen rows from `16·down`, at vector `across`, transposed.
    #[inline(always)]
    pub fn transposed_tile<S: Simd>(&self, simd: S, down: usize, across: usize) -> [f32x16<S>; LANES] {
        let mut tile = [f32x16::splat(simd, 0.0); LANES];
        for (row, vector) in tile.iter_mut().enumerate() {
            *vector = self.cells[(down * LANES + row) * self.stride + across].load(simd);
        }
        shuffle(shuffle(shuffle(shuffle(tile))))
    }
}

impl<Cells: DerefMut<Target = [Lanes]>> Matrix<Cells> {
    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [Lanes] {
        &mut self.cells[row * self.stride..][..self.width]
    }

    #[inline(always)]
    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [Lanes]> {
        let width = self.width;
        self.cells.chunks_exact_mut(self.stride).map(move |row| &mut row[..width])
    }

    #[inline(always)]
    pub fn store_tile<S: Simd>(&mut self, down: usize, across: usize, tile: &[f32x16<S>; LANES]) {
        for (row, vector) in tile.iter().enumerate() {
            self.cells[(down * LANES + row) * self.stride + across].store(*vector);
        }
    }
}

/// A perfect shuffle of the 256 cells. Four of them transpose the square.
#[inline(always)]
fn shuffle<S: Simd>(tile: [f32x16<S>; LANES]) -> [f32x16<S>; LANES] {
    let mut shuffled = tile;
    for row in 0..LANES / 2 {
        (shuffled[2 * row], shuffled[2 * row + 1]) = tile[row].interleave(tile[row + LANES / 2]);
    }
    shuffled
}

/// A row's number and its factor.
pub(in crate::learn) type Entry = (u32, f32);

/// Adds each entry's multiple of its row to `totals`.
#[inline(always)]
pub(in crate::learn) fn add_rows<S: Simd>(simd: S, totals: &mut [Lanes], matrix: &Matrix, entries: &[Entry]) {
    add_row_parts::<S, true>(simd, totals, matrix, 0, entries);
}

/// Adds each list's multiples of the rows of `matrix` to its row of `totals`, for factors of any size.
#[inline(always)]
pub(in crate::learn) fn add_scaled_rows<S: Simd>(
    simd: S,
    totals: &mut Matrix,
    matrix: &Matrix,
    lists: &[impl AsRef<[Entry]>],
) {
    for first in (0..matrix.width).step_by(STRIP) {
        let strip = first..matrix.width.min(first + STRIP);
        for (row, entries) in lists.iter().enumerate() {
            add_row_parts::<S, false>(
                simd,
                &mut totals.row_mut(row)[strip.clone()],
                matrix,
                first,
                entries.as_ref(),
            );
        }
    }
}

/// Calls `$tile` with a constant for its number of vectors, which then stay in registers.
macro_rules! by_width {
    ($width:expr, $n:ident => $tile:expr) => { by_width!($width, $n => $tile, 1 2 3 4 5 6 7 8) };
    ($width:expr, $n:ident => $tile:expr, $($each:literal)*) => {
        match $width {
            $($each => {
                const $n: usize = $each;
                $tile
            })*
            _ => unreachable!("a tile has at most eight vectors"),
        }
    };
}

/// The vectors in each of the fewest tiles that cover `width` and fit in the registers.
#[inline(always)]
fn tile_width<S: Simd>(width: usize) -> usize {
    let widest = if S::f32s::LEN == LANES { 8 } else { 4 };
    if width <= widest { width.max(1) } else { width.div_ceil(width.div_ceil(widest)) }
}

/// Some totals, and a bit for each row of a matrix that is to be added to them.
pub(in crate::learn) type ChosenRows<'a> = (&'a mut [Lanes], &'a [u64]);

/// Adds each job's rows of `matrix` to its totals. `factor` gets the number of the job and of the row.
///
/// It goes through the matrix by patches of 64 rows, each of which stays in the first cache for all jobs.
#[simd]
pub(in crate::learn) fn add_chosen_rows<S: Simd, F: Fn(usize, usize) -> f32>(
    simd: S,
    jobs: &mut [ChosenRows],
    matrix: &Matrix,
    factor: F,
) {
    let tile = tile_width::<S>(matrix.width);
    for first in (0..matrix.width).step_by(tile) {
        by_width!(tile.min(matrix.width - first), N => add_chosen_tile::<S, N>(simd, jobs, matrix, first, &factor));
    }
}

#[inline(always)]
fn add_chosen_tile<S: Simd, const N: usize>(
    simd: S,
    jobs: &mut [ChosenRows],
    matrix: &Matrix,
    first: usize,
    factor: &impl Fn(usize, usize) -> f32,
) {
    let (cells, stride) = (&matrix.cells[first..], matrix.stride);
    for word in 0..jobs.first().map_or(0, |job| job.1.len()) {
        for (job, (totals, chosen)) in jobs.iter_mut().enumerate() {
            let (mut left, mut sums) = (chosen[word], [f32x16::splat(simd, 0.0); N]);
            if left == 0 {
                continue;
            }
            while left != 0 {
                let row = 64 * word + left.trailing_zeros() as usize;
                let (cells, factor) = (&cells[row * stride..][..N], factor(job, row));
                for k in 0..N {
                    sums[k] = cells[k].load(simd).mul_add(factor, sums[k]);
                }
                left &= left - 1;
            }
            let totals = &mut totals[first..][..N];
            for k in 0..N {
                totals[k].store(totals[k].load(simd) + sums[k]);
            }
        }
    }
}

/// Like [`add_rows`], for the columns from vector `first` on. The totals stay in registers meanwhile.
#[simd]
fn add_row_parts<S: Simd, const FUSES: bool>(
    simd: S,
    totals: &mut [Lanes],
    matrix: &Matrix,
    first: usize,
    entries: &[Entry],
) {
    let width = tile_width::<S>(totals.len());
    for (tile, totals) in totals.chunks_mut(width).enumerate() {
        let cells = &matrix.cells[first + tile * width..];
        by_width!(totals.len(), N => add_tile::<S, N, FUSES>(simd, totals, cells, matrix.stride, entries));
    }
}

#[inline(always)]
fn add_tile<S: Simd, const N: usize, const FUSES: bool>(
    simd: S,
    totals: &mut [Lanes],
    cells: &[Lanes],
    stride: usize,
    entries: &[Entry],
) {
    let mut sums = [f32x16::splat(simd, 0.0); N];
    for k in 0..N {
        sums[k] = totals[k].load(simd);
    }
    for &(row, factor) in entries {
        let row = &cells[row as usize * stride..][..N];
        for k in 0..N {
            // With a factor of ±1 it makes no difference whether the processor fuses this.
            let cells = row[k].load(simd);
            sums[k] = if FUSES { cells.mul_add(factor, sums[k]) } else { cells * factor + sums[k] };
        }
    }
    for k in 0..N {
        totals[k].store(sums[k]);
    }
}

/// `on` in the lanes whose bits are set, and `off` in the others.
#[inline(always)]
pub(in crate::learn) fn choose<S: Simd>(lanes: u64, on: f32x16<S>, off: f32) -> f32x16<S> {
    mask32x16::from_bitmask(on.simd, lanes).select(on, f32x16::splat(on.simd, off))
}

#[inline(always)]
pub(in crate::learn) fn sigmoid<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    f32x16::splat(x.simd, 1.0) / (exp(-x) + 1.0)
}

/// `1/√x` to within 4%. Unlike the processor's own estimate, it is the same everywhere.
#[inline(always)]
pub(super) fn rough_inverse_root<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    (i32x16::splat(x.simd, 0x5f37_642f) - (x.bitcast::<i32x16<S>>() >> 1)).bitcast()
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn the_rough_inverse_root_is_within_its_bound() {
        for power in (-400..400).map(|step| (step as f32 * 0.0991).exp()) {
            let root = dispatch!(Level::new(), simd => rough_inverse_root(f32x16::splat(simd, power))[3]);
            assert!((root * power.sqrt() - 1.0).abs() < 0.04);
        }
    }
}

//! Vectors of sixteen units, matrices of them, and the functions that SIMD lacks.
//!
//! States are bits, so every matrix product is a sum of chosen rows: [`add_rows`].

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};
use fearless_simd_macros::simd;

use crate::learn::bits;

pub(in crate::learn) const LANES: usize = 16;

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
pub(in crate::learn) struct Matrix {
    cells: Vec<Lanes>,
    width: usize,
    /// Odd, so that the cells of a column do not compete for the same cache sets.
    stride: usize,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let width = columns.div_ceil(LANES);
        Self {
            cells: vec![Lanes::default(); rows.next_multiple_of(LANES) * (width | 1)],
            width,
            stride: width | 1,
        }
    }

    pub fn rows(&self) -> usize {
        self.cells.len() / self.stride
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Lanes] {
        &self.cells[row * self.stride..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [Lanes] {
        &mut self.cells[row * self.stride..][..self.width]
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

/// Appends an entry of factor 1 for each set bit.
#[inline(always)]
pub(in crate::learn) fn push_ones(entries: &mut Vec<Entry>, words: &[u64]) {
    for (at, &word) in words.iter().enumerate() {
        entries.extend(bits::ones_in(word).map(|place| ((at * 64 + place) as u32, 1.0)));
    }
}

/// Adds each entry's multiple of its row to `totals`.
#[inline(always)]
pub(in crate::learn) fn add_rows<S: Simd>(simd: S, totals: &mut [Lanes], matrix: &Matrix, entries: &[Entry]) {
    add_row_parts(simd, totals, matrix, 0, entries);
}

/// Like [`add_rows`], for the columns from vector `first` on. The totals stay in registers meanwhile.
#[simd]
pub(super) fn add_row_parts<S: Simd>(
    simd: S,
    totals: &mut [Lanes],
    matrix: &Matrix,
    first: usize,
    entries: &[Entry],
) {
    let widest = if S::f32s::LEN == LANES { 8 } else { 4 };
    for (tile, totals) in totals.chunks_mut(widest).enumerate() {
        let cells = &matrix.cells[first + tile * widest..];
        macro_rules! by_width {
            ($($width:literal)*) => {
                match totals.len() {
                    $($width => add_tile::<S, $width>(simd, totals, cells, matrix.stride, entries),)*
                    _ => unreachable!("a tile has at most eight vectors"),
                }
            };
        }
        by_width!(1 2 3 4 5 6 7 8);
    }
}

#[inline(always)]
fn add_tile<S: Simd, const N: usize>(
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
            sums[k] = row[k].load(simd).mul_add(factor, sums[k]);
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

/// `exp(x)`, with `x` limited to ±40 so that products stay in range.
#[inline(always)]
pub(in crate::learn) fn exp<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    /// Adding this leaves a small number, rounded, in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = x.max(-40.0).min(40.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let rest = x - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let mut series = f32x16::splat(x.simd, 1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series * rest + coefficient;
    }
    (series.bitcast::<i32x16<S>>() + (shifted.bitcast::<i32x16<S>>() << 23)).bitcast()
}

/// `ln x`, for positive normal numbers.
#[inline(always)]
pub(in crate::learn) fn ln<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let bits: i32x16<S> = x.bitcast();
    let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa: f32x16<S> = (bits - (exponent << 23)).bitcast();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let series = ((square * (2.0 / 7.0) + 0.4) * square + 2.0 / 3.0) * square + 2.0;
    ratio * series + exponent.to_float::<f32x16<S>>() * std::f32::consts::LN_2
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
    fn the_functions_agree_with_the_scalar_ones() {
        for step in -400..400 {
            let x = step as f32 * 0.0991;
            let (raised, logarithm, root) = dispatch!(Level::new(), simd => {
                let power = f32x16::splat(simd, x.exp());
                (exp(f32x16::splat(simd, x))[3], ln(power)[3], rough_inverse_root(power)[3])
            });
            assert!((raised / x.exp() - 1.0).abs() < 4e-6, "exp({x}) = {raised}");
            assert!((logarithm - x).abs() < 2e-7 * (1.0 + x.abs()), "ln(exp({x})) = {logarithm}");
            assert!((root * x.exp().sqrt() - 1.0).abs() < 0.04);
        }
    }
}

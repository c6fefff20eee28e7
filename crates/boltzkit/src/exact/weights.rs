//! The Boltzmann weights of a block of states, as a product of three small tables.
//!
//! Lay a block out as a matrix, with the last five units across. A state's energy is then a term
//! for its row, one for its column, and the links within the block, which all blocks share. So its
//! weight needs no exponential of its own. Each table is scaled to a largest weight of 1. Where the
//! three disagree so much that their products underflow, the block gets a table of its own.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::decay;
use super::enumerate::{Enumeration, fill_linear};

const COLUMN_UNITS: usize = 5;
pub(super) const COLUMNS: usize = 1 << COLUMN_UNITS;
pub(super) const LANES: usize = 8;
/// A weight below exp(−this), about 1e-100, is dropped, so a product of three is a normal number.
const WIDEST_GAP: f64 = 230.0;
/// What was dropped from a block is lost in the rounding of a total this large.
const LEAST_SOUND_TOTAL: f64 = 1e-80;

/// Energies above their least, in units of the temperature, and their weights.
#[derive(Clone)]
pub(super) struct WeightTable {
    pub gaps: Vec<f64>,
    pub weights: Vec<f64>,
}

impl WeightTable {
    /// Rows are whole, so a network of under five units is padded with states of no weight.
    fn new(states: usize) -> Self {
        let len = states.next_multiple_of(COLUMNS);
        Self { gaps: vec![WIDEST_GAP; len], weights: vec![0.0; len] }
    }

    /// The table that every block of `enumeration` shares.
    pub fn shared(enumeration: &Enumeration, temperature: f64) -> Self {
        let mut factor = Self::new(enumeration.block_len());
        factor.gaps[..enumeration.block_len()].copy_from_slice(&enumeration.inner);
        factor.weigh(enumeration.block_len(), enumeration.least_inner, temperature);
        factor
    }

    /// Turns the energies in the first `states` gaps into gaps and weights.
    #[inline(always)]
    fn weigh(&mut self, states: usize, least: f64, temperature: f64) {
        for (gap, weight) in self.gaps[..states].iter_mut().zip(&mut self.weights) {
            let exact = (*gap - least) / temperature;
            (*gap, *weight) = if exact < WIDEST_GAP { (exact, decay(exact)) } else { (WIDEST_GAP, 0.0) };
        }
    }

    /// Weighs the states of unlinked units with these thresholds, and returns their least energy.
    #[inline(always)]
    fn set_linear(&mut self, enumeration: &Enumeration, slopes: &[f64], temperature: f64) -> f64 {
        let states = 1 << slopes.len();
        fill_linear(enumeration.values, 0.0, slopes, &mut self.gaps);
        let least = least(&self.gaps[..states]);
        self.weigh(states, least, temperature);
        least
    }

    fn flatten(&mut self) {
        self.gaps.fill(0.0);
        self.weights.fill(1.0);
    }
}

/// The least of some numbers, in strands that become vector code.
#[inline(always)]
pub(crate) fn least(energies: &[f64]) -> f64 {
    let lower = |a: f64, b: f64| if b < a { b } else { a };
    let (rows, rest) = energies.as_chunks::<LANES>();
    let mut strands = [f64::INFINITY; LANES];
    for row in rows {
        strands = std::array::from_fn(|k| lower(strands[k], row[k]));
    }
    strands.iter().chain(rest).copied().fold(f64::INFINITY, lower)
}

/// The sum of a vector's lanes, in an order that is the same on every processor.
#[inline(always)]
pub(super) fn across<S: Simd>(vector: f64x8<S>) -> f64 {
    let (low, high) = vector.split();
    let (low, high) = (low + high).split();
    let pair = low + high;
    pair[0] + pair[1]
}

#[inline(always)]
pub(super) fn load_row<S: Simd>(simd: S, row: &[f64]) -> [f64x8<S>; COLUMNS / LANES] {
    let mut parts = [f64x8::splat(simd, 0.0); COLUMNS / LANES];
    for (part, lanes) in parts.iter_mut().zip(row[..COLUMNS].chunks_exact(LANES)) {
        *part = f64x8::from_slice(simd, lanes);
    }
    parts
}

/// A state's weight is `exp(−floor/T) · rows[row] · table[row, column] · columns[column]`.
pub(super) struct BlockWeights<'a> {
    pub floor: f64,
    pub rows: &'a WeightTable,
    pub table: &'a WeightTable,
    pub columns: &'a WeightTable,
    /// The sum of the products.
    pub total: f64,
}

/// One thread's tables.
pub(super) struct BlockWeigher<'a> {
    enumeration: &'a Enumeration,
    shared: &'a WeightTable,
    temperature: f64,
    rows: WeightTable,
    columns: WeightTable,
    own: WeightTable,
}

impl<'a> BlockWeigher<'a> {
    pub fn new(enumeration: &'a Enumeration, shared: &'a WeightTable, temperature: f64) -> Self {
        let states = enumeration.block_len();
        let [rows, columns, own] = [states.div_ceil(COLUMNS), COLUMNS, states].map(WeightTable::new);
        Self { enumeration, shared, temperature, rows, columns, own }
    }

    /// The first unit that varies along a row.
    pub fn first_column_unit(&self) -> usize {
        self.enumeration.units.saturating_sub(COLUMN_UNITS)
    }

    /// The weights of `block`, unless `matters` refuses a floor and a bound on its total.
    #[inline(always)]
    pub fn weigh<S: Simd>(
        &mut self,
        simd: S,
        block: u64,
        matters: impl Fn(f64, f64) -> bool,
    ) -> Option<BlockWeights<'_>> {
        let (enumeration, temperature, states) =
            (self.enumeration, self.temperature, self.enumeration.block_len());
        let (first, slopes) = enumeration.fix_leading(block);
        let split = self.first_column_unit();
        let mut floor = first
            + enumeration.least_inner
            + self.rows.set_linear(enumeration, &slopes[enumeration.leading..split], temperature)
            + self.columns.set_linear(enumeration, &slopes[split..enumeration.units], temperature);
        let mut table = self.shared;
        let mut total = self.total(simd, table);
        if !matters(floor, total + LEAST_SOUND_TOTAL) {
            return None;
        }
        if total < LEAST_SOUND_TOTAL {
            enumeration.fill(block, &mut self.own.gaps[..states]);
            floor = least(&self.own.gaps[..states]);
            if !matters(floor, states as f64) {
                return None;
            }
            self.own.weigh(states, floor, temperature);
            self.rows.flatten();
            self.columns.flatten();
            table = &self.own;
            total = self.total(simd, table);
        }
        Some(BlockWeights { floor, rows: &self.rows, table, columns: &self.columns, total })
    }

    #[inline(always)]
    fn total<S: Simd>(&self, simd: S, table: &WeightTable) -> f64 {
        let mut sums = [f64x8::splat(simd, 0.0); COLUMNS / LANES];
        for (row, &weight) in table.weights.chunks_exact(COLUMNS).zip(&self.rows.weights) {
            for (sum, part) in sums.iter_mut().zip(load_row(simd, row)) {
                *sum += part * weight;
            }
        }
        let mut total = f64x8::splat(simd, 0.0);
        for (sum, weights) in sums.into_iter().zip(load_row(simd, &self.columns.weights)) {
            total += sum * weights;
        }
        across(total)
    }
}

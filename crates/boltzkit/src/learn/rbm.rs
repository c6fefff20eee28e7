//! A restricted Boltzmann machine, trained by persistent contrastive divergence (Tieleman, 2008).

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;
use rand::RngExt;

use super::bits;
use super::engine::vector::{LANES, Lanes, Matrix, at, sigmoid};
use super::engine::{GradedRows, Machine, Replica, RestrictedGradient};
use super::graph::{HIDDEN, VISIBLE};
use crate::error::require;
use crate::{Cancel, Error, Names, Network, Result, Role, Seed, Values, require_memory};

const TRANSFORMED_TOGETHER: usize = 100;

/// A restricted machine with its persistent chains, for callers who drive the training themselves.
///
/// It follows the plain rule of persistent contrastive divergence, with no penalty and a fixed rate.
/// Rows are given end to end, and each value is the probability that its unit is on.
/// Its size is limited only by memory. [`train`](super::train) is the better way to a good model.
///
/// ```
/// use boltzkit::learn::Rbm;
/// use boltzkit::{Cancel, Seed};
///
/// let rows = [1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.9];
/// let mut rbm = Rbm::new(4, 2, 2, Seed::new(1))?;
/// rbm.fit(&rows, 0.1, 2000, &Cancel::default())?;
/// let hidden = rbm.transform(&rows)?;
/// assert!((hidden[0] - hidden[2]).abs() + (hidden[1] - hidden[3]).abs() > 0.5);
/// # Ok::<(), boltzkit::Error>(())
/// ```
pub struct Rbm {
    machine: Machine,
    /// The places in a chain's state that hold a unit.
    units: Vec<u64>,
    gradient: RestrictedGradient,
    chains: Vec<Replica>,
}

/// Rows in the compressed sparse row (CSR) layout. A value that is not listed is 0.
#[derive(Debug, Clone, Copy)]
pub struct SparseRows<'a> {
    /// Where each row begins in `columns` and `values`, and then where the last one ends.
    pub starts: &'a [usize],
    /// The column of each value, from 0. They rise within a row.
    pub columns: &'a [u32],
    /// The values, each from 0 to 1.
    pub values: &'a [f32],
}

impl Rbm {
    /// A machine with small random weights, and one chain for each row of a `batch`.
    pub fn new(visible: usize, hidden: usize, batch: usize, seed: Seed) -> Result<Self> {
        require(visible > 0 && hidden > 0, "hidden", "and the visible units must each be 1 or more")?;
        require(batch > 0, "batch", "must be 1 or more")?;
        check_memory(visible, hidden, batch)?;
        let mut stream = seed.child(0).stream();
        // This spread gives the customary standard deviation of 0.01.
        let machine = Machine::restricted([visible, hidden], || stream.random_range(-0.0173f32..0.0173));
        let units = machine.sizes.map(|size| bits::pack(std::iter::repeat_n(true, size))).concat();
        Ok(Self {
            gradient: RestrictedGradient::new(&machine, batch),
            chains: Replica::many(&machine, batch, seed.child(1)),
            machine,
            units,
        })
    }

    /// The weights, with a row for each hidden unit; the visible biases; and the hidden biases.
    pub fn parts(&self) -> [Vec<f32>; 3] {
        [self.weights(HIDDEN, VISIBLE), self.biases(VISIBLE), self.biases(HIDDEN)]
    }

    /// Like [`parts`](Self::parts), but the weights have a row for each visible unit.
    pub fn transposed_parts(&self) -> [Vec<f32>; 3] {
        [self.weights(VISIBLE, HIDDEN), self.biases(VISIBLE), self.biases(HIDDEN)]
    }

    fn weights(&self, from: usize, to: usize) -> Vec<f32> {
        let (rows, columns) = (self.machine.sizes[from], self.machine.sizes[to]);
        let mut weights = Vec::with_capacity(rows * columns);
        if let Some(block) = &self.machine.blocks[from][to] {
            for row in (0..rows).map(|row| block.row(row)) {
                weights.extend((0..columns).map(|column| at(row, column)));
            }
        }
        weights
    }

    fn biases(&self, layer: usize) -> Vec<f32> {
        (0..self.machine.sizes[layer]).map(|unit| at(&self.machine.biases[layer], unit)).collect()
    }

    /// Whether each hidden unit is on, chain after chain.
    pub fn hidden_states(&self) -> impl Iterator<Item = bool> + '_ {
        self.chains.iter().flat_map(|Replica { chain, .. }| {
            let state = &chain.state[self.machine.words(HIDDEN)];
            (0..self.machine.sizes[HIDDEN]).map(|unit| bits::get(state, unit))
        })
    }

    /// The same machine as a network, which can be scored, sampled and saved.
    pub fn network(&self) -> Result<Network> {
        let ([weights, visible, hidden], width) = (self.parts(), self.machine.sizes[VISIBLE]);
        let thresholds: Vec<f64> = visible.iter().chain(&hidden).map(|&bias| 0.0 - f64::from(bias)).collect();
        let link = |(place, &weight): (usize, &f32)| (place % width, width + place / width, weight.into());
        let role = |unit| if unit < width { Role::Visible } else { Role::Hidden };
        Network::from_weights(Values::Binary, &thresholds, weights.iter().enumerate().map(link))?
            .with_names(Names::numbered(1, thresholds.len()))?
            .with_roles((0..thresholds.len()).map(role).collect())?
            .with_temperature(1.0)
    }

    /// Makes `epochs` passes over the rows, in order and a batch at a time, unless cancelled.
    pub fn fit(&mut self, rows: &[f32], learning_rate: f32, epochs: usize, cancel: &Cancel) -> Result<()> {
        let width = self.machine.sizes[VISIBLE];
        let mut listed = Vec::new();
        for range in self.batches(count_dense_rows(rows, width)?, learning_rate, epochs, cancel)? {
            self.step(dense_batch(rows, width, range, &mut listed), learning_rate);
        }
        Ok(())
    }

    /// [`fit`](Self::fit) for sparse rows. It gives the same machine.
    pub fn fit_sparse(
        &mut self,
        rows: SparseRows<'_>,
        learning_rate: f32,
        epochs: usize,
        cancel: &Cancel,
    ) -> Result<()> {
        let width = self.machine.sizes[VISIBLE];
        let (words, mut values) = (bits::words(width), vec![0.0; self.chains.len() * width]);
        for range in self.batches(rows.count(width)?, learning_rate, epochs, cancel)? {
            let mut listed = vec![0; range.len() * words];
            for ((row, listed), values) in range.zip(listed.chunks_mut(words)).zip(values.chunks_mut(width)) {
                for at in rows.starts[row]..rows.starts[row + 1] {
                    let (unit, value) = (rows.columns[at] as usize, rows.values[at]);
                    values[unit] = value;
                    bits::set(listed, unit, value != 0.0);
                }
            }
            self.step(GradedRows { listed: &listed, values: &values }, learning_rate);
        }
        Ok(())
    }

    /// For each row, the probability that each hidden unit is on.
    pub fn transform(&self, rows: &[f32]) -> Result<Vec<f32>> {
        let [width, hidden] = self.machine.sizes;
        let (mut fields, mut listed, mut means) =
            (Matrix::zeros(TRANSFORMED_TOGETHER, hidden), vec![], vec![]);
        for range in ranges(count_dense_rows(rows, width)?, TRANSFORMED_TOGETHER) {
            let count =
                dense_batch(rows, width, range, &mut listed).hidden_fields(&self.machine, &mut fields);
            for fields in fields.rows_mut().take(count) {
                dispatch!(Level::new(), simd => apply_sigmoid(simd, fields));
                means.extend(fields.iter().flat_map(|lanes| lanes.0).take(hidden));
            }
        }
        Ok(means)
    }

    /// The rows of each step of a fit at this `rate`, until it is cancelled.
    fn batches<'a>(
        &self,
        rows: usize,
        rate: f32,
        epochs: usize,
        cancel: &'a Cancel,
    ) -> Result<impl Iterator<Item = Range<usize>> + use<'a>> {
        require(rate >= 0.0 && rate.is_finite(), "learning-rate", "must be a finite number, 0 or more")?;
        let all = std::iter::repeat_n(ranges(rows, self.chains.len()), epochs).flatten();
        Ok(all.take_while(|_| !cancel.is_requested()))
    }

    fn step(&mut self, rows: GradedRows, rate: f32) {
        Replica::sweep_all(&self.machine, &mut self.chains, &self.units);
        self.gradient.ascend(&mut self.machine, rows, &mut self.chains, rate);
    }
}

fn check_memory(visible: usize, hidden: usize, batch: usize) -> Result<()> {
    let [wide, high, chains] = [visible, hidden, batch].map(|size| size as f64 + LANES as f64);
    // The weights are held in both directions. Each chain has its fields, a row, and its random numbers.
    let bytes = 8.0 * wide * high + 12.0 * chains * (wide + high + 50.0);
    require_memory(bytes as usize, format!("{visible} × {hidden} weights and {batch} chains"))?;
    let is_indexed = u32::try_from(visible.max(hidden).max(2 * batch)).is_ok();
    require(is_indexed, "batch", "and the units must each be fewer than 2³¹")
}

fn ranges(rows: usize, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    (0..rows).step_by(size).map(move |first| first..rows.min(first + size))
}

/// The place of the first value that is not from 0 to 1.
fn first_outside(values: &[f32]) -> Option<usize> {
    let is_outside = |value: &f32| !((0.0 <= *value) & (*value <= 1.0));
    // Without a branch for each value, the usual case becomes vector code.
    let has_any = values.iter().fold(false, |any, value| any | is_outside(value));
    has_any.then(|| values.iter().position(is_outside)).flatten()
}

fn outside_error(row: usize, column: usize, value: f32) -> Error {
    let (row, column) = (row + 1, column + 1);
    Error::State(format!("row {row}, column {column} is {value}; scale the values to lie from 0 to 1"))
}

fn count_dense_rows(rows: &[f32], width: usize) -> Result<usize> {
    if rows.is_empty() || !rows.len().is_multiple_of(width) {
        return Err(Error::State(format!("{} values do not make whole rows of {width}", rows.len())));
    }
    first_outside(rows)
        .map_or(Ok(rows.len() / width), |at| Err(outside_error(at / width, at % width, rows[at])))
}

impl SparseRows<'_> {
    fn count(&self, width: usize) -> Result<usize> {
        let Self { starts, columns, values } = *self;
        let is_row = |ends: &[usize]| {
            columns.get(ends[0]..ends[1]).is_some_and(|row| {
                row.is_sorted_by(|a, b| a < b) && row.last().is_none_or(|&last| (last as usize) < width)
            })
        };
        let spans_all = matches!(*starts, [0, .., end] if end == values.len() && end == columns.len());
        if !(spans_all && starts.windows(2).all(is_row)) {
            return Err(Error::State(format!(
                "sparse rows need starts from 0 to the number of values, and rising columns below {width}"
            )));
        }
        first_outside(values).map_or(Ok(starts.len() - 1), |at| {
            Err(outside_error(
                starts.partition_point(|&start| start <= at) - 1,
                columns[at] as usize,
                values[at],
            ))
        })
    }
}

fn dense_batch<'a>(
    rows: &'a [f32],
    width: usize,
    range: Range<usize>,
    listed: &'a mut Vec<u64>,
) -> GradedRows<'a> {
    let values = &rows[range.start * width..range.end * width];
    dispatch!(Level::new(), simd => list_nonzero(simd, values, width, listed));
    GradedRows { listed, values }
}

#[simd]
fn list_nonzero<S: Simd>(simd: S, rows: &[f32], width: usize, listed: &mut Vec<u64>) {
    listed.clear();
    for values in rows.chunks(width).flat_map(|row| row.chunks(64)) {
        let (vectors, rest) = values.as_chunks::<LANES>();
        let mut word = rest.iter().rev().fold(0, |word, &value| word << 1 | u64::from(value != 0.0));
        for vector in vectors.iter().rev() {
            word = word << LANES | f32x16::load_array_ref(simd, vector).simd_gt(0.0).to_bitmask();
        }
        listed.push(word);
    }
}

#[simd]
fn apply_sigmoid<S: Simd>(simd: S, fields: &mut [Lanes]) {
    for field in fields {
        field.store(sigmoid(field.load(simd)));
    }
}

//! A restricted Boltzmann machine, trained by persistent contrastive divergence (Tieleman, 2008).

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use rand::RngExt;

use super::bits;
use super::engine::vector::{Entry, LANES, Lanes, add_rows_to_each, at, sigmoid};
use super::engine::{Chain, GibbsSampler, Machine, RestrictedGradient};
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
    sampler: GibbsSampler,
    chains: Vec<Chain>,
    batch: RowBuffers,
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
            gradient: RestrictedGradient::new(&machine, 2 * batch),
            sampler: GibbsSampler::new(seed.child(1)),
            chains: vec![Chain::new(&machine); batch],
            batch: RowBuffers::default(),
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
        self.chains.iter().flat_map(|chain| {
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
        let count = count_dense_rows(rows, width)?;
        self.fit_rows(count, &dense_entries(rows, width), learning_rate, epochs, cancel)
    }

    /// [`fit`](Self::fit) for sparse rows. It gives the same machine.
    pub fn fit_sparse(
        &mut self,
        rows: SparseRows<'_>,
        learning_rate: f32,
        epochs: usize,
        cancel: &Cancel,
    ) -> Result<()> {
        let count = rows.count(self.machine.sizes[VISIBLE])?;
        let entries = |row: usize, entries: &mut Vec<Entry>| {
            let listed =
                (rows.starts[row]..rows.starts[row + 1]).map(|at| (rows.columns[at], rows.values[at]));
            entries.extend(listed.filter(|entry| entry.1 != 0.0));
        };
        self.fit_rows(count, &entries, learning_rate, epochs, cancel)
    }

    /// For each row, the probability that each hidden unit is on.
    pub fn transform(&self, rows: &[f32]) -> Result<Vec<f32>> {
        let [width, hidden] = self.machine.sizes;
        let (mut batch, mut means) = (RowBuffers::default(), Vec::new());
        for range in batches(count_dense_rows(rows, width)?, TRANSFORMED_TOGETHER) {
            for (_, fields) in batch.load(&self.machine, range, &dense_entries(rows, width)) {
                dispatch!(Level::new(), simd => apply_sigmoid(simd, fields));
                means.extend(fields.iter().flat_map(|lanes| lanes.0).take(hidden));
            }
        }
        Ok(means)
    }

    fn fit_rows(
        &mut self,
        count: usize,
        rows: RowEntries,
        rate: f32,
        epochs: usize,
        cancel: &Cancel,
    ) -> Result<()> {
        require(rate >= 0.0 && rate.is_finite(), "learning-rate", "must be a finite number, 0 or more")?;
        let Self { machine, units, gradient, sampler, chains, batch } = self;
        let ranges = std::iter::repeat_n(batches(count, chains.len()), epochs).flatten();
        for range in ranges.take_while(|_| !cancel.is_requested()) {
            let (row_share, chain_share) = (1.0 / range.len() as f32, -1.0 / chains.len() as f32);
            let mut loaded = Vec::with_capacity(range.len());
            for (entries, fields) in batch.load(machine, range, rows) {
                gradient.add_hidden(machine, fields, row_share);
                loaded.push(entries);
            }
            sampler.sweep_all(machine, chains, units);
            for chain in chains.iter_mut() {
                gradient.add_hidden(machine, sampler.fields(machine, chain, HIDDEN), chain_share);
            }
            gradient.apply(machine, &mut loaded, chains, rate);
        }
        Ok(())
    }
}

fn check_memory(visible: usize, hidden: usize, batch: usize) -> Result<()> {
    let [wide, high, chains] = [visible, hidden, batch].map(|size| size as f64 + LANES as f64);
    // The weights are held in both directions. Each chain has its fields and a list of its units that are on.
    let bytes = 8.0 * wide * high + 12.0 * chains * (wide + high);
    require_memory(bytes as usize, format!("{visible} × {hidden} weights and {batch} chains"))?;
    let is_indexed = u32::try_from(visible.max(hidden).max(2 * batch)).is_ok();
    require(is_indexed, "batch", "and the units must each be fewer than 2³¹")
}

fn batches(rows: usize, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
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

/// Appends the values of a row that are not 0, with their columns.
type RowEntries<'a> = &'a dyn Fn(usize, &mut Vec<Entry>);

fn dense_entries(rows: &[f32], width: usize) -> impl Fn(usize, &mut Vec<Entry>) + '_ {
    move |row, entries| dispatch!(Level::new(), simd => push_nonzero(simd, &rows[row * width..][..width], entries))
}

/// Buffers for some rows.
#[derive(Default)]
struct RowBuffers(Vec<(Vec<Entry>, Vec<Lanes>)>);

impl RowBuffers {
    /// Each row's non-zero values, and the fields that they put on the hidden units.
    fn load(
        &mut self,
        machine: &Machine,
        range: Range<usize>,
        rows: RowEntries,
    ) -> impl Iterator<Item = (&[Entry], &mut [Lanes])> + use<'_> {
        self.0.resize(range.len(), Default::default());
        for ((entries, fields), row) in self.0.iter_mut().zip(range) {
            entries.clear();
            rows(row, entries);
            fields.clone_from(&machine.biases[HIDDEN]);
        }
        let mut jobs: Vec<_> =
            self.0.iter_mut().map(|(entries, fields)| (&mut fields[..], &entries[..])).collect();
        if let Some(weights) = &machine.blocks[VISIBLE][HIDDEN] {
            dispatch!(Level::new(), simd => add_rows_to_each(simd, &mut jobs, weights));
        }
        jobs.into_iter().map(|(fields, entries)| (entries, fields))
    }
}

#[simd]
fn push_nonzero<S: Simd>(_: S, row: &[f32], entries: &mut Vec<Entry>) {
    for (first, values) in (0..).step_by(64).zip(row.chunks(64)) {
        let word = values.iter().zip(0..).fold(0, |word, (&value, at)| word | u64::from(value != 0.0) << at);
        entries.extend(bits::ones_in(word).map(|at| (first + at as u32, values[at])));
    }
}

#[simd]
fn apply_sigmoid<S: Simd>(simd: S, fields: &mut [Lanes]) {
    for field in fields {
        field.store(sigmoid(field.load(simd)));
    }
}

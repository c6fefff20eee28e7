//! A restricted Boltzmann machine that is trained a batch at a time, on values from 0 to 1.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use rand::RngExt;

use super::bits;
use super::data::check_size;
use super::engine::vector::{Entry, Lanes, add_rows_to_each, sigmoid};
use super::engine::{Chain, Machine, Pace, Sampler, Update};
use super::graph::{HIDDEN, VISIBLE};
use super::shape::{Labels, Shape};
use crate::error::require;
use crate::{Cancel, Error, Legend, Names, Network, Result, Role, Seed, Values};

const TRANSFORMED_TOGETHER: usize = 100;

/// A restricted machine with its persistent chains, for callers who drive the training themselves.
///
/// It follows the plain rule of persistent contrastive divergence, with no penalty and a fixed rate.
/// Rows are given end to end, and each value is the probability that its unit is on.
/// [`train`](super::train) is the better way to a good model.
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
    shape: Shape,
    machine: Machine,
    update: Update,
    sampler: Sampler,
    chains: Vec<Chain>,
    batch: Batch,
}

impl Rbm {
    /// A machine with small random weights, and one chain for each row of a `batch`.
    pub fn new(visible: usize, hidden: usize, batch: usize, seed: Seed) -> Result<Self> {
        check_size(visible.saturating_add(hidden))?;
        require(visible > 0 && hidden > 0, "hidden", "and the visible units must each be 1 or more")?;
        require((1..=1_000_000).contains(&batch), "batch", "must be from 1 to a million")?;
        let (width, size, mut stream) = (visible, visible + hidden, seed.child(0).stream());
        let roles = (0..size).map(|unit| if unit < width { Role::Visible } else { Role::Hidden }).collect();
        let (names, legend) = (Names::numbered(1, size), Legend::default());
        let labels = Labels { names, roles, values: Values::Binary, temperature: 1.0, legend };
        let shape = Shape::new(labels, (width..size).flat_map(|j| (0..width).map(move |i| (i, j))))?;
        let mut parameters = vec![0.0; shape.graph.slots()];
        // This spread gives the customary standard deviation of 0.01.
        parameters.extend((0..visible * hidden).map(|_| f64::from(stream.random_range(-0.0173f32..0.0173))));
        let machine = Machine::new(&shape.graph, &parameters);
        let (update, chains) =
            (Update::new(&shape.graph, &machine, false), vec![Chain::new(&machine); batch]);
        Ok(Self {
            shape,
            machine,
            update,
            sampler: Sampler::new(seed.child(1)),
            chains,
            batch: Batch::default(),
        })
    }

    /// The weights, with a row for each hidden unit; the visible biases; and the hidden biases.
    pub fn parts(&self) -> [Vec<f32>; 3] {
        let graph = &self.shape.graph;
        let parameters = self.machine.parameters(graph);
        let ranges = [graph.slots()..parameters.len(), graph.layer(VISIBLE), graph.layer(HIDDEN)];
        ranges.map(|range| parameters[range].iter().map(|&value| value as f32).collect())
    }

    /// Whether each hidden unit is on, chain after chain.
    pub fn hidden_states(&self) -> impl Iterator<Item = bool> + '_ {
        let hidden = self.shape.graph.layer(HIDDEN);
        self.chains.iter().flat_map(move |chain| hidden.clone().map(|slot| bits::get(&chain.state, slot)))
    }

    /// The same machine as a network, which can be scored, sampled and saved.
    pub fn network(&self) -> Result<Network> {
        self.shape.network(&self.machine.parameters(&self.shape.graph))
    }

    /// Makes `epochs` passes over the rows, in order and a batch at a time, unless cancelled.
    pub fn fit(&mut self, rows: &[f32], learning_rate: f32, epochs: usize, cancel: &Cancel) -> Result<()> {
        self.check(rows, learning_rate)?;
        let batches = rows.chunks(self.chains.len() * self.machine.sizes[VISIBLE]);
        for batch in std::iter::repeat_n(batches, epochs).flatten().take_while(|_| !cancel.is_requested()) {
            self.step(batch, learning_rate);
        }
        Ok(())
    }

    /// For each row, the probability that each hidden unit is on.
    pub fn transform(&self, rows: &[f32]) -> Result<Vec<f32>> {
        self.check(rows, 0.0)?;
        let (mut batch, mut means) = (Batch::default(), Vec::new());
        for rows in rows.chunks(TRANSFORMED_TOGETHER * self.machine.sizes[VISIBLE]) {
            for (_, fields) in batch.load(&self.machine, rows) {
                dispatch!(Level::new(), simd => squash(simd, fields));
                means.extend(fields.iter().flat_map(|lanes| lanes.0).take(self.machine.sizes[HIDDEN]));
            }
        }
        Ok(means)
    }

    fn check(&self, rows: &[f32], learning_rate: f32) -> Result<()> {
        require((0.0..=1e6).contains(&learning_rate), "learning-rate", "must be from 0 to a million")?;
        let width = self.machine.sizes[VISIBLE];
        if rows.is_empty() || !rows.len().is_multiple_of(width) {
            return Err(Error::State(format!("{} values do not make whole rows of {width}", rows.len())));
        }
        let is_odd = |value: &f32| !((0.0 <= *value) & (*value <= 1.0));
        // Without a branch for each value, the usual case becomes vector code.
        let has_odd = rows.iter().fold(false, |any, value| any | is_odd(value));
        let Some(odd) = has_odd.then(|| rows.iter().position(is_odd)).flatten() else { return Ok(()) };
        let (row, column, value) = (odd / width + 1, odd % width + 1, rows[odd]);
        Err(Error::State(format!(
            "row {row}, column {column} is {value}; scale the values to lie from 0 to 1"
        )))
    }

    fn step(&mut self, rows: &[f32], rate: f32) {
        let Self { machine, update, sampler, chains, batch, .. } = self;
        let count = rows.len() / machine.sizes[VISIBLE];
        let shares = [count, chains.len()].map(|n| 1.0 / n as f32);
        update.begin(machine, count + chains.len());
        batch.load(machine, rows).for_each(|(entries, fields)| update.add_graded(entries, fields, shares[0]));
        sampler.sweep_all(machine, chains, &self.shape.graph.units);
        for chain in chains {
            update.add(sampler, machine, chain, -shares[1]);
        }
        update.apply(machine, Pace { rate, l1: 0.0, l2: 0.0 });
    }
}

/// Room for some rows.
#[derive(Default)]
struct Batch(Vec<(Vec<Entry>, Vec<Lanes>)>);

impl Batch {
    /// Each row's non-zero values, and the fields that they put on the hidden units.
    fn load(
        &mut self,
        machine: &Machine,
        rows: &[f32],
    ) -> impl Iterator<Item = (&[Entry], &mut [Lanes])> + use<'_> {
        let rows = rows.chunks_exact(machine.sizes[VISIBLE]);
        self.0.resize(rows.len(), Default::default());
        for ((entries, fields), row) in self.0.iter_mut().zip(rows) {
            dispatch!(Level::new(), simd => list(simd, row, entries));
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
fn list<S: Simd>(_: S, row: &[f32], entries: &mut Vec<Entry>) {
    entries.clear();
    for (first, values) in (0..).step_by(64).zip(row.chunks(64)) {
        let word = values.iter().zip(0..).fold(0, |word, (&value, at)| word | u64::from(value != 0.0) << at);
        entries.extend(bits::ones_in(word).map(|at| (first + at as u32, values[at])));
    }
}

#[simd]
fn squash<S: Simd>(simd: S, fields: &mut [Lanes]) {
    for field in fields {
        field.store(sigmoid(field.load(simd)));
    }
}

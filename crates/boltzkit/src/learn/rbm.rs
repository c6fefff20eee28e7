//! A restricted Boltzmann machine that is trained a batch at a time, on values from 0 to 1.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use rand::RngExt;

use super::bits;
use super::data::check_size;
use super::engine::vector::{Entry, Lanes, add_rows, at, sigmoid};
use super::engine::{Chain, Machine, Pace, Sampler, Update};
use super::graph::{HIDDEN, VISIBLE};
use super::shape::{Labels, Shape};
use crate::error::require;
use crate::{Cancel, Error, Legend, Names, Network, Result, Role, Seed, Values};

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
}

impl Rbm {
    /// A machine with small random weights, and one chain for each row of a `batch`.
    pub fn new(visible: usize, hidden: usize, batch: usize, seed: Seed) -> Result<Self> {
        check_size(visible.saturating_add(hidden))?;
        let mut stream = seed.child(0).stream();
        // This spread gives the customary standard deviation of 0.01.
        let weights: Vec<f32> = (0..visible * hidden).map(|_| stream.random_range(-0.0173..0.0173)).collect();
        Self::from_parts(&weights, &vec![0.0; visible], &vec![0.0; hidden], batch, seed)
    }

    /// A machine with these biases, and with a row of `weights` for each hidden unit.
    pub fn from_parts(
        weights: &[f32],
        visible: &[f32],
        hidden: &[f32],
        batch: usize,
        seed: Seed,
    ) -> Result<Self> {
        let (width, size) = (visible.len(), visible.len() + hidden.len());
        require(width > 0 && !hidden.is_empty(), "hidden", "and the visible units must each be 1 or more")?;
        require((1..=1_000_000).contains(&batch), "batch", "must be from 1 to a million")?;
        if weights.len() != width * hidden.len()
            || !weights.iter().chain(visible).chain(hidden).all(|x| x.is_finite())
        {
            return Err(Error::Model("give a finite weight for each hidden and each visible unit".into()));
        }
        let roles = (0..size).map(|unit| if unit < width { Role::Visible } else { Role::Hidden }).collect();
        let (names, legend) = (Names::numbered(1, size), Legend::default());
        let labels = Labels { names, roles, values: Values::Binary, temperature: 1.0, legend };
        let shape = Shape::new(labels, (width..size).flat_map(|j| (0..width).map(move |i| (i, j))))?;
        let mut parameters = vec![0.0; shape.graph.slots()];
        shape
            .slots()
            .iter()
            .zip(visible.iter().chain(hidden))
            .for_each(|(&slot, &bias)| parameters[slot] = bias.into());
        parameters.extend(weights.iter().map(|&weight| f64::from(weight)));
        let machine = Machine::new(&shape.graph, &parameters);
        let (update, chains) =
            (Update::new(&shape.graph, &machine, false), vec![Chain::new(&machine); batch]);
        Ok(Self { shape, machine, update, sampler: Sampler::new(seed.child(1)), chains })
    }

    /// The weights, the visible biases and the hidden biases, as [`from_parts`](Self::from_parts) takes them.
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

    /// Makes one step on all these rows, going on with the same chains.
    pub fn partial_fit(&mut self, rows: &[f32], learning_rate: f32) -> Result<()> {
        self.check(rows, learning_rate).map(|()| self.step(rows, learning_rate))
    }

    /// For each row, the probability that each hidden unit is on.
    pub fn transform(&self, rows: &[f32]) -> Result<Vec<f32>> {
        self.check(rows, 0.0)?;
        let (mut entries, mut fields, mut means) = (Vec::new(), Vec::new(), Vec::new());
        for row in rows.chunks_exact(self.machine.sizes[VISIBLE]) {
            hidden_fields(&self.machine, row, &mut entries, &mut fields);
            dispatch!(Level::new(), simd => squash(simd, &mut fields));
            means.extend(fields.iter().flat_map(|lanes| lanes.0).take(self.machine.sizes[HIDDEN]));
        }
        Ok(means)
    }

    /// For each row, the visible units after one step of Gibbs sampling through the hidden ones.
    pub fn gibbs(&mut self, rows: &[f32]) -> Result<Vec<bool>> {
        let (graph, mut chain, mut visible) = (&self.shape.graph, Chain::new(&self.machine), Vec::new());
        for means in self.transform(rows)?.chunks_exact(graph.sizes[HIDDEN]) {
            for (slot, &mean) in graph.layer(HIDDEN).zip(means) {
                bits::set(&mut chain.state, slot, self.sampler.stream.random::<f32>() < mean);
            }
            self.sampler.redraw(&self.machine, &mut chain, VISIBLE, &graph.units, 1.0);
            visible.extend(graph.layer(VISIBLE).map(|slot| bits::get(&chain.state, slot)));
        }
        Ok(visible)
    }

    /// For each row, minus its free energy: its log-likelihood plus log Z.
    pub fn log_weights(&self, rows: &[f32]) -> Result<Vec<f64>> {
        self.check(rows, 0.0)?;
        let (machine, mut entries, mut fields) = (&self.machine, Vec::new(), Vec::new());
        let log_weight = |row| {
            hidden_fields(machine, row, &mut entries, &mut fields);
            let own =
                entries.iter().map(|&(unit, value)| value * at(&machine.biases[VISIBLE], unit as usize));
            let fields = (0..machine.sizes[HIDDEN]).map(|unit| at(&fields, unit));
            own.chain(fields.map(|x| x.max(0.0) + libm::log1pf(libm::expf(-x.abs())))).map(f64::from).sum()
        };
        Ok(rows.chunks_exact(machine.sizes[VISIBLE]).map(log_weight).collect())
    }

    fn check(&self, rows: &[f32], learning_rate: f32) -> Result<()> {
        require((0.0..=1e6).contains(&learning_rate), "learning-rate", "must be from 0 to a million")?;
        let width = self.machine.sizes[VISIBLE];
        if rows.is_empty() || !rows.len().is_multiple_of(width) {
            return Err(Error::State(format!("{} values do not make whole rows of {width}", rows.len())));
        }
        let Some(odd) = rows.iter().position(|value| !(0.0..=1.0).contains(value)) else { return Ok(()) };
        let (row, column, value) = (odd / width + 1, odd % width + 1, rows[odd]);
        Err(Error::State(format!(
            "row {row}, column {column} is {value}; scale the values to lie from 0 to 1"
        )))
    }

    fn step(&mut self, rows: &[f32], rate: f32) {
        let Self { machine, update, sampler, chains, .. } = self;
        let rows = rows.chunks_exact(machine.sizes[VISIBLE]);
        let (shares, mut entries, mut fields) =
            ([rows.len(), chains.len()].map(|n| 1.0 / n as f32), Vec::new(), Vec::new());
        update.begin(machine, rows.len() + chains.len());
        for row in rows {
            hidden_fields(machine, row, &mut entries, &mut fields);
            update.add_graded(&entries, &fields, shares[0]);
        }
        sampler.sweep_all(machine, chains, &self.shape.graph.units);
        for chain in chains {
            update.add(sampler, machine, chain, -shares[1]);
        }
        update.apply(machine, Pace { rate, l1: 0.0, l2: 0.0 });
    }
}

/// Writes the row's non-zero values, and the fields that they put on the hidden units.
fn hidden_fields(machine: &Machine, row: &[f32], entries: &mut Vec<Entry>, fields: &mut Vec<Lanes>) {
    entries.clear();
    entries.extend((0..).zip(row.iter().copied()).filter(|entry| entry.1 != 0.0));
    fields.clone_from(&machine.biases[HIDDEN]);
    if let Some(weights) = &machine.blocks[VISIBLE][HIDDEN] {
        dispatch!(Level::new(), simd => add_rows(simd, fields, weights, entries));
    }
}

#[simd]
fn squash<S: Simd>(simd: S, fields: &mut [Lanes]) {
    for field in fields {
        field.store(sigmoid(field.load(simd)));
    }
}

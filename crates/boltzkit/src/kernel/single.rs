//! One replica with vectors across its spins: fields are stored, and a flip adds its row.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::lane::{Lane, load, splat};
use super::precision::Precision;
use super::thresholds::{LONGEST_STRETCH, ThresholdTable};
use super::{Kernel, Replicas, Rule, unpack};
use crate::{Network, Stage, Stream};

/// Rounded fields are summed afresh after this many flips for each unit.
const FLIPS_BETWEEN_REFRESHES: usize = 32;

/// A nominal second-level cache. The rows of a larger matrix arrive half as fast.
const CACHE_BYTES: usize = 1 << 20;

/// Rows are added to the fields this many at a time, which saves most of the loads and stores.
const GROUP: usize = 4;

/// How the rows are held, with the nominal cycles of a sweep.
#[derive(Debug, Clone, Copy)]
pub(super) enum Storage {
    Matrix(u64),
    Lists(u64),
}

/// Weights are stored as `W`, and fields as `F`.
pub(super) struct Single<W, F> {
    size: usize,
    /// The length of a row: the size, padded with zeros to whole vectors.
    stride: usize,
    /// Empty if the rows are lists.
    weights: Vec<W>,
    lists: Option<AdjacencyLists<W>>,
    biases: Vec<F>,
    /// Whether a group's weights can be summed before they are widened.
    sums_fit_weights: bool,
    precision: Precision,
    rule: Rule,
    offset: f64,
    cost: u64,
}

struct AdjacencyLists<W> {
    starts: Vec<usize>,
    entries: Vec<(u32, W)>,
}

#[inline(always)]
fn widen<W, F: From<W>>(weight: W) -> F {
    weight.into()
}

pub(super) fn list_cost(network: &Network, acceptance: f64) -> u64 {
    let flips = 50.0 * network.len() as f64 + 3.0 * network.link_count() as f64;
    (network.len() as f64 * 0.5 + acceptance * flips) as u64 + 50
}

pub(super) fn matrix_cost(size: usize, precision: &Precision, acceptance: f64) -> u64 {
    let row_bytes = size * precision.width.bytes().max(2);
    let is_cached = size * size * precision.weight_width().bytes() <= CACHE_BYTES;
    let per_flip = 70.0 + row_bytes as f64 / if is_cached { 32.0 } else { 16.0 };
    (size as f64 * (0.5 + acceptance * per_flip)) as u64 + 50
}

impl<W: Lane, F: Lane + From<W>> Single<W, F> {
    pub fn new(network: &Network, precision: &Precision, rule: Rule, storage: Storage) -> Self {
        let (size, per_step) = (network.len(), 1.0 / precision.step);
        let stride = size.next_multiple_of(F::LANES);
        let (Storage::Matrix(cost) | Storage::Lists(cost)) = storage;
        let lists = matches!(storage, Storage::Lists(_)).then(|| {
            let mut lists =
                AdjacencyLists { starts: vec![0], entries: Vec::with_capacity(2 * network.link_count()) };
            for unit in 0..size {
                let entry = |(other, weight): (usize, f64)| (other as u32, W::nearest(weight * per_step));
                lists.entries.extend(network.row(unit).iter().map(entry));
                lists.starts.push(lists.entries.len());
            }
            lists
        });
        let mut weights = vec![W::from(0); if lists.is_some() { 0 } else { size * stride }];
        for (unit, target) in weights.chunks_mut(stride.max(1)).enumerate() {
            let row = network.row(unit);
            for (&other, weight) in row.columns.iter().zip(row.weights) {
                target[other as usize] = W::nearest(weight * per_step);
            }
        }
        let mut biases: Vec<F> =
            network.thresholds().iter().map(|value| F::nearest(-value * per_step)).collect();
        biases.resize(stride, F::nearest(0.0));
        let sums_fit_weights = precision.whole_weights.is_some_and(|weight| weight * GROUP as f64 <= 127.0);
        Self {
            size,
            stride,
            weights,
            lists,
            biases,
            sums_fit_weights,
            precision: *precision,
            rule,
            offset: network.offset(),
            cost,
        }
    }

    #[inline(always)]
    fn row(&self, unit: usize) -> &[W] {
        &self.weights[unit * self.stride..][..self.stride]
    }

    /// One vector of a unit's weights, from column `first`.
    #[inline(always)]
    fn weights_at<S: Simd>(&self, simd: S, unit: usize, first: usize) -> F::Vector<S> {
        let weights = &self.weights[unit * self.stride + first..][..F::LANES];
        let mut wide = F::Row::default();
        for (wide, &weight) in wide.as_mut().iter_mut().zip(weights) {
            *wide = widen(weight);
        }
        load(simd, wide.as_ref())
    }

    #[inline(always)]
    fn add_row(&self, unit: usize, factor: F, fields: &mut [F]) {
        if let Some(AdjacencyLists { starts, entries }) = &self.lists {
            for &(other, weight) in &entries[starts[unit]..starts[unit + 1]] {
                fields[other as usize] = fields[other as usize].add_wrapping(factor * widen(weight));
            }
            return;
        }
        for (field, &weight) in fields.iter_mut().zip(self.row(unit)) {
            *field = field.add_wrapping(factor * widen(weight));
        }
    }

    #[inline(always)]
    fn add_rows(&self, [a, b, c, d]: [usize; GROUP], factor: F, fields: &mut [F]) {
        let columns = fields.iter_mut().zip(self.row(a)).zip(self.row(b)).zip(self.row(c)).zip(self.row(d));
        if self.sums_fit_weights {
            for ((((field, &a), &b), &c), &d) in columns {
                *field = field.add_wrapping(factor.mul_wrapping(widen(a + b + c + d)));
            }
        } else {
            for ((((field, &a), &b), &c), &d) in columns {
                let sum = (widen::<W, F>(a) + widen(b)).add_wrapping(widen::<W, F>(c) + widen(d));
                *field = field.add_wrapping(factor.mul_wrapping(sum));
            }
        }
    }
}

impl<W: Lane, F: Lane + From<W>> Kernel for Single<W, F> {
    fn name(&self) -> String {
        format!("{} {}", if self.lists.is_some() { "single" } else { "dense" }, W::NAME)
    }

    fn lanes(&self) -> usize {
        1
    }

    fn sweep_cost(&self) -> u64 {
        self.cost
    }

    fn energy_error(&self) -> f64 {
        self.precision.energy_error
    }

    fn replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_> {
        let mut spins: Vec<F> = unpack(start, 0).into_iter().map(<F as From<i8>>::from).collect();
        spins.resize(self.stride, F::nearest(0.0));
        let fields = self.biases.clone();
        let mut replica =
            Replica { kernel: self, spins, fields, flips: 0, noise: ThresholdTable::new(stream, self.rule) };
        dispatch!(Level::new(), simd => refresh(simd, &mut replica));
        Box::new(replica)
    }
}

struct Replica<'a, W, F> {
    kernel: &'a Single<W, F>,
    spins: Vec<F>,
    fields: Vec<F>,
    flips: usize,
    noise: ThresholdTable<F>,
}

impl<W: Lane, F: Lane + From<W>> Replicas for Replica<'_, W, F> {
    fn advance(&mut self, stage: Stage, sweeps: u64) {
        dispatch!(Level::new(), simd => advance(simd, self, stage.temperature, sweeps));
    }

    fn temper(&mut self, ratios: &[f64]) -> bool {
        self.noise.temper(ratios)
    }

    fn measure(&mut self, energies: &mut [f64]) {
        let units = self.spins.iter().zip(&self.fields).zip(&self.kernel.biases);
        let total: f64 =
            units.map(|((&spin, &field), &bias)| spin.into() * (field.into() + bias.into())).sum();
        energies[0] = self.kernel.offset - total * self.kernel.precision.step / 2.0;
    }

    fn export(&mut self, packed: &mut [u64]) {
        for (word, &spin) in packed.iter_mut().zip(&self.spins) {
            *word = u64::from(spin.into() > 0.0);
        }
    }
}

#[simd]
fn refresh<S: Simd, W: Lane, F: Lane + From<W>>(_: S, replica: &mut Replica<'_, W, F>) {
    replica.flips = 0;
    replica.fields.copy_from_slice(&replica.kernel.biases);
    for unit in 0..replica.kernel.size {
        replica.kernel.add_row(unit, replica.spins[unit], &mut replica.fields);
    }
}

#[simd]
fn advance<S: Simd, W: Lane, F: Lane + From<W>>(
    simd: S,
    replica: &mut Replica<'_, W, F>,
    temperature: f64,
    sweeps: u64,
) {
    let kernel = replica.kernel;
    replica.noise.set_temperature(temperature, kernel.precision.step);
    let (mut fell, mut rose) = (PendingFlips::default(), PendingFlips::default());
    let two = F::nearest(2.0);
    for _ in 0..sweeps {
        let mut draws = replica.noise.draws();
        for first in (0..kernel.size).step_by(F::LANES) {
            if first % (LONGEST_STRETCH * F::LANES) == 0 {
                draws.prepare(LONGEST_STRETCH.min((kernel.stride - first) / F::LANES));
            }
            let thresholds = load(simd, draws.next());
            // A unit's turn comes once, so the spins that are still waiting stay as loaded.
            let spins = load(simd, &replica.spins[first..]);
            let mut change = splat(simd, F::nearest(0.0));
            for &unit in rose.units() {
                change += kernel.weights_at(simd, unit, first);
            }
            for &unit in fell.units() {
                change -= kernel.weights_at(simd, unit, first);
            }
            let mut fields = load(simd, &replica.fields[first..]) + change + change;
            let mut waiting = (1u64 << F::LANES.min(kernel.size - first)) - 1;
            loop {
                let accepted = waiting & !(spins * fields).simd_gt(thresholds).to_bitmask();
                if accepted == 0 {
                    break;
                }
                let lane = accepted.trailing_zeros() as usize;
                waiting &= u64::MAX << (lane + 1);
                let (unit, spin) = (first + lane, -replica.spins[first + lane]);
                replica.spins[unit] = spin;
                replica.flips += 1;
                if kernel.lists.is_some() {
                    kernel.add_row(unit, spin * two, &mut replica.fields);
                    fields = load(simd, &replica.fields[first..]);
                    continue;
                }
                fields += kernel.weights_at(simd, unit, first) * splat(simd, spin * two);
                let pending = if spin > F::nearest(0.0) { &mut rose } else { &mut fell };
                if let Some(units) = pending.push(unit) {
                    kernel.add_rows(units, spin * two, &mut replica.fields);
                }
            }
        }
    }
    for (pending, factor) in [(rose, two), (fell, -two)] {
        for &unit in pending.units() {
            kernel.add_row(unit, factor, &mut replica.fields);
        }
    }
    if kernel.precision.whole_weights.is_none() && replica.flips > FLIPS_BETWEEN_REFRESHES * kernel.size {
        refresh(simd, replica);
    }
}

/// Units that flipped the same way, and whose rows are not yet in the stored fields.
#[derive(Default)]
struct PendingFlips {
    units: [usize; GROUP],
    count: usize,
}

impl PendingFlips {
    #[inline(always)]
    fn units(&self) -> &[usize] {
        &self.units[..self.count]
    }

    /// Adds a unit, and hands over the group when it is full.
    #[inline(always)]
    fn push(&mut self, unit: usize) -> Option<[usize; GROUP]> {
        self.units[self.count] = unit;
        self.count = (self.count + 1) % GROUP;
        (self.count == 0).then_some(self.units)
    }
}

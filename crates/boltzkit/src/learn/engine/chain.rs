//! Gibbs sampling. A chain keeps its fields, so a sweep costs little more than its flips.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;
use rand::RngExt;

use super::Machine;
use super::vector::{Entry, LANES, Lanes, Matrix, add_chosen_rows, add_rows, at, choose, exp};
use crate::learn::bits;
use crate::learn::graph::{HIDDEN, VISIBLE};
use crate::vector::Generator;
use crate::{Seed, Stream};

/// Fields are summed afresh this often, before rounding errors can build up.
const OLDEST_FIELDS: u32 = 200;
/// A sweep tries one exchange for this many units that are on.
const UNITS_PER_EXCHANGE: usize = 8;
/// More chains than this share the weights no better, and their fields leave the cache.
const SWEPT_TOGETHER: usize = 128;

#[derive(Debug, Clone)]
pub(in crate::learn) struct Chain {
    /// May be changed at will.
    pub state: Vec<u64>,
    layers: [Fields; 2],
}

/// The fields on one layer, and the state and machine that they were summed for.
#[derive(Debug, Clone)]
struct Fields {
    values: Vec<Lanes>,
    state: Vec<u64>,
    version: u64,
    age: u32,
}

impl Chain {
    pub fn new(machine: &Machine) -> Self {
        let state = vec![0; machine.words(HIDDEN).end];
        let fields = |size| Fields { values: Lanes::zeros(size), state: state.clone(), version: 0, age: 0 };
        Self { layers: machine.sizes.map(fields), state }
    }

    /// Sets the units that are not `free`.
    pub fn hold(&mut self, on: &[u64], free: &[u64]) {
        for ((word, on), free) in self.state.iter_mut().zip(on).zip(free) {
            *word = *word & free | on & !free;
        }
    }
}

/// A chain with random numbers of its own, so that any thread may sweep it.
pub(in crate::learn) struct Replica {
    pub chain: Chain,
    pub sampler: GibbsSampler,
}

impl Replica {
    /// So many replicas with all their units off.
    pub fn many(machine: &Machine, count: usize, seed: Seed) -> Vec<Self> {
        let replica =
            |index| Self { chain: Chain::new(machine), sampler: GibbsSampler::new(seed.child(index)) };
        (0..count as u64).map(replica).collect()
    }

    /// A sweep of each replica at temperature 1, after the weights have changed.
    pub fn sweep_all(machine: &Machine, replicas: &mut [Self], free: &[u64]) {
        for layer in [VISIBLE, HIDDEN].into_iter().filter(|&layer| machine.sizes[layer] > 0) {
            for replicas in replicas.chunks_mut(SWEPT_TOGETHER) {
                prepare(machine, replicas.iter_mut().map(|replica| &mut replica.chain), layer);
                for Self { chain, sampler } in replicas {
                    sampler.redraw(machine, chain, layer, free, 1.0);
                }
            }
        }
    }
}

#[derive(Debug, Clone)]
pub(in crate::learn) struct GibbsSampler {
    pub stream: Stream,
    noise: Generator,
    level: Level,
    entries: Vec<Entry>,
    odds: Vec<Lanes>,
}

impl GibbsSampler {
    pub fn new(seed: Seed) -> Self {
        let mut stream = seed.stream();
        Self {
            noise: Generator::new(&mut stream),
            stream,
            level: Level::new(),
            entries: Vec::new(),
            odds: Vec::new(),
        }
    }

    /// Redraws the `free` units, the visible ones first, at inverse temperature `beta`.
    pub fn sweep(&mut self, machine: &Machine, chain: &mut Chain, free: &[u64], beta: f32) {
        for layer in [VISIBLE, HIDDEN] {
            self.redraw(machine, chain, layer, free, beta);
        }
    }

    /// Cools the `free` units from the base distribution to temperature 1.
    pub fn anneal(&mut self, machine: &Machine, chain: &mut Chain, free: &[u64], sweeps: usize) {
        (0..=sweeps).for_each(|sweep| self.sweep(machine, chain, free, sweep as f32 / sweeps as f32));
    }

    fn redraw(&mut self, machine: &Machine, chain: &mut Chain, layer: usize, free: &[u64], beta: f32) {
        let free = &free[machine.words(layer)];
        if free.iter().any(|&word| word != 0) {
            dispatch!(self.level, simd => redraw(simd, self, machine, chain, layer, free, beta));
        }
    }

    /// Each unit's log-odds of being on, given the others.
    pub fn fields<'a>(&mut self, machine: &Machine, chain: &'a mut Chain, layer: usize) -> &'a [Lanes] {
        dispatch!(self.level, simd => refresh(simd, &mut self.entries, machine, chain, layer));
        &chain.layers[layer].values
    }

    /// The logarithm of the state's weight in the machine over its weight in the base distribution.
    pub fn log_weight_ratio(&mut self, machine: &Machine, chain: &mut Chain) -> f64 {
        dispatch!(self.level, simd => log_weight_ratio(simd, &mut self.entries, machine, chain)).into()
    }
}

/// Brings a layer's fields up to date, from the changes or from nothing, whichever is quicker.
#[simd]
fn refresh<S: Simd>(simd: S, entries: &mut Vec<Entry>, machine: &Machine, chain: &mut Chain, layer: usize) {
    let (state, fields) = (&chain.state, &mut chain.layers[layer]);
    let (mut on, mut changed) = (0, 0);
    for from in [VISIBLE, HIDDEN] {
        if machine.blocks[from][layer].is_some() {
            for at in machine.words(from) {
                on += state[at].count_ones();
                changed += (state[at] ^ fields.state[at]).count_ones();
            }
        }
    }
    fields.age += 1;
    if fields.version != machine.version || fields.age > OLDEST_FIELDS || changed > on {
        fields.values.copy_from_slice(&machine.biases[layer]);
        fields.state.fill(0);
        (fields.version, fields.age) = (machine.version, 0);
    } else if changed == 0 {
        return;
    }
    for from in [VISIBLE, HIDDEN] {
        let Some(block) = &machine.blocks[from][layer] else { continue };
        entries.clear();
        for (word, at) in machine.words(from).enumerate() {
            let (now, before) = (state[at], std::mem::replace(&mut fields.state[at], state[at]));
            let entry = |bit: usize| ((word * 64 + bit) as u32, (now >> bit & 1) as f32 * 2.0 - 1.0);
            entries.extend(bits::ones_in(now ^ before).map(entry));
        }
        add_rows(simd, &mut fields.values, block, entries);
    }
}

/// Sums a layer's fields afresh for many chains at once, after the weights have changed.
pub(in crate::learn) fn prepare<'a>(
    machine: &Machine,
    chains: impl Iterator<Item = &'a mut Chain>,
    layer: usize,
) {
    let mut chains = Vec::from_iter(chains);
    for Chain { state, layers } in chains.iter_mut() {
        let fields = &mut layers[layer];
        fields.values.copy_from_slice(&machine.biases[layer]);
        fields.state.copy_from_slice(state);
        (fields.version, fields.age) = (machine.version, 0);
    }
    for from in [VISIBLE, HIDDEN] {
        let Some(block) = &machine.blocks[from][layer] else { continue };
        let jobs = chains
            .iter_mut()
            .map(|chain| (&mut chain.layers[layer].values[..], &chain.state[machine.words(from)]));
        let mut jobs = Vec::from_iter(jobs);
        dispatch!(Level::new(), simd => add_chosen_rows(simd, &mut jobs, block, |_, _| 1.0));
    }
}

/// One layer of a chain whose fields are up to date.
struct Layer<'a> {
    state: &'a mut [u64],
    fields: &'a mut [Lanes],
    free: &'a [u64],
    base: &'a [Lanes],
    beta: f32,
}

impl Layer<'_> {
    #[inline(always)]
    fn tempered<S: Simd>(&self, vector: usize, field: f32x16<S>) -> f32x16<S> {
        field * self.beta + self.base[vector].load(field.simd) * (1.0 - self.beta)
    }

    #[inline(always)]
    fn flip<S: Simd>(&mut self, simd: S, links: &Matrix, unit: usize) {
        self.state[unit / 64] ^= 1 << (unit % 64);
        let sign = if bits::get(self.state, unit) { 1.0 } else { -1.0 };
        for (field, weights) in self.fields.iter_mut().zip(links.row(unit)) {
            field.store(weights.load(simd).mul_add(sign, field.load(simd)));
        }
    }

    /// An exchange move (Kawasaki, 1966), which lets a one-hot column change its level in one step.
    ///
    /// Turns off the unit `from`, and turns on one of the free units that are then off, in
    /// proportion to their odds. The number that are on is kept, so detailed balance holds.
    #[inline(always)]
    fn exchange<S: Simd>(&mut self, simd: S, links: &Matrix, from: usize, odds: &mut [Lanes], uniform: f32) {
        let own = at(self.fields, from) * self.beta + at(self.base, from) * (1.0 - self.beta);
        bits::set(self.state, from, false);
        let mut totals = f32x16::splat(simd, 0.0);
        for (vector, (odds, weights)) in odds.iter_mut().zip(links.row(from)).enumerate() {
            let field = self.tempered(vector, self.fields[vector].load(simd) - weights.load(simd));
            let open = bits::sixteen(self.free, vector) & !bits::sixteen(self.state, vector);
            totals += choose(open, exp(field - own), 0.0);
            odds.store(totals);
        }
        bits::set(self.state, from, true);
        let mut left = uniform * totals.reduce_sum();
        for (lane, total) in totals.to_array().into_iter().enumerate() {
            if left < total {
                let to = odds.iter().take_while(|odds| odds.0[lane] <= left).count() * LANES + lane;
                if to != from {
                    self.flip(simd, links, from);
                    self.flip(simd, links, to);
                }
                return;
            }
            left -= total;
        }
    }
}

#[simd]
fn redraw<S: Simd>(
    simd: S,
    sampler: &mut GibbsSampler,
    machine: &Machine,
    chain: &mut Chain,
    layer: usize,
    free: &[u64],
    beta: f32,
) {
    refresh(simd, &mut sampler.entries, machine, chain, layer);
    let (words, kept) = (machine.words(layer), &mut chain.layers[layer]);
    let (state, base) = (&mut chain.state[words.clone()], &machine.base[layer]);
    let mut units = Layer { state, fields: &mut kept.values, free, base, beta };
    let links = machine.blocks[layer][layer].as_ref();
    for vector in 0..units.fields.len() {
        let mut waiting = bits::sixteen(free, vector);
        if waiting == 0 {
            continue;
        }
        let noise = sampler.noise.logistic(simd);
        // Linked units take turns: each flip changes the fields of those that are still waiting.
        loop {
            let wanted = units.tempered(vector, units.fields[vector].load(simd)).simd_gt(noise).to_bitmask();
            let flips = (wanted ^ bits::sixteen(units.state, vector)) & waiting;
            let Some(links) = links.filter(|_| flips != 0) else {
                units.state[vector / 4] ^= flips << (vector % 4 * LANES);
                break;
            };
            units.flip(simd, links, vector * LANES + flips.trailing_zeros() as usize);
            waiting &= !1 << flips.trailing_zeros();
        }
    }
    let Some(links) = links else { return };
    if machine.has_exclusive_pairs[layer] {
        sampler.odds.resize(units.fields.len(), Lanes::default());
        let count =
            units.state.iter().zip(free).map(|(on, free)| (on & free).count_ones() as usize).sum::<usize>();
        for _ in 0..count.div_ceil(UNITS_PER_EXCHANGE).min(4) {
            let mut rank = sampler.stream.random_range(0..count as u32);
            let mut at = 0;
            while let Some(rest) = rank.checked_sub((units.state[at] & free[at]).count_ones()) {
                (rank, at) = (rest, at + 1);
            }
            let word = (0..rank).fold(units.state[at] & free[at], |word, _| word & (word - 1));
            let from = at * 64 + word.trailing_zeros() as usize;
            units.exchange(simd, links, from, &mut sampler.odds, sampler.stream.random());
        }
    }
    kept.state[words].copy_from_slice(units.state);
}

#[simd]
fn log_weight_ratio<S: Simd>(simd: S, entries: &mut Vec<Entry>, machine: &Machine, chain: &mut Chain) -> f32 {
    let mut totals = f32x16::splat(simd, 0.0);
    for layer in [VISIBLE, HIDDEN] {
        if machine.sizes[layer] > 0 {
            refresh(simd, entries, machine, chain, layer);
        }
        let state = &chain.state[machine.words(layer)];
        for (vector, field) in chain.layers[layer].values.iter().enumerate() {
            // The fields of a link's two ends both hold its weight.
            let own = (field.load(simd) + machine.biases[layer][vector].load(simd)) * 0.5;
            totals += choose(bits::sixteen(state, vector), own - machine.base[layer][vector].load(simd), 0.0);
        }
    }
    totals.reduce_sum()
}

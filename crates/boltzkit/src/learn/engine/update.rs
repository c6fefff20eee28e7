//! One step of stochastic gradient ascent, from a batch of samples of the two phases.
//!
//! Units are centred on their means, so that a step in the weights leaves the units' rates alone
//! (Montavon and Müller, 2012).

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;

use super::machine::BLOCKS;
use super::vector::{Entry, LANES, Lanes, Matrix, add_rows, at, at_mut, choose, rough_inverse_root, sigmoid};
use super::{Chain, GibbsSampler, Machine};
use crate::learn::bits;
use crate::learn::graph::{Graph, HIDDEN, VISIBLE};

/// The share of a gradient's mean square that each step renews.
const RENEWAL: f32 = 0.002;
/// Added to each square, so that a parameter with almost no gradient does not race.
const FLOOR: f32 = 1e-6;
/// The share of the way that a hidden centre moves in a step. A power of two multiplies exactly.
const DRIFT: f32 = 1.0 / 64.0;
/// The vectors of weights past which a machine no longer fits in the second cache.
const LARGE: f64 = 8000.0;

#[derive(Debug, Clone, Copy)]
pub(in crate::learn) struct StepFactors {
    pub rate: f32,
    pub l1: f32,
    pub l2: f32,
}

#[derive(Debug, Clone)]
pub(in crate::learn) struct GradientStep {
    /// What each unit is measured from.
    pub centres: [Vec<Lanes>; 2],
    /// Added to the gradients of the visible biases.
    pub prior: Vec<Lanes>,
    pub learns_biases: bool,
    /// The gradients' mean squares, by which steps are divided (RMSProp), for each block and then
    /// for the biases of each layer. Without them a step is the rate times the gradient.
    squares: Option<([Matrix; 3], [Vec<Lanes>; 2])>,
    /// For each unit, the slots that it may be linked to.
    allowed: [Vec<Vec<u64>>; 2],
    /// For each sample, its centred values times its signed weight.
    values: [Matrix; 2],
    totals: [Vec<Lanes>; 2],
    /// For each unit, the samples in which it is on.
    active: [Vec<Vec<Entry>>; 2],
    samples: usize,
    steps: u64,
    /// For each visible unit, the last step that moved its weights to the hidden ones, and how many did.
    moves: Vec<(u64, u64)>,
    /// Only a large machine gains enough from that to be worth its slight bias.
    skips_idle: bool,
}

impl GradientStep {
    pub fn new(graph: &Graph, machine: &Machine, is_adaptive: bool) -> Self {
        let (sizes, zeros) = (graph.sizes, || graph.sizes.map(Lanes::zeros));
        let squares = |(from, to): (usize, usize)| {
            Matrix::zeros(if machine.blocks[from][to].is_some() { sizes[from] } else { 0 }, sizes[to])
        };
        let allowed = |layer| graph.layer(layer).map(|slot| graph.adjacent(slot).to_vec()).collect();
        Self {
            centres: zeros(),
            prior: Lanes::zeros(sizes[VISIBLE]),
            learns_biases: true,
            squares: is_adaptive.then(|| (BLOCKS.map(squares), zeros())),
            allowed: [VISIBLE, HIDDEN].map(allowed),
            values: sizes.map(|size| Matrix::zeros(0, size)),
            totals: zeros(),
            active: sizes.map(|size| vec![Vec::new(); size]),
            samples: 0,
            steps: 0,
            skips_idle: machine.vectors() > LARGE,
            moves: vec![(0, 0); sizes[VISIBLE]],
        }
    }

    /// Makes room for a batch of this many samples, of both phases together.
    pub fn begin(&mut self, machine: &Machine, samples: usize) {
        if self.values[VISIBLE].rows() < samples {
            self.values = machine.sizes.map(|size| Matrix::zeros(samples, size));
        }
        self.totals.iter_mut().for_each(|totals| totals.fill(Lanes::default()));
        self.active.iter_mut().flatten().for_each(Vec::clear);
        self.samples = 0;
    }

    /// Adds a chain's state, with a weight that is negative in the negative phase. Hidden units
    /// with no links among them count with their probabilities, which is less noisy.
    pub fn add(&mut self, sampler: &mut GibbsSampler, machine: &Machine, chain: &mut Chain, weight: f32) {
        for layer in [VISIBLE, HIDDEN].into_iter().filter(|&layer| machine.sizes[layer] > 0) {
            if layer == HIDDEN && machine.blocks[HIDDEN][HIDDEN].is_none() {
                let fields = sampler.fields(machine, chain, HIDDEN);
                dispatch!(Level::new(), simd => record(simd, self, HIDDEN, LayerValues::Fields(fields), weight));
            } else {
                let state = LayerValues::Bits(&chain.state[machine.words(layer)]);
                dispatch!(Level::new(), simd => record(simd, self, layer, state, weight));
            }
        }
        self.samples += 1;
    }

    /// After a step, moves the hidden centres towards the mean of its first `positives` samples.
    pub fn follow_hidden_means(&mut self, positives: usize) {
        let entries: Vec<Entry> = (0..positives as u32).map(|sample| (sample, DRIFT)).collect();
        dispatch!(Level::new(), simd => add_rows(simd, &mut self.centres[HIDDEN], &self.values[HIDDEN], &entries));
    }

    pub fn apply(&mut self, machine: &mut Machine, factors: StepFactors) {
        self.steps += 1;
        machine.version += 1;
        dispatch!(Level::new(), simd => apply(simd, self, machine, factors));
    }
}

#[derive(Clone, Copy)]
enum LayerValues<'a> {
    Bits(&'a [u64]),
    Fields(&'a [Lanes]),
}

#[simd]
fn record<S: Simd>(simd: S, update: &mut GradientStep, layer: usize, source: LayerValues<'_>, weight: f32) {
    let (sample, active) = (update.samples as u32, &mut update.active[layer]);
    let values = update.values[layer].row_mut(update.samples);
    if let LayerValues::Bits(words) = source {
        bits::ones(words).for_each(|unit| active[unit].push((sample, 1.0)));
    }
    for (vector, (stored, total)) in values.iter_mut().zip(&mut update.totals[layer]).enumerate() {
        let value = match source {
            LayerValues::Bits(words) => choose(bits::sixteen(words, vector), f32x16::splat(simd, 1.0), 0.0),
            LayerValues::Fields(fields) => sigmoid(fields[vector].load(simd)),
        };
        let centred = (value - update.centres[layer][vector].load(simd)) * weight;
        stored.store(centred);
        total.store(total.load(simd) + centred);
    }
}

#[inline(always)]
fn step_sizes<S: Simd>(
    gradient: f32x16<S>,
    square: Option<&mut Lanes>,
    rate: f32,
    renewal: f32,
) -> f32x16<S> {
    let Some(square) = square else { return f32x16::splat(gradient.simd, rate) };
    let mean = square.load(gradient.simd) * (1.0 - renewal) + (gradient * gradient + FLOOR) * renewal;
    square.store(mean);
    rough_inverse_root(mean) * rate
}

#[simd]
fn apply<S: Simd>(simd: S, update: &mut GradientStep, machine: &mut Machine, factors: StepFactors) {
    let GradientStep { centres, squares, totals, .. } = update;
    // A mean square begins as the plain mean of the steps that it has seen.
    let renewal_after = |steps: u64| (1.0 / steps as f32).max(RENEWAL);
    let renewal = renewal_after(update.steps);
    let mut gradient = Vec::new();
    for (block, (from, to)) in BLOCKS.into_iter().enumerate() {
        let words = machine.words(to);
        let Some(weights) = &mut machine.blocks[from][to] else { continue };
        let mut shifts = Lanes::zeros(machine.sizes[to]);
        gradient.resize(shifts.len(), Lanes::default());
        for (unit, active) in update.active[from].iter().enumerate() {
            let (centre, mut factors, mut renewal) = (at(&centres[from], unit), factors, renewal);
            if from != to && update.skips_idle {
                // A unit that is off in the whole batch has next to no gradient. Its penalty can wait.
                if active.is_empty() {
                    continue;
                }
                let (last, count) = update.moves[unit];
                update.moves[unit] = (update.steps, count + 1);
                renewal = renewal_after(count + 1);
                let waited = (update.steps - last).min(100);
                (factors.l1, factors.l2) = (factors.l1 * waited as f32, factors.l2 * waited as f32);
            }
            for (gradient, total) in gradient.iter_mut().zip(&totals[to]) {
                gradient.store(total.load(simd) * -centre);
            }
            add_rows(simd, &mut gradient, &update.values[to], active);
            let allowed = &update.allowed[from][unit][words.clone()];
            let mut squares = squares.as_mut().map(|squares| squares.0[block].row_mut(unit));
            let mut own_shift = f32x16::splat(simd, 0.0);
            let cells = weights.row_mut(unit).iter_mut().zip(&gradient).zip(&centres[to]).zip(&mut shifts);
            for (vector, (((weight, slope), others), shift)) in cells.enumerate() {
                let before = weight.load(simd);
                let slope =
                    choose(bits::sixteen(allowed, vector), slope.load(simd), 0.0) - before * factors.l2;
                let size =
                    step_sizes(slope, squares.as_mut().map(|row| &mut row[vector]), factors.rate, renewal);
                let mut after = before + size * slope;
                if factors.l1 > 0.0 {
                    after = (after.abs() - size * factors.l1).max(0.0).copysign(after);
                }
                weight.store(after);
                own_shift += (after - before) * others.load(simd);
                shift.store(shift.load(simd) + (after - before) * centre);
            }
            if from != to {
                *at_mut(&mut machine.biases[from], unit) -= own_shift.reduce_sum();
            }
        }
        for (bias, shift) in machine.biases[to].iter_mut().zip(&shifts) {
            bias.store(bias.load(simd) - shift.load(simd));
        }
        let moves_all = from == to || !update.skips_idle;
        let has_moved = |units: &[Vec<Entry>]| moves_all || units.iter().any(|active| !active.is_empty());
        let moved = update.active[from].chunks(LANES).enumerate().filter(|(_, units)| has_moved(units));
        machine.mirror(simd, (from, to), &moved.map(|(down, _)| down).collect::<Vec<_>>(), 0.5);
    }
    for layer in [VISIBLE, HIDDEN].into_iter().filter(|_| update.learns_biases) {
        for (vector, bias) in machine.biases[layer].iter_mut().enumerate() {
            let prior = if layer == VISIBLE { update.prior[vector] } else { Lanes::default() };
            let slope = totals[layer][vector].load(simd) + prior.load(simd);
            let square = squares.as_mut().map(|squares| &mut squares.1[layer][vector]);
            bias.store(bias.load(simd) + step_sizes(slope, square, factors.rate, renewal) * slope);
        }
    }
}

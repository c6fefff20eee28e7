//! One step of stochastic gradient ascent, from a batch of samples of the two phases.
//!
//! Units are centred on their means, so that a step in the weights leaves the units' rates alone
//! (Montavon and Müller, 2012).

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;

use super::machine::BLOCKS;
use super::samples::Samples;
use super::vector::{LANES, Lanes, Matrix, RowsMut, add_chosen_rows, at, at_mut, choose, rough_inverse_root};
use super::{Machine, SampleSlots};
use crate::learn::bits;
use crate::learn::graph::{Graph, HIDDEN, VISIBLE};
use crate::run::Team;

/// The share of a gradient's mean square that each step renews.
const RENEWAL: f32 = 0.002;
/// Added to each square, so that a parameter with almost no gradient does not race.
const FLOOR: f32 = 1e-6;
/// The share of the way that a hidden centre moves in a step.
const DRIFT: f32 = 1.0 / 64.0;
/// The vectors of weights past which a machine no longer fits in the second cache.
const LARGE: f64 = 8000.0;
/// The rows of weights whose effects on the biases are summed together, whichever thread takes them.
const GROUP: usize = 8;
/// Units differ in how often they are on, so a large machine's rows are shared out a few groups at a time.
const MOST_GROUPS: usize = 12;

#[derive(Debug, Clone, Copy)]
pub(in crate::learn) struct StepFactors {
    pub rate: f32,
    pub l1: f32,
    pub l2: f32,
}

pub(in crate::learn) struct GradientStep {
    /// What each unit is measured from.
    pub centres: [Vec<Lanes>; 2],
    /// Added to the gradients of the visible biases.
    pub prior: Vec<Lanes>,
    pub learns_biases: bool,
    /// The gradients' mean squares, by which steps are divided (RMSProp), for each block and each layer's biases.
    squares: [Matrix; 3],
    bias_squares: [Vec<Lanes>; 2],
    /// For each block and each group of its rows, what their step added to the mean fields of the
    /// columns, and in one more vector, to their own.
    shifts: [Matrix; 3],
    /// For each unit, the slots that it may be linked to.
    allowed: [Vec<Vec<u64>>; 2],
    phases: [Samples; 2],
    steps: u64,
    /// For each unit, the last step that moved its weights to the other layer, and how many did.
    moves: [Vec<(u64, u64)>; 2],
    /// Only a large machine gains enough from that to be worth its slight bias.
    skips_idle: bool,
}

impl GradientStep {
    /// A batch has `counts` samples of the positive and of the negative phase.
    pub fn new(graph: &Graph, machine: &Machine, counts: [usize; 2]) -> Self {
        let (sizes, zeros) = (graph.sizes, || graph.sizes.map(Lanes::zeros));
        let rows = |from: usize, to: usize| if machine.blocks[from][to].is_some() { sizes[from] } else { 0 };
        let allowed = |layer| graph.layer(layer).map(|slot| graph.adjacent(slot).to_vec()).collect();
        Self {
            centres: zeros(),
            prior: Lanes::zeros(sizes[VISIBLE]),
            learns_biases: true,
            squares: BLOCKS.map(|(from, to)| Matrix::zeros(rows(from, to), sizes[to])),
            bias_squares: zeros(),
            shifts: BLOCKS.map(|(from, to)| Matrix::zeros(rows(from, to).div_ceil(GROUP), sizes[to] + LANES)),
            allowed: [VISIBLE, HIDDEN].map(allowed),
            phases: [Samples::new(machine, counts[0], 1.0), Samples::new(machine, counts[1], -1.0)],
            steps: 0,
            moves: sizes.map(|size| vec![(0, 0); size.next_multiple_of(LANES)]),
            skips_idle: machine.vectors() > LARGE,
        }
    }

    /// The places of the next batch in each phase, so many of them at a time.
    pub fn slots(&mut self, sizes: [usize; 2]) -> impl Iterator<Item = [SampleSlots<'_>; 2]> {
        let ([positive, negative], centres) = (&mut self.phases, &self.centres);
        positive.slots(sizes[0], centres).zip(negative.slots(sizes[1], centres)).map(<[_; 2]>::from)
    }

    /// Takes the step, once every slot is filled.
    pub fn apply(&mut self, machine: &mut Machine, factors: StepFactors) {
        self.steps += 1;
        machine.version += 1;
        let [positive, negative] = self.phases.each_mut().map(|phase| phase.sum(machine, &self.centres));
        let mut totals = positive.clone();
        for (total, own) in totals.iter_mut().flatten().zip(negative.iter().flatten()) {
            total.add_scaled(1.0, own);
        }
        (0..BLOCKS.len()).for_each(|block| self.step_weights(machine, block, &totals, factors));
        if self.learns_biases {
            totals[VISIBLE]
                .iter_mut()
                .zip(&self.prior)
                .for_each(|(total, prior)| total.add_scaled(1.0, prior));
            dispatch!(Level::new(), simd => step_biases(simd, self, machine, &totals, factors.rate));
            let hidden = self.centres[HIDDEN].iter_mut().zip(&positive[HIDDEN]);
            hidden.for_each(|(centre, excess)| centre.add_scaled(DRIFT, excess));
        }
    }

    fn step_weights(
        &mut self,
        machine: &mut Machine,
        block: usize,
        totals: &[Vec<Lanes>; 2],
        factors: StepFactors,
    ) {
        let (from, to) = BLOCKS[block];
        let (units, slots) = (machine.sizes[from], [from, to].map(|layer| machine.words(layer)));
        let Some(weights) = &mut machine.blocks[from][to] else { return };
        let step = BlockStep {
            phases: &self.phases,
            to,
            first_slot: 64 * slots[0].start,
            centres: [&self.centres[from], &self.centres[to]],
            totals: &totals[to],
            allowed: &self.allowed[from],
            words: slots[1].clone(),
            factors,
            steps: self.steps,
            skips_idle: from != to && self.skips_idle,
        };
        let (groups, cycles) = (units.div_ceil(GROUP), (4 * units * totals[to].len()) as f64);
        let size = Team::share_size(groups, cycles).min(MOST_GROUPS);
        let rows = weights.split(size * GROUP).zip(self.squares[block].split(size * GROUP));
        let rest = self.moves[from].chunks_mut(size * GROUP).zip(self.shifts[block].split(size));
        let shares = (0..units).step_by(size * GROUP).zip(rows.zip(rest));
        Team::for_each(shares, |(first, ((weights, squares), (moves, shifts)))| {
            let share = RowShare { first, weights, squares, moves, shifts };
            dispatch!(Level::new(), simd => step_rows(simd, &step, share));
        });
        let has_moved =
            |&group: &usize| !(group * GROUP..units.min((group + 1) * GROUP)).all(|unit| step.is_idle(unit));
        let moved = Vec::from_iter((0..groups).filter(has_moved));
        for &group in &moved {
            let Some((own, others)) = self.shifts[block].row(group).split_last() else { continue };
            machine.biases[to].iter_mut().zip(others).for_each(|(bias, shift)| bias.add_scaled(-1.0, shift));
            for (unit, shift) in (group * GROUP..units).zip(&own.0[..GROUP]).filter(|_| from != to) {
                *at_mut(&mut machine.biases[from], unit) -= shift;
            }
        }
        let mut strips = Vec::from_iter(moved.into_iter().map(|group| group * GROUP / LANES));
        strips.dedup();
        machine.mirror((from, to), &strips, 0.5);
    }
}

/// What the step of one block of weights is made from.
struct BlockStep<'a> {
    phases: &'a [Samples; 2],
    /// The layer of its columns, and that layer's words in a state.
    to: usize,
    words: std::ops::Range<usize>,
    /// The slot of its first row.
    first_slot: usize,
    /// For its rows and for its columns.
    centres: [&'a [Lanes]; 2],
    totals: &'a [Lanes],
    allowed: &'a [Vec<u64>],
    factors: StepFactors,
    steps: u64,
    skips_idle: bool,
}

impl BlockStep<'_> {
    /// A unit that is off in the whole batch has next to no gradient. Its penalty can wait.
    #[inline(always)]
    fn is_idle(&self, unit: usize) -> bool {
        self.skips_idle
            && self
                .phases
                .iter()
                .all(|phase| phase.column(self.first_slot + unit).iter().all(|&word| word == 0))
    }
}

/// Some whole groups of a block's rows, from the row `first` on.
struct RowShare<'a> {
    first: usize,
    weights: RowsMut<'a>,
    squares: RowsMut<'a>,
    moves: &'a mut [(u64, u64)],
    shifts: RowsMut<'a>,
}

/// A mean square begins as the plain mean of the steps that it has seen.
fn renewal_after(steps: u64) -> f32 {
    (1.0 / steps as f32).max(RENEWAL)
}

#[inline(always)]
fn step_sizes<S: Simd>(gradient: f32x16<S>, square: &mut Lanes, rate: f32, renewal: f32) -> f32x16<S> {
    let mean = square.load(gradient.simd) * (1.0 - renewal) + (gradient * gradient + FLOOR) * renewal;
    square.store(mean);
    rough_inverse_root(mean) * rate
}

#[simd]
fn step_rows<S: Simd>(simd: S, step: &BlockStep, share: RowShare) {
    let (RowShare { first, mut weights, mut squares, moves, mut shifts }, width) = (share, step.totals.len());
    let (mut gradients, end) = (Lanes::zeros(GROUP * width * LANES), step.allowed.len());
    let mut units = Vec::with_capacity(GROUP);
    for (top, shifts) in (first..end).step_by(GROUP).zip(shifts.rows_mut()) {
        units.clear();
        units.extend((top..end.min(top + GROUP)).filter(|&unit| !step.is_idle(unit)));
        if units.is_empty() {
            continue;
        }
        shifts.fill(Lanes::default());
        let Some((own_shifts, shifts)) = shifts.split_last_mut() else { return };
        let mut jobs = Vec::with_capacity(GROUP);
        for (&unit, gradient) in units.iter().zip(gradients.chunks_mut(width)) {
            let centre = at(step.centres[0], unit);
            for (gradient, total) in gradient.iter_mut().zip(step.totals) {
                gradient.store(total.load(simd) * -centre);
            }
            jobs.push((gradient, &[][..]));
        }
        for phase in step.phases {
            jobs.iter_mut().zip(&units).for_each(|(job, unit)| job.1 = phase.column(step.first_slot + unit));
            add_chosen_rows(simd, &mut jobs, phase.values(step.to), |_, _| 1.0);
        }
        for (&unit, (gradient, _)) in units.iter().zip(jobs) {
            let (row, centre) = (unit - first, at(step.centres[0], unit));
            let (mut factors, mut renewal) = (step.factors, renewal_after(step.steps));
            if step.skips_idle {
                let (last, count) = moves[row];
                (moves[row], renewal) = ((step.steps, count + 1), renewal_after(count + 1));
                let waited = (step.steps - last).min(100);
                (factors.l1, factors.l2) = (factors.l1 * waited as f32, factors.l2 * waited as f32);
            }
            let (allowed, mut own_shift) =
                (&step.allowed[unit][step.words.clone()], f32x16::splat(simd, 0.0));
            let cells = weights.row_mut(row).iter_mut().zip(squares.row_mut(row)).zip(gradient.iter());
            let cells = cells.zip(step.centres[1].iter().zip(shifts.iter_mut()));
            for (vector, (((weight, square), slope), (others, shift))) in cells.enumerate() {
                let before = weight.load(simd);
                let slope =
                    choose(bits::sixteen(allowed, vector), slope.load(simd), 0.0) - before * factors.l2;
                let size = step_sizes(slope, square, factors.rate, renewal);
                let mut after = before + size * slope;
                if factors.l1 > 0.0 {
                    after = (after.abs() - size * factors.l1).max(0.0).copysign(after);
                }
                weight.store(after);
                own_shift += (after - before) * others.load(simd);
                shift.store(shift.load(simd) + (after - before) * centre);
            }
            own_shifts.0[unit - top] = own_shift.reduce_sum();
        }
    }
}

#[simd]
fn step_biases<S: Simd>(
    simd: S,
    update: &mut GradientStep,
    machine: &mut Machine,
    slopes: &[Vec<Lanes>; 2],
    rate: f32,
) {
    let biases = machine.biases.iter_mut().flatten().zip(update.bias_squares.iter_mut().flatten());
    for ((bias, square), slope) in biases.zip(slopes.iter().flatten()) {
        let slope = slope.load(simd);
        bias.store(bias.load(simd) + step_sizes(slope, square, rate, renewal_after(update.steps)) * slope);
    }
}

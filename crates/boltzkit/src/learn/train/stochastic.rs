//! Stochastic gradients from Gibbs chains: persistent (Tieleman, 2008), tempered or freshly annealed.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::Estimator;
use super::learner::{Averaging, Learner, MEMORY_SWEEPS};
use super::statistics::DataStatistics;
use super::tempered::{RUNGS, Tempering};
use crate::learn::bits;
use crate::learn::engine::vector::at_mut;
use crate::learn::engine::{GradientStep, Halted, Machine, Replica, StepFactors, prepare};
use crate::learn::graph::{Graph, HIDDEN, Phase, VISIBLE};
use crate::learn::rows::Rows;
use crate::run::Team;
use crate::{Seed, Stream};

pub(super) const ANNEALING_SWEEPS: usize = 30;
/// The sweeps that a row's own chain makes each time the row comes up.
const ROW_SWEEPS: usize = 3;
/// Tempering has one ladder for this many rows of a batch.
const ROWS_FOR_A_LADDER: usize = 4;
/// Each step rewrites the weights that other cores have read, so it must be this much longer to be shared.
const SHARING_COST: f64 = 16.0;
const FIRST_RUNG_RATIO: f64 = 0.9;
/// The fewest steps until a ladder's hottest chain is put at a row again.
const STEPS_BETWEEN_ROWS: usize = 32;

pub(super) struct StochasticGradient<'a> {
    sampling: PhaseSampler<'a>,
    batch: usize,
    update: GradientStep,
    /// It draws the rows, of which a pair of learners take every other batch.
    stream: Stream,
    turn: Option<bool>,
    /// The chains of the positive and of the negative phase.
    replicas: [Vec<Replica>; 2],
    tempering: Option<Tempering>,
    /// The rest of this pass over unweighted rows, or the running totals of weighted ones.
    waiting: Vec<usize>,
    totals: Vec<f64>,
    steps: usize,
}

/// What all threads read while they move their chains.
struct PhaseSampler<'a> {
    graph: &'a Graph,
    rows: &'a Rows,
    estimator: Estimator,
    machine: Machine,
    /// For each phase that needs them, the state in which each row's chain was left.
    row_states: [Vec<u64>; 2],
}

impl PhaseSampler<'_> {
    /// Brings each replica to equilibrium with what its row holds in `phase`.
    fn settle(&self, replicas: &mut [Replica], rows: &[usize], phase: Phase) {
        let (machine, words) = (&self.machine, self.graph.words());
        let states = &self.row_states[usize::from(phase == Phase::Negative)];
        let (mut on, mut free) = (vec![0; words], vec![0; words]);
        for (Replica { chain, sampler }, &row) in replicas.iter_mut().zip(rows) {
            self.graph.clamp(self.rows, row, phase, &mut on, &mut free);
            let Some(state) = states.get(row * words..(row + 1) * words) else {
                chain.hold(&on, &free);
                continue;
            };
            chain.state.copy_from_slice(state);
            chain.hold(&on, &free);
            if self.estimator == Estimator::Annealed {
                sampler.anneal(machine, chain, &free, ANNEALING_SWEEPS);
            } else {
                (0..ROW_SWEEPS).for_each(|_| sampler.sweep(machine, chain, &free, 1.0));
            }
        }
        if states.is_empty() && machine.sizes[HIDDEN] > 0 {
            prepare(machine, replicas.iter_mut().map(|replica| &mut replica.chain), HIDDEN);
        }
    }

    /// Moves the chains of a negative phase that is not tempered.
    fn run_freely(&self, replicas: &mut [Replica], rows: &[usize]) {
        if self.graph.is_conditional() {
            self.settle(replicas, rows, Phase::Negative);
        } else if self.estimator == Estimator::Annealed {
            for Replica { chain, sampler } in replicas {
                sampler.anneal(&self.machine, chain, &self.graph.units, ANNEALING_SWEEPS);
            }
        } else {
            Replica::sweep_all(&self.machine, replicas, &self.graph.units);
        }
    }

    /// Sweeps each replica at its temperature, and writes its energy.
    fn run_tempered(&self, replicas: &mut [Replica], temperatures: &[f64], energies: &mut [f64]) {
        for ((Replica { chain, sampler }, temperature), energy) in
            replicas.iter_mut().zip(temperatures).zip(energies)
        {
            sampler.sweep(&self.machine, chain, &self.graph.units, temperature.recip() as f32);
            *energy = -sampler.log_weight_ratio(&self.machine, chain);
        }
    }
}

impl<'a> StochasticGradient<'a> {
    /// The two learners of a pair get the same seed, and `turn` says whether this is the second.
    pub fn new(
        graph: &'a Graph,
        (rows, statistics): (&'a Rows, &DataStatistics),
        parameters: &[f64],
        (estimator, batch): (Estimator, usize),
        (seed, turn): (Seed, Option<bool>),
    ) -> Self {
        let (stream, seed) = (seed.stream(), seed.child(turn.map_or(0, u64::from)));
        let mut machine = Machine::new(graph, parameters);
        machine.set_base_means(|slot| statistics.means[slot]);
        let ladders = (estimator == Estimator::Tempered).then(|| batch.div_ceil(ROWS_FOR_A_LADDER));
        let (starts, copies) = ladders.map_or((batch, 1), |ladders| (ladders, RUNGS));
        let mut update = GradientStep::new(graph, &machine, [batch, starts]);
        for slot in bits::ones(&graph.units) {
            let (layer, unit) = machine.locate(slot);
            *at_mut(&mut update.centres[layer], unit) = statistics.centres[slot] as f32;
        }
        graph.modelled().for_each(|unit| *at_mut(&mut update.prior, unit) = statistics.priors[unit] as f32);
        update.learns_biases = statistics.learns_biases;
        let keeps = [rows.has_unknown() || machine.blocks[HIDDEN][HIDDEN].is_some(), graph.is_conditional()];
        let row_states = keeps.map(|keeps| {
            let state = |row| rows.on(row).iter().copied().chain(std::iter::repeat(0)).take(graph.words());
            (0..if keeps { rows.len() } else { 0 }).flat_map(state).collect()
        });
        let running =
            |total: &mut f64, row: usize| Some(*total + rows.weight(row)).inspect(|next| *total = *next);
        let mut learner = Self {
            batch,
            update,
            stream,
            turn,
            replicas: [(batch, 1), (starts * copies, 2)]
                .map(|(count, phase)| Replica::many(&machine, count, seed.child(phase))),
            tempering: ladders.map(|ladders| Tempering::new(ladders, FIRST_RUNG_RATIO, seed.child(0))),
            waiting: Vec::new(),
            totals: (0..if rows.is_weighted() { rows.len() } else { 0 }).scan(0.0, running).collect(),
            steps: 0,
            sampling: PhaseSampler { graph, rows, estimator, machine, row_states },
        };
        let (rows, [positive, negative]) = (learner.next_batch(), &mut learner.replicas);
        learner.sampling.settle(positive, &rows, Phase::Positive);
        for (start, copies) in positive.iter().zip(negative.chunks_mut(copies)) {
            copies.iter_mut().for_each(|copy| copy.chain.state.copy_from_slice(&start.chain.state));
        }
        learner
    }

    fn next_batch(&mut self) -> Vec<usize> {
        let (batch, turn) = (self.batch, self.turn);
        let drawn = Vec::from_iter((0..batch << usize::from(turn.is_some())).map(|_| self.next_row()));
        drawn[batch * turn.map_or(0, usize::from)..][..batch].to_vec()
    }

    fn next_row(&mut self) -> usize {
        if let Some(total) = self.totals.last() {
            let drawn = self.stream.random::<f64>() * total;
            return self.totals.partition_point(|&total| total <= drawn).min(self.totals.len() - 1);
        }
        if self.waiting.is_empty() {
            self.waiting.extend(0..self.sampling.rows.len());
            self.waiting.shuffle(&mut self.stream);
        }
        self.waiting.pop().unwrap_or(0)
    }

    /// Puts one ladder's hottest chain at a row. If it is hot enough, it forgets that at once. If not,
    /// this is how a mode of the data that has grown too heavy is found.
    fn restart_a_hottest_chain(&mut self) {
        let Some(Tempering { ladders, .. }) = &self.tempering else { return };
        let (chosen, [positive, negative]) =
            (self.steps % ladders.len().max(STEPS_BETWEEN_ROWS), &mut self.replicas);
        if chosen < ladders.len() {
            negative[ladders.replicas(chosen)[RUNGS - 1]]
                .chain
                .state
                .copy_from_slice(&positive[0].chain.state);
        }
    }

    /// Moves the chains of both phases, and gives their states to the update.
    fn sample(&mut self, rows: &[usize]) {
        let cost = self.step_cost() / SHARING_COST;
        let Self { sampling, update, replicas: [positive, negative], tempering, .. } = self;
        let machine = &sampling.machine;
        if let Some(Tempering { ladders, temperatures, energies }) = tempering {
            let count = Team::share_size(ladders.len(), cost);
            let (size, chains) = (count * ROWS_FOR_A_LADDER, count * RUNGS);
            let given = rows.chunks(size).zip(positive.chunks_mut(size));
            let free =
                negative.chunks_mut(chains).zip(temperatures.chunks(chains).zip(energies.chunks_mut(chains)));
            let shares = given.zip(free).zip(update.slots([size, count]));
            return Team::for_each(
                shares,
                |(((rows, given), (free, (temperatures, energies))), [first, second])| {
                    sampling.settle(given, rows, Phase::Positive);
                    first.fill(machine, given);
                    sampling.run_tempered(free, temperatures, energies);
                    second.fill(
                        machine,
                        free.iter_mut().zip(temperatures).filter(|own| *own.1 == 1.0).map(|own| own.0),
                    );
                },
            );
        }
        let size = Team::share_size(rows.len(), cost);
        let shares = rows.chunks(size).zip(positive.chunks_mut(size).zip(negative.chunks_mut(size)));
        Team::for_each(shares.zip(update.slots([size; 2])), |((rows, (given, free)), [first, second])| {
            sampling.settle(given, rows, Phase::Positive);
            first.fill(machine, given);
            sampling.run_freely(free, rows);
            second.fill(machine, free);
        });
    }

    fn step(&mut self, factors: StepFactors) {
        let rows = self.next_batch();
        self.steps += 1;
        self.restart_a_hottest_chain();
        self.sample(&rows);
        self.tempering.iter_mut().for_each(Tempering::swap);
        let kept = self.sampling.row_states.iter_mut().zip(&self.replicas);
        for (states, replicas) in kept.filter(|own| !own.0.is_empty()) {
            for (Replica { chain, .. }, row) in replicas.iter().zip(&rows) {
                states[row * chain.state.len()..][..chain.state.len()].copy_from_slice(&chain.state);
            }
        }
        self.update.apply(&mut self.sampling.machine, factors);
    }
}

impl Averaging for StochasticGradient<'_> {
    fn average(&mut self, other: &mut Self) {
        self.sampling.machine.average(&mut other.sampling.machine);
    }
}

impl Learner for StochasticGradient<'_> {
    fn step_cost(&self) -> f64 {
        let sweeps = match self.sampling.estimator {
            Estimator::Annealed => 2 * ANNEALING_SWEEPS,
            Estimator::Tempered => RUNGS / 2,
            _ => 2 + ROW_SWEEPS * self.sampling.row_states.iter().filter(|states| !states.is_empty()).count(),
        };
        (self.batch * sweeps) as f64 * self.sampling.machine.sweep_cost()
            + 8.0 * self.sampling.machine.vectors()
    }

    fn sweep_cost(&self) -> f64 {
        self.sampling.machine.sweep_cost()
    }

    fn batch(&self) -> usize {
        self.batch
    }

    fn estimator(&self) -> Estimator {
        self.sampling.estimator
    }

    fn parameters(&self) -> Vec<f64> {
        self.sampling.machine.parameters(self.sampling.graph)
    }

    fn adapt_moves(&mut self) {
        self.sampling.machine.find_exclusive_pairs();
    }

    fn advance(&mut self, count: usize, factors: StepFactors, halted: Halted) {
        (0..count).take_while(|step| step % 4 > 0 || !halted()).for_each(|_| self.step(factors));
    }

    fn is_stuck(&mut self) -> bool {
        if self.step_cost() * MEMORY_SWEEPS as f64 > 2e8 {
            return false;
        }
        let (PhaseSampler { machine, graph, .. }, replicas) = (&self.sampling, &mut self.replicas[1]);
        let before = Team::map(replicas.iter_mut(), |Replica { chain, sampler }| {
            let before = chain.state[machine.words(VISIBLE)].to_vec();
            (0..MEMORY_SWEEPS).for_each(|_| sampler.sweep(machine, chain, &graph.units, 1.0));
            before
        });
        let distance = |shift: usize| -> f64 {
            let pairs = replicas.iter().zip(before.iter().cycle().skip(shift));
            pairs
                .flat_map(|(now, then)| now.chain.state.iter().zip(then))
                .map(|(a, b)| f64::from((a ^ b).count_ones()))
                .sum()
        };
        distance(0) < 0.85 * distance(1)
    }
}

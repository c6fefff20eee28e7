//! Stochastic gradients for a machine with levels, from persistent, tempered or freshly annealed Gibbs chains.
//!
//! The steps are those of the engine for bits: centred, and divided by their root mean squares.

use rand::RngExt;

use super::Estimator;
use super::completed::{CompletedRows, Sweeps, WholeMachine};
use super::learner::{Averaging, Learner, MEMORY_SWEEPS};
use super::link_moments::{LINKS_IN_A_PIECE, LinkPiece, WeightedSample};
use super::statistics::DataStatistics;
use super::stochastic::ANNEALING_SWEEPS;
use super::tempered::{RUNGS, Tempering};
use crate::learn::engine::{Halted, StepFactors};
use crate::learn::graph::{Graph, HIDDEN};
use crate::learn::rows::Rows;
use crate::numeric::add_scaled;
use crate::potts::{GibbsChain, Layout};
use crate::run::Team;
use crate::{Seed, Stream};

/// The share of a gradient's mean square that each step renews, and what is added to each square.
const RENEWAL: f64 = 0.01;
const FLOOR: f64 = 1e-7;
/// The share of the way that a hidden centre moves in a step.
const DRIFT: f64 = 1.0 / 64.0;
/// The sweeps that a row's own chain makes each time the row comes up, if it has linked variables to draw.
const ROW_SWEEPS: usize = 3;
/// Tempering has one ladder for this many rows of a batch.
const ROWS_FOR_A_LADDER: usize = 8;
/// Ordered units follow each other closely, so their modes merge only far above the machine's temperature.
const FIRST_RUNG_RATIO: f64 = 0.75;
/// The rows whose moments are summed at a time.
const CHUNK: usize = 1024;

pub(super) struct LevelGradient<'a> {
    graph: &'a Graph,
    layout: &'a Layout,
    statistics: &'a DataStatistics,
    estimator: Estimator,
    batch: usize,
    parameters: Vec<f64>,
    machine: WholeMachine,
    pieces: Vec<LinkPiece>,
    squares: Vec<f64>,
    steps: f64,
    centres: Vec<f64>,
    rows: CompletedRows,
    row_sweeps: usize,
    /// The running totals of the rows' shares.
    totals: Vec<f64>,
    /// The moments of the data's biases and of its links, if nothing in it is drawn.
    fixed: Option<[Vec<f64>; 2]>,
    /// The negative phase: a chain for each row of a conditional model, and else `batch` of them.
    chains: Vec<u16>,
    tempered: Option<(Tempering, Vec<GibbsChain>)>,
    /// The sweeps of those chains in each step.
    pub sweeps: usize,
    sweep_cost: f64,
    stream: Stream,
    /// One for each row of a batch, or for each tempered chain if those are more.
    streams: Vec<Stream>,
}

impl<'a> LevelGradient<'a> {
    pub fn new(
        (graph, layout): (&'a Graph, &'a Layout),
        (rows, statistics): (&Rows, &'a DataStatistics),
        parameters: &[f64],
        (estimator, batch): (Estimator, usize),
        seed: Seed,
    ) -> Self {
        let completed = CompletedRows::new(graph, layout, rows, 1);
        let is_hidden = |slot: usize| graph.layer(HIDDEN).contains(&slot);
        let is_linked = rows.has_unknown() || graph.weights().any(|(i, j, _)| is_hidden(i) && is_hidden(j));
        let running = |total: &mut f64, share: &f64| Some(*total + share).inspect(|next| *total = *next);
        let machine = WholeMachine::new(graph, layout, parameters);
        let ladders = batch.div_ceil(ROWS_FOR_A_LADDER);
        let mut learner = Self {
            graph,
            layout,
            statistics,
            estimator: match estimator {
                Estimator::Persistent | Estimator::Tempered => estimator,
                _ => Estimator::Annealed,
            },
            batch,
            parameters: parameters.to_vec(),
            squares: vec![0.0; parameters.len()],
            steps: 0.0,
            centres: statistics.centres.clone(),
            row_sweeps: if is_linked { ROW_SWEEPS } else { 1 },
            totals: completed.shares.iter().scan(0.0, running).collect(),
            fixed: None,
            chains: Vec::new(),
            sweeps: 1,
            tempered: None,
            sweep_cost: machine.gibbs.shared_sweep_cost(),
            machine,
            pieces: LinkPiece::all(graph),
            rows: completed,
            stream: seed.stream(),
            streams: (1..=ladders * RUNGS).map(|index| seed.child(index as u64).stream()).collect(),
        };
        let starts: Vec<usize> = match graph.is_conditional() {
            true => (0..learner.rows.len()).collect(),
            false => (0..batch).map(|_| learner.next_row()).collect(),
        };
        learner.chains = starts.into_iter().flat_map(|row| learner.rows.row(row)).copied().collect();
        if estimator == Estimator::Tempered {
            let starts = learner.chains.chunks(learner.rows.width).take(ladders);
            let chains = starts.flat_map(|levels| std::iter::repeat_n(learner.machine.chain(levels), RUNGS));
            learner.tempered =
                Some((Tempering::new(ladders, FIRST_RUNG_RATIO, seed.child(0)), chains.collect()));
            learner.sweep_cost = learner.machine.gibbs.sweep_cost() * (RUNGS / ROWS_FOR_A_LADDER) as f64;
        }
        if !graph.is_conditional() && !learner.rows.is_known.contains(&false) {
            learner.fixed = Some(learner.moments_of_rows());
        }
        learner
    }

    fn no_singles(&self) -> Vec<f64> {
        vec![0.0; self.graph.slots() + self.layout.scale_levels]
    }

    fn moments_of_rows(&self) -> [Vec<f64>; 2] {
        let Self { graph, layout, rows, .. } = self;
        let (mut singles, mut pairs) = (self.no_singles(), vec![0.0; graph.links.len()]);
        for first in (0..rows.len()).step_by(CHUNK) {
            let sample =
                |row| WeightedSample::new(graph, layout, rows.row(row), rows.shares[row], &mut singles);
            let samples = Vec::from_iter((first..rows.len()).take(CHUNK).map(sample));
            let pieces = self.pieces.iter().zip(pairs.chunks_mut(LINKS_IN_A_PIECE));
            Team::for_each(pieces, |(piece, pairs)| piece.add_moments(graph, &samples, pairs));
        }
        [singles, pairs]
    }

    fn next_row(&mut self) -> usize {
        let drawn = self.stream.random::<f64>();
        self.totals.partition_point(|&total| total <= drawn).min(self.rows.len() - 1)
    }

    /// The levels of a batch of each phase, end to end. The positive one is empty if its moments are fixed.
    fn sample(&mut self) -> [Vec<u16>; 2] {
        let batch: Vec<usize> = (0..self.batch).map(|_| self.next_row()).collect();
        let (size, width) = (Team::share_size(self.batch, self.step_cost()), self.rows.width);
        let Self { graph, layout, machine, rows, .. } = &*self;
        let (is_annealed, is_conditional) = (self.estimator == Estimator::Annealed, graph.is_conditional());
        let of_batch =
            |all: &[u16]| Vec::from_iter(batch.iter().flat_map(|row| &all[row * width..][..width]).copied());
        let mut positive = of_batch(&rows.levels);
        let mut negative = if is_conditional { of_batch(&self.chains) } else { self.chains.clone() };
        let (draws_rows, is_tempered) = (self.fixed.is_none(), self.tempered.is_some());
        let (row_sweeps, free_sweeps) = (self.row_sweeps, self.sweeps);
        let sweeps =
            |count| if is_annealed { Sweeps::Annealed(ANNEALING_SWEEPS) } else { Sweeps::Plain(count) };
        let (mut streams, levels) =
            (self.streams.clone(), positive.chunks_mut(size * width).zip(negative.chunks_mut(size * width)));
        Team::for_each(
            levels.zip(batch.chunks(size).zip(streams.chunks_mut(size))),
            |((given, free), (batch, streams))| {
                let chains = given.chunks_mut(width).zip(free.chunks_mut(width));
                for ((given, free), (&row, stream)) in chains.zip(batch.iter().zip(streams.iter_mut())) {
                    let is_known = rows.known(row);
                    if draws_rows {
                        machine.redraw(given, |at| !is_known[at], sweeps(row_sweeps), stream);
                    }
                    if is_conditional || is_annealed {
                        let is_free = |at: usize| !(graph.is_input(&layout.variables[at]) && is_known[at]);
                        machine.redraw(free, is_free, sweeps(ROW_SWEEPS), stream);
                    }
                }
                if !(is_conditional || is_annealed || is_tempered) {
                    machine.redraw_together(free, free_sweeps, streams);
                }
            },
        );
        self.streams = streams;
        for (turn, row) in batch.into_iter().enumerate() {
            let chain = if is_conditional { row } else { turn };
            self.rows.levels[row * width..][..width].copy_from_slice(&positive[turn * width..][..width]);
            self.chains[chain * width..][..width].copy_from_slice(&negative[turn * width..][..width]);
        }
        [if draws_rows { positive } else { Vec::new() }, self.sample_tempered().unwrap_or(negative)]
    }

    /// Sweeps and swaps any tempered chains, and returns the levels of the coldest after each sweep.
    fn sample_tempered(&mut self) -> Option<Vec<u16>> {
        let ((tempering, chains), machine, mut drawn) = (self.tempered.as_mut()?, &self.machine, Vec::new());
        let (gibbs, width) = (&machine.gibbs, self.rows.width);
        let size = Team::share_size(chains.len(), chains.len() as f64 * self.sweep_cost);
        for sweep in 0..self.sweeps {
            let own = tempering.temperatures.chunks(size).zip(tempering.energies.chunks_mut(size));
            let shares = chains.chunks_mut(size).zip(self.streams.chunks_mut(size)).zip(own);
            Team::for_each(shares, |((chains, streams), (temperatures, energies))| {
                for (at, chain) in chains.iter_mut().enumerate() {
                    if sweep == 0 {
                        gibbs.refresh(chain);
                    }
                    gibbs.sweep(chain, 0..gibbs.parts(), temperatures[at].recip(), &mut streams[at]);
                    energies[at] = gibbs.energy(chain);
                }
            });
            tempering.swap();
            for ladder in 0..tempering.ladders.len() {
                let first = drawn.len();
                drawn.resize(first + width, 0);
                machine.store(&chains[tempering.ladders.replicas(ladder)[0]], &mut drawn[first..]);
            }
        }
        Some(drawn)
    }

    fn step(&mut self, StepFactors { rate, l1, l2 }: StepFactors) {
        let phases = self.sample();
        // The moments of the data less those of the machine.
        let mut ascent = self.fixed.as_ref().map_or_else(|| self.no_singles(), |fixed| fixed[0].clone());
        let Self { graph, layout, statistics, parameters, squares, centres, fixed, .. } = self;
        let (mut samples, width) = (Vec::new(), self.rows.width);
        for (levels, sign) in phases.iter().zip([1.0, -1.0]) {
            let weight = sign * width as f64 / levels.len() as f64;
            samples.extend(
                levels.chunks(width).map(|own| WeightedSample::new(graph, layout, own, weight, &mut ascent)),
            );
            for slot in graph.layer(HIDDEN).filter(|_| sign > 0.0 && statistics.learns_biases) {
                centres[slot] += DRIFT * (ascent[slot] - centres[slot]);
            }
        }
        let mut roughness = vec![0.0; layout.scale_levels];
        statistics.roughness(&parameters[graph.level_places()], &mut roughness);
        add_scaled(&mut ascent[graph.slots()..], -1.0, &roughness);
        self.steps += 1.0;
        let renewal = RENEWAL.max(1.0 / self.steps);
        let step = |square: &mut f64, slope: f64| {
            *square += renewal * (slope * slope - *square);
            f64::from(rate) * slope / (*square + FLOOR).sqrt()
        };
        let weights = parameters[graph.weight_places()].chunks_mut(LINKS_IN_A_PIECE);
        let pieces =
            self.pieces.iter().zip(weights.zip(squares[graph.weight_places()].chunks_mut(LINKS_IN_A_PIECE)));
        let shifts = Team::map(pieces, |(piece, (weights, squares))| {
            let own = |fixed: &[Vec<f64>; 2]| fixed[1][piece.links.clone()].to_vec();
            let (mut moments, mut shifts) =
                (fixed.as_ref().map_or_else(|| vec![0.0; weights.len()], own), vec![0.0; graph.slots()]);
            piece.add_moments(graph, &samples, &mut moments);
            let links = graph.links[piece.links.clone()].iter().map(|&(i, j)| (i as usize, j as usize));
            for (((weight, square), moment), (i, j)) in
                weights.iter_mut().zip(squares).zip(moments).zip(links)
            {
                let penalty = f64::from(l2) * *weight + f64::from(l1).copysign(*weight);
                let change = step(square, moment - ascent[i] * centres[j] - ascent[j] * centres[i] - penalty);
                *weight += change;
                shifts[i] += change * centres[j];
                shifts[j] += change * centres[i];
            }
            shifts
        });
        shifts.iter().for_each(|shifts| add_scaled(parameters, -1.0, shifts));
        let biases = (0..graph.slots()).chain(graph.level_places()).zip(&ascent);
        for (place, slope) in biases.filter(|_| statistics.learns_biases) {
            parameters[place] +=
                step(&mut squares[place], slope + statistics.priors.get(place).unwrap_or(&0.0));
        }
        self.machine.reweigh(graph, layout, parameters);
    }
}

impl Averaging for LevelGradient<'_> {
    fn average(&mut self, other: &mut Self) {
        self.parameters
            .iter_mut()
            .zip(&other.parameters)
            .for_each(|(own, other)| *own = (*own + other) / 2.0);
        other.parameters.copy_from_slice(&self.parameters);
        Team::for_each([self, other], |own| own.machine.reweigh(own.graph, own.layout, &own.parameters));
    }
}

impl Learner for LevelGradient<'_> {
    fn advance(&mut self, count: usize, factors: StepFactors, halted: Halted) {
        (0..count).take_while(|_| !halted()).for_each(|_| self.step(factors));
    }

    fn step_cost(&self) -> f64 {
        let sweeps = if self.estimator == Estimator::Annealed { ANNEALING_SWEEPS } else { self.sweeps };
        let phases = if self.fixed.is_some() { 1 } else { 1 + self.row_sweeps };
        let products = 3 * (self.rows.width.pow(2) / 2).min(2 * self.graph.links.len());
        (self.batch * phases) as f64 * (1.5 * sweeps as f64 * self.sweep_cost + products as f64)
            + 80.0 * self.parameters.len() as f64
    }

    fn sweep_cost(&self) -> f64 {
        self.sweep_cost
    }

    fn batch(&self) -> usize {
        self.batch
    }

    fn estimator(&self) -> Estimator {
        self.estimator
    }

    fn parameters(&self) -> Vec<f64> {
        self.parameters.clone()
    }

    fn is_stuck(&mut self) -> bool {
        let cost = (self.batch * MEMORY_SWEEPS) as f64 * self.sweep_cost;
        if cost >= 5e8 {
            return false;
        }
        let (before, size) = (self.chains.clone(), Team::share_size(self.batch, cost));
        let shares = self.chains.chunks_mut(size * self.rows.width).zip(self.streams.chunks_mut(size));
        Team::for_each(shares, |(chains, streams)| {
            self.machine.redraw_together(chains, MEMORY_SWEEPS, streams)
        });
        let squared_distance = |shift: usize| -> f64 {
            let pairs = self.chains.iter().zip(before.iter().cycle().skip(shift * self.rows.width));
            let each = pairs.zip(self.layout.variables.iter().cycle()).map(|((&now, &then), variable)| {
                let ((slot, a), (other, b)) = (variable.term(now.into()), variable.term(then.into()));
                if slot == other { (a - b).powi(2) } else { a * a + b * b }
            });
            each.sum()
        };
        squared_distance(0) < 0.8 * squared_distance(1)
    }
}

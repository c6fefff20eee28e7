//! What tours, assignments and constrained models share: options, results, and a race of chains.

use crate::driver::{Observation, Span};
use crate::run::{Halted, Outcome, Run, Watch};
use crate::{Budget, Error, Names, Result, RunOptions, Schedule, ScheduleOptions, Seed, Stage, Stop};
use crate::{TracePoint, limits};

/// The options of a search for a tour or an assignment. The default needs no tuning.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options<Start = Vec<usize>> {
    /// Return this many independent answers.
    pub reads: Option<usize>,
    /// When to stop.
    pub budget: Budget,
    /// The temperatures.
    pub schedule: ScheduleOptions,
    /// The seed and the threads.
    pub run: RunOptions,
    /// An order to start from. The best answer is never worse than it.
    pub start: Option<Start>,
}

/// An order and its objective, computed afresh from the model.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Answer {
    /// The tour's length, or the assignment's cost.
    pub objective: f64,
    /// Indices from 0: the cities in the order of their visits, or each facility's location.
    pub order: Vec<usize>,
}

/// What a search found, and how it went.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Solution<Best = Answer> {
    /// The best answer.
    pub best: Best,
    /// The independent answers, if `reads` was set. A run that is cut short may have fewer.
    pub reads: Vec<Best>,
    /// Why the run ended.
    pub stop: Stop,
    /// How long it took.
    pub seconds: f64,
    /// The seed that repeats it.
    pub seed: u64,
    /// The moves that were tried: kicks of a tour, swaps of an assignment, or steps of one variable.
    pub moves: u64,
    /// The temperatures, if anything was annealed.
    pub schedule: Option<Schedule>,
    /// The course of the first chain.
    pub trace: Vec<TracePoint>,
}

/// An answer that a race can compare with a target.
pub(crate) trait Ranked: Clone + Send {
    /// The objective with the sign that is minimised, or +∞ for an answer that does not count.
    fn energy(&self) -> f64;
}

impl Ranked for Answer {
    fn energy(&self) -> f64 {
        self.objective
    }
}

impl<Start> Options<Start> {
    pub(crate) fn check(&self, size: usize) -> Result<()> {
        self.budget.check()?;
        self.schedule.check()?;
        limits::require_answers("reads", self.reads, size * size_of::<usize>())
    }

    /// Whether the options spell out an anneal, which is then made however small the model is.
    pub(crate) fn asks_for_anneal(&self) -> bool {
        self.reads.is_some() || self.budget.sweeps == Some(0) || self.schedule != ScheduleOptions::default()
    }

    /// Whether the search may split its budget among several coolings.
    pub(crate) fn leaves_restarts_open(&self) -> bool {
        self.schedule == ScheduleOptions::default() && self.budget.stall.is_none()
    }

    /// A run without a time limit has `counted` chains whatever the threads, so that it repeats.
    pub(crate) fn chains(&self, run: &Run<'_>, counted: usize) -> usize {
        self.reads.unwrap_or(self.budget.time.map_or(counted, |_| run.threads))
    }

    /// Roughly the sweeps that each of `chains` will make, if one takes `sweep_cost` cycles.
    pub(crate) fn expected_sweeps(&self, run: &Run<'_>, chains: usize, span: Span, sweep_cost: u64) -> u64 {
        const CYCLES_PER_SECOND: f64 = 3e9;
        let cycles = |seconds| seconds * CYCLES_PER_SECOND / chains.div_ceil(run.threads) as f64;
        let timed = self.budget.time.map(|seconds| cycles(seconds) as u64 / sweep_cost.max(1));
        span.sweeps.into_iter().chain(timed).min().unwrap_or(u64::MAX)
    }
}

impl<Best: Clone> Solution<Best> {
    /// The solution of a run that annealed nothing.
    pub(crate) fn direct<Start>(best: Best, stop: Stop, options: &Options<Start>, run: &Run<'_>) -> Self {
        let reads = vec![best.clone(); options.reads.unwrap_or(0)];
        let (seconds, seed) = (run.seconds(), run.seed.value());
        Self { best, reads, stop, seconds, seed, moves: 0, schedule: None, trace: Vec::new() }
    }
}

/// Refuses an order that does not hold each of `names` once. `noun` is what they name.
pub(crate) fn check_order(order: &[usize], names: &Names, noun: &str) -> Result<()> {
    let refuse = |problem: String| Err(Error::State(format!("{problem}; give each {noun} once")));
    let mut seen = vec![false; names.len()];
    for &index in order {
        match seen.get_mut(index).map(|seen| std::mem::replace(seen, true)) {
            Some(false) => {}
            Some(true) => return refuse(format!("{noun} `{}` comes twice", names.get(index))),
            None => return refuse(format!("index {index} is not below {}", names.len())),
        }
    }
    let missing = seen.iter().position(|seen| !seen);
    missing.map_or(Ok(()), |index| refuse(format!("{noun} `{}` is missing", names.get(index))))
}

/// One chain's share of a run, and its line to the watch.
pub(crate) struct Leg<'a, Best = Answer> {
    pub seed: Seed,
    pub span: Span,
    watch: &'a Watch<'a, Best>,
    halted: &'a Halted<'a>,
    is_traced: bool,
    share_per_sweep: f64,
    best_observed: f64,
}

impl<Best: Ranked> Leg<'_, Best> {
    pub fn halted(&self) -> Option<Stop> {
        (self.halted)()
    }

    /// Whether work between sweeps, which the driver does not see, must end now.
    pub fn is_over(&self) -> bool {
        self.halted().is_some() || self.span.deadline.is_some_and(|end| std::time::Instant::now() >= end)
    }

    pub fn count(&self, sweeps: u64) {
        self.watch.monitor.advance(self.share_per_sweep * sweeps as f64, None);
    }

    pub fn observe(
        &mut self,
        stage: Stage,
        sweep: u64,
        cost: f64,
        acceptance: f64,
        best: &Best,
    ) -> Observation {
        let energy = best.energy();
        let improved = energy < std::mem::replace(&mut self.best_observed, energy);
        if energy < f64::INFINITY {
            self.watch.offer(energy, || best.clone());
        }
        if self.is_traced {
            self.watch.monitor.trace(sweep, stage.temperature, cost, acceptance);
        }
        Observation { cost, improved, reached_target: self.watch.is_reached(energy) }
    }
}

/// Independent chains on one schedule.
pub(crate) struct Race<'a, Best, Start> {
    pub watch: &'a Watch<'a, Best>,
    pub options: &'a Options<Start>,
    pub schedule: &'a Schedule,
    pub span: Span,
    pub chains: usize,
    pub moves_per_sweep: u64,
}

impl<Best: Ranked, Start> Race<'_, Best, Start> {
    /// `choose` makes the best answer out of those of the chains, of which there is at least one.
    pub fn run(
        self,
        chain: impl Fn(Leg<'_, Best>) -> (Best, Outcome) + Sync,
        choose: impl FnOnce(&[Best]) -> Best,
    ) -> Solution<Best> {
        let Self { watch, options, span, chains, .. } = self;
        let share_per_sweep = span.sweeps.map_or(0.0, |sweeps| 1.0 / (sweeps.max(1) as f64 * chains as f64));
        let ends = watch.race(chains, |index, halted| {
            let (answer, outcome) = chain(Leg {
                seed: watch.run.seed.child(1).child(index as u64),
                span: Span { deadline: watch.run.deadline_of_task(index, chains), ..span },
                watch,
                halted,
                is_traced: index == 0,
                share_per_sweep,
                best_observed: f64::INFINITY,
            });
            let reached = watch.is_reached(answer.energy());
            ((answer, outcome), reached)
        });
        let (mut reads, outcomes): (Vec<_>, Vec<_>) = ends.into_iter().unzip();
        let best = choose(&reads);
        reads.truncate(options.reads.unwrap_or(0));
        Solution {
            stop: watch.stop(best.energy(), &outcomes, chains, options.budget),
            best,
            reads,
            seconds: watch.run.seconds(),
            seed: watch.run.seed.value(),
            moves: outcomes.iter().map(|end| end.sweeps).sum::<u64>().saturating_mul(self.moves_per_sweep),
            schedule: Some(self.schedule.clone()),
            trace: watch.monitor.take_trace(),
        }
    }
}

//! Decides how long each round of the default search is, and when the search ends.
//!
//! A long anneal beats many short ones, but the length that a model needs is not known. So rounds
//! grow: slowly when a target may be met early, and quickly when only the end result counts.

use std::time::{Duration, Instant};

use super::setup::{AnnealSetup, DEFAULT_WORK};
use crate::driver::ChainBudget;
use crate::run::CYCLES_PER_SECOND;
use crate::{Schedule, ScheduleOptions, Seed, Stop};

const FIRST_SWEEPS: u64 = 48;
/// Once rounds have their full length, their first temperatures take turns at these multiples of
/// the probed one, in case the probe misjudged the model.
const HOT_FACTORS: [f64; 8] = [1.0, 0.7, 1.0, 1.6, 1.0, 0.4, 1.0, 3.0];

pub(super) struct Round {
    pub seed: Seed,
    pub batches: usize,
    /// The sweeps that were planned, before any fitting to the budget.
    pub length: u64,
    /// Whether it is to use up the budget.
    pub is_last: bool,
    pub span: ChainBudget,
    pub share_per_sweep: f64,
    pub sweeps_before: u64,
    pub merging_pays: bool,
    /// How many batches of full length came before, if these are such.
    repeats: Option<usize>,
}

impl Round {
    pub fn schedule(&self, setup: &AnnealSetup<'_>, usual: &Schedule, batch: usize) -> Schedule {
        let mut schedule = usual.clone();
        if let (Schedule::Curve { hot, .. }, Some(repeats)) = (&mut schedule, self.repeats)
            && setup.options.schedule == ScheduleOptions::default()
        {
            *hot *= HOT_FACTORS[(repeats + batch) % HOT_FACTORS.len()];
        }
        schedule
    }
}

pub(super) struct RoundPlanner<'a> {
    setup: &'a AnnealSetup<'a>,
    /// How many of the main kernel's sweeps the first strategy's sweep costs.
    relative_cost: u64,
    /// The full length of a round, in the main kernel's sweeps.
    longest: u64,
    rounds: u64,
    repeats: usize,
    length: u64,
    sweeps_done: u64,
    sweeps_without_gain: u64,
    work_done: u64,
    merging_pays: bool,
    round_began: Instant,
    /// Measured, and so used only under a time budget.
    seconds_per_sweep: f64,
    last_stop: Option<Stop>,
}

impl<'a> RoundPlanner<'a> {
    pub fn new(setup: &'a AnnealSetup<'a>, relative_cost: u64, longest: u64) -> Self {
        Self {
            setup,
            relative_cost,
            longest: longest * relative_cost,
            rounds: 0,
            repeats: 0,
            length: FIRST_SWEEPS,
            sweeps_done: 0,
            sweeps_without_gain: 0,
            work_done: 0,
            merging_pays: false,
            round_began: Instant::now(),
            seconds_per_sweep: setup.kernel.sweep_cost() as f64 / CYCLES_PER_SECOND,
            last_stop: None,
        }
    }

    /// The next round, or why there is none. `untried` counts the strategies that await a round of a length.
    pub fn next(&mut self, untried: impl Fn(u64) -> usize) -> Result<Round, Stop> {
        let setup = self.setup;
        let (run, budget) = (setup.observer.run, setup.options.budget);
        if let Some(stop) = run.halted().or(self.last_stop) {
            return Err(stop);
        }
        if budget.stall.is_some_and(|stall| self.sweeps_without_gain >= stall) {
            return Err(Stop::Stalled);
        }
        let longest = self.longest.min(budget.stall.unwrap_or(u64::MAX));
        if untried(self.length) == 0 {
            self.length = self.length.saturating_mul(self.growth());
        }
        self.length = self.length.min(longest);
        let (length, entrants) = (self.length, untried(self.length).max(1) as u64);
        let (batches, span, total_work, is_last) = match (budget.sweeps, budget.time) {
            (Some(sweeps), _) => {
                let batches = setup.batches(sweeps.saturating_mul(self.relative_cost));
                let deadline = self.deadline(if batches > setup.workers() { 0.5 } else { 0.95 });
                let span = ChainBudget {
                    sweeps: Some(sweeps),
                    deadline,
                    stall: budget.stall,
                    ..ChainBudget::default()
                };
                (batches, span, self.work(batches, sweeps) as f64 * self.relative_cost as f64, true)
            }
            (None, Some(_)) => {
                let (span, is_last) = self.timed_span(length, entrants, longest)?;
                (setup.workers(), span, f64::INFINITY, is_last)
            }
            (None, None) => self.counted_round(length, longest)?,
        };
        self.round_began = Instant::now();
        Ok(Round {
            seed: run.seed.child(1).child(self.rounds),
            batches,
            length,
            is_last,
            span,
            share_per_sweep: setup.kernel.sweep_cost() as f64 / total_work,
            sweeps_before: self.sweeps_done,
            merging_pays: self.merging_pays,
            repeats: (length == longest).then_some(self.repeats),
        })
    }

    fn work(&self, batches: usize, sweeps: u64) -> u64 {
        sweeps.saturating_mul(batches as u64 * self.setup.kernel.sweep_cost())
    }

    fn deadline(&self, share: f64) -> Option<Instant> {
        let run = self.setup.observer.run;
        run.deadline.map(|_| Instant::now() + Duration::from_secs_f64(run.seconds_left() * share))
    }

    /// `entrants` is the number of rounds that are to run at this length.
    fn timed_span(&self, sweeps: u64, entrants: u64, longest: u64) -> Result<(ChainBudget, bool), Stop> {
        let affordable = self.setup.observer.run.seconds_left() / self.seconds_per_sweep;
        if affordable < 12.0 && self.rounds > 0 {
            return Err(Stop::Time);
        }
        // A round is the last long one if the round after it would not fit.
        let is_last = affordable < (sweeps * entrants + longest.min(sweeps * self.growth())) as f64;
        let sweeps = Some(if is_last { longest } else { sweeps });
        let share = if self.merging_pays { 0.6 } else { 0.94 };
        Ok((ChainBudget { sweeps, deadline: self.deadline(share), ..ChainBudget::default() }, is_last))
    }

    fn counted_round(&self, sweeps: u64, longest: u64) -> Result<(usize, ChainBudget, f64, bool), Stop> {
        let (setup, budget) = (self.setup, self.setup.options.budget);
        let span = |sweeps| ChainBudget { sweeps: Some(sweeps), ..ChainBudget::default() };
        if budget.stall.is_some() {
            return Ok((setup.batches(u64::MAX), span(sweeps), f64::INFINITY, false));
        }
        let batches = setup.batches(longest);
        let full = setup.default_sweeps(batches, longest);
        let total = self.work(batches, full).min(DEFAULT_WORK.max(self.work(batches.min(2), full)));
        if self.work_done >= total {
            return Err(Stop::Schedule);
        }
        let is_pilot = sweeps < full / if budget.target.is_some() { 1 } else { 16 };
        let (batches, sweeps) = if is_pilot { (1, sweeps) } else { (batches, full) };
        Ok((batches, span(sweeps), total as f64, !is_pilot))
    }

    fn growth(&self) -> u64 {
        if self.setup.options.budget.target.is_some() { 2 } else { 6 }
    }

    /// Takes note of how a round went, in which each batch did `work`.
    pub fn record(&mut self, round: &Round, work: u64, stop: Stop, improved: bool, merging_gained: bool) {
        let sweeps = work.div_ceil(self.setup.kernel.sweep_cost().max(1));
        self.rounds += 1;
        self.repeats += round.repeats.map_or(0, |_| round.batches);
        self.sweeps_done += sweeps;
        self.sweeps_without_gain = if improved { 0 } else { self.sweeps_without_gain + sweeps };
        self.work_done = self.work_done.saturating_add(self.work(round.batches, sweeps));
        self.merging_pays = merging_gained;
        self.seconds_per_sweep = self.round_began.elapsed().as_secs_f64() / sweeps.max(1) as f64;
        self.last_stop = self.setup.options.budget.sweeps.map(|_| stop);
    }
}

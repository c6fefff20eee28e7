//! Decides how long each round of the default search is, and when the search ends.
//!
//! A long anneal beats many short ones, but the length that a model needs is not known. So rounds
//! grow: slowly when a target may be met early, and quickly when only the end result counts. Crossover
//! needs many rounds, so a budget that has room for them is shared between their length and their number.

use std::time::{Duration, Instant};

use super::controller::Controller;
use super::setup::{AnnealSetup, DEFAULT_WORK};
use crate::driver::ChainBudget;
use crate::run::CYCLES_PER_SECOND;
use crate::{Seed, Stop};

pub(super) const FIRST_SWEEPS: u64 = 80;
/// The full length of a round, as a share of the geometric mean of the budget and the longest anneal.
const LENGTH_SHARE: f64 = 0.03;
/// It is at least one part in this many of the longest anneal.
const SHORTEST_FULL: u64 = 96;
/// A budget with room for fewer such rounds is better spent on one.
const FEWEST_ROUNDS: f64 = 16.0;
/// On the way to a target, the batches of a counted round double after this many rounds.
const ROUNDS_PER_WIDENING: u64 = 8;

pub(super) struct Round {
    pub seed: Seed,
    pub batches: usize,
    /// The sweeps that were planned, before any fitting to the budget.
    pub length: u64,
    /// Whether the strategies have stopped racing, as it and its like are to use up the budget.
    pub is_last: bool,
    pub span: ChainBudget,
    pub share_per_sweep: f64,
    pub sweeps_before: u64,
    /// How many batches of full length came before, if these are such.
    pub repeats: Option<usize>,
}

pub(super) struct RoundPlanner<'a> {
    setup: &'a AnnealSetup<'a>,
    /// How many of the main kernel's sweeps the first strategy's sweep costs.
    relative_cost: u64,
    /// The longest anneal that is of use, in the main kernel's sweeps.
    longest: u64,
    rounds: u64,
    repeats: usize,
    length: u64,
    sweeps_done: u64,
    sweeps_without_gain: u64,
    work_done: u64,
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
            round_began: Instant::now(),
            seconds_per_sweep: setup.kernel.sweep_cost() as f64 / CYCLES_PER_SECOND,
            last_stop: None,
        }
    }

    /// The next round, or why there is none.
    pub fn next(&mut self, controller: &Controller<'_>) -> Result<Round, Stop> {
        let (setup, untried) = (self.setup, |length| controller.untried(length).count());
        let (run, budget) = (setup.observer.run, setup.options.budget);
        if let Some(stop) = run.halted().or(self.last_stop) {
            return Err(stop);
        }
        if budget.stall.is_some_and(|stall| self.sweeps_without_gain >= stall) {
            return Err(Stop::Stalled);
        }
        let full = self.full_length().min(budget.stall.unwrap_or(u64::MAX));
        // Each new length has the strategies race again, so a slight gain in length is not taken.
        if untried(self.length) == 0 && full >= (self.length + self.length / 2).min(self.longest) {
            self.length = self.length.saturating_mul(self.growth()).min(full);
        }
        self.length = self.length.min(budget.stall.unwrap_or(u64::MAX));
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
                let (span, is_last) =
                    self.timed_span(entrants, full, controller.merging_pays(controller.leader))?;
                (setup.workers(), span, f64::INFINITY, is_last)
            }
            (None, None) => self.counted_round(full)?,
        };
        let is_full =
            budget.sweeps.is_none() && (length + length / 2 > full || (is_last && budget.time.is_none()));
        self.round_began = Instant::now();
        Ok(Round {
            seed: run.seed.child(1).child(self.rounds),
            batches,
            length,
            is_last,
            span,
            share_per_sweep: setup.kernel.sweep_cost() as f64 / total_work,
            sweeps_before: self.sweeps_done,
            repeats: is_full.then_some(self.repeats),
        })
    }

    /// The batches of a round of a run with no budget, and the sweeps that each has in the whole run.
    fn default_budget(&self) -> (usize, u64) {
        let batches = self.setup.batches(self.longest);
        (batches, self.setup.default_sweeps(batches, self.longest))
    }

    /// The length at which rounds stop growing. It grows itself if the end is open.
    fn full_length(&self) -> u64 {
        let (setup, budget) = (self.setup, self.setup.options.budget);
        let is_open = budget.target.is_some() || budget.stall.is_some();
        let sweeps = match budget.time {
            // The end may come at any time, so the work that is done stands for the budget.
            _ if is_open => self.work_done as f64 / setup.kernel.sweep_cost().max(1) as f64,
            Some(seconds) => seconds / self.seconds_per_sweep * setup.workers() as f64,
            None => self.default_budget().0 as f64 * self.default_budget().1 as f64,
        };
        let length = LENGTH_SHARE * (sweeps * self.longest as f64).sqrt();
        match setup.may_cross() && (is_open || sweeps >= FEWEST_ROUNDS * length) {
            true => (length as u64).max(self.longest / SHORTEST_FULL).clamp(FIRST_SWEEPS, self.longest),
            false => self.longest,
        }
    }

    fn work(&self, batches: usize, sweeps: u64) -> u64 {
        sweeps.saturating_mul(batches as u64 * self.setup.kernel.sweep_cost())
    }

    fn deadline(&self, share: f64) -> Option<Instant> {
        let run = self.setup.observer.run;
        run.deadline.map(|_| Instant::now() + Duration::from_secs_f64(run.seconds_left() * share))
    }

    /// `entrants` is the number of rounds that are to run at this length.
    fn timed_span(&self, entrants: u64, full: u64, merging_pays: bool) -> Result<(ChainBudget, bool), Stop> {
        let (affordable, sweeps) =
            (self.setup.observer.run.seconds_left() / self.seconds_per_sweep, self.length);
        if affordable < 12.0 && self.rounds > 0 {
            return Err(Stop::Time);
        }
        // A round is the last long one if the round after it would not fit.
        let is_last = affordable < (sweeps * entrants + full.min(sweeps * self.growth())) as f64;
        let sweeps = Some(if is_last { self.longest } else { sweeps });
        let share = if merging_pays { 0.6 } else { 0.94 };
        Ok((ChainBudget { sweeps, deadline: self.deadline(share), ..ChainBudget::default() }, is_last))
    }

    fn counted_round(&self, full: u64) -> Result<(usize, ChainBudget, f64, bool), Stop> {
        let (setup, budget) = (self.setup, self.setup.options.budget);
        let span = |sweeps| ChainBudget { sweeps: Some(sweeps), ..ChainBudget::default() };
        if budget.stall.is_some() {
            return Ok((setup.batches(u64::MAX), span(self.length), f64::INFINITY, false));
        }
        let (batches, each) = self.default_budget();
        let total = self.work(batches, each).min(DEFAULT_WORK.max(self.work(batches.min(2), each)));
        if self.work_done >= total {
            return Err(Stop::Schedule);
        }
        if budget.target.is_some() && self.length < each {
            // More batches at once would make a target that is met early wait for them.
            let batches = batches.min(1 << (self.rounds / ROUNDS_PER_WIDENING).min(8));
            return Ok((batches, span(self.length), total as f64, false));
        }
        let full = each.div_ceil(each.div_ceil(full));
        let is_pilot = self.length < (each / 16).min(full / 2);
        let (batches, sweeps) = if is_pilot { (1, self.length) } else { (batches, full) };
        Ok((batches, span(sweeps), total as f64, !is_pilot))
    }

    fn growth(&self) -> u64 {
        if self.setup.options.budget.target.is_some() { 2 } else { 6 }
    }

    /// Takes note of how a round went, in which each batch did `work`.
    pub fn record(&mut self, round: &Round, work: u64, stop: Stop, improved: bool) {
        let sweeps = work.div_ceil(self.setup.kernel.sweep_cost().max(1));
        self.rounds += 1;
        self.repeats += round.repeats.map_or(0, |_| round.batches);
        self.sweeps_done += sweeps;
        self.sweeps_without_gain = if improved { 0 } else { self.sweeps_without_gain + sweeps };
        self.work_done = self.work_done.saturating_add(self.work(round.batches, sweeps));
        self.seconds_per_sweep = self.round_began.elapsed().as_secs_f64() / sweeps.max(1) as f64;
        self.last_stop = self.setup.options.budget.sweeps.map(|_| stop);
    }
}

//! One Metropolis chain on a problem, and the best state that it has passed through.

use std::time::{Duration, Instant};

use super::lookout::Lookout;
use super::{AnnealOptions, Mismatch, Problem, Scored};
use crate::driver::{Observation, System, accepts};
use crate::run::{Halted, Watch};
use crate::{Stage, Stop, Stream};

/// While the cost falls, nearly every state is a record. So each sweep earns this many copies.
const COPIES_PER_SWEEP: u64 = 4;
/// The share of the costs by which a sum of changes may be off through rounding.
const ROUNDING: f64 = 1e-7;
/// When time is the only budget, slow sweeps are cut short so that a walk has about this many.
const FEWEST_TIMED_SWEEPS: f64 = 50.0;

pub(super) fn sweep_cost(problem: &impl Problem) -> u64 {
    problem.sweep_len().saturating_mul(problem.move_cost()).max(1)
}

pub(super) struct Walk<'a, P: Problem> {
    problem: &'a P,
    watch: &'a Watch<'a, P::State>,
    halted: &'a Halted<'a>,
    random: Stream,
    /// Its cost is the last one that was computed afresh, and `drift` is the sum of the moves since.
    current: Scored<P::State>,
    drift: f64,
    /// The sum of those moves' magnitudes, which bounds the rounding in `drift`.
    travel: f64,
    best: Scored<P::State>,
    best_observed: f64,
    copies_left: u64,
    mismatch: Option<Mismatch>,
    checks_moves: bool,
    is_traced: bool,
    share_per_sweep: f64,
    lookout: Lookout,
    longest_sweep: Duration,
    /// Whether the run has been seen to be over, so that sweeps make no more moves.
    is_cut_off: bool,
    moves: u64,
}

impl<'a, P: Problem> Walk<'a, P> {
    pub fn new(
        problem: &'a P,
        options: &AnnealOptions<P::State>,
        watch: &'a Watch<'a, P::State>,
        halted: &'a Halted<'a>,
        index: usize,
        share_per_sweep: f64,
    ) -> Self {
        let mut random = watch.run.seed.child(1).child(index as u64).stream();
        let state = options.start.clone().unwrap_or_else(|| problem.random_state(&mut random));
        let current = Scored { cost: problem.cost(&state), state };
        let waves = options.reads.unwrap_or(1).div_ceil(watch.run.threads) as f64;
        let seconds = options
            .budget
            .time
            .filter(|_| options.budget.sweeps.is_none() && !options.schedule.ladder.is_asked());
        let longest_sweep =
            seconds.map(|seconds| Duration::from_secs_f64(seconds / waves / FEWEST_TIMED_SWEEPS));
        Self {
            problem,
            watch,
            halted,
            random,
            best: current.clone(),
            current,
            drift: 0.0,
            travel: 0.0,
            best_observed: f64::INFINITY,
            copies_left: 0,
            mismatch: None,
            checks_moves: options.check_moves,
            is_traced: index == 0,
            share_per_sweep,
            lookout: Lookout::new(),
            longest_sweep: longest_sweep.unwrap_or(Duration::MAX),
            is_cut_off: false,
            moves: 0,
        }
    }

    /// The best state, the first wrong change in cost, and the moves that were proposed.
    pub fn finish(self) -> (Scored<P::State>, Option<Mismatch>, u64) {
        (self.best, self.mismatch, self.moves)
    }

    /// Makes one sweep, and returns the share of its moves that were accepted.
    fn sweep(&mut self, temperature: f64) -> f64 {
        let (mut proposed, mut accepted, mut first_look) = (0, 0, None::<Instant>);
        self.copies_left += COPIES_PER_SWEEP;
        let length = if self.is_cut_off { 0 } else { self.problem.sweep_len() };
        while proposed < length {
            proposed += 1;
            accepted += u64::from(self.try_move(temperature));
            if let Some(now) = self.lookout.tick() {
                self.is_cut_off =
                    self.halted().is_some() || self.watch.run.deadline.is_some_and(|end| now >= end);
                if self.is_cut_off || now - *first_look.get_or_insert(now) >= self.longest_sweep {
                    break;
                }
            }
        }
        self.moves += proposed;
        accepted as f64 / proposed.max(1) as f64
    }

    #[inline]
    fn try_move(&mut self, temperature: f64) -> bool {
        let change = self.problem.propose(&self.current.state, &mut self.random);
        let delta = self.problem.delta(&self.current.state, &change);
        // Where the cost is undefined so is every change, and the walk wanders until it finds a value.
        let is_lost = !self.current.cost.is_finite();
        if !(accepts(delta, temperature, &mut self.random) || (is_lost && delta.is_nan())) {
            return false;
        }
        // A record needs keeping only when the walk is about to leave it.
        if delta > 0.0 && self.copies_left > 0 && self.keep_if_best() {
            self.copies_left -= 1;
        }
        self.problem.apply(&mut self.current.state, change);
        (self.drift, self.travel) = (self.drift + delta, self.travel + delta.abs());
        if self.checks_moves || is_lost {
            self.rescore();
        }
        true
    }

    fn keep_if_best(&mut self) -> bool {
        let cost = self.current.cost + self.drift;
        let is_best = cost < self.best.cost || self.best.cost.is_nan();
        if is_best {
            self.best.cost = cost;
            self.best.state.clone_from(&self.current.state);
        }
        is_best
    }

    fn rescore(&mut self) {
        let cost = self.problem.cost(&self.current.state);
        let (reported, actual) = (self.drift, cost - self.current.cost);
        let is_hidden = self.current.cost.is_finite() && reported.is_finite() && !cost.is_finite();
        if is_hidden || (reported - actual).abs() > ROUNDING * (self.travel + cost.abs()) {
            self.mismatch.get_or_insert(Mismatch { reported, actual });
        }
        (self.current.cost, self.drift, self.travel) = (cost, 0.0, 0.0);
    }
}

impl<P: Problem> System for Walk<'_, P> {
    fn sweep_cost(&self) -> u64 {
        sweep_cost(self.problem)
    }

    fn advance(&mut self, stage: Stage, sweeps: u64) {
        for _ in 0..sweeps {
            self.sweep(stage.temperature);
        }
        self.watch.monitor.advance(self.share_per_sweep * sweeps as f64, None);
    }

    fn advance_and_observe(&mut self, stage: Stage, sweep: u64) -> Observation {
        let acceptance = self.sweep(stage.temperature);
        self.rescore();
        if self.best.cost < self.best_observed {
            self.best.cost = self.problem.cost(&self.best.state);
        }
        self.keep_if_best();
        let improved = self.best.cost < self.best_observed;
        self.best_observed = self.best.cost;
        self.watch.monitor.advance(self.share_per_sweep, None);
        self.watch.offer(self.best.cost, || self.best.state.clone());
        if self.is_traced {
            self.watch.monitor.trace(sweep, stage.temperature, self.current.cost, acceptance);
        }
        Observation {
            cost: self.current.cost,
            improved,
            reached_target: self.watch.is_reached(self.best.cost),
        }
    }

    fn restart(&mut self) {
        let state = self.problem.random_state(&mut self.random);
        self.current = Scored { cost: self.problem.cost(&state), state };
    }

    fn halted(&self) -> Option<Stop> {
        (self.halted)().or((self.checks_moves && self.mismatch.is_some()).then_some(Stop::Interrupted))
    }
}

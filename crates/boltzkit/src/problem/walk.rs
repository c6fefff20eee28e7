//! One Metropolis chain on a problem, and the best state that it has passed through.

use rand::RngExt;

use super::{AnnealOptions, Mismatch, Problem, Scored};
use crate::driver::{Observation, System};
use crate::run::{Halted, Watch};
use crate::{Stage, Stop, Stream};

/// A move that costs this many times the temperature has less chance than the least random number.
const HOPELESS: f64 = 37.0;
/// While the cost falls, nearly every state is a record. So each sweep earns this many copies.
const COPIES_PER_SWEEP: u64 = 4;
/// The share of the costs by which a sum of changes may be off through rounding.
const ROUNDING: f64 = 1e-7;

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
        }
    }

    pub fn finish(self) -> (Scored<P::State>, Option<Mismatch>) {
        (self.best, self.mismatch)
    }

    /// Makes one sweep, and returns how many of its moves were accepted.
    fn sweep(&mut self, temperature: f64) -> u64 {
        let mut accepted = 0;
        self.copies_left += COPIES_PER_SWEEP;
        for _ in 0..self.problem.sweep_len() {
            let change = self.problem.propose(&self.current.state, &mut self.random);
            let delta = self.problem.delta(&self.current.state, &change);
            if !(delta <= 0.0 || (delta < HOPELESS * temperature && self.accepts(delta / temperature))) {
                continue;
            }
            // A record needs keeping only when the walk is about to leave it.
            if delta > 0.0 && self.copies_left > 0 && self.keep_if_best() {
                self.copies_left -= 1;
            }
            self.problem.apply(&mut self.current.state, change);
            (self.drift, self.travel) = (self.drift + delta, self.travel + delta.abs());
            accepted += 1;
            if self.checks_moves {
                self.rescore();
            }
        }
        accepted
    }

    /// True with probability exp(−`ratio`).
    fn accepts(&mut self, ratio: f64) -> bool {
        let draw: f64 = self.random.random();
        // The series of exp(ratio), cut short, settles most draws without an exponential.
        draw * (1.0 + ratio * (1.0 + ratio * (0.5 + ratio / 6.0))) < 1.0 && draw < libm::exp(-ratio)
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
        if (reported - actual).abs() > ROUNDING * (self.travel + cost.abs()) {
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
        let acceptance = self.sweep(stage.temperature) as f64 / self.problem.sweep_len().max(1) as f64;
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

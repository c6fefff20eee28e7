//! One chain of simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983) on the objective plus the
//! rows' adaptive penalties.

use std::borrow::Cow;

use rand::RngExt;

use super::moves::{ChainLimits, below};
use super::state::WalkState;
use super::top::TopPoints;
use super::working_model::WorkingModel;
use super::{Answer, Model, Solution};
use crate::driver::accepts;
use crate::search::{Chain, ChainContext, SweepStatistics};
use crate::{Sense, Stage, Stream};

/// The nominal cycles that reading one term takes.
const CYCLES_PER_TERM: u64 = 8;
/// A sweep's chains read this many times the terms that its single steps do.
const CHAIN_SHARE: u64 = 2;
/// A large model that is short of time needs sweeps more than chains. Past `SMALL_WORK` terms, its
/// chains get one share for each `SWEEPS_FOR_CHAINS` sweeps of a cooling.
const SMALL_WORK: u64 = 100_000;
const SWEEPS_FOR_CHAINS: u64 = 1000;
const CHAINS_BETWEEN_STOP_CHECKS: usize = 1024;
/// A debug build checks a move afresh whenever the walk has read the model this many times.
const WORK_BETWEEN_AUDITS: u64 = 100;
/// Sweeps read this many terms for each fixed one that a check of the whole model reads.
const SWEEP_WORK_PER_IDLE_TERM: u64 = 4;
/// What the weights are multiplied by in the last descents. They are powers of two, so that
/// the weights come back exactly.
const FINAL_WEIGHT_FACTORS: [f64; 4] = [2.0, 8.0, 1024.0, 1024.0];
/// A variable is active for this many sweeps after it moves. Most variables of a cold model are
/// settled, so this share of the chains starts among the active ones, and then of those stays there.
const ACTIVE_SWEEPS: u64 = 50;
const ACTIVE_SHARE: f64 = 0.85;
/// A chain weighs up to 2⁵ candidates for each step, and has up to 6 steps.
const BREADTHS: usize = 6;
const MOST_PAIRS_OF_STEPS: usize = 3;
/// The share by which a broken row's weight rises in a sweep. A short cooling has to learn faster:
/// its rises add up to at least `RISE_PER_COOLING`.
const RISES: (f64, f64) = (0.05, 0.5);
const RISE_PER_COOLING: f64 = 50.0;
/// Between feasible points, weights fall at the rate that balances this many broken rows, or this
/// share of the rows if that is fewer. The rate halves once the rises add up to `PATIENCE`.
const TOLERATED_ROWS: f64 = 4.0;
const TOLERATED_SHARE: f64 = 0.2;
const PATIENCE: f64 = 10.0;
/// The most that the rate is divided by. Old weights must fade, or the walk can no longer move.
const SLOWEST_FALL: f64 = 8.0;

pub(super) fn sweep_cost(working: &WorkingModel) -> u64 {
    (1 + CHAIN_SHARE) * CYCLES_PER_TERM * working.pass_work()
}

/// The fewest sweeps between checks of the whole model, lest its fixed part take most of the time.
pub(super) fn sweeps_per_check(working: &WorkingModel) -> u64 {
    SWEEP_WORK_PER_IDLE_TERM * working.idle_work() / working.pass_work()
}

pub(super) struct ConstrainedChain<'a> {
    state: WalkState<'a>,
    top: TopPoints<'a>,
    /// A feasible point below this energy is offered to `top`, while this sweep has offers left.
    top_energy: f64,
    offers_left: usize,
    random: Stream,
    rise: f64,
    /// The terms that a sweep's chains read.
    chain_work: u64,
    /// The sum of the rises since a sweep last ended feasible.
    total_rise: f64,
    /// The lowest feasible point by the running sums, and the variables that have moved since.
    incumbent: Vec<i64>,
    incumbent_energy: f64,
    moved: Vec<u32>,
    has_moved: Vec<bool>,
    /// The variables that moved lately, and the sweep in which each last did.
    active: Vec<u32>,
    moved_in: Vec<u64>,
    sweeps: u64,
    /// The work after which a debug build next checks a move.
    next_audit: u64,
    best: Answer,
}

impl<'a> ConstrainedChain<'a> {
    pub fn new(
        state: WalkState<'a>,
        context: &ChainContext<Answer>,
        sweeps_per_cooling: u64,
        top: Option<usize>,
    ) -> Self {
        let best = state.working.model.answer(state.point());
        let (size, pass) = (best.values.len(), state.working.pass_work());
        Self {
            random: context.seed.stream(),
            rise: (RISE_PER_COOLING / sweeps_per_cooling as f64).clamp(RISES.0, RISES.1),
            chain_work: (CHAIN_SHARE * pass)
                .min(SMALL_WORK.max(pass.saturating_mul(sweeps_per_cooling) / SWEEPS_FOR_CHAINS)),
            total_rise: 0.0,
            incumbent: best.values.clone(),
            next_audit: 0,
            incumbent_energy: if best.feasible { state.energy } else { f64::INFINITY },
            moved: Vec::new(),
            has_moved: vec![false; size],
            active: Vec::new(),
            moved_in: vec![0; size],
            sweeps: 0,
            top: TopPoints::new(state.working.model, top),
            top_energy: f64::INFINITY,
            offers_left: 0,
            state,
            best,
        }
    }

    /// Keeps the pending steps, which were predicted to cost `delta`, and notes the point if it is the best yet.
    fn keep(&mut self, delta: f64) {
        if cfg!(debug_assertions) && self.state.work >= self.next_audit {
            self.state.audit_move(delta);
            let WorkingModel { model, bounds, .. } = self.state.working;
            self.next_audit = self.state.work + WORK_BETWEEN_AUDITS * (model.size() + bounds.len()) as u64;
        }
        self.state.keep(|variable| {
            if !std::mem::replace(&mut self.has_moved[variable], true) {
                self.moved.push(variable as u32);
            }
            if std::mem::replace(&mut self.moved_in[variable], self.sweeps) == 0 {
                self.active.push(variable as u32);
            }
        });
        if self.offers_left > 0 && self.state.broken == 0 && self.state.energy < self.top_energy {
            let working = self.state.working;
            self.offers_left -= 1;
            self.top.offer(&working.model.answer(self.state.point()));
            self.top_energy = self.top.worst().map_or(f64::INFINITY, |worst| working.energy(&worst.values));
        }
        if self.state.broken == 0 && self.state.energy < self.incumbent_energy {
            self.incumbent_energy = self.state.energy;
            for variable in self.moved.drain(..).map(|variable| variable as usize) {
                (self.incumbent[variable], self.has_moved[variable]) =
                    (self.state.values[variable] as i64, false);
            }
        }
    }

    /// Tries a step of each variable and then some chains, and returns the share of moves that were kept.
    fn sweep(&mut self, stage: Stage, context: &ChainContext<Answer>) -> f64 {
        self.offers_left = self.top.wanted();
        self.sweeps += 1;
        let (mut kept, mut tried) = (self.try_steps(stage.temperature), self.state.working.free.len());
        let until = self.state.work + self.chain_work;
        let has_chains = !self.state.penalties.is_empty() || self.state.working.huge_rise.is_some();
        while self.state.work < until && has_chains {
            kept += u32::from(self.try_chain(stage.temperature));
            tried += 1;
            if tried % CHAINS_BETWEEN_STOP_CHECKS == 0 && context.is_over() {
                break;
            }
        }
        self.adapt(stage);
        f64::from(kept) / tried as f64
    }

    fn try_steps(&mut self, temperature: f64) -> u32 {
        let (free, mut kept) = (&self.state.working.free, 0);
        let (before, after) = free.split_at(below(free.len(), &mut self.random));
        for &variable in after.iter().chain(before) {
            let step = self.state.random_step(variable as usize, &mut self.random);
            let delta = self.state.delta(step);
            // Taking every free step in a fixed order would only go round in circles.
            if accepts(delta, temperature, &mut self.random) && (delta != 0.0 || self.random.random()) {
                self.state.apply(step);
                self.keep(delta);
                kept += 1;
            }
        }
        kept
    }

    /// Ends a cooling with descents under ever heavier penalties, since with many rows some are always broken.
    fn descend_to_feasibility(&mut self, context: &ChainContext<Answer>) {
        for factor in FINAL_WEIGHT_FACTORS {
            if context.halted().is_none() {
                self.state.penalties.iter_mut().for_each(|penalty| penalty.scale(factor));
                self.try_steps(0.0);
                self.state.penalties.iter_mut().for_each(|penalty| penalty.scale(1.0 / factor));
            }
        }
    }

    fn try_chain(&mut self, temperature: f64) -> bool {
        let Self { state, random, active, .. } = self;
        let is_active = !active.is_empty() && random.random::<f64>() < ACTIVE_SHARE;
        let pool = if is_active { &*active } else { &state.working.free };
        let first = state.random_step(pool[below(pool.len(), random)] as usize, random);
        let breadth = 1 << below(BREADTHS, random);
        let length = 2 + 2 * below(MOST_PAIRS_OF_STEPS, random);
        let favoured = if is_active && random.random::<f64>() < ACTIVE_SHARE { &active[..] } else { &[] };
        let allowance = -temperature * libm::log(1.0 - random.random::<f64>());
        state.work += 16;
        let delta = state.chain(first, ChainLimits { length, breadth, favoured }, allowance, random);
        match delta {
            Some(delta) => self.keep(delta),
            None => self.state.undo(),
        }
        delta.is_some()
    }

    /// Checks the incumbent afresh, and the point too if it may be better.
    fn update_best(&mut self) {
        if cfg!(debug_assertions) {
            self.state.audit_sums();
        }
        let working = self.state.working;
        if self.incumbent != self.best.values {
            let answer = working.model.answer(self.incumbent.clone());
            let rows = self.state.penalties.iter_mut().zip(&working.rows).filter(|_| !answer.feasible);
            for (penalty, row) in rows.filter(|pair| pair.1.margin > 0.0) {
                let activity = row.expression.sum_of_terms(&answer.values);
                if penalty.excess(activity) == 0.0 && row.original.violation(&answer.values) > 0.0 {
                    penalty.exclude(row, activity);
                }
            }
            self.offer(answer);
        }
        self.state.refresh();
        let energy_of =
            |best: &Answer| if best.feasible { working.energy(&best.values) } else { f64::INFINITY };
        self.incumbent_energy = energy_of(&self.best);
        if !self.best.feasible || (self.state.broken == 0 && self.state.energy < self.incumbent_energy) {
            self.offer(working.model.answer(self.state.point()));
            self.incumbent_energy = energy_of(&self.best);
        }
    }

    fn offer(&mut self, answer: Answer) {
        if self.state.working.model.is_better(&answer, &self.best) {
            self.best = answer;
        }
    }

    /// Weights rise while their rows are broken and fall while all hold, so the walk keeps
    /// crossing the edge of the feasible region, where the best points lie.
    fn adapt(&mut self, stage: Stage) {
        let is_late = stage.progress > 0.5 && self.incumbent_energy == f64::INFINITY;
        let rise = if is_late { (3.0 * self.rise).min(RISES.1) } else { self.rise };
        self.total_rise = if self.state.broken == 0 { 0.0 } else { self.total_rise + rise };
        let tolerated = (TOLERATED_ROWS / self.state.penalties.len() as f64).min(TOLERATED_SHARE);
        let fall = rise
            * if self.state.broken == 0 {
                0.5
            } else {
                tolerated / (1.0 + self.total_rise / PATIENCE).min(SLOWEST_FALL)
            };
        self.state.penalties.iter_mut().for_each(|penalty| penalty.adapt(rise, fall));
        self.active.retain(|&variable| {
            let moved_in = &mut self.moved_in[variable as usize];
            *moved_in *= u64::from(self.sweeps - *moved_in < ACTIVE_SWEEPS);
            *moved_in > 0
        });
    }
}

impl Chain<Model> for ConstrainedChain<'_> {
    fn advance(&mut self, stage: Stage, sweeps: u64, context: &ChainContext<Answer>) {
        (0..sweeps).for_each(|_| _ = self.sweep(stage, context));
    }

    fn advance_and_measure(&mut self, stage: Stage, context: &ChainContext<Answer>) -> SweepStatistics {
        let acceptance = self.sweep(stage, context);
        if stage.progress == 1.0 && stage.temperature == 0.0 {
            self.descend_to_feasibility(context);
        }
        self.update_best();
        let model = self.state.working.model;
        let energy = match self.state.working.objective {
            Cow::Borrowed(objective) => self.state.energy + model.sense.apply(objective.constant),
            Cow::Owned(_) => model.sense.apply(model.objective.exact_value(&self.state.point()).value()),
        };
        SweepStatistics { energy, acceptance }
    }

    fn best(&self) -> &Answer {
        &self.best
    }

    /// The weights are kept, since they describe the model more than the point.
    fn restart(&mut self, _: &ChainContext<Answer>) {
        for &variable in &self.state.working.free {
            if self.random.random() {
                let step = self.state.random_step(variable as usize, &mut self.random);
                let delta = self.state.delta(step);
                self.state.apply(step);
                self.keep(delta);
            }
        }
    }

    fn best_energy(&self, sense: Sense) -> f64 {
        if self.best.feasible { self.incumbent_energy } else { sense.apply(self.best.objective) }
    }

    fn finish(mut self, result: &mut Solution) {
        self.top.offer(&self.best);
        result.top = self.top.finish();
    }
}

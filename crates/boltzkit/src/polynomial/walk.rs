//! Local search on clauses with adaptive weights (the breakout method: Morris, 1993).
//!
//! The walk makes flips that lower the weight of the broken clauses. At a local minimum, the broken
//! constraints gain weight. So do all soft clauses together, if the cost is no better than the best
//! (as in SPB-MaxSAT: Zheng and others, 2024). Each gain is a little larger than the last, so that
//! old ones fade.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::propagation::Propagation;
use super::terms::{Form, Literal};
use super::weighting::WeightedState;
use super::working_model::{HARD, WorkingModel};
use super::{Answer, Polynomial, Solution};
use crate::search::{AnnealPlan, Chain, ChainContext, Search, SweepStatistics};
use crate::{Schedule, Stage, Stream};

/// A sweep reads a quarter as many clauses as the model has literals, and at least this many.
const LEAST_SWEEP_WORK: u64 = 500;
const CYCLES_PER_WORK: u64 = 12;
const SWEEPS_BETWEEN_OBSERVATIONS: u64 = 20;
/// The nominal cycles of a run with no budget, and the least and most sweeps of each chain.
const DEFAULT_WORK: u64 = 2_000_000_000;
const DEFAULT_SWEEPS: (u64, u64) = (200, 10_000);
const COUNTED_CHAINS: usize = 2;

/// The best of this many improving flips is made (Cai's "best from multiple selections", 2015).
const SAMPLED_FLIPS: usize = 50;
/// A flip out of a local minimum undoes none of this many before it.
const TABU_FLIPS: u64 = 3;
/// The first gain in weight. Once a gain is `RESCALING` times that, all weights are divided by it.
const FIRST_INCREMENT: f64 = 4096.0;
const RESCALING: i64 = 256;
/// No soft clause counts for more than this many usual ones, which keeps the weights' sums in range.
const LARGEST_SHARE: f64 = 1024.0;
/// The soft clauses' gains are saved up until they are this share of their weights.
const SAVED_SHARE: f64 = 0.02;
/// The weights begin afresh after this many flips, and more for each variable, with no better state.
const PATIENCE: (u64, u64) = (50_000, 4);

/// How weights adapt. No one way suits all models, so each new set of weights takes the next.
#[derive(Clone, Copy)]
struct Adaptation {
    /// By what share each gain exceeds the last.
    fading: f64,
    /// The share of a gain that the soft clauses get while a constraint is broken.
    soft_share: f64,
    /// Whether the usual soft clause is the median one and not the mean, which giants would set.
    is_by_median: bool,
}

const ADAPTATIONS: [Adaptation; 2] = [
    Adaptation { fading: 1e-3, soft_share: 0.1, is_by_median: true },
    Adaptation { fading: 2.5e-4, soft_share: 1.0, is_by_median: false },
];
/// With no hard clauses, the soft ones are the constraints, and their weights should last.
const SOFT_ONLY_FADING: f64 = 0.2;

/// A model whose terms are all clauses, ready for walks.
pub(super) struct ClauseWalk<'a> {
    working: &'a WorkingModel<'a>,
    is_constraint: Vec<bool>,
    /// The clauses that are not constraints.
    others: Vec<usize>,
    mean: f64,
    median: f64,
}

impl<'a> ClauseWalk<'a> {
    /// The walk has no temperature, so it cannot follow a schedule.
    pub fn suits(search: &Search<'_, Polynomial>, working: &WorkingModel<'_>) -> bool {
        !search.options.schedule.sets_temperatures()
            && working.terms.iter().all(|term| term.form == Form::Conjunction && term.weight > 0.0)
    }

    pub fn new(working: &'a WorkingModel<'a>) -> Self {
        let has_hard = working.has_hard_clauses();
        let is_constraint: Vec<_> = working.terms.weights().iter().map(|&w| w == HARD || !has_hard).collect();
        let others = (0..is_constraint.len()).filter(|&clause| !is_constraint[clause]).collect();
        Self {
            working,
            is_constraint,
            others,
            mean: working.mean_soft_size(),
            median: working.median_soft_size(),
        }
    }

    pub fn search(&self, search: &Search<'_, Polynomial>) -> Solution {
        let chains = search.chain_count(COUNTED_CHAINS);
        let sweep_cost = CYCLES_PER_WORK * self.sweep_work();
        let sweeps = (DEFAULT_WORK / sweep_cost / chains as u64).clamp(DEFAULT_SWEEPS.0, DEFAULT_SWEEPS.1);
        let mut span = search.span(sweeps);
        span.observe_every = Some(SWEEPS_BETWEEN_OBSERVATIONS);
        let schedule = Schedule::Steps(vec![0.0]);
        let plan = AnnealPlan { schedule, span, chains, sweep_cost, moves_per_sweep: 0, bound: None };
        let start = search.start.map(|start| self.working.project(&start.state));
        let found = search.anneal(plan, |context| Walker::new(self, start.clone(), context), |_| None);
        Solution { schedule: None, ..found }
    }

    fn sweep_work(&self) -> u64 {
        LEAST_SWEEP_WORK.max(self.working.terms.literals().len() as u64 / 4)
    }

    /// Sets the variables in a random order, each as its soft clauses prefer, and follows the hard ones.
    fn propagated_state(&self, random: &mut Stream) -> Vec<bool> {
        let WorkingModel { terms, occurrences, .. } = self.working;
        let mut choices: Vec<Literal> =
            (0..self.working.len()).map(|at| Literal::new(at, random.random())).collect();
        for &clause in &self.others {
            if let [only] = *terms.literals_of(clause) {
                choices[only.variable()] = !only;
            }
        }
        choices.shuffle(random);
        let mut propagation = Propagation::new(terms, occurrences, choices.len());
        choices.into_iter().for_each(|choice| propagation.assume(choice));
        propagation.values.into_iter().map(|value| value == Some(true)).collect()
    }
}

struct Walker<'a> {
    walk: &'a ClauseWalk<'a>,
    /// Its cost is counted from that of `saved`.
    state: WeightedState<'a>,
    random: Stream,
    flips: u64,
    flipped_at: Vec<u64>,
    /// The work at which the sweeps so far end.
    allowed_work: u64,
    /// Counts the sets of weights.
    phase: usize,
    adaptation: Adaptation,
    increment: f64,
    /// The weight of a usual soft clause, and what it is still to gain.
    soft_weight: f64,
    soft_savings: f64,
    soft_paid_at: u64,
    /// The fewest broken hard clauses and then the least cost in this phase, and the flip that found it.
    phase_best: (usize, f64),
    improved_at: u64,
    /// The best state, its broken hard clauses, and the flips since, unless there were too many to list.
    saved: Vec<bool>,
    saved_broken: usize,
    unsaved_flips: Vec<u32>,
    is_scored: bool,
    best: Answer,
}

impl<'a> Walker<'a> {
    fn new(walk: &'a ClauseWalk<'a>, start: Option<Vec<bool>>, context: &ChainContext<'_, Answer>) -> Self {
        let mut random = context.seed.stream();
        let bits = start.unwrap_or_else(|| walk.propagated_state(&mut random));
        let mut state = WeightedState::new(walk.working, &walk.is_constraint, bits.clone());
        state.cost = Default::default();
        let mut walker = Self {
            walk,
            random,
            flips: TABU_FLIPS,
            flipped_at: vec![0; bits.len()],
            allowed_work: 0,
            phase: context.index,
            adaptation: ADAPTATIONS[0],
            increment: 0.0,
            soft_weight: 0.0,
            soft_savings: 0.0,
            soft_paid_at: 0,
            phase_best: (usize::MAX, 0.0),
            improved_at: 0,
            saved_broken: state.broken_hard,
            unsaved_flips: Vec::new(),
            is_scored: true,
            best: walk.working.answer(&bits),
            saved: bits,
            state,
        };
        walker.begin_phase();
        walker.allowed_work = walker.state.work;
        walker
    }

    /// How many usual clauses one counts for.
    fn share(&self, clause: usize) -> f64 {
        let usual = if self.adaptation.is_by_median { self.walk.median } else { self.walk.mean };
        match self.walk.working.terms.weights()[clause] {
            HARD => 1.0,
            weight => (weight / usual).min(LARGEST_SHARE),
        }
    }

    fn add_weight(&mut self, clause: usize, usual_gain: f64) {
        self.state.add_weight(clause, 1.max((usual_gain * self.share(clause)) as i64));
    }

    fn begin_phase(&mut self) {
        self.adaptation = ADAPTATIONS[self.phase % ADAPTATIONS.len()];
        if self.walk.others.is_empty() {
            self.adaptation.fading *= SOFT_ONLY_FADING;
        }
        (self.phase, self.increment) = (self.phase + 1, FIRST_INCREMENT);
        (self.soft_weight, self.soft_savings) = (0.0, 0.0);
        (self.phase_best, self.improved_at) = ((usize::MAX, 0.0), self.flips);
        for (clause, &is_constraint) in self.walk.is_constraint.iter().enumerate() {
            self.state.add_weight(clause, -self.state.weight(clause));
            if is_constraint {
                self.add_weight(clause, FIRST_INCREMENT);
            }
        }
    }

    /// Has a greater gain, or else was flipped longer ago.
    fn merit(&self, variable: usize) -> (i64, std::cmp::Reverse<u64>) {
        (self.state.gains[variable], std::cmp::Reverse(self.flipped_at[variable]))
    }

    fn best_improving_flip(&mut self) -> Option<usize> {
        let count = self.state.improving.members.len();
        self.state.work += count.min(SAMPLED_FLIPS) as u64;
        let mut best: Option<usize> = None;
        for draw in 0..count.min(SAMPLED_FLIPS) {
            let place = if count > SAMPLED_FLIPS { self.random.random_range(..count) } else { draw };
            let variable = self.state.improving.members[place] as usize;
            if best.is_none_or(|best| self.merit(variable) > self.merit(best)) {
                best = Some(variable);
            }
        }
        best
    }

    fn adapt_weights(&mut self) {
        self.increment *= 1.0 + self.adaptation.fading;
        let holds = self.state.broken_constraints.members.is_empty();
        for place in 0..self.state.broken_constraints.members.len() {
            self.add_weight(self.state.broken_constraints.members[place] as usize, self.increment);
        }
        if holds {
            self.soft_savings += self.increment;
            // Soft clauses that share variables can hold each other in place, whatever their common weight.
            for place in 0..self.state.broken_others.members.len() {
                let clause = self.state.broken_others.members[place] as usize;
                if self.walk.working.terms.literals_of(clause).len() > 1 {
                    self.add_weight(clause, self.increment);
                }
            }
            self.state.work += self.state.broken_others.members.len() as u64 / 4;
        } else if self.phase_best.0 == 0 && self.state.cost.value() >= self.phase_best.1 {
            self.soft_savings += self.adaptation.soft_share * self.increment;
        }
        let is_affordable = self.state.work >= self.soft_paid_at + self.walk.others.len() as u64;
        if is_affordable && self.soft_savings > SAVED_SHARE * self.soft_weight {
            let gain = std::mem::take(&mut self.soft_savings);
            self.walk.others.iter().for_each(|&clause| self.add_weight(clause, gain));
            (self.soft_weight, self.soft_paid_at) = (self.soft_weight + gain, self.state.work);
        }
        if self.increment > FIRST_INCREMENT * RESCALING as f64 {
            for clause in 0..self.walk.is_constraint.len() {
                let weight = self.state.weight(clause);
                self.state.add_weight(clause, weight.min(1).max(weight / RESCALING) - weight);
            }
            for value in [&mut self.increment, &mut self.soft_weight, &mut self.soft_savings] {
                *value /= RESCALING as f64;
            }
        }
    }

    /// The best flip in a random broken clause, which is a constraint if any is broken.
    fn escaping_flip(&mut self) -> Option<usize> {
        let sets = [&self.state.broken_constraints.members, &self.state.broken_others.members];
        let broken = sets.into_iter().find(|set| !set.is_empty())?;
        let literals =
            self.walk.working.terms.literals_of(broken[self.random.random_range(..broken.len())] as usize);
        let is_free = |variable: usize| self.flipped_at[variable] + TABU_FLIPS <= self.flips;
        literals.iter().map(|literal| literal.variable()).max_by_key(|&at| (is_free(at), self.merit(at)))
    }

    /// Makes one flip, unless no clause is broken.
    fn step(&mut self) -> Option<()> {
        let patience = PATIENCE.0 + PATIENCE.1 * self.saved.len() as u64;
        // Some models need weights that have been learned for long, so patience grows.
        if self.flips - self.improved_at > patience + patience * self.phase as u64 / 16 {
            self.begin_phase();
        }
        let variable = self.best_improving_flip().or_else(|| {
            self.adapt_weights();
            self.escaping_flip()
        })?;
        self.state.flip(variable);
        self.flips += 1;
        self.flipped_at[variable] = self.flips;
        self.unsaved_flips.extend((self.unsaved_flips.len() < self.saved.len()).then_some(variable as u32));
        let rank = (self.state.broken_hard, self.state.cost.value());
        if rank < self.phase_best {
            (self.phase_best, self.improved_at) = (rank, self.flips);
            if rank < (self.saved_broken, 0.0) {
                self.save();
            }
        }
        Some(())
    }

    fn save(&mut self) {
        match self.unsaved_flips.len() < self.saved.len() {
            true => self.unsaved_flips.iter().for_each(|&variable| self.saved[variable as usize] ^= true),
            false => self.saved.clone_from(&self.state.bits),
        }
        self.unsaved_flips.clear();
        (self.saved_broken, self.is_scored) = (self.state.broken_hard, false);
        (self.state.cost, self.phase_best.1) = Default::default();
    }
}

impl Chain<Polynomial> for Walker<'_> {
    fn advance(&mut self, _: Stage, sweeps: u64, _: &ChainContext<'_, Answer>) {
        self.allowed_work += sweeps * self.walk.sweep_work();
        while self.state.work < self.allowed_work && self.step().is_some() {}
    }

    fn advance_and_measure(&mut self, stage: Stage, context: &ChainContext<'_, Answer>) -> SweepStatistics {
        self.advance(stage, 1, context);
        let working = self.walk.working;
        if !std::mem::replace(&mut self.is_scored, true) {
            debug_assert!(self.state.is_consistent());
            working.model.keep_better(&mut self.best, working.answer(&self.saved));
        }
        let energy = working.model.sense.apply(self.best.objective) + self.state.cost.value();
        SweepStatistics { energy, acceptance: f64::NAN }
    }

    fn best(&self) -> &Answer {
        &self.best
    }

    fn restart(&mut self, _: &ChainContext<'_, Answer>) {
        self.begin_phase();
    }

    fn finish(self, result: &mut Solution) {
        (result.updates, result.details.kernel) = (self.flips - TABU_FLIPS, Some("clause weighting".into()));
    }
}

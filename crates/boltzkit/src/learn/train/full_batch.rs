//! The stages of the estimators that see all rows at each step. They follow a regularisation path:
//! each stage has a lighter penalty than the last, and begins where that one ended.

use std::time::{Duration, Instant};

use super::descent::{LocalFit, Loss, PenalizedDescent};
use super::exact_loss::ExactLoss;
use super::level_loss::LevelLoss;
use super::local_loss::LocalLoss;
use super::penalty::{PENALTY_DECAY, Penalty};
use super::population;
use super::statistics::DataStatistics;
use super::trainer::{FittedModel, FittedRows, Trainer};
use super::{Estimator, Measure};
use crate::Stop;
use crate::learn::correlations::Correlations;
use crate::learn::engine::{Halted, Machine};
use crate::learn::graph::HIDDEN;
use crate::learn::rows::Rows;
use crate::potts::Layout;

const MOST_STAGES: usize = 14;
/// The cycles that one stage may take, and the bounds on its steps.
const STAGE_WORK: f64 = 5e9;
const STEPS: std::ops::RangeInclusive<f64> = 30.0..=2000.0;
/// Small machines with hidden units have poor local optima, so they get this many starts.
const MOST_STARTS: f64 = 16.0;
/// Unknown cells are drawn this many times in a stage, and each draw gets a share of its steps.
const IMPUTATIONS: usize = 6;
/// The penalty on the weights of an alignment, against the loss of all its sequences.
/// The pseudolikelihood needs it heavy, or it stores whole sequences. Chains need only a share of it.
pub(in crate::learn) const ALIGNMENT_PRIOR: f64 = 30.0;
const MATCHING_SHARE: f64 = 0.1;
const JUDGING_WORK: f64 = 1e9;
/// Chance alone gives a mismatch near 1, and a penalty adds a little. A wrong model gives tens.
const MISMATCH: f64 = 2.0;
/// The most units whose correlations are compared with the data's.
const COMPARED_UNITS: usize = 300;

/// The factor on the `best` penalty at the top of the parabola through its stage and the two beside it.
fn peak(stages: &[(Penalty, f64)], best: Penalty) -> f64 {
    let is_same_path = |stage: &(Penalty, f64)| (stage.0.l1 > 0.0) == (best.l1 > 0.0);
    let around = stages.windows(3).find(|three| three[1].0 == best && three.iter().all(is_same_path));
    let Some(&[(heavier, left), (_, middle), (lighter, right)]) = around else { return 1.0 };
    // The value is nearer to a parabola in the penalty itself than in its logarithm.
    let (high, low) = (heavier.l2 / best.l2, lighter.l2 / best.l2);
    let (fall, rise) = ((left - middle) / (high - 1.0), (middle - right) / (1.0 - low));
    let top = (low + 1.0) / 2.0 + rise / (rise - fall) * (high - low) / 2.0;
    if top.is_finite() { top } else { 1.0 }
}

impl<'a> Trainer<'a> {
    /// The first penalty of each path. Those of L1 go by the noise in a covariance, and those of L2
    /// by a prior's weight against the rows'.
    fn first_penalties(&self) -> Vec<Penalty> {
        let observations = self.fit.1.observations;
        let l2 = |prior: f64| Penalty { l1: 0.0, l2: prior / observations };
        match self.given_penalty() {
            Some(given) => vec![given],
            None if !self.compares_stages() => {
                vec![l2(if self.fit.0.has_observations { ALIGNMENT_PRIOR } else { 1.0 })]
            }
            None if self.graph.sizes[HIDDEN] > 0 => vec![l2(9.0)],
            // An L1 penalty would pick among the levels of two categories, and not among their pairs.
            None if self.graph.layout.is_some() => vec![l2(81.0)],
            None => vec![l2(81.0), Penalty { l1: 0.36 / observations.sqrt(), l2: 0.3 / observations }],
        }
    }

    fn descend(
        &mut self,
        loss: &mut dyn Loss,
        cost: f64,
        statistics: &DataStatistics,
        candidate: &mut FittedModel,
    ) -> f64 {
        let FittedModel { estimator, penalty, ref mut parameters } = *candidate;
        let most_steps = (STAGE_WORK / cost).clamp(*STEPS.start(), *STEPS.end()) as usize;
        let is_exact = estimator == Estimator::Exact;
        // Chance alone moves the loss by half the parameters over the rows, so far less is of no use.
        let tolerance = if is_exact {
            1e-7
        } else {
            (0.01 * self.graph.links.len() as f64 / statistics.observations).clamp(1e-5, 0.01)
        };
        let most_steps = self.options.epochs.unwrap_or(most_steps);
        let rounds = if loss.redraw_unknown(parameters) { IMPUTATIONS.min(most_steps) } else { 1 };
        let descent = PenalizedDescent {
            graph: self.graph,
            statistics,
            penalty,
            most_steps: most_steps / rounds,
            tolerance,
        };
        let (mut steps, mut total) = (0usize, 0.0);
        for round in 0..rounds {
            if round > 0 {
                loss.redraw_unknown(parameters);
            }
            total = descent.minimize(loss, parameters, &mut |loss, parameters| {
                (steps, self.epochs) = (steps + 1, self.epochs + 1.0);
                self.advance(0.3 / most_steps as f64, parameters);
                if is_exact
                    && !self.compares_stages()
                    && (steps.is_power_of_two() || steps.is_multiple_of(25))
                {
                    self.record((estimator, penalty), Measure::LogLikelihood, -loss, None);
                }
            });
        }
        total
    }

    fn local_loss<'r>(&mut self, rows: &Rows, is_flow: bool, halted: Halted<'r>) -> Box<dyn LocalFit + 'r>
    where
        'a: 'r,
    {
        let graph = self.graph;
        match &graph.layout {
            Some(layout) => Box::new(LevelLoss::new(graph, layout, rows, is_flow, self.next_seed(), halted)),
            None => Box::new(LocalLoss::new(graph, rows, is_flow, halted)),
        }
    }

    /// Runs `stage` with falling penalties until the value that it returns has stopped rising.
    fn follow_penalty_path(
        &mut self,
        estimator: Estimator,
        mut stage: impl FnMut(&mut Self, &mut FittedModel) -> Option<f64>,
    ) {
        let stages = if self.compares_stages() && self.given_penalty().is_none() { MOST_STAGES } else { 1 };
        for penalty in self.first_penalties() {
            let mut candidate = FittedModel { parameters: self.start.clone(), estimator, penalty };
            let mut highest = f64::NEG_INFINITY;
            for _ in 0..stages {
                let Some(value) = stage(self, &mut candidate) else { return };
                let is_collapsed =
                    candidate.parameters[self.graph.weight_places()].iter().all(|weight| weight.abs() < 0.01);
                if value < highest + 1e-4 && !is_collapsed {
                    self.stop = Stop::Stalled;
                    break;
                }
                if is_collapsed && self.graph.sizes[HIDDEN] > 0 {
                    candidate.parameters.clone_from(&self.start);
                }
                (highest, candidate.penalty) = (value, candidate.penalty.times(1.0 / PENALTY_DECAY));
            }
        }
    }

    /// The best candidate, with its penalty eased to suit more rows unless the user gave it.
    pub(super) fn for_whole(&self, best: &FittedModel, whole: &DataStatistics) -> FittedModel {
        let factor =
            if self.given_penalty().is_some() { 1.0 } else { self.fit.1.observations / whole.observations };
        FittedModel { penalty: best.penalty.times(factor), ..best.clone() }
    }

    pub fn fit_exactly(&mut self, whole: Option<FittedRows>) {
        let (rows, statistics) = self.fit;
        let mut loss = ExactLoss::new(self.graph, rows, self.halted);
        let cost = loss.cost(f64::INFINITY) + 500.0 * self.graph.parameters() as f64;
        let is_fresh =
            self.graph.sizes[HIDDEN] > 0 && self.options.start.is_none() && !self.compares_stages();
        let starts = if is_fresh { (STAGE_WORK / STEPS.end() / cost).clamp(1.0, MOST_STARTS) } else { 1.0 };
        let work = JUDGING_WORK.max(4.0 * cost);
        self.follow_penalty_path(Estimator::Exact, |trainer, candidate| {
            let mut lowest = f64::INFINITY;
            // Several starts are tried without a record, and the most promising start is then run for the curve.
            for _ in 0..if starts > 1.0 { starts as usize } else { 0 } {
                let start = statistics.start(trainer.graph, 2.0, trainer.next_seed());
                let descent = PenalizedDescent {
                    graph: trainer.graph,
                    statistics,
                    penalty: candidate.penalty,
                    most_steps: 300,
                    tolerance: 1e-7,
                };
                let total = descent.minimize(&mut loss, &mut start.clone(), &mut |_, _| {});
                if total < lowest {
                    (lowest, candidate.parameters) = (total, start);
                }
            }
            trainer.descend(&mut loss, cost, statistics, candidate);
            trainer.offer(candidate.clone(), work)
        });
        if let Some((rows, statistics)) = whole.filter(|_| self.has_learned && !(self.halted)()) {
            let mut candidate = self.for_whole(&self.best, statistics);
            self.descend(
                &mut ExactLoss::new(self.graph, rows, self.halted),
                cost,
                statistics,
                &mut candidate,
            );
            self.offer_refitted(candidate, work);
        }
    }

    /// The best stage of a local loss, by the pseudolikelihood of the held-out rows. It may
    /// take `share` of the time that is left. With it comes a factor that would improve its penalty.
    fn local_penalty_path(&mut self, estimator: Estimator, share: f64) -> Option<(f64, FittedModel)> {
        let ((rows, statistics), halted) = (self.fit, self.halted);
        let left = |_| Instant::now() + Duration::from_secs_f64(share * self.run.seconds_left());
        let deadline = self.run.deadline.map(left);
        let is_late = move || halted() || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let has_levels = self.graph.layout.is_some();
        let complete =
            |rows: &Rows| rows.select((0..rows.len()).filter(|&row| has_levels || rows.is_complete(row)));
        let (rows, held) = (complete(rows), self.held.map(complete).filter(|held| held.total() > 0.0));
        if rows.total() < self.fit.0.total() / 2.0 {
            return None;
        }
        let mut loss = self.local_loss(&rows, estimator == Estimator::Flow, &is_late);
        let mut judges = [Some(&rows.at_most(1000)), held.as_ref()]
            .map(|rows| rows.map(|rows| self.local_loss(rows, false, halted)));
        let (cost, mut best, mut stages) = (loss.cost(), None::<(f64, FittedModel)>, Vec::new());
        self.follow_penalty_path(estimator, |trainer, candidate| {
            trainer.descend(&mut *loss, cost, statistics, candidate);
            let [train, held_out] = judges.each_mut().map(|judge| {
                let judge = judge.as_mut()?;
                judge.redraw_unknown(&candidate.parameters);
                Some(-judge.value(&candidate.parameters)?)
            });
            let value = held_out.or(train).unwrap_or(f64::NEG_INFINITY);
            if best.as_ref().is_none_or(|best| value > best.0) {
                best = Some((value, candidate.clone()));
            }
            stages.push((candidate.penalty, value));
            trainer.record((estimator, candidate.penalty), Measure::Pseudolikelihood, train?, held_out);
            (!is_late()).then_some(value)
        });
        best.map(|(_, candidate)| (peak(&stages, candidate.penalty), candidate))
    }

    fn refit_locally(&mut self, (rows, statistics): FittedRows, factor: f64) {
        let mut candidate = self.for_whole(&self.best, statistics);
        candidate.penalty = candidate.penalty.times(factor);
        let mut loss = self.local_loss(rows, candidate.estimator == Estimator::Flow, self.halted);
        let cost = loss.cost();
        self.descend(&mut *loss, cost, statistics, &mut candidate);
        // The loss is convex, so more rows cannot lead it astray.
        (self.best, self.refitted) = (candidate, !(self.halted)());
    }

    /// Enough cycles for a rough estimate of log Z.
    fn quick_work(&self, parameters: &[f64]) -> f64 {
        let of_levels = self
            .graph
            .layout
            .as_ref()
            .map(|layout| (layout.variables.len() * (200 + layout.owners.len())) as f64);
        (12_000.0 * of_levels.unwrap_or_else(|| Machine::new(self.graph, parameters).sweep_cost()))
            .min(JUDGING_WORK)
    }

    pub fn fit_local_loss(&mut self, estimator: Estimator, whole: Option<FittedRows>) {
        let Some((factor, candidate)) = self.local_penalty_path(estimator, 0.7) else { return };
        let value = self.judge(&candidate, self.quick_work(&candidate.parameters));
        self.keep(candidate, value);
        whole.into_iter().for_each(|whole| self.refit_locally(whole, factor));
    }

    /// The pseudolikelihood is quick, and is right if pairwise weights can explain the data. If its
    /// samples do not have the data's correlations, persistent chains take over with its penalty.
    pub fn fit_visible(&mut self, whole: Option<FittedRows>) {
        let Some((factor, candidate)) = self.local_penalty_path(Estimator::Pseudolikelihood, 0.2) else {
            return self.fit_minibatches(Estimator::Auto, None, whole);
        };
        let ((rows, statistics), penalty) = (self.fit, candidate.penalty);
        let work = self.quick_work(&candidate.parameters);
        let count = (statistics.observations / 3.0).clamp(1000.0, 10_000.0).min(JUDGING_WORK / work * 4000.0);
        let seed = self.next_seed();
        let samples =
            population::draw(self.graph, &candidate.parameters, rows, count as usize, seed, self.halted);
        self.offer(candidate, work);
        if (self.halted)() {
            return;
        }
        let data = rows.at_most(20_000);
        let sizes = [statistics.observations * data.len() as f64 / rows.len() as f64, count];
        let margin = rows.width.saturating_sub(COMPARED_UNITS) / 2;
        let units = margin..rows.width - margin;
        let mismatch = Correlations::of_rows(&data, units.clone())
            .mismatch(&Correlations::of_rows(&samples, units), sizes);
        if mismatch <= MISMATCH && self.has_learned && !rows.has_unknown() {
            return whole.into_iter().for_each(|whole| self.refit_locally(whole, factor));
        }
        self.fit_minibatches(Estimator::Auto, Some(penalty), whole);
    }

    /// As [`fit_visible_levels`](Self::fit_visible_levels), but an alignment is large, and always needs the
    /// chains. Returns the parameters from before them.
    pub fn fit_alignment(&mut self) -> Option<Vec<f64>> {
        let (_, mut local) = self.local_penalty_path(Estimator::Pseudolikelihood, 0.4)?;
        self.keep(local.clone(), None);
        local.penalty = self.given_penalty().unwrap_or(local.penalty.times(MATCHING_SHARE));
        let matched = self.match_moments(self.fit, &local, Estimator::Persistent);
        let value = self.judge(&matched, self.quick_work(&local.parameters));
        self.keep(matched, value);
        Some(local.parameters)
    }

    /// The pseudolikelihood gets each column right given the others, but may not get whole rows right.
    /// Persistent chains then match the correlations, and their result is kept if it is likelier.
    pub fn fit_visible_levels(&mut self, layout: &Layout, whole: Option<FittedRows>) {
        let Some((factor, local)) = self.local_penalty_path(Estimator::Pseudolikelihood, 0.4) else { return };
        let work = self.quick_work(&local.parameters);
        self.offer(local.clone(), work);
        let mut chains = Estimator::Persistent;
        if !self.graph.is_conditional() && !(self.halted)() {
            chains = self.mixing_chains(layout, &local);
            let matched = self.match_moments(self.fit, &local, chains);
            self.offer(matched, work);
        }
        let Some(whole) = whole.filter(|_| self.has_learned && !(self.halted)()) else { return };
        // The pseudolikelihood is blind to the weights of separate modes, so a refit by it would lose them.
        if self.best.estimator == Estimator::Pseudolikelihood && chains == Estimator::Persistent {
            return self.refit_locally(whole, factor);
        }
        let candidate = self.for_whole(&self.best, whole.1);
        (self.best, self.refitted) = (self.match_moments(whole, &candidate, chains), !(self.halted)());
    }
}

//! The stages of the estimators that see all rows at each step.

use std::time::{Duration, Instant};

use super::descent::{Descent, Loss};
use super::enumerated::Enumerated;
use super::frame::{Frame, Penalty};
use super::local::Local;
use super::population;
use super::search::{Candidate, Fit, Search};
use super::{Estimator, Measure};
use crate::Stop;
use crate::learn::correlations::Correlations;
use crate::learn::engine::Machine;
use crate::learn::graph::HIDDEN;

/// Each stage's penalty is this many times lighter than the last.
pub(super) const EASING: f64 = 3.0;
const MOST_STAGES: usize = 14;
/// The cycles that one stage may take, and the bounds on its steps.
const STAGE_WORK: f64 = 5e9;
const STEPS: std::ops::RangeInclusive<f64> = 30.0..=2000.0;
/// Small machines with hidden units have poor local optima, so they get this many starts.
const MOST_STARTS: f64 = 16.0;
const JUDGING_WORK: f64 = 1e9;
/// Chance alone gives a mismatch near 1, and a penalty adds a little. A wrong model gives tens.
const MISMATCH: f64 = 2.0;
/// The most units whose correlations are compared with the data's.
const COMPARED_UNITS: usize = 300;

impl Penalty {
    pub(super) fn times(self, factor: f64) -> Self {
        Self { l1: self.l1 * factor, l2: self.l2 * factor }
    }
}

/// The factor on the `best` penalty at the top of the parabola through its stage and the two beside it.
fn peak(stages: &[(Penalty, f64)], best: Penalty) -> f64 {
    let is_same_walk = |stage: &(Penalty, f64)| (stage.0.l1 > 0.0) == (best.l1 > 0.0);
    let around = stages.windows(3).find(|three| three[1].0 == best && three.iter().all(is_same_walk));
    let Some(&[(heavier, left), (_, middle), (lighter, right)]) = around else { return 1.0 };
    // The value is nearer to a parabola in the penalty itself than in its logarithm.
    let (high, low) = (heavier.l2 / best.l2, lighter.l2 / best.l2);
    let (fall, rise) = ((left - middle) / (high - 1.0), (middle - right) / (1.0 - low));
    let top = (low + 1.0) / 2.0 + rise / (rise - fall) * (high - low) / 2.0;
    if top.is_finite() { top } else { 1.0 }
}

impl Search<'_> {
    /// The first penalty of each walk. Those of L1 go by the noise in a covariance, and those of L2
    /// by a prior's weight against the rows'.
    fn first_penalties(&self) -> Vec<Penalty> {
        let evidence = self.fit.1.evidence;
        let l2 = |prior: f64| Penalty { l1: 0.0, l2: prior / evidence };
        match self.given_penalty() {
            Some(given) => vec![given],
            None if !self.walks() => vec![l2(1.0)],
            None if self.graph.sizes[HIDDEN] > 0 => vec![l2(9.0)],
            None => vec![l2(81.0), Penalty { l1: 0.36 / evidence.sqrt(), l2: 0.3 / evidence }],
        }
    }

    fn descend(&mut self, loss: &mut dyn Loss, cost: f64, frame: &Frame, candidate: &mut Candidate) -> f64 {
        let Candidate { estimator, penalty, ref mut parameters } = *candidate;
        let most_steps = (STAGE_WORK / cost).clamp(*STEPS.start(), *STEPS.end()) as usize;
        let is_exact = estimator == Estimator::Exact;
        // Chance alone moves the loss by half the parameters over the rows, so far less is of no use.
        let tolerance = if is_exact {
            1e-7
        } else {
            (0.01 * self.graph.links.len() as f64 / frame.evidence).clamp(1e-5, 0.01)
        };
        let most_steps = self.options.epochs.unwrap_or(most_steps);
        let descent = Descent { graph: self.graph, frame, penalty, most_steps, tolerance };
        let mut steps = 0usize;
        descent.minimize(loss, parameters, &mut |loss, parameters| {
            (steps, self.epochs) = (steps + 1, self.epochs + 1.0);
            self.advance(0.3 / most_steps as f64, parameters);
            if is_exact && !self.walks() && (steps.is_power_of_two() || steps.is_multiple_of(25)) {
                self.record((estimator, penalty), Measure::LogLikelihood, -loss, None);
            }
        })
    }

    /// Runs `stage` with falling penalties until the value that it returns has stopped rising.
    fn walk(
        &mut self,
        estimator: Estimator,
        mut stage: impl FnMut(&mut Self, &mut Candidate) -> Option<f64>,
    ) {
        let stages = if self.walks() && self.given_penalty().is_none() { MOST_STAGES } else { 1 };
        for penalty in self.first_penalties() {
            let mut candidate = Candidate { parameters: self.start.clone(), estimator, penalty };
            let mut highest = f64::NEG_INFINITY;
            for _ in 0..stages {
                let Some(value) = stage(self, &mut candidate) else { return };
                let is_dead =
                    candidate.parameters[self.graph.slots()..].iter().all(|weight| weight.abs() < 0.01);
                if value < highest + 1e-4 && !is_dead {
                    self.stop = Stop::Stalled;
                    break;
                }
                if is_dead && self.graph.sizes[HIDDEN] > 0 {
                    candidate.parameters.clone_from(&self.start);
                }
                (highest, candidate.penalty) = (value, candidate.penalty.times(1.0 / EASING));
            }
        }
    }

    /// The best candidate, with its penalty eased to suit more rows unless the user gave it.
    pub(super) fn for_whole(&self, best: &Candidate, whole: &Frame) -> Candidate {
        let factor = if self.given_penalty().is_some() { 1.0 } else { self.fit.1.evidence / whole.evidence };
        Candidate { penalty: best.penalty.times(factor), ..best.clone() }
    }

    pub fn by_enumeration(&mut self, whole: Option<Fit>) {
        let (rows, frame) = self.fit;
        let mut loss = Enumerated::new(self.graph, rows, self.halted);
        let cost = loss.cost(f64::INFINITY) + 500.0 * self.graph.parameters() as f64;
        let is_fresh = self.graph.sizes[HIDDEN] > 0 && self.options.start.is_none() && !self.walks();
        let starts = if is_fresh { (STAGE_WORK / STEPS.end() / cost).clamp(1.0, MOST_STARTS) } else { 1.0 };
        let work = JUDGING_WORK.max(4.0 * cost);
        self.walk(Estimator::Exact, |search, candidate| {
            let mut lowest = f64::INFINITY;
            // The rivals are tried in silence, and the most promising start is then run for the curve.
            for _ in 0..if starts > 1.0 { starts as usize } else { 0 } {
                let start = frame.start(search.graph, 2.0, search.next_seed());
                let descent = Descent {
                    graph: search.graph,
                    frame,
                    penalty: candidate.penalty,
                    most_steps: 300,
                    tolerance: 1e-7,
                };
                let total = descent.minimize(&mut loss, &mut start.clone(), &mut |_, _| {});
                if total < lowest {
                    (lowest, candidate.parameters) = (total, start);
                }
            }
            search.descend(&mut loss, cost, frame, candidate);
            search.offer(candidate.clone(), work)
        });
        if let Some((rows, frame)) = whole.filter(|_| self.has_learned && !(self.halted)()) {
            let mut candidate = self.for_whole(&self.best, frame);
            self.descend(&mut Enumerated::new(self.graph, rows, self.halted), cost, frame, &mut candidate);
            self.offer_refitted(candidate, work);
        }
    }

    /// The best stage of a local loss, by the pseudolikelihood of the complete held-out rows. It may
    /// take `share` of the time that is left. With it comes a factor that would improve its penalty.
    fn walk_locally(&mut self, estimator: Estimator, share: f64) -> Option<(f64, Candidate)> {
        let ((rows, frame), halted) = (self.fit, self.halted);
        let left = |_| Instant::now() + Duration::from_secs_f64(share * self.run.seconds_left());
        let deadline = self.run.deadline.map(left);
        let is_late = move || halted() || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let complete = |rows: &crate::learn::rows::Rows| {
            rows.select((0..rows.len()).filter(|&row| rows.is_complete(row)))
        };
        let (rows, held) = (complete(rows), self.held.map(complete).filter(|held| held.total() > 0.0));
        if rows.total() < self.fit.0.total() / 2.0 {
            return None;
        }
        let mut loss = Local::new(self.graph, &rows, estimator == Estimator::Flow, &is_late);
        let judges = [Some(&rows.at_most(1000)), held.as_ref()]
            .map(|rows| rows.map(|rows| Local::new(self.graph, rows, false, halted)));
        let (cost, mut best, mut stages) = (loss.cost(), None::<(f64, Candidate)>, Vec::new());
        self.walk(estimator, |search, candidate| {
            search.descend(&mut loss, cost, frame, candidate);
            let [train, held_out] =
                judges.each_ref().map(|judge| Some(-judge.as_ref()?.value(&candidate.parameters)?));
            let value = held_out.or(train).unwrap_or(f64::NEG_INFINITY);
            if best.as_ref().is_none_or(|best| value > best.0) {
                best = Some((value, candidate.clone()));
            }
            stages.push((candidate.penalty, value));
            search.record((estimator, candidate.penalty), Measure::Pseudolikelihood, train?, held_out);
            (!is_late()).then_some(value)
        });
        best.map(|(_, candidate)| (peak(&stages, candidate.penalty), candidate))
    }

    fn refit_locally(&mut self, (rows, frame): Fit, factor: f64) {
        let mut candidate = self.for_whole(&self.best, frame);
        candidate.penalty = candidate.penalty.times(factor);
        let mut loss = Local::new(self.graph, rows, candidate.estimator == Estimator::Flow, self.halted);
        let cost = loss.cost();
        self.descend(&mut loss, cost, frame, &mut candidate);
        // The loss is convex, so more rows cannot lead it astray.
        (self.best, self.refitted) = (candidate, !(self.halted)());
    }

    /// Enough cycles for a rough estimate of log Z.
    fn quick_work(&self, parameters: &[f64]) -> f64 {
        (12_000.0 * Machine::new(self.graph, parameters).sweep_cost()).min(JUDGING_WORK)
    }

    pub fn by_local_loss(&mut self, estimator: Estimator, whole: Option<Fit>) {
        let Some((factor, candidate)) = self.walk_locally(estimator, 0.7) else { return };
        let value = self.judge(&candidate, self.quick_work(&candidate.parameters));
        self.keep(candidate, value);
        whole.into_iter().for_each(|whole| self.refit_locally(whole, factor));
    }

    /// The pseudolikelihood is quick, and is right if pairwise weights can explain the data. If its
    /// samples do not have the data's correlations, persistent chains take over with its penalty.
    pub fn by_choice(&mut self, whole: Option<Fit>) {
        let Some((factor, candidate)) = self.walk_locally(Estimator::Pseudolikelihood, 0.2) else {
            return self.by_batches(Estimator::Auto, None, whole);
        };
        let ((rows, frame), penalty) = (self.fit, candidate.penalty);
        let work = self.quick_work(&candidate.parameters);
        let count = (frame.evidence / 3.0).clamp(1000.0, 10_000.0).min(JUDGING_WORK / work * 4000.0);
        let seed = self.next_seed();
        let samples =
            population::draw(self.graph, &candidate.parameters, rows, count as usize, seed, self.halted);
        self.offer(candidate, work);
        if (self.halted)() {
            return;
        }
        let data = rows.at_most(20_000);
        let sizes = [frame.evidence * data.len() as f64 / rows.len() as f64, count];
        let margin = rows.width.saturating_sub(COMPARED_UNITS) / 2;
        let units = margin..rows.width - margin;
        let mismatch = Correlations::of_rows(&data, units.clone())
            .mismatch(&Correlations::of_rows(&samples, units), sizes);
        if mismatch <= MISMATCH && self.has_learned && !rows.has_unknown() {
            return whole.into_iter().for_each(|whole| self.refit_locally(whole, factor));
        }
        self.by_batches(Estimator::Auto, Some(penalty), whole);
    }
}

//! The stages of the sampling estimators. In each, the step size falls to zero.

use super::Estimator;
use super::learner::{Averaging, Learner, LearnerPair};
use super::level_gradient::LevelGradient;
use super::penalty::{PENALTY_DECAY, Penalty};
use super::stochastic::StochasticGradient;
use super::trainer::{FittedModel, FittedRows, Trainer};
use crate::Stop;
use crate::learn::engine::StepFactors;
use crate::learn::graph::{HIDDEN, VISIBLE};
use crate::potts::Layout;
use crate::run::{CYCLES_PER_SECOND, Team};

const BATCH: usize = 64;
const MOST_STAGES: usize = 6;
/// A stage has this many steps, if they take no more than `STAGE_WORK` cycles.
const STAGE_STEPS: f64 = 25_000.0;
const STAGE_WORK: f64 = 6e9;
/// Fewer steps or cycles than these are left to one learner, since each of a pair would get only half as far.
const FEWEST_PAIRED_STEPS: f64 = 400.0;
const LEAST_PAIRED_WORK: f64 = 1e9;
/// With fewer chains than this each, a pair ends at a less likely machine than one learner does.
const FEWEST_PAIRED_CHAINS: usize = 32;
/// The work of judging a stage, as a share of the stage's own.
const JUDGING_SHARE: f64 = 0.25;
/// The same where the epochs are given, so that less depends on it; and the fewest cycles.
const MONITORING_SHARE: f64 = 0.03;
const LEAST_JUDGING: f64 = 3e7;
/// With an L1 penalty, weights below this only jitter about zero.
const JITTER: f64 = 0.01;
/// A stage must add this to the log-likelihood to count as a gain.
const LEAST_GAIN: f64 = 0.005;
/// The steps of a fine-tuning and its first step size, as shares of a stage's.
const FINE_TUNING_STEPS: f64 = 0.4;
const FINE_TUNING_RATE: f64 = 0.02;
/// The most cycles, steps and sweeps of each chain in matching moments, and the first step size of that many steps.
const MATCHING_WORK: f64 = 1.1e10;
const MATCHING_STEPS: f64 = 500.0;
const MATCHING_SWEEPS: f64 = 1500.0;
const MATCHING_RATE: f64 = 0.2;

/// One fall of the step size, or a part of it.
#[derive(Clone, Copy)]
struct RateSchedule {
    steps: f64,
    seconds: f64,
    /// The shares of the first step size at which it begins and ends.
    rates: (f64, f64),
    /// Its share of the work that remains.
    share: f64,
}

impl<'a> Trainer<'a> {
    /// `hint` is a penalty that suited another estimator.
    pub fn fit_minibatches(&mut self, asked: Estimator, hint: Option<Penalty>, whole: Option<FittedRows>) {
        self.stop = Stop::Schedule;
        let estimator = if asked == Estimator::Auto { Estimator::Persistent } else { asked };
        let mut learner = self.learner(self.fit, &self.start.clone(), estimator);
        let (mut penalty, rows) = (self.first_penalty(hint), self.fit.0.len());
        if let Some(epochs) = self.options.epochs {
            return self.fit_epochs(&mut *learner, penalty, epochs as f64);
        }
        let stages = if self.compares_stages() { MOST_STAGES } else { 2 };
        let parts = stages + usize::from(whole.is_some());
        let mut seconds = f64::INFINITY;
        let (mut highest, mut misses, mut is_stuck) = (f64::NEG_INFINITY, 0, false);
        for stage in 0..stages {
            // Fine-tuning takes half the time of a stage, and is judged too.
            let length = if is_stuck { 1.5 + 2.0 * JUDGING_SHARE } else { 1.0 + JUDGING_SHARE };
            seconds = self.run.seconds_left() / (parts - stage) as f64 / length;
            let schedule = self.stage(&*learner, seconds);
            let (candidate, work) = self.run_steps(&mut *learner, rows, penalty, schedule);
            let mut value = self.offer(candidate.clone(), JUDGING_SHARE * work).unwrap_or(f64::NEG_INFINITY);
            let may_temper = asked == Estimator::Auto && !self.graph.is_conditional() && !(self.halted)();
            is_stuck = may_temper && (is_stuck || learner.is_stuck());
            if is_stuck {
                let tuned = self.fine_tune(self.fit, &candidate, seconds);
                value = self.offer(tuned, JUDGING_SHARE * work).map_or(value, |tuned| tuned.max(value));
            }
            if (self.halted)() {
                return;
            }
            misses = if value > highest + LEAST_GAIN { 0 } else { misses + 1 };
            // Where chains are stuck, a stage may fail by chance.
            if misses > 2 * usize::from(is_stuck) && highest.is_finite() {
                self.stop = Stop::Stalled;
                break;
            }
            highest = highest.max(value);
            if self.compares_stages() && self.given_penalty().is_none() {
                penalty = penalty.times([1.0 / PENALTY_DECAY, PENALTY_DECAY, 1.0][misses.min(2)]);
            }
        }
        let Some(whole) = whole.filter(|_| self.has_learned) else { return };
        let (best, schedule) = (self.for_whole(&self.best, whole.1), self.stage(&*learner, seconds));
        let work = JUDGING_SHARE * schedule.steps * learner.step_cost();
        let mut learner = self.learner(whole, &best.parameters, estimator);
        let (mut candidate, _) = self.run_steps(&mut *learner, whole.0.len(), best.penalty, schedule);
        if is_stuck {
            candidate = self.fine_tune(whole, &candidate, seconds);
        }
        self.offer_refitted(candidate, work);
    }

    fn stage(&self, learner: &dyn Learner, seconds: f64) -> RateSchedule {
        let affordable = if seconds.is_finite() { f64::INFINITY } else { STAGE_WORK / learner.step_cost() };
        let wanted = STAGE_STEPS * self.options.batch.unwrap_or(BATCH) as f64 / learner.batch() as f64;
        RateSchedule { steps: wanted.min(affordable).ceil(), seconds, rates: (1.0, 0.0), share: 0.25 }
    }

    fn learner<'r>(
        &mut self,
        (rows, statistics): FittedRows<'r>,
        parameters: &[f64],
        estimator: Estimator,
    ) -> Box<dyn Learner + 'r>
    where
        'a: 'r,
    {
        let (graph, seed) = (self.graph, self.next_seed());
        let method = (estimator, self.options.batch.unwrap_or(BATCH));
        match &graph.layout {
            Some(layout) => self.paired(|turn| {
                let seed = seed.child(turn.map_or(0, u64::from));
                LevelGradient::new((graph, layout), (rows, statistics), parameters, method, seed)
            }),
            None => self.paired(|turn| {
                StochasticGradient::new(graph, (rows, statistics), parameters, method, (seed, turn))
            }),
        }
    }

    /// One learner, or a pair if the steps are many. `make` is told whether it makes the second of a pair.
    fn paired<'r, L: Averaging + 'r>(
        &self,
        make: impl Fn(Option<bool>) -> L + Sync,
    ) -> Box<dyn Learner + 'r> {
        let single = make(None);
        let steps = match self.options.epochs {
            Some(epochs) => epochs as f64 * self.fit.0.len() as f64 / single.batch() as f64,
            None => STAGE_STEPS.min(STAGE_WORK / single.step_cost()),
        };
        if steps < FEWEST_PAIRED_STEPS.max(LEAST_PAIRED_WORK / single.step_cost())
            || single.batch() < FEWEST_PAIRED_CHAINS
        {
            return Box::new(single);
        }
        drop(single);
        let mut both = Team::map([false, true], |is_second| make(Some(is_second)));
        Box::new(LearnerPair([both.remove(0), both.remove(0)]))
    }

    /// The chains that can weigh the modes of `candidate`, which has the variables of `layout`.
    pub fn mixing_chains(&mut self, layout: &Layout, candidate: &FittedModel) -> Estimator {
        let (method, seed) = ((Estimator::Persistent, BATCH), self.next_seed());
        let mut learner =
            LevelGradient::new((self.graph, layout), self.fit, &candidate.parameters, method, seed);
        if learner.is_stuck() { Estimator::Tempered } else { Estimator::Persistent }
    }

    /// Small steps that give a machine with levels the correlations of its rows.
    pub fn match_moments(
        &mut self,
        (rows, statistics): FittedRows,
        candidate: &FittedModel,
        chains: Estimator,
    ) -> FittedModel {
        let Some(layout) = &self.graph.layout else { return candidate.clone() };
        let (method, seed) = ((chains, 2 * BATCH), self.next_seed());
        let mut learner =
            LevelGradient::new((self.graph, layout), (rows, statistics), &candidate.parameters, method, seed);
        let steps = (MATCHING_WORK / 2.0 / learner.step_cost()).min(MATCHING_STEPS).ceil();
        // Only long chains find the modes that the data lacks, so they get the other half of the work.
        let affordable = MATCHING_WORK / 2.0 / (learner.batch() as f64 * learner.sweep_cost());
        let wanted = MATCHING_SWEEPS * if chains == Estimator::Tempered { 3.0 } else { 1.0 };
        learner.sweeps = (wanted.min(affordable) / steps).ceil() as usize;
        // The weights of a few steps must move further in each.
        let rate = (MATCHING_RATE * MATCHING_STEPS / steps).min(1.0);
        let schedule =
            RateSchedule { steps, seconds: self.run.seconds_left() / 3.0, rates: (rate, 0.0), share: 0.4 };
        self.run_steps(&mut learner, rows.len(), candidate.penalty, schedule).0
    }

    /// Stuck chains learn the shape of each mode, but not its weight. That takes tempering, and
    /// steps so small that the chains keep up with them.
    fn fine_tune(&mut self, fit: FittedRows, candidate: &FittedModel, seconds: f64) -> FittedModel {
        let mut learner = self.learner(fit, &candidate.parameters, Estimator::Tempered);
        let stage = self.stage(&*learner, seconds / 2.0);
        let schedule = RateSchedule {
            steps: (stage.steps * FINE_TUNING_STEPS).ceil(),
            rates: (FINE_TUNING_RATE, 0.0),
            share: 0.1,
            ..stage
        };
        self.run_steps(&mut *learner, fit.0.len(), candidate.penalty, schedule).0
    }

    fn first_penalty(&self, hint: Option<Penalty>) -> Penalty {
        let observations = self.fit.1.observations;
        let l2 = |prior: f64| Penalty { l1: 0.0, l2: prior / observations };
        // Where rules tie the units, the pseudolikelihood wants no penalty, but chains need one to mix.
        let is_slight = |hint: Penalty| hint.l2 * observations + 30.0 * hint.l1 * observations.sqrt() < 0.3;
        self.given_penalty().unwrap_or_else(|| match hint {
            Some(hint) if is_slight(hint) => l2(0.6),
            Some(hint) => hint,
            None if self.compares_stages() && self.options.start.is_none() => l2(9.0),
            None => l2(1.0),
        })
    }

    /// One fall of the step size over all the epochs, judged as often as that is cheap.
    fn fit_epochs(&mut self, learner: &mut dyn Learner, penalty: Penalty, epochs: f64) {
        let rows = self.fit.0.len();
        let steps = (epochs * rows as f64 / learner.batch() as f64).ceil();
        let least_judging = LEAST_JUDGING.max(20_000.0 * learner.sweep_cost());
        let parts = (MONITORING_SHARE * steps * learner.step_cost() / least_judging)
            .floor()
            .clamp(1.0, epochs.min(20.0));
        let seconds = 0.9 * self.run.seconds_left() / parts / (1.0 + MONITORING_SHARE);
        for done in (0..parts as u32).map(f64::from) {
            let rates = (1.0 - done / parts, 1.0 - (done + 1.0) / parts);
            let steps = (steps * (done + 1.0) / parts).round() - (steps * done / parts).round();
            let schedule = RateSchedule { steps, seconds, rates, share: 1.0 / (parts - done) };
            let (candidate, work) = self.run_steps(learner, rows, penalty, schedule);
            self.offer(candidate, (MONITORING_SHARE * work).max(LEAST_JUDGING));
            if (self.halted)() {
                return;
            }
        }
    }

    /// Makes the steps of a schedule, and returns where they led and the cycles that they took.
    fn run_steps(
        &mut self,
        learner: &mut dyn Learner,
        rows: usize,
        penalty: Penalty,
        schedule: RateSchedule,
    ) -> (FittedModel, f64) {
        let RateSchedule { steps, seconds, rates, share } = schedule;
        let widest = self.graph.sizes[VISIBLE].max(self.graph.sizes[HIDDEN]).max(16) as f64;
        let suited = 0.1 * (learner.batch().min(4 * BATCH) as f64 / BATCH as f64 / widest).sqrt();
        let (rate, cost) = (self.options.learning_rate.unwrap_or(suited), learner.step_cost());
        let (began, stride) =
            (self.run.seconds(), learner.stride(steps.min(seconds * CYCLES_PER_SECOND / cost)).max(1.0));
        let (mut done, mut progress) = (0.0, 0.0);
        while progress < 1.0 && !(self.halted)() {
            let rate = rate * (rates.0 + (rates.1 - rates.0) * progress);
            let factors = StepFactors { rate: rate as f32, l1: penalty.l1 as f32, l2: penalty.l2 as f32 };
            if ((done / stride) as u64).is_multiple_of(16) {
                learner.adapt_moves();
            }
            let stride = stride.min(steps - done);
            learner.advance(stride as usize, factors, self.halted);
            done += stride;
            self.epochs += stride * learner.batch() as f64 / rows as f64;
            let reached = (done / steps).max((self.run.seconds() - began) / seconds).min(1.0);
            let share = (reached - progress) * share / (1.0 - progress * share);
            self.advance(share, &|| learner.parameters());
            progress = reached;
        }
        // The refit after a stall is as short as the stages were, but it is the stall that ends the run.
        if self.stop != Stop::Stalled {
            self.stop = if done < steps { Stop::Time } else { Stop::Schedule };
        }
        let mut parameters = learner.parameters();
        for (i, j, place) in self.graph.weights().filter(|_| penalty.l1 > 0.0) {
            if parameters[place].abs() < JITTER {
                let weight = std::mem::take(&mut parameters[place]);
                parameters[i] += weight * self.fit.1.centres[j];
                parameters[j] += weight * self.fit.1.centres[i];
            }
        }
        let work = (done * cost).min(2.0 / 3.0 * seconds * CYCLES_PER_SECOND);
        (FittedModel { parameters, estimator: learner.estimator(), penalty }, work)
    }
}

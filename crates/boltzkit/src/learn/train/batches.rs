//! The stages of the sampling estimators. In each, the step size falls to zero.

use super::Estimator;
use super::frame::Penalty;
use super::paths::EASING;
use super::sampled::Sampled;
use super::search::{Candidate, Fit, Search};
use crate::Stop;
use crate::learn::engine::{CYCLES_PER_SECOND, Pace};
use crate::learn::graph::{HIDDEN, VISIBLE};

const BATCH: usize = 64;
/// The most moments of a leg whose parameters are averaged.
const SNAPSHOTS: f64 = 200.0;
const MOST_STAGES: usize = 7;
/// A stage has this many steps, if they take no more than `STAGE_WORK` cycles.
const STAGE_STEPS: f64 = 30_000.0;
const STAGE_WORK: f64 = 6e9;
/// The cycles between two looks at the clock.
const STRIDE_WORK: f64 = 4e6;
/// The work of judging a stage, as a share of the stage's own.
const JUDGING_SHARE: f64 = 0.15;
/// The same where the epochs are given, so that less depends on it; and the fewest cycles.
const GLANCING_SHARE: f64 = 0.03;
const LEAST_JUDGING: f64 = 3e7;
/// With an L1 penalty, weights below this only jitter about zero.
const JITTER: f64 = 0.01;
/// A stage that adds less than this to the log-likelihood is the last.
const LEAST_GAIN: f64 = 0.005;

pub(super) fn env(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}

/// One fall of the step size, or a part of it.
#[derive(Clone, Copy)]
struct Leg {
    steps: f64,
    seconds: f64,
    /// The shares of the first step size at which it begins and ends.
    rates: (f64, f64),
    /// The share of it, at the end, over which the parameters are averaged.
    averaged: f64,
    /// Its share of the work that remains.
    share: f64,
}

impl Search<'_> {
    /// `hint` is a penalty that suited another estimator.
    pub fn by_batches(&mut self, asked: Estimator, hint: Option<Penalty>, whole: Option<Fit>) {
        let (rows, frame) = self.fit;
        self.stop = Stop::Schedule;
        let estimator = if asked == Estimator::Auto { Estimator::Persistent } else { asked };
        let batch = self.options.batch.unwrap_or(BATCH);
        let seed = self.next_seed();
        let mut learner = Sampled::new(self.graph, rows, frame, &self.start, (estimator, batch), seed);
        let (mut penalty, seconds) = (self.first_penalty(hint), self.run.seconds_left());
        if let Some(epochs) = self.options.epochs {
            return self.by_epochs(&mut learner, penalty, epochs as f64);
        }
        let stages = if self.walks() { MOST_STAGES } else { 2 };
        let seconds = seconds / (stages + 1) as f64 / (1.0 + JUDGING_SHARE);
        let leg = |learner: &Sampled| {
            let affordable =
                if seconds.is_finite() { f64::INFINITY } else { STAGE_WORK / learner.step_cost() };
            Leg {
                steps: env("STEPS", STAGE_STEPS).min(affordable).ceil(),
                seconds,
                rates: (1.0, env("FLOOR", 0.3)),
                averaged: env("AVG", 0.5),
                share: 0.3,
            }
        };
        let mut may_temper = asked == Estimator::Auto && !self.graph.is_conditional();
        let mut highest = f64::NEG_INFINITY;
        for stage in 0..stages {
            let (candidate, work) = self.run_leg(&mut learner, rows.len(), penalty, leg);
            let value = self.offer(candidate, JUDGING_SHARE * work).unwrap_or(f64::NEG_INFINITY);
            if (self.halted)() {
                return;
            }
            if stage == 0 || value >= highest + LEAST_GAIN {
                highest = value;
                if self.walks() && self.given_penalty().is_none() {
                    penalty = penalty.times(1.0 / EASING);
                }
            } else if std::mem::take(&mut may_temper) && learner.is_stuck() {
                // The stage may have failed for its chains and not for its penalty.
                let (from, seed) = (
                    if self.has_learned { &self.best.parameters } else { &self.start },
                    self.run.seed.child(0),
                );
                learner = Sampled::new(self.graph, rows, frame, from, (Estimator::Tempered, batch), seed);
            } else {
                self.stop = Stop::Stalled;
                break;
            }
        }
        if let Some((rows, frame)) = whole.filter(|_| self.has_learned) {
            let Candidate { parameters, penalty, .. } = self.for_whole(&self.best, frame);
            let estimator =
                if self.best.estimator == Estimator::Tempered { Estimator::Tempered } else { estimator };
            let (kind, seed) = ((estimator, batch), self.next_seed());
            let mut learner = Sampled::new(self.graph, rows, frame, &parameters, kind, seed);
            let (candidate, work) =
                self.run_leg(&mut learner, rows.len(), penalty, |learner| Leg { share: 0.9, ..leg(learner) });
            self.offer_refitted(candidate, JUDGING_SHARE * work);
        }
    }

    fn first_penalty(&self, hint: Option<Penalty>) -> Penalty {
        let evidence = self.fit.1.evidence;
        let is_first = self.walks() && self.options.start.is_none();
        // Where rules tie the units, the pseudolikelihood wants no penalty, but chains need one to mix.
        let heaviness = |hint: Penalty| hint.l2 * evidence + 30.0 * hint.l1 * evidence.sqrt();
        self.given_penalty().unwrap_or_else(|| match hint {
            Some(hint) => hint.times((env("HEAVY", 0.3) / heaviness(hint)).max(1.0)),
            None => Penalty { l1: 0.0, l2: if is_first { env("L2", 9.0) } else { 1.0 } / evidence },
        })
    }

    /// One fall of the step size over all the epochs, judged as often as that is cheap.
    fn by_epochs(&mut self, learner: &mut Sampled, penalty: Penalty, epochs: f64) {
        let rows = self.fit.0.len();
        let steps = (epochs * rows as f64 / learner.batch as f64).ceil();
        let least_judging = LEAST_JUDGING.max(20_000.0 * learner.machine.sweep_cost());
        let legs = (GLANCING_SHARE * steps * learner.step_cost() / least_judging)
            .clamp(1.0, epochs.min(20.0))
            .floor();
        let seconds = 0.9 * self.run.seconds_left() / legs / (1.0 + GLANCING_SHARE);
        for done in (0..legs as u32).map(f64::from) {
            let rates = (1.0 - done / legs, 1.0 - (done + 1.0) / legs);
            let steps = (steps * (done + 1.0) / legs).round() - (steps * done / legs).round();
            let leg = Leg { steps, seconds, rates, averaged: env("EAVG", 0.0), share: 1.0 / (legs - done) };
            let (candidate, work) = self.run_leg(learner, rows, penalty, |_| leg);
            self.offer(candidate, (GLANCING_SHARE * work).max(LEAST_JUDGING));
            if (self.halted)() {
                return;
            }
        }
    }

    /// Makes the steps of a leg, and returns where they led and the cycles that they took.
    fn run_leg(
        &mut self,
        learner: &mut Sampled,
        rows: usize,
        penalty: Penalty,
        leg: impl Fn(&Sampled) -> Leg,
    ) -> (Candidate, f64) {
        let Leg { steps, seconds, rates, averaged, share } = leg(learner);
        let widest = self.graph.sizes[VISIBLE].max(self.graph.sizes[HIDDEN]) as f64;
        let suited =
            env("RATE", 0.1) * (learner.batch.min(4 * BATCH) as f64 / BATCH as f64 / widest.max(16.0)).sqrt();
        let (rate, cost) = (self.options.learning_rate.unwrap_or(suited), learner.step_cost());
        let (began, stride) = (self.run.seconds(), (STRIDE_WORK / cost).min(steps / 100.0).ceil());
        let (mut done, mut progress, mut mean, mut snapshots) = (0.0, 0.0, Vec::new(), 0.0);
        while progress < 1.0 && !(self.halted)() {
            let rate = rate * (rates.0 + (rates.1 - rates.0) * progress);
            let stride = stride.min(steps - done);
            (0..stride as usize).for_each(|_| {
                learner.step(Pace { rate: rate as f32, l1: penalty.l1 as f32, l2: penalty.l2 as f32 })
            });
            if (done / stride) as u64 % 16 == 0 {
                learner.machine.find_rivals();
            }
            done += stride;
            self.epochs += stride * learner.batch as f64 / rows as f64;
            let reached = (done / steps).max((self.run.seconds() - began) / seconds);
            self.advance((reached - progress) * share / (1.0 - progress * share));
            progress = reached;
            if progress >= 1.0 - averaged * (1.0 - snapshots / SNAPSHOTS) {
                snapshots += 1.0;
                mean.resize(self.graph.parameters(), 0.0);
                let now = learner.machine.parameters(self.graph);
                mean.iter_mut().zip(now).for_each(|(mean, now)| *mean += (now - *mean) / snapshots);
            }
        }
        if done < steps {
            self.stop = Stop::Time;
        }
        let mut parameters = if mean.is_empty() { learner.machine.parameters(self.graph) } else { mean };
        for (i, j, place) in self.graph.weights().filter(|_| penalty.l1 > 0.0) {
            if parameters[place].abs() < JITTER {
                let weight = std::mem::take(&mut parameters[place]);
                parameters[i] += weight * self.fit.1.centres[j];
                parameters[j] += weight * self.fit.1.centres[i];
            }
        }
        let work =
            if seconds.is_finite() { (done * cost).min(seconds * CYCLES_PER_SECOND) } else { done * cost };
        (Candidate { parameters, estimator: learner.estimator, penalty }, work)
    }
}

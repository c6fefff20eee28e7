//! What makes the steps of a sampling estimator, and a pair of those that two threads can run.

use std::f32::consts::SQRT_2;

use super::Estimator;
use crate::learn::engine::{Halted, StepFactors};
use crate::run::Team;

/// Chains that remember their past after this many sweeps are stuck.
pub(super) const MEMORY_SWEEPS: usize = 200;
/// The cycles between two looks at the clock, if the steps are many.
const STRIDE_WORK: f64 = 2e6;
/// The cycles between two means of a pair, and the bounds on the steps that those may be.
const PAIRED_WORK: f64 = 1.6e7;
const PAIRED_STEPS: std::ops::RangeInclusive<f64> = 16.0..=32.0;

/// Makes steps of stochastic gradient ascent.
pub(super) trait Learner: Send {
    /// Makes `count` steps, unless it is halted.
    fn advance(&mut self, count: usize, factors: StepFactors, halted: Halted);

    /// How many of its `steps` are best made at a time.
    fn stride(&self, steps: f64) -> f64 {
        (STRIDE_WORK / self.step_cost()).min(steps / 200.0).ceil()
    }

    /// Roughly the cycles of one step, and of one chain's sweep.
    fn step_cost(&self) -> f64;
    fn sweep_cost(&self) -> f64;

    fn batch(&self) -> usize;

    fn estimator(&self) -> Estimator;

    fn parameters(&self) -> Vec<f64>;

    /// Suits the chains' moves to the weights as they are now.
    fn adapt_moves(&mut self) {}

    /// Whether, with the weights still, chains stay much nearer to their own past than to each other.
    fn is_stuck(&mut self) -> bool;
}

pub(super) trait Averaging: Learner {
    /// Gives both learners the mean of their parameters.
    fn average(&mut self, other: &mut Self);
}

/// Local stochastic gradient ascent (Stich, 2019): two learners step on their own, and often take the mean
/// of their parameters. A step is too short for two cores to pass its weights between them.
pub(super) struct LearnerPair<L>(pub [L; 2]);

impl<L: Averaging> Learner for LearnerPair<L> {
    fn advance(&mut self, count: usize, factors: StepFactors, halted: Halted) {
        // Each divides its steps by the noise of its own half of the batch, which is this much greater.
        let factors = StepFactors { rate: factors.rate * SQRT_2, ..factors };
        Team::for_each(&mut self.0, |learner| learner.advance(count, factors, halted));
        let [first, second] = &mut self.0;
        first.average(second);
    }

    fn stride(&self, steps: f64) -> f64 {
        (PAIRED_WORK / self.step_cost())
            .clamp(*PAIRED_STEPS.start(), *PAIRED_STEPS.end())
            .min(steps / 40.0)
            .ceil()
    }

    fn step_cost(&self) -> f64 {
        2.0 * self.0[0].step_cost()
    }

    fn sweep_cost(&self) -> f64 {
        self.0[0].sweep_cost()
    }

    fn batch(&self) -> usize {
        2 * self.0[0].batch()
    }

    fn estimator(&self) -> Estimator {
        self.0[0].estimator()
    }

    fn parameters(&self) -> Vec<f64> {
        self.0[0].parameters()
    }

    fn adapt_moves(&mut self) {
        self.0.iter_mut().for_each(Learner::adapt_moves);
    }

    fn is_stuck(&mut self) -> bool {
        self.0[0].is_stuck()
    }
}

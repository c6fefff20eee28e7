//! Fits one cooling to its sweeps and its deadline.

use std::time::{Duration, Instant};

use super::ChainBudget;
use crate::Stop;

/// Sweeps are grouped into steps of about this many cycles, to spread the cost of a new
/// temperature and of a look at the clock.
const STEP_COST: u64 = 100_000;
/// Grouping never leaves a counted run with fewer temperatures than this.
const FEWEST_STEPS: u64 = 256;

pub(super) struct StepPacer {
    total: u64,
    deadline: Option<Instant>,
    longest_step: u64,
    /// Under a deadline, steps grow from one sweep, since a sweep may take far longer than it claims.
    step: u64,
    began: Instant,
    step_began: Instant,
    steps: u32,
}

impl StepPacer {
    pub fn new(span: ChainBudget, sweep_cost: u64, may_group: bool) -> Self {
        let (total, began) = (span.sweeps.unwrap_or(u64::MAX), Instant::now());
        let grouped = (STEP_COST / sweep_cost.max(1)).min(total / FEWEST_STEPS).max(1);
        let longest_step = if may_group { grouped } else { 1 };
        let step = if span.deadline.is_some() { 1 } else { longest_step };
        Self { total, deadline: span.deadline, longest_step, step, began, step_began: began, steps: 0 }
    }

    /// The progress of the step after `done` sweeps, and the limit that makes it the last, if one does.
    pub fn next(&mut self, done: u64) -> (f64, Option<Stop>) {
        if done + 1 == self.total {
            return (1.0, Some(Stop::Sweeps));
        }
        let counted = done as f64 / (self.total - 1) as f64;
        let Some(deadline) = self.deadline else { return (counted, None) };
        let now = Instant::now();
        let (elapsed, last_step) = (now - self.began, now - self.step_began);
        // The last step begins while there is still time to finish it and to take stock.
        let step_time = last_step.min(elapsed.checked_div(self.steps).unwrap_or(Duration::ZERO));
        let last_start = deadline.saturating_duration_since(self.began).saturating_sub(3 * step_time);
        if self.steps > 0 && last_step.mul_f64(2.0 * FEWEST_STEPS as f64) < last_start {
            self.step = self.longest_step.min(2 * self.step);
        }
        (self.step_began, self.steps) = (now, self.steps.saturating_add(1));
        if elapsed >= last_start {
            return (1.0, Some(Stop::Time));
        }
        (counted.max(elapsed.div_duration_f64(last_start)), None)
    }

    /// The sweeps of a step that is not the last.
    pub fn step(&self, done: u64) -> u64 {
        self.step.min(self.total - 1 - done)
    }
}

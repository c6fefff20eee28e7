//! The one annealing loop, over anything that can advance at a temperature.

mod metropolis;
mod pace;
#[cfg(test)]
mod tests;

use std::time::Instant;

use crate::run::AnnealEnd;
use crate::schedule::{LadderEnd, LadderPosition};
use crate::{Budget, Schedule, ScheduleOptions, Stop};
pub(crate) use metropolis::accepts;
use pace::StepPacer;

/// Where a run stands in its schedule.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stage {
    /// The temperature, in units of energy.
    pub temperature: f64,
    /// From 0 at the first sweep of a cooling to 1 at the last.
    pub progress: f64,
}

/// What the loop drives.
pub(crate) trait Annealable {
    /// Roughly the processor cycles that a sweep takes. It is a count, so it repeats exactly.
    fn sweep_cost(&self) -> u64;

    fn advance(&mut self, stage: Stage, sweeps: u64);

    /// Makes one more sweep, the one numbered `sweep` from 1, and takes stock.
    fn advance_and_observe(&mut self, stage: Stage, sweep: u64) -> Observation;

    /// Says that a cooling has ended, with the observation just made.
    fn end_cooling(&mut self) {}

    /// Begins again from a random state, keeping the best so far.
    fn restart(&mut self);

    /// Why the run must end now, if it must. This is asked often.
    fn halted(&self) -> Option<Stop>;
}

pub(crate) struct Observation {
    /// The current cost, or its mean over the replicas.
    pub cost: f64,
    pub improved: bool,
    pub reached_target: bool,
}

/// How long one anneal lasts. A curve follows whichever limit is nearer, so it is completed.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ChainBudget {
    /// Unless the schedule is a ladder, at least one of `sweeps` and `deadline` is set.
    pub sweeps: Option<u64>,
    pub deadline: Option<Instant>,
    pub stall: Option<u64>,
    /// Observe this often, in place of the default.
    pub observe_every: Option<u64>,
    /// Observe after the first sweep too, so that a trace has the hot end.
    pub observes_first: bool,
    /// Further coolings after each start. All coolings share the sweeps and the time equally.
    pub reheats: u32,
    /// Further starts.
    pub restarts: u32,
}

/// An observation costs two or three sweeps.
const SWEEPS_BETWEEN_OBSERVATIONS: u64 = 100;

impl ChainBudget {
    /// The sweeps between observations.
    pub fn period(&self) -> u64 {
        self.observe_every.unwrap_or(SWEEPS_BETWEEN_OBSERVATIONS)
    }
}

impl ScheduleOptions {
    /// One read's share of `budget`, but for its deadline. Each cooling of a curve has
    /// `default_sweeps` if nothing else limits it.
    pub(crate) fn span(&self, budget: Budget, default_sweeps: u64) -> ChainBudget {
        let Self { reheats, restarts, .. } = *self;
        let coolings = (u64::from(reheats) + 1).saturating_mul(u64::from(restarts) + 1);
        let is_open = budget.time.is_none() && !self.ladder.is_asked();
        let sweeps = budget.sweeps.or(is_open.then_some(default_sweeps.saturating_mul(coolings)));
        ChainBudget { sweeps, stall: budget.stall, reheats, restarts, ..ChainBudget::default() }
    }
}

pub(crate) fn anneal(system: &mut impl Annealable, schedule: &Schedule, span: ChainBudget) -> AnnealEnd {
    let per_start = u64::from(span.reheats) + 1;
    let coolings = per_start.saturating_mul(u64::from(span.restarts) + 1);
    let reheated = (span.reheats > 0).then(|| schedule.reheated());
    let mut outcome = AnnealEnd { sweeps: 0, stop: Stop::Sweeps };
    for index in 0..coolings {
        let (left, now, is_start) = (coolings - index, Instant::now(), index % per_start == 0);
        let sweeps = span.sweeps.map(|total| (total - outcome.sweeps).div_ceil(left));
        if sweeps == Some(0) || (index > 0 && span.deadline.is_some_and(|deadline| now >= deadline)) {
            break;
        }
        let share = |deadline: Instant| now + deadline.saturating_duration_since(now).div_f64(left as f64);
        if is_start && index > 0 {
            system.restart();
        }
        let schedule = reheated.as_ref().filter(|_| !is_start).unwrap_or(schedule);
        let span = ChainBudget { sweeps, deadline: span.deadline.map(share), ..span };
        outcome = cool(system, schedule, span, outcome.sweeps);
        system.end_cooling();
        if matches!(outcome.stop, Stop::Target | Stop::Interrupted) || system.halted().is_some() {
            break;
        }
    }
    outcome
}

/// One cooling, after `earlier` sweeps.
fn cool(system: &mut impl Annealable, schedule: &Schedule, span: ChainBudget, earlier: u64) -> AnnealEnd {
    let mut descent = schedule.ladder().map(LadderPosition::new);
    let mut pace = StepPacer::new(span, system.sweep_cost(), matches!(schedule, Schedule::Curve { .. }));
    let period = descent.as_ref().map_or(span.period(), |_| 1);
    let period = period.min(span.stall.unwrap_or(u64::MAX));
    let (mut done, mut improved_at) = (0, 0);
    let mut next_observation = if span.observes_first { 1 } else { period };
    loop {
        let (progress, limit) = pace.next(done);
        let stage = match &descent {
            Some(descent) => Stage { temperature: descent.temperature(), progress: descent.progress() },
            None => Stage { temperature: schedule.temperature(progress), progress },
        };
        let halted = system.halted();
        let is_last = limit.is_some() || halted.is_some();
        let sweeps = if is_last { 1 } else { pace.step(done).min(next_observation - done) };
        done += sweeps;
        if !is_last && done < next_observation {
            system.advance(stage, sweeps);
            continue;
        }
        system.advance(stage, sweeps - 1);
        let observation = system.advance_and_observe(stage, earlier + done);
        next_observation = (done - done % period).saturating_add(period);
        if observation.improved {
            improved_at = done;
        }
        let bottom = descent.as_mut().and_then(|descent| descent.record(observation.cost));
        let stalled = !is_last && span.stall.is_some_and(|stall| done - improved_at >= stall);
        let stop = halted
            .or(observation.reached_target.then_some(Stop::Target))
            .or((stalled || bottom == Some(LadderEnd::Frozen)).then_some(Stop::Stalled))
            .or(bottom.map(|_| Stop::Schedule));
        if let Some(stop) = stop.or(limit) {
            return AnnealEnd { sweeps: earlier + done, stop };
        }
    }
}

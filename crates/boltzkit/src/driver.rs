//! The one annealing loop, over anything that can advance at a temperature.

use std::time::{Duration, Instant};

use crate::{Schedule, Stop};

/// Where a run stands in its schedule.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stage {
    /// The temperature, in units of energy.
    pub temperature: f64,
    /// From 0 at the first sweep to 1 at the last.
    pub progress: f64,
}

/// What the loop drives.
pub(crate) trait System {
    /// Roughly the processor cycles that a sweep takes. It is a count, so it repeats exactly.
    fn sweep_cost(&self) -> u64;

    fn advance(&mut self, stage: Stage, sweeps: u64);

    /// Makes one more sweep, the one numbered `sweep` from 1, and takes stock.
    fn advance_and_observe(&mut self, stage: Stage, sweep: u64) -> Observation;

    /// Why the run must end now, if it must. This is asked often.
    fn halted(&self) -> Option<Stop>;
}

pub(crate) struct Observation {
    pub improved: bool,
    pub reached_target: bool,
}

/// How long one anneal lasts. The cooling follows whichever limit is nearer, so it is completed.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Span {
    /// At least one of `sweeps` and `deadline` is set.
    pub sweeps: Option<u64>,
    pub deadline: Option<Instant>,
    pub stall: Option<u64>,
    /// Observe this often, in place of the default.
    pub observe_every: Option<u64>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Outcome {
    pub sweeps: u64,
    pub stop: Stop,
}

/// Sweeps are grouped into steps of about this many cycles, to spread the cost of a new
/// temperature and of a look at the clock.
const STEP_COST: u64 = 100_000;
/// Grouping never leaves a counted run with fewer temperatures than this.
const FEWEST_STEPS: u64 = 256;
/// An observation costs two or three sweeps.
const SWEEPS_BETWEEN_OBSERVATIONS: u64 = 100;

pub(crate) fn anneal(system: &mut impl System, schedule: &Schedule, span: Span) -> Outcome {
    let began = Instant::now();
    let total = span.sweeps.unwrap_or(u64::MAX);
    let longest_step = match schedule {
        Schedule::Steps(_) => 1,
        Schedule::Curve { .. } => (STEP_COST / system.sweep_cost().max(1)).min(total / FEWEST_STEPS).max(1),
    };
    let period =
        span.observe_every.unwrap_or(SWEEPS_BETWEEN_OBSERVATIONS).min(span.stall.unwrap_or(u64::MAX));
    let (mut done, mut observed_at, mut improved_at) = (0, 0, 0);
    let (mut step_began, mut steps) = (began, 0);
    while done < total {
        let mut progress = if total == 1 { 1.0 } else { done as f64 / (total - 1) as f64 };
        let mut out_of_time = false;
        if let Some(deadline) = span.deadline {
            let now = Instant::now();
            // The last step begins while there is still time to finish it and to take stock.
            let step_time =
                (now - step_began).min((now - began).checked_div(steps).unwrap_or(Duration::ZERO));
            let last_start = deadline.saturating_duration_since(began).saturating_sub(3 * step_time);
            out_of_time = now - began >= last_start && progress < 1.0;
            progress = if out_of_time {
                1.0
            } else {
                progress.max((now - began).div_duration_f64(last_start).min(1.0))
            };
            (step_began, steps) = (now, steps.saturating_add(1));
        }
        let stage = Stage { temperature: schedule.temperature(progress), progress };
        let halted = system.halted();
        let is_last = progress >= 1.0 || halted.is_some();
        let sweeps =
            if is_last { 1 } else { longest_step.min(total - 1 - done).min(observed_at + period - done) };
        done += sweeps;
        if !is_last && done < observed_at + period {
            system.advance(stage, sweeps);
            continue;
        }
        system.advance(stage, sweeps - 1);
        let observation = system.advance_and_observe(stage, done);
        observed_at = done;
        if observation.improved {
            improved_at = done;
        }
        let stalled = !is_last && span.stall.is_some_and(|stall| done - improved_at >= stall);
        let stop = halted.or(observation.reached_target.then_some(Stop::Target));
        if let Some(stop) = stop.or(stalled.then_some(Stop::Stalled)).or(out_of_time.then_some(Stop::Time)) {
            return Outcome { sweeps: done, stop };
        }
    }
    Outcome { sweeps: done, stop: Stop::Sweeps }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cooling;

    /// Records the temperature of every sweep.
    struct Recorder(Vec<f64>);

    impl System for Recorder {
        fn sweep_cost(&self) -> u64 {
            100
        }
        fn advance(&mut self, stage: Stage, sweeps: u64) {
            self.0.extend((0..sweeps).map(|_| stage.temperature));
        }
        fn advance_and_observe(&mut self, stage: Stage, sweep: u64) -> Observation {
            self.advance(stage, 1);
            assert_eq!(sweep, self.0.len() as u64);
            Observation { improved: false, reached_target: false }
        }
        fn halted(&self) -> Option<Stop> {
            None
        }
    }

    fn curve(cooling: Cooling) -> Schedule {
        Schedule::Curve { hot: 4.0, cold: 1.0, cooling, quench: false }
    }

    fn temperatures(schedule: &Schedule, sweeps: u64) -> Vec<f64> {
        let mut recorder = Recorder(Vec::new());
        let outcome = anneal(&mut recorder, schedule, Span { sweeps: Some(sweeps), ..Span::default() });
        assert_eq!((outcome.sweeps, outcome.stop), (sweeps, Stop::Sweeps));
        recorder.0
    }

    #[test]
    fn makes_exactly_the_sweeps_asked_for_and_ends_cold() {
        assert!(temperatures(&curve(Cooling::Linear), 0).is_empty());
        assert_eq!(temperatures(&curve(Cooling::Linear), 1), [1.0]);
        let long = temperatures(&curve(Cooling::Geometric), 2001);
        assert_eq!((long.len(), long[0], long[2000]), (2001, 4.0, 1.0));
        assert!(long.is_sorted_by(|a, b| a >= b));
    }

    #[test]
    fn each_cooling_has_its_shape() {
        assert_eq!(temperatures(&curve(Cooling::Linear), 3), [4.0, 2.5, 1.0]);
        assert_eq!(temperatures(&curve(Cooling::Geometric), 3), [4.0, 2.0, 1.0]);
        assert_eq!(temperatures(&curve(Cooling::Hyperbolic), 3), [4.0, 1.6, 1.0]);
        let steps = Schedule::Steps(vec![3.0, 5.0, 0.0]);
        assert_eq!(temperatures(&steps, 3), [3.0, 5.0, 0.0]);
        assert_eq!(temperatures(&steps, 6), [3.0, 3.0, 5.0, 5.0, 0.0, 0.0]);
    }

    #[test]
    fn a_deadline_completes_the_cooling() {
        for milliseconds in [0, 20] {
            let mut recorder = Recorder(Vec::new());
            let deadline = Some(Instant::now() + Duration::from_millis(milliseconds));
            let outcome =
                anneal(&mut recorder, &curve(Cooling::Linear), Span { deadline, ..Span::default() });
            assert_eq!((outcome.stop, recorder.0.last()), (Stop::Time, Some(&1.0)));
        }
    }

    #[test]
    fn a_run_that_never_improves_stalls() {
        let span = Span { sweeps: Some(1000), stall: Some(7), ..Span::default() };
        let outcome = anneal(&mut Recorder(Vec::new()), &curve(Cooling::Linear), span);
        assert_eq!((outcome.sweeps, outcome.stop), (7, Stop::Stalled));
    }
}

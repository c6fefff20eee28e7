//! What all of a search's workers report to: progress, the target, and the periodic save.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::{Checkpoints, ProgressMonitor, Run, map_in_order};
use crate::{Budget, Sense, Stop};

/// A sum that is exactly the target on paper may miss it by this share, through rounding.
const TARGET_TOLERANCE: f64 = 1e-13;

/// Says why a task must stop, if it must.
pub(crate) type Halted<'a> = dyn Fn() -> Option<Stop> + Sync + 'a;

pub(crate) struct SearchObserver<'a, State> {
    pub run: &'a Run<'a>,
    pub monitor: ProgressMonitor<'a>,
    target_energy: Option<f64>,
    checkpoints: Checkpoints<'a, State>,
    shift: Option<&'a (dyn Fn(&State) -> f64 + Sync)>,
    /// The lowest energy that was offered, and its state.
    best: Mutex<(f64, Option<State>)>,
}

impl<'a, State: Send> SearchObserver<'a, State> {
    pub fn new(
        run: &'a Run<'a>,
        sense: Sense,
        target: Option<f64>,
        save: Option<&'a (dyn Fn(&State) + Sync)>,
    ) -> Self {
        let target_energy = target.map(|target| sense.apply(target) + target.abs() * TARGET_TOLERANCE);
        let (monitor, checkpoints) = (ProgressMonitor::new(run, sense), Checkpoints::new(run, save));
        Self {
            run,
            monitor,
            target_energy,
            checkpoints,
            shift: None,
            best: Mutex::new((f64::INFINITY, None)),
        }
    }

    /// For a search of a stand-in, whose energy in a state is `shift` below the model's. The target
    /// and the progress use the shift of the best state so far.
    pub fn shifted_by(self, shift: &'a (dyn Fn(&State) -> f64 + Sync)) -> Self {
        self.monitor.set_shift(f64::INFINITY);
        Self { shift: Some(shift), ..self }
    }

    pub fn is_reached(&self, energy: f64) -> bool {
        self.target_energy.is_some_and(|target| energy + self.monitor.shift() <= target)
    }

    /// Tells of a state with this energy. It is built only if it might be saved.
    pub fn offer(&self, energy: f64, state: impl FnOnce() -> State) {
        let mut best = self.best.lock().unwrap_or_else(PoisonError::into_inner);
        if energy < best.0 && (self.checkpoints.save.is_some() || self.shift.is_some()) {
            let state = state();
            self.shift.inspect(|shift| self.monitor.set_shift(shift(&state)));
            *best = (energy, Some(state));
        }
        self.monitor.advance(0.0, Some(energy));
        self.checkpoints.offer(|| best.1.as_ref());
    }

    /// Runs numbered tasks on the run's threads, until one says that it reached the target.
    ///
    /// Only later tasks are stopped and dropped then, so the results do not depend on the threads.
    /// A timed run cannot be repeated anyway, so there the winner stops every other. Task 0 always runs.
    pub fn race<T: Send>(
        &self,
        count: usize,
        task: impl Fn(usize, &Halted<'_>) -> (T, bool) + Sync,
    ) -> Vec<T> {
        let (winner, is_timed) = (AtomicUsize::new(usize::MAX), self.run.deadline.is_some());
        let results = map_in_order(self.run.threads, count, |index| {
            let halted = || match winner.load(Ordering::Relaxed) < if is_timed { usize::MAX } else { index } {
                true => Some(Stop::Target),
                false => self.run.is_cancelled().then_some(Stop::Interrupted),
            };
            if index > 0 && halted().or(self.run.halted()).is_some() {
                return None;
            }
            let (result, reached) = task(index, &halted);
            if reached {
                winner.fetch_min(index, Ordering::Relaxed);
            }
            Some((index, result))
        });
        let winner = winner.into_inner();
        results.into_iter().filter(|result| result.0 <= winner).map(|result| result.1).collect()
    }

    /// Why a race of `planned` chains ended, given why those that ran did, and the lowest `energy` found.
    pub fn stop(&self, energy: f64, stops: &[Stop], planned: usize, budget: Budget) -> Stop {
        let first_of = |reasons: &[Stop]| reasons.iter().copied().find(|reason| stops.contains(reason));
        first_of(&[Stop::Failed, Stop::Proved])
            .or(self.run.is_cancelled().then_some(Stop::Interrupted))
            .or(first_of(&[Stop::Interrupted]))
            .or(self.is_reached(energy).then_some(Stop::Target))
            .or((stops.len() < planned).then_some(Stop::Time))
            .or(first_of(&[Stop::Time, Stop::Stalled, Stop::Evaluations]))
            .or(first_of(&[Stop::Sweeps]).filter(|_| budget.sweeps.is_some()))
            .unwrap_or(Stop::Schedule)
    }
}

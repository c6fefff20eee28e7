//! What all of a solve's workers report to: progress, the target, and the periodic save.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::candidate::Candidate;
use crate::run::{Monitor, Run, map_in_order};
use crate::{Answer, Sense, Stop};

const SECONDS_BETWEEN_CHECKPOINTS: f64 = 60.0;
/// A sum that is exactly the target on paper may miss it by this share, through rounding.
const TARGET_TOLERANCE: f64 = 1e-13;

pub(super) struct Watch<'a> {
    pub run: &'a Run<'a>,
    pub monitor: Monitor<'a>,
    target_energy: Option<f64>,
    to_answer: &'a (dyn Fn(&[i8]) -> Answer + Sync),
    checkpoint: Mutex<Checkpoint>,
}

struct Checkpoint {
    best: Candidate,
    saved_at: f64,
}

impl<'a> Watch<'a> {
    pub fn new(
        run: &'a Run<'a>,
        sense: Sense,
        target: Option<f64>,
        to_answer: &'a (dyn Fn(&[i8]) -> Answer + Sync),
    ) -> Self {
        let best = Candidate { energy: f64::INFINITY, spins: Vec::new() };
        let target_energy = target.map(|target| sense.apply(target) + target.abs() * TARGET_TOLERANCE);
        let checkpoint = Mutex::new(Checkpoint { best, saved_at: 0.0 });
        Self { run, monitor: Monitor::new(run, sense), target_energy, to_answer, checkpoint }
    }

    pub fn is_reached(&self, energy: f64) -> bool {
        self.target_energy.is_some_and(|target| energy <= target)
    }

    /// Tells of a state with this energy. It is built only if it might be saved.
    pub fn offer(&self, energy: f64, spins: impl FnOnce() -> Vec<i8>) {
        self.monitor.advance(0.0, Some(energy));
        let Some(save) = self.run.hooks.checkpoint else { return };
        let mut checkpoint = self.checkpoint.lock().unwrap_or_else(PoisonError::into_inner);
        if energy < checkpoint.best.energy {
            checkpoint.best = Candidate { energy, spins: spins() };
        }
        if self.run.seconds() >= checkpoint.saved_at + SECONDS_BETWEEN_CHECKPOINTS {
            checkpoint.saved_at = self.run.seconds();
            save(&(self.to_answer)(&checkpoint.best.spins));
        }
    }

    /// Runs numbered tasks on the run's threads, until one says that it reached the target.
    ///
    /// Only later tasks are stopped and dropped then, so the results do not depend on the threads.
    /// Task 0 always runs. Each gets a function that says why it must stop, if it must.
    pub fn race<T: Send>(
        &self,
        count: usize,
        task: impl Fn(usize, &(dyn Fn() -> Option<Stop> + Sync)) -> (T, bool) + Sync,
    ) -> Vec<T> {
        let winner = AtomicUsize::new(usize::MAX);
        let results = map_in_order(self.run.threads, count, |index| {
            let halted = || match winner.load(Ordering::Relaxed) < index {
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
}

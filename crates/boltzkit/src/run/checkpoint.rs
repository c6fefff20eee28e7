//! Hands the best so far to the caller's hook at intervals, so that it can be saved.

use std::borrow::Borrow;
use std::sync::{Mutex, PoisonError};

use super::Run;

pub(crate) struct Checkpoints<'a, Best> {
    run: &'a Run<'a>,
    pub save: Option<&'a (dyn Fn(&Best) + Sync)>,
    saved_at: Mutex<f64>,
}

impl<'a, Best> Checkpoints<'a, Best> {
    pub fn new(run: &'a Run<'a>, save: Option<&'a (dyn Fn(&Best) + Sync)>) -> Self {
        Self { run, save, saved_at: Mutex::new(0.0) }
    }

    /// Whether the run is old enough to have been saved.
    pub fn have_begun(&self) -> bool {
        self.run.seconds() >= self.run.checkpoint_seconds
    }

    /// `best` is called only if a save is due.
    pub fn offer<B: Borrow<Best>>(&self, best: impl FnOnce() -> Option<B>) {
        let Some(save) = self.save else { return };
        let mut saved_at = self.saved_at.lock().unwrap_or_else(PoisonError::into_inner);
        if self.run.seconds() >= *saved_at + self.run.checkpoint_seconds {
            *saved_at = self.run.seconds();
            best().inspect(|best| save(best.borrow()));
        }
    }
}

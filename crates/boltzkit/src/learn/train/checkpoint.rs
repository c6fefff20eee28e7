//! Hands a training's network to the caller's hook at intervals, so that it can be saved.

use std::sync::{Mutex, PoisonError};

use crate::run::Run;
use crate::{Hooks, Network, Result};

pub(super) struct Checkpoints<'a> {
    run: &'a Run<'a>,
    save: Option<&'a (dyn Fn(&Network) + Sync)>,
    interval: f64,
    saved_at: Mutex<f64>,
}

impl<'a> Checkpoints<'a> {
    pub fn new(run: &'a Run<'a>, hooks: &'a Hooks<'a, Network>) -> Self {
        Self { run, save: hooks.checkpoint, interval: hooks.checkpoint_seconds, saved_at: Mutex::new(0.0) }
    }

    /// Whether the run is old enough to have been saved.
    pub fn have_begun(&self) -> bool {
        self.run.seconds() >= self.interval
    }

    /// The network is built only if a save is due.
    pub fn offer(&self, network: impl FnOnce() -> Result<Network>) {
        let Some(save) = self.save else { return };
        let mut saved_at = self.saved_at.lock().unwrap_or_else(PoisonError::into_inner);
        if self.run.seconds() >= *saved_at + self.interval {
            *saved_at = self.run.seconds();
            network().iter().for_each(save);
        }
    }
}

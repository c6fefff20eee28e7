//! Lets the caller watch a run: progress while it goes, and a trace afterwards.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Cancel, Run};
use crate::{Answer, Sense};

/// The caller's ways to watch and to stop a run. The default does neither.
pub struct Hooks<'a, Best = Answer> {
    /// Stops the run early.
    pub cancel: Cancel,
    /// Called up to twenty times a second, from any of the run's threads.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    /// Called now and then with the best answer so far, so that it can be saved.
    pub checkpoint: Option<&'a (dyn Fn(&Best) + Sync)>,
    /// The seconds between two calls of `checkpoint`; by default 60.
    pub checkpoint_seconds: f64,
}

impl<Best> Default for Hooks<'_, Best> {
    fn default() -> Self {
        Self { cancel: Cancel::default(), progress: None, checkpoint: None, checkpoint_seconds: 60.0 }
    }
}

impl<'a, Best> Hooks<'a, Best> {
    /// The same hooks for an inner run, whose answers are of another type.
    pub(crate) fn with_checkpoint<Inner>(
        &self,
        checkpoint: Option<&'a (dyn Fn(&Inner) + Sync)>,
    ) -> Hooks<'a, Inner> {
        let Self { progress, checkpoint_seconds, .. } = *self;
        Hooks { cancel: self.cancel.clone(), progress, checkpoint, checkpoint_seconds }
    }
}

/// How far a run has come.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The share of the budget that is used, from 0 to 1.
    pub fraction: f64,
    /// The best objective so far, as the kernels estimate it.
    pub best: Option<f64>,
}

/// One moment of a run, in the objective's own sign, as the kernels estimate it.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct TracePoint {
    /// Seconds since the run began.
    pub seconds: f64,
    /// Sweeps made so far.
    pub sweep: u64,
    /// The temperature of the last sweep.
    pub temperature: f64,
    /// The mean objective of the replicas that are traced.
    pub current: f64,
    /// The best objective so far.
    pub best: f64,
    /// The share of the last sweep's updates that changed a unit, or NaN where a search has no such moves.
    pub acceptance: f64,
}

/// A trace that reaches this length drops every other point.
const TRACE_POINTS: usize = 1024;
const SECONDS_BETWEEN_REPORTS: f64 = 0.05;

/// Gathers the workers' news. It takes energies, and gives out objectives.
pub(crate) struct ProgressMonitor<'a> {
    run: &'a Run<'a>,
    sense: Sense,
    record: Mutex<ProgressLog>,
}

#[derive(Default)]
struct ProgressLog {
    best: Option<f64>,
    /// What turns the workers' energies into the model's.
    shift: f64,
    fraction: f64,
    reported_at: f64,
    trace: Vec<TracePoint>,
    points_seen: u64,
    thinnings: u32,
    newest: Option<TracePoint>,
}

impl<'a> ProgressMonitor<'a> {
    pub fn new(run: &'a Run<'a>, sense: Sense) -> Self {
        Self { run, sense, record: Mutex::default() }
    }

    fn record(&self) -> MutexGuard<'_, ProgressLog> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn shift(&self) -> f64 {
        self.record().shift
    }

    pub fn set_shift(&self, shift: f64) {
        self.record().shift = shift;
    }

    /// Notes that a further `share` of the counted work is done, and perhaps an energy reached.
    pub fn advance(&self, share: f64, energy: Option<f64>) {
        let mut record = self.record();
        record.fraction += share;
        record.best = record.best.into_iter().chain(energy).reduce(f64::min);
        let Some(report) = self.run.progress else { return };
        let seconds = self.run.seconds();
        if seconds >= record.reported_at + SECONDS_BETWEEN_REPORTS {
            record.reported_at = seconds;
            let fraction = record.fraction.max(seconds / (seconds + self.run.seconds_left())).min(1.0);
            report(Progress {
                fraction,
                best: record.best.map(|energy| self.sense.apply(energy + record.shift)),
            });
        }
    }

    pub fn trace(&self, sweep: u64, temperature: f64, energy: f64, acceptance: f64) {
        let mut record = self.record();
        let [current, best] =
            [energy, record.best.unwrap_or(energy)].map(|e| self.sense.apply(e + record.shift));
        let point = TracePoint { seconds: self.run.seconds(), sweep, temperature, current, best, acceptance };
        record.newest = Some(point);
        if record.points_seen.trailing_zeros() >= record.thinnings {
            record.trace.push(point);
        }
        record.points_seen += 1;
        if record.trace.len() == TRACE_POINTS {
            record.trace = record.trace.iter().step_by(2).copied().collect();
            record.thinnings += 1;
        }
    }

    pub fn take_trace(&self) -> Vec<TracePoint> {
        let ProgressLog { mut trace, newest, .. } = std::mem::take(&mut *self.record());
        let moment = |point: &TracePoint| (point.seconds, point.sweep, point.current);
        if trace.last().map(moment) != newest.as_ref().map(moment) {
            trace.extend(newest);
        }
        trace
    }
}

//! Counts an analysis's work for the progress report, and says when to give up.

use crate::Sense;
use crate::exact::Workers;
use crate::run::{ProgressMonitor, Run};

pub(super) struct ProgressMeter<'a> {
    pub run: &'a Run<'a>,
    monitor: ProgressMonitor<'a>,
    /// All the work, in updates of one unit in one state.
    cost: f64,
}

impl<'a> ProgressMeter<'a> {
    pub fn new(run: &'a Run<'a>, cost: f64) -> Self {
        Self { run, monitor: ProgressMonitor::new(run, Sense::Minimize), cost: cost.max(1.0) }
    }

    /// Counts work that is about to be done, or gives `None` if the analysis was cancelled.
    pub fn proceed(&self, cost: f64) -> Option<()> {
        self.monitor.advance(cost / self.cost, None);
        (!self.run.is_cancelled()).then_some(())
    }

    /// Lends the threads to an exact sum of this cost.
    pub fn with_workers<T>(&self, cost: f64, sum: impl FnOnce(Workers) -> T) -> T {
        sum(Workers { threads: self.run.threads, proceed: &|share| self.proceed(share * cost).is_some() })
    }
}

//! Ties a run to the interpreter: the GIL, Ctrl-C and progress.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use boltzkit::{Cancel, Hooks, Progress};
use pyo3::prelude::*;

use crate::failure::Result;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// That of a main thread, on which the library is tested.
const STACK_BYTES: usize = 8 << 20;

/// A run's result, and the exception that cut it short. At least one of them is there.
pub type Ending<T> = (Option<T>, Option<PyErr>);

/// Watches one run. The first exception cancels it, and is handed back beside the best so far.
pub struct RunMonitor {
    /// Takes the fraction done and the best objective, and returns true to stop the run.
    poll: Option<Py<PyAny>>,
    cancel: Cancel,
    error: OnceLock<PyErr>,
}

impl RunMonitor {
    pub fn new(poll: Option<Py<PyAny>>) -> Self {
        Self { poll, cancel: Cancel::default(), error: OnceLock::new() }
    }

    /// Calls into Python, unless an earlier call has failed.
    pub fn guard<T>(&self, py: Python<'_>, call: impl FnOnce() -> PyResult<T>) -> Option<T> {
        if self.error.get().is_some() {
            return None;
        }
        let fail = |error| {
            self.cancel.request();
            self.error.get_or_init(|| error);
        };
        py.check_signals().and_then(|()| call()).map_err(fail).ok()
    }

    fn report(&self, py: Python<'_>, progress: Option<Progress>) {
        let news = progress.map_or((0.0, None), |progress| (progress.fraction, progress.best));
        let asks_to_stop =
            || self.poll.as_ref().map_or(Ok(false), |poll| poll.bind(py).call1(news)?.is_truthy());
        if self.guard(py, asks_to_stop) == Some(true) {
            self.cancel.request();
        }
    }

    /// Does `work` without the GIL. It gets a thread, since only this one can hear a signal.
    pub fn detached<Best, T: Send>(
        self,
        py: Python<'_>,
        work: impl FnOnce(&Hooks<'_, Best>) -> boltzkit::Result<T> + Send,
    ) -> Result<Ending<T>> {
        let latest = Mutex::new(None);
        let latest = || latest.lock().unwrap_or_else(PoisonError::into_inner);
        let result = py.detach(|| {
            std::thread::scope(|scope| {
                let ((running, ended), cancel) = (mpsc::channel::<()>(), self.cancel.clone());
                let worker =
                    std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                        let _running = running;
                        let progress = |progress| *latest() = Some(progress);
                        work(&Hooks { cancel, progress: Some(&progress), ..Hooks::default() })
                    })?;
                while ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    let progress = *latest();
                    // An interpreter that is shutting down has no use for the result.
                    if Python::try_attach(|py| self.report(py, progress)).is_none() {
                        self.cancel.request();
                    }
                }
                PyResult::Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        })?;
        self.end(result)
    }

    /// Does `work`, which calls Python through [`guard`](Self::guard), on this thread.
    pub fn attached<Best, T>(
        self,
        work: impl FnOnce(&Self, &Hooks<'_, Best>) -> boltzkit::Result<T>,
    ) -> Result<Ending<T>> {
        let progress = |progress| Python::attach(|py| self.report(py, Some(progress)));
        let result = work(
            &self,
            &Hooks { cancel: self.cancel.clone(), progress: Some(&progress), ..Hooks::default() },
        );
        self.end(result)
    }

    fn end<T>(self, result: boltzkit::Result<T>) -> Result<Ending<T>> {
        match self.error.into_inner() {
            Some(error) => Ok((result.ok(), Some(error))),
            None => Ok((Some(result?), None)),
        }
    }
}

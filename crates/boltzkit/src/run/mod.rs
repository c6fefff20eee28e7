//! What every kind of run shares: budgets, stop reasons, seeds, threads, progress and the trace.

mod budget;
mod checkpoint;
mod clock_check;
mod monitor;
mod observer;
mod seed;
mod team;
mod threads;

use std::time::{Duration, Instant};

pub(crate) use budget::AnnealEnd;
pub use budget::{Budget, Cancel, Stop};
pub(crate) use checkpoint::Checkpoints;
pub(crate) use clock_check::ClockCheck;
pub(crate) use monitor::ProgressMonitor;
pub use monitor::{Hooks, Progress, TracePoint};
pub(crate) use observer::{Halted, SearchObserver};
pub use seed::{Seed, Stream};
pub(crate) use team::Team;
pub(crate) use threads::{map_in_order, threads_for};

use crate::error::require;
use crate::{Result, limits};

/// The seed and the threads of a run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Seed and threads"))]
pub struct RunOptions {
    /// Seed of the random numbers; by default a fresh one, which is reported
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub seed: Option<u64>,
    /// Worker threads; by default one for each core
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub threads: Option<usize>,
}

/// The share of a time budget that is kept for rescoring the answers.
const RESCORING_SHARE: f64 = 0.02;

/// The nominal clock rate, which turns a time limit into counted work before anything is measured.
pub(crate) const CYCLES_PER_SECOND: f64 = 3e9;

/// A run in progress, with its defaults filled in.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub seed: Seed,
    pub threads: usize,
    pub began: Instant,
    pub deadline: Option<Instant>,
    checkpoint_seconds: f64,
    cancel: &'a Cancel,
    progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

impl<'a> Run<'a> {
    pub fn begin<Best>(options: RunOptions, time: Option<f64>, hooks: &'a Hooks<'a, Best>) -> Result<Self> {
        let began = Instant::now();
        let threads =
            options.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let problem = format_args!("must be from 1 to {}", limits::THREADS);
        require((1..=limits::THREADS).contains(&threads), "threads", problem)?;
        if let Some(seconds) = time {
            let problem = format_args!("must be from 0 to {} seconds, not {seconds}", limits::SECONDS);
            require((0.0..=limits::SECONDS).contains(&seconds), "time", problem)?;
        }
        // A fresh seed is short, so that it is easy to type and exact in any JSON reader.
        let seed = Seed::new(options.seed.unwrap_or_else(|| u64::from(rand::random::<u32>())));
        let deadline = time.map(|seconds| began + Duration::from_secs_f64(seconds));
        let Hooks { ref cancel, progress, checkpoint_seconds, .. } = *hooks;
        Ok(Self { seed, threads, began, deadline, checkpoint_seconds, cancel, progress })
    }

    /// The same run on this many threads.
    pub fn on_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// The part of the run from now until `deadline`.
    pub fn until(self, deadline: Option<Instant>) -> Self {
        Self { began: Instant::now(), deadline, ..self }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_requested()
    }

    pub fn seconds(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    /// Infinite when there is no time limit.
    pub fn seconds_left(&self) -> f64 {
        let left = |deadline: Instant| deadline.saturating_duration_since(Instant::now()).as_secs_f64();
        self.deadline.map_or(f64::INFINITY, left)
    }

    /// The deadline of the task numbered `index` of `count`, which is beginning now. Each wave of
    /// tasks gets an equal share of the time that is left.
    pub fn deadline_of_task(&self, index: usize, count: usize) -> Option<Instant> {
        self.deadline_sparing(0.0, index, count)
    }

    /// The same, where `spared` seconds are needed for other work.
    pub fn deadline_sparing(&self, spared: f64, index: usize, count: usize) -> Option<Instant> {
        let waves_left = (count - index).div_ceil(self.threads) as f64;
        let left = || (self.seconds_left() * (1.0 - RESCORING_SHARE) - spared).max(0.0);
        let slice = || Duration::from_secs_f64(left() / waves_left);
        self.deadline.map(|_| Instant::now() + slice())
    }

    /// Why the run may not go on, if it may not.
    pub fn halted(&self) -> Option<Stop> {
        if self.is_cancelled() {
            Some(Stop::Interrupted)
        } else {
            (self.seconds_left() == 0.0).then_some(Stop::Time)
        }
    }
}

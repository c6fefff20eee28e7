//! What a solve is asked, and what it returns.

use crate::error::require;
use crate::{Budget, Network, Result, RunOptions, Schedule, ScheduleOptions, Stop, TracePoint, limits};

/// How to search.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Method {
    /// Reduce the model, enumerate it if small, else anneal and merge the replicas
    #[default]
    Auto,
    /// Plain simulated annealing of independent replicas
    Anneal,
}

/// The options of [`solve`](crate::solve). The default needs no tuning.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct SolveOptions {
    /// How to search
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, ignore_case = true))]
    pub method: Method,
    /// Return this many independent answers, each from an anneal of its own
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub reads: Option<usize>,
    /// Return the best K distinct answers
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub top: Option<usize>,
    /// When to stop.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub budget: Budget,
    /// The temperatures.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub schedule: ScheduleOptions,
    /// The seed and the threads.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub run: RunOptions,
    /// A state to start from. The best answer is never worse than it.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub start: Option<Vec<i8>>,
    /// Variables that are held, as index and value.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub clamps: Vec<(usize, i8)>,
}

impl SolveOptions {
    pub(super) fn check(&self, network: &Network) -> Result<()> {
        self.budget.check()?;
        self.schedule.check()?;
        let most = limits::ANSWERS.min(limits::ANSWER_VALUES / network.len().max(1));
        for (name, count) in [("reads", self.reads), ("top", self.top)] {
            let problem = format_args!("must be from 1 to {most} for a model of this size");
            require(count.is_none_or(|count| (1..=most).contains(&count)), name, problem)?;
        }
        self.start.as_ref().map_or(Ok(()), |start| network.check_state(start))
    }
}

/// A state and its objective, rescored from the model as it was given.
#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    /// The objective, in the model's own sign.
    pub objective: f64,
    /// Each variable's value, in index order.
    pub state: Vec<i8>,
}

/// What a solve found, and how it went.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The best answer.
    pub best: Answer,
    /// The independent answers, if `reads` was set. A run that is cut short may have fewer.
    pub reads: Vec<Answer>,
    /// The best distinct answers, best first, if `top` was set. A cut and its mirror image are one.
    pub top: Vec<Answer>,
    /// Why the run ended.
    pub stop: Stop,
    /// How long it took.
    pub seconds: f64,
    /// The seed that repeats it.
    pub seed: u64,
    /// Attempted updates of single units.
    pub updates: u64,
    /// The temperatures, if anything was annealed.
    pub schedule: Option<Schedule>,
    /// The kernel's name, if anything was annealed.
    pub kernel: Option<String>,
    /// The course of the run.
    pub trace: Vec<TracePoint>,
}

//! The options of a function's search, and its default budget.

use super::Variable;
use crate::error::require;
use crate::{Budget, Result, RunOptions, ScheduleOptions, Sense};

/// The options of [`minimize`](super::minimize()). The default needs no tuning.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct MinimizeOptions {
    /// Find the greatest value, in place of the least
    #[cfg_attr(feature = "clap", arg(long, alias = "maximise"))]
    pub maximize: bool,
    /// Evaluate the function at most this many times, polish included
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub evaluations: Option<u64>,
    /// Anneal with moves of exactly this length, up or down, in place of steps that adapt
    #[cfg_attr(feature = "clap", arg(long, value_name = "LENGTH"))]
    pub step: Option<f64>,
    /// Leave out the local search that sharpens the answer
    #[cfg_attr(feature = "clap", arg(long))]
    pub no_polish: bool,
    /// A point to start from. The answer is never worse than it.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub start: Option<Vec<f64>>,
    /// When to stop. A sweep is one evaluation for each variable that is not fixed.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub budget: Budget,
    /// The temperatures. Setting any of these, or `step` or `sweeps`, asks for plain annealing.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub schedule: ScheduleOptions,
    /// The seed and the threads.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub run: RunOptions,
}

/// A function of unknown cost may be slow, and gets this many evaluations for each variable.
const FEWEST_PER_VARIABLE: u64 = 2000;
const MOST_PER_VARIABLE: u64 = 50_000;
/// Between those two, the default budget is this many nominal cycles.
const DEFAULT_WORK: u64 = 1_000_000_000;
const MOST_BY_DEFAULT: u64 = 4_000_000;

impl MinimizeOptions {
    /// The direction of the search.
    pub fn sense(&self) -> Sense {
        if self.maximize { Sense::Maximize } else { Sense::Minimize }
    }

    pub(super) fn check(&self, variables: &[Variable]) -> Result<()> {
        self.budget.check()?;
        self.schedule.check()?;
        require(self.evaluations != Some(0), "evaluations", "must be 1 or more")?;
        let Some(step) = self.step else { return Ok(()) };
        require(step > 0.0 && step.is_finite(), "step", "must be a finite number above 0")?;
        let widths = variables.iter().map(|variable| variable.width()).filter(|&width| width > 0.0);
        let narrowest = widths.fold(f64::INFINITY, f64::min);
        let problem = format_args!("must be at most {narrowest}, the range of the narrowest variable");
        require(step <= narrowest, "step", problem)
    }

    /// Whether the options spell out one anneal, which the default search would not follow.
    pub(super) fn is_plain(&self) -> bool {
        self.step.is_some() || self.budget.sweeps.is_some() || self.schedule != ScheduleOptions::default()
    }

    /// The most evaluations, for `free` variables and an objective that takes `cycles`.
    pub(super) fn evaluation_limit(&self, free: u64, cycles: Option<u64>) -> u64 {
        let Budget { time, sweeps, .. } = self.budget;
        let has_own_end = time.is_some() || sweeps.is_some() || self.schedule.ladder.is_asked();
        self.evaluations.unwrap_or(if has_own_end { u64::MAX } else { default_evaluations(free, cycles) })
    }
}

pub(super) fn default_evaluations(free: u64, cycles: Option<u64>) -> u64 {
    let (free, own_cycles) = (free.max(2), 200 + 30 * free);
    let affordable = cycles.map_or(0, |cycles| DEFAULT_WORK / cycles.saturating_add(own_cycles));
    affordable.clamp(FEWEST_PER_VARIABLE * free, MOST_PER_VARIABLE * free).min(MOST_BY_DEFAULT)
}

//! A cooling schedule, as the temperature of each step.

use crate::error::{require, require_non_negative};
use crate::{Cooling, LadderOptions, Result, ScheduleOptions, limits};

const DEFAULT_COLD_SHARE: f64 = 0.01;

/// A schedule to follow the distribution through. With none of these there is no cooling.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Cooling"))]
pub struct CoolingOptions {
    /// Cool from this temperature; by default from the first of --temperature
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    pub hot: Option<f64>,
    /// Cool down to this temperature; by default a hundredth of the first
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    pub cold: Option<f64>,
    /// Lower the temperature by this much each time
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    pub decrement: Option<f64>,
    /// Multiply the temperature by this each time
    #[cfg_attr(feature = "clap", arg(long, value_name = "RATIO"))]
    pub alpha: Option<f64>,
    /// Follow this curve over --steps temperatures; by default linear, or geometric over a wide range
    #[cfg_attr(feature = "clap", arg(long))]
    pub cooling: Option<Cooling>,
    /// A schedule of your own: these temperatures in turn
    #[cfg_attr(feature = "clap", arg(long, value_name = "T,T,..", value_delimiter = ','))]
    pub schedule: Vec<f64>,
    /// Steps at each temperature; by default 1
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub hold: Option<usize>,
}

impl CoolingOptions {
    /// Whether any of the options is set.
    pub fn is_asked(&self) -> bool {
        *self != Self::default()
    }

    /// The temperature of each step. `first` stands in for `hot`, and `steps` is the length of a curve.
    pub(super) fn resolve(&self, first: f64, steps: Option<usize>, default_steps: usize) -> Result<Vec<f64>> {
        let rules = [self.decrement.is_some(), self.alpha.is_some(), !self.schedule.is_empty()];
        let rules = ["decrement", "alpha", "schedule"].into_iter().zip(rules);
        let others = [("cooling", self.cooling.is_some()), ("steps", steps.is_some())];
        let given: Vec<_> = rules.chain(others).filter(|rule| rule.1).map(|rule| rule.0).collect();
        if let [rule @ ("decrement" | "alpha" | "schedule"), other, ..] = given[..] {
            require(false, rule, format_args!("sets each temperature by itself; leave out `{other}`"))?;
        }
        let hold = self.hold.unwrap_or(1);
        require(
            (1..=limits::STEPS).contains(&hold),
            "hold",
            format_args!("must be from 1 to {}", limits::STEPS),
        )?;
        let stages = self.stages(first, steps.unwrap_or(default_steps))?;
        let problem = format_args!("makes more than the limit of {} steps; lower it", limits::STEPS);
        require(stages.len() <= limits::STEPS / hold, "hold", problem)?;
        Ok(stages.into_iter().flat_map(|temperature| std::iter::repeat_n(temperature, hold)).collect())
    }

    fn stages(&self, first: f64, steps: usize) -> Result<Vec<f64>> {
        if !self.schedule.is_empty() {
            self.schedule.iter().try_for_each(|&step| require_non_negative("schedule", step))?;
            let problem = "is a whole schedule: leave out `hot` and `cold`";
            require(self.hot.is_none() && self.cold.is_none(), "schedule", problem)?;
            return Ok(self.schedule.clone());
        }
        let hot = self.hot.unwrap_or(first);
        let cold = self.cold.unwrap_or(hot * DEFAULT_COLD_SHARE);
        require_non_negative("hot", hot)?;
        require_non_negative("cold", cold)?;
        require(cold <= hot, "cold", format_args!("is above the first temperature, {hot}; raise `hot`"))?;
        let ladder = LadderOptions { alpha: self.alpha, decrement: self.decrement, ..Default::default() };
        let options = ScheduleOptions {
            hot: Some(hot),
            cold: Some(cold),
            cooling: self.cooling,
            ladder,
            ..Default::default()
        };
        options.check()?;
        let schedule = options.resolve(hot, cold, || 0.0);
        if let Some(ladder) = schedule.ladder() {
            let name = if self.alpha.is_some() { "alpha" } else { "decrement" };
            let problem = format_args!("makes more than the limit of {} steps; cool faster", limits::STEPS);
            require(ladder.last_round() < limits::STEPS as u64, name, problem)?;
            return Ok((0..=ladder.last_round()).map(|round| ladder.temperature(round)).collect());
        }
        let progress = |stage: usize| if steps == 1 { 1.0 } else { stage as f64 / (steps - 1) as f64 };
        Ok((0..steps).map(|stage| schedule.temperature(progress(stage))).collect())
    }
}

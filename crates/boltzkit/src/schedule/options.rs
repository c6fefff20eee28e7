//! Options of the cooling schedule.

use super::{Cooling, LadderOptions, Schedule};
use crate::Result;
use crate::error::{require, require_non_negative};

/// A textbook rule for the first temperature, from the costs of uniformly drawn states.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum HotRule {
    /// Their variance, which does not scale with the model
    Variance,
    /// The largest difference between two of them
    Range,
}

/// The states that a [`HotRule`] draws.
const DRAWN_STATES: usize = 100;

impl HotRule {
    fn measure(self, random_cost: impl FnMut() -> f64) -> f64 {
        let drawn = std::iter::repeat_with(random_cost).take(DRAWN_STATES);
        let costs: Vec<f64> = drawn.filter(|cost| cost.is_finite()).collect();
        let mean = costs.iter().sum::<f64>() / costs.len() as f64;
        let deviations = costs.iter().map(|cost| cost - mean);
        match self {
            Self::Variance => deviations.map(|d| d * d).sum::<f64>() / (costs.len().max(2) - 1) as f64,
            Self::Range => deviations.clone().fold(0.0, f64::max) - deviations.fold(0.0, f64::min),
        }
    }
}

/// Options of the cooling schedule. What is left out is found by probing the model.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Temperatures"))]
pub struct ScheduleOptions {
    /// First temperature, in the objective's units; by default found by probing the model
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    pub hot: Option<f64>,
    /// Last temperature; by default found by probing, and followed by a quench to 0
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    pub cold: Option<f64>,
    /// Curve between the two; by default linear, or geometric where they are far apart
    #[cfg_attr(feature = "clap", arg(long))]
    pub cooling: Option<Cooling>,
    /// A schedule of your own: these temperatures in turn, each for an equal share of the run
    #[cfg_attr(
        feature = "clap",
        arg(long, alias = "temperature", value_name = "T,T,..", value_delimiter = ',')
    )]
    pub temperatures: Vec<f64>,
    /// Find the first temperature from the costs of 100 random states
    #[cfg_attr(feature = "clap", arg(long, value_name = "RULE", ignore_case = true))]
    pub hot_rule: Option<HotRule>,
    /// Multiply the first temperature that a rule or the probe finds by this
    #[cfg_attr(feature = "clap", arg(long, value_name = "FACTOR"))]
    pub hot_factor: Option<f64>,
    /// After cooling, warm up to half the first temperature and cool again, this many times
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t, hide_default_value = true))]
    pub reheats: u32,
    /// Begin again from a random state this many times, keeping the best
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t, hide_default_value = true))]
    pub restarts: u32,
    /// Cooling in rounds that each last until equilibrium.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub ladder: LadderOptions,
}

impl ScheduleOptions {
    pub(crate) fn check(&self) -> Result<()> {
        for (name, value) in [("hot", self.hot), ("cold", self.cold), ("hot-factor", self.hot_factor)] {
            value.map_or(Ok(()), |value| require_non_negative(name, value))?;
        }
        self.temperatures.iter().try_for_each(|&step| require_non_negative("temperatures", step))?;
        self.ladder.check()?;
        let finds_hot = self.hot_rule.is_some() || self.hot_factor.is_some();
        let problem = "is the first temperature itself: leave out `hot-rule` and `hot-factor`";
        require(self.hot.is_none() || !finds_hot, "hot", problem)?;
        let has_curve = self.hot.is_some() || self.cold.is_some() || self.cooling.is_some();
        let is_alone = !(has_curve || finds_hot || self.ladder.is_asked());
        let problem = "is a whole schedule: leave out `hot`, `cold` and the other options of cooling";
        require(self.temperatures.is_empty() || is_alone, "temperatures", problem)?;
        let problem =
            "is a curve that is fitted to the budget; to cool in rounds, give `alpha` or `decrement`";
        require(self.cooling.is_none() || !self.ladder.is_asked(), "cooling", problem)?;
        let rises = self.hot.zip(self.cold).is_some_and(|(hot, cold)| cold > hot);
        require(!rises, "cold", "is above `hot`; swap them, or list rising `temperatures`")?;
        let needs_ratio = self.cooling.is_some_and(|cooling| cooling != Cooling::Linear);
        let problem = "can never reach 0 on this curve; choose linear cooling, or a `cold` above 0";
        require(!(needs_ratio && self.cold == Some(0.0) && self.hot != Some(0.0)), "cold", problem)
    }

    /// Whether the options spell out one kind of anneal, which a cleverer search would not follow.
    pub(crate) fn is_prescribed(&self) -> bool {
        self.ladder.is_asked() || self.reheats > 0 || self.restarts > 0
    }

    pub(crate) fn needs_probe(&self) -> bool {
        self.temperatures.is_empty() && (self.hot.is_none() || self.cold.is_none())
    }

    /// The schedule, with the probed `hot` and `cold` standing in for what was not given.
    pub(crate) fn resolve(&self, hot: f64, cold: f64, random_cost: impl FnMut() -> f64) -> Schedule {
        if !self.temperatures.is_empty() {
            return Schedule::Steps(self.temperatures.clone());
        }
        let found = self.hot_rule.map_or(hot, |rule| rule.measure(random_cost));
        let found = (found * self.hot_factor.unwrap_or(1.0)).min(f64::MAX);
        let hot = self.hot.unwrap_or(found.max(self.cold.unwrap_or(0.0)));
        let cold = self.cold.unwrap_or(cold.min(hot));
        if self.ladder.is_asked() {
            return Schedule::Ladder(self.ladder.resolve(hot, self.cold, cold));
        }
        let cooling = self.cooling.unwrap_or(Cooling::suiting(hot, cold));
        Schedule::Curve { hot, cold, cooling, quench: self.cold.is_none() }
    }
}

//! How the temperature falls over a run.

use crate::Result;
use crate::error::{require, require_non_negative};

/// The curve from the first temperature to the last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cooling {
    /// The same ratio at each step
    Geometric,
    /// The same difference at each step
    Linear,
    /// 1/T rises by the same amount at each step
    Hyperbolic,
}

/// The user's say over the temperatures. What is left out is found by probing the model.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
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
}

/// Past this ratio of hot to cold, a linear fall would rush through the model's smaller scales.
const WIDEST_LINEAR_RANGE: f64 = 25.0;
/// The share of a run that a quench takes. It is gradual, since a few cheap flips are still
/// undecided at any temperature that suits the rest.
const QUENCH_SHARE: f64 = 0.1;
/// The share of the quench that is at T = 0.
const FROZEN_SHARE: f64 = 0.1;

impl ScheduleOptions {
    pub(crate) fn check(&self) -> Result<()> {
        self.hot.map_or(Ok(()), |hot| require_non_negative("hot", hot))?;
        self.cold.map_or(Ok(()), |cold| require_non_negative("cold", cold))?;
        self.temperatures.iter().try_for_each(|&step| require_non_negative("temperatures", step))?;
        let has_curve = self.hot.is_some() || self.cold.is_some() || self.cooling.is_some();
        let problem = "is a whole schedule: leave out `hot`, `cold` and `cooling`";
        require(self.temperatures.is_empty() || !has_curve, "temperatures", problem)?;
        let rises = self.hot.zip(self.cold).is_some_and(|(hot, cold)| cold > hot);
        require(!rises, "cold", "is above `hot`; swap them, or list rising `temperatures`")?;
        let needs_ratio = self.cooling.is_some_and(|cooling| cooling != Cooling::Linear);
        let problem = "can never reach 0 on this curve; choose linear cooling, or a `cold` above 0";
        require(!(needs_ratio && self.cold == Some(0.0) && self.hot != Some(0.0)), "cold", problem)
    }

    /// The schedule, with the probed `hot` and `cold` standing in for what was not given.
    pub(crate) fn resolve(&self, hot: f64, cold: f64) -> Schedule {
        if !self.temperatures.is_empty() {
            return Schedule::Steps(self.temperatures.clone());
        }
        let hot = self.hot.unwrap_or(hot.max(self.cold.unwrap_or(0.0)));
        let cold = self.cold.unwrap_or(cold.min(hot));
        let wide = cold > 0.0 && hot > cold * WIDEST_LINEAR_RANGE;
        let cooling = self.cooling.unwrap_or(if wide { Cooling::Geometric } else { Cooling::Linear });
        Schedule::Curve { hot, cold, cooling, quench: self.cold.is_none() }
    }
}

/// The temperature at each point of a run.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Schedule {
    /// A curve between two temperatures.
    Curve {
        /// The first temperature.
        hot: f64,
        /// The last temperature of the curve.
        cold: f64,
        /// The curve's shape.
        cooling: Cooling,
        /// Whether the last tenth of the run goes on from `cold` down to 0.
        quench: bool,
    },
    /// These temperatures in turn, each for an equal share of the run.
    Steps(Vec<f64>),
}

impl Schedule {
    /// The temperature at `progress`, which runs from 0 at the first sweep to 1 at the last.
    pub fn temperature(&self, progress: f64) -> f64 {
        match *self {
            Self::Steps(ref steps) => {
                let step = (progress * steps.len() as f64) as usize;
                steps.get(step).or(steps.last()).copied().unwrap_or(0.0)
            }
            Self::Curve { hot, cold, cooling, quench: true } => {
                let left = (1.0 - progress) / QUENCH_SHARE;
                let fall = ((left - FROZEN_SHARE) / (1.0 - FROZEN_SHARE)).clamp(0.0, 1.0);
                let curve = Self::Curve { hot, cold, cooling, quench: false };
                fall * curve.temperature(progress / (1.0 - QUENCH_SHARE))
            }
            Self::Curve { hot, cold, .. } if progress >= 1.0 || hot == cold => cold,
            Self::Curve { hot, cold, cooling, .. } => match cooling {
                // libm gives the same bits on every platform, which the system's pow does not.
                Cooling::Geometric => hot * libm::pow(cold / hot, progress),
                Cooling::Linear => hot + (cold - hot) * progress,
                Cooling::Hyperbolic => hot / (1.0 + (hot / cold - 1.0) * progress),
            },
        }
    }

    pub(crate) fn ends_in_quench(&self) -> bool {
        matches!(self, Self::Curve { quench: true, .. })
    }

    /// The lowest temperature above 0 that the schedule dwells at, if there is one.
    pub(crate) fn coldest(&self) -> Option<f64> {
        let temperatures = match self {
            Self::Curve { hot, cold, .. } => &[*hot, *cold][..],
            Self::Steps(steps) => steps,
        };
        temperatures.iter().copied().filter(|&temperature| temperature > 0.0).reduce(f64::min)
    }
}

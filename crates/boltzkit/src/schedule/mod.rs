//! How the temperature falls over a run.

mod ladder;
mod options;

pub use ladder::{Equilibrium, Ladder, LadderOptions};
pub(crate) use ladder::{LadderEnd, LadderPosition};
pub use options::{HotRule, ScheduleOptions};

/// The curve from the first temperature to the last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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

/// The share of a run that a quench takes. It is gradual, since a few cheap flips are still
/// undecided at any temperature that suits the rest.
const QUENCH_SHARE: f64 = 0.1;
/// The share of the quench that is at T = 0.
const FROZEN_SHARE: f64 = 0.1;
/// Past this ratio of hot to cold, a linear fall would rush through the model's smaller scales.
const WIDEST_LINEAR_RANGE: f64 = 25.0;

impl Cooling {
    fn suiting(hot: f64, cold: f64) -> Self {
        if cold > 0.0 && hot > cold * WIDEST_LINEAR_RANGE { Self::Geometric } else { Self::Linear }
    }
}

/// The temperature at each point of a run.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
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
    /// Rounds that each last until equilibrium. A budget can cut them off, but not speed them up.
    Ladder(Ladder),
}

impl Schedule {
    /// The default curve between two temperatures.
    pub(crate) fn between(hot: f64, cold: f64) -> Self {
        Self::Curve { hot, cold, cooling: Cooling::suiting(hot, cold), quench: true }
    }

    /// The temperature at `progress`, which runs from 0 at the first sweep to 1 at the last.
    pub fn temperature(&self, progress: f64) -> f64 {
        match *self {
            Self::Steps(ref steps) => {
                let step = (progress * steps.len() as f64) as usize;
                steps.get(step).or(steps.last()).copied().unwrap_or(0.0)
            }
            Self::Ladder(ref ladder) => {
                ladder.temperature((progress * ladder.last_round() as f64).round() as u64)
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

    /// The same schedule from half its first temperature, which improves a state without forgetting it.
    pub(crate) fn reheated(&self) -> Self {
        self.with_hot_times(0.5)
    }

    /// The same schedule from `factor` times its first temperature, or from its last if that is higher.
    pub(crate) fn with_hot_times(&self, factor: f64) -> Self {
        let mut schedule = self.clone();
        if let Self::Curve { hot, cold, .. } | Self::Ladder(Ladder { hot, floor: cold, .. }) = &mut schedule {
            *hot = cold.max(*hot * factor);
        }
        schedule
    }

    pub(crate) fn ladder(&self) -> Option<&Ladder> {
        if let Self::Ladder(ladder) = self { Some(ladder) } else { None }
    }

    pub(crate) fn ends_in_quench(&self) -> bool {
        matches!(self, Self::Curve { quench: true, .. })
    }

    /// The lowest temperature above 0 that the schedule dwells at, if there is one.
    pub(crate) fn coldest(&self) -> Option<f64> {
        let temperatures = match self {
            Self::Curve { hot, cold, .. } => &[*hot, *cold][..],
            Self::Steps(steps) => steps,
            Self::Ladder(ladder) => &[ladder.hot, self.temperature(1.0)],
        };
        temperatures.iter().copied().filter(|&temperature| temperature > 0.0).reduce(f64::min)
    }
}

impl ScheduleOptions {
    /// The highest temperature that the options name, or 0.
    pub(crate) fn hottest_given(&self) -> f64 {
        self.temperatures.iter().chain(&self.hot).chain(&self.cold).copied().fold(0.0, f64::max)
    }

    /// Whether any option bears on the temperatures.
    pub(crate) fn sets_temperatures(&self) -> bool {
        *self != Self { reheats: self.reheats, restarts: self.restarts, ..Self::default() }
    }
}

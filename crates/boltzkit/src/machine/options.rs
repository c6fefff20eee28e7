//! The machines' own parameters.

use crate::error::{require, require_non_negative};
use crate::{Cooling, GaussianParameters, Network, Result, Schedule, ScheduleOptions};

/// The order in which a Boltzmann machine or a Hopfield network updates its units.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Order {
    /// Each unit in turn
    #[default]
    Sweep,
    /// A unit drawn uniformly at each step
    Random,
}

/// A special case of the Gaussian machine GM(a0, T, Δt).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum GaussianCase {
    /// GM(0, 0, 1): threshold units
    MccullochPitts,
    /// GM(a0, 0, Δt): graded units with no noise
    ContinuousHopfield,
    /// GM(0, T, 1): threshold units with noise
    NearBoltzmann,
}

/// The parameters of the Gaussian machine. What is left out is scaled to the model.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[cfg_attr(feature = "clap", command(next_help_heading = "The Gaussian machine"))]
pub struct GaussianOptions {
    /// A special case, which fixes some of the parameters
    #[cfg_attr(feature = "clap", arg(long, ignore_case = true))]
    pub case: Option<GaussianCase>,
    /// Width of the output function at the start, in the objective's units; 0 makes it a step
    #[cfg_attr(feature = "clap", arg(long, value_name = "WIDTH"))]
    pub a0: Option<f64>,
    /// Share of the run after which a0 has halved; inf holds it
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE"))]
    pub sharpen_time: Option<f64>,
    /// Share of the run after which the temperature has halved; inf holds it
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE"))]
    pub anneal_time: Option<f64>,
    /// Time step, above 0 and at most 1; by default 1, or 0.1 for the continuous Hopfield network
    #[cfg_attr(feature = "clap", arg(long, value_name = "STEP"))]
    pub dt: Option<f64>,
    /// Time constant with which an activation decays; by default 1, or 0.6 on a dense model with no other options
    #[cfg_attr(feature = "clap", arg(long, value_name = "TIME"))]
    pub tau: Option<f64>,
}

const CONTINUOUS_DT: f64 = 0.1;
/// From this many links a unit, a field is a sum of so many terms that its mean is a good guide.
const MEAN_FIELD_DEGREE: usize = 100;

/// Defaults, with `a0` and `hot` as multiples of the temperature at which annealing would begin.
struct GaussianDefaults {
    a0: f64,
    sharpen_time: f64,
    hot: f64,
    tau: f64,
}

/// Noise does most of the work.
const NOISY: GaussianDefaults = GaussianDefaults { a0: 0.3, sharpen_time: 0.25, hot: 1.0, tau: 1.0 };
/// Wide outputs leave the middle of their range slowly, and noise only breaks the symmetry.
const MEAN_FIELD: GaussianDefaults = GaussianDefaults { a0: 2.8, sharpen_time: 1.5, hot: 0.05, tau: 1.0 };
/// With τ below Δt each activation overshoots a little, which carries it through shallow minima.
/// More noise or a smaller a0 would make that an oscillation, so it is not mixed with a user's values.
const OVER_RELAXED: GaussianDefaults = GaussianDefaults { a0: 1.3, sharpen_time: 1.2, hot: 0.28, tau: 0.6 };

impl GaussianOptions {
    fn regime(&self, network: &Network, schedule: &ScheduleOptions) -> GaussianDefaults {
        let is_dense = 2 * network.link_count() >= MEAN_FIELD_DEGREE * network.len();
        match () {
            () if is_dense && self.first_given().is_none() && !schedule.sets_temperatures() => OVER_RELAXED,
            () if !self.is_threshold() && (is_dense || self.is_noiseless()) => MEAN_FIELD,
            () => NOISY,
        }
    }

    fn is_noiseless(&self) -> bool {
        matches!(self.case, Some(GaussianCase::MccullochPitts | GaussianCase::ContinuousHopfield))
    }

    fn is_threshold(&self) -> bool {
        matches!(self.case, Some(GaussianCase::MccullochPitts | GaussianCase::NearBoltzmann))
    }

    /// The first option that is given, if any is.
    pub fn first_given(&self) -> Option<&'static str> {
        let Self { case, a0, sharpen_time, anneal_time, dt, tau } = *self;
        let numbers = [("a0", a0), ("sharpen-time", sharpen_time), ("anneal-time", anneal_time), ("dt", dt)];
        let number = numbers.into_iter().chain([("tau", tau)]).find(|(_, value)| value.is_some());
        case.map(|_| "case").or(number.map(|(name, _)| name))
    }

    pub(crate) fn check(&self, schedule: &ScheduleOptions) -> Result<()> {
        self.a0.map_or(Ok(()), |a0| require_non_negative("a0", a0))?;
        for (name, share) in [("sharpen-time", self.sharpen_time), ("anneal-time", self.anneal_time)] {
            require(share.is_none_or(|share| share > 0.0), name, "must be above 0")?;
        }
        require(self.dt.is_none_or(|dt| dt > 0.0 && dt <= 1.0), "dt", "must be above 0 and at most 1")?;
        let is_stable = self.tau.is_none_or(|tau| 2.0 * tau > self.dt() && tau.is_finite());
        require(is_stable, "tau", "must be finite and above half of `dt`, or the activations diverge")?;
        if self.is_threshold() {
            let free = Self { case: None, anneal_time: None, ..*self }.first_given();
            require(
                free.is_none(),
                free.unwrap_or_default(),
                "is fixed by this `case`; leave one of them out",
            )?;
        }
        let is_heated = schedule.sets_temperatures() || self.anneal_time.is_some();
        require(!(self.is_noiseless() && is_heated), "case", "runs at T = 0; leave out the temperatures")?;
        let sets_more_than_hot = ScheduleOptions { hot: None, ..schedule.clone() }.sets_temperatures();
        let problem = "fixes the cooling from `hot`; leave out the other options of cooling";
        require(self.anneal_time.is_none() || !sets_more_than_hot, "anneal-time", problem)
    }

    fn dt(&self) -> f64 {
        let is_continuous = self.case == Some(GaussianCase::ContinuousHopfield);
        self.dt.unwrap_or(if is_continuous { CONTINUOUS_DT } else { 1.0 })
    }

    /// `hot` is where annealing would begin.
    pub(crate) fn parameters(
        &self,
        network: &Network,
        schedule: &ScheduleOptions,
        hot: f64,
    ) -> GaussianParameters {
        let regime = self.regime(network, schedule);
        GaussianParameters {
            a0: if self.is_threshold() { 0.0 } else { self.a0.unwrap_or(regime.a0 * hot) },
            sharpen_time: self.sharpen_time.unwrap_or(regime.sharpen_time),
            dt: self.dt(),
            tau: self.tau.unwrap_or(regime.tau),
        }
    }

    /// The machine's temperatures, given the ordinary schedule that begins at a share of the probed one.
    pub(crate) fn schedule(
        &self,
        network: &Network,
        options: &ScheduleOptions,
        ordinary: impl FnOnce(f64) -> Schedule,
    ) -> Schedule {
        if self.is_noiseless() {
            return Schedule::Steps(vec![0.0]);
        }
        let schedule = ordinary(self.regime(network, options).hot);
        let Some(time) = self.anneal_time else { return schedule };
        let hot = schedule.temperature(0.0);
        Schedule::Curve { hot, cold: hot / (1.0 + 1.0 / time), cooling: Cooling::Hyperbolic, quench: false }
    }
}

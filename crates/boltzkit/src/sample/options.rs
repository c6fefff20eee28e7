//! What a sampler is asked.

use crate::error::require;
use crate::{Network, Result, RunOptions, limits};

/// How to draw.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SampleMethod {
    /// Exact for a small or narrow network; else Gibbs or cluster, and tempering if the chains are trapped
    #[default]
    Auto,
    /// Independent draws, for up to 24 free units or a narrow graph
    Exact,
    /// Chains of the Boltzmann machine at the temperature itself
    Gibbs,
    /// Chains that swap states with hotter ones
    Tempering,
    /// Chains that flip whole clusters of units, which suits a network with little frustration
    Cluster,
}

/// The options of [`sample`](crate::sample). The default needs no tuning.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct SampleOptions {
    /// Temperature; by default the network's own, which is 1 unless its file says otherwise
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    pub temperature: Option<f64>,
    /// States to draw
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().reads))]
    pub reads: usize,
    /// How to draw
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, ignore_case = true))]
    pub method: SampleMethod,
    /// Sweeps before the first draw; by default until the chains agree
    #[cfg_attr(feature = "clap", arg(long, value_name = "SWEEPS"))]
    pub burn_in: Option<u64>,
    /// Sweeps between a chain's draws; by default enough to make them nearly independent
    #[cfg_attr(feature = "clap", arg(long, value_name = "SWEEPS"))]
    pub thin: Option<u64>,
    /// The most seconds to take, tuning included
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub time: Option<f64>,
    /// The most sweeps that a chain makes, tuning included
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub sweeps: Option<u64>,
    /// The seed and the threads.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub run: RunOptions,
    /// Units that are held, as index and value.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub clamps: Vec<(usize, i8)>,
    /// States that the chains begin in, which take them in turn. Exact draws need none.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub starts: Vec<Vec<i8>>,
}

impl Default for SampleOptions {
    fn default() -> Self {
        let (temperature, method, burn_in, thin, time, sweeps, run, clamps, starts) = Default::default();
        Self { temperature, reads: 1000, method, burn_in, thin, time, sweeps, run, clamps, starts }
    }
}

/// Refuses a temperature at which there is no Boltzmann distribution.
pub(crate) fn check_temperature(temperature: f64) -> Result<()> {
    let problem =
        format_args!("must be a finite number above 0, not {temperature}; `solve` gives the states of T = 0");
    require(temperature > 0.0 && temperature.is_finite(), "temperature", problem)
}

impl SampleOptions {
    pub(super) fn check(&self, network: &Network, temperature: f64) -> Result<()> {
        check_temperature(temperature)?;
        limits::require_answers("reads", Some(self.reads), network.len())?;
        for (name, count) in [("thin", self.thin), ("sweeps", self.sweeps)] {
            require(count != Some(0), name, "must be 1 or more")?;
        }
        self.starts.iter().try_for_each(|start| network.check_state(start))?;
        let is_exact = self.method == SampleMethod::Exact;
        let problem = "exact runs no chains; leave out `burn-in` and `thin`";
        require(!(is_exact && self.sets_chains()), "method", problem)
    }

    fn sets_chains(&self) -> bool {
        self.burn_in.is_some() || self.thin.is_some()
    }

    pub(super) fn leaves_method_open(&self) -> bool {
        self.method == SampleMethod::Auto && !self.sets_chains()
    }
}

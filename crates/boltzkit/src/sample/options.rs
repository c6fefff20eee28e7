//! What a sampler is asked, and what it returns.

use crate::error::require;
use crate::run::Run;
use crate::{Network, Result, RunOptions, Stop, limits};

/// Up to this many free units, listing every state is quicker than tuning chains.
const LARGEST_LISTED_UNASKED: usize = 20;
const LARGEST_LISTED: usize = 24;

/// How to draw.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SampleMethod {
    /// Exact for a small network; else Gibbs, and tempering if the chains are trapped
    #[default]
    Auto,
    /// Independent draws from the list of all states, up to 24 free units
    Exact,
    /// Chains of the Boltzmann machine at the temperature itself
    Gibbs,
    /// Chains that swap states with hotter ones
    Tempering,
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
}

impl Default for SampleOptions {
    fn default() -> Self {
        let (temperature, method, burn_in, thin, time, sweeps, run, clamps) = Default::default();
        Self { temperature, reads: 1000, method, burn_in, thin, time, sweeps, run, clamps }
    }
}

impl SampleOptions {
    pub(super) fn check(&self, network: &Network, free_units: usize, temperature: f64) -> Result<()> {
        let problem = format_args!(
            "must be a finite number above 0, not {temperature}; `solve` gives the states of T = 0"
        );
        require(temperature > 0.0 && temperature.is_finite(), "temperature", problem)?;
        limits::require_answers("reads", Some(self.reads), network.len())?;
        for (name, count) in [("thin", self.thin), ("sweeps", self.sweeps)] {
            require(count != Some(0), name, "must be 1 or more")?;
        }
        let is_exact = self.method == SampleMethod::Exact;
        let problem =
            format_args!("exact lists up to {LARGEST_LISTED} free units, not {free_units}; leave it out");
        require(!is_exact || free_units <= LARGEST_LISTED, "method", problem)?;
        let problem = "exact runs no chains; leave out `burn-in` and `thin`";
        require(!(is_exact && self.sets_chains()), "method", problem)
    }

    fn sets_chains(&self) -> bool {
        self.burn_in.is_some() || self.thin.is_some()
    }

    pub(super) fn method_for(&self, free_units: usize) -> SampleMethod {
        let is_open = self.method == SampleMethod::Auto && !self.sets_chains();
        let is_listed = free_units == 0 || (is_open && free_units <= LARGEST_LISTED_UNASKED);
        if is_listed { SampleMethod::Exact } else { self.method }
    }
}

/// The draws, and how far they can be trusted.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Samples {
    /// The states, with the chains taking turns. A run that is cut short may have fewer than asked.
    #[serde(rename = "samples")]
    pub states: Vec<Vec<i8>>,
    /// Their energies.
    pub energies: Vec<f64>,
    /// The temperature.
    pub temperature: f64,
    /// The method that made the draws.
    pub method: SampleMethod,
    /// Whether the chains agree. If they do not, the draws are not from the Boltzmann distribution.
    pub mixed: bool,
    /// How many independent draws these are worth, for the quantity that mixes slowest.
    pub effective_size: f64,
    /// The largest split R-hat of the energy and the units. It is near 1 when the chains agree, and
    /// is missing for exact draws and for chains too short to judge.
    pub r_hat: Option<f64>,
    /// The number of chains.
    pub chains: usize,
    /// Each chain's sweeps before its first draw.
    pub burn_in: u64,
    /// The sweeps between a chain's draws.
    pub thin: u64,
    /// The temperatures among which each chain swapped, if it was tempered.
    pub temperatures: Vec<f64>,
    /// Why the run ended.
    pub stop: Stop,
    /// How long it took.
    pub seconds: f64,
    /// The seed that repeats it.
    pub seed: u64,
    /// Updates of single units.
    pub updates: u64,
}

impl Samples {
    /// Independent draws, not yet scored.
    pub(super) fn independent(states: Vec<Vec<i8>>, temperature: f64, run: &Run<'_>) -> Self {
        Self {
            effective_size: states.len() as f64,
            states,
            energies: Vec::new(),
            temperature,
            method: SampleMethod::Exact,
            mixed: true,
            r_hat: None,
            chains: 0,
            burn_in: 0,
            thin: 0,
            temperatures: Vec::new(),
            stop: if run.is_cancelled() { Stop::Interrupted } else { Stop::Schedule },
            seconds: 0.0,
            seed: run.seed.value(),
            updates: 0,
        }
    }

    /// What the user must be told of these draws, if anything, having asked for `reads` of them.
    pub fn doubt(&self, reads: usize) -> Option<String> {
        let remedy = "allow more time or sweeps, or raise the temperature";
        match self.r_hat {
            Some(r_hat) if !self.mixed => Some(format!(
                "the chains did not mix (R-hat {r_hat:.2}), so these draws are not from the Boltzmann \
                 distribution; {remedy}"
            )),
            None if !self.mixed => {
                Some(format!("the run was too short to tell whether the chains mixed; {remedy}"))
            }
            _ if self.states.len() < reads => {
                Some(format!("only {} of {reads} reads were drawn", self.states.len()))
            }
            _ => None,
        }
    }

    /// The share of the draws in which each unit is on.
    pub fn marginals(&self) -> Vec<f64> {
        let mut counts = vec![0u32; self.states.first().map_or(0, Vec::len)];
        for state in &self.states {
            counts.iter_mut().zip(state).for_each(|(count, &value)| *count += u32::from(value > 0));
        }
        counts.into_iter().map(|count| f64::from(count) / self.states.len() as f64).collect()
    }
}

//! What a solve is asked, and what it returns.

use crate::error::require;
use crate::machine::MOST_UNITS;
use crate::search::{Divisible, SearchResult, search_options};
use crate::{Answer, Network, Result, limits};
use crate::{GaussianOptions, GaussianParameters, Order, Outputs, UnitUpdate};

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
    /// The Boltzmann machine, cooled
    Boltzmann,
    /// The discrete Hopfield network, run until it is stable
    Hopfield,
    /// The Gaussian machine, sharpened and cooled
    Gaussian,
}

/// Where to anneal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Device {
    /// The processor's cores
    Cpu,
    /// The best hardware adapter, unless one is named
    Gpu,
}

search_options! {
    /// The options of [`solve`](crate::solve). The default needs no tuning.
    pub struct SolveOptions {
        /// How to search
        #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, ignore_case = true))]
        pub method: Method,
        /// Return the best K distinct answers
        #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
        pub top: Option<usize>,
        /// Order of the updates for the methods anneal, boltzmann and hopfield; by default sweep
        #[cfg_attr(feature = "clap", arg(long, ignore_case = true))]
        pub order: Option<Order>,
        /// List a machine's first N updates of single units, on a network of up to 64
        #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
        pub steps: Option<usize>,
        /// Where to anneal a network; by default cpu
        #[cfg_attr(feature = "clap", arg(long, ignore_case = true))]
        pub device: Option<Device>,
        /// Anneal on the adapter that `boltzkit devices` lists with this number, even a software one
        #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
        pub adapter: Option<usize>,
        /// A state for each of the `reads` to start from, in place of `start`. The temperatures stay
        /// those of a random start.
        #[cfg_attr(feature = "clap", arg(skip))]
        pub starts: Vec<Vec<i8>>,
        /// Makes each read the state in which its replica ended, and not the best that it was seen in.
        #[cfg_attr(feature = "clap", arg(skip))]
        pub last_states: bool,
        /// Variables that are held, as index and value.
        #[cfg_attr(feature = "clap", arg(skip))]
        pub clamps: Vec<(usize, i8)>,
        ..shared(Vec<i8>),
        /// The Gaussian machine's own parameters.
        #[cfg_attr(feature = "clap", command(flatten))]
        pub gaussian: GaussianOptions,
    }
}

impl Divisible for SolveOptions {
    fn narrow(&mut self, own: std::ops::Range<usize>, _: usize) {
        self.starts = self.starts.get(own).unwrap_or_default().to_vec();
    }
}

impl SolveOptions {
    /// Whether `device` or `adapter` asks for a GPU, which the crate `boltzkit-gpu` provides.
    pub fn wants_gpu(&self) -> bool {
        self.device == Some(Device::Gpu) || self.adapter.is_some()
    }

    /// Whether the options ask for independent anneals, and nothing cleverer.
    pub(crate) fn is_plain(&self) -> bool {
        let Self { method, reads, budget, schedule, .. } = self;
        *method != Method::Auto || reads.is_some() || budget.sweeps == Some(0) || schedule.is_prescribed()
    }

    pub(super) fn check_device(&self, has_backend: bool) -> Result<()> {
        let is_at_odds = self.adapter.is_some() && self.device == Some(Device::Cpu);
        require(!is_at_odds, "adapter", "picks a GPU, but `device` is cpu; leave one of them out")?;
        let problem = "gpu needs the crate boltzkit-gpu: call its `solve`, or build with the feature gpu";
        require(has_backend || !self.wants_gpu(), "device", problem)?;
        let anneals = matches!(self.method, Method::Auto | Method::Anneal);
        require(
            !has_backend || anneals,
            "method",
            "must be auto or anneal on a GPU; the others need the CPU",
        )?;
        require(!has_backend || self.order != Some(Order::Random), "order", "random needs the CPU")
    }

    pub(crate) fn check(&self, network: &Network) -> Result<()> {
        limits::require_answers("top", self.top, network.len())?;
        self.check_machine(network)?;
        let fit = self.starts.is_empty() || (self.reads == Some(self.starts.len()) && self.start.is_none());
        require(fit, "starts", "needs one state for each of the `reads`, and no `start`")?;
        require(!self.last_states || self.reads.is_some(), "last_states", "needs `reads`")?;
        self.start.iter().chain(&self.starts).try_for_each(|start| network.check_state(start))
    }

    fn check_machine(&self, network: &Network) -> Result<()> {
        let is_binary_machine = matches!(self.method, Method::Boltzmann | Method::Hopfield);
        require(
            self.order.is_none() || is_binary_machine || self.method == Method::Anneal,
            "order",
            "is for the methods anneal, boltzmann and hopfield",
        )?;
        let stray = self.gaussian.first_given().filter(|_| self.method != Method::Gaussian);
        require(stray.is_none(), stray.unwrap_or_default(), "is for the method gaussian")?;
        self.gaussian.check(&self.schedule)?;
        let is_heated = self.method == Method::Hopfield && self.schedule.sets_temperatures();
        require(
            !is_heated,
            "method",
            "hopfield runs at T = 0; leave out the temperatures, or use boltzmann",
        )?;
        let Some(steps) = self.steps else { return Ok(()) };
        let is_machine = is_binary_machine || self.method == Method::Gaussian;
        require(is_machine, "steps", "is for the methods boltzmann, hopfield and gaussian")?;
        require(
            (1..=limits::LISTED_UPDATES).contains(&steps),
            "steps",
            format_args!("must be from 1 to {}", limits::LISTED_UPDATES),
        )?;
        let problem = format_args!("follows up to {MOST_UNITS} units, not {}; use `trace`", network.len());
        require(network.len() <= MOST_UNITS, "steps", problem)
    }
}

/// What a solve found, and how it went. In `top`, a cut and its mirror image are one.
pub type Solution = SearchResult<Answer, NetworkDetails>;

/// What only the search of a network has to tell.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct NetworkDetails {
    /// The name of the kernel that led the search, if anything was annealed.
    pub kernel: Option<String>,
    /// The constraints that were recognised among the penalties, if any were.
    pub recovered: Option<String>,
    /// The GPU, if one was asked for.
    pub device: Option<String>,
    /// The first updates of the first read, if `steps` was set.
    pub steps: Vec<UnitUpdate>,
    /// The Gaussian machine's parameters, if it ran.
    pub gaussian: Option<GaussianParameters>,
    /// Its outputs over the first read.
    pub outputs: Vec<Outputs>,
}

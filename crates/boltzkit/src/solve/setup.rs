//! A spin network made ready for annealing, and what a search of it gives back.

use super::SearchObserver;
use super::batch::{BatchPlan, BatchReporting};
use super::candidate::{ScoredSpins, random_spins};
use super::probe::FlipCostProbe;
use super::top::TopStates;
use crate::driver::ChainBudget;
use crate::kernel::{self, Backend, Gaussian, Kernel, KernelRequest, Rounded, Rule};
use crate::machine::{GaussianMachine, MachineRecord, SingleUnitMachine};
use crate::run::Run;
use crate::search::Search;
use crate::{GaussianParameters, Method, Network, Order, Result, Schedule, Seed, SolveOptions, Stop};

/// The most nominal cycles that a run with no budget takes: about two seconds of one core.
pub(super) const DEFAULT_WORK: u64 = 5_000_000_000;
/// The default search gains more from sweeping this many replicas twice than twice as many once.
pub(super) const SEARCH_REPLICAS: usize = 32;
/// Starting a batch and scoring it costs about as much as this many sweeps.
const OVERHEAD_SWEEPS: u64 = 20;
/// Up to this many variables and links are set up and swept once in about a tenth of a second.
const QUICK_TERMS: usize = 500_000;

pub(super) struct AnnealSetup<'a> {
    pub network: &'a Network,
    pub options: &'a SolveOptions,
    pub observer: &'a SearchObserver<'a>,
    /// None, one for all replicas, or one for each read.
    pub starts: &'a [Vec<i8>],
    pub probe: FlipCostProbe,
    pub schedule: Schedule,
    pub kernel: Box<dyn Kernel + 'a>,
    /// A device's other dynamics.
    pub bifurcation: Option<Box<dyn Kernel>>,
    /// The threads that score a device's replicas. On the CPU there are none, as each batch has its own.
    pub scorers: Option<usize>,
    pub gaussian: Option<GaussianParameters>,
}

/// What a search found, in the spins of the network that it searched.
pub(super) struct SpinResult {
    pub best: ScoredSpins,
    pub reads: Vec<Vec<i8>>,
    pub pool: TopStates,
    pub stop: Stop,
    pub updates: u64,
    pub kernel: Option<String>,
}

impl SpinResult {
    /// From the proved best `states`, best first, of which `top` are to be listed.
    pub fn proved(network: &Network, mut states: Vec<Vec<i8>>, top: Option<usize>) -> Self {
        let best = ScoredSpins::new(network, states[0].clone());
        states.truncate(top.unwrap_or(0));
        let pool = TopStates::ordered(states);
        Self { best, reads: Vec::new(), pool, stop: Stop::Proved, updates: 0, kernel: None }
    }

    /// A random state, if the run is cancelled and the network is too large to set up at once.
    pub fn abandoned(network: &Network, options: &SolveOptions, run: &Run<'_>) -> Option<Self> {
        (run.is_cancelled() && network.len() + network.link_count() > QUICK_TERMS).then(|| {
            let best = ScoredSpins::new(network, random_spins(network.len(), run.seed.child(0)));
            let reads = Vec::from_iter(options.reads.map(|_| best.spins.clone()));
            let pool = TopStates::ordered(Vec::from_iter(options.top.map(|_| best.spins.clone())));
            Self { best, reads, pool, stop: Stop::Interrupted, updates: 0, kernel: None }
        })
    }
}

impl<'a> AnnealSetup<'a> {
    pub fn new(
        network: &'a Network,
        search: &Search<'a, Network>,
        observer: &'a SearchObserver<'a>,
        starts: &'a [Vec<i8>],
        machine_record: &'a MachineRecord<'a>,
        backend: Option<&dyn Backend>,
    ) -> Result<Self> {
        let (options, threads) = (search.options, search.run.threads);
        let probe = FlipCostProbe::of_two_minima(network, observer.run.seed.child(0));
        let hot = search.first_temperature(probe.hot);
        let mut seeds = (0..).map(|index| observer.run.seed.child(2).child(index));
        let random_energy =
            || seeds.next().map_or(0.0, |seed| network.energy_of(&random_spins(network.len(), seed)));
        let ordinary = |share: f64| options.schedule.resolve(share * hot, share * probe.cold, random_energy);
        let schedule = match options.method {
            Method::Hopfield => Schedule::Steps(vec![0.0]),
            Method::Gaussian => options.gaussian.schedule(network, &options.schedule, ordinary),
            _ => ordinary(1.0),
        };
        let coldest = schedule.coldest().unwrap_or(probe.cold).min(probe.cold);
        let parameters = options.gaussian.parameters(network, &options.schedule, hot);
        let order = options.order.unwrap_or_default();
        let sweeping = |rule| {
            let acceptances =
                [0.1, 0.3, 0.5, 0.7, 0.9].map(|progress| probe.acceptance(schedule.temperature(progress)));
            let acceptance = acceptances.iter().sum::<f64>() / acceptances.len() as f64;
            let replicas =
                options.reads.unwrap_or(if options.is_plain() { usize::MAX } else { SEARCH_REPLICAS });
            let warms_hubs = !options.is_plain() && options.schedule == Default::default();
            kernel::choose(network, KernelRequest { rule, coldest, acceptance, replicas, warms_hubs })
        };
        let stepping = |rule| Box::new(SingleUnitMachine::new(network, order, rule, machine_record));
        let mut bifurcation = None;
        let kernel: Box<dyn Kernel + 'a> = match options.method {
            _ if let Some(backend) = backend => {
                // Integers cannot follow a schedule to any depth, and the final quench settles the rest.
                let rounded =
                    Rounded::new(network, coldest).or_else(|_| Rounded::new(network, probe.cold))?;
                let kernels = backend.kernels(&rounded, options.reads)?;
                bifurcation = kernels.bifurcation;
                kernels.annealing
            }
            Method::Anneal if order == Order::Random => stepping(Rule::Metropolis),
            Method::Auto | Method::Anneal => sweeping(Rule::Metropolis),
            Method::Boltzmann if order == Order::Sweep && options.steps.is_none() => sweeping(Rule::Gibbs),
            Method::Boltzmann | Method::Hopfield => stepping(Rule::Gibbs),
            Method::Gaussian => {
                let dynamics = Gaussian::new(network, coldest, parameters, !starts.is_empty());
                Box::new(GaussianMachine { dynamics, machine_record })
            }
        };
        let gaussian = (options.method == Method::Gaussian).then_some(parameters);
        let scorers = backend.map(|_| threads);
        Ok(Self {
            network,
            options,
            observer,
            starts,
            probe,
            schedule,
            kernel,
            bifurcation,
            scorers,
            gaussian,
        })
    }

    /// A batch on the whole network, with the run's schedule and start.
    pub fn job<'b>(
        &'b self,
        seed: Seed,
        span: ChainBudget,
        halted: &'b (dyn Fn() -> Option<Stop> + Sync),
        share_per_sweep: f64,
        traced_after: Option<u64>,
    ) -> BatchPlan<'b> {
        let Self { network, starts, observer, ref schedule, .. } = *self;
        let report = Some(BatchReporting { observer, share_per_sweep, traced_after });
        BatchPlan {
            network,
            kernel: &*self.kernel,
            schedule,
            span,
            seed,
            starts,
            crosses_starts: false,
            resamples: false,
            keeps_last: self.options.last_states,
            lanes: self.kernel.lanes(),
            halted,
            report,
        }
    }

    /// Past this many sweeps, a second anneal is worth more than a longer one. Among penalties, few
    /// variables can move in a sweep, so a single chain needs many more.
    pub fn longest_anneal(&self) -> u64 {
        let size = self.network.len() as u64;
        let per_variable = match self.kernel.lanes() {
            1 if self.probe.penalty_range.is_some() => 300,
            1 => 10,
            _ => 20,
        };
        (size * per_variable).max(200)
    }

    /// Whether the search may cross its best states, which needs temperatures of its own choosing. A
    /// device has too many replicas for two parents.
    pub fn may_cross(&self) -> bool {
        self.scorers.is_none() && self.options.schedule == Default::default()
    }

    /// How many batches of `sweeps` a counted run makes. The threads have no say, so that the
    /// answer does not depend on them.
    pub fn batches(&self, sweeps: u64) -> usize {
        if self.scorers.is_some() { 1 } else { self.host_batches(sweeps) }
    }

    /// The same, for a strategy that runs on the CPU whatever the device.
    pub fn host_batches(&self, sweeps: u64) -> usize {
        let affordable = DEFAULT_WORK
            / sweeps.saturating_add(OVERHEAD_SWEEPS).saturating_mul(self.kernel.sweep_cost()).max(1);
        1 << affordable.clamp(2, 16).ilog2()
    }

    /// How many batches of the main kernel run at once.
    pub fn workers(&self) -> usize {
        if self.scorers.is_some() { 1 } else { self.observer.run.threads }
    }

    /// The sweeps of each of `batches` in a run with no budget.
    pub fn default_sweeps(&self, batches: usize, longest: u64) -> u64 {
        let affordable = DEFAULT_WORK / self.kernel.sweep_cost().max(1) / batches as u64;
        affordable.clamp(100, longest)
    }

    pub fn updates(&self, lanes: usize, sweeps: u64) -> u64 {
        (lanes as u64 * self.network.len() as u64).saturating_mul(sweeps)
    }
}

//! The ways in which the default search can spend a round.

use super::locality::is_like_a_plane;
use super::one_hot::ExchangeMoves;
use super::plan::{FIRST_SWEEPS, Round};
use super::setup::{AnnealSetup, SEARCH_REPLICAS};
use crate::kernel::{self, KernelRequest, Rule};
use crate::{Kernel, Schedule, ScheduleOptions};

/// Of independent and resampled replicas, the less likely to win is tried from this many sweeps.
const LATE_ENTRY: u64 = 1000;
/// The anneals into which a round of one replica may be cut.
const SHORT_ANNEALS: u32 = 8;

pub(super) trait Strategy: Sync {
    fn kernel(&self) -> &dyn Kernel;

    /// The temperatures that suit its moves, if not those of single flips.
    fn schedule(&self) -> Option<&Schedule> {
        None
    }

    /// The sweeps between observations, if not the usual number.
    fn observation_period(&self, setup: &AnnealSetup<'_>) -> Option<u64> {
        // A single replica knows its energy, so looking at it costs about as much as a sweep that
        // changes nothing. Among penalties, most sweeps are such.
        (self.kernel().lanes() == 1 && setup.probe.penalty_range.is_none()).then_some(16)
    }

    /// Whether replicas are copied and dropped by their Boltzmann weights as they cool.
    fn resamples(&self) -> bool {
        false
    }

    /// How often a round that begins at random begins again.
    fn restarts(&self) -> u32 {
        0
    }

    /// It is not tried in a round of fewer sweeps.
    fn shortest_round(&self) -> u64 {
        0
    }

    /// Past this many of its sweeps, a second anneal is worth more than a longer one.
    fn longest_anneal(&self, setup: &AnnealSetup<'_>) -> u64 {
        setup.longest_anneal()
    }

    fn batches(&self, _setup: &AnnealSetup<'_>, round: &Round) -> usize {
        round.batches
    }

    /// The further losses that are counted against a leader which it displaces.
    fn extra_losses(&self) -> u32 {
        0
    }

    /// The cost of its sweep, in sweeps of the main kernel.
    fn relative_sweep_cost(&self, setup: &AnnealSetup<'_>) -> f64 {
        self.kernel().sweep_cost() as f64 / setup.kernel.sweep_cost().max(1) as f64
    }
}

/// The strategies that suit a network, with the likeliest to win first.
pub(super) fn strategies<'a>(setup: &'a AnnealSetup<'_>) -> Vec<Box<dyn Strategy + 'a>> {
    let AnnealSetup { network, options, observer, .. } = *setup;
    let mut strategies: Vec<Box<dyn Strategy>> = Vec::new();
    // Temperatures that a user gives are those of single flips.
    let is_free = options.schedule == ScheduleOptions::default();
    if is_free
        && observer.run.halted().is_none()
        && let Some(exchange) = ExchangeMoves::find(network)
    {
        let schedule = exchange.schedule(observer.run.seed.child(3));
        let schedule = if options.start.is_some() { schedule.reheated() } else { schedule };
        strategies.push(Box::new(OneHotExchanges(exchange, schedule)));
    }
    // Resampling moves every state through the host, which would keep a device waiting.
    let may_resample = setup.kernel.lanes() > 1 && setup.scorers.is_none();
    // It leaves few distinct replicas, which merging needs on a lattice, and a list of states anywhere.
    let favours_resampling = may_resample
        && strategies.is_empty()
        && setup.probe.penalty_range.is_none()
        && options.top.is_none()
        && !is_like_a_plane(network);
    let replicas = |resamples, shortest_round| {
        Box::new(SingleFlips { kernel: &*setup.kernel, resamples, shortest_round })
    };
    strategies.push(replicas(favours_resampling, 0));
    if let Some((hot, cold)) = setup.probe.penalty_range.filter(|_| is_free && setup.scorers.is_none()) {
        let kernel_for = |replicas, temperature: f64| {
            let (coldest, acceptance) = (setup.probe.cold, setup.probe.acceptance(temperature));
            kernel::choose(
                network,
                KernelRequest { rule: Rule::Metropolis, coldest, acceptance, replicas, warms_hubs: false },
            )
        };
        if setup.kernel.lanes() > 1 {
            let kernel = kernel_for(1, setup.schedule.temperature(0.5));
            strategies.push(Box::new(Retuned(kernel, setup.schedule.clone())));
        }
        if options.start.is_none() {
            let schedule = Schedule::between(hot, cold.min(setup.probe.hot));
            strategies
                .push(Box::new(Retuned(kernel_for(SEARCH_REPLICAS, schedule.temperature(0.5)), schedule)));
        }
    }
    if let Some(kernel) = setup.bifurcation.as_deref().filter(|_| is_free && options.start.is_none()) {
        strategies.push(Box::new(SimulatedBifurcation(kernel)));
    }
    if setup.kernel.lanes() == 1 && options.start.is_none() {
        strategies.push(Box::new(ShortAnneals(&*setup.kernel)));
    }
    if may_resample {
        strategies.push(replicas(!favours_resampling, LATE_ENTRY));
    }
    strategies
}

/// Simulated annealing by single flips (Kirkpatrick, Gelatt and Vecchi, 1983). If it resamples, it is
/// population annealing (Hukushima and Iba, 2003).
struct SingleFlips<'a> {
    kernel: &'a dyn Kernel,
    resamples: bool,
    shortest_round: u64,
}

impl Strategy for SingleFlips<'_> {
    fn kernel(&self) -> &dyn Kernel {
        self.kernel
    }

    fn resamples(&self) -> bool {
        self.resamples
    }

    fn shortest_round(&self) -> u64 {
        self.shortest_round
    }
}

/// Several short anneals in turn. They give a kernel of one replica the many tries that lanes give the others.
struct ShortAnneals<'a>(&'a dyn Kernel);

impl Strategy for ShortAnneals<'_> {
    fn kernel(&self) -> &dyn Kernel {
        self.0
    }

    fn restarts(&self) -> u32 {
        SHORT_ANNEALS - 1
    }

    fn shortest_round(&self) -> u64 {
        FIRST_SWEEPS * u64::from(SHORT_ANNEALS)
    }
}

/// Single flips with another kernel or other temperatures: one long chain in place of many short ones, or
/// the range at which penalties are crossed.
struct Retuned(Box<dyn Kernel>, Schedule);

impl Strategy for Retuned {
    fn kernel(&self) -> &dyn Kernel {
        &*self.0
    }

    fn schedule(&self) -> Option<&Schedule> {
        Some(&self.1)
    }
}

/// Simulated bifurcation on a GPU (Goto and others, 2021).
struct SimulatedBifurcation<'a>(&'a dyn Kernel);

impl Strategy for SimulatedBifurcation<'_> {
    fn kernel(&self) -> &dyn Kernel {
        self.0
    }

    /// It gains in far less time than a device's annealing, so one comparison is enough.
    fn extra_losses(&self) -> u32 {
        1
    }
}

/// Annealing by moves that keep one-hot groups.
struct OneHotExchanges<'a>(ExchangeMoves<'a>, Schedule);

impl Strategy for OneHotExchanges<'_> {
    fn kernel(&self) -> &dyn Kernel {
        &self.0
    }

    fn schedule(&self) -> Option<&Schedule> {
        Some(&self.1)
    }

    fn observation_period(&self, _: &AnnealSetup<'_>) -> Option<u64> {
        Some(16)
    }

    fn longest_anneal(&self, setup: &AnnealSetup<'_>) -> u64 {
        if self.0.is_sequence() { (setup.network.len() as u64 / 8).max(100) } else { setup.longest_anneal() }
    }

    /// A round is planned for a device as one batch, but exchanges run on the CPU's threads.
    fn batches(&self, setup: &AnnealSetup<'_>, round: &Round) -> usize {
        match (round.span.sweeps, round.span.deadline) {
            _ if setup.scorers.is_none() => round.batches,
            (Some(sweeps), None) => setup.host_batches(sweeps),
            _ => setup.observer.run.threads,
        }
    }
}

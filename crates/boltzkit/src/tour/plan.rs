//! The method, the chains and the temperatures that suit a budget.

use rand::seq::SliceRandom;

use super::Cities;
use super::candidates::Candidates;
use super::graph::TourGraph;
use super::kick_chain::{KICKS_PER_SWEEP, SWEEP_COST};
use crate::search::{AnnealPlan, Search};

/// A run with no time limit has two chains up to this many stops. Past it, the first descent is most of a run.
const MOST_STOPS_FOR_TWO_CHAINS: usize = 50_000;
/// A run with no budget has the work of this many kicks for each stop, up to a few seconds' worth in all.
const DEFAULT_KICKS_PER_STOP: u64 = 100;
const MOST_DEFAULT_KICKS: u64 = 60_000;

/// A population does better than kicks once it can have four tours, which this many kicks for each stop pay for.
const KICKS_PER_STOP_FOR_POPULATIONS: f64 = 1.0;
/// A crossover takes longer on a longer tour, so past this many stops the need grows in proportion.
const MOST_STOPS_FOR_QUICK_CROSSOVERS: f64 = 20_000.0;

/// A population's first temperature, in typical detours.
const POPULATION_HOT: f64 = 0.06;
/// The kicks' first temperature in typical detours: this many for each kick that a stop gets, within
/// bounds. A short run has no time to mend what a hot start would spoil.
const HOT_PER_KICK: f64 = 0.4;
const HOT_BOUNDS: (f64, f64) = (0.3, 8.0);
/// The first temperature over the last.
const COOLING_RATIO: f64 = 30.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    /// Each chain anneals one tour, at the plan's temperatures.
    Kicks,
    /// Each chain cools populations of tours, each through the whole of the plan's temperatures.
    Populations,
}

pub(super) fn plan(
    search: &Search<'_, Cities>,
    graph: &TourGraph<'_>,
    candidates: &Candidates,
) -> (AnnealPlan, Method) {
    let chains = search.chain_count(if graph.stops() <= MOST_STOPS_FOR_TWO_CHAINS { 2 } else { 1 });
    let stops = graph.stops() as u64;
    let default_kicks = (DEFAULT_KICKS_PER_STOP * stops).min(MOST_DEFAULT_KICKS) / chains as u64;
    let mut span = search.span((default_kicks / KICKS_PER_SWEEP).max(10));
    // Merging takes as long as a kick for every hundred stops or so.
    span.observe_every = Some((stops / (4 * KICKS_PER_SWEEP)).max(1));

    let kicks = search.expected_sweeps(chains, span, SWEEP_COST).saturating_mul(KICKS_PER_SWEEP);
    let kicks_per_stop = kicks as f64 / stops as f64;
    let needed = KICKS_PER_STOP_FOR_POPULATIONS * (stops as f64 / MOST_STOPS_FOR_QUICK_CROSSOVERS).max(1.0);
    let (method, detours) = if search.may_restart() && kicks_per_stop >= needed {
        (Method::Populations, POPULATION_HOT)
    } else {
        (Method::Kicks, (HOT_PER_KICK * kicks_per_stop).clamp(HOT_BOUNDS.0, HOT_BOUNDS.1))
    };

    let hot = detours * candidates.typical_detour;
    let (mut random, mut order) = (search.run.seed.child(0).stream(), Vec::from_iter(0..graph.cities.len()));
    let random_length = || {
        order.shuffle(&mut random);
        graph.cities.length_of(&order)
    };
    let schedule = search.schedule(hot, hot / COOLING_RATIO, random_length);
    let (sweep_cost, moves_per_sweep) = (SWEEP_COST, KICKS_PER_SWEEP);
    (AnnealPlan { schedule, span, chains, sweep_cost, moves_per_sweep, bound: None }, method)
}

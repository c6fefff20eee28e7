//! The shortest route through a set of cities: the travelling salesman's problem.
//!
//! [`Cities`] come from coordinates or from a matrix, which need not be symmetric. The route is a
//! round trip or an open path, with free or fixed ends.
//!
//! ```
//! use boltzkit::tour::{self, Cities, Metric, Options, Route};
//!
//! // A 6 × 6 grid can be walked in steps of 1.
//! let grid: Vec<[f64; 2]> = (0..36).map(|i| [f64::from(i / 6), f64::from(i % 6)]).collect();
//! let cities = Cities::from_coordinates(Metric::Euclidean, &grid)?;
//! let mut options = Options::default();
//! options.run.seed = Some(1);
//! options.budget.sweeps = Some(20);
//! assert_eq!(tour::solve(&cities, &options)?.best.objective, 36.0);
//!
//! let cities = cities.with_route(Route { open: true, first: Some(7), last: None })?;
//! let path = tour::solve(&cities, &options)?.best;
//! assert_eq!((path.objective, path.order[0]), (35.0, 7));
//! # Ok::<(), boltzkit::Error>(())
//! ```

mod candidates;
mod chain;
mod cities;
mod exact;
mod graph;
mod greedy;
mod links;
mod merge;
mod metric;
mod ring;
mod roads;
mod search;
#[cfg(test)]
mod tests;
mod tree;

use rand::seq::SliceRandom;

use crate::driver::{self, Span};
pub use crate::permutation::{Answer, Options, Solution};
use crate::permutation::{Race, lowest};
use crate::run::{Run, Watch};
use crate::{Hooks, Result, Schedule, Sense, Stop};
use candidates::Candidates;
use chain::{Best, Chain, KICKS_PER_SWEEP, SWEEP_COST};
pub use cities::{Cities, Route};
use graph::Graph;
pub use metric::Metric;

/// Fewer stops leave no room for a kick.
const FEWEST_ANNEALED_STOPS: usize = 8;
/// A run with no time limit has two chains up to this many stops. Past it, one needs all the kicks.
const MOST_STOPS_FOR_TWO_CHAINS: usize = 5000;
/// A run with no budget makes this many kicks for each stop, up to a few seconds' worth in all.
const DEFAULT_KICKS_PER_STOP: u64 = 100;
const MOST_DEFAULT_KICKS: u64 = 60_000;
/// Past this many kicks for each stop, another cooling to merge with gains more than a slower one.
const KICKS_PER_STOP_AND_COOLING: u64 = 40;
/// The first temperature in typical detours: this many for each kick that a stop gets, within
/// bounds. A short run has no time to mend what a hot start would spoil.
const HOT_PER_KICK: f64 = 0.4;
const HOT_BOUNDS: (f64, f64) = (0.3, 8.0);
/// The first temperature over the last.
const COOLING_RATIO: f64 = 30.0;

/// Searches for the shortest route.
pub fn solve(cities: &Cities, options: &Options) -> Result<Solution> {
    solve_with(cities, options, &Hooks::default())
}

/// Like [`solve`], with ways to watch the run and to cancel it.
pub fn solve_with(cities: &Cities, options: &Options, hooks: &Hooks<'_, Answer>) -> Result<Solution> {
    let run = Run::begin(options.run, options.budget.time, hooks)?;
    options.check(cities.len())?;
    let start =
        options.start.as_ref().map(|order| cities.length(order).map(|_| cities.answer(order.clone())));
    let start = start.transpose()?;
    let direct = |answer: Answer, stop| {
        let answers: Vec<_> = [answer].into_iter().chain(start.clone()).collect();
        Ok(Solution::direct(lowest(&answers), stop, options, &run))
    };
    if let Some(start) = start.clone().filter(|_| options.budget.sweeps == Some(0)) {
        return direct(start, Stop::Sweeps);
    }
    let is_over = || run.halted().is_some();
    let graph = Graph::new(cities, exact::MOST_STOPS, &is_over);
    if graph.stops() <= exact::MOST_STOPS
        && (graph.stops() < FEWEST_ANNEALED_STOPS || !options.asks_for_anneal())
    {
        let is_proof = graph.places() == cities.len() || cities.metric().is_some_and(|m| !m.is_rounded());
        return direct(
            cities.answer(exact::shortest(&graph)),
            if is_proof { Stop::Proved } else { Stop::Stalled },
        );
    }
    let Some(candidates) = Candidates::new(&graph, &is_over) else {
        let cycle = greedy::cycle(&graph, None, &mut run.seed.stream(), &|| true);
        return direct(cities.answer(graph.order_of(&cycle)), run.halted().unwrap_or(Stop::Time));
    };

    let watch = Watch::new(&run, Sense::Minimize, options.budget.target, hooks.checkpoint);
    let chains = options.chains(&run, if graph.stops() <= MOST_STOPS_FOR_TWO_CHAINS { 2 } else { 1 });
    let (schedule, span) = plan(&graph, &candidates, options, &run, chains);
    let race =
        Race { watch: &watch, options, schedule: &schedule, span, chains, moves_per_sweep: KICKS_PER_SWEEP };
    Ok(race.run(
        |leg| {
            let span = leg.span;
            let mut chain = Chain::new(&graph, &candidates, start.as_ref(), leg);
            let outcome = driver::anneal(&mut chain, &schedule, span);
            (chain.best.answer, outcome)
        },
        |answers| {
            if options.reads.is_some() || answers.len() == 1 {
                return lowest(answers);
            }
            let mut best = Best::new(&graph, lowest(answers));
            for answer in answers.iter().take_while(|_| run.halted().is_none()) {
                best.absorb(&graph.cycle_of(&answer.order));
            }
            best.answer
        },
    ))
}

/// The temperatures, and each chain's share of the budget.
fn plan(
    graph: &Graph<'_>,
    candidates: &Candidates,
    options: &Options,
    run: &Run<'_>,
    chains: usize,
) -> (Schedule, Span) {
    let stops = graph.stops() as u64;
    let default_kicks = (DEFAULT_KICKS_PER_STOP * stops).min(MOST_DEFAULT_KICKS) / chains as u64;
    let mut span = options.schedule.span(options.budget, (default_kicks / KICKS_PER_SWEEP).max(10));
    // Merging takes as long as a kick for every hundred stops or so.
    span.observe_every = Some((stops / (4 * KICKS_PER_SWEEP)).max(1));
    let kicks = options.expected_sweeps(run, chains, span, SWEEP_COST).saturating_mul(KICKS_PER_SWEEP);
    if options.leaves_restarts_open() {
        span.restarts = u32::try_from(kicks / stops / KICKS_PER_STOP_AND_COOLING).unwrap_or(u32::MAX);
    }
    let detours = (HOT_PER_KICK * kicks as f64 / stops as f64).clamp(HOT_BOUNDS.0, HOT_BOUNDS.1);
    let hot = detours * candidates.typical_detour(graph);
    let (mut random, mut order) = (run.seed.child(0).stream(), Vec::from_iter(0..graph.cities.len()));
    let random_length = || {
        if run.halted().is_some() {
            return f64::NAN;
        }
        order.shuffle(&mut random);
        graph.cities.length_of(&order)
    };
    (options.schedule.resolve(hot, hot / COOLING_RATIO, random_length), span)
}

impl Cities {
    fn answer(&self, mut order: Vec<usize>) -> Answer {
        self.align(&mut order);
        Answer { objective: self.length_of(&order), order }
    }
}

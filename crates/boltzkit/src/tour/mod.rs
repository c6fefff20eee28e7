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
mod kd_tree;
mod lin_kernighan;
mod links;
mod merge;
mod metric;
mod nearest_neighbour;
mod relaxation;
mod roads;
#[cfg(test)]
mod tests;
mod two_level_list;

use std::sync::atomic::{AtomicU64, Ordering};

use rand::seq::SliceRandom;

use crate::driver::{self, Span};
use crate::permutation::Race;
pub use crate::permutation::{Answer, Options, Solution};
use crate::run::{Run, Watch};
use crate::sum::ExactSum;
use crate::{Hooks, Result, Schedule, Sense, Stop};
use candidates::Candidates;
use chain::{BestTour, KICKS_PER_SWEEP, SWEEP_COST, TourChain};
pub use cities::{Cities, Route};
use graph::TourGraph;
pub use metric::Metric;

/// Fewer stops leave no room for a kick.
const FEWEST_ANNEALED_STOPS: usize = 8;
/// The nearest-neighbour tour is the fallback of every run with a deadline. One without reaches a
/// local optimum, which is far shorter, so past this many points it saves itself the time.
const MOST_POINTS_FOR_CHEAP_FALLBACK: usize = 5000;
/// Up to this many stops, restarts from varied greedy tours do as well as the assignment relaxation.
const MOST_STOPS_WITHOUT_RELAXATION: usize = 101;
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
        Ok(Solution::direct(
            cities.shortest_of([answer].into_iter().chain(start.clone())),
            stop,
            options,
            &run,
        ))
    };
    if let Some(start) = start.clone().filter(|_| options.budget.sweeps == Some(0)) {
        return direct(start, Stop::Sweeps);
    }
    let is_over = || run.halted().is_some();
    let mut graph = TourGraph::new(cities, exact::MOST_STOPS, &is_over);
    if graph.stops() <= exact::MOST_STOPS
        && (graph.stops() < FEWEST_ANNEALED_STOPS || !options.asks_for_anneal())
    {
        let (order, is_proved) = exact::shortest(&graph);
        return direct(cities.answer(order), if is_proved { Stop::Proved } else { Stop::Stalled });
    }
    let needs_fallback = run.deadline.is_some() || graph.points.len() <= MOST_POINTS_FOR_CHEAP_FALLBACK;
    let fallback = needs_fallback.then(|| nearest_neighbour::tour(cities, &|| run.is_cancelled())).flatten();
    let no_worse = |answer| cities.shortest_of([answer].into_iter().chain(fallback.clone()));
    if graph.stops() > MOST_STOPS_WITHOUT_RELAXATION {
        let half_time = run.seconds_left() / 2.0;
        graph.relax(&|| is_over() || run.seconds_left() < half_time, &is_over);
    }
    let Some(candidates) = Candidates::new(&graph, &is_over) else {
        let cycle = greedy::first_cycle(&graph, None, &mut run.seed.stream(), &|| true);
        return direct(no_worse(cities.answer(graph.order_of(&cycle))), run.halted().unwrap_or(Stop::Time));
    };

    let watch = Watch::new(&run, Sense::Minimize, options.budget.target, hooks.checkpoint);
    let chains = options.chains(&run, if graph.stops() <= MOST_STOPS_FOR_TWO_CHAINS { 2 } else { 1 });
    let (schedule, span) = plan(&graph, &candidates, options, &run, chains);
    let race =
        Race { watch: &watch, options, schedule: &schedule, span, chains, moves_per_sweep: KICKS_PER_SWEEP };
    let kicks = AtomicU64::new(0);
    let solution = race.run(
        |leg| {
            let span = leg.span;
            let mut chain = TourChain::new(&graph, &candidates, start.as_ref(), leg);
            let outcome = driver::anneal(&mut chain, &schedule, span);
            kicks.fetch_add(chain.kicks, Ordering::Relaxed);
            (no_worse(chain.best.answer), outcome)
        },
        |answers| {
            if options.reads.is_some() || answers.len() == 1 {
                return cities.shortest_of(answers.iter().cloned());
            }
            let mut best = BestTour::new(&graph, cities.shortest_of(answers.iter().cloned()));
            for answer in answers.iter().take_while(|_| run.halted().is_none()) {
                best.merge_with(&graph.cycle_of(&answer.order));
            }
            best.answer
        },
    );
    Ok(Solution { moves: kicks.into_inner(), ..solution })
}

/// The temperatures, and each chain's share of the budget.
fn plan(
    graph: &TourGraph<'_>,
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
        Answer { objective: self.true_length(&order), order }
    }

    /// Two tours that both need a huge entry of a matrix may round to one length, and still differ.
    fn is_shorter(&self, answer: &Answer, other: &Answer) -> bool {
        if answer.objective != other.objective || self.metric().is_some() || answer.order == other.order {
            return answer.objective < other.objective;
        }
        let leg = |order: &[usize], at: usize| self.cost(order[at], order[(at + 1) % order.len()]);
        let legs = 0..self.len() - usize::from(self.route().open);
        ExactSum::from_iter(legs.flat_map(|at| [leg(&answer.order, at), -leg(&other.order, at)])).value()
            < 0.0
    }

    /// The first of the shortest of `answers`, which must not be empty.
    fn shortest_of(&self, answers: impl Iterator<Item = Answer>) -> Answer {
        let shorter = |best, other| if self.is_shorter(&other, &best) { other } else { best };
        answers.reduce(shorter).expect("there is an answer")
    }
}

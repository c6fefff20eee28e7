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

mod best_tour;
mod candidates;
mod cities;
mod exact;
mod graph;
mod greedy;
pub(crate) mod kd_tree;
mod kick_chain;
mod lin_kernighan;
mod links;
mod merge;
pub(crate) mod metric;
mod nearest_neighbour;
mod plan;
mod population;
mod population_chain;
mod relaxation;
mod roads;
#[cfg(test)]
mod tests;
mod two_level_list;

use crate::search::{ChainContext, Model, Search, SearchResult};
pub use crate::search::{OrderOptions as Options, ScoredOrder as Answer, solve, solve_with};
use crate::sum::ExactSum;
use crate::{Result, Seed, Sense, Stop};
use best_tour::merged;
use candidates::Candidates;
pub use cities::{Cities, Route};
use graph::TourGraph;
use kick_chain::KickChain;
pub use metric::Metric;
use plan::{Method, plan};
use population_chain::PopulationChain;

/// What [`solve`] found.
pub type Solution = SearchResult<Answer>;

/// Fewer stops leave no room for a kick.
const FEWEST_ANNEALED_STOPS: usize = 8;
/// The nearest-neighbour tour is the fallback of every run with a deadline. One without reaches a
/// local optimum, which is far shorter, so past this many points it saves itself the time.
const MOST_POINTS_FOR_CHEAP_FALLBACK: usize = 5000;
/// Up to this many stops, varied greedy tours do as well as the assignment relaxation.
const MOST_STOPS_WITHOUT_RELAXATION: usize = 101;

impl Model for Cities {
    type State = Vec<usize>;
    type Answer = Answer;
    type Details = ();
    type Options = Options;

    fn evaluate(&self, order: &Vec<usize>) -> Result<Answer> {
        Ok(Answer { objective: self.length(order)?, order: order.clone() })
    }

    fn state_bytes(&self) -> usize {
        self.len() * size_of::<usize>()
    }

    fn start(&self, options: &Options) -> Result<Option<Answer>> {
        options.start.as_ref().map(|order| self.length(order).map(|_| self.answer(order.clone()))).transpose()
    }

    fn search(&self, search: &Search<'_, Self>) -> Result<Solution> {
        Ok(shortest_route(search))
    }

    fn is_better(&self, _: Sense, answer: &Answer, other: &Answer) -> bool {
        self.is_shorter(answer, other)
    }

    fn merge(&self, _: &Options, answers: &[&Answer], seed: Seed) -> Option<Answer> {
        let graph = TourGraph::new(self, exact::MOST_STOPS, &|| false);
        let candidates =
            (graph.stops() >= FEWEST_ANNEALED_STOPS).then(|| Candidates::new(&graph, 1, &|| false))??;
        Some(merged(&graph, &candidates, answers, &mut seed.stream(), &|| false))
    }
}

fn shortest_route(search: &Search<'_, Cities>) -> Solution {
    let Search { model: cities, run, start, .. } = *search;
    let direct =
        |answer, stop| search.result(cities.shortest_of([answer].into_iter().chain(start.cloned())), stop);
    if let Some(start) = start.filter(|_| search.shared.budget.sweeps == Some(0)) {
        return search.result(start.clone(), Stop::Sweeps);
    }
    let is_over = || run.halted().is_some();
    let mut graph = TourGraph::new(cities, exact::MOST_STOPS, &is_over);
    if graph.stops() <= exact::MOST_STOPS
        && (graph.stops() < FEWEST_ANNEALED_STOPS || !search.asks_for_anneal())
    {
        let (order, is_proved) = exact::shortest(&graph);
        return direct(cities.answer(order), if is_proved { Stop::Proved } else { Stop::Stalled });
    }
    let needs_fallback = run.deadline.is_some() || graph.points.len() <= MOST_POINTS_FOR_CHEAP_FALLBACK;
    let fallback = needs_fallback.then(|| nearest_neighbour::tour(cities, &|| run.is_cancelled())).flatten();
    if graph.stops() > MOST_STOPS_WITHOUT_RELAXATION {
        let half_time = run.seconds_left() / 2.0;
        graph.relax(&|| is_over() || run.seconds_left() < half_time, &is_over);
    }
    let Some(candidates) = Candidates::new(&graph, run.threads, &is_over) else {
        let cycle = greedy::first_cycle(&graph, None, &mut run.seed.stream(), &|| true);
        let first = cities.answer(graph.order_of(&cycle));
        return direct(
            cities.shortest_of([first].into_iter().chain(fallback)),
            run.halted().unwrap_or(Stop::Time),
        );
    };

    let (plan, method) = plan(search, &graph, &candidates);
    let kicks = |context: &ChainContext<Answer>| {
        KickChain::new(&graph, &candidates, start, fallback.as_ref(), context)
    };
    let merge = |answers: &[&Answer]| {
        Some(merged(&graph, &candidates, answers, &mut run.seed.child(2).stream(), &is_over))
    };
    match method {
        Method::Kicks => search.anneal(plan, kicks, merge),
        Method::Populations => {
            let schedule = plan.schedule.clone();
            search.anneal(plan, |context| PopulationChain::new(kicks(context), &schedule), merge)
        }
    }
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

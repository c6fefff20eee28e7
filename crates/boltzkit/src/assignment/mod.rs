//! Quadratic assignment: a location for each facility, so that large flows go short distances.
//!
//! ```
//! use boltzkit::assignment::{self, Layout, Options};
//!
//! // Twelve rooms along a corridor, and a flow from each facility to the one five further on.
//! let pairs = || (0..12usize).flat_map(|i| (0..12usize).map(move |j| (i, j)));
//! let flows = pairs().map(|(i, j)| f64::from(j == (i + 5) % 12)).collect();
//! let distances = pairs().map(|(i, j)| i.abs_diff(j) as f64).collect();
//! let layout = Layout::new(12, flows, distances)?;
//!
//! let mut options = Options::default();
//! options.run.seed = Some(1);
//! options.budget.sweeps = Some(1000);
//! // The flows form one loop, which at best goes down the corridor and back.
//! assert_eq!(assignment::solve(&layout, &options)?.best.objective, 22.0);
//! # Ok::<(), boltzkit::Error>(())
//! ```

mod chain;
mod exact;
mod layout;
mod probe;
mod scales;
mod swaps;
#[cfg(test)]
mod tests;

use rand::seq::SliceRandom;

use crate::search::{AnnealPlan, Model, Search, SearchResult};
pub use crate::search::{OrderOptions as Options, ScoredOrder as Answer, solve, solve_with};
use crate::{Result, Sense, Stop, Stream};
use chain::SwapChain;
pub use layout::Layout;
use swaps::SwapTables;

/// What [`solve`] found.
pub type Solution = SearchResult<Answer>;

/// The nominal cycles of a run with no budget, shared among its chains.
const DEFAULT_WORK: u64 = 3_000_000_000;
/// The chains of a run with no time limit.
const COUNTED_CHAINS: usize = 4;

impl Model for Layout {
    type State = Vec<usize>;
    type Answer = Answer;
    type Details = ();
    type Options = Options;

    fn evaluate(&self, order: &Vec<usize>) -> Result<Answer> {
        Ok(Answer { objective: self.cost(order)?, order: order.clone() })
    }

    fn state_bytes(&self) -> usize {
        self.len() * size_of::<usize>()
    }

    fn is_better(&self, _: Sense, answer: &Answer, other: &Answer) -> bool {
        self.is_cheaper(answer, other)
    }

    fn search(&self, search: &Search<'_, Self>) -> Result<Solution> {
        if self.len() == 1 || (self.len() <= exact::MOST_FACILITIES && !search.asks_for_anneal()) {
            return Ok(search.result(exact::cheapest(self), Stop::Proved));
        }
        let (mut random, narrowed) = (search.run.seed.child(2).stream(), self.with_narrowed_scales());
        let tables = SwapTables::new(&narrowed, &mut random);
        let (hot, cold) = probe::temperatures(&tables, self.scales.penalty_ratio(), search.run);
        let schedule = search.schedule(hot, cold, || narrowed.cost_of(&random_order(self, &mut random)));

        let (chains, size, sweep_cost) =
            (search.chain_count(COUNTED_CHAINS), self.len() as u64, tables.sweep_cost());
        let mut span = search.span(((DEFAULT_WORK / sweep_cost).min(size.pow(4)) / chains as u64).max(100));
        if search.may_restart() {
            // Some layouts want long coolings and others many, so a larger budget buys both alike.
            span.restarts = (2 * search.expected_sweeps(chains, span, sweep_cost).isqrt() / size) as u32;
        }
        let moves_per_sweep = tables.sweep_len() as u64;
        let plan = AnnealPlan { schedule, span, chains, sweep_cost, moves_per_sweep, bound: None };
        Ok(search.anneal(
            plan,
            |context| SwapChain::new(self, &tables, search.options.start.as_ref(), context),
            |_| None,
        ))
    }
}

fn random_order(layout: &Layout, random: &mut Stream) -> Vec<usize> {
    let mut order: Vec<usize> = (0..layout.len()).collect();
    order.shuffle(random);
    order
}

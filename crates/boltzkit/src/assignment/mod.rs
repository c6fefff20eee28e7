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

use crate::permutation::Race;
pub use crate::permutation::{Answer, Options, Solution};
use crate::run::{Run, Watch};
use crate::{Hooks, Result, Sense, Stop, Stream, driver};
use chain::Chain;
pub use layout::Layout;
use swaps::SwapTables;

/// The nominal cycles of a run with no budget, shared among its chains.
const DEFAULT_WORK: u64 = 3_000_000_000;
/// The chains of a run with no time limit.
const COUNTED_CHAINS: usize = 4;

/// Searches for the cheapest assignment.
pub fn solve(layout: &Layout, options: &Options) -> Result<Solution> {
    solve_with(layout, options, &Hooks::default())
}

/// Like [`solve`], with ways to watch the run and to cancel it.
pub fn solve_with(layout: &Layout, options: &Options, hooks: &Hooks<'_, Answer>) -> Result<Solution> {
    let run = Run::begin(options.run, options.budget.time, hooks)?;
    options.check(layout.len())?;
    options.start.as_ref().map(|order| layout.cost(order)).transpose()?;
    if layout.len() == 1 || (layout.len() <= exact::MOST_FACILITIES && !options.asks_for_anneal()) {
        return Ok(Solution::direct(exact::cheapest(layout), Stop::Proved, options, &run));
    }
    let mut random = run.seed.child(2).stream();
    let narrowed = layout.with_narrowed_scales();
    let tables = SwapTables::new(&narrowed, &mut random);
    let (hot, cold) = probe::temperatures(&tables, layout.scales.penalty_ratio(), &run);
    let random_cost =
        || run.halted().map_or_else(|| narrowed.cost_of(&random_order(layout, &mut random)), |_| f64::NAN);
    let schedule = options.schedule.resolve(hot, cold, random_cost);

    let chains = options.chains(&run, COUNTED_CHAINS);
    let size = layout.len() as u64;
    let default_sweeps = (DEFAULT_WORK / tables.sweep_cost()).min(size.pow(4)) / chains as u64;
    let mut span = options.schedule.span(options.budget, default_sweeps.max(100));
    if options.leaves_restarts_open() {
        // Some layouts want long coolings and others many, so a larger budget buys both alike.
        let sweeps = options.expected_sweeps(&run, chains, span, tables.sweep_cost());
        span.restarts = (2 * sweeps.isqrt() / size) as u32;
    }
    let watch = Watch::new(&run, Sense::Minimize, options.budget.target, hooks.checkpoint);
    let moves_per_sweep = tables.sweep_len() as u64;
    let race = Race { watch: &watch, options, schedule: &schedule, span, chains, moves_per_sweep };
    Ok(race.run(
        |leg| {
            let span = leg.span;
            let mut chain = Chain::new(layout, &tables, options.start.as_ref(), leg);
            let outcome = driver::anneal(&mut chain, &schedule, span);
            (chain.best, outcome)
        },
        |answers| {
            answers
                .iter()
                .reduce(|a, b| if layout.is_cheaper(b, a) { b } else { a })
                .expect("a chain has run")
                .clone()
        },
    ))
}

fn random_order(layout: &Layout, random: &mut Stream) -> Vec<usize> {
    let mut order: Vec<usize> = (0..layout.len()).collect();
    order.shuffle(random);
    order
}

//! Partitions and colourings: models in which each item takes one label, and the objective's products
//! link equal labels with one weight for each pair of items (Potts, 1952).
//!
//! `recognition` finds that structure, and `walk` anneals the labels themselves, so that no one-hot row
//! is ever broken. `multilevel` moves whole clusters where links attract, and `colouring` removes conflicts.

mod calibration;
mod chain;
mod coarsening;
mod colouring;
mod model;
mod multilevel;
mod penalty;
mod recognition;
mod walk;

use std::ops::RangeInclusive;

use super::{Model, Solution};
use crate::search::{AnnealPlan, Search};
use chain::{PottsChain, PottsSetup};
use walk::Randomness;

/// The nominal cycles of a run with no budget, shared among its chains.
const DEFAULT_WORK: u64 = 4_000_000_000;
/// A small model gets no more sweeps than this for each item.
const SWEEPS_PER_ITEM: u64 = 2000;
/// The chains of a run with no time limit.
const COUNTED_CHAINS: usize = 2;
/// The nominal cycles of a sweep for each label and each link of an item, with the improver's share.
const CYCLES_PER_LABEL: u64 = 30;
const CYCLES_PER_LINK: u64 = 3;
const SWEEPS_BETWEEN_OBSERVATIONS: u64 = 20;
/// A cooling of fewer sweeps than this is not split.
const SHORTEST_COOLING: u64 = 500;
/// The share of a time limit that measuring the temperatures may take.
const CALIBRATION_SHARE: f64 = 0.2;
const WORK_BETWEEN_STOP_CHECKS: u64 = 100_000;

/// Searches the model as a Potts model, if it is one and the options leave the temperatures open.
pub(super) fn search(search: &Search<'_, Model>, bounds: &[RangeInclusive<i64>]) -> Option<Solution> {
    let (model, options) = (search.model, search.options);
    // The network solver is the better on a plain QUBO.
    let is_plain = model.rows.is_empty() && model.objective.squares.is_empty();
    if is_plain || options.schedule.sets_temperatures() || options.budget.sweeps == Some(0) {
        return None;
    }
    let (potts, encoding) = recognition::recognize(model, bounds)?;
    if options.top.is_some() && encoding.has_loose_variables() {
        return None;
    }
    let mut random = Randomness::new(search.run.seed.child(2).stream(), potts.label_count);
    let latest = options.budget.time.map(|time| search.run.seconds() + CALIBRATION_SHARE * time);
    let must_end = || search.run.halted().is_some() || latest.is_some_and(|end| search.run.seconds() > end);
    let temperatures = calibration::measure(&potts, &mut random, must_end);
    let schedule = search.schedule(temperatures.hot, temperatures.cold, || f64::NAN);

    let (chains, items) = (search.chain_count(COUNTED_CHAINS), potts.items() as u64);
    let sweep_cost = CYCLES_PER_LABEL * items * (potts.label_count as u64 + 4)
        + CYCLES_PER_LINK * potts.links.items.len() as u64;
    let default_sweeps = (DEFAULT_WORK / sweep_cost).min(SWEEPS_PER_ITEM * items) / chains as u64;
    let mut span = search.span(default_sweeps.max(200));
    span.observe_every = Some(SWEEPS_BETWEEN_OBSERVATIONS);
    let sweeps = search.expected_sweeps(chains, span, sweep_cost);
    if search.may_restart() {
        let restarts = ((sweeps as f64 / items as f64).sqrt() / 2.0).max(1.0) as u64;
        span.restarts = restarts.min(sweeps / SHORTEST_COOLING).min(u32::MAX.into()) as u32;
    }
    let sweeps_per_cooling = sweeps / (u64::from(span.restarts) + 1) / (u64::from(span.reheats) + 1);
    let plan =
        AnnealPlan { schedule, span, chains, sweep_cost, moves_per_sweep: items, bound: bound(search) };
    let (start, top) = (search.start, options.top);
    let setup = PottsSetup { model, potts, encoding, temperatures, start, top, sweeps_per_cooling };
    Some(search.anneal(plan, |context| PottsChain::new(&setup, context), |_| None))
}

/// The objective's constant, if no term can better it, as when the terms count conflicts.
fn bound(search: &Search<'_, Model>) -> Option<f64> {
    let (Model { objective, sense, .. }, options) = (search.model, search.options);
    // A bound takes the place of a target, and an objective that is rounded proves nothing.
    let counts = options.budget.target.is_none()
        && objective.squares.is_empty()
        && objective.more_constants.is_empty()
        && objective
            .coefficients()
            .all(|factor| sense.apply(factor) > f64::EPSILON * objective.constant.abs());
    let constant = || objective.exact_value(&vec![0; search.model.bounds.len()]).value();
    (options.top.is_none() && (objective.len() == 0 || counts)).then(constant)
}

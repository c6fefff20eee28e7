//! The default search: rounds of annealing, whose replicas are merged into the best state so far.

use super::batch::BatchResult;
use super::candidate::ScoredSpins;
use super::controller::Controller;
use super::merge::MergeSeries;
use super::plan::{Round, RoundPlanner};
use super::setup::{AnnealSetup, SpinResult};
use super::strategy::{Strategy, strategies};
use super::top::TopStates;
use crate::Stop;
use crate::driver::ChainBudget;
use crate::kernel::PLANE_LANES;
use crate::run::Halted;

/// The latest batches' results that are kept to be merged again.
const ELITES: usize = 8;

/// What one batch gave.
struct MergedBatch {
    /// The energy of its best replica, before any merging.
    annealed: f64,
    /// How far that is below its middle replica.
    spread: f64,
    /// What its replicas give when merged. The best so far has no part in it, so it brings news.
    merged: ScoredSpins,
    batch: BatchResult,
}

pub(super) fn search_in_rounds(setup: &AnnealSetup<'_>) -> SpinResult {
    let AnnealSetup { network, observer, .. } = *setup;
    let mut best = setup.probe.minimum.clone();
    for start in setup.starts {
        ScoredSpins::polished(network, start.to_vec()).replace_if_lower(&mut best);
    }
    let mut pool = TopStates::new(setup.options.top.unwrap_or(0));
    let strategies = strategies(setup);
    let (mut controller, first) = (Controller::new(&strategies), &strategies[0]);
    let mut plan = RoundPlanner::new(
        setup,
        first.relative_sweep_cost(setup).max(1.0) as u64,
        first.longest_anneal(setup),
    );
    let mut elites: Vec<Vec<i8>> = Vec::new();
    let mut updates = 0;
    let stop = loop {
        observer.offer(best.energy, || best.spins.clone());
        if observer.is_reached(best.energy) {
            break Stop::Target;
        }
        if setup.kernel.failure().is_some() {
            break Stop::Failed;
        }
        let round = match plan.next(|length| controller.untried(length).count()) {
            Ok(round) => round,
            Err(stop) => break stop,
        };
        let chosen = controller.choose(round.length, round.is_last);
        let strategy = &*strategies[chosen];
        let batches = strategy.batches(setup, &round);
        let results = observer.race(batches, |index, halted| {
            let result = run_batch(setup, &round, strategy, index, halted);
            let reached = observer.is_reached(result.merged.energy);
            (result, reached)
        });
        let (before, outcome) = (best.energy, results[0].batch.outcome);
        let work = outcome.sweeps.saturating_mul(strategy.kernel().sweep_cost());
        let annealed = results.iter().map(|result| result.annealed).fold(f64::INFINITY, f64::min);
        let worthwhile = results[0].spread;
        let merged = results.iter().map(|result| result.merged.energy).fold(f64::INFINITY, f64::min);
        for MergedBatch { batch, merged, .. } in results {
            updates += setup.updates(batch.energies.len(), batch.outcome.sweeps);
            for lane in batch.ranking().into_iter().take(PLANE_LANES.max(4 * setup.options.top.unwrap_or(0)))
            {
                if pool.admits(batch.energies[lane]) {
                    pool.offer(ScoredSpins::new(network, batch.spins(lane)));
                }
            }
            elites.insert(
                0,
                if merged.energy < best.energy { std::mem::replace(&mut best, merged) } else { merged }.spins,
            );
        }
        elites.truncate(ELITES.max(batches));
        let all_work = work.saturating_mul(round.batches as u64);
        let is_paying = annealed - merged > worthwhile;
        let merging =
            MergeSeries { setup, seed: round.seed.child(u64::MAX), work: all_work, is_paying, worthwhile };
        merging.run(&mut best, (0..elites.len()).collect(), |index| elites[index].clone(), &|| None);
        controller.record(chosen, round.length, all_work, merged);
        plan.record(&round, work, outcome.stop, best.energy < before, is_paying);
    };
    if !observer.run.is_cancelled() {
        ScoredSpins::polished(network, best.spins.clone()).replace_if_lower(&mut best);
    }
    pool.offer(best.clone());
    let kernel = Some(strategies[controller.leader].kernel().name());
    SpinResult { best, reads: Vec::new(), pool, stop, updates, kernel }
}

fn run_batch(
    setup: &AnnealSetup<'_>,
    round: &Round,
    strategy: &dyn Strategy,
    index: usize,
    halted: &Halted<'_>,
) -> MergedBatch {
    let (seed, (kernel, schedule)) =
        (round.seed.child(index as u64), (strategy.kernel(), strategy.schedule().unwrap_or(&setup.schedule)));
    // Rounds are planned in the main kernel's sweeps. Another gets the same work, unless the user counted.
    let relative_cost = strategy.relative_sweep_cost(setup);
    let planned = round.span.sweeps.map(|sweeps| (sweeps as f64 / relative_cost).ceil() as u64);
    let observe_every = strategy.observation_period(setup);
    let span = ChainBudget { sweeps: setup.options.budget.sweeps.or(planned), observe_every, ..round.span };
    let traced_after = (index == 0).then_some(round.sweeps_before);
    let schedule = round.schedule(setup, schedule, index);
    let mut job = setup.job(seed, span, halted, round.share_per_sweep * relative_cost, traced_after);
    (job.kernel, job.lanes, job.schedule) = (kernel, kernel.lanes(), &schedule);
    job.resamples = strategy.resamples();
    let batch = job.run();
    let ranking = batch.ranking();
    // A device rounds its weights, and momentum does not end in a quench.
    let settle = if setup.scorers.is_some() { ScoredSpins::polished } else { ScoredSpins::new };
    let mut merged = settle(setup.network, batch.spins(ranking[0]));
    let annealed = merged.energy;
    let work = batch.outcome.sweeps.saturating_mul(kernel.sweep_cost());
    let spread = batch.energies[ranking[ranking.len() / 2]] - batch.energies[ranking[0]];
    let merging =
        MergeSeries { setup, seed: seed.child(2), work, is_paying: round.merging_pays, worthwhile: spread };
    merging.run(&mut merged, ranking[1..].to_vec(), |lane| batch.spins(lane), halted);
    MergedBatch { annealed, spread, merged, batch }
}

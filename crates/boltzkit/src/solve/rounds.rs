//! The default search: rounds of annealing, whose replicas are merged into the best state so far.

use super::batch::BatchResult;
use super::beginning::Beginning;
use super::candidate::ScoredSpins;
use super::controller::Controller;
use super::elites::ElitePool;
use super::merge::MergeSeries;
use super::plan::{Round, RoundPlanner};
use super::setup::{AnnealSetup, SpinResult};
use super::strategy::{Strategy, strategies};
use super::top::TopStates;
use crate::Stop;
use crate::driver::ChainBudget;
use crate::kernel::PLANE_LANES;
use crate::run::Halted;

/// What one batch gave.
struct MergedBatch {
    /// The energy of its best replica, before any merging.
    annealed: f64,
    /// How far that is below its middle replica. After resampling that says nothing, and it is infinite.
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
    let mut elites = ElitePool::new(network);
    let mut updates = 0;
    let stop = loop {
        observer.offer(best.energy, || best.spins.clone());
        if observer.is_reached(best.energy) {
            break Stop::Target;
        }
        if setup.kernel.failure().is_some() {
            break Stop::Failed;
        }
        let round = match plan.next(&controller) {
            Ok(round) => round,
            Err(stop) => break stop,
        };
        // A round that cannot show how good its strategy is goes to the leader.
        let is_usual = Beginning::of(setup, &round, 0, &elites).is_usual() || round.batches > 1;
        let chosen = controller.choose(round.length, round.is_last || !is_usual);
        let (strategy, merging_pays) = (&*strategies[chosen], controller.merging_pays(chosen));
        let beginnings: Vec<_> = (0..strategy.batches(setup, &round))
            .map(|index| Beginning::of(setup, &round, index, &elites))
            .collect();
        let results = observer.race(beginnings.len(), |index, halted| {
            let result =
                run_batch(setup, &round, strategy, (index, &beginnings[index]), merging_pays, halted);
            let reached = observer.is_reached(result.merged.energy);
            (result, reached)
        });
        let (before, outcome) = (best.energy, results[0].batch.outcome);
        let work = outcome.sweeps.saturating_mul(strategy.kernel().sweep_cost());
        let lowest = |energy: fn(&MergedBatch) -> f64| {
            let usual = results.iter().zip(&beginnings).filter(|each| each.1.is_usual());
            usual.map(|each| energy(each.0)).reduce(f64::min)
        };
        let (merit, worthwhile) = (lowest(|result| result.merged.energy), results[0].spread);
        let gain = lowest(|result| result.annealed).zip(merit).map(|(annealed, merged)| annealed - merged);
        let mut partners = Vec::new();
        for (MergedBatch { batch, merged, .. }, beginning) in results.into_iter().zip(&beginnings) {
            updates += setup.updates(batch.energies.len(), batch.outcome.sweeps);
            for lane in batch.ranking().into_iter().take(PLANE_LANES.max(4 * setup.options.top.unwrap_or(0)))
            {
                if pool.admits(batch.energies[lane]) {
                    pool.offer(ScoredSpins::new(network, batch.spins(lane)));
                }
            }
            elites.offer(merged.clone(), beginning.parents.is_none());
            partners.push(if merged.energy < best.energy {
                std::mem::replace(&mut best, merged)
            } else {
                merged
            });
        }
        let is_paying = gain.map_or(merging_pays, |gain| gain > worthwhile);
        // The other threads wait for these merges, so they are in proportion to one batch.
        let merging = MergeSeries { setup, seed: round.seed.child(u64::MAX), work, is_paying, worthwhile };
        let earlier = elites.members().iter().filter(|elite| **elite != best && !partners.contains(elite));
        let partners: Vec<_> = partners.iter().chain(earlier).collect();
        merging
            .run(&mut best, (0..partners.len()).collect(), |index| partners[index].spins.clone(), &|| None);
        if best.energy < before {
            elites.offer(best.clone(), false);
        }
        if let Some(merit) = merit {
            controller.record(
                chosen,
                round.length,
                work.saturating_mul(round.batches as u64),
                merit,
                is_paying,
            );
        }
        plan.record(&round, work, outcome.stop, best.energy < before);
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
    (index, beginning): (usize, &Beginning),
    merging_pays: bool,
    halted: &Halted<'_>,
) -> MergedBatch {
    let (seed, (kernel, schedule)) =
        (round.seed.child(index as u64), (strategy.kernel(), strategy.schedule().unwrap_or(&setup.schedule)));
    // Rounds are planned in the main kernel's sweeps. Another gets the same work, unless the user counted.
    let relative_cost = strategy.relative_sweep_cost(setup);
    let planned = round.span.sweeps.map(|sweeps| (sweeps as f64 / relative_cost).ceil() as u64);
    let observe_every = strategy.observation_period(setup);
    let restarts = if beginning.parents.is_some() { 0 } else { strategy.restarts() };
    let span = ChainBudget {
        sweeps: setup.options.budget.sweeps.or(planned),
        observe_every,
        restarts,
        ..round.span
    };
    let traced_after = (index == 0).then_some(round.sweeps_before);
    let schedule =
        if beginning.is_usual() { schedule.clone() } else { schedule.with_hot_times(beginning.hot_factor) };
    let mut job = setup.job(seed, span, halted, round.share_per_sweep * relative_cost, traced_after);
    (job.kernel, job.lanes, job.schedule) = (kernel, kernel.lanes(), &schedule);
    job.resamples = strategy.resamples();
    if let Some(parents) = &beginning.parents {
        (job.starts, job.crosses_starts) = (parents, true);
    }
    let batch = job.run();
    let ranking = batch.ranking();
    // A device rounds its weights, and momentum does not end in a quench.
    let settle = if setup.scorers.is_some() { ScoredSpins::polished } else { ScoredSpins::new };
    let mut merged = settle(setup.network, batch.spins(ranking[0]));
    let annealed = merged.energy;
    let work = batch.outcome.sweeps.saturating_mul(kernel.sweep_cost());
    let spread = match strategy.resamples() {
        true => f64::INFINITY,
        false => batch.energies[ranking[ranking.len() / 2]] - batch.energies[ranking[0]],
    };
    let merging =
        MergeSeries { setup, seed: seed.child(2), work, is_paying: merging_pays, worthwhile: spread };
    merging.run(&mut merged, ranking[1..].to_vec(), |lane| batch.spins(lane), halted);
    MergedBatch { annealed, spread, merged, batch }
}

//! The default search: rounds of annealing, whose replicas are merged into the best state so far.

use super::batch::Harvest;
use super::candidate::Candidate;
use super::controller::{Controller, Tactic};
use super::merge::Merging;
use super::plan::{Plan, Round};
use super::setup::{Findings, Setup};
use super::top::Pool;
use crate::Stop;
use crate::driver::Span;
use crate::kernel::PLANE_LANES;
use crate::run::Halted;

/// The latest batches' results that are kept to be merged again.
const ELITES: usize = 8;

/// What one batch gave.
struct Yield {
    /// The energy of its best replica, before any merging.
    annealed: f64,
    /// How far that is below its middle replica.
    spread: f64,
    /// What its replicas give when merged. The best so far has no part in it, so it brings news.
    merged: Candidate,
    harvest: Harvest,
}

pub(super) fn search(setup: &Setup<'_>) -> Findings {
    let Setup { network, watch, .. } = *setup;
    let mut best = setup.probe.minimum.clone();
    for start in setup.starts {
        Candidate::polished(network, start.to_vec()).challenge(&mut best);
    }
    let mut pool = Pool::new(setup.options.top.unwrap_or(0));
    let mut controller = Controller::new(setup);
    let first = controller.tactic(0);
    let mut plan = Plan::new(setup, first.dearness(setup).max(1.0) as u64, first.longest_anneal(setup));
    let mut elites: Vec<Vec<i8>> = Vec::new();
    let mut updates = 0;
    let stop = loop {
        watch.offer(best.energy, || best.spins.clone());
        if watch.is_reached(best.energy) {
            break Stop::Target;
        }
        if setup.kernel.failure().is_some() {
            break Stop::Failed;
        }
        let round = match plan.next(|length| controller.untried(length)) {
            Ok(round) => round,
            Err(stop) => break stop,
        };
        let chosen = controller.choose(round.length, round.is_last);
        let tactic = controller.tactic(chosen);
        let batches = tactic.batches(setup, &round);
        let yields = watch.race(batches, |index, halted| {
            let result = run_batch(setup, &round, tactic, index, halted);
            let reached = watch.is_reached(result.merged.energy);
            (result, reached)
        });
        let (before, outcome) = (best.energy, yields[0].harvest.outcome);
        let work = outcome.sweeps.saturating_mul(tactic.means(setup).0.sweep_cost());
        let annealed = yields.iter().map(|result| result.annealed).fold(f64::INFINITY, f64::min);
        let worthwhile = yields[0].spread;
        let merged = yields.iter().map(|result| result.merged.energy).fold(f64::INFINITY, f64::min);
        for Yield { harvest, merged, .. } in yields {
            updates += setup.updates(harvest.energies.len(), harvest.outcome.sweeps);
            for lane in
                harvest.ranking().into_iter().take(PLANE_LANES.max(4 * setup.options.top.unwrap_or(0)))
            {
                if pool.admits(harvest.energies[lane]) {
                    pool.offer(Candidate::new(network, harvest.spins(lane)));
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
            Merging { setup, seed: round.seed.child(u64::MAX), work: all_work, is_paying, worthwhile };
        merging.run(&mut best, (0..elites.len()).collect(), |index| elites[index].clone(), &|| None);
        controller.record(chosen, round.length, all_work, merged);
        plan.record(&round, work, outcome.stop, best.energy < before, is_paying);
    };
    if !watch.run.is_cancelled() {
        Candidate::polished(network, best.spins.clone()).challenge(&mut best);
    }
    pool.offer(best.clone());
    let kernel = Some(controller.leader().means(setup).0.name());
    Findings { best, reads: Vec::new(), pool, stop, updates, kernel }
}

fn run_batch(
    setup: &Setup<'_>,
    round: &Round,
    tactic: &Tactic<'_>,
    index: usize,
    halted: &Halted<'_>,
) -> Yield {
    let (seed, (kernel, schedule)) = (round.seed.child(index as u64), tactic.means(setup));
    // Rounds are planned in the main kernel's sweeps. Another gets the same work, unless the user counted.
    let dearness = tactic.dearness(setup);
    let planned = round.span.sweeps.map(|sweeps| (sweeps as f64 / dearness).ceil() as u64);
    // A single replica knows its energy, so looking at it often costs little.
    let observe_every = (kernel.lanes() == 1).then_some(16);
    let span = Span { sweeps: setup.options.budget.sweeps.or(planned), observe_every, ..round.span };
    let traced_after = (index == 0).then_some(round.sweeps_before);
    let schedule = round.schedule(setup, schedule, index);
    let mut job = setup.job(seed, span, halted, round.share_per_sweep * dearness, traced_after);
    (job.kernel, job.lanes, job.schedule) = (kernel, kernel.lanes(), &schedule);
    job.resamples = tactic.resamples;
    let harvest = job.run();
    let ranking = harvest.ranking();
    // A device rounds its weights, and momentum does not end in a quench.
    let settle = if setup.scorers.is_some() { Candidate::polished } else { Candidate::new };
    let mut merged = settle(setup.network, harvest.spins(ranking[0]));
    let annealed = merged.energy;
    let work = harvest.outcome.sweeps.saturating_mul(kernel.sweep_cost());
    let spread = harvest.energies[ranking[ranking.len() / 2]] - harvest.energies[ranking[0]];
    let merging =
        Merging { setup, seed: seed.child(2), work, is_paying: round.merging_pays, worthwhile: spread };
    merging.run(&mut merged, ranking[1..].to_vec(), |lane| harvest.spins(lane), halted);
    Yield { annealed, spread, merged, harvest }
}

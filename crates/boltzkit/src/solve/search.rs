//! The default search: rounds of annealing, whose replicas are merged into the best state so far.

use super::batch::Harvest;
use super::candidate::Candidate;
use super::merge::{Merger, PARTNERS, pass_cost};
use super::plan::{Plan, Round};
use super::setup::{Findings, Setup};
use super::top::Pool;
use crate::{Seed, Stop};

/// Merging may always cost one part in this many of the annealing before it.
const ANNEALING_PER_MERGING: u64 = 16;
/// While merges keep gaining, they go on until this many in a row have not.
const PATIENCE: u32 = 3;

/// What one batch gave.
struct Yield {
    /// Its best replica, before any merging.
    annealed: Candidate,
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
    let mut plan = Plan::new(setup);
    let mut updates = 0;
    let stop = loop {
        watch.offer(best.energy, || best.spins.clone());
        if watch.is_reached(best.energy) {
            break Stop::Target;
        }
        let round = match plan.next() {
            Ok(round) => round,
            Err(stop) => break stop,
        };
        let yields = watch.race(round.batches, |index, halted| {
            let result = run_batch(setup, &round, index, &best, halted);
            let reached = watch.is_reached(result.merged.energy);
            (result, reached)
        });
        let before = best.energy;
        let annealed = yields.iter().map(|result| result.annealed.energy).fold(before, f64::min);
        for Yield { harvest, merged, .. } in &yields {
            updates += setup.updates(harvest.energies.len(), harvest.outcome.sweeps);
            for lane in harvest.ranking() {
                if pool.admits(harvest.energies[lane]) {
                    pool.offer(Candidate::new(network, harvest.spins(lane)));
                }
            }
            merged.clone().challenge(&mut best);
        }
        // A batch with lanes has merged its own, so it brings that result and not a raw replica.
        let brought = |index: usize| match setup.kernel.lanes() {
            1 => yields[index].annealed.spins.clone(),
            _ => yields[index].merged.spins.clone(),
        };
        let outcome = yields[0].harvest.outcome;
        if yields.len() > 1 {
            let work = outcome.sweeps * setup.kernel.sweep_cost() * yields.len() as u64;
            let merging =
                Merging { setup, seed: round.seed.child(u64::MAX), work, is_paying: round.merging_pays };
            merging.run(&mut best, (0..yields.len()).collect(), brought, &|| None);
        }
        plan.record(&round, outcome, best.energy < before, best.energy < annealed);
    };
    if !watch.run.is_cancelled() {
        Candidate::polished(network, best.spins.clone()).challenge(&mut best);
    }
    pool.offer(best.clone());
    Findings { best, reads: Vec::new(), pool, stop, updates }
}

fn run_batch(
    setup: &Setup<'_>,
    round: &Round,
    index: usize,
    best: &Candidate,
    halted: &(dyn Fn() -> Option<Stop> + Sync),
) -> Yield {
    let seed = round.seed.child(index as u64);
    let traced_after = (index == 0).then_some(round.sweeps_before);
    let mut job = setup.job(seed, round.span, halted, round.share_per_sweep, traced_after);
    let schedule = round.schedule(setup, index);
    job.schedule = &schedule;
    let harvest = job.run();
    let ranking = harvest.ranking();
    let annealed = Candidate::new(setup.network, harvest.spins(ranking[0]));
    let mut merged = best.clone();
    annealed.clone().challenge(&mut merged);
    if ranking.len() > 1 {
        let work = harvest.outcome.sweeps * setup.kernel.sweep_cost();
        let merging = Merging { setup, seed: seed.child(2), work, is_paying: round.merging_pays };
        merging.run(&mut merged, ranking, |lane| harvest.spins(lane), halted);
    }
    Yield { annealed, merged, harvest }
}

/// A series of merges, kept in proportion to the annealing that fed it.
struct Merging<'a> {
    setup: &'a Setup<'a>,
    seed: Seed,
    /// The nominal cycles of that annealing.
    work: u64,
    /// Whether merging gained in the round before.
    is_paying: bool,
}

impl Merging<'_> {
    fn run(
        &self,
        best: &mut Candidate,
        partners: Vec<usize>,
        spins_of: impl Fn(usize) -> Vec<i8>,
        halted: &(dyn Fn() -> Option<Stop> + Sync),
    ) {
        let Setup { network, watch, .. } = *self.setup;
        let mut merger = Merger { halted: &|| halted().or(watch.run.halted()), spent: 0 };
        // On a lattice a merge costs little beside a sweep's gain, so it is tried from the start.
        let is_sparse = network.link_count() <= 3 * network.len() && self.work > 4 * pass_cost(network);
        let mut patience = if self.is_paying { PATIENCE } else { u32::from(is_sparse) };
        for (index, group) in (0..).zip(partners.chunks(PARTNERS)) {
            let affordable = merger.spent + 2 * pass_cost(network) <= self.work / ANNEALING_PER_MERGING;
            if !(affordable || patience > 0) || watch.is_reached(best.energy) || (merger.halted)().is_some() {
                break;
            }
            let group: Vec<_> = group.iter().map(|&partner| spins_of(partner)).collect();
            let gained = merger.merge(network, best, &group, self.seed.child(index));
            patience = if gained { PATIENCE } else { patience.saturating_sub(1) };
            watch.offer(best.energy, || best.spins.clone());
        }
    }
}

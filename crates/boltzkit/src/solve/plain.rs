//! Plain annealing: independent replicas, each cooled once.

use std::time::{Duration, Instant};

use super::candidate::Candidate;
use super::setup::{Findings, Setup};
use super::top::Pool;
use crate::Stop;
use crate::driver::Span;

/// The share of a time budget that is kept for rescoring the reads.
const RESCORING_SHARE: f64 = 0.02;

pub(super) fn anneal_reads(setup: &Setup<'_>) -> Findings {
    let Setup { network, options, watch, .. } = *setup;
    let (run, budget, lanes) = (watch.run, options.budget, setup.kernel.lanes());
    let batches = match (options.reads, budget.sweeps, budget.time) {
        (Some(reads), ..) => reads.div_ceil(lanes),
        (None, None, Some(_)) => run.threads,
        (None, sweeps, _) => setup.batches(sweeps.unwrap_or(setup.longest_anneal())),
    };
    let reads = options.reads.unwrap_or(batches * lanes);
    let sweeps = budget.sweeps.or_else(|| budget.time.is_none().then(|| setup.default_sweeps(batches)));
    let share_per_sweep = sweeps.map_or(0.0, |sweeps| 1.0 / (sweeps as f64 * batches as f64));
    let keeps_all = options.reads.is_some() || options.top.is_some();
    let polishes = setup.schedule.ends_in_quench() && sweeps != Some(0);
    let results = watch.race(batches, |index, halted| {
        // Each wave of batches gets an equal share of the time that is left.
        let waves_left = (batches - index).div_ceil(run.threads) as f64;
        let slice = run.seconds_left() * (1.0 - RESCORING_SHARE) / waves_left;
        let deadline = run.deadline.map(|_| Instant::now() + Duration::from_secs_f64(slice));
        let span = Span { sweeps, deadline, stall: budget.stall, ..Span::default() };
        let seed = run.seed.child(1).child(index as u64);
        let mut job = setup.job(seed, span, halted, share_per_sweep, (index == 0).then_some(0));
        job.lanes = lanes.min(reads - index * lanes);
        let harvest = job.run();
        let kept = if keeps_all { (0..job.lanes).collect() } else { harvest.ranking()[..1].to_vec() };
        // Reads are rescored on the original model in the end, so a measured energy will often do.
        let needs_exact = options.top.is_some() || budget.target.is_some() || sweeps == Some(0);
        let score = |lane| match polishes && !run.is_cancelled() {
            true => Candidate::polished(network, harvest.spins(lane)),
            false if needs_exact => Candidate::new(network, harvest.spins(lane)),
            false => Candidate { energy: harvest.energies[lane], spins: harvest.spins(lane) },
        };
        let candidates: Vec<Candidate> = kept.into_iter().map(score).collect();
        let reached = candidates.iter().any(|candidate| watch.is_reached(candidate.energy));
        ((candidates, harvest.outcome, setup.updates(job.lanes, harvest.outcome.sweeps)), reached)
    });
    let candidates = || results.iter().flat_map(|result| &result.0);
    let best =
        candidates().min_by(|a, b| a.energy.total_cmp(&b.energy)).unwrap_or(&setup.probe.minimum).clone();
    let mut pool = Pool::new(options.top.unwrap_or(0));
    candidates().filter(|_| options.top.is_some()).for_each(|candidate| pool.offer(candidate.clone()));
    let any_ended = |stop| results.iter().any(|result| result.1.stop == stop);
    let stop = match () {
        () if run.is_cancelled() => Stop::Interrupted,
        () if watch.is_reached(best.energy) => Stop::Target,
        () if any_ended(Stop::Time) || results.len() < batches => Stop::Time,
        () if any_ended(Stop::Stalled) => Stop::Stalled,
        () if budget.sweeps.is_some() => Stop::Sweeps,
        () => Stop::Schedule,
    };
    let updates = results.iter().map(|result| result.2).sum();
    let reads = results.into_iter().flat_map(|result| result.0).filter(|_| options.reads.is_some());
    Findings { best, reads: reads.map(|read| read.spins).collect(), pool, stop, updates }
}

//! Plain annealing: independent replicas, each cooled once.

use std::time::Instant;

use super::candidate::ScoredSpins;
use super::setup::{AnnealSetup, SpinResult};
use super::top::TopStates;
use crate::driver::ChainBudget;
use crate::kernel::PLANE_LANES;
use crate::run::{map_in_order, threads_for};
use crate::{Budget, Method, Order, Stop};

/// In random order, a unit that could flip is passed over for this many sweeps with probability e⁻³⁰.
const STABLE_SWEEPS: u64 = 30;

/// The quench of an anneal this long leaves next to nothing to polish, and polishing all the reads of
/// a device would take longer than making them.
const SETTLING_SWEEPS: u64 = 500;

pub(super) fn anneal_reads(setup: &AnnealSetup<'_>) -> SpinResult {
    let AnnealSetup { network, options, observer, .. } = *setup;
    let (run, budget, lanes) = (observer.run, options.budget, setup.kernel.lanes());
    let is_hopfield = options.method == Method::Hopfield;
    // A run that is followed, or that has no chance in it, is made once.
    let is_single = options.steps.is_some() || (is_hopfield && options.start.is_some());
    let reads = options.reads.or(is_single.then_some(1));
    let batches = match (reads, budget.sweeps, budget.time) {
        (Some(reads), ..) => reads.div_ceil(lanes),
        (None, ..) if is_hopfield => setup.batches(STABLE_SWEEPS),
        (None, ..) if setup.schedule.ladder().is_some() => 1,
        (None, None, Some(_)) => run.threads,
        (None, sweeps, _) => setup.batches(sweeps.unwrap_or(setup.longest_anneal())),
    };
    let keeps_all = options.reads.is_some() || options.top.is_some();
    let (wanted, scoring) =
        (reads.unwrap_or(batches * lanes), if keeps_all { scoring_seconds(setup) } else { 0.0 });
    let reads = if scoring > 0.0 {
        wanted.min(PLANE_LANES.max((run.seconds_left() / 2.0 / scoring) as usize))
    } else {
        wanted
    };
    let batches = reads.div_ceil(lanes);
    let stable = if options.order == Some(Order::Random) { STABLE_SWEEPS } else { 1 };
    let stall = budget.stall.or(is_hopfield.then_some(stable));
    let span = options
        .schedule
        .span(Budget { stall, ..budget }, setup.default_sweeps(batches, setup.longest_anneal()));
    let sweeps = span.sweeps;
    let share_per_sweep = sweeps.map_or(0.0, |sweeps| 1.0 / (sweeps as f64 * batches as f64));
    let polishes = setup.schedule.ends_in_quench() && sweeps != Some(0) && !options.last_states;
    let results = observer.race(batches, |index, halted| {
        // Half of the scoring follows each batch, and half comes at the end.
        let spared = scoring * (reads - index * lanes / 2) as f64;
        let span = ChainBudget { deadline: run.deadline_sparing(spared, index, batches), ..span };
        let seed = run.seed.child(1).child(index as u64);
        let mut job = setup.job(seed, span, halted, share_per_sweep, (index == 0).then_some(0));
        job.lanes = lanes.min(reads - index * lanes);
        if !options.starts.is_empty() {
            job.starts = &setup.starts[index * lanes..][..job.lanes];
        }
        let batch = job.run();
        let kept: Vec<_> = match batch.outcome.stop {
            Stop::Failed => {
                batch.ranking().into_iter().take(1).filter(|&lane| batch.energies[lane].is_finite()).collect()
            }
            _ if !keeps_all => batch.ranking()[..1].to_vec(),
            Stop::Interrupted if job.lanes > PLANE_LANES => batch.ranking()[..PLANE_LANES].to_vec(),
            _ => (0..job.lanes).collect(),
        };
        // Reads are rescored on the original model in the end, so a measured energy will often do.
        let needs_exact = options.top.is_some() || budget.target.is_some() || sweeps == Some(0);
        let is_settled = kept.len() > PLANE_LANES && batch.outcome.sweeps >= SETTLING_SWEEPS;
        let leader = is_settled.then(|| batch.ranking()[0]);
        let score = |lane| match polishes && !run.is_cancelled() && leader.is_none_or(|leader| leader == lane)
        {
            true => ScoredSpins::polished(network, batch.spins(lane)),
            false if needs_exact => ScoredSpins::new(network, batch.spins(lane)),
            false => ScoredSpins { energy: batch.energies[lane], spins: batch.spins(lane) },
        };
        let threads =
            threads_for(kept.len() * (network.len() + network.link_count()), setup.scorers.unwrap_or(1));
        let candidates = map_in_order(threads, kept.len(), |place| Some(score(kept[place])));
        let reached = candidates.iter().any(|candidate| observer.is_reached(candidate.energy));
        let is_over = reached || batch.outcome.stop == Stop::Failed;
        ((candidates, batch.outcome, setup.updates(job.lanes, batch.outcome.sweeps)), is_over)
    });
    let candidates = || results.iter().flat_map(|result| &result.0);
    let best =
        candidates().min_by(|a, b| a.energy.total_cmp(&b.energy)).unwrap_or(&setup.probe.minimum).clone();
    let mut pool = TopStates::new(options.top.unwrap_or(0));
    candidates().filter(|_| options.top.is_some()).for_each(|candidate| pool.offer(candidate.clone()));
    let stops: Vec<_> = results.iter().map(|result| result.1.stop).collect();
    let stop = observer.stop(best.energy, &stops, batches + usize::from(reads < wanted), budget);
    let updates = results.iter().map(|result| result.2).sum();
    let reads = results.into_iter().flat_map(|result| result.0).filter(|_| options.reads.is_some());
    SpinResult {
        best,
        reads: reads.map(|read| read.spins).collect(),
        pool,
        stop,
        updates,
        kernel: Some(setup.kernel.name()),
    }
}

/// Under a time limit, about how long the host takes over each of a device's reads. There can be so
/// many that this outlasts the annealing.
fn scoring_seconds(setup: &AnnealSetup<'_>) -> f64 {
    let Some(threads) = setup.scorers.filter(|_| setup.observer.run.deadline.is_some()) else { return 0.0 };
    let time_one = |_| {
        let began = Instant::now();
        std::hint::black_box(ScoredSpins::polished(setup.network, setup.probe.minimum.spins.clone()));
        began.elapsed().as_secs_f64()
    };
    // A read is also unpacked, expanded and scored again.
    2.0 * (0..2).map(time_one).fold(f64::INFINITY, f64::min) / threads as f64
}

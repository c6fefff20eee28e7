//! Finds the best state of a network.

mod batch;
mod candidate;
mod controller;
mod merge;
mod one_hot;
mod options;
mod plain;
mod plan;
mod probe;
mod reduce;
mod resample;
mod search;
mod setup;
mod top;

use candidate::Candidate;
pub(crate) use merge::merge_answers;
pub use options::{Device, Method, Solution, SolveOptions};
use reduce::{Reduction, reduce};
use setup::{Findings, Setup};
use top::Pool;

use crate::exact::lowest_states;
use crate::kernel::Backend;
use crate::machine::Journal;
use crate::network::Contraction;
use crate::run::{Run, map_in_order, threads_for};
use crate::{Answer, Hooks, Network, Result, Stop, View};

/// Watches a search of the spins that are left after clamping and reduction.
type Watch<'a> = crate::run::Watch<'a, Vec<i8>>;

/// Networks that reduce to this many spins are enumerated.
const LARGEST_ENUMERATED: usize = 28;
/// A cautious figure, for judging whether an enumeration fits a time budget.
const STATES_PER_SECOND: f64 = 2e8;
/// Enumeration sums plainly, so it proves nothing once some terms are this many times the others.
const WIDEST_PROVED_RANGE: f64 = 1e12;

/// Searches for the state with the best objective.
///
/// ```
/// use boltzkit::{Network, SolveOptions, Stop, solve};
///
/// let ring = Network::max_cut(5, (0..5).map(|i| (i, (i + 1) % 5, 1.0)))?;
/// let solution = solve(&ring, &SolveOptions::default())?;
/// assert_eq!((solution.best.objective, solution.stop), (4.0, Stop::Proved));
/// # Ok::<(), boltzkit::Error>(())
/// ```
pub fn solve(network: &Network, options: &SolveOptions) -> Result<Solution> {
    solve_with(network, options, &Hooks::default())
}

/// Like [`solve`], with ways to watch the run and to cancel it.
pub fn solve_with(network: &Network, options: &SolveOptions, hooks: &Hooks<'_>) -> Result<Solution> {
    solve_anywhere(None, network, options, hooks)
}

/// Like [`solve_with`], with the sweeps made by `backend`.
pub fn solve_on(
    backend: &dyn Backend,
    network: &Network,
    options: &SolveOptions,
    hooks: &Hooks<'_>,
) -> Result<Solution> {
    solve_anywhere(Some(backend), network, options, hooks)
}

fn solve_anywhere(
    backend: Option<&dyn Backend>,
    network: &Network,
    options: &SolveOptions,
    hooks: &Hooks<'_>,
) -> Result<Solution> {
    let mut run = Run::begin(options.run, options.budget.time, hooks)?;
    options.check(network)?;
    options.check_device(backend.is_some())?;
    let is_plain = options.method != Method::Auto
        || options.reads.is_some()
        || options.budget.sweeps == Some(0)
        || options.schedule.is_prescribed();
    // A device takes one batch of reads at a time, so the threads only score them.
    let threads = run.threads;
    run.threads = if backend.is_some() && is_plain { 1 } else { threads };
    let wants_several = options.top.is_some_and(|top| top > 1);
    let mut clamps = options.clamps.clone();
    if wants_several && network.view() == View::MaxCut && clamps.is_empty() && !network.is_empty() {
        // Holding one node leaves one of each cut's two mirror images.
        clamps.push((0, options.start.as_ref().map_or(0, |start| start[0])));
    }
    let contraction = Contraction::clamping(network, &clamps)?;
    let clamped_start =
        options.start.as_ref().map(|start| contraction.expand(&contraction.project(start), network.values()));
    let spins = contraction.apply(network);
    // Reduction would lose the states after the best.
    let (spins, reduction) = match is_plain || wants_several {
        true => (spins, Reduction::default()),
        false => reduce(spins, &|| run.halted().is_some()),
    };
    let score =
        |state: Vec<i8>| Answer { objective: network.sense().apply(network.energy_of(&state)), state };
    let to_answer = |spins: &[i8]| score(contraction.expand(&reduction.expand(spins), network.values()));
    let by_merit = |a: &Answer, b: &Answer| {
        let [a, b] = [a, b].map(|answer| network.sense().apply(answer.objective));
        a.total_cmp(&b)
    };
    let clamped_start = clamped_start.map(score);
    // A checkpoint may replace the start's file while the replicas are still hot.
    let best_so_far = |spins: &[i8]| {
        clamped_start.iter().cloned().fold(to_answer(spins), |a, b| std::cmp::min_by(a, b, by_merit))
    };
    let save = hooks.checkpoint.map(|save| move |spins: &Vec<i8>| save(&best_so_far(spins)));
    let watch = Watch::new(&run, network.sense(), options.budget.target, save.as_ref().map(|save| save as _));
    let starts: Vec<_> = options
        .start
        .iter()
        .chain(&options.starts)
        .map(|start| reduction.project(contraction.project(start)))
        .collect();
    let journal = Journal::new(network, &clamps, options.steps.unwrap_or(0));

    let (findings, (schedule, gaussian, failure)) =
        match (!is_plain).then(|| enumerate(&spins, options, &run)).flatten() {
            Some(findings) => (findings, (None, None, None)),
            None => {
                let setup = Setup::new(&spins, options, &watch, &starts, &journal, backend, threads)?;
                let findings = if is_plain { plain::anneal_reads(&setup) } else { search::search(&setup) };
                (findings, (Some(setup.schedule), setup.gaussian, setup.kernel.failure()))
            }
        };
    let Findings { best, reads, pool, stop, updates, kernel } = findings;
    let stop = if failure.is_some() { Stop::Failed } else { stop };
    let top = pool.with_neighbours(&spins, &|| stop == Stop::Proved || run.halted().is_some());
    let mut top: Vec<Answer> = top.iter().map(|member| to_answer(&member.spins)).collect();
    top.sort_by(by_merit);
    let expand = |index: usize| Some(contraction.expand(&reads[index], network.values()));
    let states = map_in_order(threads_for(reads.len() * network.len(), threads), reads.len(), expand);
    drop(reads);
    let objectives = network.energies_of(&states, threads).into_iter().map(|e| network.sense().apply(e));
    let reads: Vec<_> =
        objectives.zip(states).map(|(objective, state)| Answer { objective, state }).collect();
    let searched = to_answer(&best.spins);
    let contenders = reads.iter().chain(top.first()).chain(&clamped_start);
    let best = contenders
        .fold(&searched, |best, other| std::cmp::min_by(best, other, |a, b| by_merit(a, b)))
        .clone();
    let (steps, outputs) = journal.take();
    Ok(Solution {
        best,
        reads,
        top,
        stop,
        seconds: run.seconds(),
        seed: run.seed.value(),
        updates,
        schedule,
        kernel,
        device: backend.map(Backend::name),
        failure,
        trace: watch.monitor.take_trace(),
        steps,
        gaussian,
        outputs,
    })
}

/// Whether the terms are near enough in size for an enumeration's sums to be trusted.
fn is_provable(spins: &Network) -> bool {
    let terms = spins.links().map(|link| link.2).chain(spins.thresholds().iter().copied());
    let mut sizes: Vec<f64> = terms.map(f64::abs).filter(|&size| size > 0.0).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    sizes.last().is_none_or(|largest| *largest <= WIDEST_PROVED_RANGE * sizes[sizes.len() / 4])
}

/// The proved best states, if the network is small enough and the time allows.
fn enumerate(spins: &Network, options: &SolveOptions, run: &Run<'_>) -> Option<Findings> {
    if spins.len() > LARGEST_ENUMERATED {
        return None;
    }
    let seconds = f64::from(1u32 << spins.len()) / STATES_PER_SECOND;
    if !is_provable(spins) || seconds > run.seconds_left().max(1e-4) {
        return None;
    }
    let states = lowest_states(spins, options.top.unwrap_or(1), &|| run.halted().is_some())?;
    let best = Candidate::polished(spins, states.first()?.clone());
    let mut pool = Pool::new(options.top.unwrap_or(0));
    states.into_iter().for_each(|state| pool.offer(Candidate::new(spins, state)));
    Some(Findings { best, reads: Vec::new(), pool, stop: Stop::Proved, updates: 0, kernel: None })
}

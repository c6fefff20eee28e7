//! Finds the best state of a network.

mod batch;
mod candidate;
mod controller;
mod merge;
mod one_hot;
mod options;
mod pair_flips;
mod plain;
mod plan;
mod presolve;
mod probe;
mod reduce;
mod refine;
mod search;
mod setup;
mod top;
mod unused;

pub(crate) use merge::merge_answers;
pub use options::{Device, Method, Solution, SolveOptions};
use presolve::{Presolved, presolve};
use setup::{Findings, Setup};

use crate::kernel::Backend;
use crate::machine::Journal;
use crate::network::Contraction;
use crate::run::{Run, map_in_order, threads_for};
use crate::{Answer, Hooks, Network, Result, Stop, View};

/// Watches a search of the spins that are left after clamping and reduction.
type Watch<'a> = crate::run::Watch<'a, Vec<i8>>;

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
    if let Some(units) = unused::searched_units(network, options) {
        let solve = |part: &Network, options: &SolveOptions, hooks: &Hooks<'_>| {
            let mut options = options.clone();
            options.budget.time = options.budget.time.map(|_| run.seconds_left());
            solve_anywhere(backend, part, &options, hooks)
        };
        let solution = unused::solve_part(network, &units, options, hooks, solve)?;
        return Ok(Solution { seconds: run.seconds(), ..solution });
    }
    network.require_memory_to_search(run.threads)?;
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
    let Presolved { spins: layered, reduction, proved } =
        presolve(network, &clamps, &contraction, options, is_plain, &run);
    let spins = &layered.total;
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
    let shift = |state: &Vec<i8>| network.sense().apply(to_answer(state).objective) - spins.energy_of(state);
    let watch = if network.is_wide() { watch.shifted_by(&shift) } else { watch };
    let starts: Vec<_> = options
        .start
        .iter()
        .chain(&options.starts)
        .map(|start| reduction.project(contraction.project(start)))
        .collect();
    let journal = Journal::new(network, &clamps, options.steps.unwrap_or(0));

    let proved = proved.map(|states| Findings::proved(spins, states, options.top));
    let abandoned = || Findings::abandoned(spins, options, &run);
    let (findings, (schedule, gaussian, failure)) = match proved.or_else(abandoned) {
        Some(findings) => (findings, (None, None, None)),
        None => {
            let setup = Setup::new(spins, options, &watch, &starts, &journal, backend, threads)?;
            let search = || if is_plain { plain::anneal_reads(&setup) } else { search::search(&setup) };
            let findings = abandoned().unwrap_or_else(search);
            (findings, (Some(setup.schedule), setup.gaussian, setup.kernel.failure()))
        }
    };
    let Findings { best, reads, pool, stop, updates, kernel } = findings;
    let stop = if failure.is_some() { Stop::Failed } else { stop };
    let top = pool.with_neighbours(spins, &|| run.halted().is_some());
    let mut top: Vec<Answer> = top.iter().map(|member| to_answer(member)).collect();
    top.sort_by(by_merit);
    let expand = |index: usize| Some(contraction.expand(&reads[index], network.values()));
    let states = map_in_order(threads_for(reads.len() * network.len(), threads), reads.len(), expand);
    drop(reads);
    let objectives = network.energies_of(&states, threads).into_iter().map(|e| network.sense().apply(e));
    let reads: Vec<_> =
        objectives.zip(states).map(|(objective, state)| Answer { objective, state }).collect();
    let refines = network.is_wide() && !is_plain && options.top.is_none() && stop != Stop::Proved;
    let best =
        if refines { refine::refine(&layered, best.spins, run.seed.child(4), &run) } else { best.spins };
    let searched = to_answer(&best);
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

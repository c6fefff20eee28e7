//! Finds the best state of a network.

mod batch;
mod beginning;
mod candidate;
mod conflicts;
mod controller;
mod elimination;
mod elites;
mod locality;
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
mod rounds;
mod setup;
mod strategy;
mod top;
mod unused;

pub(crate) use candidate::polished;
pub(crate) use merge::merge_answers;
pub use options::{Device, Method, NetworkDetails, Solution, SolveOptions};
pub(crate) use presolve::LARGEST_ENUMERATED;
use presolve::{Presolved, presolve};
use setup::{AnnealSetup, SpinResult};

use crate::kernel::Backend;
use crate::machine::MachineRecord;
use crate::network::Contraction;
use crate::run::{map_in_order, threads_for};
use crate::search::{Model, Search};
use crate::{Answer, Network, Result, Stop, View};

/// Watches a search of the spins that are left after clamping and reduction.
type SearchObserver<'a> = crate::run::SearchObserver<'a, Vec<i8>>;

/// Searches the network as it is written.
pub(crate) fn search_on(backend: Option<&dyn Backend>, search: &Search<'_, Network>) -> Result<Solution> {
    let Search { model: network, options, run, hooks, .. } = *search;
    options.check_device(backend.is_some())?;
    if let Some(units) = unused::searched_units(network, options) {
        return unused::solve_part(search, &units, |part| search_on(backend, part));
    }
    network.require_memory_to_search(run.threads)?;
    let is_plain = options.is_plain();
    // A device takes one batch of reads at a time, so the threads only score them.
    let run = run.on_threads(if backend.is_some() && is_plain { 1 } else { run.threads });
    let wants_several = options.top.is_some_and(|top| top > 1);
    let mut clamps = options.clamps.clone();
    if wants_several && network.view() == View::MaxCut && clamps.is_empty() && !network.is_empty() {
        // Holding one node leaves one of each cut's two mirror images.
        clamps.push((0, options.start.as_ref().map_or(0, |start| start[0])));
    }
    let contraction = Contraction::clamping(network, &clamps)?;
    let Presolved { spins: layered, reduction, proved, conflicts } =
        presolve(network, &clamps, &contraction, options, is_plain, &run);
    let spins = &layered.total;
    let score =
        |state: Vec<i8>| Answer { objective: network.sense().apply(network.energy_of(&state)), state };
    let to_state = |spins: &[i8]| {
        let state = contraction.expand(spins, network.values());
        conflicts.iter().fold(state, |state, conflicts| conflicts.repair(network, state))
    };
    let to_answer = |spins: &[i8]| score(to_state(&reduction.expand(spins)));
    let by_merit = |a: &Answer, b: &Answer| network.compare(search.sense, a, b);
    // A checkpoint may replace the start's file while the replicas are still hot.
    let best_so_far = |spins: &[i8]| {
        search.start.into_iter().cloned().fold(to_answer(spins), |a, b| std::cmp::min_by(a, b, by_merit))
    };
    let save = hooks.checkpoint.map(|save| move |spins: &Vec<i8>| save(&best_so_far(spins)));
    let observer = SearchObserver::new(
        &run,
        network.sense(),
        options.budget.target,
        save.as_ref().map(|save| save as _),
    );
    let shift = |state: &Vec<i8>| network.sense().apply(to_answer(state).objective) - spins.energy_of(state);
    let observer = if network.is_wide() { observer.shifted_by(&shift) } else { observer };
    let starts: Vec<_> = options
        .start
        .iter()
        .chain(&options.starts)
        .map(|start| reduction.project(contraction.project(start)))
        .collect();
    let machine_record = MachineRecord::new(network, &clamps, options.steps.unwrap_or(0));

    let proved = proved.map(|states| SpinResult::proved(spins, states, options.top));
    let abandoned = || SpinResult::abandoned(spins, options, &run);
    let mut details = NetworkDetails { device: backend.map(Backend::name), ..NetworkDetails::default() };
    let (found, schedule, failure) = match proved.or_else(abandoned) {
        Some(found) => (found, None, None),
        None => {
            let setup = AnnealSetup::new(spins, search, &observer, &starts, &machine_record, backend)?;
            let anneal = if is_plain { plain::anneal_reads } else { rounds::search_in_rounds };
            let found = abandoned().unwrap_or_else(|| anneal(&setup));
            details.gaussian = setup.gaussian;
            (found, Some(setup.schedule), setup.kernel.failure())
        }
    };
    let SpinResult { best, reads, pool, stop, updates, kernel } = found;
    let (stop, threads) = (if failure.is_some() { Stop::Failed } else { stop }, search.run.threads);
    let top = pool.with_neighbours(spins, &|| run.halted().is_some());
    let mut top: Vec<Answer> = top.iter().map(|member| to_answer(member)).collect();
    top.sort_by(by_merit);
    let expand = |index: usize| Some(to_state(&reads[index]));
    let states = map_in_order(threads_for(reads.len() * network.len(), threads), reads.len(), expand);
    drop(reads);
    let objectives = network.energies_of(&states, threads).into_iter().map(|e| network.sense().apply(e));
    let reads: Vec<_> =
        objectives.zip(states).map(|(objective, state)| Answer { objective, state }).collect();
    let refines = network.is_wide() && !is_plain && options.top.is_none() && stop != Stop::Proved;
    let best =
        if refines { refine::refine(&layered, best.spins, run.seed.child(4), &run) } else { best.spins };
    let searched = to_answer(&best);
    let best =
        reads.iter().chain(top.first()).fold(&searched, |a, b| std::cmp::min_by(a, b, |a, b| by_merit(a, b)));
    let result = search.bare_result(best.clone(), stop);
    (details.kernel, (details.steps, details.outputs)) = (kernel, machine_record.take());
    Ok(Solution {
        reads,
        top,
        failure,
        updates,
        schedule,
        trace: observer.monitor.take_trace(),
        details,
        ..result
    })
}

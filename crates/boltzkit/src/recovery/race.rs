//! Shares a run between a QUBO and the constrained model that was recovered from it.

use super::RecoveredModel;
use crate::search::{Model, Search, combine};
use crate::solve::{polished, search_on};
use crate::{Answer, Budget, Network, Result, Solution, Stop, constrained};

/// Under a time limit, each form first has this share of it, up to these seconds.
const PILOT_SHARE: f64 = 0.05;
const LONGEST_PILOT: f64 = 0.1;
/// Without one, the QUBO first has these sweeps, and the recovered model its whole budget.
const PILOT_SWEEPS: u64 = 20;

/// Tries both forms, and gives the rest of the run to the one that did better.
pub(crate) fn search_both(search: &Search<'_, Network>, recovered: &RecoveredModel) -> Result<Solution> {
    let Search { model: network, options, sense, run, .. } = *search;
    if options.clamps.iter().any(|clamp| recovered.is_slack(clamp.0)) {
        return search_on(None, search);
    }
    let as_written = |budget| {
        search.within(budget).delegate(network, options.clone(), Answer::clone, |own| search_on(None, own))
    };
    let whole = options.budget;
    let pilot =
        whole.time.filter(|_| whole.sweeps.is_none()).map(|time| LONGEST_PILOT.min(PILOT_SHARE * time));
    let (first, second) = match pilot {
        Some(_) => (Budget { time: pilot, ..whole }, Budget { time: pilot, ..whole }),
        None => (
            Budget {
                sweeps: whole.sweeps.or(Some(PILOT_SWEEPS)),
                time: whole.time.map(|time| time / 2.0),
                ..whole
            },
            whole,
        ),
    };
    let is_over =
        |part: &Solution| matches!(part.stop, Stop::Proved | Stop::Target) || run.halted().is_some();

    let (mut parts, mut leads) = (vec![as_written(first)?], false);
    if !is_over(&parts[0]) {
        let (found, is_exhausted) = search_recovered(search, recovered, second)?;
        leads = !network.is_better(sense, &parts[0].best, &found.best);
        let goes_on = !is_over(&found) && whole.sweeps.is_none();
        parts.push(found);
        if goes_on && (is_exhausted || !leads) {
            parts.push(as_written(whole)?);
        } else if goes_on && pilot.is_some() {
            parts.push(search_recovered(search, recovered, whole)?.0);
        }
    }
    let stop = parts[parts.len() - 1].stop;
    let stop = if matches!(stop, Stop::Proved | Stop::Target) { stop } else { run.halted().unwrap_or(stop) };
    // Of equal answers the first is kept, and that should be the one with the longest trace.
    parts.reverse();
    let mut solution = combine(network, options, parts, |_| None).expect("the QUBO has been searched");
    // A form that lost may rest on a chance likeness to constraints, so it is not reported.
    (solution.stop, solution.details.recovered) = (stop, leads.then(|| recovered.summary.clone()));
    Ok(solution)
}

/// The result in terms of the network, and whether the recovered model has no more to give.
fn search_recovered(
    search: &Search<'_, Network>,
    recovered: &RecoveredModel,
    budget: Budget,
) -> Result<(Solution, bool)> {
    let Search { model: network, options, sense, .. } = *search;
    let own = constrained::Options {
        top: options.top,
        clamps: options.clamps.iter().map(|&(unit, value)| (unit, i64::from(value > 0))).collect(),
        start: search.start.map(|start| recovered.point_of(&start.state)),
        ..constrained::Options::default()
    };
    let answer = |found: &constrained::Answer| recovered.answer(network, &found.values);
    let no_worse = |found: &constrained::Answer| {
        search
            .start
            .into_iter()
            .cloned()
            .fold(answer(found), |a, b| std::cmp::min_by(a, b, |a, b| network.compare(sense, a, b)))
    };
    let found =
        search.within(budget).delegate(&recovered.model, own, no_worse, |own| recovered.model.search(own))?;
    let mut solution: Solution = found.map(|found| answer(&found));
    // Where a penalty is too small to be a constraint, the QUBO has better states nearby.
    if options.clamps.is_empty() && options.top.is_none() {
        let lower = network.evaluate(&polished(network, solution.best.state.clone()))?;
        solution.best = std::cmp::min_by(solution.best, lower, |a, b| network.compare(sense, a, b));
    }
    solution.details.kernel = Some("constrained moves".into());
    // Neither a proof nor a target holds for the QUBO until it is checked there.
    let is_reached = search.observer(budget.target).is_reached(search.energy(&solution.best));
    let is_exhausted = !is_reached && matches!(solution.stop, Stop::Proved | Stop::Target);
    solution.stop = match solution.stop {
        _ if is_reached => Stop::Target,
        _ if is_exhausted => Stop::Schedule,
        stop => stop,
    };
    Ok((solution, is_exhausted))
}

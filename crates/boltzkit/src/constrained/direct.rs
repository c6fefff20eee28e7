//! The models that need no walk: the tiny ones, and those that are networks.

use std::ops::RangeInclusive;

use super::{Answer, Model, Options, Solution};
use crate::run::Run;
use crate::{Hooks, NetworkBuilder, Result, RunOptions, SolveOptions, Stop, View};

/// Every point is tried if that reads no more terms than this.
const MOST_ENUMERATED_TERMS: f64 = 4e6;
/// What it costs to try a point at all, in terms.
const TERMS_PER_POINT: usize = 20;

/// The best of all points within `bounds`, if there are few enough.
pub(super) fn enumerate(
    model: &Model,
    bounds: &[RangeInclusive<i64>],
    options: &Options,
    run: &Run<'_>,
) -> Option<Solution> {
    let points: f64 = bounds.iter().map(|bounds| (bounds.end() - bounds.start() + 1) as f64).product();
    let terms = points * (model.size() + bounds.len() + TERMS_PER_POINT) as f64;
    if points > 1.0 && (terms > MOST_ENUMERATED_TERMS || options.asks_for_anneal()) {
        return None;
    }
    let mut point: Vec<i64> = bounds.iter().map(|bounds| *bounds.start()).collect();
    let mut best = model.answer(point.clone());
    while let Some(digit) = point.iter().zip(bounds).position(|(value, bounds)| value < bounds.end()) {
        point[digit] += 1;
        point[..digit].iter_mut().zip(bounds).for_each(|(value, bounds)| *value = *bounds.start());
        let answer = model.answer(point.clone());
        if model.is_better(&answer, &best) {
            best = answer;
        }
    }
    Some(Solution::direct(best, Stop::Proved, options, run))
}

pub(super) fn is_network(model: &Model) -> bool {
    model.rows.is_empty() && model.bounds.iter().all(|bounds| *bounds.start() >= 0 && *bounds.end() <= 1)
}

/// Solves a model of binary variables and no rows as a QUBO.
pub(super) fn as_network(
    model: &Model,
    options: &Options,
    run: &Run<'_>,
    hooks: &Hooks<'_, Answer>,
) -> Result<Solution> {
    let mut builder = NetworkBuilder::new(View::Qubo, model.bounds.len())?;
    builder.sense(model.sense);
    for constant in model.objective.constants() {
        builder.add_constant(constant)?;
    }
    let linear = model.objective.linear.iter().map(|&(i, factor)| (i, i, factor));
    for (i, j, factor) in linear.chain(model.objective.quadratic.iter().copied()) {
        builder.add(i, j, factor)?;
    }
    let network = builder.build();
    let fixed = model.bounds.iter().enumerate().filter(|(_, bounds)| bounds.start() == bounds.end());
    let options = SolveOptions {
        reads: options.reads,
        budget: crate::Budget { time: options.budget.time.map(|_| run.seconds_left()), ..options.budget },
        schedule: options.schedule.clone(),
        run: RunOptions { seed: Some(run.seed.value()), ..options.run },
        start: options.start.as_ref().map(|start| start.iter().map(|&value| value as i8).collect()),
        clamps: fixed.map(|(index, bounds)| (index, *bounds.start() as i8)).collect(),
        ..SolveOptions::default()
    };
    let answer =
        |found: &crate::Answer| model.answer(found.state.iter().map(|&value| value.into()).collect());
    let save = hooks.checkpoint.map(|save| move |found: &crate::Answer| save(&answer(found)));
    let checkpoint = save.as_ref().map(|save| save as _);
    let hooks = hooks.with_checkpoint(checkpoint);
    let crate::Solution { best, reads, stop, seed, updates, schedule, trace, .. } =
        crate::solve_with(&network, &options, &hooks)?;
    let (best, reads) = (answer(&best), reads.iter().map(answer).collect());
    Ok(Solution { best, reads, stop, seconds: run.seconds(), seed, moves: updates, schedule, trace })
}

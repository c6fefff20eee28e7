//! Leaves out the variables that no term mentions, so that they cost a search neither time nor memory.

use rand::RngExt;

use crate::search::Search;
use crate::{Answer, Network, Result, Seed, Solution, SolveOptions};

/// In a smaller model, unused variables cost next to nothing.
const SMALLEST_TRIMMED: usize = 100_000;
/// So many unused variables stay in, which gives `top` all the equally good answers that it can ask for.
const SPARE: usize = 24;

/// The variables to search, in order, if they are at most half of a large model's.
pub(super) fn searched_units(network: &Network, options: &SolveOptions) -> Option<Vec<usize>> {
    if network.len() < SMALLEST_TRIMMED {
        return None;
    }
    let mut clamped: Vec<usize> = options.clamps.iter().map(|clamp| clamp.0).collect();
    clamped.sort_unstable();
    let mut spare = options.top.map_or(0, |top| SPARE.min(top.next_power_of_two().ilog2() as usize + 1));
    let is_searched = |&unit: &usize| {
        let is_needed = network.is_used(unit) || clamped.binary_search(&unit).is_ok();
        is_needed || spare.checked_sub(1).inspect(|&left| spare = left).is_some()
    };
    let units: Vec<usize> = (0..network.len()).filter(is_searched).take(network.len() / 2).collect();
    (units.len() < network.len() / 2).then_some(units)
}

/// Has `solve` search the `units` alone, and restates what it finds for the whole model.
pub(super) fn solve_part(
    search: &Search<'_, Network>,
    units: &[usize],
    solve: impl FnOnce(&Search<'_, Network>) -> Result<Solution>,
) -> Result<Solution> {
    let Search { model: network, options, .. } = *search;
    let part_of = |state: &Vec<i8>| units.iter().map(|&unit| state[unit]).collect();
    let place = |&(unit, value): &(usize, i8)| (units.partition_point(|&other| other < unit), value);
    let part_options = SolveOptions {
        clamps: options.clamps.iter().map(place).collect(),
        start: options.start.as_ref().map(part_of),
        starts: options.starts.iter().map(part_of).collect(),
        ..options.clone()
    };
    let widened = |part: &Answer, mut state: Vec<i8>| {
        units.iter().zip(&part.state).for_each(|(&unit, &value)| state[unit] = value);
        Answer { objective: part.objective, state }
    };
    let resting =
        || options.start.clone().unwrap_or_else(|| vec![network.values().value(false); network.len()]);
    let (part, saved) = (network.restricted_to(units), |part: &Answer| widened(part, resting()));
    let mut solution = search.delegate(&part, part_options, saved, solve)?;
    // A read's unused variables are as an anneal leaves them: random, unless it made no sweep.
    let mut stream = Seed::new(solution.seed).child(5).stream();
    let is_unswept = solution.updates == 0;
    for (index, read) in solution.reads.iter_mut().enumerate() {
        let start = options.starts.get(index).or(options.start.as_ref()).filter(|_| is_unswept);
        let random = || (0..network.len()).map(|_| network.values().value(stream.random())).collect();
        *read = widened(read, start.cloned().unwrap_or_else(random));
    }
    solution.top.iter_mut().for_each(|answer| *answer = widened(answer, resting()));
    let same_read = solution.reads.iter().find(|read| part_of(&read.state) == solution.best.state);
    solution.best = same_read.cloned().unwrap_or_else(|| widened(&solution.best, resting()));
    Ok(solution)
}

//! Finds a problem's temperatures from what its moves cost near a local minimum.

use super::lookout::Lookout;
use super::{AnnealOptions, Problem};
use crate::Schedule;
use crate::run::Run;

const DESCENT_SWEEPS: u64 = 20;
const SAMPLED_MOVES: u64 = 1000;
/// The share of a time budget that probing may take.
const TIME_SHARE: f64 = 0.1;
/// The run begins where this share of the uphill moves is accepted.
const HOT_ACCEPTANCE: f64 = 0.2;
/// It ends this many times below the cheapest moves but a few.
const COLD_RATIO: f64 = 8.0;

pub(super) fn schedule<P: Problem>(
    problem: &P,
    options: &AnnealOptions<P::State>,
    run: &Run<'_>,
) -> Schedule {
    let mut random = run.seed.child(0).stream();
    let mut state = options.start.clone().unwrap_or_else(|| problem.random_state(&mut random));
    let descent = DESCENT_SWEEPS.saturating_mul(problem.sweep_len());
    let seconds = options.budget.time.map_or(f64::INFINITY, |seconds| seconds * TIME_SHARE);
    // The last uphill moves that were seen, which are those nearest the minimum.
    let mut costs = std::collections::VecDeque::new();
    let is_needed = options.schedule.needs_probe() && options.budget.sweeps != Some(0);
    let is_over = || run.is_cancelled() || run.seconds() > seconds;
    let (mut lookout, mut is_lost) = (Lookout::new(), is_needed && !problem.cost(&state).is_finite());
    for _ in (0..descent.saturating_add(SAMPLED_MOVES)).take_while(|_| is_needed) {
        if lookout.tick().is_some() && is_over() {
            break;
        }
        let change = problem.propose(&state, &mut random);
        let delta = problem.delta(&state, &change);
        if delta <= 0.0 || (is_lost && delta.is_nan()) {
            problem.apply(&mut state, change);
            is_lost = is_lost && !problem.cost(&state).is_finite();
        } else if delta.is_finite() {
            costs.push_front(delta);
            costs.truncate(SAMPLED_MOVES as usize);
        }
    }
    let (hot, cold) = temperatures(costs.into());
    // A rule gets as much time again. It leaves out the states that there was no time to draw.
    let is_over = || run.is_cancelled() || run.seconds() > 2.0 * seconds;
    let random_cost = || if is_over() { f64::NAN } else { problem.cost(&problem.random_state(&mut random)) };
    options.schedule.resolve(if options.start.is_some() { hot / 2.0 } else { hot }, cold, random_cost)
}

/// The first and last temperatures that suit uphill moves of these `costs`.
pub(crate) fn temperatures(mut costs: Vec<f64>) -> (f64, f64) {
    costs.sort_unstable_by(f64::total_cmp);
    let Some(&median) = costs.get(costs.len() / 2) else { return (1.0, 1.0) };
    // A cost that is only a rounding error says nothing of the barriers.
    costs.retain(|&cost| cost > median * 1e-9);
    let cold = costs[costs.len() / 200] / COLD_RATIO;
    let accepted = |temperature: f64| costs.iter().map(|cost| libm::exp(-cost / temperature)).sum::<f64>();
    let mut hot = median;
    while hot > cold && accepted(hot) > HOT_ACCEPTANCE * costs.len() as f64 {
        hot *= 0.8;
    }
    (hot, cold)
}

//! Answers for a large model whose time is too short to prepare a search.

use super::descent::PlainState;
use super::model::ClauseWeight;
use super::terms::{Form, Literal};
use super::walk::ClauseWalk;
use super::working_model::WorkingModel;
use super::{Answer, Polynomial, Solution};
use crate::Stop;
use crate::run::CYCLES_PER_SECOND;
use crate::search::Search;

/// A model of up to this size is prepared in a few hundredths of a second, whatever the time.
const LARGEST_ALWAYS_PREPARED: usize = 500_000;
/// For each variable, term and literal: the nominal cycles of making the working model and descending once.
const RESTATING_CYCLES: f64 = 170.0;
/// Beside making the working model: the times that it takes to begin the walk on clauses, and the anneal.
const WALK_RATIO: f64 = 1.5;
const ANNEAL_RATIO: f64 = 3.0;

/// The answer of a vote, if there is no time for the working model.
pub(super) fn without_restating(search: &Search<'_, Polynomial>, held: &[Option<bool>]) -> Option<Solution> {
    let model = search.model;
    let stop = stop_within(search, model.size() as f64 * RESTATING_CYCLES / CYCLES_PER_SECOND)?;
    let bits = Vec::from_iter(vote(model).into_iter().zip(held).map(|(bit, held)| held.unwrap_or(bit)));
    Some(result(search, model.answer(&bits), stop))
}

/// The answer of a descent from the vote, if there is no time for the kernels.
pub(super) fn without_kernels(
    search: &Search<'_, Polynomial>,
    working: &WorkingModel<'_>,
) -> Option<Solution> {
    let run = search.run;
    let walks_first = working.has_hard_clauses() && ClauseWalk::suits(search, working);
    let ratio = if walks_first { WALK_RATIO } else { ANNEAL_RATIO };
    let stop = stop_within(search, ratio * run.seconds())?;
    let mut bits = working.project(&Vec::from_iter(vote(search.model).into_iter().map(i8::from)));
    if run.halted().is_none() {
        let (mut state, mut pass_seconds) = (PlainState::new(working, &working.strict_weights, bits), 0.0);
        while run.seconds_left() > pass_seconds && !run.is_cancelled() {
            let began = run.seconds();
            if !state.flip_each_that_gains() {
                break;
            }
            pass_seconds = run.seconds() - began;
        }
        bits = state.bits;
    }
    Some(result(search, working.answer(&bits), run.halted().unwrap_or(stop)))
}

/// Whether there is time to prepare only one of the two searches of clauses.
pub(super) fn has_time_for_only_one(search: &Search<'_, Polynomial>) -> bool {
    stop_within(search, 2.0 * (WALK_RATIO + ANNEAL_RATIO) * search.run.seconds()).is_some()
}

/// Why the search of a large model would have to stop within these `seconds`.
fn stop_within(search: &Search<'_, Polynomial>, seconds: f64) -> Option<Stop> {
    let stop = search.run.halted().or((search.run.seconds_left() < seconds).then_some(Stop::Time));
    stop.filter(|_| search.model.size() > LARGEST_ALWAYS_PREPARED)
}

fn result(search: &Search<'_, Polynomial>, best: Answer, stop: Stop) -> Solution {
    let top = Vec::from_iter((search.options.top.is_some() && best.broken_hard == 0).then(|| best.clone()));
    Solution { top, ..search.result(best, stop) }
}

/// Gives each variable the value that costs less among random values of the others (Jeroslow and Wang, 1990).
fn vote(model: &Polynomial) -> Vec<bool> {
    // What it costs to be on rather than off: in hard clauses, and in the objective.
    let mut costs = vec![[0.0; 2]; model.len()];
    let mut add = |literals: &[Literal], rank: usize, weight: f64| {
        let share = weight / (1u64 << literals.len().min(63)) as f64;
        for literal in literals {
            costs[literal.variable()][rank] += if literal.is_on() { share } else { -share };
        }
    };
    for term in model.products.iter() {
        match (term.form, term.literals.len()) {
            (Form::Conjunction, _) => add(term.literals, 1, model.sense.apply(term.weight)),
            (Form::Parity, 1) => add(term.literals, 1, -2.0 * model.sense.apply(term.weight)),
            (Form::Parity, _) => {}
        }
    }
    for clause in model.clauses.iter() {
        match clause.weight {
            ClauseWeight::Hard => add(clause.literals, 0, 1.0),
            ClauseWeight::Soft(weight) => add(clause.literals, 1, model.sense.apply(weight as f64)),
        }
    }
    costs.into_iter().map(|cost| cost < [0.0; 2]).collect()
}

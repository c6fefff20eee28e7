//! Finds the bounds that linear rows imply for variables that have none.

use std::collections::VecDeque;

use super::Row;
use super::model::TOLERANCE;
use crate::limits;
use crate::sum::Sum;

/// Rows that feed one another are read again, up to this many times over on average.
const MOST_PASSES: usize = 50;

pub(super) fn is_open(bound: f64) -> bool {
    bound.abs() > limits::INTEGER
}

/// Narrows each variable that has an open bound. No feasible point is lost.
pub(super) fn close(bounds: &mut [(f64, f64)], rows: &[Row]) {
    let was_open: Vec<bool> = bounds.iter().map(|&(low, high)| is_open(low) || is_open(high)).collect();
    if !was_open.contains(&true) {
        return;
    }
    let (mut rows_of, mut pending) = (vec![Vec::new(); bounds.len()], VecDeque::new());
    let (mut is_pending, mut allowance) = (vec![false; rows.len()], 0);
    for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.expression.quadratic.is_empty()) {
        for &(variable, _) in row.expression.linear.iter().filter(|term| was_open[term.0]) {
            rows_of[variable].push(index);
            if !std::mem::replace(&mut is_pending[index], true) {
                pending.push_back(index);
                allowance += MOST_PASSES * row.expression.len();
            }
        }
    }
    while let Some(index) = pending.pop_front().filter(|_| allowance > 0) {
        let row = &rows[index];
        (is_pending[index], allowance) = (false, allowance.saturating_sub(row.expression.len()));
        for (sign, limit) in [(1.0, row.high), (-1.0, -row.low)].into_iter().filter(|side| side.1.is_finite())
        {
            for variable in narrow(bounds, &was_open, row, sign, limit) {
                let waking =
                    rows_of[variable].iter().filter(|&&row| !std::mem::replace(&mut is_pending[row], true));
                pending.extend(waking);
            }
        }
    }
}

/// Applies `sign · expression ≤ limit`, and returns the variables that it narrowed.
fn narrow(bounds: &mut [(f64, f64)], was_open: &[bool], row: &Row, sign: f64, limit: f64) -> Vec<usize> {
    let terms = || row.expression.linear.iter().map(|&(variable, factor)| (variable, sign * factor));
    let least_of = |(variable, factor): (usize, f64)| {
        let bound = if factor > 0.0 { bounds[variable].0 } else { bounds[variable].1 };
        (!is_open(bound)).then_some(factor * bound)
    };
    let leasts: Vec<Option<f64>> = terms().map(least_of).collect();
    let open = leasts.iter().filter(|least| least.is_none()).count();
    let room = limit - sign * row.expression.constant - Sum::of(leasts.iter().flatten().copied());
    let size = leasts.iter().flatten().fold(limit.abs().max(room.abs()), |size, least| size.max(least.abs()));
    let room = room + if row.is_whole { 0.0 } else { 2.0 * TOLERANCE * size };
    let mut narrowed = Vec::new();
    for ((variable, factor), least) in terms().zip(leasts) {
        if was_open[variable] && open == usize::from(least.is_none()) {
            let (bound, (low, high)) = ((room + least.unwrap_or(0.0)) / factor, bounds[variable]);
            // Bounds never cross: the search then finds the row broken, and names it.
            bounds[variable] = if factor > 0.0 {
                (low, bound.floor().clamp(low, high))
            } else {
                (bound.ceil().clamp(low, high), high)
            };
            narrowed.extend((bounds[variable] != (low, high)).then_some(variable));
        }
    }
    narrowed
}

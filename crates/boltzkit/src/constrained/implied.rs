//! Finds the bounds that linear rows imply for variables that have none, by bound propagation
//! (Savelsbergh, 1994).

use super::Row;
use super::precision::{TOLERANCE, whole_range};
use crate::limits;
use crate::sum::ExactSum;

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
    let (mut rows_of, mut pending) = (vec![Vec::new(); bounds.len()], Vec::new());
    let (mut is_pending, mut allowance) = (vec![false; rows.len()], 0);
    for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.expression.is_linear()) {
        for &(variable, _) in row.expression.linear.iter().filter(|term| was_open[term.0]) {
            rows_of[variable].push(index);
            if !std::mem::replace(&mut is_pending[index], true) {
                pending.push(index);
                allowance += MOST_PASSES * row.expression.len();
            }
        }
    }
    // Rows are read in rounds, so that a variable in many rows wakes them once for all its changes.
    while !pending.is_empty() && allowance > 0 {
        let mut narrowed = Vec::new();
        for index in pending.drain(..) {
            let row = &rows[index];
            (is_pending[index], allowance) = (false, allowance.saturating_sub(row.expression.len()));
            let (low, high) = if row.is_whole { whole_range(row.low, row.high) } else { (row.low, row.high) };
            for (sign, limit) in [(1.0, high), (-1.0, -low)].into_iter().filter(|side| side.1.is_finite()) {
                narrowed.extend(narrow(bounds, &was_open, row, sign, limit));
            }
        }
        narrowed.sort_unstable();
        narrowed.dedup();
        for &row in narrowed.iter().flat_map(|&variable| &rows_of[variable]) {
            match std::mem::replace(&mut is_pending[row], true) {
                true => allowance = allowance.saturating_sub(1),
                false => pending.push(row),
            }
        }
    }
}

/// Applies `sign · expression ≤ limit`, and returns the variables that it narrowed.
fn narrow(bounds: &mut [(f64, f64)], was_open: &[bool], row: &Row, sign: f64, limit: f64) -> Vec<usize> {
    let terms = || row.expression.linear.iter().map(|&(variable, factor)| (variable, sign * factor));
    // The value at which a term is least, unless that bound is open.
    let corner_of = |(variable, factor): (usize, f64)| {
        Some(if factor > 0.0 { bounds[variable].0 } else { bounds[variable].1 }).filter(|&at| !is_open(at))
    };
    let corners: Vec<Option<f64>> = terms().map(corner_of).collect();
    let open = corners.iter().filter(|corner| corner.is_none()).count();
    let (mut room, mut size) = (ExactSum::default(), 0.0);
    for number in row.expression.constants().map(|constant| -sign * constant).chain([limit]) {
        room.add(number);
        size += number.abs();
    }
    for ((_, factor), corner) in terms().zip(&corners) {
        room.add_product(-factor, corner.unwrap_or(0.0));
        size += (factor * corner.unwrap_or(0.0)).abs();
    }
    let tolerance = if row.is_whole { 0.0 } else { 2.0 * TOLERANCE };
    room.add(tolerance * size);
    let mut narrowed = Vec::new();
    for ((variable, factor), corner) in terms().zip(corners) {
        if was_open[variable] && open == usize::from(corner.is_none()) {
            let mut most = room.clone();
            most.add_product(factor, corner.unwrap_or(0.0));
            // The quotient is rounded outwards.
            let most = most.value() + (tolerance + 2.0 * f64::EPSILON) * most.value().abs();
            let (bound, (low, high)) = (most / factor, bounds[variable]);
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

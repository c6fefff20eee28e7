//! The cheapest assignment of a few facilities, by trying them all.

use super::{Answer, Layout};

/// Up to this many facilities, every assignment is tried.
pub(super) const MOST_FACILITIES: usize = 8;
/// A plain sum of that many products is off by less than this share of their magnitudes.
const ROUNDING: f64 = (MOST_FACILITIES * MOST_FACILITIES) as f64 * f64::EPSILON;

pub(super) fn cheapest(layout: &Layout) -> Answer {
    let mut order = Vec::from_iter(0..layout.len());
    let mut best = (f64::INFINITY, order.clone());
    let scaled = layout.scaled_against_underflow();
    for_each_permutation(&mut order, 0, &mut |order| {
        let products = scaled.factors(order).map(|(flow, distance)| flow * distance);
        let (cost, size) = products.fold((0.0, 0.0), |(cost, size), term| (cost + term, size + term.abs()));
        // Floats settle most comparisons, and exact arithmetic the rest.
        if cost - ROUNDING * size <= best.0 && scaled.is_exactly_cheaper(order, &best.1) {
            best = (cost + ROUNDING * size, order.to_vec());
        }
    });
    Answer { objective: layout.cost_of(&best.1), order: best.1 }
}

/// Visits every arrangement of `order[fixed..]`.
fn for_each_permutation(order: &mut [usize], fixed: usize, visit: &mut impl FnMut(&[usize])) {
    if fixed == order.len() {
        visit(order);
    }
    for next in fixed..order.len() {
        order.swap(fixed, next);
        for_each_permutation(order, fixed + 1, visit);
        order.swap(fixed, next);
    }
}

//! The nearest-neighbour tour: always go on to the nearest city that has not been visited.
//!
//! It needs no set-up, so it is the tour that even the shortest run must match.

use super::Answer;
use super::cities::{Cities, Distances, Route};
use super::kd_tree::{KdTree, Unvisited};

/// A walk looks at `is_cancelled` after this many cities. One on a matrix is always shorter.
const STEPS_BETWEEN_CHECKS: usize = 1 << 14;

/// The walk from the route's first city, or else from the lowest-numbered one. Ties go to the lower
/// number too. A route with only its end fixed is also walked backward. Gives `None` if cancelled.
pub(super) fn tour(cities: &Cities, is_cancelled: &dyn Fn() -> bool) -> Option<Answer> {
    let Route { first, last, .. } = cities.route();
    let origin = first.unwrap_or(usize::from(last == Some(0)));
    let mut orders = vec![walk(cities, origin, last, |from, to| cities.distance(from, to), is_cancelled)?];
    if let (None, Some(last)) = (first, last) {
        orders.push(walk(cities, last, None, |from, to| cities.distance(to, from), is_cancelled)?);
        orders[1].reverse();
    }
    Some(cities.shortest_of(orders.into_iter().map(|order| cities.answer(order))))
}

fn walk(
    cities: &Cities,
    origin: usize,
    end: Option<usize>,
    distance: impl Fn(usize, usize) -> f64,
    is_cancelled: &dyn Fn() -> bool,
) -> Option<Vec<usize>> {
    let mut others: Vec<usize> =
        (0..cities.len()).filter(|&city| city != origin && Some(city) != end).collect();
    let mut take_nearest: Box<dyn FnMut(usize) -> Option<usize>> = match &cities.distances {
        Distances::Points { metric, points, .. } => {
            let items = others.into_iter().map(|city| (points[city], city as u32)).collect();
            let mut unvisited = Unvisited::new(KdTree::new(items, is_cancelled), *metric);
            if cities.len() > KdTree::ALWAYS_FINISHED && is_cancelled() {
                return None;
            }
            Box::new(move |from| unvisited.take_nearest(&points[from]).map(|city| city as usize))
        }
        _ => Box::new(move |from| {
            let legs = others.iter().map(|&to| distance(from, to)).enumerate();
            let (at, _) = legs.reduce(|best, leg| if leg.1 < best.1 { leg } else { best })?;
            Some(others.remove(at))
        }),
    };
    let mut order = vec![origin];
    while let Some(city) = take_nearest(order[order.len() - 1]) {
        order.push(city);
        if order.len() % STEPS_BETWEEN_CHECKS == 0 && is_cancelled() {
            return None;
        }
    }
    order.extend(end);
    Some(order)
}

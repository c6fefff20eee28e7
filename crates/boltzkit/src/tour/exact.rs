//! The shortest tour through a few stops, by Held and Karp's dynamic programme.

use super::graph::Graph;

/// This many stops take a few milliseconds.
pub(super) const MOST_STOPS: usize = 16;

pub(super) fn shortest(graph: &Graph<'_>) -> Vec<usize> {
    let home = graph.stops() - 1;
    let legs: Vec<Vec<f64>> = (0..=home as u32)
        .map(|from| (0..=home as u32).map(|to| if from == to { 0.0 } else { graph.leg(from, to) }).collect())
        .collect();
    // The shortest way from home through a set of stops, for each of them as the last.
    let mut ways = vec![f64::INFINITY; home << home];
    let best_before = |ways: &[f64], set: usize, stop: usize| {
        let sets = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
        let members = sets.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize);
        let through = members.map(|last| (ways[set * home + last] + legs[last][stop], last));
        through.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((legs[home][stop], home))
    };
    for set in 1..1usize << home {
        for stop in (0..home).filter(|stop| set >> stop & 1 == 1) {
            ways[set * home + stop] = best_before(&ways, set ^ 1 << stop, stop).0;
        }
    }
    let (mut stops, mut set, mut stop) = (vec![home as u32], (1usize << home) - 1, home);
    while set != 0 {
        stop = best_before(&ways, set, stop).1;
        set ^= 1 << stop;
        stops.push(stop as u32);
    }
    stops.reverse();
    graph.order_of_stops(stops)
}

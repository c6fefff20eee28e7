//! The shortest tour through a few stops, by the dynamic programme of Held and Karp (1962).
//!
//! Lengths are added as whole numbers, so a huge distance hides no small one.

use std::ops::Add;

use super::graph::TourGraph;

/// This many stops take a few milliseconds.
pub(super) const MOST_STOPS: usize = 16;
/// A sum over that many legs is at most this many bits longer than the longest of them.
const SUM_BITS: i32 = 5;

/// The order of the cities, and whether it is proved shortest.
pub(super) fn shortest(graph: &TourGraph<'_>) -> (Vec<usize>, bool) {
    let may_gain_by_return = graph.places() < graph.cities.len()
        && graph.cities.metric().is_some_and(|metric| metric.is_rounded());
    match may_gain_by_return.then(|| with_returns(graph)).flatten() {
        Some(order) => (order, true),
        None => (graph.order_of_stops(with_one_visit_each(graph)), !may_gain_by_return),
    }
}

fn with_one_visit_each(graph: &TourGraph<'_>) -> Vec<u32> {
    let stops = 0..graph.stops() as u32;
    let pairs = || stops.clone().flat_map(|from| stops.clone().map(move |to| (from, to)));
    let leg = |(from, to)| if from == to { 0.0 } else { graph.leg(from, to) };
    let terms: Vec<_> =
        pairs().map(leg).map(|leg| leg.is_finite().then(|| odd_times_power_of_two(leg))).collect();
    let nonzero = || terms.iter().flatten().filter(|term| term.0 != 0);
    let unit = nonzero().map(|term| term.1).min().unwrap_or(0);
    let top = nonzero().map(|term| term.1 + term.0.ilog2() as i32 + 1).max().unwrap_or(0);
    // A leg that the route's ends forbid is longer than any tour without one.
    let shifted = terms.iter().map(|term| term.unwrap_or((1, top + SUM_BITS)));
    let legs: Vec<_> = shifted.map(|(odd, power)| (odd, (power - unit).max(0) as usize)).collect();
    let cycle = match top - unit + 2 * SUM_BITS {
        ..=64 => BigUint::<1>::held_karp(&legs),
        65..=128 => BigUint::<2>::held_karp(&legs),
        129..=256 => BigUint::<4>::held_karp(&legs),
        257..=512 => BigUint::<8>::held_karp(&legs),
        // From the least float to `limits::COEFFICIENT`.
        _ => BigUint::<23>::held_karp(&legs),
    };
    cycle.into_iter().map(|stop| stop as u32).collect()
}

/// Rounding can make the way through a third point shorter than the direct one. So where several
/// cities share a point, the shortest tour may come to it more than once.
///
/// The tour over shortest ways through such points is a lower bound. It is attained unless it comes
/// to a point more often than there are cities. Those cities are then made stops of their own, and
/// the search is repeated. Gives `None` if that makes too many stops.
fn with_returns(graph: &TourGraph<'_>) -> Option<Vec<usize>> {
    const FORBIDDEN: u64 = 1 << 59;
    let cities = graph.cities;
    // TSPLIB's `GEO` puts even one point at distance 1 from itself. Every leg has that in it.
    let least = cities.metric()?.distance(&[0.0; 3], &[0.0; 3]) as u64;
    let leg = |from: u32, to: u32| match graph.leg(from, to) {
        _ if from == to => 0,
        length => (length as u64).saturating_sub(least).min(FORBIDDEN),
    };
    let members = |stop: usize| if stop < graph.places() { graph.cities_of(stop) } else { &[] };
    let mut stops: Vec<(u32, &[u32])> = (0..graph.stops()).map(|stop| (stop as u32, members(stop))).collect();
    while stops.len() <= MOST_STOPS {
        let count = stops.len();
        let pairs = || (0..count).flat_map(|from| (0..count).map(move |to| (from, to)));
        let mut legs: Vec<u64> = pairs().map(|(from, to)| leg(stops[from].0, stops[to].0)).collect();
        let mut next: Vec<usize> = pairs().map(|pair| pair.1).collect();
        // Floyd and Warshall's shortest paths.
        for via in (0..count).filter(|&via| stops[via].1.len() > 1) {
            for (from, to) in pairs() {
                let (at, first_half) = (from * count + to, from * count + via);
                if legs[first_half] + legs[via * count + to] < legs[at] {
                    (legs[at], next[at]) = (legs[first_half] + legs[via * count + to], next[first_half]);
                }
            }
        }
        let (mut walk, mut here) = (Vec::new(), count - 1);
        for goal in held_karp(&legs) {
            while walk.is_empty() || here != goal {
                here = next[here * count + goal];
                walk.push(here);
            }
        }
        let visits = |stop: usize| walk.iter().filter(|&&visited| visited == stop).count();
        let Some(overused) = (0..count).find(|&stop| visits(stop) > stops[stop].1.len().max(1)) else {
            let mut order = Vec::with_capacity(cities.len());
            for (at, &stop) in walk.iter().enumerate() {
                let left = &mut stops[stop].1;
                let taken = if walk[at + 1..].contains(&stop) { 1 } else { left.len() };
                order.extend(left.split_off(..taken)?.iter().map(|&city| city as usize));
            }
            return Some(order);
        };
        let (stop, members) = stops[overused];
        stops.splice(overused..=overused, members.chunks(1).map(|city| (stop, city)));
    }
    None
}

/// The shortest cycle for a square matrix of `legs`. It ends with the last stop.
fn held_karp<Length: Copy + Ord + Add<Output = Length>>(legs: &[Length]) -> Vec<usize> {
    let count = legs.len().isqrt();
    let home = count - 1;
    // The shortest way from home through a set of stops, for each of them as the last.
    let mut ways = vec![legs[0]; home << home];
    let best_before = |ways: &[Length], set: usize, stop: usize| {
        let sets = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
        let members = sets.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize);
        let through = members.map(|last| (ways[set * home + last] + legs[last * count + stop], last));
        through.min_by_key(|way| way.0).unwrap_or((legs[home * count + stop], home))
    };
    for set in 1..1usize << home {
        for stop in (0..home).filter(|stop| set >> stop & 1 == 1) {
            ways[set * home + stop] = best_before(&ways, set ^ 1 << stop, stop).0;
        }
    }
    let (mut cycle, mut set, mut stop) = (vec![home], (1usize << home) - 1, home);
    while set != 0 {
        stop = best_before(&ways, set, stop).1;
        set ^= 1 << stop;
        cycle.push(stop);
    }
    cycle.reverse();
    cycle
}

/// The odd factor and the exponent of a finite number that is not negative. Zero has the factor 0.
fn odd_times_power_of_two(value: f64) -> (u64, i32) {
    let (fraction, exponent) = libm::frexp(value);
    let digits = (fraction * (1u64 << f64::MANTISSA_DIGITS) as f64) as u64;
    let zeros = digits.trailing_zeros() % u64::BITS;
    (digits >> zeros, exponent - f64::MANTISSA_DIGITS as i32 + zeros as i32)
}

/// A whole number of `N` words, the highest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BigUint<const N: usize>([u64; N]);

impl<const N: usize> BigUint<N> {
    /// Each of `legs` is a number, and the bits by which to shift it.
    fn held_karp(legs: &[(u64, usize)]) -> Vec<usize> {
        let widen = |&(digits, shift): &(u64, usize)| {
            let (mut words, moved) = ([0; N], u128::from(digits) << (shift % 64));
            let halves = [moved as u64, (moved >> 64) as u64];
            words.iter_mut().rev().skip(shift / 64).zip(halves).for_each(|(word, half)| *word = half);
            Self(words)
        };
        held_karp(&Vec::from_iter(legs.iter().map(widen)))
    }
}

impl<const N: usize> Add for BigUint<N> {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        let mut carry = false;
        for (word, addend) in self.0.iter_mut().zip(other.0).rev() {
            (*word, carry) = word.carrying_add(addend, carry);
        }
        self
    }
}

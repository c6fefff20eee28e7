//! A network of roads, and the shortest ways through it (Dijkstra, 1959).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The roads that leave each town: where each leads, and its length.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Roads(Vec<Vec<(usize, f64)>>);

impl Roads {
    /// A road runs both ways, unless the other direction is given too. Of repeats, the shortest counts.
    pub fn new(towns: usize, mut roads: Vec<(usize, usize, f64)>) -> Self {
        roads.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2)));
        roads.dedup_by_key(|road| (road.0, road.1));
        let mut leaving = vec![Vec::new(); towns];
        for &(from, to, length) in roads.iter().filter(|road| road.0 != road.1 && road.2.is_finite()) {
            leaving[from].push((to, length));
            if roads.binary_search_by_key(&(to, from), |road| (road.0, road.1)).is_err() {
                leaving[to].push((from, length));
            }
        }
        leaving.iter_mut().for_each(|roads| roads.sort_unstable_by_key(|road| road.0));
        Self(leaving)
    }

    /// The length of the shortest way between each two towns, row by row. It is infinite where there is none.
    pub fn distances(&self) -> Vec<f64> {
        let towns = self.0.len();
        let mut values = Vec::with_capacity(towns * towns);
        (0..towns).for_each(|from| values.extend(self.search(from, None).0));
        // The same lengths, added in the opposite order, may round differently.
        if self.is_symmetric() {
            (0..towns).for_each(|i| (0..i).for_each(|j| values[i * towns + j] = values[j * towns + i]));
        }
        values
    }

    fn is_symmetric(&self) -> bool {
        let has_return = |from: usize, &(to, length): &(usize, f64)| {
            self.0[to].binary_search_by_key(&from, |road| road.0).is_ok_and(|at| self.0[to][at].1 == length)
        };
        self.0.iter().enumerate().all(|(from, roads)| roads.iter().all(|road| has_return(from, road)))
    }

    /// The towns on the shortest way from one to another, without those two.
    pub fn between(&self, from: usize, to: usize) -> Vec<usize> {
        let previous = self.search(from, Some(to)).1;
        let back = std::iter::successors(Some(previous[to]), |&town| Some(previous[town]));
        let mut towns = Vec::from_iter(back.take_while(|&town| town != from));
        towns.reverse();
        towns
    }

    /// Each town's distance from `from`, and the town before it on the way. The search ends at `goal`.
    fn search(&self, from: usize, goal: Option<usize>) -> (Vec<f64>, Vec<usize>) {
        let (mut distances, mut previous) = (vec![f64::INFINITY; self.0.len()], vec![from; self.0.len()]);
        distances[from] = 0.0;
        // Numbers that are not negative have the order of their bits.
        let mut queue = BinaryHeap::from([Reverse((0, from))]);
        while let Some(Reverse((bits, town))) = queue.pop().filter(|next| Some(next.0.1) != goal) {
            let distance = f64::from_bits(bits);
            if distance > distances[town] {
                continue;
            }
            for &(next, length) in &self.0[town] {
                if distance + length < distances[next] {
                    (distances[next], previous[next]) = (distance + length, town);
                    queue.push(Reverse((distances[next].to_bits(), next)));
                }
            }
        }
        (distances, previous)
    }
}

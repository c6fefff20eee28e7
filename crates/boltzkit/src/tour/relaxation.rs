//! The assignment relaxation of an asymmetric tour: each stop gets a successor, in any number of cycles.
//!
//! Where the two directions have little in common, that is nearly a tour. Its cycles are patched
//! into one (Karp, 1979). Its dual values give reduced costs, which rank all tours as the distances
//! do, and tell far better which edges a short tour needs.

use super::graph::{NONE, TourGraph};

/// Distances of 10⁹ times the shortest leg would take its digits with them if they were subtracted.
const WIDEST_DUALS: f64 = 1e9;
/// A hard matrix takes cubic time, so the search ends after it has read the matrix this many times.
const MOST_PASSES: usize = 100;

impl TourGraph<'_> {
    /// Solves the assignment relaxation, if direction matters. It may go on until `is_late`, and the
    /// patching of its cycles until `is_over`.
    pub fn relax(&mut self, is_late: &dyn Fn() -> bool, is_over: &dyn Fn() -> bool) {
        if self.is_directed && !is_late() {
            let relaxation = AssignmentRelaxation::solve(self, is_late);
            let patched = relaxation.patched(is_over).map(|stops| self.nodes_of(stops.into_iter()));
            (self.duals, self.patched) = (relaxation.duals(), patched);
        }
    }
}

struct AssignmentRelaxation<'a> {
    graph: &'a TourGraph<'a>,
    /// The dual values for leaving each stop, and for entering it. No leg is shorter than their sum.
    duals: [Vec<f64>; 2],
    successors: Vec<u32>,
    predecessors: Vec<u32>,
}

impl<'a> AssignmentRelaxation<'a> {
    /// Solves it by shortest augmenting paths (Jonker and Volgenant, 1987). Once `is_over`, the
    /// remaining stops take the nearest successor that is free.
    fn solve(graph: &'a TourGraph<'a>, is_over: &dyn Fn() -> bool) -> Self {
        let count = graph.stops();
        let (duals, unset) = ([vec![0.0; count], vec![f64::INFINITY; count]], vec![NONE; count]);
        let mut relaxation = Self { graph, duals, successors: unset.clone(), predecessors: unset };
        relaxation.reduce_columns();
        let (mut rows_left, mut legs) = (MOST_PASSES * count, Vec::new());
        for stop in 0..count {
            if relaxation.successors[stop] == NONE && rows_left > 0 && !is_over() {
                rows_left = rows_left.saturating_sub(relaxation.augment(stop));
            }
        }
        for from in 0..count {
            if relaxation.successors[from] == NONE {
                graph.legs_from(from as u32, &mut legs);
                let free = (0..count).filter(|&to| relaxation.predecessors[to] == NONE);
                let to = free.min_by(|&a, &b| legs[a].total_cmp(&legs[b])).expect("one is free for each");
                relaxation.assign(from, to);
            }
        }
        relaxation
    }

    fn assign(&mut self, from: usize, to: usize) {
        (self.successors[from], self.predecessors[to]) = (to as u32, from as u32);
    }

    /// Gives each stop its nearest predecessor, unless another has taken that.
    fn reduce_columns(&mut self) {
        let (mut nearest, mut legs) = (vec![0; self.successors.len()], Vec::new());
        for from in 0..nearest.len() {
            self.graph.legs_from(from as u32, &mut legs);
            for ((least, nearest), &leg) in self.duals[1].iter_mut().zip(&mut nearest).zip(&legs) {
                if leg < *least {
                    (*least, *nearest) = (leg, from);
                }
            }
        }
        for (to, from) in nearest.into_iter().enumerate() {
            if self.successors[from] == NONE {
                self.assign(from, to);
            }
        }
    }

    /// Finds `origin` a successor by Dijkstra's search over reduced costs. Returns the rows that it read.
    fn augment(&mut self, origin: usize) -> usize {
        let count = self.successors.len();
        let (mut reach, mut reached_from) = (vec![f64::INFINITY; count], vec![origin; count]);
        let (mut open, mut settled, mut legs) = (Vec::from_iter(0..count), Vec::new(), Vec::new());
        let (mut from, mut length) = (origin, 0.0);
        let mut end = loop {
            self.graph.legs_from(from as u32, &mut legs);
            let (offset, mut nearest, mut least) = (length - self.duals[0][from], 0, f64::INFINITY);
            for (at, &to) in open.iter().enumerate() {
                let through = offset + legs[to] - self.duals[1][to];
                if through < reach[to] {
                    (reach[to], reached_from[to]) = (through, from);
                }
                if reach[to] <= least && (reach[to] < least || self.predecessors[to] == NONE) {
                    (nearest, least) = (at, reach[to]);
                }
            }
            let to = open.swap_remove(nearest);
            length = least;
            if self.predecessors[to] == NONE {
                break to;
            }
            settled.push(to);
            from = self.predecessors[to] as usize;
        };
        self.duals[0][origin] += length;
        for &to in &settled {
            self.duals[0][self.predecessors[to] as usize] += length - reach[to];
            self.duals[1][to] -= length - reach[to];
        }
        while end != NONE as usize {
            let (from, next) = (reached_from[end], self.successors[reached_from[end]]);
            self.assign(from, end);
            end = next as usize;
        }
        settled.len() + 1
    }

    fn leg(&self, from: u32, to: u32) -> f64 {
        if from == to { 0.0 } else { self.graph.leg(from, to) }
    }

    /// The stops of one tour. Each cycle, longest first, exchanges two successors with the tour so far.
    fn patched(&self, is_over: &dyn Fn() -> bool) -> Option<Vec<u32>> {
        let cycle_from = |next: &[u32], origin: u32| -> Vec<u32> {
            std::iter::successors(Some(origin), |&stop| {
                Some(next[stop as usize]).filter(|&stop| stop != origin)
            })
            .collect()
        };
        let mut next = self.successors.clone();
        let (mut cycles, mut is_seen) = (Vec::new(), vec![false; next.len()]);
        for origin in 0..next.len() {
            if !is_seen[origin] {
                let cycle = cycle_from(&next, origin as u32);
                cycle.iter().for_each(|&stop| is_seen[stop as usize] = true);
                cycles.push(cycle);
            }
        }
        cycles.sort_by_key(Vec::len);
        let mut joined = cycles.pop()?;
        let mut lengths = Vec::from_iter((0..).zip(&next).map(|(from, &to)| self.leg(from, to)));
        while let Some(cycle) = cycles.pop() {
            let mut best = (f64::INFINITY, 0, 0);
            for &a in &cycle {
                if is_over() {
                    return None;
                }
                for &b in &joined {
                    let (i, j) = (a as usize, b as usize);
                    if self.graph.is_fixed_leg(a, next[i]) || self.graph.is_fixed_leg(b, next[j]) {
                        continue;
                    }
                    let change = self.leg(a, next[j]) + self.leg(b, next[i]) - lengths[i] - lengths[j];
                    if change < best.0 {
                        best = (change, i, j);
                    }
                }
            }
            next.swap(best.1, best.2);
            [best.1, best.2].into_iter().for_each(|stop| lengths[stop] = self.leg(stop as u32, next[stop]));
            joined.extend(cycle);
        }
        Some(cycle_from(&next, 0))
    }

    /// The dual values for leaving and for entering each stop, unless they are too large to subtract.
    fn duals(self) -> Option<[Vec<f64>; 2]> {
        let legs = (0..).zip(&self.successors).map(|(from, &to)| self.leg(from, to));
        let shortest = legs.filter(|&leg| leg > 0.0).fold(f64::INFINITY, f64::min);
        let are_precise = self.duals.iter().flatten().all(|dual| dual.abs() < WIDEST_DUALS * shortest);
        are_precise.then_some(self.duals)
    }
}

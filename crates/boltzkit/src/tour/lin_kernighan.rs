//! Lin–Kernighan moves, built as chains of 3-opt steps, and the kicks that lead out of their optima.
//!
//! The names follow Lin and Kernighan (1973). A step takes out the edges t1–t2, t3–t4 and t5–t6,
//! puts in t2–t3 and t4–t5, and closes the tour with t6–t1. It takes in 2-opt, Or-opt and the
//! exchange of two subpaths. If it does not gain, the next step takes out t6–t1 again.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ops::RangeInclusive;

use rand::RngExt;

use super::candidates::Candidates;
use super::graph::{FIXED, Node, TourGraph};
use super::two_level_list::{FORWARD, Subpath, TwoLevelList};
use crate::Stream;
use crate::sum::ExactSum;

/// The most steps in one move.
const DEPTH: usize = 12;
/// The steps of the random walks that lead from one edge of a kick to the others.
const WALK_LENGTHS: RangeInclusive<u32> = 3..=30;
/// A gain below this share of the sums that gave it is rounding, and could lead round in circles.
const ROUNDING: f64 = 1e-12;

pub(super) struct LinKernighan<'a> {
    graph: &'a TourGraph<'a>,
    candidates: &'a Candidates,
    pub tour: TwoLevelList,
    /// The nodes at which a move may have become possible: those whose don't-look bit is off.
    active: VecDeque<Node>,
    is_active: Vec<bool>,
    /// What takes back each reversal since the last [`keep`](Self::keep).
    undo_log: Vec<(Subpath, [f64; 2])>,
    /// The edges that this move has put in, which it may not take out again.
    added: Vec<[Node; 2]>,
    /// The largest sum behind the changes in length that were returned since the last kick began.
    pub magnitude: f64,
    /// The steps that have been priced so far, as a measure of work.
    pub steps_priced: Cell<u64>,
}

#[derive(Debug, Clone, Copy)]
enum Reconnection {
    /// Only t1 to t4 take part.
    Single,
    /// A 2-opt move, and another on its result.
    Nested,
    /// Two adjacent subpaths are each reversed in place.
    Both,
    /// Two adjacent subpaths change places.
    Exchange,
}

#[derive(Debug, Clone, Copy)]
struct ThreeOptStep {
    reconnection: Reconnection,
    /// t3 to t6.
    nodes: [Node; 4],
    /// What the move has taken out less what it has put in, before the closing edge.
    open: f64,
    /// The most that this has been in the move, which sets the size of its rounding.
    peak: f64,
    /// `open` less the closing edge, if that is a gain.
    gain: Option<f64>,
}

impl<'a> LinKernighan<'a> {
    pub fn new(graph: &'a TourGraph<'a>, candidates: &'a Candidates, cycle: &[Node]) -> Self {
        Self {
            graph,
            candidates,
            tour: TwoLevelList::new(cycle, |a, b| graph.cost(a, b)),
            active: VecDeque::new(),
            is_active: vec![false; cycle.len()],
            undo_log: Vec::new(),
            added: Vec::new(),
            magnitude: 0.0,
            steps_priced: Cell::new(0),
        }
    }

    /// Makes moves until none is left, and says whether it got that far before `is_over`.
    pub fn descend(&mut self, is_over: &dyn Fn() -> bool) -> bool {
        (0..self.graph.len() as Node).for_each(|node| self.activate(node));
        while !is_over() {
            let tried = (0..100).map_while(|_| self.improve_next()).count();
            self.keep();
            if tried == 0 {
                return true;
            }
        }
        false
    }

    fn activate(&mut self, node: Node) {
        if !std::mem::replace(&mut self.is_active[node as usize], true) {
            self.active.push_back(node);
        }
    }

    /// Looks for a move at the next active node, if there is one, and returns what it gained.
    pub fn improve_next(&mut self) -> Option<f64> {
        let t1 = self.active.pop_front()?;
        self.is_active[t1 as usize] = false;
        Some(self.tour.neighbours(t1).into_iter().find_map(|t2| self.improve(t1, t2)).unwrap_or(0.0))
    }

    pub fn keep(&mut self) {
        self.undo_log.clear();
    }

    /// Goes back to the tour of the last [`keep`](Self::keep).
    pub fn undo(&mut self) {
        self.undo_since(0);
    }

    /// The change in length since the last [`keep`](Self::keep), with no loss to rounding.
    pub fn exact_change(&self) -> f64 {
        let changes = self.undo_log.iter().flat_map(|&(Subpath { before, first, last, after }, replaced)| {
            let added = [self.graph.cost(before, first), self.graph.cost(last, after)];
            added.into_iter().chain(replaced.map(|cost| -cost))
        });
        // A fixed edge that one reversal makes, a later one takes out again.
        ExactSum::from_iter(changes.filter(|change| change.is_finite())).value()
    }

    fn undo_since(&mut self, mark: usize) {
        for (subpath, costs) in self.undo_log.drain(mark..).rev() {
            self.tour.reverse(subpath, costs);
        }
    }

    fn activate_since(&mut self, mark: usize) {
        for at in mark..self.undo_log.len() {
            let Subpath { before, first, last, after } = self.undo_log[at].0;
            [before, first, last, after].into_iter().for_each(|node| self.activate(node));
        }
    }

    fn reverse(&mut self, before: Node, first: Node, last: Node, after: Node) {
        if first != last && before != after {
            let costs = [self.graph.cost(before, last), self.graph.cost(first, after)];
            let replaced = self.tour.reverse(Subpath { before, first, last, after }, costs);
            self.undo_log.push((Subpath { before, first: last, last: first, after }, replaced));
        }
    }

    /// Makes a move that takes out t1–t2 and gains, or leaves the tour as it is.
    fn improve(&mut self, t1: Node, mut t2: Node) -> Option<f64> {
        let mut open = self.tour.edge(t1, self.tour.way_to(t1, t2)).1;
        let (mark, mut peak) = (self.undo_log.len(), open);
        self.added.clear();
        for depth in 1..=DEPTH {
            let step = self.best_step(t1, t2, open, peak);
            let Some(step) = step.filter(|step| depth < DEPTH || step.gain.is_some()) else { break };
            self.make(t1, t2, step);
            if step.gain.is_some() {
                self.activate_since(mark);
                self.magnitude = self.magnitude.max(step.peak).max(step.gain.unwrap_or(0.0));
                return step.gain;
            }
            let [t3, t4, t5, t6] = step.nodes;
            self.added.extend([[t2, t3], [t4, t5]]);
            (t2, open, peak) = (t6, step.open, step.peak);
        }
        self.undo_since(mark);
        None
    }

    fn make(&mut self, t1: Node, t2: Node, step: ThreeOptStep) {
        let [t3, t4, t5, t6] = step.nodes;
        match step.reconnection {
            Reconnection::Single => self.reverse(t1, t2, t4, t3),
            Reconnection::Nested => {
                self.reverse(t1, t2, t4, t3);
                self.reverse(t1, t4, t6, t5);
            }
            Reconnection::Both => {
                self.reverse(t1, t2, t6, t5);
                self.reverse(t2, t5, t3, t4);
            }
            Reconnection::Exchange => {
                self.reverse(t1, t2, t3, t4);
                self.reverse(t1, t3, t6, t5);
                self.reverse(t3, t5, t2, t4);
            }
        }
    }

    fn was_added(&self, a: Node, b: Node) -> bool {
        self.added.iter().any(|&edge| edge == [a, b] || edge == [b, a])
    }

    /// The first step that gains, or else the one that leaves the most to go on with.
    fn best_step(&self, t1: Node, t2: Node, open: f64, peak: f64) -> Option<ThreeOptStep> {
        let Self { tour, candidates, graph, .. } = self;
        let way = tour.way_to(t1, t2);
        let (mut best, mut most) = (None, 0.0);
        let affordable = |from: Node, open: f64| {
            let joined = tour.neighbours(from);
            let cheap = candidates.of(from).iter().take_while(move |near| near.cost < open);
            cheap
                .filter(move |near| !joined.contains(&near.node))
                .map(move |near| (near.node, open - near.cost))
        };
        for (t3, open) in affordable(t2, open) {
            for is_ahead in [false, true] {
                let (t4, cost) = tour.edge(t3, way ^ usize::from(!is_ahead));
                if cost == FIXED || self.was_added(t3, t4) {
                    continue;
                }
                let open = open + cost;
                let peak = peak.max(open);
                let closed = |end, open: f64| {
                    Some(open - graph.cost(end, t1)).filter(|&gain| gain > ROUNDING * peak.max(open))
                };
                if !is_ahead && let Some(gain) = closed(t4, open) {
                    return Some(ThreeOptStep {
                        reconnection: Reconnection::Single,
                        nodes: [t3, t4, t4, t4],
                        open,
                        peak,
                        gain: Some(gain),
                    });
                }
                for (t5, open) in affordable(t4, open) {
                    self.steps_priced.update(|count| count + 1);
                    let is_within = tour.is_between(t2, t5, t3, way);
                    let choices: &[_] = match is_ahead {
                        false => &[(Reconnection::Nested, way ^ usize::from(!is_within))],
                        true if is_within => &[(Reconnection::Both, way ^ 1), (Reconnection::Exchange, way)],
                        true => continue,
                    };
                    for &(reconnection, way) in choices {
                        let (t6, cost) = tour.edge(t5, way);
                        if cost == FIXED || t5 == t1 || t6 == t1 {
                            continue;
                        }
                        let open = open + cost;
                        let step = ThreeOptStep {
                            reconnection,
                            nodes: [t3, t4, t5, t6],
                            open,
                            peak: peak.max(open),
                            gain: closed(t6, open),
                        };
                        if step.gain.is_some() {
                            return Some(step);
                        }
                        let may_go_on = || candidates.of(t6).first().is_some_and(|near| near.cost < open);
                        if open > most && may_go_on() && !self.was_added(t5, t6) {
                            (best, most) = (Some(step), open);
                        }
                    }
                }
            }
        }
        best
    }

    /// Makes a double bridge between four edges near each other, which no one move takes back.
    /// Returns the change in length, unless it found no four such edges.
    pub fn kick(&mut self, random: &mut Stream) -> Option<f64> {
        let origin = random.random_range(0..self.is_active.len() as Node);
        let reach = random.random_range(WALK_LENGTHS);
        let mut cuts = [self.free_edge_from(origin); 4];
        for index in 1..4 {
            let mut tries =
                (0..8).map(|more| self.free_edge_from(self.random_walk(origin, reach + more, random)));
            cuts[index] = tries.find(|cut| !cuts[..index].contains(cut))?;
        }
        cuts.sort_unstable_by(|&a, &b| 0.cmp(&self.tour.lead(a, b)));
        let edges = cuts.map(|cut| self.tour.edge(cut, FORWARD));
        let ([a, b, c, d], [a2, b2, c2, d2]) = (cuts, edges.map(|edge| edge.0));
        let mark = self.undo_log.len();
        // a [a2 b] [b2 c] [c2 d] d2 becomes a [c2 d] [b2 c] [a2 b] d2.
        self.reverse(a, a2, d, d2);
        self.reverse(a, d, c2, c);
        self.reverse(d, c, b2, b);
        self.reverse(c, b, a2, d2);
        self.activate_since(mark);
        let added = [(a, c2), (d, b2), (c, a2), (b, d2)].map(|(from, to)| self.graph.cost(from, to));
        self.magnitude =
            added.iter().chain(edges.iter().map(|edge| &edge.1)).fold(0.0, |most, cost| cost.max(most));
        Some(added.iter().zip(edges).map(|(added, edge)| added - edge.1).sum())
    }

    /// The first node from `node` on whose forward edge is not fixed.
    fn free_edge_from(&self, mut node: Node) -> Node {
        while let (next, FIXED) = self.tour.edge(node, FORWARD) {
            node = next;
        }
        node
    }

    /// The end of a random walk over candidates and the tour's own edges.
    fn random_walk(&self, mut node: Node, steps: u32, random: &mut Stream) -> Node {
        for _ in 0..steps {
            let near = self.candidates.of(node);
            let choice = random.random_range(0..near.len() as u32 + 2) as usize;
            let next =
                near.get(choice).map_or_else(|| self.tour.neighbours(node)[choice & 1], |near| near.node);
            if !self.graph.is_dummy(next) {
                node = next;
            }
        }
        if self.graph.is_dummy(node) { random.random_range(0..self.is_active.len() as Node) } else { node }
    }
}

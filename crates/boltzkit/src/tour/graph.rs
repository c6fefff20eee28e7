//! Any route as one symmetric round trip, which is all that the search knows.
//!
//! Cities at one point are one stop. An open route gains a dummy stop, at distance 0 from all, that
//! closes it. Where direction matters, a stop is two nodes, an entry and an exit, with a fixed edge
//! between them (Jonker and Volgenant, 1983). A fixed end of the route has such an edge to the dummy.
//! A fixed edge costs −∞, so no move gains by taking one out.

use super::cities::{Cities, Distances, Route};
use super::kd_tree::KdTree;
pub(super) use super::kd_tree::NONE;
use super::metric::{Metric, Point};

pub(super) type Node = u32;

pub(super) const FIXED: f64 = f64::NEG_INFINITY;

pub(super) struct TourGraph<'a> {
    pub cities: &'a Cities,
    /// Each stop's point, unless the distances are a matrix.
    pub points: Vec<Point>,
    metric: Metric,
    matrix: &'a [f64],
    pub is_directed: bool,
    /// The cities of stop s are `members[starts[s]..starts[s + 1]]`.
    members: Vec<u32>,
    starts: Vec<u32>,
    dummy: u32,
    /// The stops that an open route begins and ends at.
    first: u32,
    last: u32,
    /// What [`cost`](Self::cost) takes off a leg for the stop that it leaves, and for the one that it
    /// enters. That changes the cost of every tour by the same amount.
    pub duals: Option<[Vec<f64>; 2]>,
    /// The cycle of nodes that was patched together from the assignment relaxation.
    pub patched: Option<Vec<Node>>,
}

impl<'a> TourGraph<'a> {
    /// Cities at one point become one stop only if there are more than `few` cities.
    pub fn new(cities: &'a Cities, few: usize, is_over: &dyn Fn() -> bool) -> Self {
        let Route { open, first, last } = cities.route();
        let count = cities.len() as u32;
        let mut graph = Self {
            cities,
            points: Vec::new(),
            metric: cities.metric().unwrap_or_default(),
            matrix: &[],
            is_directed: !cities.is_symmetric(),
            members: (0..count).collect(),
            starts: (0..=count).collect(),
            dummy: NONE,
            first: NONE,
            last: NONE,
            duals: None,
            patched: None,
        };
        match &cities.distances {
            Distances::Matrix { values, .. } => graph.matrix = values,
            Distances::Points { points, .. } => {
                let is_end = |city: u32| open && [first, last].contains(&Some(city as usize));
                graph.gather(points, |city| cities.len() <= few || is_end(city), is_over);
            }
        }
        if open {
            graph.dummy = graph.places() as u32;
            let stop_of = graph.stop_of_city();
            [graph.first, graph.last] = [first, last].map(|city| city.map_or(NONE, |city| stop_of[city]));
        }
        graph
    }

    /// Makes the stops, numbered so that near ones are near in memory.
    fn gather(&mut self, points: &[Point], stays_alone: impl Fn(u32) -> bool, is_over: &dyn Fn() -> bool) {
        let key = |city: u32| (points[city as usize].map(f64::to_bits), stays_alone(city).then_some(city));
        // Sorting by the first coordinate moves far less memory, and leaves few ties.
        let mut sorted: Vec<_> = self.members.drain(..).map(|city| (key(city).0[0], city)).collect();
        sorted.sort_unstable_by_key(|entry| entry.0);
        for ties in sorted.chunk_by_mut(|a, b| a.0 == b.0) {
            ties.sort_by_cached_key(|&(_, city)| (key(city), city));
        }
        let groups: Vec<_> = sorted.chunk_by(|a, b| a.0 == b.0 && key(a.1) == key(b.1)).collect();
        let items = groups.iter().map(|group| points[group[0].1 as usize]).zip(0..);
        let tree = KdTree::new(items.collect(), is_over);
        self.starts.truncate(1);
        for &(point, label) in tree.items() {
            let group = groups[label as usize];
            self.points.push(point);
            self.members.extend(group.iter().map(|member| member.1));
            self.starts.push(self.members.len() as u32);
        }
    }

    pub fn cities_of(&self, stop: usize) -> &[u32] {
        &self.members[self.starts[stop] as usize..self.starts[stop + 1] as usize]
    }

    fn stop_of_city(&self) -> Vec<u32> {
        let mut stops = vec![NONE; self.members.len()];
        for stop in 0..self.places() {
            self.cities_of(stop).iter().for_each(|&city| stops[city as usize] = stop as u32);
        }
        stops
    }

    /// The number of stops without the dummy, which comes after them.
    pub fn places(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn stops(&self) -> usize {
        self.places() + usize::from(self.dummy != NONE)
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.stops() << u32::from(self.is_directed)
    }

    pub fn stop_of(&self, node: Node) -> u32 {
        node >> u32::from(self.is_directed)
    }

    /// A stop's entry and exit, which are one node where direction does not matter.
    pub fn entry_and_exit(&self, stop: u32) -> [Node; 2] {
        if self.is_directed { [2 * stop, 2 * stop + 1] } else { [stop; 2] }
    }

    pub fn is_dummy(&self, node: Node) -> bool {
        self.stop_of(node) == self.dummy
    }

    /// Whether an edge leads from an exit to an entry, as every edge of a tour but a fixed one does.
    pub fn may_join(&self, a: Node, b: Node) -> bool {
        self.stop_of(a) != self.stop_of(b) && (!self.is_directed || (a ^ b) & 1 == 1)
    }

    /// The node of the dummy that `node` could be joined to, if the route has a free end there.
    pub fn dummy_neighbour(&self, node: Node) -> Option<Node> {
        let [entry, exit] = (self.dummy != NONE).then(|| self.entry_and_exit(self.dummy))?;
        let ways = [(entry, self.last), (exit, self.first)];
        ways.into_iter().find(|&(own, end)| end == NONE && self.may_join(node, own)).map(|way| way.0)
    }

    /// The edges that every tour has.
    pub fn fixed_edges(&self) -> impl Iterator<Item = [Node; 2]> {
        let inner =
            (0..self.stops() as u32).filter(|_| self.is_directed).map(|stop| self.entry_and_exit(stop));
        let ends = [(self.dummy, self.first), (self.last, self.dummy)].into_iter();
        let ends = ends.filter(|&(from, to)| from != NONE && to != NONE);
        inner.chain(ends.map(|(from, to)| [self.entry_and_exit(from)[1], self.entry_and_exit(to)[0]]))
    }

    #[inline(always)]
    pub fn cost(&self, a: Node, b: Node) -> f64 {
        let (from, to) = match self.is_directed {
            false => (a, b),
            true if a / 2 == b / 2 => return FIXED,
            true if a & 1 == 1 => (a / 2, b / 2),
            true => (b / 2, a / 2),
        };
        let distance = if from != self.dummy && to != self.dummy {
            self.distance(from, to)
        } else if self.is_fixed_leg(from, to) || (!self.is_directed && self.is_fixed_leg(to, from)) {
            return FIXED;
        } else {
            0.0
        };
        match &self.duals {
            None => distance,
            // Rounding may leave a reduced cost of 0 a little below that.
            Some([leaving, entering]) => (distance - leaving[from as usize] - entering[to as usize]).max(0.0),
        }
    }

    /// Whether a leg joins the dummy to a fixed end of the route.
    #[inline(always)]
    pub fn is_fixed_leg(&self, from: u32, to: u32) -> bool {
        (from, to) == (self.dummy, self.first) || (from, to) == (self.last, self.dummy)
    }

    /// Fills `legs` with the distances from one stop of a matrix to all. Those that no route has are infinite.
    pub fn legs_from(&self, from: u32, legs: &mut Vec<f64>) {
        legs.clear();
        if from == self.dummy || from == self.last {
            let is_free = |to| from == self.dummy || to == self.dummy;
            legs.extend(
                (0..self.stops() as u32)
                    .map(|to| if is_free(to) { self.leg(from, to) } else { f64::INFINITY }),
            );
        } else {
            legs.extend(&self.matrix[from as usize * self.places()..][..self.places()]);
            legs.extend((self.dummy != NONE).then(|| self.leg(from, self.dummy)));
        }
        for to in [from, self.first].into_iter().filter(|&to| to != NONE && !self.is_fixed_leg(from, to)) {
            legs[to as usize] = f64::INFINITY;
        }
    }

    /// The distance between two stops, neither of which is the dummy.
    #[inline(always)]
    fn distance(&self, from: u32, to: u32) -> f64 {
        match self.matrix {
            [] => self.metric.distance(&self.points[from as usize], &self.points[to as usize]),
            matrix => matrix[from as usize * self.members.len() + to as usize],
        }
    }

    /// The distance from one stop to another, which is infinite if the route's ends forbid it.
    pub fn leg(&self, from: u32, to: u32) -> f64 {
        let end = |wanted, stop| if wanted == NONE || wanted == stop { 0.0 } else { f64::INFINITY };
        match () {
            () if from == self.dummy => end(self.first, to),
            () if to == self.dummy => end(self.last, from),
            () => self.distance(from, to),
        }
    }

    /// The cycle of nodes for an order of the cities.
    pub fn cycle_of(&self, order: &[usize]) -> Vec<Node> {
        let (stop_of, mut seen) = (self.stop_of_city(), vec![false; self.places()]);
        let stops = order.iter().map(|&city| stop_of[city]);
        let stops = stops.filter(|&stop| !std::mem::replace(&mut seen[stop as usize], true));
        self.nodes_of(stops.chain(Some(self.dummy).filter(|&dummy| dummy != NONE)))
    }

    pub fn nodes_of(&self, stops: impl Iterator<Item = u32>) -> Vec<Node> {
        stops.flat_map(|stop| self.entry_and_exit(stop)[0]..=self.entry_and_exit(stop)[1]).collect()
    }

    /// The order of the cities on a cycle of nodes.
    pub fn order_of(&self, cycle: &[Node]) -> Vec<usize> {
        let mut stops: Vec<u32> = cycle.iter().map(|&node| self.stop_of(node)).collect();
        if self.is_directed {
            let begins_a_stop = stops[0] == stops[1];
            stops = stops.into_iter().step_by(2).collect();
            if begins_a_stop != (cycle[0] & 1 == 0) {
                stops.reverse();
            }
        }
        self.order_of_stops(stops)
    }

    pub fn order_of_stops(&self, mut stops: Vec<u32>) -> Vec<usize> {
        if let Some(at) = stops.iter().position(|&stop| stop == self.dummy) {
            stops.rotate_left(at + 1);
            stops.pop();
        }
        let cities = stops.iter().flat_map(|&stop| self.cities_of(stop as usize));
        let mut order: Vec<usize> = cities.map(|&city| city as usize).collect();
        self.cities.align(&mut order);
        order
    }
}

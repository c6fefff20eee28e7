//! A tour in which any subpath is reversed in about √n steps: a two-level list, after Fredman,
//! Johnson, McGeoch and Ostheimer (1995).
//!
//! Nodes are linked within segments, and a segment can be marked as reversed. A way is 0 for
//! forward or 1 for backward. A slot is a way as a segment stores it: slot 0 leads to higher ranks.

use super::graph::Node;

pub(super) const FORWARD: usize = 0;
const BACKWARD: usize = 1;

#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
struct ListNode {
    links: [Node; 2],
    /// The costs of those two edges, which the search asks for more often than any others.
    costs: [f64; 2],
    segment: u32,
    /// Ranks rise by 1 along a segment. They drift and may wrap, so only differences count.
    rank: i32,
}

#[derive(Debug, Clone, Copy)]
struct Segment {
    /// The last node through each slot.
    ends: [Node; 2],
    place: u32,
    is_reversed: bool,
}

pub(super) struct TwoLevelList {
    nodes: Vec<ListNode>,
    segments: Vec<Segment>,
    /// The segments, going forward.
    order: Vec<u32>,
}

/// Four nodes in a row but for the subpath from `first` to `last`, in either direction.
#[derive(Debug, Clone, Copy)]
pub(super) struct Subpath {
    pub before: Node,
    pub first: Node,
    pub last: Node,
    pub after: Node,
}

impl ListNode {
    #[inline(always)]
    fn turn(&mut self) {
        self.links.swap(0, 1);
        self.costs.swap(0, 1);
    }
}

impl Segment {
    #[inline(always)]
    fn slot(&self, way: usize) -> usize {
        (way & 1) ^ usize::from(self.is_reversed)
    }
}

impl TwoLevelList {
    /// `cycle` has at least four nodes.
    pub fn new(cycle: &[Node], cost: impl Fn(Node, Node) -> f64) -> Self {
        let mut tour =
            Self { nodes: vec![ListNode::default(); cycle.len()], segments: vec![], order: vec![] };
        for (nodes, segment) in cycle.chunks(cycle.len().isqrt() / 2).zip(0..) {
            tour.segments.push(Segment {
                ends: [nodes[nodes.len() - 1], nodes[0]],
                place: segment,
                is_reversed: false,
            });
            tour.order.push(segment);
            for (&node, rank) in nodes.iter().zip(0..) {
                tour.nodes[node as usize] = ListNode { segment, rank, ..ListNode::default() };
            }
        }
        cycle.iter().zip(cycle.iter().cycle().skip(1)).for_each(|(&a, &b)| tour.join(a, b, cost(a, b)));
        tour
    }

    pub fn cycle(&self) -> Vec<Node> {
        std::iter::successors(Some(0), |&node| Some(self.next(node, FORWARD)))
            .take(self.nodes.len())
            .collect()
    }

    #[inline(always)]
    fn segment_of(&self, node: Node) -> &Segment {
        &self.segments[self.nodes[node as usize].segment as usize]
    }

    #[inline(always)]
    pub fn next(&self, node: Node, way: usize) -> Node {
        self.edge(node, way).0
    }

    /// The next node, and the cost of the edge to it.
    #[inline(always)]
    pub fn edge(&self, node: Node, way: usize) -> (Node, f64) {
        let (entry, slot) = (&self.nodes[node as usize], self.segment_of(node).slot(way));
        (entry.links[slot], entry.costs[slot])
    }

    #[inline(always)]
    pub fn neighbours(&self, node: Node) -> [Node; 2] {
        self.nodes[node as usize].links
    }

    /// The way from `node` to its neighbour.
    #[inline(always)]
    pub fn way_to(&self, node: Node, neighbour: Node) -> usize {
        usize::from(self.next(node, FORWARD) != neighbour)
    }

    /// Positive if `b` comes after `a`, going forward from the first segment.
    #[inline(always)]
    pub fn lead(&self, a: Node, b: Node) -> i32 {
        let (from, to) = (self.segment_of(a), self.segment_of(b));
        let ranks = self.nodes[b as usize].rank.wrapping_sub(self.nodes[a as usize].rank);
        let within = if from.is_reversed { ranks.wrapping_neg() } else { ranks };
        if from.place == to.place { within } else { to.place as i32 - from.place as i32 }
    }

    /// Whether `node` is on the path from `from` to `to`, ends included.
    #[inline(always)]
    pub fn is_between(&self, from: Node, node: Node, to: Node, way: usize) -> bool {
        let (from, to) = if way == FORWARD { (from, to) } else { (to, from) };
        let rises = |a, b| u8::from(self.lead(a, b) >= 0);
        rises(from, node) + rises(node, to) > rises(from, to)
    }

    #[inline(always)]
    fn join(&mut self, from: Node, to: Node, cost: f64) {
        for (node, other, way) in [(from, to, FORWARD), (to, from, BACKWARD)] {
            let slot = self.segment_of(node).slot(way);
            let entry = &mut self.nodes[node as usize];
            (entry.links[slot], entry.costs[slot]) = (other, cost);
        }
    }

    /// Joins `before` to `last` and `first` to `after`, at these costs. Returns the costs of the two
    /// edges that they replace. All four nodes differ.
    pub fn reverse(&mut self, subpath: Subpath, costs: [f64; 2]) -> [f64; 2] {
        let Subpath { before, first, last, after } = subpath;
        let way = self.way_to(before, first);
        let replaced = [self.edge(before, way).1, self.edge(last, way).1];
        // Going forward, the tour is `b`, the subpath from `f` to `l`, then `a`.
        let ([b, f, l, a], costs) = match way {
            FORWARD => ([before, first, last, after], costs),
            _ => ([after, last, first, before], [costs[1], costs[0]]),
        };
        let [b, f, l, a] = if self.turn_either([f, l], [a, b]) { [b, f, l, a] } else { [l, a, b, f] };
        self.join(b, l, costs[0]);
        self.join(f, a, costs[1]);
        replaced
    }

    /// Turns a subpath or the rest of the tour, which comes to the same. Returns whether it was the subpath.
    fn turn_either(&mut self, subpath: [Node; 2], rest: [Node; 2]) -> bool {
        for cut in [subpath[0], rest[0]] {
            for (side, is_subpath) in [(subpath, true), (rest, false)] {
                if self.segment_of(side[0]).place == self.segment_of(side[1]).place
                    && self.lead(side[0], side[1]) >= 0
                {
                    self.turn_nodes(side);
                    return is_subpath;
                }
            }
            // The second cut could undo the first only if one side were within a segment.
            self.cut_before(cut);
        }
        let count = self.order.len();
        let [from, to] = [subpath[0], rest[0]].map(|node| self.segment_of(node).place as usize);
        let length = if to > from { to - from } else { to + count - from };
        let is_subpath = 2 * length <= count;
        if is_subpath {
            self.turn_segments(from, length)
        } else {
            self.turn_segments(to, count - length)
        }
        is_subpath
    }

    fn turn_nodes(&mut self, [first, last]: [Node; 2]) {
        let segment = &mut self.segments[self.nodes[first as usize].segment as usize];
        let ranks = self.nodes[first as usize].rank.wrapping_add(self.nodes[last as usize].rank);
        let (mut node, slot) = (first, segment.slot(FORWARD));
        loop {
            let entry = &mut self.nodes[node as usize];
            let next = entry.links[slot];
            entry.turn();
            entry.rank = ranks.wrapping_sub(entry.rank);
            if node == last {
                break;
            }
            node = next;
        }
        segment.ends = segment.ends.map(|end| {
            if end == first {
                last
            } else if end == last {
                first
            } else {
                end
            }
        });
    }

    fn turn_segments(&mut self, from: usize, length: usize) {
        let count = self.order.len();
        let wrap = |place: usize| if place >= count { place - count } else { place };
        for step in 0..length.div_ceil(2) {
            let (low, high) = (wrap(from + step), wrap(from + length - 1 - step));
            let [a, b] = [self.order[low], self.order[high]];
            let turned = [a, b].map(|segment| !self.segments[segment as usize].is_reversed);
            for (index, place, is_reversed) in [(a, high, turned[0]), (b, low, turned[1])] {
                self.order[place] = index;
                let segment = &mut self.segments[index as usize];
                (segment.place, segment.is_reversed) = (place as u32, is_reversed);
            }
        }
    }

    /// Makes `node` the first of a segment, by giving the smaller part of its own to the one beside it.
    fn cut_before(&mut self, node: Node) {
        let own = self.nodes[node as usize].segment as usize;
        let source = self.segments[own];
        let [tail, head] =
            [FORWARD, BACKWARD].map(|way| self.lead(node, source.ends[source.slot(way)]).abs());
        if head == 0 {
            return;
        }
        let (way, moved) = if head <= tail { (BACKWARD, head) } else { (FORWARD, tail + 1) };
        let count = self.order.len();
        let beside = self.order[(source.place as usize + if way == FORWARD { 1 } else { count - 1 }) % count];
        let target = &mut self.segments[beside as usize];
        let (outward, facing) = (source.slot(way), target.slot(way ^ 1));
        let (mut node, mut rank) = (source.ends[outward], self.nodes[target.ends[facing] as usize].rank);
        for _ in 0..moved {
            target.ends[facing] = node;
            rank = rank.wrapping_add(1 - 2 * facing as i32);
            let entry = &mut self.nodes[node as usize];
            node = entry.links[outward ^ 1];
            (entry.segment, entry.rank) = (beside, rank);
            if source.is_reversed != target.is_reversed {
                entry.turn();
            }
        }
        self.segments[own].ends[outward] = node;
    }
}

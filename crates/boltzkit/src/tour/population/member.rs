//! One tour of a population, as its nodes in order and as each node's two edges.

use std::ops::Range;

use super::edge_table::{EdgeId, EdgeTable, Step};
use crate::tour::graph::{FIXED, Node};

pub(super) struct Member {
    pub cycle: Vec<Node>,
    /// Each node's place in the cycle.
    pub places: Vec<u32>,
    /// Each node's edges, the lower first. During a move, they are ahead of the cycle.
    pub edges: Vec<[EdgeId; 2]>,
    /// The cost of the edges that are not fixed.
    pub cost: f64,
}

impl Member {
    pub fn new(cycle: Vec<Node>, table: &mut EdgeTable<'_>) -> Self {
        let (ids, count) = (table.count_tour(&cycle), cycle.len());
        let (mut places, mut edges, mut before) = (vec![0; count], vec![[0; 2]; count], ids[count - 1]);
        for ((&node, id), place) in cycle.iter().zip(ids).zip(0..) {
            (places[node as usize], edges[node as usize]) = (place, [id.min(before), id.max(before)]);
            before = id;
        }
        let mut member = Self { cycle, places, edges, cost: 0.0 };
        member.cost = member.summed_cost(table);
        member
    }

    pub fn summed_cost(&self, table: &EdgeTable<'_>) -> f64 {
        let costs = self.edges.as_flattened().iter().map(|&id| table[id].cost);
        costs.filter(|&cost| cost != FIXED).sum::<f64>() / 2.0
    }

    /// Whether the tour has the edges that an exchange takes out, and none that it puts in.
    pub fn allows(&self, exchange: &[Step]) -> bool {
        let has = |step: &Step| self.edges[step.node as usize].contains(&step.edge);
        exchange.as_chunks().0.iter().all(|[leaving, entering]| has(leaving) && !has(entering))
    }

    /// Makes an exchange in the edges alone, or takes it back.
    pub fn toggle(&mut self, exchange: &[Step]) {
        let mut before = exchange[exchange.len() - 1].edge;
        for step in exchange {
            let [a, b] = self.edges[step.node as usize];
            let kept = if a == before || a == step.edge { b } else { a };
            let new = a ^ b ^ kept ^ before ^ step.edge;
            self.edges[step.node as usize] = [kept.min(new), kept.max(new)];
            before = step.edge;
        }
    }

    /// Puts the cycle in the order of the edges, where these keep each of the `segments` whole. The
    /// longest segment stays in its place, and the others pass through `moved`.
    pub fn reorder(&mut self, segments: &Segments, table: &EdgeTable<'_>, moved: &mut Vec<Node>) {
        let count = self.cycle.len();
        let spans = (0..segments.len()).map(|segment| segments.span(segment));
        let Some(Range { start, end }) = spans.max_by_key(Range::len) else { return };
        let mut node = self.cycle[(end - 1) % count];
        let mut before = match end - start {
            1 => table[self.edges[node as usize][0]].other_end(node),
            _ => self.cycle[(end - 2) % count],
        };
        moved.clear();
        for _ in 1..segments.len() {
            let [a, b] = self.edges[node as usize].map(|id| table[id].other_end(node));
            let (place, from) = (self.places[(a ^ b ^ before) as usize], moved.len());
            let span = segments.span(segments.at(place));
            self.copy_span(&span, moved);
            if place as usize != span.start {
                moved[from..].reverse();
            }
            before = if span.len() == 1 { node } else { moved[moved.len() - 2] };
            node = moved[moved.len() - 1];
        }
        let (ahead, wrapped) = moved.split_at(moved.len().min(count - end % count));
        for (start, nodes) in [(end % count, ahead), (0, wrapped)] {
            self.cycle[start..][..nodes.len()].copy_from_slice(nodes);
            nodes.iter().zip(start as u32..).for_each(|(&node, place)| self.places[node as usize] = place);
        }
    }

    /// Appends the nodes at these places, which may run past the end of the cycle and on from its start.
    pub fn copy_span(&self, span: &Range<usize>, nodes: &mut Vec<Node>) {
        nodes.extend_from_slice(&self.cycle[span.start..span.end.min(self.cycle.len())]);
        nodes.extend_from_slice(&self.cycle[..span.end.saturating_sub(self.cycle.len())]);
    }
}

/// The paths into which a member's cycle falls when some edges are taken out.
#[derive(Default)]
pub(super) struct Segments {
    /// The place at which each begins, in order. The last runs on to the first.
    starts: Vec<u32>,
    nodes: usize,
}

impl Segments {
    /// Cuts the cycle at those of its edges that the `exchanges` take out.
    pub fn cut(&mut self, member: &Member, exchanges: &[Step]) {
        self.nodes = member.cycle.len();
        self.starts.clear();
        for pair in exchanges.as_chunks::<2>().0 {
            let [a, b] = pair.map(|step| member.places[step.node as usize]);
            match a.abs_diff(b) as usize {
                1 => self.starts.push(a.max(b)),
                gap if gap == self.nodes - 1 => self.starts.push(0),
                _ => {}
            }
        }
        self.starts.sort_unstable();
        self.starts.dedup();
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// The segment that holds a place.
    pub fn at(&self, place: u32) -> usize {
        self.starts.partition_point(|&start| start <= place).checked_sub(1).unwrap_or(self.len() - 1)
    }

    pub fn span(&self, segment: usize) -> Range<usize> {
        let end =
            self.starts.get(segment + 1).map_or(self.starts[0] as usize + self.nodes, |&end| end as usize);
        self.starts[segment] as usize..end
    }
}

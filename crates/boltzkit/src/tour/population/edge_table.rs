//! The edges that a population's tours have, how many tours have each, and what a change costs.
//!
//! An edge that c tours have adds c·cost + T·weight·c·ln c to the population's free energy. The
//! second term is minus the entropy of the edges, so it rewards tours for differing.

use rustc_hash::FxHashMap;

use crate::tour::candidates::Candidates;
use crate::tour::graph::{Node, TourGraph};

/// A change below this share of the costs that gave it is rounding.
const ROUNDING: f64 = 1e-12;

/// A weight must stay finite beside any mix of scales.
const MOST_WEIGHT: f64 = 1e9;

/// An edge's place in its [`EdgeTable`].
pub(super) type EdgeId = u32;

/// A node, and the edge by which a walk leaves it.
///
/// An exchange is a closed walk of these, whose edges in turn leave a tour and enter it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    pub node: Node,
    pub edge: EdgeId,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Edge {
    pub cost: f64,
    /// A choice among long edges is worth more, and must stay open at a higher price.
    weight: f64,
    /// The exclusive or of its two nodes.
    ends: Node,
    pub tours: u32,
}

impl Edge {
    #[inline(always)]
    pub fn other_end(&self, node: Node) -> Node {
        self.ends ^ node
    }
}

/// What some exchanges change.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Change {
    pub length: f64,
    pub free_energy: f64,
    /// The sum of the costs that went into it.
    pub magnitude: f64,
}

impl Change {
    pub fn is_gain(&self) -> bool {
        self.free_energy < -ROUNDING * self.magnitude
    }
}

pub(super) struct EdgeTable<'a> {
    pub graph: &'a TourGraph<'a>,
    pub candidates: &'a Candidates,
    edges: Vec<Edge>,
    ids: FxHashMap<[Node; 2], EdgeId>,
    /// How much c·ln c rises from each count c to the next.
    crowding: Vec<f64>,
}

impl<'a> EdgeTable<'a> {
    pub fn new(graph: &'a TourGraph<'a>, candidates: &'a Candidates) -> Self {
        Self { graph, candidates, edges: Vec::new(), ids: FxHashMap::default(), crowding: vec![0.0] }
    }

    /// An edge that is not yet in the table is added, with no tours.
    pub fn id_of(&mut self, a: Node, b: Node) -> EdgeId {
        *self.ids.entry([a.min(b), a.max(b)]).or_insert_with(|| {
            let cost = self.graph.cost(a, b);
            // Unlike the cost, the excess stays the same when a constant is added to every distance.
            let least = |node| self.candidates.least_cost(self.graph, node);
            let excess = cost - least(a).midpoint(least(b));
            let weight = 1.0 + (excess / self.candidates.typical_detour).clamp(0.0, MOST_WEIGHT);
            self.edges.push(Edge { cost, weight, ends: a ^ b, tours: 0 });
            self.edges.len() as EdgeId - 1
        })
    }

    /// Counts the edges of one more tour, and returns them in its order.
    pub fn count_tour(&mut self, cycle: &[Node]) -> Vec<EdgeId> {
        let count = self.crowding.len() as f64;
        self.crowding.push((count + 1.0) * libm::log(count + 1.0) - count * libm::log(count));
        let pairs = cycle.iter().zip(cycle.iter().cycle().skip(1));
        let ids: Vec<EdgeId> = pairs.map(|(&a, &b)| self.id_of(a, b)).collect();
        ids.iter().for_each(|&id| self.edges[id as usize].tours += 1);
        ids
    }

    pub fn count_exchange(&mut self, exchange: &[Step]) {
        for [leaving, entering] in exchange.as_chunks().0 {
            self.edges[leaving.edge as usize].tours -= 1;
            self.edges[entering.edge as usize].tours += 1;
        }
    }

    /// Adds what one more exchange changes.
    #[inline(always)]
    pub fn price(&self, exchange: &[Step], temperature: f64, earlier: Change) -> Change {
        let (mut length, mut crowding, mut magnitude) = (0.0, 0.0, earlier.magnitude);
        for [leaving, entering] in exchange.as_chunks().0 {
            let (leaving, entering) = (&self[leaving.edge], &self[entering.edge]);
            length += entering.cost - leaving.cost;
            magnitude += entering.cost + leaving.cost;
            // An edge that an earlier exchange of the same move put in may not be counted yet.
            crowding += entering.weight * self.crowding[entering.tours as usize]
                - leaving.weight * self.crowding[leaving.tours.saturating_sub(1) as usize];
        }
        let free_energy = earlier.free_energy + length + temperature * crowding;
        Change { length: earlier.length + length, free_energy, magnitude }
    }
}

impl std::ops::Index<EdgeId> for EdgeTable<'_> {
    type Output = Edge;

    #[inline(always)]
    fn index(&self, id: EdgeId) -> &Edge {
        &self.edges[id as usize]
    }
}

//! Makes an alternating cycle into a move: exchanges its edges, and joins any subtours that this leaves.

use rand::RngExt;

use super::edge_table::{Change, EdgeTable, Step};
use super::member::{Member, Segments};
use crate::Stream;
use crate::numeric::DisjointSets;
use crate::tour::graph::Node;

/// A subtour of more nodes than this is searched for a join only now and then, in inverse
/// proportion to its size. That keeps a move's mean cost nearly the same for any size of tour.
const ALWAYS_JOINED_NODES: f64 = 200.0;
/// A move that leaves more subtours than this hardly ever gains.
const MOST_SUBTOURS: usize = 100;

/// Nominal cycles for each edge that is cut, node that is scanned, join that is priced and node that is moved.
const CUT_COST: u64 = 120;
const SCAN_COST: u64 = 25;
const JOIN_COST: u64 = 20;
const MOVE_COST: u64 = 2;

pub(super) struct Assembly {
    segments: Segments,
    /// The segments that are in one subtour.
    subtours: DisjointSets,
    sizes: Vec<usize>,
    /// The alternating cycle, and then four steps for each join.
    exchanges: Vec<Step>,
    nodes: Vec<Node>,
    is_inside: Vec<bool>,
    /// The nominal cycles that were spent.
    pub work: u64,
}

impl Assembly {
    pub fn new(nodes: usize) -> Self {
        Self {
            segments: Segments::default(),
            subtours: DisjointSets::of_singles(nodes),
            sizes: Vec::new(),
            exchanges: Vec::new(),
            nodes: Vec::new(),
            is_inside: vec![false; nodes],
            work: 0,
        }
    }

    /// Makes the move if it lowers the free energy, and says whether it did.
    pub fn try_cycle(
        &mut self,
        member: &mut Member,
        cycle: &[Step],
        table: &mut EdgeTable<'_>,
        temperature: f64,
        random: &mut Stream,
    ) -> bool {
        let mut change = table.price(cycle, temperature, Change::default());
        // A join rarely gains. An earlier move's joins may have changed the cycle's edges.
        if !change.is_gain() || !member.allows(cycle) {
            return false;
        }
        let mut subtours = self.count_subtours(member, cycle);
        if subtours > MOST_SUBTOURS {
            return false;
        }
        member.toggle(cycle);
        self.exchanges.clear();
        self.exchanges.extend(cycle);
        let most_nodes = (ALWAYS_JOINED_NODES / random.random::<f64>()) as usize;
        while subtours > 1
            && let Some(smallest) = self.gather_smallest(member, most_nodes)
            && let Some(join) = self.cheapest_join(member, table, -change.free_energy)
        {
            change = table.price(&join, temperature, change);
            member.toggle(&join);
            self.exchanges.extend(join);
            self.subtours.join(smallest, self.segments.at(member.places[join[2].node as usize]));
            subtours -= 1;
        }
        let is_made = subtours == 1 && change.is_gain();
        if is_made {
            self.commit(member, table, change);
        } else {
            self.exchanges[cycle.len()..].rchunks(4).for_each(|join| member.toggle(join));
            member.toggle(cycle);
        }
        is_made
    }

    fn count_subtours(&mut self, member: &Member, cycle: &[Step]) -> usize {
        self.segments.cut(member, cycle);
        let count = self.segments.len();
        self.work += CUT_COST * count as u64;
        (0..count).for_each(|segment| self.subtours.isolate(segment));
        let segment_of = |step: &Step| self.segments.at(member.places[step.node as usize]);
        let entering = cycle[1..].as_chunks().0.iter().copied().chain([[cycle[cycle.len() - 1], cycle[0]]]);
        count - entering.filter(|[from, to]| self.subtours.join(segment_of(from), segment_of(to))).count()
    }

    /// Lists the nodes of the smallest subtour and gives one of its segments, unless it is too large.
    fn gather_smallest(&mut self, member: &Member, most_nodes: usize) -> Option<usize> {
        let segments = 0..self.segments.len();
        self.work += SCAN_COST * segments.len() as u64;
        self.sizes.clear();
        self.sizes.resize(segments.len(), 0);
        for segment in segments.clone() {
            self.sizes[self.subtours.root(segment)] += self.segments.span(segment).len();
        }
        let roots = segments.clone().filter(|&root| (1..=most_nodes).contains(&self.sizes[root]));
        let smallest = roots.min_by_key(|&root| self.sizes[root])?;
        self.nodes.clear();
        for segment in segments.filter(|&segment| self.subtours.root(segment) == smallest) {
            member.copy_span(&self.segments.span(segment), &mut self.nodes);
        }
        Some(smallest)
    }

    /// The cheapest exchange of an edge of the listed subtour and one outside it, if one costs less than `bound`.
    fn cheapest_join(
        &mut self,
        member: &Member,
        table: &mut EdgeTable<'_>,
        mut bound: f64,
    ) -> Option<[Step; 4]> {
        self.nodes.iter().for_each(|&node| self.is_inside[node as usize] = true);
        self.work += SCAN_COST * self.nodes.len() as u64;
        let mut best = None;
        for &inner in &self.nodes {
            for near in table.candidates.of(inner).iter().filter(|near| !self.is_inside[near.node as usize]) {
                self.work += JOIN_COST;
                for inner_edge in member.edges[inner as usize] {
                    let opened = near.cost - table[inner_edge].cost;
                    if opened >= bound {
                        continue;
                    }
                    let inner_end = table[inner_edge].other_end(inner);
                    for outer_edge in member.edges[near.node as usize] {
                        let (opened, outer_end) =
                            (opened - table[outer_edge].cost, table[outer_edge].other_end(near.node));
                        if opened >= bound {
                            continue;
                        }
                        self.work += JOIN_COST;
                        let cost = opened + table.graph.cost(inner_end, outer_end);
                        if cost < bound {
                            (bound, best) = (
                                cost,
                                Some(([inner, inner_end, outer_end, near.node], inner_edge, outer_edge)),
                            );
                        }
                    }
                }
            }
        }
        self.nodes.iter().for_each(|&node| self.is_inside[node as usize] = false);
        let (nodes, inner_edge, outer_edge) = best?;
        let edges =
            [inner_edge, table.id_of(nodes[1], nodes[2]), outer_edge, table.id_of(nodes[3], nodes[0])];
        Some(std::array::from_fn(|at| Step { node: nodes[at], edge: edges[at] }))
    }

    fn commit(&mut self, member: &mut Member, table: &mut EdgeTable<'_>, change: Change) {
        table.count_exchange(&self.exchanges);
        self.segments.cut(member, &self.exchanges);
        member.reorder(&self.segments, table, &mut self.nodes);
        self.work += MOVE_COST * self.nodes.len() as u64;
        member.cost += change.length;
        // A huge edge takes the digits of the others with it.
        if change.magnitude > member.cost {
            member.cost = member.summed_cost(table);
        }
    }
}

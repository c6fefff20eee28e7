//! The few edges at each node that a move may add.

use super::graph::{Node, TourGraph};
use super::kd_tree::KdTree;
use crate::run::{map_in_order, threads_for};

/// Each node takes this many of its nearest nodes.
const NEAREST: usize = 5;
/// Where direction matters, a move has fewer ways to close, so a node takes more.
const NEAREST_DIRECTED: usize = 8;
/// It also takes the nearest in up to this many directions, which is what links clusters.
const AROUND: usize = 6;
/// It takes up to this many more among the nodes that took it.
const RETURNED: usize = 4;
/// In a matrix, distances that exceed the ordinary ones by this factor, with none between, mean "no road".
const FORBIDDING_RATIO: f64 = 100.0;
/// Searching the k-d tree for one node takes about as long as reading this many distances.
const TERMS_PER_TREE_SEARCH: usize = 300;

#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    pub cost: f64,
    pub node: Node,
}

pub(super) struct Candidates {
    /// Those of node v are `all[starts[v]..starts[v + 1]]`, cheapest first.
    all: Vec<Candidate>,
    starts: Vec<u32>,
    /// What a node typically pays to take a later candidate in place of its nearest. Unlike an
    /// edge's length, this stays the same when a constant is added to every distance.
    pub typical_detour: f64,
}

impl Candidates {
    /// Gives `None` once `is_over`.
    pub fn new(graph: &TourGraph<'_>, threads: usize, is_over: &(dyn Fn() -> bool + Sync)) -> Option<Self> {
        let nodes: Vec<Node> = (0..graph.len() as Node).collect();
        let nearest = if graph.is_directed { NEAREST_DIRECTED } else { NEAREST };
        let taken = near_pairs(graph, &nodes, nearest, AROUND, threads, is_over)?;
        let returned = reversed(&taken, nodes.len());
        let (mut taken, mut returned) = (taken.as_slice(), returned.as_slice());
        let (mut all, mut starts, mut list) = (Vec::with_capacity(taken.len()), vec![0], Vec::new());
        let by_cost = |a: &Candidate, b: &Candidate| a.cost.total_cmp(&b.cost);
        for node in nodes {
            if node % 1024 == 0 && is_over() {
                return None;
            }
            let candidate = |other| Candidate { cost: graph.cost(node, other), node: other };
            list.clear();
            list.extend(take_front(&mut taken, node).chain(graph.dummy_neighbour(node)).map(candidate));
            let own = list.len();
            for other in take_front(&mut returned, node) {
                if list[..own].iter().all(|known| known.node != other) {
                    list.push(candidate(other));
                }
            }
            list[own..].sort_by(by_cost);
            list.truncate(own + RETURNED);
            list.sort_by(by_cost);
            all.extend(list.iter().filter(|candidate| candidate.cost >= 0.0));
            starts.push(all.len() as u32);
        }
        let candidates = Self { all, starts, typical_detour: 0.0 };
        Some(Self { typical_detour: candidates.median_detour(graph), ..candidates })
    }

    #[inline(always)]
    pub fn of(&self, node: Node) -> &[Candidate] {
        &self.all[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// The cost of the node's cheapest edge to a real stop.
    pub fn least_cost(&self, graph: &TourGraph<'_>, node: Node) -> f64 {
        self.of(node).iter().find(|near| !graph.is_dummy(near.node)).map_or(0.0, |near| near.cost)
    }

    fn median_detour(&self, graph: &TourGraph<'_>) -> f64 {
        let forbidding = if graph.points.is_empty() { self.forbidding_cost(graph) } else { f64::INFINITY };
        let detour = |node| {
            let costs = self.of(node).iter().filter(|near| !graph.is_dummy(near.node)).map(|near| near.cost);
            let mut costs = costs.filter(|&cost| cost < forbidding);
            let nearest = costs.next()?;
            Some(costs.take(NEAREST - 1).last()? - nearest).filter(|&detour| detour > 0.0)
        };
        let mut detours: Vec<f64> = (0..graph.len() as Node).filter_map(detour).collect();
        let middle = detours.len() / 2;
        if detours.is_empty() { 1.0 } else { *detours.select_nth_unstable_by(middle, f64::total_cmp).1 }
    }

    /// The cost from which edges are too long to matter to the temperature. On a sparse map of roads,
    /// most candidates can be such edges.
    fn forbidding_cost(&self, graph: &TourGraph<'_>) -> f64 {
        let mut costs: Vec<f64> = self.all.iter().map(|near| near.cost).filter(|&cost| cost > 0.0).collect();
        costs.sort_unstable_by(f64::total_cmp);
        // A gap among the very shortest edges only sets apart a few cities that nearly coincide.
        let mut pairs = costs.array_windows().skip(graph.stops() / 2);
        pairs.find(|[low, high]| *high > FORBIDDING_RATIO * low).map_or(f64::INFINITY, |pair| pair[1])
    }
}

/// The `pairs` turned around, in the order of their new first nodes.
fn reversed(pairs: &[[Node; 2]], nodes: usize) -> Vec<[Node; 2]> {
    let mut places = vec![0; nodes + 1];
    pairs.iter().for_each(|pair| places[pair[1] as usize + 1] += 1);
    (0..nodes).for_each(|node| places[node + 1] += places[node]);
    let mut turned = vec![[0; 2]; pairs.len()];
    for &[from, to] in pairs {
        turned[places[to as usize]] = [to, from];
        places[to as usize] += 1;
    }
    turned
}

/// Takes the pairs that begin with `node` off the front of `pairs`, and gives their other ends.
fn take_front<'a>(pairs: &mut &'a [[Node; 2]], node: Node) -> impl Iterator<Item = Node> + use<'a> {
    let front;
    (front, *pairs) = pairs.split_at(pairs.iter().take_while(|pair| pair[0] == node).count());
    front.iter().map(|pair| pair[1])
}

/// Pairs each of `nodes` in turn with its `count` nearest among them, and with the nearest in up to
/// `around` directions. The dummy is left out. Gives `None` once `is_over`.
pub(super) fn near_pairs(
    graph: &TourGraph<'_>,
    nodes: &[Node],
    count: usize,
    around: usize,
    threads: usize,
    is_over: &(dyn Fn() -> bool + Sync),
) -> Option<Vec<[Node; 2]>> {
    let nodes: Vec<Node> = nodes.iter().copied().filter(|&node| !graph.is_dummy(node)).collect();
    let item = |node: Node| (graph.points[node as usize], node);
    let has_points = !graph.points.is_empty() && !is_over();
    let tree = has_points.then(|| KdTree::new(nodes.iter().map(|&node| item(node)).collect(), is_over));
    let pairs_at = |index: usize| {
        let node = nodes[index];
        let near = match &tree {
            Some(tree) => tree.near(item(node), count, around),
            // Each scan begins at its own node, so that equal distances do not all favour the same few.
            None => scan(graph, node, nodes[index + 1..].iter().chain(&nodes[..index]), count, around),
        };
        near.into_iter().map(move |other| [node, other])
    };
    let terms = nodes.len() * if has_points { TERMS_PER_TREE_SEARCH } else { nodes.len() };
    let parts = threads_for(terms, threads);
    let part_size = nodes.len().div_ceil(parts);
    let lists = map_in_order(parts, parts, |part| {
        let mut pairs = Vec::new();
        for index in (part * part_size..nodes.len()).take(part_size) {
            if index % 32 == 0 && is_over() {
                return None;
            }
            pairs.extend(pairs_at(index));
        }
        Some(pairs)
    });
    (lists.len() == parts).then_some(lists)?.into_iter().reduce(|mut all, list| {
        all.extend(list);
        all
    })
}

/// What [`KdTree::near`] finds, from distances alone.
fn scan<'a>(
    graph: &TourGraph<'_>,
    node: Node,
    others: impl Iterator<Item = &'a Node>,
    count: usize,
    around: usize,
) -> Vec<Node> {
    let others = others.filter(|&&other| graph.may_join(node, other)).zip(0u32..);
    let mut pool: Vec<_> = others.map(|(&other, turn)| (graph.cost(node, other), turn, other)).collect();
    let nearer = |a: &(f64, u32, Node), b: &(f64, u32, Node)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
    if pool.len() > count {
        pool.select_nth_unstable_by(count, nearer);
    }
    let mut near: Vec<Node> = pool.iter().take(count).map(|entry| entry.2).collect();
    near.sort_unstable();
    for _ in 0..around {
        let Some((_, _, shadow)) = pool.iter().copied().min_by(nearer) else { break };
        if !near.contains(&shadow) {
            near.push(shadow);
        }
        let [entry, exit] = graph.entry_and_exit(graph.stop_of(shadow));
        let far_node = if shadow == entry { exit } else { entry };
        pool.retain(|&(cost, _, other)| other != shadow && graph.cost(far_node, other) >= cost);
    }
    near
}

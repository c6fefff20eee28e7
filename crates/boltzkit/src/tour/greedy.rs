//! A first tour: take the cheapest edges that keep every fragment a path, then join the
//! fragments. This is the greedy edge, or multiple-fragment, heuristic (Bentley, 1992).

use rand::RngExt;

use super::candidates::{Candidates, near_pairs};
use super::graph::{NONE, Node, TourGraph};
use super::links::Links;
use crate::Stream;
use crate::numeric::DisjointSets;

/// A round usually joins most of the fragments. Where it does not, more rounds would take too long.
const MOST_ROUNDS: usize = 20;
const SORTED_AT_ONCE: usize = 100_000;

/// What is added to each cost at random, so that tours differ: up to a share of the cost itself, and
/// up to a number of typical detours, which also moves the costs that are 0.
#[derive(Debug, Clone, Copy)]
pub(super) struct Noise {
    pub share: f64,
    pub detours: f64,
}

impl Noise {
    /// Enough for chains to start apart.
    pub const SLIGHT: Self = Self { share: 0.2, detours: 0.0 };
    /// Enough for a population to hold nearly every edge of the shortest tour.
    pub const STRONG: Self = Self { share: 1.0, detours: 0.3 };
}

struct Fragments {
    links: Links,
    sets: DisjointSets,
}

impl Fragments {
    fn is_end(&self, node: Node) -> bool {
        self.links.of(node)[1] == NONE
    }

    fn join(&mut self, [a, b]: [Node; 2]) {
        if self.is_end(a) && self.is_end(b) && self.sets.join(a as usize, b as usize) {
            for (node, other) in [(a, b), (b, a)] {
                let links = &mut self.links.0[node as usize];
                links[usize::from(links[0] != NONE)] = other;
            }
        }
    }

    /// Halving a long list costs no more than sorting it at once, and can be cut short.
    fn join_cheapest_first(&mut self, edges: &mut [(u64, [Node; 2])], is_over: &dyn Fn() -> bool) {
        if edges.len() <= SORTED_AT_ONCE {
            edges.sort_unstable_by_key(|edge| edge.0);
            edges.iter().for_each(|edge| self.join(edge.1));
        } else if !is_over() {
            let middle = edges.len() / 2;
            edges.select_nth_unstable_by_key(middle, |edge| edge.0);
            self.join_cheapest_first(&mut edges[..middle], is_over);
            self.join_cheapest_first(&mut edges[middle..], is_over);
        }
    }
}

/// The tour that a chain begins with: a greedy one, or the graph's patched one if that is shorter.
pub(super) fn first_cycle(
    graph: &TourGraph<'_>,
    candidates: Option<&Candidates>,
    random: &mut Stream,
    is_over: &(dyn Fn() -> bool + Sync),
) -> Vec<Node> {
    let greedy = cycle(graph, candidates, Noise::SLIGHT, random, is_over);
    let length = |cycle: &[Node]| graph.cities.length_of(&graph.order_of(cycle));
    graph.patched.clone().filter(|patched| length(patched) < length(&greedy)).unwrap_or(greedy)
}

/// Once `is_over`, the fragments are strung together as they come.
pub(super) fn cycle(
    graph: &TourGraph<'_>,
    candidates: Option<&Candidates>,
    noise: Noise,
    random: &mut Stream,
    is_over: &(dyn Fn() -> bool + Sync),
) -> Vec<Node> {
    let nodes = 0..graph.len() as Node;
    let mut fragments =
        Fragments { links: Links(vec![[NONE; 2]; graph.len()]), sets: DisjointSets::of_singles(graph.len()) };
    graph.fixed_edges().for_each(|edge| fragments.join(edge));
    let mut pairs = candidates.filter(|_| !is_over()).map(|candidates| {
        let pairs = nodes.clone().flat_map(|a| candidates.of(a).iter().map(move |near| [a, near.node]));
        pairs.filter(|&[a, b]| a < b && !graph.is_dummy(b)).collect::<Vec<_>>()
    });
    let offset = candidates.map_or(0.0, |candidates| noise.detours * candidates.typical_detour);
    for _ in 0..MOST_ROUNDS {
        let Some(offered) = pairs else { break };
        // Costs are not negative, so their bits sort as they do.
        let mut noisy = |[a, b]: [Node; 2]| {
            let cost = graph.cost(a, b);
            cost + (noise.share * cost + offset) * random.random::<f64>()
        };
        let mut edges: Vec<_> = offered.into_iter().map(|pair| (noisy(pair).to_bits(), pair)).collect();
        fragments.join_cheapest_first(&mut edges, is_over);
        let ends: Vec<Node> = nodes.clone().filter(|&node| fragments.is_end(node)).collect();
        pairs = (ends.len() > 3).then(|| near_pairs(graph, &ends, 4, 0, 1, is_over)).flatten();
    }
    let (mut cycle, mut is_placed) = (Vec::with_capacity(graph.len()), vec![false; graph.len()]);
    for entry in (0..graph.stops() as u32).map(|stop| graph.entry_and_exit(stop)[0]) {
        if fragments.is_end(entry) && !is_placed[entry as usize] {
            cycle.extend(fragments.links.walk(entry).inspect(|&node| is_placed[node as usize] = true));
        }
    }
    cycle
}

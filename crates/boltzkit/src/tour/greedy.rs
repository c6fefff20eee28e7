//! A first tour: take the cheapest edges that keep every piece a path, then join the pieces.

use rand::RngExt;

use super::candidates::{Candidates, near_pairs};
use super::graph::{Graph, NONE, Node};
use super::links::{Links, Sets};
use crate::Stream;

/// Costs are blurred by up to this share, so that chains start apart.
const BLUR: f64 = 0.2;
/// A round usually joins most of the pieces. Where it does not, more rounds would take too long.
const MOST_ROUNDS: usize = 20;
const SORTED_AT_ONCE: usize = 100_000;

struct Pieces {
    links: Links,
    sets: Sets,
}

impl Pieces {
    fn is_end(&self, node: Node) -> bool {
        self.links.of(node)[1] == NONE
    }

    fn join(&mut self, [a, b]: [Node; 2]) {
        if self.is_end(a) && self.is_end(b) && self.sets.unite(a, b) {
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
    graph: &Graph<'_>,
    candidates: Option<&Candidates>,
    random: &mut Stream,
    is_over: &dyn Fn() -> bool,
) -> Vec<Node> {
    let greedy = cycle(graph, candidates, random, is_over);
    let length = |cycle: &[Node]| graph.cities.length_of(&graph.order_of(cycle));
    graph.patched.clone().filter(|patched| length(patched) < length(&greedy)).unwrap_or(greedy)
}

/// Once `is_over`, the pieces are strung together as they come.
pub(super) fn cycle(
    graph: &Graph<'_>,
    candidates: Option<&Candidates>,
    random: &mut Stream,
    is_over: &dyn Fn() -> bool,
) -> Vec<Node> {
    let nodes = 0..graph.len() as Node;
    let mut pieces = Pieces { links: Links(vec![[NONE; 2]; graph.len()]), sets: Sets::new(graph.len()) };
    graph.ties().for_each(|tie| pieces.join(tie));
    let mut pairs = candidates.filter(|_| !is_over()).map(|candidates| {
        let pairs = nodes.clone().flat_map(|a| candidates.of(a).iter().map(move |near| [a, near.node]));
        pairs.filter(|&[a, b]| a < b && !graph.is_hub(b)).collect::<Vec<_>>()
    });
    for _ in 0..MOST_ROUNDS {
        let Some(offered) = pairs else { break };
        // Costs are not negative, so their bits sort as they do.
        let mut blurred = |[a, b]: [Node; 2]| graph.cost(a, b) * (1.0 + BLUR * random.random::<f64>());
        let mut edges: Vec<_> = offered.into_iter().map(|pair| (blurred(pair).to_bits(), pair)).collect();
        pieces.join_cheapest_first(&mut edges, is_over);
        let ends: Vec<Node> = nodes.clone().filter(|&node| pieces.is_end(node)).collect();
        pairs = (ends.len() > 3).then(|| near_pairs(graph, &ends, 4, 0, is_over)).flatten();
    }
    let (mut cycle, mut is_placed) = (Vec::with_capacity(graph.len()), vec![false; graph.len()]);
    for entry in (0..graph.stops() as u32).map(|stop| graph.doors(stop)[0]) {
        if pieces.is_end(entry) && !is_placed[entry as usize] {
            cycle.extend(pieces.links.walk(entry).inspect(|&node| is_placed[node as usize] = true));
        }
    }
    cycle
}

//! Partition crossover (Whitley, Hains and Howe, 2009): the best of two tours, patch by patch.
//!
//! The edges that only one of two tours has fall into connected patches. In any patch, one tour's
//! edges can replace the other's and leave each node two neighbours. That is done wherever it is
//! shorter and does not split the tour.

use super::graph::{Graph, NONE, Node};
use super::links::{Links, Sets};

/// A cycle that is no longer than either.
pub(super) fn merge(graph: &Graph<'_>, a: &[Node], b: &[Node]) -> Vec<Node> {
    // Patches that work only together are kept from the base, so each tour has a turn as the base.
    let (from_a, lead) = graft(graph, a, b);
    if lead <= 0.0 { from_a } else { graft(graph, b, &from_a).0 }
}

/// `base` with the better patches of `donor`, and by how much `donor` is still shorter than that.
fn graft(graph: &Graph<'_>, base: &[Node], donor: &[Node]) -> (Vec<Node>, f64) {
    let (mut own, mut other) = (Links::of_cycle(base), Links::of_cycle(donor));
    let only = |a: &Links, b: &Links, node| {
        let shared = b.of(node);
        a.of(node).into_iter().filter(move |end| !shared.contains(end))
    };
    let mut differing: Vec<(Node, Node)> =
        base.iter().filter(|&&node| only(&own, &other, node).next().is_some()).map(|&v| (NONE, v)).collect();
    let mut patches = Sets::new(base.len());
    for &(_, node) in &differing {
        only(&own, &other, node).chain(only(&other, &own, node)).for_each(|end| _ = patches.unite(node, end));
    }
    differing.iter_mut().for_each(|entry| entry.0 = patches.find(entry.1));
    // The sort is stable, so each patch's nodes stay in the order of the base.
    differing.sort_by_key(|entry| entry.0);

    let (mut chosen, mut lead, mut loops) = (Vec::new(), 0.0, Sets::new(base.len()));
    for patch in differing.chunk_by(|a, b| a.0 == b.0) {
        let (mut gain, mut unions) = (0.0, 0);
        for (at, &(_, node)) in patch.iter().enumerate() {
            gain += only(&own, &other, node).map(|end| graph.cost(node, end) / 2.0).sum::<f64>();
            for end in only(&other, &own, node) {
                gain -= graph.cost(node, end) / 2.0;
                unions += usize::from(loops.unite(node, end));
            }
            // A shared edge leads on along the base, as far as the patch's next node.
            if other.of(node).contains(&own.of(node)[1]) {
                unions += usize::from(loops.unite(node, patch[(at + 1) % patch.len()].1));
            }
        }
        if gain > 0.0 && unions + 1 == patch.len() {
            chosen.push((patch, gain));
        } else {
            lead += gain;
        }
    }
    lead += adopt(&mut own, &mut other, &chosen);
    (own.walk(base[0]).collect(), lead)
}

/// Patches that each leave one cycle may still split it together, so a set that does is halved.
/// Returns the gain of those that were left out.
fn adopt(own: &mut Links, other: &mut Links, patches: &[(&[(Node, Node)], f64)]) -> f64 {
    let exchange = |own: &mut Links, other: &mut Links| {
        for &(_, node) in patches.iter().flat_map(|patch| patch.0) {
            std::mem::swap(&mut own.0[node as usize], &mut other.0[node as usize]);
        }
    };
    exchange(own, other);
    if patches.is_empty() || own.walk(0).count() == own.0.len() {
        return 0.0;
    }
    exchange(own, other);
    let (left, right) = patches.split_at(patches.len() / 2);
    if left.is_empty() { right[0].1 } else { adopt(own, other, left) + adopt(own, other, right) }
}

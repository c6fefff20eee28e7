//! Partition crossover (Whitley, Hains and Howe, 2009): the best of two tours, part by part.
//!
//! The edges that only one of two tours has fall into connected components. In any component, one tour's
//! edges can replace the other's and leave each node two neighbours. That is done wherever it is
//! shorter and does not split the tour.

use super::graph::{Node, TourGraph};
use super::links::Links;
use crate::numeric::DisjointSets;
use crate::sum::ExactSum;

/// The sets of components that one crossover tries. More would hold up the end of a run on a large tour.
const MOST_TRIES: u32 = 100;

/// A cycle that is no longer than either.
pub(super) fn merge(graph: &TourGraph<'_>, a: &[Node], b: &[Node]) -> Vec<Node> {
    // Components that work only together are kept from the base, so each tour has a turn as the base.
    let (from_a, lead) = crossover(graph, a, b);
    if lead <= 0.0 { from_a } else { crossover(graph, b, &from_a).0 }
}

/// `base` with the better components of `donor`, and by how much `donor` is still shorter than that.
fn crossover(graph: &TourGraph<'_>, base: &[Node], donor: &[Node]) -> (Vec<Node>, f64) {
    let (mut own, other) = (Links::of_cycle(base), Links::of_cycle(donor));
    let differs = |&node: &Node| only(&own, &other, node).next().is_some();
    let differing: Vec<Node> = base.iter().copied().filter(differs).collect();
    let mut components = DisjointSets::of_singles(base.len());
    for &node in &differing {
        only(&own, &other, node)
            .chain(only(&other, &own, node))
            .for_each(|end| _ = components.join(node as usize, end as usize));
    }
    let in_order: Vec<(Node, Node)> =
        differing.into_iter().map(|node| (components.root(node as usize) as Node, node)).collect();
    // The sort is stable, so each component's nodes stay in the order of the base.
    let mut by_component = in_order.clone();
    by_component.sort_by_key(|entry| entry.0);

    let mut test = CycleTest {
        own: &own,
        other: &other,
        loops: components,
        is_taken: vec![false; base.len()],
        tries_left: MOST_TRIES,
    };
    let (mut chosen, mut lead) = (Vec::new(), 0.0);
    for component in by_component.chunk_by(|a, b| a.0 == b.0) {
        let costs = |a, b, node| {
            only(a, b, node).filter(move |&end| node < end).map(move |end| graph.cost(node, end))
        };
        let gains = |&(_, node)| costs(&own, &other, node).chain(costs(&other, &own, node).map(|cost| -cost));
        let gain = ExactSum::from_iter(component.iter().flat_map(gains)).value();
        if gain > 0.0 && test.keeps_one_cycle(component) {
            chosen.push((component[0].0, gain));
        } else {
            lead += gain;
        }
    }
    // `chosen` is in the order of the components.
    let is_chosen =
        |entry: &(Node, Node)| chosen.binary_search_by_key(&entry.0, |component| component.0).is_ok();
    let members: Vec<_> = in_order.into_iter().filter(is_chosen).collect();
    lead += test.take(&chosen, &members);
    let is_taken = test.is_taken;
    for &(_, node) in members.iter().filter(|entry| is_taken[entry.0 as usize]) {
        own.0[node as usize] = other.of(node);
    }
    (own.walk(base[0]).collect(), lead)
}

/// The neighbours that `node` has in `a` and not in `b`.
fn only(a: &Links, b: &Links, node: Node) -> impl Iterator<Item = Node> + use<> {
    let shared = b.of(node);
    a.of(node).into_iter().filter(move |end| !shared.contains(end))
}

/// Tests components in time that grows with their size, and not with the tour's. Members are pairs of
/// a component and a node, in the order of the base.
struct CycleTest<'a> {
    own: &'a Links,
    other: &'a Links,
    loops: DisjointSets,
    is_taken: Vec<bool>,
    tries_left: u32,
}

impl CycleTest<'_> {
    /// Whether the base is still one cycle with the donor's edges at the `members` of whole components.
    fn keeps_one_cycle(&mut self, members: &[(Node, Node)]) -> bool {
        members.iter().for_each(|&(_, node)| self.loops.isolate(node as usize));
        let mut unions = 0;
        for (&(_, node), &(_, next)) in members.iter().zip(members.iter().cycle().skip(1)) {
            // A shared edge leads on along the base, as far as the next member.
            let onward = self.other.of(node).contains(&self.own.of(node)[1]).then_some(next);
            let ends = only(self.other, self.own, node).chain(onward);
            unions += ends.filter(|&end| self.loops.join(node as usize, end as usize)).count();
        }
        unions + 1 >= members.len()
    }

    /// Components that each keep one cycle may still split it together, so a set that does is halved.
    /// Returns the gain of those that were left out.
    fn take(&mut self, components: &[(Node, f64)], members: &[(Node, Node)]) -> f64 {
        if self.tries_left == 0 {
            return components.iter().map(|component| component.1).sum();
        }
        self.tries_left -= 1;
        components.iter().for_each(|component| self.is_taken[component.0 as usize] = true);
        let taken: Vec<_> = members.iter().copied().filter(|entry| self.is_taken[entry.0 as usize]).collect();
        if self.keeps_one_cycle(&taken) {
            return 0.0;
        }
        components.iter().for_each(|component| self.is_taken[component.0 as usize] = false);
        let (left, right) = components.split_at(components.len() / 2);
        if left.is_empty() { right[0].1 } else { self.take(left, members) + self.take(right, members) }
    }
}

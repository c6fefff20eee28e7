//! Tours and pieces of tours as each node's two neighbours.

use super::graph::{NONE, Node};

/// Each node's neighbours, in no order. A missing one is [`NONE`].
pub(super) struct Links(pub Vec<[Node; 2]>);

impl Links {
    pub fn of_cycle(cycle: &[Node]) -> Self {
        let mut links = vec![[NONE; 2]; cycle.len()];
        let mut before = cycle[cycle.len() - 1];
        for &node in cycle {
            (links[node as usize][0], links[before as usize][1]) = (before, node);
            before = node;
        }
        Self(links)
    }

    pub fn of(&self, node: Node) -> [Node; 2] {
        self.0[node as usize]
    }

    /// The nodes from `start` to the other end of its path, or once around its cycle.
    pub fn walk(&self, start: Node) -> impl Iterator<Item = Node> {
        let mut before = self.of(start)[1];
        std::iter::successors(Some(start), move |&node| {
            let [a, b] = self.of(node);
            let next = if a == before { b } else { a };
            before = node;
            (next != start && next != NONE).then_some(next)
        })
    }
}

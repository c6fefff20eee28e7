//! Tours and pieces of tours as each node's two neighbours, and sets that can be united.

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

/// Disjoint sets of nodes.
pub(super) struct DisjointSets(Vec<Node>);

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self((0..count as Node).collect())
    }

    /// The node that stands for the set of `node`.
    pub fn find(&mut self, mut node: Node) -> Node {
        while self.0[node as usize] != node {
            let grandparent = self.0[self.0[node as usize] as usize];
            self.0[node as usize] = grandparent;
            node = grandparent;
        }
        node
    }

    /// Makes `node` a set of its own. Others of its old set must be isolated before they are used.
    pub fn isolate(&mut self, node: Node) {
        self.0[node as usize] = node;
    }

    /// Returns whether the two were apart.
    pub fn unite(&mut self, a: Node, b: Node) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
        a != b
    }
}

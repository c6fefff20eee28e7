//! Splits the edges that only one of two tours has into cycles that alternate between the tours.
//! Nagata and Kobayashi call them AB-cycles.

use rand::RngExt;

use super::edge_table::{EdgeId, EdgeTable, Step};
use super::member::Member;
use crate::Stream;
use crate::tour::graph::{NONE, Node};

/// What is left at a node, for the receiver and then for the donor.
#[derive(Debug, Clone, Copy, Default)]
struct Junction {
    /// The edges that no walk has taken. [`NONE`] fills the list up.
    unused: [[EdgeId; 2]; 2],
    /// Where the path last left this node, if that part of it still stands.
    left_at: [u32; 2],
}

pub(super) struct AlternatingCycles {
    junctions: Vec<Junction>,
    differing: Vec<Node>,
    path: Vec<Step>,
    /// Cycle c is `steps[starts[c]..starts[c + 1]]`, and begins with an edge of the receiver.
    pub steps: Vec<Step>,
    starts: Vec<usize>,
}

impl AlternatingCycles {
    pub fn new(nodes: usize) -> Self {
        let (junctions, differing) = (vec![Junction::default(); nodes], vec![0; nodes]);
        Self { junctions, differing, path: Vec::new(), steps: Vec::new(), starts: Vec::new() }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Step]> {
        self.starts.array_windows().map(|&[from, to]| &self.steps[from..to])
    }

    /// Finds one of the many ways to split them, at random.
    pub fn find(&mut self, receiver: &Member, donor: &Member, table: &EdgeTable<'_>, random: &mut Stream) {
        let mut count = 0;
        for ((own, other), node) in receiver.edges.iter().zip(&donor.edges).zip(0..) {
            self.differing[count] = node;
            count += usize::from(own != other);
        }
        for &node in &self.differing[..count] {
            let (own, other) = (receiver.edges[node as usize], donor.edges[node as usize]);
            let coins: u32 = random.random();
            let unused = [only(own, other, coins & 1 == 0), only(other, own, coins & 2 == 0)];
            self.junctions[node as usize] = Junction { unused, left_at: [NONE; 2] };
        }
        self.steps.clear();
        self.starts.clear();
        self.starts.push(0);
        let first = random.random_range(0..count.max(1) as u32) as usize;
        (first..count).chain(0..first).for_each(|at| self.walk_from(self.differing[at], table));
    }

    /// Walks until `node` has no edges left, and takes each cycle off the path as it closes.
    #[inline(always)]
    fn walk_from(&mut self, mut node: Node, table: &EdgeTable<'_>) {
        loop {
            let (side, junction) = (self.path.len() & 1, &mut self.junctions[node as usize]);
            let from = junction.left_at[side] as usize;
            if self.path.get(from).is_some_and(|step| step.node == node) {
                self.steps.extend_from_slice(&self.path[from + side..]);
                self.steps.extend((side == 1).then_some(self.path[from]));
                self.starts.push(self.steps.len());
                self.path.truncate(from);
            }
            let [edge, next] = junction.unused[side];
            if edge == NONE {
                return;
            }
            (junction.unused[side], junction.left_at[side]) = ([next, NONE], self.path.len() as u32);
            self.path.push(Step { node, edge });
            node = table[edge].other_end(node);
            let unused = &mut self.junctions[node as usize].unused[side];
            *unused = [unused[0] ^ unused[1] ^ edge, NONE];
        }
    }
}

/// Those of the edges `own` that are not among `other`, in either order. The tests do not
/// short-circuit, since no branch on them could be predicted.
#[inline(always)]
fn only(own: [EdgeId; 2], other: [EdgeId; 2], is_turned: bool) -> [EdgeId; 2] {
    let [a, b] = own.map(|edge| if (edge == other[0]) | (edge == other[1]) { NONE } else { edge });
    if (a == NONE) | (is_turned & (b != NONE)) { [b, a] } else { [a, b] }
}

//! Sets of numbered members that can be united: a union-find structure.

/// A set's root is its highest member if `HIGHEST_IS_ROOT`, and else its lowest.
pub(crate) struct DisjointSets<const HIGHEST_IS_ROOT: bool = false> {
    pub parents: Vec<u32>,
}

impl<const HIGHEST_IS_ROOT: bool> DisjointSets<HIGHEST_IS_ROOT> {
    pub fn of_singles(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    #[inline]
    pub fn root(&mut self, mut member: usize) -> usize {
        while self.parents[member] as usize != member {
            self.parents[member] = self.parents[self.parents[member] as usize];
            member = self.parents[member] as usize;
        }
        member
    }

    /// Puts two members in one set, and says whether they were apart.
    #[inline]
    pub fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        let (child, root) = if HIGHEST_IS_ROOT { (a.min(b), a.max(b)) } else { (a.max(b), a.min(b)) };
        self.parents[child] = root as u32;
        a != b
    }

    /// Makes `member` a set of its own. Others of its old set must be isolated before they are used.
    pub fn isolate(&mut self, member: usize) {
        self.parents[member] = member as u32;
    }
}

//! Independent random streams from one seed.

use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// The generator behind every random choice. Its output is the same on every machine.
pub type Stream = Xoshiro256PlusPlus;

/// A node in a tree of seeds. Work is seeded by its place in the tree, never by its thread.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seed(u64);

impl Seed {
    /// The root of a tree.
    pub fn new(value: u64) -> Self {
        Self(value)
    }

    /// The number that [`new`](Self::new) turns into this seed.
    pub fn value(self) -> u64 {
        self.0
    }

    /// The seed of the part numbered `index` of this work.
    pub fn child(self, index: u64) -> Self {
        let mix = |value: u64| SplitMix64::seed_from_u64(value).next_u64();
        Self(mix(mix(self.0) ^ index))
    }

    /// This seed's random numbers.
    pub fn stream(self) -> Stream {
        Stream::seed_from_u64(self.0)
    }
}

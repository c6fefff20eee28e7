//! A state with its exact energy, and greedy descent from it.

use std::cmp::Ordering;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use rand::Rng;

use crate::kernel::unpack;
use crate::{Network, Seed};

/// Rounding could make a descent circle, so it has an end.
const MOST_PASSES: usize = 200;

#[derive(Debug, Clone)]
pub(super) struct ScoredSpins {
    pub energy: f64,
    pub spins: Vec<i8>,
}

impl ScoredSpins {
    pub fn new(network: &Network, spins: Vec<i8>) -> Self {
        Self { energy: network.energy_of(&spins), spins }
    }

    /// The local minimum below `spins`.
    pub fn polished(network: &Network, spins: Vec<i8>) -> Self {
        Self::new(network, polished(network, spins))
    }

    /// Takes the place of `best` if lower, and says whether it did.
    pub fn replace_if_lower(self, best: &mut Self) -> bool {
        let wins = self.energy < best.energy;
        if wins {
            *best = self;
        }
        wins
    }
}

impl Ord for ScoredSpins {
    fn cmp(&self, other: &Self) -> Ordering {
        self.energy.total_cmp(&other.energy).then_with(|| self.spins.cmp(&other.spins))
    }
}

impl PartialOrd for ScoredSpins {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ScoredSpins {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for ScoredSpins {}

/// The local minimum below `state`, which has the network's own values.
pub(crate) fn polished(network: &Network, mut state: Vec<i8>) -> Vec<i8> {
    descend(network, &mut state, MOST_PASSES);
    state
}

/// A packed state with every replica random.
pub(super) fn random_packed(size: usize, seed: Seed) -> Vec<u64> {
    let mut stream = seed.stream();
    (0..size).map(|_| stream.next_u64()).collect()
}

pub(super) fn random_spins(size: usize, seed: Seed) -> Vec<i8> {
    unpack(&random_packed(size, seed), 0)
}

/// Flips units while that lowers the energy, for at most `passes` sweeps. Returns the activations.
pub(super) fn descend(network: &Network, spins: &mut [i8], passes: usize) -> Vec<f64> {
    dispatch!(Level::new(), simd => greedy(simd, network, spins, passes))
}

#[simd]
fn greedy<S: Simd>(_: S, network: &Network, spins: &mut [i8], passes: usize) -> Vec<f64> {
    let mut activations = network.activations_of(spins);
    for _ in 0..passes {
        let mut changed = false;
        for unit in 0..spins.len() {
            if network.flip_cost(spins[unit], activations[unit]) < 0.0 {
                network.flip(unit, spins, &mut activations);
                changed = true;
            }
        }
        if !changed {
            break;
        }
    }
    activations
}

//! Optimises the terms that were too small for a search to feel, one scale after another.

use super::merge::anneal_clusters;
use super::pair_flips::anneal_pairs;
use crate::network::{Clusters, LayeredNetwork};
use crate::run::Run;
use crate::{Network, Seed, Stop, Values};

/// A search feels the terms down to about this share of the largest.
const FELT_SHARE: f64 = 1e-4;
/// A network of this many spins takes milliseconds, so it is annealed even once the time is up.
const QUICK_SPINS: usize = 2000;
/// Each pass of a descent gains, but a contrived model could need very many.
const MOST_PASSES: usize = 200;

/// A state that is no worse than `spins`.
pub(super) fn refine(network: &LayeredNetwork, spins: Vec<i8>, seed: Seed, run: &Run<'_>) -> Vec<i8> {
    let spins = if run.is_cancelled() { spins } else { anneal_pairs(&network.total, spins, seed.child(2)) };
    refine_scales(network, spins, seed, run)
}

fn refine_scales(network: &LayeredNetwork, mut spins: Vec<i8>, seed: Seed, run: &Run<'_>) -> Vec<i8> {
    if run.is_cancelled() {
        return spins;
    }
    let contraction = large_terms(&network.total).contract(spins.clone());
    if contraction.len() < network.len() {
        let mut smaller = network.map(|layer| contraction.apply(layer));
        smaller.total = smaller.total.without_offset();
        let halted = || run.halted().filter(|&stop| stop != Stop::Time || smaller.len() > QUICK_SPINS);
        let known = vec![1; smaller.len()];
        let annealed = anneal_clusters(&smaller.total, known.clone(), seed.child(0), &halted);
        let refined = refine_scales(&smaller, annealed, seed.child(1), run);
        let change = |layer: &Network| layer.energy_of(&refined) - layer.energy_of(&known);
        if smaller.layers().iter().map(change).sum::<f64>() < 0.0 {
            spins = contraction.expand(&refined, Values::Spin);
        }
    }
    descend(network.layers(), &mut spins);
    spins
}

/// Ties the spins of each term that the search felt, which makes those terms constants.
fn large_terms(network: &Network) -> Clusters {
    let largest = network.terms().map(|term| term.2.abs()).fold(0.0, f64::max);
    let mut clusters = Clusters::new(network.len());
    for (i, j, _) in network.terms().filter(|term| term.2.abs() >= FELT_SHARE * largest) {
        clusters.join(i, if i == j { network.len() } else { j });
    }
    clusters
}

/// Flips spins while that lowers the exact energy.
fn descend(layers: &[Network], spins: &mut [i8]) {
    let mut activations: Vec<_> = layers.iter().map(|layer| layer.activations_of(spins)).collect();
    for _ in 0..MOST_PASSES {
        let mut changed = false;
        for (unit, spin) in spins.iter_mut().enumerate() {
            if f64::from(*spin) * activations.iter().map(|layer| layer[unit]).sum::<f64>() < 0.0 {
                (*spin, changed) = (-*spin, true);
                for (layer, activations) in layers.iter().zip(&mut activations) {
                    layer.couplings().add_row(unit, 2.0 * f64::from(*spin), activations);
                }
            }
        }
        if !changed {
            break;
        }
    }
}

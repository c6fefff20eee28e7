//! Solves a network's small connected parts outright.
//!
//! Large parts need no splitting: they are annealed side by side, and merging takes the best of each.

use crate::exact::lowest_states;
use crate::network::{Clusters, Contraction, LayeredNetwork};
use crate::{Network, View};

/// The states that all the parts may have together.
const STATES: u64 = 1 << 28;
/// Setting a part up costs as much as this many states.
const STATES_PER_PART: u64 = 2000;
/// Rebuilding a large network pays only if it loses one spin in this many.
const SPINS_PER_REMOVAL: usize = 50;

pub(super) fn small(layered: &LayeredNetwork, halted: &dyn Fn() -> bool) -> Option<Contraction> {
    let network = &layered.total;
    // With this many links, little can lie outside the largest part.
    if network.link_count() * 4 > network.len() * network.len() {
        return None;
    }
    let mut parts = parts(network);
    parts.sort_by_key(Vec::len);
    // The largest part is left to the caller, who may have a deadline to keep.
    parts.pop();
    let mut states = 0;
    parts.retain(|part| {
        states += STATES_PER_PART + (1 << part.len().min(32));
        states <= STATES
    });
    if parts.iter().map(Vec::len).sum::<usize>() * SPINS_PER_REMOVAL < network.len().max(1) {
        return None;
    }
    let (mut clusters, mut signs) = (Clusters::new(network.len()), vec![1; network.len()]);
    let mut is_smaller = false;
    for part in parts.iter().take_while(|_| !halted()) {
        let layers: Vec<_> = layered.layers().iter().map(|layer| alone(layer, part)).collect();
        let best = lowest_states(&layers, 1, halted);
        for (&unit, spin) in part.iter().zip(best.into_iter().flatten().flatten()) {
            is_smaller |= clusters.join(unit, network.len());
            signs[unit] = spin;
        }
    }
    is_smaller.then(|| clusters.contract(signs))
}

fn parts(network: &Network) -> Vec<Vec<usize>> {
    let (mut parts, mut seen) = (Vec::new(), vec![false; network.len()]);
    for first in 0..network.len() {
        let mut part = Vec::from_iter((!std::mem::replace(&mut seen[first], true)).then_some(first));
        let mut next = 0;
        while let Some(&unit) = part.get(next) {
            let others = network.row(unit).iter().map(|link| link.0);
            part.extend(others.filter(|&other| !std::mem::replace(&mut seen[other], true)));
            next += 1;
        }
        parts.extend(Some(part).filter(|part| !part.is_empty()));
    }
    parts
}

fn alone(network: &Network, part: &[usize]) -> Network {
    let mut links = Vec::new();
    for (i, &unit) in part.iter().enumerate() {
        let weights = part[..i].iter().enumerate().map(|(j, &other)| (j, network.row(unit).weight(other)));
        links.extend(weights.filter(|link| link.1 != 0.0).map(|(j, weight)| (i as u32, j as u32, weight)));
    }
    Network::assemble(View::Ising, links, part.iter().map(|&unit| network.thresholds()[unit]).collect(), 0.0)
}

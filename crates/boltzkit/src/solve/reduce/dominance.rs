//! Removes spins whose best value follows from one neighbour, keeping an optimum.
//!
//! Where one term of a spin outweighs all its others together, satisfying that term never costs
//! anything. Such terms that form a forest can all be satisfied at once, from the roots down.

use crate::network::{Clusters, Contraction, LayeredNetwork};

/// Rebuilding a large network pays only if it loses one spin in this many.
const SPINS_PER_REMOVAL: usize = 50;
/// A term that is this many times the rest of its row would freeze single flips, so it always goes.
const FREEZING_RATIO: f64 = 20.0;
/// A rounded sum is at least this share of the exact one.
const NEARLY: f64 = 1.0 - 1e-12;

pub(super) fn dominated(layered: &LayeredNetwork) -> Option<Contraction> {
    let (network, is_layered) = (&layered.total, layered.layers().len() > 1);
    let mut clusters = Clusters::new(network.len());
    let constant = clusters.constant();
    let mut leaders: Vec<Option<(u32, i8)>> = vec![None; constant + 1];
    let (mut removed, mut freezes) = (0, false);
    for (unit, &threshold) in network.thresholds().iter().enumerate() {
        let row = network.row(unit);
        let (sum, peak) = row.magnitudes();
        let strongest = peak.max(threshold.abs());
        if 2.0 * strongest < (sum + threshold.abs()) * NEARLY {
            continue;
        }
        let mut terms = std::iter::once((constant, -threshold)).chain(row.iter());
        let found = terms.find(|&(other, weight)| match is_layered {
            true => weight.abs() >= strongest * NEARLY && layered.dominance(unit, other) >= 0.0,
            false => weight.abs() == strongest,
        });
        let Some((leader, weight)) = found else { continue };
        // The rest is summed apart, since beside a huge term it would be lost to rounding.
        let others = row.iter().filter(|link| link.0 != leader).map(|link| link.1.abs());
        let rest = others.sum::<f64>() + if leader == constant { 0.0 } else { threshold.abs() };
        if (is_layered || strongest >= rest) && clusters.join(unit, leader) {
            leaders[unit] = Some((leader as u32, if weight > 0.0 { 1 } else { -1 }));
            removed += 1;
            freezes |= rest > 0.0 && strongest > FREEZING_RATIO * rest;
        }
    }
    let is_small = network.len() < 100_000;
    let pays = removed * SPINS_PER_REMOVAL >= network.len() || (freezes && is_small);
    (removed > 0 && pays).then(|| clusters.contract(signs_from_roots(&leaders)))
}

/// Each spin's value when the root of its tree is +1.
fn signs_from_roots(leaders: &[Option<(u32, i8)>]) -> Vec<i8> {
    let mut signs: Vec<i8> = leaders.iter().map(|leader| i8::from(leader.is_none())).collect();
    let mut path = Vec::new();
    for mut member in 0..leaders.len() {
        while let Some((leader, sign)) = leaders[member].filter(|_| signs[member] == 0) {
            path.push((member, leader as usize, sign));
            member = leader as usize;
        }
        while let Some((member, leader, sign)) = path.pop() {
            signs[member] = sign * signs[leader];
        }
    }
    signs.pop();
    signs
}

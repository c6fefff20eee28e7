//! The states of lowest energy, by enumeration.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::enumerate::Enumeration;
use super::{Workers, state_numbered};
use crate::Network;

/// A state's number and its energy in each layer. States are ordered by energy, and then by number.
#[derive(Default)]
struct RankedState {
    energies: Vec<f64>,
    number: u64,
}

impl Ord for RankedState {
    fn cmp(&self, other: &Self) -> Ordering {
        let excess: f64 = self.energies.iter().zip(&other.energies).map(|(own, other)| own - other).sum();
        (excess + 0.0).total_cmp(&0.0).then(self.number.cmp(&other.number))
    }
}

impl PartialOrd for RankedState {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for RankedState {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for RankedState {}

/// The `count` states of lowest energy, lowest first, unless `halted` says to give up. The energy is
/// the sum of those of the `layers`, and the order is exact if they are.
pub(crate) fn lowest_states(
    layers: &[Network],
    count: usize,
    halted: &dyn Fn() -> bool,
) -> Option<Vec<Vec<i8>>> {
    let enumerations: Vec<_> = layers.iter().map(Enumeration::new).collect();
    let (blocks, first) = (0..enumerations[0].blocks(), &layers[0]);
    let slack = 4.0 * layers[1..].iter().map(Network::magnitude).sum::<f64>();
    let found =
        dispatch!(Level::new(), simd => lowest_among(simd, &enumerations, slack, blocks, count, halted))?;
    Some(found.into_iter().map(|state| state_numbered(first.values(), state.number, first.len())).collect())
}

/// The numbers of the few states of lowest energy, lowest first, found by several threads.
pub(crate) fn lowest_numbers(network: &Network, count: usize, workers: Workers) -> Option<Vec<u64>> {
    let only = [Enumeration::new(network)];
    let search =
        |blocks| dispatch!(Level::new(), simd => lowest_among(simd, &only, 0.0, blocks, count, &|| false));
    let found = workers.map_blocks(only[0].blocks(), search)?;
    let mut found: Vec<RankedState> = found.into_iter().flatten().flatten().collect();
    found.sort_unstable();
    Some(found.into_iter().take(count).map(|state| state.number).collect())
}

/// The layers after the first cannot make up for a difference of `slack`, so most blocks never need them.
#[simd]
fn lowest_among<S: Simd>(
    _: S,
    layers: &[Enumeration],
    slack: f64,
    blocks: Range<u64>,
    count: usize,
    halted: &dyn Fn() -> bool,
) -> Option<Vec<RankedState>> {
    let len = layers[0].block_len();
    let (mut energies, mut excesses) = (vec![vec![0.0; len]; layers.len()], vec![0.0; len]);
    let (mut kept, mut challenger) = (BinaryHeap::<RankedState>::new(), RankedState::default());
    for block in blocks {
        if block % 256 == 255 && halted() {
            return None;
        }
        let worst = kept.peek().filter(|_| kept.len() == count);
        let cutoff = worst.map_or(f64::INFINITY, |worst| worst.energies[0] + slack);
        let cutoff = if slack > 0.0 { cutoff.next_up() } else { cutoff };
        if layers[0].lower_bound(block) >= cutoff {
            continue;
        }
        layers[0].fill(block, &mut energies[0]);
        if !energies[0].iter().fold(false, |any, &energy| any | (energy < cutoff)) {
            continue;
        }
        excesses.fill(0.0);
        for (index, (layer, energies)) in layers.iter().zip(&mut energies).enumerate() {
            if index > 0 {
                layer.fill(block, energies);
            }
            let bar = worst.map_or(f64::INFINITY, |worst| worst.energies[index]);
            excesses.iter_mut().zip(energies).for_each(|(excess, energy)| *excess += *energy - bar);
        }
        if !excesses.iter().fold(false, |any, &excess| any | (excess < 0.0)) {
            continue;
        }
        for at in (0..len).filter(|&at| excesses[at] < 0.0) {
            challenger.number = block * len as u64 + at as u64;
            challenger.energies.clear();
            challenger.energies.extend(energies.iter().map(|layer| layer[at]));
            if kept.len() < count {
                kept.push(std::mem::take(&mut challenger));
            } else if let Some(mut worst) = kept.peek_mut().filter(|worst| challenger < **worst) {
                std::mem::swap(&mut *worst, &mut challenger);
            }
        }
    }
    Some(kept.into_sorted_vec())
}

//! The states of lowest energy, by enumeration.

use std::collections::BinaryHeap;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::enumerate::Enumeration;
use super::{Workers, state_numbered};
use crate::Network;

/// An energy's rank, the state's number and the energy's bits.
type Entry = (i64, u64, u64);

/// Maps a number to an integer in the same order.
fn rank(energy: f64) -> i64 {
    let bits = energy.to_bits() as i64;
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

/// The `count` states of lowest energy, lowest first, unless `halted` says to give up.
pub(crate) fn lowest_states(
    network: &Network,
    count: usize,
    halted: &dyn Fn() -> bool,
) -> Option<Vec<Vec<i8>>> {
    let enumeration = Enumeration::new(network);
    let blocks = 0..enumeration.blocks();
    let entries = dispatch!(Level::new(), simd => lowest_among(simd, &enumeration, blocks, count, halted))?;
    Some(entries.into_iter().map(|entry| state_numbered(network.values(), entry.1, network.len())).collect())
}

/// The numbers of the few states of lowest energy, lowest first, found by several threads.
pub(crate) fn lowest_numbers(network: &Network, count: usize, workers: Workers) -> Option<Vec<u64>> {
    let enumeration = Enumeration::new(network);
    let search =
        |blocks| dispatch!(Level::new(), simd => lowest_among(simd, &enumeration, blocks, count, &|| false));
    let found = workers.map_blocks(enumeration.blocks(), search)?;
    let mut entries: Vec<Entry> = found.into_iter().flatten().flatten().collect();
    entries.sort_unstable();
    Some(entries.into_iter().take(count).map(|entry| entry.1).collect())
}

#[simd]
fn lowest_among<S: Simd>(
    _: S,
    enumeration: &Enumeration,
    blocks: Range<u64>,
    count: usize,
    halted: &dyn Fn() -> bool,
) -> Option<Vec<Entry>> {
    let mut energies = vec![0.0; enumeration.block_len()];
    let mut kept = BinaryHeap::new();
    let mut cutoff = f64::INFINITY;
    for block in blocks {
        if block % 256 == 255 && halted() {
            return None;
        }
        if enumeration.lower_bound(block) >= cutoff {
            continue;
        }
        enumeration.fill(block, &mut energies);
        if !energies.iter().fold(false, |any, &energy| any | (energy < cutoff)) {
            continue;
        }
        for (number, &energy) in (block * energies.len() as u64..).zip(&energies) {
            if energy < cutoff {
                kept.push((rank(energy), number, energy.to_bits()));
                if kept.len() > count {
                    kept.pop();
                }
                if let Some(worst) = kept.peek().filter(|_| kept.len() == count) {
                    cutoff = f64::from_bits(worst.2);
                }
            }
        }
    }
    Some(kept.into_sorted_vec())
}

//! Every state's energy, a block at a time.
//!
//! States are numbered with the first unit as the most significant bit. The states of a block
//! differ in the last few units only, so each costs two additions.

use std::collections::BinaryHeap;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use crate::Network;

const BLOCK_UNITS: usize = 10;

pub(crate) struct Enumeration<'a> {
    network: &'a Network,
    /// The units that are the same throughout a block.
    leading: usize,
    /// The energy of the links among the other units, in each of their states.
    inner: Vec<f64>,
}

/// The values of the `count` units that `number` stands for.
pub(crate) fn state_numbered(network: &Network, number: u64, count: usize) -> Vec<i8> {
    (0..count).map(|unit| network.values().value(number >> (count - 1 - unit) & 1 == 1)).collect()
}

impl<'a> Enumeration<'a> {
    pub fn new(network: &'a Network) -> Self {
        let leading = network.len().saturating_sub(BLOCK_UNITS);
        let varying = network.len() - leading;
        let mut inner = vec![0.0; 1 << varying];
        for (i, j, weight) in network.links().filter(|link| link.0 >= leading) {
            let [i, j] = [i, j].map(|unit| network.len() - 1 - unit);
            let [off, on] = [false, true].map(|on| f64::from(network.values().value(on)));
            let terms = [weight * off * off, weight * off * on, weight];
            for (number, energy) in inner.iter_mut().enumerate() {
                *energy -= terms[(number >> i & 1) + (number >> j & 1)];
            }
        }
        Self { network, leading, inner }
    }

    pub fn blocks(&self) -> u64 {
        1 << self.leading
    }

    pub fn block_len(&self) -> usize {
        self.inner.len()
    }

    /// Writes the energies of the states in `block`.
    #[inline(always)]
    pub fn fill(&self, block: u64, energies: &mut [f64]) {
        let network = self.network;
        let mut slopes = network.thresholds().to_vec();
        let mut first = network.offset();
        for (unit, value) in state_numbered(network, block, self.leading).into_iter().enumerate() {
            // So far this slope holds the links to earlier units only, so each counts once.
            first += slopes[unit] * f64::from(value);
            network.couplings().add_row(unit, -f64::from(value), &mut slopes);
        }
        let slopes = &slopes[self.leading..];
        energies[0] = first + slopes.iter().sum::<f64>() * f64::from(network.values().value(false));
        for (bit, slope) in slopes.iter().rev().enumerate() {
            let (off, on) = energies.split_at_mut(1 << bit);
            let rise = slope * network.values().span();
            on.iter_mut().zip(off).for_each(|(on, off)| *on = *off + rise);
        }
        energies.iter_mut().zip(&self.inner).for_each(|(energy, inner)| *energy += inner);
    }
}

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
    let numbers = dispatch!(Level::new(), simd => lowest_numbers(simd, network, count, halted))?;
    Some(numbers.into_iter().map(|number| state_numbered(network, number, network.len())).collect())
}

#[simd]
fn lowest_numbers<S: Simd>(
    _: S,
    network: &Network,
    count: usize,
    halted: &dyn Fn() -> bool,
) -> Option<Vec<u64>> {
    let enumeration = Enumeration::new(network);
    let mut energies = vec![0.0; enumeration.block_len()];
    let mut kept = BinaryHeap::new();
    let mut cutoff = f64::INFINITY;
    for block in 0..enumeration.blocks() {
        if block % 1024 == 1023 && halted() {
            return None;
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
    Some(kept.into_sorted_vec().into_iter().map(|entry| entry.1).collect())
}

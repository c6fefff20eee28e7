//! Ties spins to each other or to fixed values, which leaves a smaller network.
//!
//! Clamping, exact reduction and the merging of replicas are all this one operation.

use super::{Network, Values, View};
use crate::Result;
use crate::numeric::DisjointSets;
use crate::sum::Sum;

/// A union-find structure over spins, with one extra member that stands for the constant +1.
/// The highest member is the root, so the constant always is one.
pub(crate) type Clusters = DisjointSets<true>;

impl Clusters {
    pub fn new(size: usize) -> Self {
        Self::of_singles(size + 1)
    }

    /// The member whose cluster is fixed.
    pub fn constant(&self) -> usize {
        self.parents.len() - 1
    }

    /// One spin for each free cluster. With all of them at +1 the original spins are `signs`.
    pub fn contract(mut self, signs: Vec<i8>) -> Contraction {
        let constant = self.constant();
        let mut targets = vec![FIXED; constant + 1];
        let mut size = 0;
        for member in (0..constant).filter(|&member| self.parents[member] as usize == member) {
            targets[member] = size;
            size += 1;
        }
        for member in 0..constant {
            targets[member] = targets[self.root(member)];
        }
        targets.pop();
        Contraction { targets, signs, size: size as usize }
    }
}

const FIXED: u32 = u32::MAX;

/// States each original spin as a sign times a remaining spin, or as a sign alone.
#[derive(Debug, Clone)]
pub(crate) struct Contraction {
    targets: Vec<u32>,
    signs: Vec<i8>,
    size: usize,
}

impl Contraction {
    /// Fixes the units in `clamps`, given as index and value, and leaves the rest in their order.
    pub fn clamping(network: &Network, clamps: &[(usize, i8)]) -> Result<Self> {
        network.check_clamps(clamps)?;
        let (mut clusters, mut signs) = (Clusters::new(network.len()), vec![1; network.len()]);
        for &(unit, value) in clamps {
            clusters.join(unit, network.len());
            signs[unit] = Values::Spin.value(value > 0);
        }
        Ok(clusters.contract(signs))
    }

    /// The number of spins that remain.
    pub fn len(&self) -> usize {
        self.size
    }

    /// The spin network that has, in each state, the energy of `network` in the expanded state.
    pub fn apply(&self, network: &Network) -> Network {
        if network.values() == Values::Binary {
            let spins = network.to_view(View::Ising);
            return if self.is_identity() { spins } else { self.apply(&spins) };
        }
        if self.is_identity() {
            return network.clone();
        }
        let mut links = Vec::new();
        let mut thresholds = vec![Sum::default(); self.size];
        let mut offset = Sum::default();
        offset.add(network.offset);
        let mut add_linear =
            |target: u32, value: f64| thresholds.get_mut(target as usize).unwrap_or(&mut offset).add(value);
        for (unit, (&target, &sign)) in self.targets.iter().zip(&self.signs).enumerate() {
            add_linear(target, network.thresholds[unit] * f64::from(sign));
            for (other, weight) in network.row(unit).after(unit).iter() {
                let weight = weight * f64::from(sign * self.signs[other]);
                match (target, self.targets[other]) {
                    (a, b) if a == b => add_linear(FIXED, -weight),
                    (FIXED, free) | (free, FIXED) => add_linear(free, -weight),
                    (a, b) => links.push((a, b, weight)),
                }
            }
        }
        let thresholds = thresholds.into_iter().map(Sum::value).collect();
        Network::assemble(View::Ising, links, thresholds, offset.value())
    }

    fn is_identity(&self) -> bool {
        self.size == self.targets.len() && self.signs.iter().all(|&sign| sign == 1)
    }

    /// The original state, in `values`, that the remaining `spins` stand for.
    pub fn expand(&self, spins: &[i8], values: Values) -> Vec<i8> {
        let spin = |target: u32| spins.get(target as usize).copied().unwrap_or(1);
        let members = self.targets.iter().zip(&self.signs);
        members.map(|(&target, sign)| values.value(sign * spin(target) > 0)).collect()
    }

    /// The remaining spins that agree with most of an original `state`, given in either values.
    pub fn project(&self, state: &[i8]) -> Vec<i8> {
        let mut votes = vec![0i32; self.size];
        for ((&target, &sign), &value) in self.targets.iter().zip(&self.signs).zip(state) {
            if let Some(vote) = votes.get_mut(target as usize) {
                *vote += i32::from(sign * Values::Spin.value(value > 0));
            }
        }
        votes.into_iter().map(|vote| Values::Spin.value(vote >= 0)).collect()
    }
}

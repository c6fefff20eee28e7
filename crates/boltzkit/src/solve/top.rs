//! The best distinct states.

use std::collections::{BTreeSet, HashSet};

use super::candidate::ScoredSpins;
use crate::Network;

/// Keeps the best few of the states that it is offered.
pub(super) struct TopStates {
    capacity: usize,
    members: BTreeSet<ScoredSpins>,
    /// The best states in their exact order, which rounded energies might not give.
    ordered: Option<Vec<Vec<i8>>>,
}

impl TopStates {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, members: BTreeSet::new(), ordered: None }
    }

    pub fn ordered(states: Vec<Vec<i8>>) -> Self {
        Self { ordered: Some(states), ..Self::new(0) }
    }

    pub fn admits(&self, energy: f64) -> bool {
        self.members.len() < self.capacity || self.members.last().is_some_and(|worst| energy < worst.energy)
    }

    pub fn offer(&mut self, candidate: ScoredSpins) {
        if self.admits(candidate.energy)
            && self.members.insert(candidate)
            && self.members.len() > self.capacity
        {
            self.members.pop_last();
        }
    }

    /// The members, best first, once those one flip from a member have had their chance.
    ///
    /// Anneals end in local minima, but the next best states are mostly their neighbours.
    pub fn with_neighbours(mut self, network: &Network, halted: &dyn Fn() -> bool) -> Vec<Vec<i8>> {
        if let Some(states) = self.ordered {
            return states;
        }
        self.add_neighbours(network, halted);
        self.members.into_iter().map(|member| member.spins).collect()
    }

    fn add_neighbours(&mut self, network: &Network, halted: &dyn Fn() -> bool) {
        let mut expanded = HashSet::new();
        loop {
            let fresh = self.members.iter().filter(|member| !expanded.contains(&member.spins));
            // Taking the better part first spares the work on members that it displaces.
            let parents: Vec<ScoredSpins> = fresh.take(1 + expanded.len()).cloned().collect();
            if parents.is_empty() {
                return;
            }
            for parent in parents {
                if !expanded.is_empty() && halted() {
                    return;
                }
                self.offer_neighbours(network, &parent);
                expanded.insert(parent.spins);
            }
        }
    }

    fn offer_neighbours(&mut self, network: &Network, parent: &ScoredSpins) {
        let activations = network.activations_of(&parent.spins);
        let energy = |unit: usize| parent.energy + network.flip_cost(parent.spins[unit], activations[unit]);
        let mut units: Vec<usize> = (0..network.len()).filter(|&unit| self.admits(energy(unit))).collect();
        units.sort_by(|&a, &b| energy(a).total_cmp(&energy(b)));
        for unit in units.into_iter().take(self.capacity) {
            if self.admits(energy(unit)) {
                let mut spins = parent.spins.clone();
                spins[unit] = -spins[unit];
                self.offer(ScoredSpins::new(network, spins));
            }
        }
    }
}

//! The best states that differ widely from each other, as parents for crossover.
//!
//! A pool that is kept apart by distance is what lets a memetic search go on gaining (Lü, Glover and
//! Hao, "A hybrid metaheuristic approach to solving the UBQP problem", 2010).

use rand::seq::IndexedRandom;

use super::candidate::ScoredSpins;
use crate::{Network, Seed};

const MOST_ELITES: usize = 8;
const FEWEST_PARENTS: usize = 4;
/// Two elites are at least this share as far apart as independent anneals end.
const LEAST_SEPARATION: f64 = 0.3;

pub(super) struct ElitePool {
    /// Best first.
    members: Vec<ScoredSpins>,
    /// Whether a state and its mirror image are one.
    is_symmetric: bool,
    /// A running mean of how far an independent anneal ends from the best state.
    usual_distance: f64,
}

fn differences(a: &[i8], b: &[i8]) -> usize {
    a.iter().zip(b).map(|(a, b)| u32::from(a != b)).sum::<u32>() as usize
}

impl ElitePool {
    pub fn new(network: &Network) -> Self {
        Self { members: Vec::new(), is_symmetric: network.is_symmetric(), usual_distance: 0.0 }
    }

    pub fn members(&self) -> &[ScoredSpins] {
        &self.members
    }

    fn distance(&self, a: &ScoredSpins, b: &ScoredSpins) -> f64 {
        let count = differences(&a.spins, &b.spins);
        (if self.is_symmetric { count.min(a.spins.len() - count) } else { count }) as f64
    }

    /// Takes `state` in, unless a better member is near. It displaces the worse ones that are.
    pub fn offer(&mut self, state: ScoredSpins, is_independent: bool) {
        if let Some(best) = self.members.first().filter(|_| is_independent) {
            let distance = self.distance(best, &state);
            self.usual_distance += (distance - self.usual_distance) / self.members.len().min(4) as f64;
        }
        let least = LEAST_SEPARATION * self.usual_distance;
        let near: Vec<bool> =
            self.members.iter().map(|member| self.distance(member, &state) <= least).collect();
        // Of equals the newer is kept, so that the pool drifts along a plateau.
        let place = self.members.partition_point(|member| member.energy < state.energy);
        if !near[..place].contains(&true) {
            let mut near = near.into_iter();
            self.members.retain(|_| near.next() == Some(false));
            self.members.insert(place, state);
            self.members.truncate(MOST_ELITES);
        }
    }

    /// Two members at random, the second mirrored if that brings it nearer. A small pool gives none.
    pub fn parents(&self, seed: Seed) -> Option<[Vec<i8>; 2]> {
        if self.members.len() < FEWEST_PARENTS {
            return None;
        }
        let [first, mut second] = self.members.sample_array(&mut seed.stream())?.map(|member| member.spins);
        if self.is_symmetric && 2 * differences(&first, &second) > first.len() {
            second.iter_mut().for_each(|spin| *spin = -*spin);
        }
        Some([first, second])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten spins at +1 for each of the `blocks`, of ten.
    fn state(energy: f64, blocks: &[usize]) -> ScoredSpins {
        ScoredSpins {
            energy,
            spins: (0..100).map(|unit| if blocks.contains(&(unit / 10)) { 1 } else { -1 }).collect(),
        }
    }

    #[test]
    fn the_pool_keeps_the_best_of_each_neighbourhood() {
        let mut pool = ElitePool::new(&Network::ising(&[0.0; 100], []).unwrap());
        pool.offer(state(-5.0, &[]), true);
        pool.offer(state(-3.0, &[0, 1, 2, 3, 4]), true);
        // Near the first and worse, the first's mirror image, and near the second and better.
        pool.offer(state(-4.0, &[9]), false);
        pool.offer(state(-4.5, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]), false);
        pool.offer(state(-6.0, &[0, 1, 2, 3]), false);
        assert_eq!(pool.members(), [state(-6.0, &[0, 1, 2, 3]), state(-5.0, &[])]);
        assert!(pool.parents(Seed::new(0)).is_none());

        pool.offer(state(-2.0, &[2, 3, 4, 5, 6, 7, 8]), false);
        pool.offer(state(-1.0, &[0, 2, 5, 6]), false);
        for seed in 0..20 {
            let [first, second] = pool.parents(Seed::new(seed)).unwrap();
            assert!((1..=50).contains(&differences(&first, &second)));
        }
    }
}

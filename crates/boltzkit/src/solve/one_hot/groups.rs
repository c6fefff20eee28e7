//! Finds the groups of a penalty model in which at most one variable should be on.
//!
//! Two variables conflict when having both on costs at least what either gains alone. OneHotGroups are
//! cliques of conflicts, and a variable may be in two, such as the row and the column of a permutation.

use crate::Network;

pub(super) const NONE: u32 = u32::MAX;
/// A variable's own cost may hide this share of its reward.
const REWARD_TOLERANCE: f64 = 0.25;

#[derive(Clone)]
pub(super) struct OneHotGroups {
    /// Each variable's groups.
    pub of: Vec<[u32; 2]>,
    /// The energy that each variable saves by being on alone, or 0 if that is no penalty's reward.
    pub gains: Vec<f64>,
    /// For each group, the later groups that it meets, in order, each with the variable that they share.
    crossings: Vec<Vec<(u32, u32)>>,
}

impl OneHotGroups {
    /// The groups of a spin network, with +1 as on, if most of its variables are in one.
    pub fn find(network: &Network) -> Option<Self> {
        if network.is_symmetric() {
            return None;
        }
        // A penalty's reward outweighs all that the other variables could add to it. A chance gain does not.
        let gain = |unit: usize| {
            let weights = network.row(unit).weights;
            let alone = -2.0 * (network.thresholds()[unit] + weights.iter().sum::<f64>());
            if alone > 4.0 * weights.iter().map(|weight| weight.max(0.0)).sum::<f64>() { alone } else { 0.0 }
        };
        let gains: Vec<f64> = (0..network.len()).map(gain).collect();
        let conflict = |i: usize, j: usize, weight: f64| {
            gains[i].min(gains[j]) > 0.0 && -4.0 * weight >= gains[i].max(gains[j]) * (1.0 - 1e-9)
        };
        let mut groups =
            Self { of: vec![[NONE; 2]; network.len()], gains: gains.clone(), crossings: Vec::new() };
        groups.add_cliques(network, conflict);
        let grouped = groups.of.iter().filter(|of| of[0] != NONE).count();
        (2 * grouped > network.len()).then(|| groups.with_weaker_penalty(network).unwrap_or(groups))
    }

    /// The groups with a second one for every variable, if each has one under a weaker penalty, as
    /// where a permutation's columns have a lower penalty than its rows.
    fn with_weaker_penalty(&self, network: &Network) -> Option<Self> {
        if self.of.iter().any(|of| of[0] == NONE || of[1] != NONE) {
            return None;
        }
        // A squared one-hot penalty rewards a variable with half of what it charges a pair.
        let unexplained = |unit: usize| self.gains[unit] - 2.0 * network.row(unit).magnitudes().1;
        let rewards: Vec<f64> = (0..network.len()).map(unexplained).collect();
        let mut groups = self.clone();
        groups.add_cliques(network, |i, j, weight| {
            [i, j].iter().all(|&unit| (-2.0 * weight / rewards[unit] - 1.0).abs() < REWARD_TOLERANCE)
        });
        groups.of.iter().all(|of| of[1] != NONE).then_some(groups)
    }

    /// Puts each variable in cliques of `conflict`, until it is in two groups.
    fn add_cliques(&mut self, network: &Network, conflict: impl Fn(usize, usize, f64) -> bool) {
        for first in 0..network.len() {
            if self.gains[first] == 0.0 {
                continue;
            }
            let conflicting =
                network.row(first).iter().filter(|&(other, weight)| conflict(first, other, weight));
            let conflicting: Vec<usize> = conflicting.map(|link| link.0).collect();
            while self.of[first][1] == NONE {
                let mut clique = vec![first];
                for &other in &conflicting {
                    let fits = |&member: &usize| {
                        !self.share(member, other)
                            && conflict(member, other, network.row(other).weight(member))
                    };
                    if self.of[other][1] == NONE && clique.iter().all(fits) {
                        clique.push(other);
                    }
                }
                if clique.len() == 1 {
                    break;
                }
                self.add(&clique);
            }
        }
    }

    pub fn count(&self) -> usize {
        self.crossings.len()
    }

    pub fn share(&self, a: usize, b: usize) -> bool {
        self.of[a].iter().any(|group| *group != NONE && self.of[b].contains(group))
    }

    fn add(&mut self, members: &[usize]) {
        let group = self.count() as u32;
        self.crossings.push(Vec::new());
        for &member in members {
            match &mut self.of[member] {
                [first @ NONE, _] => *first = group,
                [first, second] => {
                    *second = group;
                    self.crossings[*first as usize].push((group, member as u32));
                }
            }
        }
    }

    /// The group of `unit` that is not `group`.
    #[inline(always)]
    pub fn other(&self, unit: u32, group: u32) -> u32 {
        let [first, second] = self.of[unit as usize];
        if first == group { second } else { first }
    }

    #[inline(always)]
    pub fn crossing(&self, a: u32, b: u32) -> Option<u32> {
        let met = self.crossings.get(a.min(b) as usize)?;
        met.binary_search_by_key(&a.max(b), |crossing| crossing.0).ok().map(|place| met[place].1)
    }
}

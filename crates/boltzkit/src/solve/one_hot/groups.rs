//! Finds the groups of a penalty model in which at most one variable should be on.
//!
//! Two variables conflict when having both on costs at least what either gains alone. Groups are
//! cliques of conflicts, and a variable may be in two, such as the row and the column of a permutation.

use crate::Network;

pub(super) const NONE: u32 = u32::MAX;

pub(super) struct Groups {
    /// Each variable's groups.
    pub of: Vec<[u32; 2]>,
    /// The energy that each variable saves by being on alone, or 0 if that is no penalty's reward.
    pub gains: Vec<f64>,
    /// For each group, the later groups that it meets, in order, each with the variable that they share.
    crossings: Vec<Vec<(u32, u32)>>,
}

impl Groups {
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
        for first in (0..network.len()).filter(|&unit| gains[unit] > 0.0) {
            let rivals = network.row(first).iter().filter(|&(other, weight)| conflict(first, other, weight));
            let rivals: Vec<usize> = rivals.map(|link| link.0).collect();
            while groups.of[first][1] == NONE {
                let mut clique = vec![first];
                for &rival in &rivals {
                    let fits = |&member: &usize| {
                        !groups.share(member, rival)
                            && conflict(member, rival, network.row(rival).weight(member))
                    };
                    if groups.of[rival][1] == NONE && clique.iter().all(fits) {
                        clique.push(rival);
                    }
                }
                if clique.len() == 1 {
                    break;
                }
                groups.add(&clique);
            }
        }
        let grouped = groups.of.iter().filter(|of| of[0] != NONE).count();
        (2 * grouped > network.len()).then_some(groups)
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

//! Finds the groups in which a QUBO wants a given number of variables on, such as exactly one.
//!
//! The penalty P·(Σ x − b)² puts the one value 2·P on every pair of the group. The objective may change
//! a few of those pairs, as a cut's edges do under a penalty on its balance.

use super::square::{SquaredPenalty, is_near};
use crate::Network;

/// So many variables are tried before a model is taken to have no groups.
const TRIED_SEEDS: usize = 24;
/// If fewer of them are in small groups, those are taken for chance.
const FEWEST_FINDS: usize = 4;
/// The values that are tried for a variable's links: the largest few, and the commonest.
const LARGEST_VALUES: usize = 3;
/// From this size, a clique is no accident, and a share of its pairs may have other values.
const LARGE: usize = 8;
const LEAST_DENSITY: f64 = 0.85;
/// The members of a large group that vote on who else belongs to it.
const VOTERS: usize = 15;
const MOST_GROUPS_OF_A_VARIABLE: usize = 2;

struct Group {
    members: Vec<usize>,
    /// The QUBO's value on each pair.
    value: f64,
}

struct GroupFinder<'a> {
    qubo: &'a Network,
    groups: Vec<Group>,
    groups_of: Vec<Vec<usize>>,
    /// Counts for each variable, which are 0 between uses.
    votes: Vec<usize>,
}

/// Where groups are the only constraints, a few small ones are not worth the search.
pub(super) fn find(qubo: &Network, are_alone: bool) -> Vec<SquaredPenalty> {
    let size = qubo.len();
    let mut finder =
        GroupFinder { qubo, groups: Vec::new(), groups_of: vec![Vec::new(); size], votes: vec![0; size] };
    // The strongest links come first, so that a chance clique of weaker ones takes no group's place.
    for values in [1, LARGEST_VALUES + 1] {
        let known = finder.groups.len();
        let seeds = (0..size).step_by(size.div_ceil(TRIED_SEEDS).max(1));
        seeds.clone().for_each(|unit| finder.grow_from(unit, values));
        finder.drop_unsound(known, TRIED_SEEDS.min(size));
        let is_chance = are_alone
            && seeds.filter(|&unit| !finder.groups_of[unit].is_empty()).count() < FEWEST_FINDS
            && finder.groups.iter().all(|group| group.members.len() < LARGE);
        if finder.groups.len() > known && !is_chance {
            (0..size).for_each(|unit| finder.grow_from(unit, values));
            finder.drop_unsound(known, size);
        }
    }
    let mut groups: Vec<&Group> = finder.groups.iter().collect();
    // Under a dense objective no two pairs are the same, but a count of all variables still shows.
    let everything = (groups.is_empty() && is_uniformly_repulsive(qubo)).then(|| {
        let value = qubo.links().map(|link| -link.2).sum::<f64>() / qubo.link_count() as f64;
        Group { members: (0..size).collect(), value }
    });
    groups.extend(&everything);
    with_counts(qubo, &groups)
}

/// Whether nearly every pair has a link that repels, and none is far from the usual strength.
pub(super) fn is_uniformly_repulsive(network: &Network) -> bool {
    let pairs = network.len() * network.len().saturating_sub(1) / 2;
    pairs > 0 && network.link_count() as f64 >= LEAST_DENSITY * pairs as f64 && {
        let sample: Vec<f64> = (0..network.len())
            .step_by(network.len().div_ceil(VOTERS))
            .flat_map(|unit| network.row(unit).iter())
            .map(|link| -link.1)
            .collect();
        let mean = sample.iter().sum::<f64>() / sample.len() as f64;
        let usual = sample.iter().filter(|&&value| (value - mean).abs() < mean / 2.0).count();
        usual as f64 >= LEAST_DENSITY * sample.len() as f64
    }
}

impl GroupFinder<'_> {
    fn share_a_group(&self, a: usize, b: usize) -> bool {
        self.groups_of[a].iter().any(|group| self.groups_of[b].contains(group))
    }

    fn linked(&self, unit: usize, value: f64) -> impl Iterator<Item = usize> {
        self.qubo.row(unit).iter().filter(move |link| is_near(-link.1, value)).map(|link| link.0)
    }

    /// Checks the groups after the `known` ones, which have grown from so many `seeds`.
    fn drop_unsound(&mut self, known: usize, seeds: usize) {
        // Any link is a clique, so pairs count only if nearly every variable has one of the same value.
        let pairs = self.groups[known..].iter().filter(|group| group.members.len() == 2);
        let mut values: Vec<f64> = pairs.map(|group| group.value).collect();
        values.sort_unstable_by(f64::total_cmp);
        let mut classes = values.chunk_by(|&a, &b| is_near(a, b));
        let common = classes.find(|class| 2.0 * class.len() as f64 >= LEAST_DENSITY * seeds as f64);
        let is_kept = |(index, group): (usize, &Group)| {
            let is_chance =
                group.members.len() == 2 && !common.is_some_and(|class| is_near(class[0], group.value));
            index < known || (!is_chance && self.is_sound(group))
        };
        let mut verdicts = self.groups.iter().enumerate().map(is_kept).collect::<Vec<_>>().into_iter();
        self.groups.retain(|_| verdicts.next() == Some(true));
        self.groups_of.iter_mut().for_each(Vec::clear);
        for (index, group) in self.groups.iter().enumerate() {
            group.members.iter().for_each(|&member| self.groups_of[member].push(index));
        }
    }

    /// Adds the groups that `unit` is in, trying so many `values` of its links.
    fn grow_from(&mut self, unit: usize, values: usize) {
        let is_open = |other: usize| values == 1 || !self.share_a_group(unit, other);
        let links = self.qubo.row(unit).iter().filter(|link| link.1 < 0.0 && is_open(link.0));
        let mut links: Vec<(usize, f64)> = links.map(|(other, weight)| (other, -weight)).collect();
        links.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let classes = || links.chunk_by(|a, b| is_near(a.1, b.1));
        let tried = classes().take(LARGEST_VALUES).chain(classes().max_by_key(|class| class.len()));
        for class in tried.take(values) {
            let mut failures = 0;
            for &(partner, value) in class {
                if failures == 3 || self.groups_of[unit].len() == MOST_GROUPS_OF_A_VARIABLE {
                    break;
                }
                if !self.share_a_group(unit, partner) {
                    failures += usize::from(self.try_group(unit, partner, value).is_none());
                }
            }
        }
    }

    /// The variables that more than half of the `voters` have a link of this value to, or are.
    fn elected(&mut self, voters: &[usize], value: f64) -> Vec<usize> {
        let ballots: Vec<usize> =
            voters.iter().flat_map(|&voter| self.linked(voter, value).chain([voter])).collect();
        ballots.iter().for_each(|&unit| self.votes[unit] += 1);
        ballots.into_iter().filter(|&unit| 2 * std::mem::take(&mut self.votes[unit]) > voters.len()).collect()
    }

    fn try_group(&mut self, unit: usize, partner: usize, value: f64) -> Option<()> {
        let mut members = self.elected(&[unit, partner], value);
        if members.len() >= LARGE {
            let voters: Vec<usize> =
                members.iter().copied().step_by(members.len().div_ceil(VOTERS)).collect();
            members = self.elected(&voters, value);
        }
        members.iter().for_each(|&member| self.votes[member] = 1);
        let (others, density) =
            (members.len().max(1) as f64 - 1.0, if members.len() < LARGE { 1.0 } else { LEAST_DENSITY });
        let inside =
            |member: usize| self.linked(member, value).filter(|&other| self.votes[other] == 1).count() as f64;
        let has_room = |member: usize| self.groups_of[member].len() < MOST_GROUPS_OF_A_VARIABLE;
        let is_new = members.len() > 1 && !self.share_a_group(members[0], members[1]);
        let pairs = members.iter().filter(|_| is_new).enumerate().try_fold(0.0, |pairs, (seen, &member)| {
            // The first few members show a dense graph's chance subset for what it is.
            let is_hopeless = seen >= LARGE && pairs < density * density * others * seen as f64;
            Some(inside(member))
                .filter(|&own| !is_hopeless && has_room(member) && 2.0 * own >= density * others)
                .map(|own| pairs + own)
        });
        members.iter().for_each(|&member| self.votes[member] = 0);
        pairs.filter(|&pairs| is_new && pairs >= density * others * members.len() as f64)?;
        members.iter().for_each(|&member| self.groups_of[member].push(self.groups.len()));
        self.groups.push(Group { members, value });
        Some(())
    }

    /// A small clique may be a few edges of a graph, unless its members have no other such links.
    fn is_sound(&self, Group { members, value }: &Group) -> bool {
        let is_closed = |&member: &usize| {
            let is_pair = members.len() == 2;
            self.linked(member, *value).all(|other| {
                if is_pair { members.contains(&other) } else { self.share_a_group(member, other) }
            })
        };
        members.len() >= LARGE || members.iter().all(is_closed)
    }
}

/// Each group's penalty, with the number of its variables that should be on.
fn with_counts(qubo: &Network, groups: &[&Group]) -> Vec<SquaredPenalty> {
    let (mut sizes, mut is_inside) = (vec![Vec::new(); qubo.len()], vec![false; qubo.len()]);
    groups
        .iter()
        .for_each(|group| group.members.iter().for_each(|&unit| sizes[unit].push(group.members.len())));
    let mean_cost = |units: &mut dyn Iterator<Item = usize>| {
        let (sum, count) =
            units.fold((0.0, 0.0), |(sum, count), unit| (sum + qubo.thresholds()[unit], count + 1.0));
        sum / count
    };
    let crossed_cost = mean_cost(&mut (0..qubo.len()).filter(|&unit| sizes[unit].len() > 1));
    let penalty = |&&Group { ref members, value }: &&Group| {
        let (size, cost) = (members.len() as f64, mean_cost(&mut members.iter().copied()));
        let smallest = |unit: &usize| sizes[*unit].iter().copied().min().unwrap_or(1);
        let count = if members.iter().any(|&unit| sizes[unit].len() == 1) {
            members.iter().for_each(|&unit| is_inside[unit] = true);
            let (mut within, mut rewards) = (0.0, 0.0);
            for (other, weight) in members.iter().flat_map(|&unit| qubo.row(unit).iter()) {
                *(if is_inside[other] { &mut within } else { &mut rewards }) +=
                    if is_inside[other] { -weight } else { weight.max(0.0) };
            }
            members.iter().for_each(|&unit| is_inside[unit] = false);
            // At this count, one more variable on costs nothing on average. Links to other variables
            // may pay for the first.
            let balanced = |cost: f64| 0.5 - cost * size * (size - 1.0) / within;
            balanced(cost).max(balanced(cost - rewards / size).min(1.0))
        } else if members.iter().all(|unit| smallest(unit) == members.len()) {
            1.0
        } else {
            // It crosses one-hot groups, and gets its share of them, as its costs differ from the others'.
            members.iter().map(|unit| 1.0 / smallest(unit) as f64).sum::<f64>()
                + (crossed_cost - cost) / value
        };
        // An objective on every pair shifts the estimate, so both counts beside it stay allowed.
        let leeway = if members.len() == qubo.len() { 0.1 } else { 0.4 };
        let (low, high) = match count {
            ..0.55 => (0.0, 1.0),
            ..=1.5 => (1.0, 1.0),
            _ if (count - count.round()).abs() < leeway => (count.round(), count.round()),
            _ => (count.floor(), count.ceil()),
        };
        SquaredPenalty {
            terms: members.iter().map(|&unit| (unit, 1.0)).collect(),
            low,
            high,
            weight: value / 2.0,
        }
    };
    groups.iter().map(penalty).collect()
}

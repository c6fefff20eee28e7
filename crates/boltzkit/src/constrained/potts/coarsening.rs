//! Merges items that attract each other into clusters, which are the items of a smaller Potts model.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::model::{Labels, PottsModel};
use crate::Stream;
use crate::constrained::working_model::FlatLists;

/// A cluster has at most this many times the members of an average item.
const GROWTH: f64 = 4.0;
/// A level must have no more than this share of the items of the one before.
const LEAST_SHRINKING: f64 = 0.95;
const NONE: u32 = u32::MAX;

pub(super) struct CoarseLevel {
    pub model: PottsModel,
    /// The cluster of each item of the finer level.
    cluster_of: Vec<u32>,
}

impl CoarseLevel {
    /// Clusters of up to `most_members`, within which each of `kept` has one label. `None` if too few form.
    pub fn of(fine: &PottsModel, kept: &[Labels], most_members: f64, random: &mut Stream) -> Option<Self> {
        let (cluster_of, members) = cluster(fine, kept, most_members, random);
        let has_shrunk = members.len() as f64 <= LEAST_SHRINKING * fine.items() as f64;
        has_shrunk.then(|| Self { model: contract(fine, &cluster_of, members), cluster_of })
    }

    /// The clusters' labels, from those of their items.
    pub fn restrict(&self, fine: &[u32]) -> Labels {
        let mut labels = vec![0; self.model.items()];
        self.cluster_of.iter().zip(fine).for_each(|(&cluster, &label)| labels[cluster as usize] = label);
        labels
    }

    /// The items' labels, from those of their clusters.
    pub fn project(&self, coarse: &[u32]) -> Labels {
        self.cluster_of.iter().map(|&cluster| coarse[cluster as usize]).collect()
    }
}

/// In a random order, each item that is still alone joins the neighbour that attracts it most for its size.
fn cluster(
    fine: &PottsModel,
    kept: &[Labels],
    most_members: f64,
    random: &mut Stream,
) -> (Vec<u32>, Vec<u32>) {
    let average = f64::from(fine.members.iter().sum::<u32>()) / fine.items() as f64;
    let most_members = most_members.min(GROWTH * average) as u32;
    let is_clamped: Vec<bool> = (0..fine.items()).map(|item| fine.is_clamped(item)).collect();
    let mut order: Vec<usize> = (0..fine.items()).collect();
    order.shuffle(random);
    let (mut cluster_of, mut members) = (vec![NONE; fine.items()], Vec::<u32>::new());
    for item in order {
        if cluster_of[item] != NONE {
            continue;
        }
        let (mut partner, mut highest) = (item, 0.0);
        for &(other, weight) in fine.links.of(item).iter().filter(|link| link.1 < 0.0 && !is_clamped[item]) {
            let other = other as usize;
            let size = members.get(cluster_of[other] as usize).copied().unwrap_or(fine.members[other]);
            let rating = weight * weight / f64::from(size) * (1.0 + 0.5 * random.random::<f64>());
            if rating > highest
                && size + fine.members[item] <= most_members
                && !is_clamped[other]
                && kept.iter().all(|labels| labels[item] == labels[other])
            {
                (partner, highest) = (other, rating);
            }
        }
        if cluster_of[partner] == NONE {
            cluster_of[partner] = members.len() as u32;
            members.push(fine.members[partner]);
        }
        if partner != item {
            cluster_of[item] = cluster_of[partner];
            members[cluster_of[item] as usize] += fine.members[item];
        }
    }
    (cluster_of, members)
}

fn contract(fine: &PottsModel, cluster_of: &[u32], members: Vec<u32>) -> PottsModel {
    let count = members.len();
    let summed = |values: &[f64], width: usize| {
        let mut sums = vec![0.0; count * width];
        for (values, &cluster) in values.chunks_exact(width.max(1)).zip(cluster_of) {
            sums[cluster as usize * width..].iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        }
        sums
    };
    let items = FlatLists::gather(count, || cluster_of.iter().map(|&cluster| cluster as usize).zip(0usize..));
    let (mut links, mut places) = (FlatLists::<(u32, f64)>::empty(), vec![usize::MAX; count]);
    for cluster in 0..count {
        let first = links.items.len();
        for &(other, weight) in items.of(cluster).iter().flat_map(|&item| fine.links.of(item)) {
            let other = cluster_of[other as usize];
            let place = &mut places[other as usize];
            if (first..links.items.len()).contains(place) {
                links.items[*place].1 += weight;
            } else if other as usize != cluster {
                *place = links.items.len();
                links.items.push((other, weight));
            }
        }
        links.end_list();
    }
    let (fields, sizes) = (summed(&fine.fields, fine.label_count), summed(&fine.sizes, fine.sums.len()));
    PottsModel { links, fields, sizes, members, sums: fine.sums.clone(), ..*fine }
}

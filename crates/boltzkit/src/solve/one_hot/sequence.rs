//! Recognises a permutation whose costs link only neighbouring places, as in a tour or a running order.
//!
//! Swaps anneal such a model poorly. Reversing or rotating a stretch of it changes few of the costs that matter.

use super::groups::{NONE, OneHotGroups};
use crate::Network;

/// The groups that are places, in their order along a path or round a ring.
pub(super) fn places(network: &Network, groups: &OneHotGroups) -> Option<Vec<u32>> {
    if groups.of.iter().any(|of| of[1] == NONE) {
        return None;
    }
    // Either of a variable's groups may be the place. The places are then those that its item crosses.
    groups.of.first()?.iter().find_map(|&item| {
        let mut is_place = vec![false; groups.count()];
        for unit in (0..network.len()).filter(|&unit| groups.of[unit].contains(&item)) {
            is_place[groups.other(unit as u32, item) as usize] = true;
        }
        in_order(&neighbours(network, groups, &is_place)?)
    })
}

/// The places that each place has costs with, unless one has more than two.
fn neighbours(network: &Network, groups: &OneHotGroups, is_place: &[bool]) -> Option<Vec<Vec<u32>>> {
    let place_of = |unit: usize| match groups.of[unit].map(|group| is_place[group as usize]) {
        [true, false] => Some(groups.of[unit][0]),
        [false, true] => Some(groups.of[unit][1]),
        _ => None,
    };
    let mut neighbours = vec![Vec::new(); groups.count()];
    for unit in 0..network.len() {
        let near = &mut neighbours[place_of(unit)? as usize];
        for (other, _) in network.row(unit).iter().filter(|link| !groups.share(unit, link.0)) {
            near.extend(Some(place_of(other)?).filter(|place| !near.contains(place)));
            if near.len() > 2 {
                return None;
            }
        }
    }
    Some(neighbours)
}

fn in_order(neighbours: &[Vec<u32>]) -> Option<Vec<u32>> {
    let linked = (0..neighbours.len()).filter(|&place| !neighbours[place].is_empty());
    let mut order = vec![linked.clone().min_by_key(|&place| neighbours[place].len())? as u32];
    while let Some(&next) = neighbours[*order.last()? as usize].iter().find(|place| !order.contains(place)) {
        order.push(next);
    }
    (order.len() > 3 && order.len() == linked.count()).then_some(order)
}

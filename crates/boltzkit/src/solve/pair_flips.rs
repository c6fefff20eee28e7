//! Anneals by flipping two linked spins at once (Kawasaki, 1966).
//!
//! Under a penalty such as "exactly k are on", every single flip pays it, but turning one variable
//! off and another on does not.

use rand::RngExt;

use super::candidate::ScoredSpins;
use crate::driver::accepts;
use crate::{Network, Schedule, Seed, Stream};

/// Nominal cycles for the whole anneal: so many for each spin, up to a few hundredths of a second.
const WORK_PER_SPIN: usize = 200_000;
const MOST_WORK: usize = 150_000_000;
const PROPOSAL_COST: usize = 60;
/// A larger network would get too few sweeps to gain from them.
const LARGEST: usize = 30_000;
const SAMPLED_MOVES: usize = 2000;
/// The first and last temperatures, as shares of the median cost of a move that keeps the penalties.
const HOT_SHARE: f64 = 0.3;
const COLD_SHARE: f64 = 0.02;

/// A state that is no worse than `start`.
pub(super) fn anneal_pairs(network: &Network, start: Vec<i8>, seed: Seed) -> Vec<i8> {
    if network.link_count() == 0 || network.len() > LARGEST {
        return start;
    }
    let (mut spins, mut stream) = (start.clone(), seed.stream());
    let mut activations = network.activations_of(&spins);
    // Where the two flips cost less than their link, the second has undone the first one's penalty.
    let sampled = (0..SAMPLED_MOVES).filter_map(|_| propose(network, &spins, &activations, &mut stream));
    let mut costs: Vec<f64> = sampled
        .filter(|pair| pair.cost > 0.0 && pair.cost < pair.weight.abs())
        .map(|pair| pair.cost)
        .collect();
    costs.sort_unstable_by(f64::total_cmp);
    let Some(median) = costs.get(costs.len() / 2) else { return start };
    let schedule = Schedule::between(HOT_SHARE * median, COLD_SHARE * median);

    let (total, mut work) = (MOST_WORK.min(WORK_PER_SPIN * network.len()), 0);
    while work < total {
        work += PROPOSAL_COST;
        if let Some(pair) = propose(network, &spins, &activations, &mut stream)
            && accepts(pair.cost, schedule.temperature(work as f64 / total as f64), &mut stream)
        {
            for unit in pair.units {
                network.flip(unit, &mut spins, &mut activations);
                work += network.row(unit).weights.len();
            }
        }
    }
    let mut best = ScoredSpins::new(network, start);
    ScoredSpins::polished(network, spins).replace_if_lower(&mut best);
    best.spins
}

struct PairFlip {
    units: [usize; 2],
    weight: f64,
    cost: f64,
}

/// A random spin and one of its neighbours, if it has any.
fn propose(network: &Network, spins: &[i8], activations: &[f64], stream: &mut Stream) -> Option<PairFlip> {
    let first = stream.random_range(0..network.len() as u32) as usize;
    let row = network.row(first);
    let place = stream.random_range(0..row.weights.len().max(1) as u32) as usize;
    let weight = row.weights.get(place).copied().filter(|&weight| weight != 0.0)?;
    let units = [first, row.columns[place] as usize];
    let [a, b] = units.map(|unit| network.flip_cost(spins[unit], activations[unit]));
    Some(PairFlip {
        units,
        weight,
        cost: a + b - 4.0 * weight * f64::from(spins[units[0]] * spins[units[1]]),
    })
}

//! Finds the temperatures from what flips cost at local minima.
//!
//! Those costs, unlike the coefficients, measure the barriers that annealing must cross. Quantiles
//! of them are blind to the model's scale and to a few outlying terms.
//!
//! In a penalty model most flips pay a penalty, and no good path takes them. The barriers that count
//! lie between one minimum and another, and each variable in which two minima differ can cross from
//! its cheaper side. Where those costs are far below the usual ones, they set the temperatures.

use super::candidate::{ScoredSpins, descend, random_spins};
use crate::{Network, Seed};

const SAMPLED_COSTS: usize = 2048;
/// Spin glasses begin to freeze near this share of the typical cost.
const HOT_SHARE: f64 = 0.28;
/// The run ends where this share of the uphill flips is accepted...
const COLD_ACCEPTANCE: f64 = 0.002;
/// ...and at least this many times below its start.
const NARROWEST_RANGE: f64 = 5.5;
/// In a spin glass, the costs between minima are over half of the usual ones. Below this share, penalties
/// have set the usual ones.
const PENALISED_SHARE: f64 = 0.4;
/// The first and last temperatures as shares of the typical cost between minima.
const BARRIER_SHARES: (f64, f64) = (0.25, 0.09);
/// A variable is idle if its links are this much weaker than those of the few strongest variables.
const IDLE_SHARE: f64 = 1e-6;
const STRONGEST_FEW: usize = 8;

pub(super) struct FlipCostProbe {
    pub hot: f64,
    pub cold: f64,
    /// The temperatures of the usual costs, if those between minima have replaced them.
    pub penalty_range: Option<(f64, f64)>,
    pub minimum: ScoredSpins,
    /// The uphill costs, sampled and sorted.
    costs: Vec<f64>,
    /// The sampled variables, each with its cost. A tie, or a rounding error, costs 0.
    sample: Vec<(usize, f64)>,
}

/// A random local minimum, and a way to the cost of each flip there.
fn local_minimum(network: &Network, seed: Seed) -> (Vec<i8>, impl Fn(usize, i8) -> f64) {
    let mut spins = random_spins(network.len(), seed);
    let activations = descend(network, &mut spins, if network.len() > 100_000 { 3 } else { 30 });
    (spins, move |unit: usize, spin: i8| {
        let cost = network.flip_cost(spin, activations[unit]);
        if cost > strongest_link(network, unit) * 1e-13 { cost } else { 0.0 }
    })
}

fn strongest_link(network: &Network, unit: usize) -> f64 {
    let row = network.row(unit);
    match row.weights.len() {
        ..=64 => row.magnitudes().1,
        _ => row.iter().take(64).fold(0.0, |peak, link| link.1.abs().max(peak)),
    }
}

/// Evenly spread variables, leaving out those that hardly bear on any other.
fn sampled_units(network: &Network) -> Vec<usize> {
    let stride = network.len().div_ceil(SAMPLED_COSTS) | 1;
    let strengths =
        |units: &[usize]| units.iter().map(|&unit| strongest_link(network, unit)).collect::<Vec<_>>();
    let mut units: Vec<usize> = (0..network.len()).step_by(stride).collect();
    let mut linked = strengths(&units);
    linked.retain(|&strength| strength > 0.0);
    if !linked.is_empty() {
        let rank = STRONGEST_FEW.min(linked.len() - 1);
        let strong = *linked.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1;
        units.retain(|&unit| strongest_link(network, unit) > IDLE_SHARE * strong);
    }
    units
}

/// The root mean square of sorted `costs`, with the outliers cut down.
fn typical(costs: &[f64]) -> f64 {
    let ceiling = 3.0 * quantile(costs, 0.8);
    let mean_square = costs.iter().map(|cost| (cost.min(ceiling) / ceiling).powi(2)).sum::<f64>();
    ceiling * (mean_square / costs.len() as f64).sqrt()
}

fn quantile(costs: &[f64], share: f64) -> f64 {
    costs[((costs.len() - 1) as f64 * share) as usize]
}

fn sorted_uphill(costs: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut costs: Vec<f64> = costs.filter(|&cost| cost > 0.0).collect();
    costs.sort_unstable_by(f64::total_cmp);
    costs
}

impl FlipCostProbe {
    /// The temperatures from one local minimum.
    pub fn new(network: &Network, seed: Seed) -> Self {
        let (spins, cost) = local_minimum(network, seed);
        let sample: Vec<_> =
            sampled_units(network).into_iter().map(|unit| (unit, cost(unit, spins[unit]))).collect();
        let mut costs = sorted_uphill(sample.iter().map(|each| each.1));
        if costs.is_empty() {
            let largest =
                network.couplings().weights().iter().fold(0.0, |peak, weight| weight.abs().max(peak));
            costs.push(if largest > 0.0 { 4.0 * largest } else { 1.0 });
        }
        let (hot, floor) = (HOT_SHARE * typical(&costs), quantile(&costs, 0.5) * 1e-6);
        costs.retain(|&cost| cost >= floor);
        let minimum = ScoredSpins::new(network, spins);
        let mut probe =
            Self { hot, cold: hot / NARROWEST_RANGE, penalty_range: None, minimum, costs, sample };
        // A few cheap flips always remain, and the final quench settles those.
        let cheap = probe.costs.len() / 200 + 1;
        let lowest = probe.costs[cheap.min(probe.costs.len() - 1)] / 2.0;
        while probe.cold > lowest && probe.acceptance(probe.cold) > COLD_ACCEPTANCE {
            probe.cold *= 0.85;
        }
        probe
    }

    /// The same, corrected by a second minimum where penalties hide the barriers.
    pub fn of_two_minima(network: &Network, seed: Seed) -> Self {
        let mut probe = Self::new(network, seed);
        // A penalty that is paid on one side only needs fields.
        if network.is_symmetric() {
            return probe;
        }
        let (spins, cost) = local_minimum(network, seed.child(1));
        let differing = probe.sample.iter().filter(|&&(unit, _)| spins[unit] != probe.minimum.spins[unit]);
        let barriers =
            sorted_uphill(differing.map(|&(unit, first)| match [first, cost(unit, spins[unit])] {
                [0.0, only] | [only, 0.0] => only,
                [first, second] => first.min(second),
            }));
        let barrier = (barriers.len() >= STRONGEST_FEW).then(|| quantile(&barriers, 0.5));
        if let Some(barrier) =
            barrier.filter(|_| HOT_SHARE * typical(&barriers) < PENALISED_SHARE * probe.hot)
        {
            probe.penalty_range = Some((probe.hot, probe.cold));
            probe.hot = BARRIER_SHARES.0 * typical(&barriers);
            probe.cold = BARRIER_SHARES.1 * barrier.min(2.0 * quantile(&barriers, 0.2));
            // So few flips are uphill at these temperatures that the free ones are most of the work.
            let ties = probe.sample.iter().filter(|each| each.1 == 0.0).count();
            probe.costs.splice(0..0, std::iter::repeat_n(0.0, ties / 4));
        }
        probe
    }

    /// The share of uphill flips that the minimum would accept at `temperature`.
    pub fn acceptance(&self, temperature: f64) -> f64 {
        let sample = self.costs.iter().step_by(self.costs.len().div_ceil(256));
        let chance = |&cost: &f64| if cost == 0.0 { 1.0 } else { libm::exp(-cost / temperature) };
        sample.clone().map(chance).sum::<f64>() / sample.count() as f64
    }
}

//! Finds the temperatures from what flips cost at a local minimum.
//!
//! Those costs, unlike the coefficients, measure the barriers that annealing must cross. Quantiles
//! of them are blind to the model's scale and to a few outlying terms.

use super::candidate::{ScoredSpins, descend, random_spins};
use crate::{Network, Seed};

const SAMPLED_COSTS: usize = 2048;
/// Spin glasses begin to freeze near this share of the typical cost.
const HOT_SHARE: f64 = 0.28;
/// The run ends where this share of the uphill flips is accepted...
const COLD_ACCEPTANCE: f64 = 0.002;
/// ...and at least this many times below its start.
const NARROWEST_RANGE: f64 = 5.5;

pub(super) struct FlipCostProbe {
    pub hot: f64,
    pub cold: f64,
    pub minimum: ScoredSpins,
    /// The uphill costs, sampled and sorted.
    costs: Vec<f64>,
}

impl FlipCostProbe {
    pub fn new(network: &Network, seed: Seed) -> Self {
        let mut spins = random_spins(network.len(), seed);
        let activations = descend(network, &mut spins, if network.len() > 100_000 { 3 } else { 30 });
        let cost = |unit: usize| {
            // A tie, or a cost that is only a rounding error, says nothing of the barriers.
            let cost = network.flip_cost(spins[unit], activations[unit]);
            let peak =
                network.row(unit).weights.iter().take(64).fold(0.0, |peak, weight| weight.abs().max(peak));
            (cost > peak * 1e-13).then_some(cost)
        };
        let stride = network.len().div_ceil(SAMPLED_COSTS) | 1;
        let mut costs: Vec<f64> = (0..network.len()).step_by(stride).filter_map(cost).collect();
        if costs.is_empty() {
            let largest =
                network.couplings().weights().iter().fold(0.0, |peak, weight| weight.abs().max(peak));
            costs.push(if largest > 0.0 { 4.0 * largest } else { 1.0 });
        }
        costs.sort_unstable_by(f64::total_cmp);
        let quantile = |share: f64| costs[((costs.len() - 1) as f64 * share) as usize];
        let (floor, ceiling) = (quantile(0.5) * 1e-6, 3.0 * quantile(0.8));
        let mean_square = costs.iter().map(|cost| (cost.min(ceiling) / ceiling).powi(2)).sum::<f64>();
        let hot = HOT_SHARE * ceiling * (mean_square / costs.len() as f64).sqrt();
        costs.retain(|&cost| cost >= floor);
        let mut probe =
            Self { hot, cold: hot / NARROWEST_RANGE, minimum: ScoredSpins::new(network, spins), costs };
        // A few cheap flips always remain, and the final quench settles those.
        let cheap = probe.costs.len() / 200 + 1;
        let lowest = probe.costs[cheap.min(probe.costs.len() - 1)] / 2.0;
        while probe.cold > lowest && probe.acceptance(probe.cold) > COLD_ACCEPTANCE {
            probe.cold *= 0.85;
        }
        probe
    }

    /// The share of uphill flips that the minimum would accept at `temperature`.
    pub fn acceptance(&self, temperature: f64) -> f64 {
        let sample = self.costs.iter().step_by(self.costs.len().div_ceil(256));
        sample.clone().map(|cost| libm::exp(-cost / temperature)).sum::<f64>() / sample.count() as f64
    }
}

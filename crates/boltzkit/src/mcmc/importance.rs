//! Annealed importance sampling of log Z at temperature 1, in both directions.
//!
//! Forward chains cool from the base distribution (Neal, 2001) and tend to give too little. Reverse
//! chains heat from given states (Burda, Grosse and Salakhutdinov, 2015) and tend to give too much.
//! If those states are true draws, the two bound log Z (Grosse, Ghahramani and Adams, 2015).

use super::budget::WorkBudget;
use super::ensemble::{Spins, Target, set_lane};
use super::estimate::{Estimate, error_of_mean, log_sum, mean_and_variance};
use crate::Seed;
use crate::run::map_in_order;

/// The path is cut into this many segments, which share the sweeps by how much variance they add.
const SEGMENTS: usize = 32;
const FIRST_SWEEPS: usize = 128;
const GROWTH: f64 = 4.0;
const CHAINS: std::ops::RangeInclusive<f64> = 8.0..=100.0;
pub(super) const MOST_CHAINS: f64 = 2.0 * *CHAINS.end();

/// Gives the first state of the reverse chain with some index, out of some number.
pub(crate) type ReverseStart<'a> = &'a (dyn Fn(usize, usize, Seed) -> Spins + Sync);

pub(crate) struct ImportanceSampling<'a> {
    pub target: &'a dyn Target,
    /// With none, only forward chains are run, and they stand for both directions.
    pub start: Option<ReverseStart<'a>>,
    /// Whether those states are draws from the target.
    pub starts_in_equilibrium: bool,
    /// log Z is known to be at least this.
    pub floor: f64,
    /// Stop once the errors, and half the gap between the directions, are this small.
    pub tolerance: f64,
    /// The length of an anneal, in place of the tolerance and the budget's work.
    pub sweeps: Option<usize>,
}

impl ImportanceSampling<'_> {
    /// The forward and the reverse estimate from the longest anneals that were finished.
    pub fn estimate(&self, budget: WorkBudget) -> Option<[Estimate; 2]> {
        let (directions, lanes) = (if self.start.is_some() { 2 } else { 1 }, self.target.lanes());
        let affordable = budget.work / self.target.replica_cost() / directions as f64;
        let wanted = match self.sweeps {
            Some(_) => *CHAINS.end(),
            None => (affordable.sqrt() / 6.0).clamp(*CHAINS.start(), *CHAINS.end()),
        };
        let ensembles = (wanted as usize).div_ceil(lanes);
        let chains = ensembles * lanes;
        let mut left = affordable / chains as f64;
        let mut sweeps = (FIRST_SWEEPS as f64).min(left).max(SEGMENTS as f64);
        let (mut deviations, mut found) = (vec![1.0; SEGMENTS], None);
        for round in 0.. {
            let path = path(&deviations, sweeps as usize);
            let share = sweeps * lanes as f64 / affordable / directions as f64;
            let runs = map_in_order(budget.threads, ensembles * directions, |index| {
                (budget.advance)(share);
                let reverse = index.checked_sub(ensembles).map(|at| (at * lanes, chains));
                self.anneal(&path, reverse, budget.seed.child(round).child(index as u64), budget.halted)
            });
            if runs.len() < ensembles * directions {
                break;
            }
            let runs = runs.concat();
            let [forward, reverse] = *found.insert(self.summarise(&runs, chains));
            let doubt = forward.standard_error.max(reverse.standard_error);
            let doubt =
                doubt.max((forward.value - reverse.value).abs() / 2.0).max(self.floor - forward.value);
            left -= sweeps;
            let next = match self.sweeps {
                Some(wanted) if round == 0 => wanted as f64,
                None if doubt > self.tolerance && left >= 1.5 * sweeps => {
                    if left < (GROWTH + 2.0 * GROWTH) * sweeps { left } else { GROWTH * sweeps }
                }
                _ => break,
            };
            for (segment, deviation) in deviations.iter_mut().enumerate() {
                let (_, variance) = mean_and_variance(runs.iter().map(|run| run[segment]));
                *deviation = (variance * path[segment] as f64).sqrt();
            }
            sweeps = next;
        }
        found
    }

    /// Each replica's gain in log-weight over each segment, for one ensemble. A reverse one comes
    /// with the index of its first chain and the number of chains.
    fn anneal(
        &self,
        path: &[usize],
        reverse: Option<(usize, usize)>,
        seed: Seed,
        halted: &dyn Fn() -> bool,
    ) -> Option<Vec<[f64; SEGMENTS]>> {
        let (lanes, mut packed) = (self.target.lanes(), vec![0; self.target.units()]);
        if let Some((start, (first, count))) = self.start.zip(reverse) {
            for lane in 0..lanes {
                set_lane(&mut packed, lane, &start(first + lane, count, seed.child(lane as u64)));
            }
        }
        let mut ensemble = self.target.ensemble(&packed, seed);
        let between_checks = (64 / lanes).max(1);
        if reverse.is_some() {
            // A given state may not yet be a draw from the model.
            for sweep in 0..path.iter().sum::<usize>() / 8 {
                if sweep % between_checks == 0 && halted() {
                    return None;
                }
                ensemble.sweep(1.0, 1);
            }
        } else {
            ensemble.sweep(f64::INFINITY, 1);
        }
        let (mut gains, mut energies) = (vec![[0.0; SEGMENTS]; lanes], vec![0.0; lanes]);
        for turn in 0..SEGMENTS {
            let segment = if reverse.is_some() { SEGMENTS - 1 - turn } else { turn };
            let (from, to, steps) = (boundary(segment), boundary(segment + 1), path[segment]);
            let step = (to - from) / steps as f64;
            for done in 1..=steps {
                if (done - 1) % between_checks == 0 && halted() {
                    return None;
                }
                ensemble.energies(&mut energies);
                gains.iter_mut().zip(&energies).for_each(|(gains, energy)| gains[segment] -= step * energy);
                let risen = if reverse.is_some() { steps - done } else { done };
                ensemble.sweep(1.0 / (from + step * risen as f64), 1);
            }
        }
        Some(gains)
    }

    fn summarise(&self, runs: &[[f64; SEGMENTS]], chains: usize) -> [Estimate; 2] {
        let (base, gains): (f64, Vec<f64>) =
            (self.target.log_base(), runs.iter().map(|run| run.iter().sum()).collect());
        let (forward, reverse) = gains.split_at(chains);
        let of_weights = |gains: &[f64], sign: f64| {
            let mean = log_sum(gains.iter().map(|gain| sign * gain)) - libm::log(chains as f64);
            let (_, variance) = mean_and_variance(gains.iter().map(|gain| libm::exp(sign * gain - mean)));
            Estimate { value: base + sign * mean, standard_error: error_of_mean(variance, chains) }
        };
        let forward = of_weights(forward, 1.0);
        if reverse.is_empty() {
            return [forward; 2];
        }
        if self.starts_in_equilibrium {
            return [forward, of_weights(reverse, -1.0)];
        }
        // The mean of the logarithms errs on the high side whatever the chains start from.
        let (gain, variance) = mean_and_variance(reverse.iter().copied());
        [forward, Estimate { value: base + gain, standard_error: error_of_mean(variance, chains) }]
    }
}

/// The β at which a segment begins. The first are short, since large weights freeze early.
fn boundary(segment: usize) -> f64 {
    (segment as f64 / SEGMENTS as f64).powi(2)
}

/// The sweeps of each segment. The total variance is least when they go by its deviation.
fn path(deviations: &[f64], sweeps: usize) -> Vec<usize> {
    let even = 0.1 * deviations.iter().sum::<f64>() / SEGMENTS as f64 + 1e-30;
    let total: f64 = deviations.iter().map(|deviation| deviation + even).sum();
    let sweeps_of = |deviation: &f64| ((sweeps as f64 * (deviation + even) / total).round() as usize).max(1);
    deviations.iter().map(sweeps_of).collect()
}

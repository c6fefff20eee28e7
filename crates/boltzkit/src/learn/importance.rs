//! Annealed importance sampling of the total weight of a clamp's states, in both directions.
//!
//! Forward chains cool from independent units (Neal, 2001) and tend to give too little. Reverse
//! chains melt from rows of data (Burda, Grosse and Salakhutdinov, 2015) and tend to give too much.

use rand::RngExt;

use super::bits;
use super::engine::{Chain, Halted, Machine, Sampler, log_sum};
use super::graph::Clamp;
use crate::Seed;
use crate::run::map_in_order;

/// The path is cut into this many stretches, which share the sweeps by how rough they are.
const STRETCHES: usize = 32;
const FIRST_SWEEPS: usize = 128;
const GROWTH: f64 = 4.0;
const CHAINS: std::ops::RangeInclusive<f64> = 8.0..=100.0;

/// An estimate of a logarithm, with its standard error.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimate, in nats.
    pub value: f64,
    /// Its standard error, from the spread of the chains.
    pub standard_error: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Effort<'a> {
    /// The most cycles to spend.
    pub work: f64,
    /// Stop once the errors, and half the gap between the directions, are this small.
    pub tolerance: f64,
    /// The length of an anneal, in place of the two above.
    pub sweeps: Option<usize>,
    pub seed: Seed,
    pub threads: usize,
    pub halted: Halted<'a>,
    /// Told of each further share of `work` that is done.
    pub advance: &'a (dyn Fn(f64) + Sync),
}

pub(super) struct Job<'a> {
    pub machine: &'a Machine,
    pub clamp: Clamp<'a>,
    /// Rows that agree with the clamp, with their weights, from which the reverse chains start.
    /// With none, only forward chains are run, and they stand for both directions.
    pub starts: &'a [(Clamp<'a>, f64)],
    /// The result is known to be at least this.
    pub floor: f64,
}

impl Job<'_> {
    /// The forward and the reverse estimate from the longest anneals that were finished.
    pub fn estimate(&self, effort: Effort) -> Option<[Estimate; 2]> {
        let directions = if self.starts.is_empty() { 1 } else { 2 };
        let affordable = effort.work / self.machine.sweep_cost() / directions as f64;
        let chains = match effort.sweeps {
            Some(_) => *CHAINS.end(),
            None => (affordable.sqrt() / 6.0).clamp(*CHAINS.start(), *CHAINS.end()).floor(),
        };
        let mut left = affordable / chains;
        let mut sweeps = (FIRST_SWEEPS as f64).min(left).max(STRETCHES as f64);
        let (mut roughness, mut found) = (vec![1.0; STRETCHES], None);
        let chains = chains as usize;
        for round in 0.. {
            let path = path(&roughness, sweeps as usize);
            let share = sweeps / affordable / directions as f64;
            let runs = map_in_order(effort.threads, chains * directions, |index| {
                let mut sampler = Sampler::new(effort.seed.child(round).child(index as u64));
                (effort.advance)(share);
                self.run(&mut sampler, &path, index.checked_sub(chains).map(|at| (at, chains)), effort.halted)
            });
            if runs.len() < chains * directions {
                break;
            }
            let [forward, reverse] = *found.insert(self.summarise(&runs, chains));
            let doubt = forward.standard_error.max(reverse.standard_error);
            let doubt =
                doubt.max((forward.value - reverse.value).abs() / 2.0).max(self.floor - forward.value);
            left -= sweeps;
            let next = match effort.sweeps {
                Some(wanted) if round == 0 => wanted as f64,
                None if doubt > effort.tolerance && left >= 1.5 * sweeps => {
                    if left < (GROWTH + 2.0 * GROWTH) * sweeps { left } else { GROWTH * sweeps }
                }
                _ => break,
            };
            for (stretch, rough) in roughness.iter_mut().enumerate() {
                let (_, variance) = mean_and_variance(runs.iter().map(|run| run[stretch]));
                *rough = (variance * path[stretch] as f64).sqrt();
            }
            sweeps = next;
        }
        found
    }

    /// One chain's gain in log-weight over each stretch. A reverse chain is one of some number.
    fn run(
        &self,
        sampler: &mut Sampler,
        path: &[usize],
        reverse: Option<(usize, usize)>,
        halted: Halted,
    ) -> Option<[f64; STRETCHES]> {
        let (machine, Clamp { on, free }) = (self.machine, self.clamp);
        let mut chain = Chain::new(machine);
        if let Some((index, count)) = reverse {
            let total: f64 = self.starts.iter().map(|start| start.1).sum();
            let mut left = total * (index as f64 + sampler.stream.random::<f64>()) / count as f64;
            let reaches = |start: &&(Clamp, f64)| {
                left -= start.1;
                left < 0.0
            };
            let (start, _) = self.starts.iter().find(reaches).unwrap_or(&self.starts[0]);
            chain.hold(start.on, start.free);
            sampler.anneal(machine, &mut chain, start.free, 8);
            // A row of data is not yet a sample of the machine.
            for sweep in 0..path.iter().sum::<usize>() / 8 {
                if sweep % 64 == 63 && halted() {
                    return None;
                }
                sampler.sweep(machine, &mut chain, free, 1.0);
            }
        } else {
            chain.hold(on, free);
            sampler.sweep(machine, &mut chain, free, 0.0);
        }
        let mut gains = [0.0; STRETCHES];
        for turn in 0..STRETCHES {
            let stretch = if reverse.is_some() { STRETCHES - 1 - turn } else { turn };
            let (from, to, steps) = (boundary(stretch), boundary(stretch + 1), path[stretch]);
            let step = (to - from) / steps as f64;
            for done in 1..=steps {
                if done % 64 == 1 && halted() {
                    return None;
                }
                gains[stretch] += step * sampler.lift(machine, &mut chain);
                let beta =
                    if reverse.is_some() { to - step * done as f64 } else { from + step * done as f64 };
                sampler.sweep(machine, &mut chain, free, beta as f32);
            }
        }
        Some(gains)
    }

    fn summarise(&self, runs: &[[f64; STRETCHES]], chains: usize) -> [Estimate; 2] {
        let base = |slot| self.machine.base(slot);
        let melted = bits::ones(self.clamp.on).map(base).sum::<f64>()
            + bits::ones(self.clamp.free).map(|slot| libm::log1p(libm::exp(base(slot)))).sum::<f64>();
        let gains: Vec<f64> = runs.iter().map(|run| run.iter().sum()).collect();
        let (forward, reverse) = gains.split_at(chains);
        let count = chains as f64;
        let gain = log_sum(forward.iter().copied()) - libm::log(count);
        let (_, variance) = mean_and_variance(forward.iter().map(|each| libm::exp(each - gain)));
        let forward = Estimate { value: melted + gain, standard_error: (variance / count).sqrt() };
        if reverse.is_empty() {
            return [forward; 2];
        }
        // The mean of the logarithms errs on the high side whatever the chains start from.
        let (gain, variance) = mean_and_variance(reverse.iter().copied());
        [forward, Estimate { value: melted + gain, standard_error: (variance / count).sqrt() }]
    }
}

/// The β at which a stretch begins. The first are short, since large weights freeze early.
fn boundary(stretch: usize) -> f64 {
    (stretch as f64 / STRETCHES as f64).powi(2)
}

/// The sweeps of each stretch. The total variance is least when they go by its deviation.
fn path(roughness: &[f64], sweeps: usize) -> Vec<usize> {
    let even = 0.1 * roughness.iter().sum::<f64>() / STRETCHES as f64 + 1e-30;
    let total: f64 = roughness.iter().map(|rough| rough + even).sum();
    roughness.iter().map(|rough| ((sweeps as f64 * (rough + even) / total).round() as usize).max(1)).collect()
}

fn mean_and_variance(values: impl ExactSizeIterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.clone().sum::<f64>() / count;
    (mean, values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0))
}

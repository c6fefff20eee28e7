//! All of a sampler's chains: advances them on the run's threads, and gathers their draws.

use std::sync::{Mutex, PoisonError};

use super::diagnose::{Diagnosis, Series, diagnose};
use super::team::Team;
use crate::kernel::unpack;
use crate::run::{Monitor, Run, map_in_order};
use crate::{Kernel, Network, Seed};

/// The units whose values are checked for mixing, spread evenly over the network.
const WATCHED_UNITS: usize = 1024;
/// Mixing is judged on about this many draws in all...
const JUDGED_DRAWS: usize = 2048;
/// ...of at most this many chains...
const JUDGED_CHAINS: usize = 128;
/// ...and on at least this many of each.
const FEWEST_JUDGED_EACH: usize = 32;

/// What the chains of one run share.
#[derive(Clone, Copy)]
pub(super) struct Ground<'a> {
    pub spins: &'a Network,
    pub kernel: &'a dyn Kernel,
    pub run: &'a Run<'a>,
    pub monitor: &'a Monitor<'a>,
}

pub(super) struct Chains<'a> {
    ground: Ground<'a>,
    teams: Vec<Mutex<Team<'a>>>,
    per_team: usize,
    batches: u64,
    /// The unit against which the others are read, where the model has no preferred direction.
    reference: Option<usize>,
    /// Each rung's multiple of the temperature.
    pub rungs: Vec<f64>,
    pub sweeps: u64,
}

/// What one stretch of the chains gave.
pub(super) struct Draws {
    pub states: Vec<Vec<i8>>,
    pub diagnosis: Option<Diagnosis>,
}

impl<'a> Chains<'a> {
    /// At least `count` chains, in at least two teams.
    pub fn new(ground: Ground<'a>, rungs: Vec<f64>, count: usize, seed: Seed) -> Self {
        let Ground { spins, kernel, .. } = ground;
        let team = |index: usize| Team::new(kernel, spins.len(), &rungs, seed.child(index as u64));
        let first = team(0);
        let (per_team, batches) = (first.chains(), first.batches());
        let others = (1..count.div_ceil(per_team).max(2)).map(team);
        let teams: Vec<_> = std::iter::once(first).chain(others).map(Mutex::new).collect();
        let strength = |unit: &usize| spins.row(*unit).magnitudes().0;
        let strongest = || (0..spins.len()).max_by(|a, b| strength(a).total_cmp(&strength(b)));
        let reference = spins.is_symmetric().then(strongest).flatten();
        Self { ground, batches: (batches * teams.len()) as u64, teams, per_team, reference, rungs, sweeps: 0 }
    }

    pub fn len(&self) -> usize {
        self.teams.len() * self.per_team
    }

    pub fn is_tempered(&self) -> bool {
        self.rungs.len() > 1
    }

    /// The nominal cycles of one sweep of every chain. Fresh random numbers and swaps add to a kernel's.
    pub fn sweep_cost(&self) -> u64 {
        let Ground { spins, kernel, .. } = self.ground;
        let cost = self.batches * (kernel.sweep_cost() + 2 * (spins.len() * kernel.lanes()) as u64 + 200);
        if self.is_tempered() { 2 * cost } else { cost }
    }

    pub fn updates(&self) -> u64 {
        self.sweeps.saturating_mul((self.len() * self.rungs.len() * self.ground.spins.len()) as u64)
    }

    /// The draws from each chain that a judgement of mixing needs.
    pub fn judged_draws(&self) -> usize {
        JUDGED_DRAWS.div_ceil(self.len()).max(FEWEST_JUDGED_EACH)
    }

    fn each_team<T: Send>(&self, task: impl Fn(usize, &mut Team<'a>) -> T + Sync) -> Vec<T> {
        map_in_order(self.ground.run.threads, self.teams.len(), |index| {
            Some(task(index, &mut self.teams[index].lock().unwrap_or_else(PoisonError::into_inner)))
        })
    }

    /// Makes `sweeps` at the temperature that `temperature` gives for each team, and returns the mean energy.
    pub fn advance(&mut self, temperature: impl Fn(usize) -> f64 + Sync, sweeps: u64) -> f64 {
        self.sweeps = self.sweeps.saturating_add(sweeps);
        let totals = self.each_team(|index, team| {
            team.advance(temperature(index), sweeps, self.ground.run);
            team.measure().iter().sum::<f64>()
        });
        totals.iter().sum::<f64>() / self.len() as f64
    }

    /// Takes `each` draws from every chain, `thin` sweeps apart, and keeps the first `kept` states.
    /// That is this `share` of the whole run.
    pub fn draw(&mut self, temperature: f64, each: usize, thin: u64, kept: usize, share: f64) -> Draws {
        let (Ground { spins, run, monitor, .. }, count) = (self.ground, self.len());
        let watched: Vec<usize> = (0..spins.len()).step_by(spins.len().div_ceil(WATCHED_UNITS)).collect();
        let judged_draws = each.min(4 * self.judged_draws());
        let results = self.each_team(|index, team| {
            let (first, mut states) = (index * self.per_team, Vec::new());
            let mut series = vec![Series::default(); self.per_team.min(JUDGED_CHAINS.saturating_sub(first))];
            let mut made = 0;
            while made < each && team.advance(temperature, thin, run) {
                team.read(|chain, energy, packed, lane| {
                    let place = made * count + first + chain;
                    if place < kept {
                        states.push((place, unpack(packed, lane)));
                    }
                    if let Some(series) = series.get_mut(chain).filter(|_| made < judged_draws) {
                        let mirror = self.reference.map_or(0, |unit| packed[unit]);
                        series.energies.push(energy);
                        series
                            .units
                            .extend(watched.iter().map(|&unit| ((packed[unit] ^ mirror) >> lane & 1) as u8));
                    }
                });
                made += 1;
                monitor.advance(share / (each * self.teams.len()) as f64, None);
            }
            (made, states, series)
        });
        let made = results.iter().map(|result| result.0).max().unwrap_or(0);
        self.sweeps = self.sweeps.saturating_add(thin.saturating_mul(made as u64));
        let (states, series): (Vec<_>, Vec<_>) =
            results.into_iter().map(|result| (result.1, result.2)).unzip();
        let mut states: Vec<_> = states.into_iter().flatten().collect();
        states.sort_unstable_by_key(|(place, _)| *place);
        let series: Vec<_> = series.into_iter().flatten().collect();
        let diagnosis = diagnose(&series, self.ground.kernel.energy_error());
        Draws { states: states.into_iter().map(|(_, state)| state).collect(), diagnosis }
    }
}

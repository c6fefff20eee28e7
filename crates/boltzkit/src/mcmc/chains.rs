//! All the chains of a run: advances them on its threads, and gathers their draws.

use std::sync::{Mutex, PoisonError};

use super::budget::WorkBudget;
use super::diagnostics::{ChainSeries, Diagnosis, diagnose};
use super::ensemble::{Spins, Target};
use super::group::ChainGroup;
use super::stepping_stones::SteppingStones;
use crate::Seed;
use crate::kernel::unpack;
use crate::run::map_in_order;

/// The units whose values are checked for mixing, spread evenly over the network.
const WATCHED_UNITS: usize = 1024;
/// Mixing is judged on about this many draws in all...
const JUDGED_DRAWS: usize = 2048;
/// ...of at most this many chains...
const JUDGED_CHAINS: usize = 128;
/// ...and on at least this many of each.
const FEWEST_JUDGED_EACH: usize = 32;

/// Starting a thread can take as long as this many nominal cycles of sweeps.
const LEAST_SHARED_COST: u64 = 2_000_000;

pub(crate) struct Chains<'a> {
    target: &'a dyn Target,
    budget: WorkBudget<'a>,
    groups: Vec<Mutex<ChainGroup<'a>>>,
    per_group: usize,
    ensembles: u64,
    /// Whether the even groups give no draws, and are only compared with the others.
    has_controls: bool,
    /// Each rung's multiple of the temperature.
    pub rungs: Vec<f64>,
    pub sweeps: u64,
}

impl<'a> Chains<'a> {
    /// At least `count` chains, in at least two groups.
    pub fn new(
        target: &'a dyn Target,
        budget: WorkBudget<'a>,
        rungs: Vec<f64>,
        count: usize,
        seed: Seed,
    ) -> Self {
        let group = |index: usize| ChainGroup::new(target, &rungs, seed.child(index as u64));
        let first = group(0);
        let (per_group, ensembles) = (first.ladders.len(), first.ensembles());
        let others = (1..count.div_ceil(per_group).max(2)).map(group);
        let groups: Vec<_> = std::iter::once(first).chain(others).map(Mutex::new).collect();
        let ensembles = (ensembles * groups.len()) as u64;
        Self { target, budget, groups, per_group, ensembles, has_controls: false, rungs, sweeps: 0 }
    }

    pub fn len(&self) -> usize {
        self.groups.len() * self.per_group
    }

    /// The number of chains whose draws are returned.
    pub fn drawing(&self) -> usize {
        self.groups.len() / (1 + usize::from(self.has_controls)) * self.per_group
    }

    /// The number among those of a group's first chain, unless it is a group of controls.
    fn first_drawing(&self, group: usize) -> Option<usize> {
        match self.has_controls {
            true => (group % 2 == 1).then_some(group / 2 * self.per_group),
            false => Some(group * self.per_group),
        }
    }

    pub fn is_tempered(&self) -> bool {
        self.rungs.len() > 1
    }

    /// The nominal cycles of one sweep of every chain, with any swaps.
    pub fn sweep_cost(&self) -> u64 {
        self.ensembles * self.target.sweep_cost() * if self.is_tempered() { 2 } else { 1 }
    }

    pub fn updates(&self) -> u64 {
        self.sweeps.saturating_mul((self.len() * self.rungs.len() * self.target.units()) as u64)
    }

    /// The draws from each chain that a judgement of mixing needs.
    pub fn judged_draws(&self) -> usize {
        JUDGED_DRAWS.div_ceil(self.len()).max(FEWEST_JUDGED_EACH)
    }

    /// The chains in each group.
    pub fn per_group(&self) -> usize {
        self.per_group
    }

    pub fn each_group<T: Send>(&self, task: impl Fn(usize, &mut ChainGroup<'a>) -> T + Sync) -> Vec<T> {
        self.each_group_on(self.budget.threads, task)
    }

    fn each_group_on<T: Send>(
        &self,
        threads: usize,
        task: impl Fn(usize, &mut ChainGroup<'a>) -> T + Sync,
    ) -> Vec<T> {
        map_in_order(threads, self.groups.len(), |index| {
            Some(task(index, &mut self.groups[index].lock().unwrap_or_else(PoisonError::into_inner)))
        })
    }

    /// Puts replicas in the states that `start` gives for a chain and a rung.
    pub fn start_from<'s>(&mut self, start: impl Fn(usize, usize) -> Option<&'s [i8]> + Sync) {
        self.each_group(|index, group| {
            group.start_from(|chain, rung| start(index * self.per_group + chain, rung));
        });
    }

    /// Takes all draws from chains that begin in `starts`. Chains that begin in one mode would agree
    /// without ever leaving it, so half the groups stay where they are, as controls.
    pub fn draw_from(&mut self, starts: &[Spins]) {
        self.has_controls = true;
        self.each_group(|index, group| {
            if let Some(first) = self.first_drawing(index) {
                group.start_from(|chain, _| Some(&starts[(first + chain) % starts.len()]));
            }
        });
    }

    /// Makes `sweeps` at the temperature that `temperature` gives for each group, and returns the mean energy.
    pub fn advance(&mut self, temperature: impl Fn(usize) -> f64 + Sync, sweeps: u64) -> f64 {
        self.advance_through(1, |group, _| temperature(group), sweeps)[0]
    }

    /// The same at each of so many `steps`, for which `temperature` takes the group and the step.
    pub fn advance_through(
        &mut self,
        steps: u32,
        temperature: impl Fn(usize, u32) -> f64 + Sync,
        sweeps: u64,
    ) -> Vec<f64> {
        let all = sweeps.saturating_mul(steps.into());
        self.sweeps = self.sweeps.saturating_add(all);
        let is_shared = all.saturating_mul(self.sweep_cost()) >= LEAST_SHARED_COST;
        let totals = self.each_group_on(if is_shared { self.budget.threads } else { 1 }, |index, group| {
            Vec::from_iter((0..steps).map(|step| {
                let is_done = group.advance(temperature(index, step), sweeps, self.budget.halted);
                if is_done { group.total_energy() } else { 0.0 }
            }))
        });
        (0..steps as usize)
            .map(|step| totals.iter().map(|own| own[step]).sum::<f64>() / self.len() as f64)
            .collect()
    }

    /// Begins the sums for log Z afresh, and the count of round trips.
    pub fn restart_stones(&mut self, temperature: f64) {
        self.each_group_on(1, |_, group| {
            group.stones = vec![SteppingStones::new(&self.rungs, temperature); self.per_group];
            group.ladders.round_trips = 0;
        });
    }

    /// Each chain's sums for log Z.
    pub(super) fn stones(&self) -> Vec<SteppingStones> {
        self.each_group_on(1, |_, group| group.stones.clone()).concat()
    }

    pub fn round_trips(&self) -> u64 {
        self.each_group_on(1, |_, group| group.ladders.round_trips).into_iter().sum()
    }

    /// Takes `each` draws from every chain, `thin` sweeps apart, and returns the first `kept` states
    /// with a diagnosis. That is this `share` of the whole run.
    pub(super) fn draw(
        &mut self,
        temperature: f64,
        each: usize,
        thin: u64,
        kept: usize,
        share: f64,
    ) -> (Vec<Spins>, Option<Diagnosis>) {
        let (units, reference, count) = (self.target.units(), self.target.mirror_reference(), self.drawing());
        let watched: Vec<usize> = (0..units).step_by(units.div_ceil(WATCHED_UNITS)).collect();
        let judged_draws = each.min(4 * self.judged_draws());
        let results = self.each_group(|index, group| {
            let (first, mut states) = (index * self.per_group, Vec::new());
            let mut series =
                vec![ChainSeries::default(); self.per_group.min(JUDGED_CHAINS.saturating_sub(first))];
            let mut made = 0;
            while made < each && group.advance(temperature, thin, self.budget.halted) {
                group.read(|chain, energy, packed, lane| {
                    let place = self.first_drawing(index).map(|first| made * count + first + chain);
                    if let Some(place) = place.filter(|&place| place < kept) {
                        states.push((place, unpack(packed, lane)));
                    }
                    if let Some(series) = series.get_mut(chain).filter(|_| made < judged_draws) {
                        let mirror = reference.map_or(0, |unit| packed[unit]);
                        let is_on = |&unit: &usize| ((packed[unit] ^ mirror) >> lane & 1) as u8;
                        series.energies.push(energy);
                        series.units.extend(watched.iter().map(is_on));
                    }
                });
                made += 1;
                (self.budget.advance)(share / (each * self.groups.len()) as f64);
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
        (states.into_iter().map(|(_, state)| state).collect(), diagnose(&series, self.target.energy_error()))
    }
}

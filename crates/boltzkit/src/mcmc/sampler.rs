//! Runs chains until they agree, finds their thinning, and then takes the draws.
//!
//! Each pilot has twice the thinning of the one before, and all of them are burn-in. The draws that
//! are returned come afterwards, so the rule that ends the pilots does not select them.

use std::time::Instant;

use rand::RngExt;

use super::budget::WorkBudget;
use super::chains::Chains;
use super::ensemble::{Spins, Target};
use super::ladder::{self, LadderTop};

/// Chains whose draws are worth less than this, at a thinning of `TRAPPED_THIN` or more, are trapped.
const TRAPPED_EFFICIENCY: f64 = 0.1;
const TRAPPED_THIN: u64 = 16;
/// Tempering is worth setting up only if the budget allows this many more plain sweeps.
const SWEEPS_FOR_TEMPERING: u64 = 4000;
const TEMPERED_CHAINS: usize = 8;
const COOLING_STEPS: u32 = 16;
const SWEEPS_PER_COOLING_STEP: u64 = 4;
/// More chains find rarer modes, so there are as many as can each make `SWEEPS_PER_CHAIN`.
const CHAINS: std::ops::RangeInclusive<usize> = 8..=64;
const SWEEPS_PER_CHAIN: f64 = 8000.0;
/// With no work to spare, mixing is still judged on this many draws of each chain.
const FEWEST_DRAWS_EACH: usize = 64;

/// What the pilots found, and the thinning that they had come to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Thinning {
    /// Draws this far apart are nearly independent.
    Enough(u64),
    /// The chains are stuck in different modes.
    Trapped(u64),
    /// The budget did not allow a pilot at this thinning.
    Untested(u64),
}

impl Thinning {
    pub fn sweeps(self) -> u64 {
        let (Self::Enough(sweeps) | Self::Trapped(sweeps) | Self::Untested(sweeps)) = self;
        sweeps
    }
}

/// Draws, and how far they can be trusted.
pub(crate) struct Draws {
    /// The chains take turns.
    pub states: Vec<Spins>,
    pub mixed: bool,
    /// None if the chains were too short to judge.
    pub r_hat: Option<f64>,
    pub effective_size: f64,
}

pub(crate) struct AdaptiveSampler<'a> {
    target: &'a dyn Target,
    temperature: f64,
    pub(super) budget: WorkBudget<'a>,
    pub(super) chains: Chains<'a>,
    most_sweeps: u64,
    starts: &'a [Spins],
    /// The sweeps, nominal cycles and updates of chains that were given up.
    spent: (u64, u64, u64),
    began: Instant,
}

impl<'a> AdaptiveSampler<'a> {
    /// At least `count` plain chains in random states, which may each make `most_sweeps`.
    pub fn new(
        target: &'a dyn Target,
        temperature: f64,
        count: usize,
        most_sweeps: Option<u64>,
        budget: WorkBudget<'a>,
    ) -> Self {
        let chains = Chains::new(target, budget, vec![1.0], count, budget.seed.child(0));
        let most_sweeps = most_sweeps.unwrap_or(u64::MAX);
        let (spent, began) = ((0, 0, 0), Instant::now());
        Self { target, temperature, budget, chains, most_sweeps, starts: &[], spent, began }
    }

    /// As many cooled chains as suit the budget, at temperature 1.
    pub(super) fn cooled(target: &'a dyn Target, budget: WorkBudget<'a>) -> Self {
        let sweeps = budget.work / target.replica_cost();
        let count = ((sweeps / SWEEPS_PER_CHAIN) as usize).clamp(*CHAINS.start(), *CHAINS.end());
        let mut sampler = Self::new(target, 1.0, count, None, budget);
        sampler.cool();
        sampler
    }

    /// The number of chains whose draws are returned.
    pub fn chains(&self) -> usize {
        self.chains.drawing()
    }

    /// Puts the chains that give the draws in `starts`, if there are any, and later any tempered ones too.
    pub fn start_from(&mut self, starts: &'a [Spins]) {
        self.starts = starts;
        if !starts.is_empty() {
            self.chains.draw_from(starts);
        }
    }

    /// The draws from each chain that a judgement of mixing needs.
    pub fn judged_draws(&self) -> usize {
        self.chains.judged_draws()
    }

    /// The temperatures among which each chain swaps; none for plain chains.
    pub fn temperatures(&self) -> Vec<f64> {
        let rungs = self.chains.rungs.iter().filter(|_| self.chains.is_tempered());
        rungs.map(|ratio| ratio * self.temperature).collect()
    }

    /// Each chain's sweeps so far.
    pub fn sweeps(&self) -> u64 {
        self.spent.0 + self.chains.sweeps
    }

    pub fn updates(&self) -> u64 {
        self.chains.updates().saturating_add(self.spent.2)
    }

    pub(super) fn work(&self) -> u64 {
        self.chains.sweeps.saturating_mul(self.chains.sweep_cost()).saturating_add(self.spent.1)
    }

    pub fn sweeps_left(&self) -> u64 {
        self.most_sweeps.saturating_sub(self.sweeps())
    }

    /// The sweeps that the budgets still allow.
    pub fn affordable(&self) -> u64 {
        let in_time = self.budget.deadline.map_or(f64::INFINITY, |deadline| {
            let speed = (self.work() as f64 + 2e6) / (self.began.elapsed().as_secs_f64() + 1e-3);
            0.8 * deadline.saturating_duration_since(Instant::now()).as_secs_f64() * speed
        });
        let work = in_time.min(self.budget.work - self.work() as f64) as u64;
        (work / self.chains.sweep_cost()).min(self.sweeps_left())
    }

    /// Cools half the chains and quenches the others, since each way finds modes that the other misses.
    pub fn cool(&mut self) {
        let temperature = self.temperature;
        let heat = (1.5 * self.target.typical_field() / temperature).max(1.0);
        let of_group = |group: usize, step: u32| {
            let ratio = libm::pow(heat, f64::from(COOLING_STEPS - 1 - step) / f64::from(COOLING_STEPS - 1));
            if group.is_multiple_of(2) { ratio * temperature } else { temperature }
        };
        self.chains.advance_through(COOLING_STEPS, of_group, SWEEPS_PER_COOLING_STEP);
    }

    pub fn burn_in(&mut self, sweeps: u64) {
        self.chains.advance(|_| self.temperature, sweeps.min(self.sweeps_left()));
    }

    /// Replaces the plain chains with tempered ones.
    pub fn temper(&mut self) {
        self.temper_to(LadderTop::Mixing);
    }

    pub(super) fn temper_to(&mut self, top: LadderTop) {
        let rungs = ladder::find(self.target, &mut self.chains, self.temperature, top);
        self.spent = (self.chains.sweeps, self.work(), self.chains.updates());
        self.chains =
            Chains::new(self.target, self.budget, rungs, TEMPERED_CHAINS, self.budget.seed.child(1));
        self.start_from(self.starts);
    }

    pub(super) fn can_afford_tempering(&self) -> bool {
        !self.chains.is_tempered() && self.affordable() >= SWEEPS_FOR_TEMPERING
    }

    /// Runs pilots from this thinning on, until one says something or the budget ends them.
    pub(super) fn pilots(&mut self, mut thin: u64) -> Thinning {
        loop {
            let each = self.chains.judged_draws();
            let sweeps = thin.saturating_mul(each as u64);
            if sweeps > self.affordable() / 2 {
                return Thinning::Untested(thin);
            }
            let share = 0.5 * sweeps as f64 / self.affordable().saturating_add(self.chains.sweeps) as f64;
            match self.chains.draw(self.temperature, each, thin, 0, share).1 {
                None => return Thinning::Untested(thin),
                Some(found) if found.is_settled() => return Thinning::Enough(2 * thin),
                Some(found) if thin >= TRAPPED_THIN && found.efficiency < TRAPPED_EFFICIENCY => {
                    return Thinning::Trapped(thin);
                }
                Some(_) => thin *= 2,
            }
        }
    }

    /// Runs pilots until the thinning is enough or the budget ends them. Trapped chains are
    /// tempered, if they may be.
    pub fn tune(&mut self, may_temper: bool) -> Thinning {
        let mut first = 1;
        loop {
            first = match self.pilots(first) {
                Thinning::Trapped(_) if may_temper && self.can_afford_tempering() => {
                    self.temper();
                    2
                }
                Thinning::Trapped(thin) => 2 * thin,
                found => return found,
            };
        }
    }

    /// Takes `each` draws from every chain, `thin` sweeps apart, and keeps the first `reads`.
    pub fn draw(&mut self, each: usize, thin: u64, reads: usize) -> Draws {
        let (mut states, diagnosis) = self.chains.draw(self.temperature, each, thin, reads, 0.5);
        // A state and its mirror image are equally likely, however far apart they lie.
        if self.target.mirror_reference().is_some() {
            let mut stream = self.budget.seed.child(u64::MAX).stream();
            for state in states.iter_mut().filter(|_| stream.random()) {
                state.iter_mut().for_each(|spin| *spin = -*spin);
            }
        }
        let mixed = diagnosis.is_some_and(|found| found.agrees());
        let efficiency = diagnosis.map_or(0.0, |found| found.efficiency);
        // However slow the chains are, their first draws are independent of each other.
        let independent = if mixed { states.len().min(self.chains()) } else { 0 };
        let effective_size = (efficiency * states.len() as f64).max(independent as f64);
        Draws { states, mixed, r_hat: diagnosis.map(|found| found.r_hat), effective_size }
    }

    /// Up to `reads` draws at up to this thinning, as the budget allows, and enough to judge.
    pub(super) fn draw_within_budget(&mut self, thin: u64, reads: usize) -> Draws {
        let affordable = self.affordable();
        let wanted = reads.div_ceil(self.chains()).max(self.judged_draws());
        let each = wanted.min((affordable as usize).max(FEWEST_DRAWS_EACH));
        self.draw(each, thin.min(affordable / each as u64).max(1), reads)
    }
}

/// Up to `reads` draws from `target` at temperature 1, by plain chains or else by tempering.
pub(crate) fn draw_states(target: &dyn Target, reads: usize, budget: WorkBudget) -> Draws {
    let mut sampler = AdaptiveSampler::cooled(target, budget);
    let thinning = sampler.tune(true);
    sampler.draw_within_budget(thinning.sweeps(), reads)
}

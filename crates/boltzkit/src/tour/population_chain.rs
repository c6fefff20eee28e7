//! The chain of all but the smallest budgets: it cools one population of tours after another.
//!
//! Size decides how short a population's tours get, so the last population is as large as the budget
//! allows. The small ones before it give an easy instance its answer early. The chain knows its budget
//! only as the run's progress from 0 to 1, which serves counted and timed runs alike.

use super::greedy::{self, Noise};
use super::kick_chain::{KICKS_PER_SWEEP, KickChain, SWEEP_COST};
use super::lin_kernighan::LinKernighan;
use super::population::{Effort, Population};
use super::{Answer, Cities, Solution};
use crate::search::{Chain, ChainContext, SweepStatistics};
use crate::{Schedule, Stage};

/// The size of the first population. Each later one has twice the size of the one before.
const FIRST_SIZE: usize = 12;
/// A population has at most this many tours, and this many nodes in all, of 16 bytes each.
const MOST_MEMBERS: usize = 1000;
const MOST_NODES: usize = 4_000_000;
/// A population whose tours take more than this share of the remaining budget to build is the last.
const SMALL_GROWTH_SHARE: f64 = 0.05;
/// The last one grows until it has spent this share, and then cools over most of the rest.
const LAST_GROWTH_SHARE: f64 = 0.35;
const LAST_COOLING_SHARE: f64 = 0.92;
/// Any other cools over this many generations.
const GENERATIONS: f64 = 70.0;
/// The kicks that polish the best tour after a population, for each node of each member.
const POLISHING_KICKS: f64 = 0.003;

/// Nominal cycles for each stop of a new member, and for each step that its descent prices.
const STOP_COST: u64 = 1800;
const STEP_COST: u64 = 90;
/// A sweep is about as long as one of kicks, which take longer to repair in a larger graph.
const SWEEP_COST_PER_NODE: u64 = 3000;
const LEAST_SWEEP_COST: u64 = 1_500_000;

/// `began` is the run's progress at the start of the phase.
#[derive(Debug, Clone, Copy)]
enum Phase {
    /// Locally optimal tours are added.
    Growing { began: f64, size: usize },
    /// They are crossed at a falling temperature.
    Cooling { began: f64 },
    /// The chain's best tour has joined them, and they are crossed at T = 0 until nothing changes.
    Settling,
    /// The best tour is kicked, which can bring in edges that no member had.
    Polishing { sweeps_left: u64, next_size: usize },
}

pub(super) struct PopulationChain<'a> {
    /// It polishes, and keeps the best tour so far.
    kicks: KickChain<'a>,
    /// The temperatures of one population.
    schedule: &'a Schedule,
    temperature: f64,
    population: Population<'a>,
    phase: Phase,
    is_last: bool,
    /// The nominal cycles that earlier sweeps spent beyond their own.
    debt: u64,
    /// The best member's cost when it was last measured, and its length then.
    measured: (f64, f64),
    crossovers: u64,
}

impl<'a> PopulationChain<'a> {
    /// The first member comes from the tour that `kicks` begins with.
    pub fn new(kicks: KickChain<'a>, schedule: &'a Schedule) -> Self {
        Self {
            population: Population::new(kicks.graph, kicks.candidates),
            measured: (f64::NAN, kicks.best.answer.objective),
            kicks,
            schedule,
            temperature: schedule.temperature(0.0),
            phase: Phase::Growing { began: 0.0, size: FIRST_SIZE },
            is_last: false,
            debt: 0,
            crossovers: 0,
        }
    }

    fn grow(&mut self, began: f64, size: usize, progress: f64, context: &ChainContext<Answer>) -> Effort {
        let KickChain { graph, candidates, ref mut random, ref best, .. } = self.kicks;
        let is_over = || context.is_over();
        let cycle = match (began, self.population.len()) {
            (0.0, 0) => best.cycle.clone(),
            _ => greedy::cycle(graph, Some(candidates), Noise::STRONG, random, &is_over),
        };
        let mut search = LinKernighan::new(graph, candidates, &cycle);
        search.descend(&is_over);
        self.population.add(search.tour.cycle());

        let spent = share_spent(began, progress);
        self.is_last = spent > SMALL_GROWTH_SHARE;
        let is_grown = if self.is_last { spent >= LAST_GROWTH_SHARE } else { self.population.len() >= size };
        if is_grown || self.population.len() >= MOST_MEMBERS.min(MOST_NODES / graph.len()) {
            self.phase = Phase::Cooling { began: progress };
        }
        let work = STOP_COST * graph.stops() as u64 + STEP_COST * search.steps_priced.get();
        Effort { work, ..Effort::default() }
    }

    fn cool(&mut self, began: f64, progress: f64) -> Effort {
        let counted = if self.is_last { 0.0 } else { f64::from(self.population.generations) / GENERATIONS };
        let cooled = counted.max(share_spent(began, progress) / LAST_COOLING_SHARE);
        if cooled >= 1.0 || self.population.len() < 2 {
            self.population.add(self.kicks.best.cycle.clone());
            (self.phase, self.temperature) = (Phase::Settling, 0.0);
        } else {
            self.temperature = self.schedule.temperature(cooled);
        }
        self.population.cross(self.temperature, &mut self.kicks.random)
    }

    fn end_population(&mut self) {
        let (graph, size) = (self.kicks.graph, self.population.len());
        let ended = std::mem::replace(&mut self.population, Population::new(graph, self.kicks.candidates));
        ended.best().inspect(|(cycle, _)| self.kicks.best.merge_with(cycle));
        self.kicks.return_to_best();
        let sweeps = (POLISHING_KICKS * (size * graph.len()) as f64) as u64 / KICKS_PER_SWEEP + 1;
        let sweeps_left = if self.is_last { u64::MAX } else { sweeps };
        // The last member was the best tour so far.
        self.phase = Phase::Polishing { sweeps_left, next_size: 2 * (size - 1) };
        (self.temperature, self.measured.0) = (self.schedule.temperature(0.0), f64::NAN);
    }

    /// Works on the population for one sweep. Gives `None` if it is a sweep of polishing instead.
    fn sweep(&mut self, progress: f64, context: &ChainContext<Answer>) -> Option<Effort> {
        let nodes = self.kicks.graph.len() as u64;
        let allowance = (SWEEP_COST_PER_NODE * nodes).clamp(LEAST_SWEEP_COST, SWEEP_COST);
        let mut effort = Effort { work: std::mem::take(&mut self.debt), ..Effort::default() };
        while effort.work < allowance {
            match self.phase {
                Phase::Growing { .. } if context.is_over() => break,
                Phase::Growing { began, size } => effort += self.grow(began, size, progress, context),
                Phase::Cooling { began } => effort += self.cool(began, progress),
                Phase::Settling if self.population.is_idle() => self.end_population(),
                Phase::Settling => effort += self.population.cross(0.0, &mut self.kicks.random),
                Phase::Polishing { sweeps_left: 0, next_size } => {
                    self.phase = Phase::Growing { began: progress, size: next_size }
                }
                Phase::Polishing { sweeps_left, next_size } => {
                    self.phase = Phase::Polishing { sweeps_left: sweeps_left - 1, next_size };
                    self.crossovers += effort.tried;
                    return None;
                }
            }
        }
        self.debt = effort.work.saturating_sub(allowance);
        self.crossovers += effort.tried;
        Some(effort)
    }
}

/// The share that has been spent of what was left of the budget at the progress `began`.
fn share_spent(began: f64, progress: f64) -> f64 {
    if began < 1.0 { (progress - began) / (1.0 - began) } else { 1.0 }
}

impl Chain<Cities> for PopulationChain<'_> {
    fn advance(&mut self, stage: Stage, sweeps: u64, context: &ChainContext<Answer>) {
        for _ in 0..sweeps {
            if self.sweep(stage.progress, context).is_none() {
                self.kicks.advance(Stage { temperature: self.temperature, ..stage }, 1, context);
            }
        }
    }

    fn advance_and_measure(&mut self, stage: Stage, context: &ChainContext<Answer>) -> SweepStatistics {
        let Some(effort) = self.sweep(stage.progress, context) else {
            return self.kicks.advance_and_measure(Stage { temperature: self.temperature, ..stage }, context);
        };
        if let Some((cycle, cost)) = self.population.best().filter(|best| best.1 != self.measured.0) {
            self.measured = (cost, self.kicks.best.offer(cycle.to_vec()));
        }
        SweepStatistics {
            energy: self.measured.1,
            acceptance: effort.accepted as f64 / effort.tried.max(1) as f64,
        }
    }

    fn temperature(&self, _: Stage) -> f64 {
        self.temperature
    }

    fn best(&self) -> &Answer {
        self.kicks.best()
    }

    fn restart(&mut self, _: &ChainContext<Answer>) {
        unreachable!("a run with restarts is made of kicks alone");
    }

    fn finish(self, result: &mut Solution) {
        self.kicks.finish(result);
        result.updates += self.crossovers;
    }
}

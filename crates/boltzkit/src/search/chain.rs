//! One Markov chain of a search, and what connects it to the cooling loop and to the run.

use std::time::Instant;

use super::{Model, ResultOf, ScoredState, Search};
use crate::driver::{self, Annealable, ChainBudget, Observation};
use crate::run::{Halted, Run, SearchObserver};
use crate::{Schedule, Seed, Sense, Stage, Stop};

/// The moves of one kind of model, and the best answer that they have passed through.
///
/// In a debug build, a chain checks the changes in cost that it has summed against the whole cost.
pub(crate) trait Chain<M: Model> {
    /// Makes `sweeps` sweeps at the stage's temperature.
    fn advance(&mut self, stage: Stage, sweeps: u64, context: &ChainContext<'_, M::Answer>);

    /// Makes one more sweep, and brings [`best`](Self::best) up to date.
    fn advance_and_measure(&mut self, stage: Stage, context: &ChainContext<'_, M::Answer>)
    -> SweepStatistics;

    /// The temperature that it really has at this stage of the plan, if it makes coolings of its own.
    fn temperature(&self, stage: Stage) -> f64 {
        stage.temperature
    }

    fn best(&self) -> &M::Answer;

    /// A number that falls whenever the best answer's objective improves, even by less than it can show.
    fn best_energy(&self, sense: Sense) -> f64 {
        sense.apply(self.best().objective())
    }

    /// Begins again from a new state, keeping the best so far.
    fn restart(&mut self, context: &ChainContext<'_, M::Answer>);

    /// Whether the chain has met a fault that must end it.
    fn has_failed(&self) -> bool {
        false
    }

    /// Adds what the chain knows beyond its best answer to its result.
    fn finish(self, _result: &mut ResultOf<M>)
    where
        Self: Sized,
    {
    }
}

pub(crate) struct SweepStatistics {
    /// The current state's objective, with the sign that is minimised.
    pub energy: f64,
    /// The share of the sweep's moves that were accepted.
    pub acceptance: f64,
}

/// One chain's place in a run: its seed, its deadline, and where it reports.
pub(crate) struct ChainContext<'a, Answer> {
    /// Chain 0 is the one that is traced.
    pub index: usize,
    pub seed: Seed,
    pub deadline: Option<Instant>,
    pub observer: &'a SearchObserver<'a, Answer>,
    /// Says why the chain must stop now, if it must, apart from its deadline.
    pub halted: &'a Halted<'a>,
}

impl<'a, Answer> ChainContext<'a, Answer> {
    pub(super) fn new(
        observer: &'a SearchObserver<'a, Answer>,
        run: &Run<'_>,
        halted: &'a Halted<'a>,
        index: usize,
        count: usize,
    ) -> Self {
        let (seed, deadline) = (run.seed.child(1).child(index as u64), run.deadline_of_task(index, count));
        Self { index, seed, deadline, observer, halted }
    }

    pub fn halted(&self) -> Option<Stop> {
        (self.halted)()
    }

    /// Whether work between sweeps, which the cooling loop does not see, must end now.
    pub fn is_over(&self) -> bool {
        self.halted().is_some() || self.deadline.is_some_and(|end| Instant::now() >= end)
    }
}

/// How a model's chains are to be cooled.
pub(crate) struct AnnealPlan {
    pub schedule: Schedule,
    /// The budget of each chain, but for its deadline.
    pub span: ChainBudget,
    pub chains: usize,
    /// Roughly the processor cycles that a sweep takes. It is a count, so it repeats exactly.
    pub sweep_cost: u64,
    pub moves_per_sweep: u64,
    /// An objective that no answer can better, if one is known.
    pub bound: Option<f64>,
}

impl AnnealPlan {
    pub(super) fn cool<M: Model>(
        &self,
        search: &Search<'_, M>,
        chain: impl Chain<M>,
        context: ChainContext<'_, M::Answer>,
    ) -> ResultOf<M> {
        let span = ChainBudget { deadline: context.deadline, ..self.span };
        let observed = (f64::INFINITY, f64::INFINITY);
        let mut system = Cooled { plan: self, search, chain, context, observed };
        let outcome = driver::anneal(&mut system, &self.schedule, span);
        let mut result = search.bare_result(system.chain.best().clone(), outcome.stop);
        result.updates = outcome.sweeps.saturating_mul(self.moves_per_sweep);
        system.chain.finish(&mut result);
        result
    }
}

/// A chain as the cooling loop sees it. It reports progress, the trace and each new best.
struct Cooled<'a, M: Model, C> {
    plan: &'a AnnealPlan,
    search: &'a Search<'a, M>,
    chain: C,
    context: ChainContext<'a, M::Answer>,
    /// The violation and the energy of the best answer at the last observation.
    observed: (f64, f64),
}

impl<M: Model, C> Cooled<'_, M, C> {
    fn count(&self, sweeps: u64) {
        let share = |total: u64| sweeps as f64 / (total.max(1) as f64 * self.plan.chains as f64);
        self.context.observer.monitor.advance(self.plan.span.sweeps.map_or(0.0, share), None);
    }
}

impl<M: Model, C: Chain<M>> Annealable for Cooled<'_, M, C> {
    fn sweep_cost(&self) -> u64 {
        self.plan.sweep_cost
    }

    fn advance(&mut self, stage: Stage, sweeps: u64) {
        self.chain.advance(stage, sweeps, &self.context);
        self.count(sweeps);
    }

    fn advance_and_observe(&mut self, stage: Stage, sweep: u64) -> Observation {
        let SweepStatistics { energy: cost, acceptance } =
            self.chain.advance_and_measure(stage, &self.context);
        self.count(1);
        let (best, observer) = (self.chain.best(), self.context.observer);
        let rank = (best.violation(), self.chain.best_energy(self.search.sense));
        let improved = rank < std::mem::replace(&mut self.observed, rank);
        let energy = self.search.energy(best);
        if energy < f64::INFINITY {
            observer.offer(energy, || best.clone());
        }
        if self.context.index == 0 {
            observer.monitor.trace(sweep, self.chain.temperature(stage), cost, acceptance);
        }
        Observation { cost, improved, reached_target: observer.is_reached(energy) }
    }

    fn restart(&mut self) {
        self.chain.restart(&self.context);
    }

    fn halted(&self) -> Option<Stop> {
        self.context.halted().or(self.chain.has_failed().then_some(Stop::Interrupted))
    }
}

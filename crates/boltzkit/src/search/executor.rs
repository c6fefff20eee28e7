//! Runs a search: checks it, shares the budget among its chains, and gathers what they found.

use super::chain::{AnnealPlan, Chain, ChainContext};
use super::{Model, ResultOf, ScoredState, SearchOptions, SearchResult, SharedOptions, Status};
use super::{combine, put_best_on_top};
use crate::driver::ChainBudget;
use crate::run::{CYCLES_PER_SECOND, Halted, Run, SearchObserver};
use crate::{Budget, Hooks, Result, RunOptions, Schedule, ScheduleOptions, Sense, Stop};

/// A search that is given a start begins at this share of the usual temperature, to keep what is good in it.
const WARM_START_SHARE: f64 = 0.5;

/// A function such as [`solve_with`], or one that can reach a GPU.
pub type Solver<M> = fn(&M, &<M as Model>::Options, &Hooks<'_, <M as Model>::Answer>) -> Result<ResultOf<M>>;

/// Searches a model of any kind for its best answer.
pub fn solve<M: Model>(model: &M, options: &M::Options) -> Result<ResultOf<M>> {
    solve_with(model, options, &Hooks::default())
}

/// Like [`solve`], with ways to watch the run and to cancel it.
pub fn solve_with<M: Model>(
    model: &M,
    options: &M::Options,
    hooks: &Hooks<'_, M::Answer>,
) -> Result<ResultOf<M>> {
    execute(model, options, hooks, |search| model.search(search))
}

/// Does what comes before and after any `method` of searching.
pub(crate) fn execute<M: Model>(
    model: &M,
    options: &M::Options,
    hooks: &Hooks<'_, M::Answer>,
    method: impl FnOnce(&Search<'_, M>) -> Result<ResultOf<M>>,
) -> Result<ResultOf<M>> {
    let (shared, sense) = (options.shared(), model.sense(options));
    let threads = shared.run.threads.or(model.default_threads(options));
    let run = Run::begin(RunOptions { threads, ..shared.run }, shared.budget.time, hooks)?;
    shared.check(model.state_bytes())?;
    model.check(options)?;
    let start = model.start(options)?;
    let mut result =
        method(&Search { model, options, shared, sense, run: &run, start: start.as_ref(), hooks })?;
    if let Some(start) = start.filter(|start| model.compare(sense, start, &result.best).is_lt()) {
        result.best = start;
    }
    put_best_on_top(model, options, &mut result);
    result.status = Status::of(result.best.is_feasible(), result.stop);
    Ok(SearchResult { sense, seconds: run.seconds(), seed: run.seed.value(), ..result })
}

/// A search in progress, as a [`Model`] sees it.
pub struct Search<'a, M: Model> {
    pub(crate) model: &'a M,
    pub(crate) options: &'a M::Options,
    pub(crate) shared: SharedOptions,
    pub(crate) sense: Sense,
    pub(crate) run: &'a Run<'a>,
    pub(crate) start: Option<&'a M::Answer>,
    pub(crate) hooks: &'a Hooks<'a, M::Answer>,
}

impl<M: Model> Search<'_, M> {
    /// Whether the options spell out an anneal, which is then made however small the model is.
    pub(crate) fn asks_for_anneal(&self) -> bool {
        let SharedOptions { reads, budget, schedule, .. } = &self.shared;
        reads.is_some() || budget.sweeps == Some(0) || *schedule != ScheduleOptions::default()
    }

    /// Whether the search may split its budget among several coolings.
    pub(crate) fn may_restart(&self) -> bool {
        self.shared.schedule == ScheduleOptions::default() && self.shared.budget.stall.is_none()
    }

    /// A run without a time limit has `counted` chains whatever the threads, so that it repeats.
    pub(crate) fn chain_count(&self, counted: usize) -> usize {
        self.shared.reads.unwrap_or(self.shared.budget.time.map_or(counted, |_| self.run.threads))
    }

    /// One chain's budget. Each cooling has `default_sweeps` if nothing else limits it.
    pub(crate) fn span(&self, default_sweeps: u64) -> ChainBudget {
        self.shared.schedule.span(self.shared.budget, default_sweeps)
    }

    /// Roughly the sweeps that each of `chains` will make, if one takes `sweep_cost` cycles.
    pub(crate) fn expected_sweeps(&self, chains: usize, span: ChainBudget, sweep_cost: u64) -> u64 {
        let cycles = |seconds| seconds * CYCLES_PER_SECOND / chains.div_ceil(self.run.threads) as f64;
        let timed = self.shared.budget.time.map(|seconds| cycles(seconds) as u64 / sweep_cost.max(1));
        span.sweeps.into_iter().chain(timed).min().unwrap_or(u64::MAX)
    }

    /// The first temperature, given the one that suits a random state.
    pub(crate) fn first_temperature(&self, hot: f64) -> f64 {
        if self.options.start().is_some() { hot * WARM_START_SHARE } else { hot }
    }

    /// The schedule, with the calibrated `hot` and `cold` standing in for what the options leave out.
    /// A rule for the first temperature calls `random_energy`, until the run is over.
    pub(crate) fn schedule(&self, hot: f64, cold: f64, mut random_energy: impl FnMut() -> f64) -> Schedule {
        let random_energy = || if self.run.halted().is_some() { f64::NAN } else { random_energy() };
        self.shared.schedule.resolve(self.first_temperature(hot), cold, random_energy)
    }

    /// The result of a run, or of one of its chains, that ended with this answer. Any read is the same.
    pub(crate) fn result(&self, best: M::Answer, stop: Stop) -> ResultOf<M> {
        SearchResult {
            reads: vec![best.clone(); self.shared.reads.unwrap_or(0)],
            ..self.bare_result(best, stop)
        }
    }

    /// The same with no reads.
    pub(crate) fn bare_result(&self, best: M::Answer, stop: Stop) -> ResultOf<M> {
        SearchResult {
            status: Status::of(best.is_feasible(), stop),
            best,
            reads: Vec::new(),
            top: Vec::new(),
            sense: self.sense,
            stop,
            failure: None,
            seconds: 0.0,
            seed: self.run.seed.value(),
            updates: 0,
            schedule: None,
            trace: Vec::new(),
            details: M::Details::default(),
        }
    }

    /// What the chains report to. It tells them when `target` is reached.
    pub(crate) fn observer(&self, target: Option<f64>) -> SearchObserver<'_, M::Answer> {
        SearchObserver::new(self.run, self.sense, target, self.hooks.checkpoint)
    }

    /// Runs `count` chains one after another on this thread.
    pub(crate) fn run_in_turn(
        &self,
        count: usize,
        mut chain: impl FnMut(ChainContext<'_, M::Answer>) -> ResultOf<M>,
    ) -> ResultOf<M> {
        let (observer, mut parts) = (self.observer(self.shared.budget.target), Vec::new());
        let halted = || self.run.is_cancelled().then_some(Stop::Interrupted);
        let run = self.run.on_threads(1);
        let goes_on = |last: &ResultOf<M>| {
            run.halted().is_none() && !matches!(last.stop, Stop::Target | Stop::Interrupted)
        };
        while parts.len() < count && parts.last().is_none_or(goes_on) {
            parts.push(chain(ChainContext::new(&observer, &run, &halted, parts.len(), count)));
        }
        self.gather(&observer, parts, count, |_| None)
    }

    fn gather(
        &self,
        observer: &SearchObserver<'_, M::Answer>,
        mut parts: Vec<ResultOf<M>>,
        planned: usize,
        merge: impl FnOnce(&[&M::Answer]) -> Option<M::Answer>,
    ) -> ResultOf<M> {
        for part in parts.iter_mut().filter(|_| self.shared.reads.is_some()) {
            part.reads = vec![part.best.clone()];
        }
        let stops: Vec<_> = parts.iter().map(|part| part.stop).collect();
        let whole = combine(self.model, self.options, parts, merge).expect("the first chain always runs");
        let stop = observer.stop(self.energy(&whole.best), &stops, planned, self.shared.budget);
        SearchResult { stop, trace: observer.monitor.take_trace(), ..whole }
    }

    /// The objective with the sign that is minimised, or +∞ for an answer that is not feasible.
    pub(crate) fn energy(&self, answer: &M::Answer) -> f64 {
        if answer.is_feasible() { self.sense.apply(answer.objective()) } else { f64::INFINITY }
    }

    /// The same search with a smaller budget, for [`delegate`](Self::delegate).
    pub(crate) fn within(&self, budget: Budget) -> Self {
        Self { shared: SharedOptions { budget, ..self.shared.clone() }, ..*self }
    }

    /// Hands the rest of the run to `method`, on a model that states the same problem. The shared
    /// options replace those in `options`, and `answer` translates what is to be saved on the way.
    pub(crate) fn delegate<Other: Model>(
        &self,
        other: &Other,
        mut options: Other::Options,
        answer: impl Fn(&Other::Answer) -> M::Answer + Sync,
        method: impl FnOnce(&Search<'_, Other>) -> Result<ResultOf<Other>>,
    ) -> Result<ResultOf<Other>> {
        let budget = Budget {
            time: self.shared.budget.time.map(|time| time.min(self.run.seconds_left())),
            ..self.shared.budget
        };
        let run = RunOptions { seed: Some(self.run.seed.value()), threads: Some(self.run.threads) };
        options.set_shared(SharedOptions { budget, run, ..self.shared.clone() });
        let save = self.hooks.checkpoint.map(|save| |found: &Other::Answer| save(&answer(found)));
        let hooks = self.hooks.with_checkpoint(save.as_ref().map(|save| save as _));
        execute(other, &options, &hooks, method)
    }
}

impl<M: Model<Options: Sync> + Sync> Search<'_, M> {
    /// Runs `count` independent chains on the run's threads, until one reaches the watch's target.
    pub(crate) fn run_chains(
        &self,
        observer: &SearchObserver<'_, M::Answer>,
        count: usize,
        chain: impl Fn(ChainContext<'_, M::Answer>) -> ResultOf<M> + Sync,
        merge: impl FnOnce(&[&M::Answer]) -> Option<M::Answer>,
    ) -> ResultOf<M> {
        let parts = observer.race(count, |index, halted: &Halted<'_>| {
            let part = chain(ChainContext::new(observer, self.run, halted, index, count));
            let is_reached = observer.is_reached(self.energy(&part.best));
            (part, is_reached)
        });
        self.gather(observer, parts, count, merge)
    }

    /// Cools the chains that `make_chain` makes, as `plan` says.
    pub(crate) fn anneal<C: Chain<M>>(
        &self,
        plan: AnnealPlan,
        make_chain: impl Fn(&ChainContext<'_, M::Answer>) -> C + Sync,
        merge: impl FnOnce(&[&M::Answer]) -> Option<M::Answer>,
    ) -> ResultOf<M> {
        // A feasible answer that meets a bound on the objective cannot be bettered.
        let bound = plan.bound.filter(|_| self.shared.reads.is_none());
        let observer = self.observer(bound.or(self.shared.budget.target));
        let cool = |context: ChainContext<'_, M::Answer>| plan.cool(self, make_chain(&context), context);
        let whole = self.run_chains(&observer, plan.chains, cool, merge);
        let is_proved = bound.is_some() && observer.is_reached(self.energy(&whole.best));
        let stop = if is_proved { Stop::Proved } else { whole.stop };
        SearchResult { stop, schedule: whole.schedule.or(Some(plan.schedule)), ..whole }
    }
}

//! Splits a run into tasks for other processes or machines, and combines what they return.
//!
//! The results implement serde's traits, so that they can be sent back.
//!
//! ```
//! use boltzkit::spread::Spread;
//! use boltzkit::{Network, SolveOptions, solve};
//!
//! let ring = Network::max_cut(40, (0..40).map(|i| (i, (i + 1) % 40, 1.0)))?;
//! let options = SolveOptions { reads: Some(10), ..SolveOptions::default() };
//! let plan = options.plan(&ring, 2, Some(3))?;
//! let parts = (0..plan.tasks).map(|task| solve(&ring, &options.share(&plan, task, 0.0)));
//! let whole = options.combine(&ring, &plan, parts.collect::<Result<_, _>>()?, 0.0);
//! assert_eq!(whole.map(|solution| solution.reads.len()), Some(10));
//! # Ok::<(), boltzkit::Error>(())
//! ```

use std::ops::Range;

use crate::error::require;
use crate::run::Run;
use crate::solve::merge_answers;
use crate::{Answer, Budget, Hooks, Network, Result, RunOptions, SampleMethod, SampleOptions, Samples, Seed};
use crate::{Method, Solution, SolveOptions, Stop, limits};

/// A counted run has this many tasks whatever the workers, so that they do not change its answer.
const COUNTED_TASKS: usize = 8;
/// Past that, independent reads are dealt out in lots of about this many, which fill a kernel's lanes.
const READS_PER_TASK: usize = 128;
const MOST_DEFAULT_TASKS: usize = 256;
const MOST_TASKS: usize = 100_000;

/// How a run is split.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Plan {
    /// The seed of the whole run. Each task has a child of it.
    pub seed: u64,
    /// The number of tasks.
    pub tasks: usize,
    /// How many of them run at once.
    pub workers: usize,
}

/// The options of a run that can be split.
pub trait Spread: Sized {
    /// What the run returns, and each of its tasks too.
    type Outcome;

    /// Splits the run among `workers`. Unless `tasks` is given, a timed run has one for each worker,
    /// and a counted run has a number that does not depend on them.
    fn plan(&self, network: &Network, workers: usize, tasks: Option<usize>) -> Result<Plan>;

    /// The options of the task numbered `task`, which begins `elapsed` seconds into the run. It has
    /// one thread, unless the options say otherwise.
    fn share(&self, plan: &Plan, task: usize, elapsed: f64) -> Self;

    /// The whole run's result after `seconds`, from its tasks' in order. With none, there is none.
    fn combine(
        &self,
        network: &Network,
        plan: &Plan,
        parts: Vec<Self::Outcome>,
        seconds: f64,
    ) -> Option<Self::Outcome>;
}

impl Plan {
    fn new(run: RunOptions, time: Option<f64>, workers: usize, tasks: usize) -> Result<Self> {
        let seed = Run::begin(run, time, &Hooks::<()>::default())?.seed.value();
        require((1..=MOST_TASKS).contains(&tasks), "tasks", format_args!("must be from 1 to {MOST_TASKS}"))?;
        Ok(Self { seed, tasks, workers: workers.max(1) })
    }

    fn run(&self, whole: RunOptions, task: usize) -> RunOptions {
        let seed = Seed::new(self.seed).child(task as u64).value();
        RunOptions { seed: Some(seed), threads: whole.threads.or(Some(1)) }
    }

    /// Each wave of tasks gets an equal share of the time that is left.
    fn time(&self, whole: Option<f64>, task: usize, elapsed: f64) -> Option<f64> {
        let waves_left = self.tasks.div_ceil(self.workers).saturating_sub(task / self.workers).max(1);
        whole.map(|seconds| (seconds - elapsed.max(0.0)).max(0.0) / waves_left as f64)
    }

    fn reads(&self, whole: usize, task: usize) -> Range<usize> {
        whole * task / self.tasks..whole * (task + 1) / self.tasks
    }

    /// The weightiest reason for which any task ended. A task that is missing was cancelled.
    fn stop(&self, stops: &[Stop]) -> Stop {
        let reasons =
            [Stop::Failed, Stop::Proved, Stop::Target, Stop::Interrupted, Stop::Time, Stop::Stalled];
        let is_met =
            |stop: &Stop| stops.contains(stop) || (*stop == Stop::Interrupted && stops.len() < self.tasks);
        reasons.into_iter().find(is_met).unwrap_or(stops[0])
    }
}

/// Whether a task that ended so makes the later ones needless.
pub fn is_conclusive(stop: Stop) -> bool {
    matches!(stop, Stop::Proved | Stop::Target)
}

impl Spread for SolveOptions {
    type Outcome = Solution;

    fn plan(&self, network: &Network, workers: usize, tasks: Option<usize>) -> Result<Plan> {
        limits::require_answers("reads", self.reads, network.len())?;
        require(self.starts.is_empty(), "starts", "cannot be split into tasks; give one `start`")?;
        let lots = self.reads.map_or(0, |reads| reads.div_ceil(READS_PER_TASK));
        let is_timed = self.budget.time.is_some() && self.budget.sweeps.is_none();
        let usual = if is_timed { workers } else { lots.clamp(COUNTED_TASKS, MOST_DEFAULT_TASKS) };
        let tasks = tasks.unwrap_or(usual).min(self.reads.unwrap_or(usize::MAX));
        Plan::new(self.run, self.budget.time, workers, tasks)
    }

    fn share(&self, plan: &Plan, task: usize, elapsed: f64) -> Self {
        Self {
            reads: self.reads.map(|reads| plan.reads(reads, task).len()),
            budget: Budget { time: plan.time(self.budget.time, task, elapsed), ..self.budget },
            run: plan.run(self.run, task),
            ..self.clone()
        }
    }

    fn combine(
        &self,
        network: &Network,
        plan: &Plan,
        mut parts: Vec<Solution>,
        seconds: f64,
    ) -> Option<Solution> {
        // Which of the later tasks had finished is chance, so none of them counts.
        parts
            .truncate(parts.iter().position(|part| is_conclusive(part.stop)).map_or(usize::MAX, |at| at + 1));
        let energy = |answer: &Answer| network.sense().apply(answer.objective);
        let by_merit = |a: &Answer, b: &Answer| energy(a).total_cmp(&energy(b));
        let winner = (0..parts.len()).min_by(|&a, &b| by_merit(&parts[a].best, &parts[b].best))?;
        let stop = plan.stop(&parts.iter().map(|part| part.stop).collect::<Vec<_>>());
        let updates = parts.iter().map(|part| part.updates).fold(0, u64::saturating_add);
        // The default method pools its workers' answers, as it does its threads'.
        if self.method == Method::Auto && self.reads.is_none() && self.top.is_none() && !is_conclusive(stop) {
            let answers: Vec<_> = parts.iter().map(|part| &part.best).collect();
            let merged = merge_answers(network, &self.clamps, &answers, Seed::new(plan.seed));
            if let Some(merged) = merged.filter(|merged| by_merit(merged, &parts[winner].best).is_lt()) {
                parts[winner].best = merged;
            }
        }
        let failure = parts.iter().find_map(|part| part.failure.clone());
        let reads = parts.iter_mut().flat_map(|part| std::mem::take(&mut part.reads)).collect();
        let mut top: Vec<_> = parts.iter_mut().flat_map(|part| std::mem::take(&mut part.top)).collect();
        top.sort_by(|a, b| by_merit(a, b).then_with(|| a.state.cmp(&b.state)));
        top.dedup();
        top.truncate(self.top.unwrap_or(0));
        Some(Solution {
            reads,
            top,
            stop,
            failure,
            updates,
            seconds,
            seed: plan.seed,
            ..parts.swap_remove(winner)
        })
    }
}

impl Spread for SampleOptions {
    type Outcome = Samples;

    fn plan(&self, network: &Network, workers: usize, tasks: Option<usize>) -> Result<Plan> {
        limits::require_answers("reads", Some(self.reads), network.len())?;
        // Each task tunes chains of its own, so more tasks than need be are a loss.
        let tasks = tasks.unwrap_or(if self.time.is_some() { workers } else { COUNTED_TASKS });
        Plan::new(self.run, self.time, workers, tasks.min(self.reads))
    }

    fn share(&self, plan: &Plan, task: usize, elapsed: f64) -> Self {
        let (reads, time) = (plan.reads(self.reads, task).len(), plan.time(self.time, task, elapsed));
        Self { reads, time, run: plan.run(self.run, task), ..self.clone() }
    }

    /// The tasks' chains are independent, so their worth adds. Mixing is that of the worst task.
    fn combine(&self, _: &Network, plan: &Plan, parts: Vec<Samples>, seconds: f64) -> Option<Samples> {
        let stops: Vec<_> = parts.iter().map(|part| part.stop).collect();
        let whole = parts.into_iter().reduce(|mut whole, mut part| {
            whole.states.append(&mut part.states);
            whole.energies.append(&mut part.energies);
            whole.mixed &= part.mixed;
            whole.effective_size += part.effective_size;
            whole.r_hat = whole.r_hat.into_iter().chain(part.r_hat).reduce(f64::max);
            whole.chains += part.chains;
            whole.updates = whole.updates.saturating_add(part.updates);
            (whole.burn_in, whole.thin) = (whole.burn_in.max(part.burn_in), whole.thin.max(part.thin));
            if part.method == SampleMethod::Tempering {
                (whole.method, whole.temperatures) = (part.method, part.temperatures);
            }
            whole
        })?;
        Some(Samples { stop: plan.stop(&stops), seconds, seed: plan.seed, ..whole })
    }
}

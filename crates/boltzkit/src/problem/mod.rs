//! Anneals any state space, given a way to move in it.

mod lookout;
mod probe;
mod walk;

use crate::driver::{self, Span};
use crate::error::require;
use crate::run::{Run, Watch};
use crate::{Budget, Error, Hooks, Result, RunOptions, Schedule, ScheduleOptions, Sense, Stop, Stream};
use crate::{TracePoint, limits};
pub(crate) use probe::temperatures;
use walk::Walk;

/// A cost to minimise, and the moves that lead from one state to the next.
///
/// ```
/// use boltzkit::rand::RngExt;
/// use boltzkit::{AnnealOptions, Problem, Stream, anneal};
///
/// /// The whole number whose square is nearest to 1369.
/// struct Root;
///
/// impl Problem for Root {
///     type State = i32;
///     type Move = i32;
///
///     fn random_state(&self, random: &mut Stream) -> i32 {
///         random.random_range(0..1000)
///     }
///     fn cost(&self, x: &i32) -> f64 {
///         (f64::from(*x).powi(2) - 1369.0).abs()
///     }
///     fn propose(&self, _: &i32, random: &mut Stream) -> i32 {
///         random.random_range(-3..=3)
///     }
///     fn delta(&self, x: &i32, step: &i32) -> f64 {
///         self.cost(&(x + step)) - self.cost(x)
///     }
///     fn apply(&self, x: &mut i32, step: i32) {
///         *x += step;
///     }
/// }
///
/// assert_eq!(anneal(&Root, &AnnealOptions::default())?.best.state.abs(), 37);
/// # Ok::<(), boltzkit::Error>(())
/// ```
pub trait Problem: Sync {
    /// A point of the search space. The best one is kept with [`Clone::clone_from`], which
    /// allocates nothing for a `Vec` or an array. A derived `Clone` does not pass that call on.
    type State: Clone + Send + Sync;
    /// A small change to a state.
    type Move;

    /// A state to start from.
    fn random_state(&self, random: &mut Stream) -> Self::State;

    /// The whole cost of a state.
    fn cost(&self, state: &Self::State) -> f64;

    /// Picks a move, and does not make it.
    fn propose(&self, state: &Self::State, random: &mut Stream) -> Self::Move;

    /// The change in cost that a move would make. A move whose change is NaN or +∞ is refused.
    fn delta(&self, state: &Self::State, change: &Self::Move) -> f64;

    /// Makes a move.
    fn apply(&self, state: &mut Self::State, change: Self::Move);

    /// The proposals that make one sweep: about as many as a state has parts.
    fn sweep_len(&self) -> u64 {
        100
    }

    /// Roughly the processor cycles that one proposal takes. The default budget is counted in them.
    fn move_cost(&self) -> u64 {
        100
    }
}

/// The options of [`anneal`]. The default needs no tuning.
#[derive(Debug, Clone, PartialEq)]
pub struct AnnealOptions<State> {
    /// Return this many independent answers.
    pub reads: Option<usize>,
    /// When to stop.
    pub budget: Budget,
    /// The temperatures.
    pub schedule: ScheduleOptions,
    /// The seed and the threads.
    pub run: RunOptions,
    /// A state to start from. The best answer is never worse than it.
    pub start: Option<State>,
    /// Check the change in cost of every move against the whole cost, and fail on the first that
    /// differs. It is on by default in debug builds.
    pub check_moves: bool,
}

impl<State> Default for AnnealOptions<State> {
    fn default() -> Self {
        let (budget, schedule, run) = Default::default();
        Self { reads: None, budget, schedule, run, start: None, check_moves: cfg!(debug_assertions) }
    }
}

/// A state with its cost, computed afresh.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Scored<State> {
    /// The whole cost.
    pub cost: f64,
    /// The state.
    pub state: State,
}

/// Moves that said they changed the cost by one amount, and changed it by another.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[error("the moves reported a change in cost of {reported}, but it changed by {actual}; correct `delta`")]
pub struct Mismatch {
    /// The sum of what [`Problem::delta`] gave.
    pub reported: f64,
    /// The change in [`Problem::cost`].
    pub actual: f64,
}

/// What [`anneal`] found, and how it went.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Annealed<State> {
    /// The best state.
    pub best: Scored<State>,
    /// The independent answers, if `reads` was set. A run that is cut short may have fewer.
    pub reads: Vec<Scored<State>>,
    /// The first wrong change in cost that was noticed. The costs above are right even so.
    pub mismatch: Option<Mismatch>,
    /// Why the run ended.
    pub stop: Stop,
    /// How long it took.
    pub seconds: f64,
    /// The seed that repeats it.
    pub seed: u64,
    /// The moves that were proposed.
    pub moves: u64,
    /// The temperatures.
    pub schedule: Schedule,
    /// The course of the first read.
    pub trace: Vec<TracePoint>,
}

/// The nominal cycles of a run with no budget, shared among its walks.
const DEFAULT_WORK: u64 = 1_000_000_000;
/// A counted run makes this many walks whatever the threads, so that they do not change its answer.
const DEFAULT_WALKS: usize = 4;

/// Searches for the state of lowest cost.
pub fn anneal<P: Problem>(problem: &P, options: &AnnealOptions<P::State>) -> Result<Annealed<P::State>> {
    anneal_with(problem, options, &Hooks::default())
}

/// Like [`anneal`], with ways to watch the run and to cancel it.
pub fn anneal_with<P: Problem>(
    problem: &P,
    options: &AnnealOptions<P::State>,
    hooks: &Hooks<'_, P::State>,
) -> Result<Annealed<P::State>> {
    let AnnealOptions { reads, budget, ref start, .. } = *options;
    let run = Run::begin(options.run, budget.time, hooks)?;
    budget.check()?;
    options.schedule.check()?;
    let is_count = reads.is_none_or(|reads| (1..=limits::ANSWERS).contains(&reads));
    require(is_count, "reads", format_args!("must be from 1 to {}", limits::ANSWERS))?;
    let watch = Watch::new(&run, Sense::Minimize, budget.target, hooks.checkpoint);
    let schedule = probe::schedule(problem, options, &run);
    let walks = reads.unwrap_or(budget.time.map_or(DEFAULT_WALKS, |_| run.threads));
    let affordable = DEFAULT_WORK / walk::sweep_cost(problem) / walks as u64;
    let span = options.schedule.span(budget, affordable.clamp(100, 100_000));
    let share_per_sweep = span.sweeps.map_or(0.0, |sweeps| 1.0 / (sweeps as f64 * walks as f64));
    let ends = watch.race(walks, |index, halted| {
        let mut walk = Walk::new(problem, options, &watch, halted, index, share_per_sweep);
        let span = Span { deadline: run.deadline_of_task(index, walks), ..span };
        let mut outcome = driver::anneal(&mut walk, &schedule, span);
        let (best, mismatch, moves) = walk.finish();
        if outcome.stop == Stop::Sweeps && moves < outcome.sweeps.saturating_mul(problem.sweep_len()) {
            outcome.stop = Stop::Time;
        }
        let reached = watch.is_reached(best.cost);
        ((best, mismatch, outcome, moves), reached)
    });
    let mismatch = ends.iter().find_map(|end| end.1);
    if let Some(mismatch) = mismatch.filter(|_| options.check_moves) {
        return Err(Error::Model(mismatch.to_string()));
    }
    let outcomes: Vec<_> = ends.iter().map(|end| end.2).collect();
    let moves = ends.iter().map(|end| end.3).sum();
    let mut answers: Vec<_> = ends.into_iter().map(|end| end.0).collect();
    let start = start.clone().map(|state| Scored { cost: problem.cost(&state), state });
    let best = answers.iter().chain(&start).filter(|answer| !answer.cost.is_nan());
    let best = best.min_by(|a, b| a.cost.total_cmp(&b.cost)).cloned();
    let best = best.ok_or_else(|| Error::Model("the cost was NaN in every state that was tried".into()))?;
    answers.truncate(reads.unwrap_or(0));
    Ok(Annealed {
        stop: watch.stop(best.cost, &outcomes, walks, budget),
        best,
        reads: answers,
        mismatch,
        seconds: run.seconds(),
        seed: run.seed.value(),
        moves,
        schedule,
        trace: watch.monitor.take_trace(),
    })
}

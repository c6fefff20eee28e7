//! The least or greatest value of a function of real and integer variables within bounds.
//!
//! The function is a closure, an [`Objective`] or a [`Formula`]. It needs no derivative, and need
//! not be smooth or defined everywhere.
//!
//! ```
//! use boltzkit::minimize::{MinimizeOptions, Variable, minimize};
//!
//! let valley = |p: &[f64]| 100.0 * (p[1] - p[0] * p[0]).powi(2) + (1.0 - p[0]).powi(2);
//! let minimum = minimize(valley, &[Variable::real(-5.0, 5.0); 2], &MinimizeOptions::default())?;
//! assert!(minimum.best.values.iter().all(|value| (value - 1.0).abs() < 1e-6));
//! # Ok::<(), boltzkit::Error>(())
//! ```

mod budget;
mod cma_es;
mod constraint;
mod descent;
mod formula;
mod multipliers;
mod objective;
mod options;
mod path;
mod penalty;
mod polish;
mod scan;
mod scorer;
mod search;
mod tolerance;
mod variable;
mod walk;

pub use constraint::Constraint;
pub use formula::{Declarations, Formula};
pub use objective::Objective;
pub use options::MinimizeOptions;
pub use path::{PathPoint, Phase};
pub use variable::Variable;

use crate::constrained::Slack;
use crate::run::{Halted, Run, Watch};
use crate::{Cancel, Error, Hooks, Names, Result, RunOptions, Schedule, Sense, Stop, TracePoint};
use objective::ErrorKeeper;
use scorer::Scorer;
use search::FunctionSearch;

/// A point and the function's value there.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Point {
    /// The function's value, in its own sign.
    pub objective: f64,
    /// The variables' values.
    pub values: Vec<f64>,
    /// Whether every constraint holds there.
    pub feasible: bool,
}

/// What a search found, and how it went.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Minimum {
    /// The best feasible point, or else the one that came nearest. Its value is finite, unless the
    /// constraints that are [kept](Objective::keeps_feasible) allowed no evaluation at all.
    pub best: Point,
    /// How that point stands with each constraint.
    pub slacks: Vec<Slack>,
    /// Whether that is the least value found or the greatest.
    pub sense: Sense,
    /// Why the run ended.
    pub stop: Stop,
    /// How long it took.
    pub seconds: f64,
    /// The seed that repeats it.
    pub seed: u64,
    /// The points at which the function was evaluated.
    pub evaluations: u64,
    /// The temperatures, if the options asked for plain annealing.
    pub schedule: Option<Schedule>,
    /// The course of the run. The temperature is 0 outside a walk.
    pub trace: Vec<TracePoint>,
    /// Up to 1,024 of the points that the search stood at, in order.
    pub path: Vec<PathPoint>,
}

/// Searches for the best value of `function` within the bounds of `variables`.
pub fn minimize(
    mut function: impl FnMut(&[f64]) -> f64,
    variables: &[Variable],
    options: &MinimizeOptions,
) -> Result<Minimum> {
    minimize_with(&mut function, variables, options, &Hooks::default())
}

/// Like [`minimize()`], for any [`Objective`], with ways to watch the run and to cancel it.
///
/// The objective and the hooks are called on this thread only.
pub fn minimize_with<O: Objective<Error: From<Error>>>(
    objective: &mut O,
    variables: &[Variable],
    options: &MinimizeOptions,
    hooks: &Hooks<'_, Point>,
) -> std::result::Result<Minimum, O::Error> {
    let run = Run::begin(
        RunOptions { threads: options.run.threads.or(Some(1)), ..options.run },
        options.budget.time,
        hooks,
    )?;
    let task = Task::new(variables, &Names::numbered(0, variables.len()), options, &run, hooks)?;
    constraint::check(&objective.constraints())?;
    let mut guarded = ErrorKeeper { objective, error: None };
    let end = task.search(&mut guarded, 0, &|| run.is_cancelled().then_some(Stop::Interrupted));
    guarded.error.map_or_else(|| Ok(task.conclude(vec![end])?), Err)
}

/// Searches for the best value of a formula.
///
/// When time is the only budget, each thread makes a search of its own. A counted run uses one.
///
/// ```
/// use boltzkit::Hooks;
/// use boltzkit::minimize::{Declarations, Formula, MinimizeOptions, minimize_formula};
///
/// let formula = Formula::compile("x * (4 - x)", &Declarations::default().real("x=0..10"))?;
/// let options = MinimizeOptions { maximize: true, ..MinimizeOptions::default() };
/// let best = minimize_formula(&formula, &options, &Hooks::default())?.best;
/// assert!((best.objective - 4.0).abs() < 1e-12);
/// # Ok::<(), boltzkit::Error>(())
/// ```
pub fn minimize_formula(
    formula: &Formula,
    options: &MinimizeOptions,
    hooks: &Hooks<'_, Point>,
) -> Result<Minimum> {
    let is_timed =
        options.budget.time.is_some() && options.evaluations.is_none() && options.budget.sweeps.is_none();
    let threads = options.run.threads.or((!is_timed).then_some(1));
    let run = Run::begin(RunOptions { threads, ..options.run }, options.budget.time, hooks)?;
    let task = Task::new(formula.variables(), formula.names(), options, &run, hooks)?;
    let is_settled = Cancel::default();
    let ends = task.watch.race(if is_timed { run.threads } else { 1 }, |index, halted| {
        let halted = || halted().or(is_settled.is_requested().then_some(Stop::Target));
        let end = task.search(
            &mut ErrorKeeper { objective: &mut formula.objective(), error: None },
            index,
            &halted,
        );
        // A timed run cannot be repeated anyway, so whichever search is first ends all the others.
        if end.minimum.stop == Stop::Target {
            is_settled.request();
        }
        (end, false)
    });
    task.conclude(ends)
}

/// What one of a run's searches found.
struct SearchEnd {
    minimum: Minimum,
    /// How far its best point is from feasible.
    violation: f64,
}

/// A request that has been checked.
struct Task<'a> {
    variables: Vec<Variable>,
    free: Vec<usize>,
    options: &'a MinimizeOptions,
    watch: Watch<'a, Point>,
}

impl<'a> Task<'a> {
    fn new(
        variables: &[Variable],
        names: &Names,
        options: &'a MinimizeOptions,
        run: &'a Run<'a>,
        hooks: &Hooks<'a, Point>,
    ) -> Result<Self> {
        let variables = variable::checked(variables)?;
        options.check(&variables)?;
        options.start.as_ref().map_or(Ok(()), |start| variable::check_start(start, &variables, names))?;
        let free = (0..variables.len()).filter(|&index| variables[index].width() > 0.0).collect();
        let watch = Watch::new(run, options.sense(), options.budget.target, hooks.checkpoint);
        Ok(Self { variables, free, options, watch })
    }

    /// Makes the search numbered `index`. The trace is left for [`conclude`](Self::conclude).
    fn search(
        &self,
        objective: &mut dyn Objective<Error = Stop>,
        index: usize,
        halted: &Halted<'_>,
    ) -> SearchEnd {
        let Self { variables, free, options, watch } = self;
        let scorer = Scorer::new(objective, (variables, free), options, watch, halted, index == 0);
        let random = watch.run.seed.child(index as u64).stream();
        let mut search = FunctionSearch { scorer, options, random, schedule: None };
        let stop = search.run();
        let FunctionSearch { scorer, schedule, .. } = search;
        let (slacks, evaluations, violation) = (scorer.slacks(), scorer.evaluations(), scorer.violation());
        let Scorer { allowance, best, path, .. } = scorer;
        allowance.report(&best);
        let minimum = Minimum {
            best,
            slacks,
            sense: options.sense(),
            stop,
            seconds: 0.0,
            seed: watch.run.seed.value(),
            evaluations,
            schedule,
            trace: Vec::new(),
            path: path.points,
        };
        SearchEnd { minimum, violation }
    }

    fn conclude(&self, mut ends: Vec<SearchEnd>) -> Result<Minimum> {
        let evaluations = ends.iter().map(|end| end.minimum.evaluations).sum();
        let path = std::mem::take(&mut ends[0].minimum.path);
        let energy = |end: &SearchEnd| end.minimum.sense.apply(end.minimum.best.objective);
        let defined = ends.into_iter().filter(|end| !end.minimum.best.objective.is_nan());
        let Some(SearchEnd { minimum, .. }) =
            defined.min_by(|a, b| a.violation.total_cmp(&b.violation).then(energy(a).total_cmp(&energy(b))))
        else {
            return Err(Error::Model(format!(
                "the function was NaN or infinite at all {evaluations} point(s) that were tried; \
                 narrow the bounds, or give a start at which it has a value"
            )));
        };
        let (seconds, trace) = (self.watch.run.seconds(), self.watch.monitor.take_trace());
        Ok(Minimum { evaluations, path, seconds, trace, ..minimum })
    }
}

//! Functions and formulas as models of the shared search.

use std::sync::{Mutex, PoisonError};

use super::objective::{Callbacks, ErrorKeeper};
use super::options::search_cycles;
use super::scorer::Scorer;
use super::search::FunctionSearch;
use super::{Formula, FunctionDetails, MinimizeOptions, Minimum, Objective, Point, Variable, variable};
use crate::search::{ChainContext, Divisible, Model, ScoredState, Search};
use crate::{Error, Names, Result, Sense, Stop};

/// One search has one thread. So a counted run of more nominal cycles than these is made of this many searches...
const LEAST_SHARED_WORK: u64 = 2_000_000_000;
const SHARING_SEARCHES: usize = 2;
/// ...if each then has the sweeps for some restarts, and for many descents of a valley through all its variables.
const FEWEST_SHARED_SWEEPS: u64 = 1000;
const SHARED_SWEEPS_PER_VARIABLE: u64 = 50;

/// A closure with the bounds of its variables, which are called `x[0]`, `x[1]` and so on.
///
/// It is for code that takes any [`Model`]. [`minimize`](super::minimize()) is the shorter way.
pub struct Function<F = fn(&[f64]) -> f64> {
    function: Mutex<F>,
    names: Names,
    variables: Vec<Variable>,
}

impl<F> Function<F> {
    /// Refuses bounds that are not finite, or that hold no value.
    pub fn new(function: F, variables: &[Variable]) -> Result<Self> {
        let variables = variable::checked(variables)?;
        let names = Names::listed((0..variables.len()).map(|index| format!("x[{index}]")))?;
        Ok(Self { function: function.into(), names, variables })
    }

    /// The names of the variables.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// Their bounds.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }
}

impl Function {
    /// The variables alone, with no value anywhere. That is enough to split, combine or report the
    /// search of an [`Objective`].
    pub fn undefined(variables: &[Variable]) -> Result<Self> {
        Self::new(|_| f64::NAN, variables)
    }
}

impl ScoredState for Point {
    type State = Vec<f64>;

    fn objective(&self) -> f64 {
        self.objective
    }

    fn state(&self) -> &Vec<f64> {
        &self.values
    }

    fn violation(&self) -> f64 {
        match self.feasible {
            _ if self.objective.is_nan() => f64::INFINITY,
            true => 0.0,
            false => self.violation.clamp(f64::MIN_POSITIVE, f64::MAX),
        }
    }
}

/// The parts of a [`Model`] that are the same for a function and for a formula.
macro_rules! function_model {
    () => {
        type State = Vec<f64>;
        type Answer = Point;
        type Details = FunctionDetails;
        type Options = MinimizeOptions;

        fn sense(&self, options: &MinimizeOptions) -> Sense {
            options.sense()
        }

        fn state_bytes(&self) -> usize {
            size_of_val(self.variables())
        }

        fn check(&self, options: &MinimizeOptions) -> Result<()> {
            options.check(self.variables(), self.names())
        }

        /// Each search evaluates the start itself, since that counts against its budget.
        fn start(&self, _: &MinimizeOptions) -> Result<Option<Point>> {
            Ok(None)
        }

        fn complete(&self, _: &MinimizeOptions, whole: &mut Minimum, others: Vec<FunctionDetails>) {
            whole.details.evaluations = whole.updates;
            if let Some(first) = others.into_iter().next().filter(|_| whole.path.is_empty()) {
                whole.details.path = first.path;
            }
        }
    };
}

impl<F: FnMut(&[f64]) -> f64> Model for Function<F> {
    function_model!();

    fn evaluate(&self, values: &Vec<f64>) -> Result<Point> {
        variable::check_length(values, &self.variables)?;
        let objective = self.function.lock().unwrap_or_else(PoisonError::into_inner)(values);
        Ok(Point { objective, values: values.clone(), feasible: true, violation: 0.0 })
    }

    fn default_threads(&self, _: &MinimizeOptions) -> Option<usize> {
        Some(1)
    }

    fn search(&self, search: &Search<'_, Self>) -> Result<Minimum> {
        let objective = &mut *self.function.lock().unwrap_or_else(PoisonError::into_inner);
        search_in_turn(search, &mut ErrorKeeper { objective, error: None }, Callbacks::default())
    }
}

impl Model for Formula {
    function_model!();

    fn evaluate(&self, values: &Vec<f64>) -> Result<Point> {
        let slacks = self.slacks(values)?;
        let (feasible, violation) =
            (slacks.iter().all(|each| each.holds), slacks.iter().map(|each| (-each.slack).max(0.0)).sum());
        Ok(Point { objective: self.value(values)?, values: values.clone(), feasible, violation })
    }

    fn default_threads(&self, options: &MinimizeOptions) -> Option<usize> {
        (!options.is_timed() && options.reads.is_none() && self.shared_evaluations(options).is_none())
            .then_some(1)
    }

    fn search(&self, search: &Search<'_, Self>) -> Result<Minimum> {
        let Search { options, run, .. } = *search;
        if let Some(evaluations) = self.shared_evaluations(options) {
            let reads = Some(SHARING_SEARCHES);
            let halves = MinimizeOptions { evaluations: Some(evaluations), reads, ..options.clone() };
            let found =
                self.search(&Search { options: &halves, shared: search.shared.clone(), ..*search })?;
            let is_default_end = found.stop == Stop::Evaluations && options.evaluations.is_none();
            return Ok(Minimum { stop: if is_default_end { Stop::Schedule } else { found.stop }, ..found });
        }
        let count = options.reads.unwrap_or(if options.is_timed() { run.threads } else { 1 });
        let one = |context: ChainContext<'_, Point>| {
            let objective = &mut ErrorKeeper { objective: &mut self.objective(), error: None };
            search_once(search, self.variables(), objective, Callbacks::default(), context)
        };
        defined(search.run_chains(&search.observer(options.budget.target), count, one, |_| None))
    }
}

impl Formula {
    /// The evaluations of a counted run that is long, and ample enough to be shared among independent searches.
    fn shared_evaluations(&self, options: &MinimizeOptions) -> Option<u64> {
        let free = self.variables().iter().filter(|variable| variable.width() > 0.0);
        // A box of integers may be enumerated, which each search would do again.
        let has_reals = free.clone().any(|variable| !variable.is_integer);
        let (free, cycles) = (free.count() as u64, self.cycles());
        let evaluations = options.evaluation_limit(free, Some(cycles));
        let sweeps = evaluations / free.max(1) / SHARING_SEARCHES as u64;
        let is_ample = sweeps >= FEWEST_SHARED_SWEEPS.max(SHARED_SWEEPS_PER_VARIABLE * free);
        let is_long = evaluations.saturating_mul(cycles + search_cycles(free)) >= LEAST_SHARED_WORK;
        let is_open = options.reads.is_none() && !options.is_plain() && options.budget.time.is_none();
        (has_reals && is_open && is_ample && is_long).then_some(evaluations)
    }
}

/// Makes a search for each read, on this thread.
pub(super) fn search_in_turn<F: FnMut(&[f64]) -> f64>(
    search: &Search<'_, Function<F>>,
    objective: &mut dyn Objective<Error = Stop>,
    callbacks: Callbacks<'_>,
) -> Result<Minimum> {
    let (count, variables) = (search.options.reads.unwrap_or(1), &search.model.variables);
    defined(
        search.run_in_turn(count, |context| search_once(search, variables, objective, callbacks, context)),
    )
}

fn search_once<M: Model<Answer = Point, Details = FunctionDetails, Options = MinimizeOptions>>(
    search: &Search<'_, M>,
    variables: &[Variable],
    objective: &mut dyn Objective<Error = Stop>,
    callbacks: Callbacks<'_>,
    context: ChainContext<'_, Point>,
) -> Minimum {
    let (mut options, mut run) = (search.options.clone(), *search.run);
    if let Some(reads) = options.reads {
        options.narrow(context.index..context.index + 1, reads);
        run = run.until(context.deadline);
    }
    let free: Vec<_> = (0..variables.len()).filter(|&index| variables[index].width() > 0.0).collect();
    let scorer = Scorer::new(objective, callbacks, (variables, &free), &options, &context, run);
    let (random, hot_share) = (run.seed.child(context.index as u64).stream(), search.first_temperature(1.0));
    let mut own = FunctionSearch {
        scorer,
        options: &options,
        random,
        hot_share,
        schedule: None,
        estimates: Vec::new(),
    };
    let stop = own.run();
    let FunctionSearch { scorer, schedule, .. } = own;
    let (slacks, evaluations, violation) = (scorer.slacks(), scorer.evaluations(), scorer.violation());
    let Scorer { allowance, best, path, noise, .. } = scorer;
    allowance.report(&best);
    let details = FunctionDetails { slacks, evaluations, path: path.points, noise };
    Minimum {
        updates: evaluations,
        schedule,
        details,
        ..search.bare_result(Point { violation, ..best }, stop)
    }
}

fn defined(minimum: Minimum) -> Result<Minimum> {
    if !minimum.best.objective.is_nan() {
        return Ok(minimum);
    }
    Err(Error::Model(format!(
        "the function was NaN or infinite at all {} point(s) that were tried; \
         narrow the bounds, or give a start at which it has a value",
        minimum.evaluations
    )))
}

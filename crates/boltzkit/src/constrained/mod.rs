//! Bits, spins and bounded integers, with an objective, constraints and soft rules. Their expressions may
//! have products of any number of variables, absolute values, maxima and minima.
//!
//! The model is annealed as it is stated. There are no slack variables and no penalties to choose:
//! each row has a weight that adapts by itself, and the answer is the best feasible point.
//!
//! ```
//! use boltzkit::Sense;
//! use boltzkit::constrained::{self, Expression, ModelBuilder, Options};
//!
//! let mut builder = ModelBuilder::default();
//! let (tent, stove) = (builder.binary("tent"), builder.binary("stove"));
//! let tins = builder.integer("tins", 0.0, 9.0);
//! builder.objective(Sense::Maximize, Expression::linear([(tent, 9.0), (stove, 4.0), (tins, 1.0)]));
//! builder.at_most("weight", Expression::linear([(tent, 2.5), (stove, 1.8), (tins, 0.4)]), 5.0);
//! let model = builder.build()?;
//!
//! let best = constrained::solve(&model, &Options::default())?.best;
//! assert!(best.feasible);
//! assert_eq!((best.objective, best.values), (15.0, vec![1, 0, 6]));
//! # Ok::<(), boltzkit::Error>(())
//! ```

mod audit;
mod builder;
mod chain;
mod checks;
mod direct;
mod ejection;
mod expression;
mod extremes;
mod facility;
mod further_rows;
mod heavy;
mod implied;
mod interval;
mod lowering;
mod model;
mod moves;
mod operation;
mod packing;
mod penalty;
mod point;
mod potts;
mod precision;
mod presolve;
mod propagation;
mod qubo;
mod race;
mod rescale;
mod restate;
mod row;
mod scales;
mod setup;
mod soft;
mod square;
mod state;
mod top;
mod walk;
mod working_model;

pub use builder::ModelBuilder;
pub(crate) use checks::CheckedParts;
pub use expression::Expression;
pub use lowering::Form;
pub use model::{Answer, Model};
pub use operation::{Operation, Operator};
pub use point::Point;
pub use precision::decimal_sum;
pub(crate) use precision::uncertainty;
pub use qubo::PenaltyQubo;
pub use row::{Row, Slack};
pub(crate) use soft::in_given_order;
pub use soft::{SoftRule, SoftWeight};
pub use square::SquaredSum;

use std::ops::RangeInclusive;

use crate::search::{self, ScoredState, Search, SearchResult, VariableOptions, keep_best_distinct};
use crate::{Hooks, Result, Sense, limits};
use ejection::EjectionChains;
use facility::Facilities;
use setup::{ChainSetup, SweepSize};

/// The options of [`solve`].
pub type Options = VariableOptions<i64>;

/// What [`solve`] found. If no point was feasible, `best` is the one that came nearest.
pub type Solution = SearchResult<Answer>;

/// Sweeps read this many terms for each fixed one that a check of the whole model reads.
const SWEEP_WORK_PER_IDLE_TERM: u64 = 4;

impl ScoredState for Answer {
    type State = Vec<i64>;

    fn objective(&self) -> f64 {
        self.objective
    }

    fn state(&self) -> &Vec<i64> {
        &self.values
    }

    fn violation(&self) -> f64 {
        self.violation
    }
}

/// Searches for the best feasible point. Finding none is no error: see [`Answer::feasible`].
pub fn solve(model: &Model, options: &Options) -> Result<Solution> {
    solve_with(model, options, &Hooks::default())
}

/// Like [`solve`], with ways to watch the run and to cancel it.
pub fn solve_with(model: &Model, options: &Options, hooks: &Hooks<'_, Answer>) -> Result<Solution> {
    search::solve_with(model, options, hooks)
}

impl search::Model for Model {
    type State = Vec<i64>;
    type Answer = Answer;
    type Details = ();
    type Options = Options;
    const TAKES_CLAMPS: bool = true;

    fn sense(&self, _: &Options) -> Sense {
        self.sense
    }

    fn evaluate(&self, values: &Vec<i64>) -> Result<Answer> {
        self.evaluate(values)
    }

    fn state_bytes(&self) -> usize {
        self.bounds.len() * size_of::<i64>()
    }

    fn clamp(&self, options: &mut Options, clamps: &[(usize, i64)]) -> Result<()> {
        options.clamps = clamps.to_vec();
        Ok(())
    }

    fn check(&self, options: &Options) -> Result<()> {
        limits::require_answers("top", options.top, self.state_bytes())?;
        self.clamped_bounds(&options.clamps).map(drop)
    }

    fn start(&self, options: &Options) -> Result<Option<Answer>> {
        options.clamped_start().map(|values| self.evaluate(&values)).transpose()
    }

    fn search(&self, search: &Search<'_, Self>) -> Result<Solution> {
        if self.is_plain() { search_as_stated(search) } else { restate::search(search) }
    }

    fn is_better(&self, _: Sense, answer: &Answer, other: &Answer) -> bool {
        self.is_better(answer, other)
    }

    fn complete(&self, options: &Options, whole: &mut Solution, _: Vec<()>) {
        keep_best_distinct(self, self.sense, &mut whole.top, options.top.unwrap_or(0));
    }
}

/// Picks the search that suits a model with no spins.
fn search_as_stated(search: &Search<'_, Model>) -> Result<Solution> {
    let bounds = search.model.clamped_bounds(&search.options.clamps)?;
    let (narrowed, start) = presolve::search_space(search, &bounds);
    if let Some(solution) = direct::enumerate(search, &narrowed) {
        return Ok(solution);
    }
    if !search.model.is_plain() {
        return Ok(anneal(search, &narrowed, &start));
    }
    match potts::search(search, &bounds) {
        Some(solution) => Ok(solution),
        None if direct::is_network(search.model, &bounds) => direct::as_network(search, &bounds),
        None => match packing::ForbiddenPairs::find(search, &bounds) {
            Some(pairs) => pairs.search(search),
            None => Ok(anneal(search, &narrowed, &start)),
        },
    }
}

fn anneal(search: &Search<'_, Model>, bounds: &[RangeInclusive<i64>], start: &[i64]) -> Solution {
    let working = heavy::working_model(search, bounds, start);
    // A run of no sweeps returns its start, which the moves of facilities would first have to fit.
    if let Some(facilities) = Facilities::find(&working).filter(|_| search.options.budget.sweeps != Some(0)) {
        drop(working);
        return facility::anneal(search, &facilities, bounds, start);
    }
    let mut random = search.run.seed.child(2).stream();
    let scales = scales::estimate(&working, &mut random);
    let size = SweepSize {
        work: ejection::sweep_work(&working),
        moves: working.free.len() as u64,
        per_check: SWEEP_WORK_PER_IDLE_TERM * working.idle_work() / working.pass_work(),
    };
    let chains = ChainSetup { working: &working, start, scales, size };
    chains.anneal(search, &mut random, |sweeps_per_cooling| EjectionChains::new(&working, sweeps_per_cooling))
}

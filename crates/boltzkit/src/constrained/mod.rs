//! Binary and bounded integer variables, with a linear or quadratic objective and constraints.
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
mod direct;
mod expression;
mod implied;
mod model;
mod moves;
mod penalty;
mod precision;
mod presolve;
mod rescale;
mod row;
mod scales;
mod state;
mod walk;
mod working_model;

pub use builder::ModelBuilder;
pub use expression::Expression;
pub use model::{Answer, Model};
pub use precision::decimal_sum;
pub use row::{Row, Slack};

use crate::permutation::{Race, Ranked};
use crate::run::{Run, Watch};
use crate::{Hooks, Result, Stop, driver};
use state::WalkState;
use walk::ConstrainedWalk;
use working_model::WorkingModel;

/// The options of [`solve`]. They are those of a tour, but that `start` gives each variable's value.
pub type Options = crate::permutation::Options<Vec<i64>>;
/// What [`solve`] found. If no point was feasible, `best` is the one that came nearest.
pub type Solution = crate::permutation::Solution<Answer>;

/// The nominal cycles of a run with no budget, shared among its walks.
const DEFAULT_WORK: u64 = 4_000_000_000;
/// A small model gets no more sweeps than this for each bit of its variables.
const SWEEPS_PER_BIT: u64 = 4000;
/// The walks of a run with no time limit.
const COUNTED_WALKS: usize = 2;

impl Ranked for Answer {
    fn energy(&self) -> f64 {
        if self.feasible { self.energy } else { f64::INFINITY }
    }
}

/// Searches for the best feasible point. Finding none is no error: see [`Answer::feasible`].
pub fn solve(model: &Model, options: &Options) -> Result<Solution> {
    solve_with(model, options, &Hooks::default())
}

/// Like [`solve`], with ways to watch the run and to cancel it.
pub fn solve_with(model: &Model, options: &Options, hooks: &Hooks<'_, Answer>) -> Result<Solution> {
    let run = Run::begin(options.run, options.budget.time, hooks)?;
    options.check(model.bounds.len())?;
    options.start.as_ref().map(|start| model.evaluate(start)).transpose()?;
    let (bounds, start) = presolve::search_space(model, options);
    if let Some(solution) = direct::enumerate(model, &bounds, options, &run) {
        return Ok(solution);
    }
    if direct::is_network(model) {
        return direct::as_network(model, options, &run, hooks);
    }
    let (working, mut random) = (WorkingModel::new(model, &bounds), run.seed.child(2).stream());
    let scales = scales::estimate(&working, &mut random);
    let random_energy = || match run.halted() {
        None => working.energy(&scales::random_point(&working, &mut random)),
        Some(_) => f64::NAN,
    };
    let schedule = options.schedule.resolve(scales.hot, scales.cold, random_energy);

    let (chains, size) = (options.chains(&run, COUNTED_WALKS), working.free.len() as u64);
    let sweep_cost = walk::sweep_cost(&working);
    let bits: u64 =
        bounds.iter().map(|bounds| u64::from(64 - (bounds.end() - bounds.start()).leading_zeros())).sum();
    let default_sweeps = (DEFAULT_WORK / sweep_cost).min(SWEEPS_PER_BIT * bits) / chains as u64;
    let mut span = options.schedule.span(options.budget, default_sweeps.max(200));
    span.observe_every = Some(span.period().max(walk::sweeps_per_check(&working)));
    let sweeps = options.expected_sweeps(&run, chains, span, sweep_cost);
    if options.leaves_restarts_open() {
        // Some models want long coolings and others many, so a larger budget buys both alike.
        span.restarts = ((sweeps as f64 / size as f64).sqrt() / 5.0) as u32;
    }
    let sweeps_per_cooling = sweeps / (u64::from(span.restarts) + 1) / (u64::from(span.reheats) + 1);
    // With nothing to optimise, the first feasible point cannot be bettered.
    let only_value = (model.objective.len() == 0 && options.reads.is_none())
        .then(|| model.objective.exact_value(&[]).value());
    let watch = Watch::new(&run, model.sense, only_value.or(options.budget.target), hooks.checkpoint);
    let race = Race { watch: &watch, options, schedule: &schedule, span, chains, moves_per_sweep: size };
    let mut solution = race.run(
        |leg| {
            let span = leg.span;
            let mut walk = ConstrainedWalk::new(
                WalkState::new(&working, &start, scales.typical),
                leg,
                sweeps_per_cooling,
            );
            let outcome = driver::anneal(&mut walk, &schedule, span);
            (walk.best, outcome)
        },
        |answers| {
            let better = |a, b| if model.is_better(b, a) { b } else { a };
            answers.iter().reduce(better).expect("a walk has run").clone()
        },
    );
    if only_value.is_some() && solution.best.feasible {
        solution.stop = Stop::Proved;
    }
    Ok(solution)
}

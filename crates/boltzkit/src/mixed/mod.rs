//! Models with real variables beside integer ones.
//!
//! The integers are annealed, and a solver of linear or convex quadratic programs sets the reals.
//!
//! ```
//! use boltzkit::constrained::{Expression, ModelBuilder};
//! use boltzkit::{Sense, Status, mixed};
//!
//! let mut builder = ModelBuilder::default();
//! let (lorries, tonnes) = (builder.integer("lorries", 0.0, 4.0), builder.real("tonnes", 0.0, 19.0));
//! builder.objective(Sense::Maximize, Expression::linear([(tonnes, 10.0), (lorries, -50.0)]));
//! builder.at_most("load", Expression::linear([(tonnes, 1.0), (lorries, -7.5)]), 0.0);
//! let model = mixed::Model::new(builder)?;
//!
//! let solution = mixed::solve(&model, &mixed::Options::default())?;
//! assert_eq!((solution.status, solution.best.values), (Status::Optimal, vec![2.0, 15.0]));
//! # Ok::<(), boltzkit::Error>(())
//! ```

mod anneal;
mod any;
mod chain;
mod lowered;
mod model;
mod neighbourhood;
mod opening;
mod program;
mod solvers;
mod substitution;
mod tolerance;
mod walk;

pub use any::AnyModel;
pub use model::{Answer, Model, Variable};

use crate::search::{self, ScoredState, Search, SearchResult, VariableOptions};
pub use crate::search::{solve, solve_with};
use crate::{Result, Sense, limits};
use substitution::IntegerForm;

/// The options of [`solve`].
pub type Options = VariableOptions<f64>;

/// What [`solve`] found. If no point was feasible, `best` is the one that came nearest.
pub type Solution = SearchResult<Answer>;

impl ScoredState for Answer {
    type State = Vec<f64>;

    fn objective(&self) -> f64 {
        self.objective
    }

    fn state(&self) -> &Vec<f64> {
        &self.values
    }

    fn violation(&self) -> f64 {
        self.violation
    }
}

impl search::Model for Model {
    type State = Vec<f64>;
    type Answer = Answer;
    type Details = ();
    type Options = Options;
    const TAKES_CLAMPS: bool = true;

    fn sense(&self, _: &Options) -> Sense {
        self.sense
    }

    fn evaluate(&self, values: &Vec<f64>) -> Result<Answer> {
        self.evaluate(values)
    }

    fn state_bytes(&self) -> usize {
        self.variables.len() * size_of::<f64>()
    }

    fn clamp(&self, options: &mut Options, clamps: &[(usize, i64)]) -> Result<()> {
        options.clamps = clamps.iter().map(|&(index, value)| (index, value as f64)).collect();
        Ok(())
    }

    fn clamp_numbers(&self, options: &mut Options, clamps: &[(usize, f64)]) -> Result<()> {
        options.clamps = clamps.to_vec();
        Ok(())
    }

    fn check(&self, options: &Options) -> Result<()> {
        limits::require_answers("top", options.top, self.state_bytes())?;
        self.clamped_variables(&options.clamps).map(drop)
    }

    fn start(&self, options: &Options) -> Result<Option<Answer>> {
        options.clamped_start().map(|values| self.evaluate(&values)).transpose()
    }

    fn search(&self, search: &Search<'_, Self>) -> Result<Solution> {
        if !self.is_plain() {
            return lowered::search(search);
        }
        let variables = self.clamped_variables(&search.options.clamps)?;
        match IntegerForm::find(self, &variables) {
            Some(form) => form.search(search),
            None => anneal::search(search, variables),
        }
    }

    fn complete(&self, options: &Options, whole: &mut Solution, _: Vec<()>) {
        self.keep_best(&mut whole.top, options.top.unwrap_or(0));
    }
}

impl Model {
    /// Leaves the best `count` answers whose integers differ, best first.
    fn keep_best(&self, answers: &mut Vec<Answer>, count: usize) {
        answers.sort_by(|a, b| search::Model::compare(self, self.sense, a, b));
        let mut seen = std::collections::HashSet::new();
        answers.retain(|answer| seen.insert(self.whole_values(&answer.values)));
        answers.truncate(count);
    }
}

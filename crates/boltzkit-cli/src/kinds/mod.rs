//! What `solve` and `evaluate` need to know of each kind of model. All else they do in one way.

mod constrained;
mod network;
mod outcome;
mod permutation;

use std::fmt::Display;
use std::path::Path;

use boltzkit::constrained::Slack;
use boltzkit::{Hooks, Sense, SolveOptions};
use boltzkit_report::Report;
use serde::Serialize;

pub use outcome::{Course, Found, Outcome};

use crate::clamp::Clamp;
use crate::failure::Result;
use crate::output::FileKind;

pub trait Kind: Sync {
    /// One entry of a solution.
    type Value;
    /// The library's type for a solution with its objective.
    type Answer: Found<Value = Self::Value>;
    /// The library's type for all that a solve gives.
    type Solved;
    /// The files that `solve -o` can write.
    const FILES: &[FileKind];

    /// How the file was read, so that a wrong guess is seen at once.
    fn describe(&self) -> String;

    fn sense(&self) -> Sense {
        Sense::Minimize
    }

    fn read_solution(&self, path: &Path) -> Result<Vec<Self::Value>>;

    fn objective(&self, solution: &[Self::Value]) -> Result<f64>;

    /// How a solution that has an objective stands with each constraint.
    fn slacks(&self, _solution: &[Self::Value]) -> Vec<Slack> {
        Vec::new()
    }

    /// Whether a solution keeps the constraints, if there are any.
    fn is_feasible(&self, solution: &[Self::Value]) -> Option<bool> {
        self.slacks(solution).iter().map(|each| each.holds).reduce(|all, holds| all && holds)
    }

    /// Whether a summary has room for a solution.
    fn is_brief(&self, solution: &[Self::Value]) -> bool {
        fits_a_summary(solution.len())
    }

    /// A solution on one line of a summary.
    fn shown<'a>(&'a self, solution: &'a [Self::Value]) -> impl Display;

    /// A solution as a JSON list.
    fn listed<'a>(&'a self, solution: &'a [Self::Value]) -> impl Serialize;

    /// The JSON fields that state a solution, and from which it can be read back.
    fn scored<'a>(&'a self, objective: f64, solution: &'a [Self::Value]) -> impl Serialize;

    /// The bytes of one of `FILES` other than JSON. There is at least one answer, and the best is first.
    fn file(&self, kind: FileKind, answers: &[(f64, &[Self::Value])]) -> Vec<u8>;

    /// Refuses the options that do not apply, and solves.
    fn solve(&self, request: Request<Self::Value>, hooks: &Hooks<Self::Answer>) -> Result<Self::Solved>;

    fn outcome<'a>(&'a self, solved: &'a Self::Solved) -> Outcome<'a, Self::Answer>;

    /// The page of `solve --report`.
    fn page_of_run(&self, solved: &Self::Solved) -> Result<Report>;

    /// The page of `evaluate --report`.
    fn page(&self, solution: &[Self::Value]) -> Result<Report>;
}

/// More values would scroll off the screen.
fn fits_a_summary(values: usize) -> bool {
    values <= 64
}

/// The options of `solve` that bear on the search.
pub struct Request<'a, Value> {
    pub options: SolveOptions,
    pub clamps: &'a [Clamp],
    pub start: Option<Vec<Value>>,
}

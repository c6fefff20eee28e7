//! What `solve` and `evaluate` need to know of each kind of model. All else they do in one way.

mod constrained;
mod network;
mod permutation;

use std::fmt::Display;
use std::path::Path;

use boltzkit::constrained::Slack;
use boltzkit::{Cancel, Hooks, Progress, Schedule, Sense, SolveOptions, Stop, TracePoint};
use boltzkit::{GaussianParameters, Names, Step};
use boltzkit_report::Report as Page;
use serde::Serialize;

use crate::clamp::Clamp;
use crate::failure::Result;
use crate::output::Extension;

pub trait Kind: Sync {
    /// One entry of a solution.
    type Value;
    /// The files that `solve -o` can write.
    const FILES: &[ResultKind];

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
    fn file(&self, kind: ResultKind, answers: &[(f64, &[Self::Value])]) -> Vec<u8>;

    /// Refuses the options that do not apply, and solves.
    fn solve(
        &self,
        request: Request<Self::Value>,
        watcher: Watcher<Self::Value>,
    ) -> Result<Report<Self::Value>>;

    /// The page of `evaluate --report`.
    fn page(&self, solution: &[Self::Value]) -> Result<Page>;
}

/// More values would scroll off the screen.
fn fits_a_summary(values: usize) -> bool {
    values <= 64
}

/// What a result file holds, as its extension says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ResultKind {
    Json,
    Csv,
    TsplibTour,
    QaplibSolution,
}

impl Extension for ResultKind {
    fn extension(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Csv => "csv",
            Self::TsplibTour => "tour",
            Self::QaplibSolution => "sln",
        }
    }
}

/// The options of `solve` that bear on the search.
pub struct Request<Value> {
    pub options: SolveOptions,
    pub clamps: Vec<Clamp>,
    pub start: Option<Vec<Value>>,
    pub wants_page: bool,
}

pub struct Found<Value> {
    pub objective: f64,
    pub solution: Vec<Value>,
}

/// The library's solution for any kind of model.
pub struct Report<Value> {
    pub best: Found<Value>,
    pub reads: Vec<Found<Value>>,
    pub top: Vec<Found<Value>>,
    pub stop: Stop,
    pub seconds: f64,
    pub seed: u64,
    pub updates: u64,
    pub schedule: Option<Schedule>,
    pub kernel: Option<String>,
    pub trace: Vec<TracePoint>,
    /// The page of `--report`, if it was wanted.
    pub page: Option<Page>,
    pub machine: Machine,
}

/// What only a network's machines give.
#[derive(Default, Serialize)]
pub struct Machine {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gaussian: Option<GaussianParameters>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// The units' names, if there are steps.
    #[serde(skip)]
    pub names: Option<Names>,
}

/// The library's hooks for any kind of answer.
pub struct Watcher<'a, Value> {
    pub cancel: Cancel,
    pub progress: &'a (dyn Fn(Progress) + Sync),
    pub save: Option<&'a (dyn Fn(Found<Value>) + Sync)>,
}

impl<Value> Watcher<'_, Value> {
    fn over<Best: Clone + Into<Found<Value>>, T>(self, run: impl FnOnce(&Hooks<Best>) -> T) -> T {
        let save = self.save.map(|save| move |best: &Best| save(best.clone().into()));
        let checkpoint = save.as_ref().map(|save| save as _);
        run(&Hooks { cancel: self.cancel, progress: Some(self.progress), checkpoint })
    }
}

fn all_found<Value>(answers: Vec<impl Into<Found<Value>>>) -> Vec<Found<Value>> {
    answers.into_iter().map(Into::into).collect()
}

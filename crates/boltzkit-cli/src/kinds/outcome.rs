//! One view of the library's solutions, whatever the kind of model. It borrows everything.

use boltzkit::{GaussianParameters, Names, Schedule, Step, Stop, TracePoint, tour};

/// A solution with its objective.
pub trait Found {
    type Value;

    fn objective(&self) -> f64;

    fn solution(&self) -> &[Self::Value];
}

pub struct Outcome<'a, Answer> {
    pub best: &'a Answer,
    pub reads: &'a [Answer],
    pub top: &'a [Answer],
    pub course: Course<'a>,
}

/// How a run went. Its fields are those of the JSON.
#[derive(serde::Serialize)]
pub struct Course<'a> {
    pub stop: Stop,
    pub seconds: f64,
    pub seed: u64,
    pub updates: u64,
    pub schedule: Option<&'a Schedule>,
    pub kernel: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gaussian: Option<&'a GaussianParameters>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub steps: &'a [Step],
    /// The units' names, if there are steps.
    #[serde(skip)]
    pub names: Option<&'a Names>,
    #[serde(skip)]
    pub trace: &'a [TracePoint],
}

/// Tours, assignments and constrained models share this type of solution.
impl<'a, Answer> From<&'a tour::Solution<Answer>> for Outcome<'a, Answer> {
    fn from(solved: &'a tour::Solution<Answer>) -> Self {
        let course = Course {
            stop: solved.stop,
            seconds: solved.seconds,
            seed: solved.seed,
            updates: solved.moves,
            schedule: solved.schedule.as_ref(),
            kernel: None,
            device: None,
            failure: None,
            gaussian: None,
            steps: &[],
            names: None,
            trace: &solved.trace,
        };
        Self { best: &solved.best, reads: &solved.reads, top: &[], course }
    }
}

//! Networks, whose solutions give each variable a value.

use std::fmt::Display;
use std::path::Path;

#[cfg(not(feature = "gpu"))]
use boltzkit::solve_with;
use boltzkit::{Answer, Hooks, Network, Sense, Solution};
#[cfg(feature = "gpu")]
use boltzkit_gpu::solve_with;
use boltzkit_report::Report;
use serde::Serialize;

use super::{Course, Found, Kind, Outcome, Request};
use crate::clamp;
use crate::failure::Result;
use crate::output::{self, FileKind, ScoredState, State};

impl Found for Answer {
    type Value = i8;

    fn objective(&self) -> f64 {
        self.objective
    }

    fn solution(&self) -> &[i8] {
        &self.state
    }
}

impl Kind for Network {
    type Value = i8;
    type Answer = Answer;
    type Solved = Solution;
    const FILES: &[FileKind] = &[FileKind::Json, FileKind::Csv];

    fn describe(&self) -> String {
        output::describe(self)
    }

    fn sense(&self) -> Sense {
        self.sense()
    }

    fn read_solution(&self, path: &Path) -> Result<Vec<i8>> {
        Ok(boltzkit_io::read_solution(path, self)?)
    }

    fn objective(&self, state: &[i8]) -> Result<f64> {
        Ok(self.objective(state)?)
    }

    fn shown<'a>(&'a self, state: &'a [i8]) -> impl Display {
        State(self.names(), state)
    }

    fn listed<'a>(&'a self, state: &'a [i8]) -> impl Serialize {
        state
    }

    fn scored<'a>(&'a self, objective: f64, state: &'a [i8]) -> impl Serialize {
        ScoredState::new(self, objective, state)
    }

    fn file(&self, _: FileKind, answers: &[(f64, &[i8])]) -> Vec<u8> {
        boltzkit_io::answers_csv(self, answers)
    }

    fn solve(&self, request: Request<i8>, hooks: &Hooks) -> Result<Solution> {
        let Request { mut options, clamps, start } = request;
        (options.clamps, options.start) = (clamp::resolve_all(clamps, self)?, start);
        Ok(solve_with(self, &options, hooks)?)
    }

    fn outcome<'a>(&'a self, solved: &'a Solution) -> Outcome<'a, Answer> {
        let course = Course {
            stop: solved.stop,
            seconds: solved.seconds,
            seed: solved.seed,
            updates: solved.updates,
            schedule: solved.schedule.as_ref(),
            kernel: solved.kernel.as_deref(),
            device: solved.device.as_deref(),
            failure: solved.failure.as_deref(),
            gaussian: solved.gaussian.as_ref(),
            steps: &solved.steps,
            names: (!solved.steps.is_empty()).then(|| self.names()),
            trace: &solved.trace,
        };
        Outcome { best: &solved.best, reads: &solved.reads, top: &solved.top, course }
    }

    fn page_of_run(&self, solved: &Solution) -> Result<Report> {
        Ok(Report::of_solution(self, solved))
    }

    fn page(&self, state: &[i8]) -> Result<Report> {
        Ok(Report::of_state(self, state)?)
    }
}

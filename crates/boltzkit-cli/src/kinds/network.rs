//! Networks, whose solutions give each variable a value.

use std::fmt::Display;
use std::path::Path;

#[cfg(not(feature = "gpu"))]
use boltzkit::solve_with;
use boltzkit::{Answer, Network, Sense, Solution};
#[cfg(feature = "gpu")]
use boltzkit_gpu::solve_with;
use serde::Serialize;

use super::{Found, Kind, Machine, Page, Report, Request, ResultKind, Watcher, all_found};
use crate::failure::Result;
use crate::output::{self, ScoredState, State};

impl From<Answer> for Found<i8> {
    fn from(answer: Answer) -> Self {
        Self { objective: answer.objective, solution: answer.state }
    }
}

impl Kind for Network {
    type Value = i8;
    const FILES: &[ResultKind] = &[ResultKind::Json, ResultKind::Csv];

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

    fn file(&self, _: ResultKind, answers: &[(f64, &[i8])]) -> Vec<u8> {
        boltzkit_io::answers_csv(self, answers)
    }

    fn solve(&self, request: Request<i8>, watcher: Watcher<i8>) -> Result<Report<i8>> {
        let Request { mut options, clamps, start, wants_page } = request;
        options.clamps = clamps.iter().map(|clamp| clamp.resolve(self)).collect::<Result<_>>()?;
        options.start = start;
        let solution = watcher.over(|hooks| solve_with(self, &options, hooks))?;
        let page =
            wants_page.then(|| Page::of_solution(self, &solution).with_clamps(self.names(), &options.clamps));
        let Solution { best, reads, top, stop, seconds, seed, updates, schedule, kernel, trace, .. } =
            solution;
        let names = (!solution.steps.is_empty()).then(|| self.names().clone());
        let machine = Machine {
            device: solution.device,
            failure: solution.failure,
            gaussian: solution.gaussian,
            steps: solution.steps,
            names,
        };
        let (best, reads, top) = (best.into(), all_found(reads), all_found(top));
        Ok(Report { best, reads, top, stop, seconds, seed, updates, schedule, kernel, trace, machine, page })
    }

    fn page(&self, state: &[i8]) -> Result<Page> {
        Ok(Page::of_state(self, state)?)
    }
}

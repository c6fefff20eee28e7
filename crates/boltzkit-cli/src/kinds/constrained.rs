//! Constrained models, whose solutions are whole numbers that may break rows.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use boltzkit::constrained::{self, Answer, Model, Slack, Solution};
use boltzkit::{Hooks, Sense};
use boltzkit_report::{Report, words};
use serde::Serialize;

use super::permutation::options;
use super::{Found, Kind, Outcome, Request};
use crate::failure::Result;
use crate::model::CONSTRAINED;
use crate::output::{FileKind, ScoredState};

impl Found for Answer {
    type Value = i64;

    fn objective(&self) -> f64 {
        self.objective
    }

    fn solution(&self) -> &[i64] {
        &self.values
    }
}

impl Kind for Model {
    type Value = i64;
    type Answer = Answer;
    type Solved = Solution;
    const FILES: &[FileKind] = &[FileKind::Json, FileKind::Csv];

    fn describe(&self) -> String {
        words::describe_constrained(self)
    }

    fn sense(&self) -> Sense {
        Model::sense(self)
    }

    fn read_solution(&self, path: &Path) -> Result<Vec<i64>> {
        Ok(boltzkit_io::read_integers(path, self.names())?)
    }

    fn objective(&self, values: &[i64]) -> Result<f64> {
        Ok(self.evaluate(values)?.objective)
    }

    fn slacks(&self, values: &[i64]) -> Vec<Slack> {
        Model::slacks(self, values).expect("a solution that was scored is within its bounds")
    }

    fn is_brief(&self, values: &[i64]) -> bool {
        super::fits_a_summary(values.iter().filter(|&&value| value != 0).count())
    }

    fn shown<'a>(&'a self, values: &'a [i64]) -> impl Display {
        words::nonzero(self.names(), values, usize::MAX)
    }

    fn listed<'a>(&'a self, values: &'a [i64]) -> impl Serialize {
        values
    }

    fn scored<'a>(&'a self, objective: f64, values: &'a [i64]) -> impl Serialize {
        ScoredState::unconstrained(objective, Model::sense(self), Cow::Borrowed(self.names()), values)
            .with_slacks(Kind::slacks(self, values))
    }

    fn file(&self, _: FileKind, answers: &[(f64, &[i64])]) -> Vec<u8> {
        boltzkit_io::points_csv(self.names(), &answers.iter().map(|answer| answer.1).collect::<Vec<_>>())
    }

    fn solve(&self, mut request: Request<i64>, hooks: &Hooks<Answer>) -> Result<Solution> {
        let mut model = Cow::Borrowed(self);
        for clamp in std::mem::take(&mut request.clamps) {
            let (index, value) = clamp.resolve_in(self.names())?;
            model =
                Cow::Owned(model.into_owned().clamped(index, value).map_err(|error| clamp.refusal(error))?);
            request.start.iter_mut().for_each(|start| start[index] = value);
        }
        Ok(constrained::solve_with(&model, &options(CONSTRAINED, request)?, hooks)?)
    }

    fn outcome<'a>(&'a self, solved: &'a Solution) -> Outcome<'a, Answer> {
        solved.into()
    }

    fn page_of_run(&self, solved: &Solution) -> Result<Report> {
        Ok(Report::of_constrained(self, solved)?)
    }

    fn page(&self, values: &[i64]) -> Result<Report> {
        Ok(Report::of_point(self, values)?)
    }
}

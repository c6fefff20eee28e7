//! Tours and assignments, whose solutions are orders.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use boltzkit::assignment::{self, Layout};
use boltzkit::tour::{self, Answer, Cities, Options, Solution};
use boltzkit::{Device, Hooks, Method, Names, Sense, SolveOptions};
use boltzkit_report::{Report, words};
use serde::{Serialize, Serializer};

use super::{Found, Kind, Outcome, Request};
use crate::failure::Result;
use crate::model::{ASSIGNMENT, TOUR, refuse_for};
use crate::output::{FileKind, ScoredState};

impl Found for Answer {
    type Value = usize;

    fn objective(&self) -> f64 {
        self.objective
    }

    fn solution(&self) -> &[usize] {
        &self.order
    }
}

pub(super) fn options<Value>(
    kind: &str,
    Request { options, clamps, start }: Request<Value>,
) -> Result<Options<Vec<Value>>> {
    // With no `..`, an option that is added for networks cannot be ignored here unseen.
    let SolveOptions {
        method,
        reads,
        top,
        order,
        steps,
        device,
        adapter,
        budget,
        schedule,
        gaussian,
        run,
        start: _,
        clamps: _,
        starts: _,
        last_states: _,
    } = options;
    let for_networks = [
        ("method", method != Method::Auto),
        ("top", top.is_some()),
        ("clamp", !clamps.is_empty()),
        ("order", order.is_some()),
        ("steps", steps.is_some()),
        ("device gpu", device == Some(Device::Gpu)),
        ("adapter", adapter.is_some()),
        (gaussian.first_given().unwrap_or_default(), gaussian.first_given().is_some()),
    ];
    refuse_for(kind, &for_networks)?;
    Ok(Options { reads, budget, schedule, run, start })
}

/// An order by its names, which are numbers in JSON where they are a numbering.
struct Order<'a>(Cow<'a, Names>, &'a [usize]);

impl Serialize for Order<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let Self(names, order) = self;
        match names.first_number() {
            Some(first) => serializer.collect_seq(order.iter().map(|index| first + index)),
            None => serializer.collect_seq(order.iter().map(|&index| names.get(index))),
        }
    }
}

impl Order<'_> {
    fn shown(self) -> String {
        let Self(names, order) = self;
        let gap = if names.first_number().is_some() { " " } else { ", " };
        order.iter().map(|&index| names.get(index)).collect::<Vec<_>>().join(gap)
    }

    fn scored(self, objective: f64) -> impl Serialize {
        ScoredState::unconstrained(objective, Sense::Minimize, self.0.clone(), self)
    }
}

impl Kind for Cities {
    type Value = usize;
    type Answer = Answer;
    type Solved = Solution;
    const FILES: &[FileKind] = &[FileKind::Json, FileKind::Csv, FileKind::TsplibTour];

    fn describe(&self) -> String {
        words::describe_cities(self)
    }

    fn read_solution(&self, path: &Path) -> Result<Vec<usize>> {
        Ok(boltzkit_io::read_tour(path, self)?)
    }

    fn objective(&self, order: &[usize]) -> Result<f64> {
        Ok(self.length(order)?)
    }

    fn shown<'a>(&'a self, order: &'a [usize]) -> impl Display {
        Order(Cow::Borrowed(self.names()), order).shown()
    }

    fn listed<'a>(&'a self, order: &'a [usize]) -> impl Serialize {
        Order(Cow::Borrowed(self.names()), order)
    }

    fn scored<'a>(&'a self, objective: f64, order: &'a [usize]) -> impl Serialize {
        #[derive(Serialize)]
        struct ScoredTour<State> {
            #[serde(flatten)]
            state: State,
            open: bool,
        }
        ScoredTour {
            state: Order(Cow::Borrowed(self.names()), order).scored(objective),
            open: self.route().open,
        }
    }

    fn file(&self, kind: FileKind, answers: &[(f64, &[usize])]) -> Vec<u8> {
        match kind {
            FileKind::TsplibTour => boltzkit_io::tsplib_tour(answers[0].0, answers[0].1),
            _ => boltzkit_io::tours_csv(self, answers),
        }
    }

    fn solve(&self, request: Request<usize>, hooks: &Hooks<Answer>) -> Result<Solution> {
        Ok(tour::solve_with(self, &options(TOUR, request)?, hooks)?)
    }

    fn outcome<'a>(&'a self, solved: &'a Solution) -> Outcome<'a, Answer> {
        solved.into()
    }

    fn page_of_run(&self, solved: &Solution) -> Result<Report> {
        Ok(Report::of_tour(self, solved))
    }

    fn page(&self, order: &[usize]) -> Result<Report> {
        Ok(Report::of_route(self, order)?)
    }
}

impl Kind for Layout {
    type Value = usize;
    type Answer = Answer;
    type Solved = Solution;
    const FILES: &[FileKind] = &[FileKind::Json, FileKind::Csv, FileKind::QaplibSolution];

    fn describe(&self) -> String {
        words::describe_layout(self)
    }

    fn read_solution(&self, path: &Path) -> Result<Vec<usize>> {
        Ok(boltzkit_io::read_assignment(path, self)?)
    }

    fn objective(&self, order: &[usize]) -> Result<f64> {
        Ok(self.cost(order)?)
    }

    fn shown<'a>(&'a self, order: &'a [usize]) -> impl Display {
        Order(Cow::Owned(self.names()), order).shown()
    }

    fn listed<'a>(&'a self, order: &'a [usize]) -> impl Serialize {
        Order(Cow::Owned(self.names()), order)
    }

    fn scored<'a>(&'a self, objective: f64, order: &'a [usize]) -> impl Serialize {
        Order(Cow::Owned(self.names()), order).scored(objective)
    }

    fn file(&self, kind: FileKind, answers: &[(f64, &[usize])]) -> Vec<u8> {
        match kind {
            FileKind::QaplibSolution => boltzkit_io::qaplib_solution(answers[0].0, answers[0].1),
            _ => boltzkit_io::assignments_csv(self, answers),
        }
    }

    fn solve(&self, request: Request<usize>, hooks: &Hooks<Answer>) -> Result<Solution> {
        Ok(assignment::solve_with(self, &options(ASSIGNMENT, request)?, hooks)?)
    }

    fn outcome<'a>(&'a self, solved: &'a Solution) -> Outcome<'a, Answer> {
        solved.into()
    }

    fn page_of_run(&self, solved: &Solution) -> Result<Report> {
        Ok(Report::of_assignment(self, solved))
    }

    fn page(&self, order: &[usize]) -> Result<Report> {
        Ok(Report::of_placement(self, order)?)
    }
}

//! Reports of constrained models, and the table of slacks.

use boltzkit::Result;
use boltzkit::constrained::{Model, Slack, Solution};

use crate::Report;
use crate::words::{Number, describe_constrained, describe_failure, describe_feasibility, nonzero};

const MOST_VALUES: usize = 500;

impl Report {
    /// The report of [`constrained::solve`](boltzkit::constrained::solve) on `model`.
    pub fn of_constrained(model: &Model, solution: &Solution) -> Result<Self> {
        let mut report = Self::of_point(model, &solution.best.values)?;
        report.title = "The best feasible point found".into();
        report.search_failed(solution.stop);
        report.ending(solution.stop, solution.seconds, solution.seed);
        report.schedule(solution.schedule.as_ref());
        report.course(&solution.trace, "that of the first walk, feasible or not");
        let feasible = solution.reads.iter().filter(|read| read.feasible);
        report.reads(feasible.map(|read| read.objective).collect(), model.sense());
        Ok(report)
    }

    /// One point of `model`. A value outside its bounds is refused.
    pub fn of_point(model: &Model, values: &[i64]) -> Result<Self> {
        let mut report = Self::new("A point and its constraints");
        report.problem("model", describe_constrained(model));
        report.answer("objective", Number(model.evaluate(values)?.objective));
        report.constraints(model.slacks(values)?);
        report.answer("solution", nonzero(model.names(), values, MOST_VALUES));
        Ok(report)
    }

    pub(super) fn constraints(&mut self, mut slacks: Vec<Slack>) {
        if !slacks.is_empty() {
            self.answer("feasible", describe_feasibility(&slacks));
        }
        slacks.sort_by_key(|each| each.holds);
        self.slacks = slacks;
    }

    /// Says so if the search that ended with `stop` left a constraint broken.
    pub(super) fn search_failed(&mut self, stop: boltzkit::Stop) {
        if let Some(failure) = describe_failure(&self.slacks, stop) {
            self.title = "No feasible point was found".into();
            self.notes.push(format!("Warning: {failure}."));
        }
    }
}

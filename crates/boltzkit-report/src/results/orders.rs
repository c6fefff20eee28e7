//! Reports of tours and assignments.

use boltzkit::assignment::Layout;
use boltzkit::tour::{Cities, Solution};
use boltzkit::{Names, Result, Sense};

use crate::Report;
use crate::figures::orders;
use crate::words::{Number, describe_cities, describe_layout, list};

impl Report {
    /// The report of [`tour::solve`](boltzkit::tour::solve) on `cities`.
    pub fn of_tour(cities: &Cities, solution: &Solution) -> Self {
        Self::route("The shortest route found", cities, solution.best.objective, &solution.best.order)
            .permuted(solution)
    }

    /// One route through `cities`. An order that does not visit each once is refused.
    pub fn of_route(cities: &Cities, order: &[usize]) -> Result<Self> {
        Ok(Self::route("A route and its length", cities, cities.length(order)?, order))
    }

    /// The report of [`assignment::solve`](boltzkit::assignment::solve) on `layout`.
    pub fn of_assignment(layout: &Layout, solution: &Solution) -> Self {
        let best = &solution.best;
        Self::placement("The cheapest assignment found", layout, best.objective, &best.order)
            .permuted(solution)
    }

    /// One assignment for `layout`. An order that does not use each location once is refused.
    pub fn of_placement(layout: &Layout, order: &[usize]) -> Result<Self> {
        Ok(Self::placement("An assignment and its cost", layout, layout.cost(order)?, order))
    }

    fn route(title: &str, cities: &Cities, length: f64, order: &[usize]) -> Self {
        let mut report = Self::ordering(title, describe_cities(cities), length, cities.names(), order);
        report.add([orders::map(cities, order).unwrap_or_else(|| orders::legs(cities, order))]);
        report
    }

    fn placement(title: &str, layout: &Layout, cost: f64, order: &[usize]) -> Self {
        let mut report = Self::ordering(title, describe_layout(layout), cost, &layout.names(), order);
        report.add([orders::flows(layout, order)]);
        report
    }

    fn ordering(title: &str, model: String, objective: f64, names: &Names, order: &[usize]) -> Self {
        let mut report = Self::new(title);
        report.problem("model", model);
        report.answer("objective", Number(objective));
        report.answer("solution", list(order.iter().map(|&index| names.get(index).into()), ", "));
        report
    }

    fn permuted(mut self, solution: &Solution) -> Self {
        self.ending(solution.stop, solution.seconds, solution.seed);
        self.schedule(solution.schedule.as_ref());
        self.course(&solution.trace, "that of the first chain");
        self.reads(solution.reads.iter().map(|read| read.objective).collect(), Sense::Minimize);
        self
    }
}

//! Reports of a network, a state of it, and a search for its best state.

use boltzkit::{Network, Result, Solution};

use crate::Report;
use crate::figures::{graph, run, units};
use crate::words::{Number, State, brief, describe};

const MOST_VALUES: usize = 64;

impl Report {
    /// A picture of a model.
    pub fn of_network(network: &Network) -> Self {
        let mut report = Self::new("A model");
        report.problem("model", describe(network));
        report.add(graph::is_drawable(network).then(|| graph::graph(network, None)));
        report.add(units::weights(network));
        report
    }

    /// A model with one of its states. A state that does not fit it is refused.
    pub fn of_state(network: &Network, state: &[i8]) -> Result<Self> {
        let mut report = Self::stating("A solution and its score", network, network.objective(state)?, state);
        report.add(units::network(network, Some(state)));
        Ok(report)
    }

    /// The report of [`solve`](boltzkit::solve) on `network`.
    pub fn of_solution(network: &Network, solution: &Solution) -> Self {
        let best = &solution.best;
        let mut report = Self::stating("The best solution found", network, best.objective, &best.state);
        report.ending(solution.stop, solution.seconds, solution.seed);
        report.schedule(solution.schedule.as_ref());
        if let Some(gaussian) = &solution.gaussian {
            let [a0, time, dt, tau] =
                [gaussian.a0, gaussian.sharpen_time, gaussian.dt, gaussian.tau].map(brief);
            report.setting(
                "machine",
                format_args!("a0 = {a0}, halved after {time} of the run; Δt = {dt}, τ = {tau}"),
            );
        }
        solution.device.iter().for_each(|device| report.setting("device", device));
        solution.kernel.iter().for_each(|kernel| report.setting("kernel", kernel));
        if solution.updates > 0 {
            report.setting("updates", solution.updates);
        }
        report.add(graph::is_drawable(network).then(|| graph::graph(network, Some(&best.state))));
        report.add(run::outputs(network.names(), network.values(), &solution.outputs));
        report.course(&solution.trace, "the mean of the replicas that were followed");
        report.reads(solution.reads.iter().map(|read| read.objective).collect(), network.sense());
        report.add(run::steps(&solution.steps));
        report
    }

    fn stating(title: &str, network: &Network, objective: f64, state: &[i8]) -> Self {
        let mut report = Self::new(title);
        report.problem("model", describe(network));
        report.answer("objective", Number(objective));
        let shown = State(network.names(), &state[..state.len().min(MOST_VALUES)]);
        match state.len().saturating_sub(MOST_VALUES) {
            0 => report.answer("solution", shown),
            more => report.answer("solution", format_args!("{shown} … and {more} more")),
        }
        report
    }
}

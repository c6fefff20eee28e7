//! The JSON fields that state a solution. Any object that has them can be read back as one.

use std::borrow::Cow;

use boltzkit::constrained::Slack;
use boltzkit::{Names, Network, Sense};

/// Borrows everything, so that a million variables are streamed and never copied.
#[derive(serde::Serialize)]
pub struct ScoredState<'a, Solution = &'a [i8]> {
    objective: f64,
    sense: Sense,
    feasible: bool,
    variables: Cow<'a, Names>,
    solution: Solution,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    constraints: Vec<Slack>,
}

impl<'a> ScoredState<'a> {
    pub fn new(network: &'a Network, objective: f64, solution: &'a [i8]) -> Self {
        Self::unconstrained(objective, network.sense(), Cow::Borrowed(network.names()), solution)
    }
}

impl<'a, Solution> ScoredState<'a, Solution> {
    /// A solution of a model in which every state is feasible.
    pub fn unconstrained(
        objective: f64,
        sense: Sense,
        variables: Cow<'a, Names>,
        solution: Solution,
    ) -> Self {
        Self { objective, sense, feasible: true, variables, solution, constraints: Vec::new() }
    }

    pub fn with_slacks(self, constraints: Vec<Slack>) -> Self {
        Self { feasible: constraints.iter().all(|each| each.holds), constraints, ..self }
    }
}

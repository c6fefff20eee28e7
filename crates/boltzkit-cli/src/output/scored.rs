//! The JSON fields that state a solution. Any object that has them can be read back as one.

use boltzkit::{Names, Network, Sense};

/// Borrows everything, so that a million variables are streamed and never copied.
#[derive(serde::Serialize)]
pub struct ScoredState<'a> {
    objective: f64,
    sense: Sense,
    feasible: bool,
    variables: &'a Names,
    solution: &'a [i8],
}

impl<'a> ScoredState<'a> {
    pub fn new(network: &'a Network, objective: f64, solution: &'a [i8]) -> Self {
        // A network has no constraints, so each of its states is feasible.
        Self { objective, sense: network.sense(), feasible: true, variables: network.names(), solution }
    }
}

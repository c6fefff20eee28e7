//! The report of a network by itself.

use boltzkit::Network;

use crate::Report;
use crate::figures::{graph, units};
use crate::words::describe;

impl Report {
    /// A picture of a model.
    pub fn of_network(network: &Network) -> Self {
        let mut report = Self::new("A model");
        report.problem("model", describe(network));
        report.add(graph::is_drawable(network).then(|| graph::graph(network, None)));
        report.add(units::weights(network));
        report
    }
}

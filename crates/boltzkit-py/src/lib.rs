//! `boltzkit._lib`: the native half of the Python package. It only translates.
//!
//! `python/boltzkit/_lib.pyi` states the types of everything here.

mod anneal;
mod arrays;
mod constrained;
mod data;
mod edges;
mod expression;
mod failure;
mod frame;
mod gpu;
mod learn;
mod minimize;
mod network;
mod options;
mod outcome;
mod permutation;
mod rbm;
mod reads;
mod report;
mod runs;
mod spread;
mod sums;
mod watch;

use pyo3::prelude::*;

/// Runs the `boltzkit` command, and returns its exit code.
#[pyfunction]
fn command(py: Python<'_>, words: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| boltzkit_cli::run(words))
}

#[pymodule(name = "_lib")]
mod module {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const MOST_VARIABLES: usize = boltzkit::limits::VARIABLES;

    #[pymodule_export]
    use crate::{
        anneal::anneal,
        command,
        constrained::{check_constrained, parse_constrained, solve_constrained},
        data::Data,
        edges::number_edges,
        expression::{Constraint, Expression},
        gpu::devices,
        learn::{memorize, recall, score, train},
        minimize::{Compiled, minimize_function},
        network::Network,
        options::describe_options,
        outcome::Outcome,
        permutation::Problem,
        rbm::Rbm,
        reads::anneal_reads,
        report::{Sketch, draw, write_atomic},
        runs::{analyze, sample, solve},
        spread::Split,
    };
}

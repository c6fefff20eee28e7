//! `boltzkit._lib`: the native half of the Python package. It only translates.
//!
//! `python/boltzkit/_lib.pyi` states the types of everything here.

mod analysis;
mod anneal;
mod arrays;
mod compiled_cost;
mod constrained;
mod data;
mod edges;
mod expression;
mod expression_text;
mod failure;
mod frame;
mod job;
mod learn;
mod legend;
mod minimize;
mod monitor;
mod network;
mod operations;
mod options;
mod outcome;
mod permutation;
mod polynomial;
mod rbm;
mod reads;
mod report;
mod sample;
mod scan;
mod search;
mod space;
mod state;
mod sums;
mod vehicles;

use pyo3::prelude::*;

/// Runs the `boltzkit` command, and returns its exit code.
#[pyfunction]
fn command(py: Python<'_>, words: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| boltzkit_cli::run(words))
}

#[pyfunction]
fn devices(py: Python<'_>) -> failure::Result<Bound<'_, PyAny>> {
    Ok(pythonize::pythonize(py, py.detach(boltzkit_gpu::adapters))?)
}

#[pymodule(name = "_lib")]
mod module {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const MOST_VARIABLES: usize = boltzkit::limits::VARIABLES;

    #[pymodule_export]
    const MOST_SPACE_ITEMS: usize = boltzkit::limits::SPACE_ITEMS;

    #[pymodule_export]
    use crate::{
        anneal::problem_search,
        command,
        constrained::{
            PenaltyQubo, check_constrained, constrained_search, parse_constrained, write_constrained,
        },
        data::Data,
        devices,
        edges::number_edges,
        expression::{Constraint, Expression},
        job::Job,
        learn::{fit_imputer, imputed_means, memorize, recall, score, train},
        minimize::{CompiledFormula, describe_noise, function_search, function_values, read_columns},
        network::{Network, read_binary_model},
        operations::Operations,
        options::describe_options,
        outcome::Outcome,
        permutation::Problem,
        polynomial::Polynomial,
        rbm::Rbm,
        reads::anneal_reads,
        report::{LazyReport, write_atomic},
        space::space_search,
        vehicles::Deliveries,
    };
}

//! The adapters, and the exception for one that stops working.

use boltzkit::Solution;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::failure::Result;
use crate::watch::Ending;

#[pyfunction]
pub fn devices(py: Python<'_>) -> Result<Bound<'_, PyAny>> {
    Ok(pythonize::pythonize(py, py.detach(boltzkit_gpu::adapters))?)
}

/// A run whose GPU failed ends like an interrupted one: in an exception, beside the best so far.
pub fn raising_failure((solution, error): Ending<Solution>) -> Ending<Solution> {
    let failure = solution.as_ref().and_then(|solution| solution.failure.as_ref());
    let raised = |cause| {
        PyRuntimeError::new_err(format!("{cause}; boltzkit.best_so_far() gives the result up to here"))
    };
    let error = error.or(failure.map(raised));
    (solution, error)
}

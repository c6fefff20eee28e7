//! The restricted Boltzmann machine behind `boltzkit.sklearn.BernoulliRBM`.

use std::sync::{Mutex, MutexGuard, PoisonError};

use boltzkit::learn::{self, SparseRows};
use boltzkit::{Hooks, Seed};
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::slice;
use crate::failure::Result;
use crate::monitor::RunMonitor;

/// A restricted machine that is being fitted, with its persistent chains.
#[pyclass(frozen, module = "boltzkit._lib")]
pub struct Rbm(Mutex<learn::Rbm>);

/// A matrix, whole or as SciPy's `indptr`, `indices` and `data`.
#[derive(FromPyObject)]
enum RbmRows<'py> {
    Dense(PyReadonlyArray2<'py, f32>),
    Sparse(PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f32>),
}

impl Rbm {
    fn lock(&self) -> MutexGuard<'_, learn::Rbm> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Rbm {
    #[new]
    fn new(py: Python<'_>, visible: usize, hidden: usize, batch: usize, seed: u64) -> Result<Self> {
        Ok(Self(py.detach(|| learn::Rbm::new(visible, hidden, batch, Seed::new(seed)))?.into()))
    }

    /// Makes one pass over `rows`, and returns the exception that cut it short, if one did.
    fn fit(
        &self,
        py: Python<'_>,
        rows: RbmRows<'_>,
        rate: f32,
        poll: Option<Py<PyAny>>,
    ) -> Result<Option<PyErr>> {
        let (_, error) = match &rows {
            RbmRows::Dense(values) => {
                let values = slice(values)?;
                RunMonitor::new(poll)
                    .detached(py, |hooks: &Hooks<'_>| self.lock().fit(values, rate, 1, &hooks.cancel))
            }
            RbmRows::Sparse(starts, columns, values) => {
                let rows =
                    SparseRows { starts: slice(starts)?, columns: slice(columns)?, values: slice(values)? };
                RunMonitor::new(poll)
                    .detached(py, |hooks: &Hooks<'_>| self.lock().fit_sparse(rows, rate, 1, &hooks.cancel))
            }
        }?;
        Ok(error)
    }

    /// The weights by visible unit, the visible biases, the hidden biases and the chains' hidden units, each flat.
    fn parts<'py>(&self, py: Python<'py>) -> Vec<Bound<'py, PyArray1<f32>>> {
        let rbm = self.lock();
        let chains = rbm.hidden_states().map(f32::from).collect();
        rbm.transposed_parts().into_iter().chain([chains]).map(|part| PyArray1::from_vec(py, part)).collect()
    }
}

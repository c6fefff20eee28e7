//! Rows to learn from.

use std::path::PathBuf;

use boltzkit::{Values, learn};
use boltzkit_io::DataOptions;
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::slice;
use crate::failure::Result;
use crate::network::{Network, labels_of, names_of};
use crate::options::Keywords;

/// In a matrix of cells, 0 is off, 1 is on, and this is unknown.
const UNKNOWN: i8 = 2;

#[pyclass(frozen, module = "boltzkit._lib")]
pub struct Data(pub learn::Data);

/// What rows must have the columns of.
#[derive(FromPyObject)]
pub enum Like<'py> {
    Data(Bound<'py, Data>),
    Network(Bound<'py, Network>),
}

#[pymethods]
impl Data {
    /// No rows yet.
    #[new]
    fn new(labels: &Bound<'_, PyAny>, is_spin: bool) -> Result<Self> {
        let values = if is_spin { Values::Spin } else { Values::Binary };
        Ok(Self(learn::Data::new(names_of(labels)?)?.with_values(values)))
    }

    #[staticmethod]
    fn filled(
        like: Like<'_>,
        cells: PyReadonlyArray2<'_, i8>,
        counts: Option<PyReadonlyArray1<'_, f64>>,
    ) -> Result<Self> {
        let mut data = match like {
            Like::Data(data) => data.get().0.emptied(),
            Like::Network(network) => learn::Data::for_network(&network.get().0)?,
        };
        let counts = counts.as_ref().map(slice).transpose()?.unwrap_or_default();
        for (index, row) in cells.as_array().rows().into_iter().enumerate() {
            let row: Vec<_> = row.iter().map(|&cell| (cell != UNKNOWN).then_some(cell == 1)).collect();
            data.push(&row, counts.get(index).copied().unwrap_or(1.0))?;
        }
        Ok(Self(data))
    }

    #[staticmethod]
    fn read(
        paths: Vec<PathBuf>,
        keywords: &Bound<'_, PyDict>,
        like: Option<Like<'_>>,
        are_cues: bool,
    ) -> Result<Self> {
        let (py, options) = (keywords.py(), DataOptions::from_keywords(keywords)?);
        Ok(Self(match &like {
            None => py.detach(|| boltzkit_io::read_data(&paths, &options)),
            Some(Like::Data(like)) => boltzkit_io::read_data_like(&paths, &options, &like.get().0),
            Some(Like::Network(like)) if are_cues => boltzkit_io::read_cues(&paths, &options, &like.get().0),
            Some(Like::Network(like)) => boltzkit_io::read_data_for(&paths, &options, &like.get().0),
        }?))
    }

    fn labels<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        labels_of(py, self.0.names())
    }
}

/// The values of complete rows.
pub fn rows<'py>(py: Python<'py>, data: &learn::Data) -> PyResult<Bound<'py, PyArray2<i8>>> {
    let row = |row| (0..data.width()).map(move |unit| data.values().value(data.get(row, unit) == Some(true)));
    PyArray1::from_vec(py, (0..data.len()).flat_map(row).collect()).reshape([data.len(), data.width()])
}

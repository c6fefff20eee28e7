//! NumPy arrays in and out.

use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

/// A model's terms as three columns: `i`, `j` and the value.
#[derive(FromPyObject)]
pub struct Terms<'py>(PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, f64>);

impl Terms<'_> {
    /// A negative index becomes one that is past any size.
    pub fn iter(&self) -> PyResult<impl Iterator<Item = Term> + Send> {
        let terms = slice(&self.0)?.iter().zip(slice(&self.1)?).zip(slice(&self.2)?);
        Ok(terms.map(|((&i, &j), &value)| (i as usize, j as usize, value)))
    }
}

/// A square matrix, whole or as its terms.
#[derive(FromPyObject)]
pub enum Entries<'py> {
    Dense(PyReadonlyArray2<'py, f64>),
    Sparse(Terms<'py>),
}

type Term = (usize, usize, f64);

impl Entries<'_> {
    /// With `may_halve`, a matrix that is exactly symmetric gives one triangle, which then need not be matched.
    pub fn iter(&self, may_halve: bool) -> PyResult<Box<dyn Iterator<Item = Term> + Send + '_>> {
        let matrix = match self {
            Self::Dense(matrix) => matrix,
            Self::Sparse(terms) => return Ok(Box::new(terms.iter()?)),
        };
        let (cells, size) = (slice(matrix)?, matrix.as_array().ncols());
        let mirrors = |i: usize| (0..i).all(|j| cells[i * size + j] == cells[j * size + i]);
        let is_halved = may_halve && (0..size).all(mirrors);
        let columns = move |i: usize| if is_halved { i..size } else { 0..size };
        let terms = (0..size).flat_map(move |i| columns(i).map(move |j| (i, j, cells[i * size + j])));
        Ok(Box::new(terms.filter(|term| term.2 != 0.0)))
    }
}

/// The values of an array that is contiguous, which the Python half sees to.
pub fn slice<'a, T: Element, D: numpy::ndarray::Dimension>(
    array: &'a numpy::PyReadonlyArray<'_, T, D>,
) -> PyResult<&'a [T]> {
    Ok(array.as_slice()?)
}

pub fn rows_of<T: Element + Copy>(array: &PyReadonlyArray2<'_, T>) -> Vec<Vec<T>> {
    array.as_array().rows().into_iter().map(|row| row.to_vec()).collect()
}

/// A matrix of `rows` that each have `width` values.
pub fn matrix<'py, 'a, T: Element + Copy + 'a>(
    py: Python<'py>,
    width: usize,
    rows: impl ExactSizeIterator<Item = &'a Vec<T>>,
) -> PyResult<Bound<'py, PyArray2<T>>> {
    let (height, mut values) = (rows.len(), Vec::with_capacity(rows.len() * width));
    rows.for_each(|row| values.extend_from_slice(row));
    PyArray1::from_vec(py, values).reshape([height, width])
}

/// A matrix of `rows`, if there are any.
pub fn table<'py>(
    py: Python<'py>,
    rows: Option<&Vec<Vec<f64>>>,
) -> PyResult<Option<Bound<'py, PyArray2<f64>>>> {
    rows.map(|rows| matrix(py, rows.first().map_or(0, Vec::len), rows.iter())).transpose()
}

pub fn vector<'py>(py: Python<'py>, values: Option<&Vec<f64>>) -> Option<Bound<'py, PyArray1<f64>>> {
    values.map(|values| PyArray1::from_slice(py, values))
}

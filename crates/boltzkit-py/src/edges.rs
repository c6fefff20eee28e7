//! Pairs of any hashable labels, as columns of numbers.

use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList, PyTuple};

/// Whole labels up to this are looked up in a table, which is far quicker than a large dict.
const LARGEST_TABLED: usize = 1 << 24;

type Column<'py> = Bound<'py, PyArray1<i64>>;

/// Numbers labels in the order in which they come.
struct Numbering<'py> {
    index: Bound<'py, PyDict>,
    /// One more than the number of each whole label that has come, and 0 for the others.
    table: Vec<u32>,
}

impl<'py> Numbering<'py> {
    fn number(&mut self, label: Borrowed<'_, 'py, PyAny>) -> PyResult<i64> {
        let whole = label.is_exact_instance_of::<PyInt>().then(|| label.extract::<i64>().ok()).flatten();
        let cell = whole.and_then(|whole| self.table.get_mut(usize::try_from(whole).ok()?));
        if let Some(&&mut known @ 1..) = cell.as_ref() {
            return Ok(i64::from(known - 1));
        }
        let number = match self.index.get_item(label)? {
            Some(number) => number.extract()?,
            None => {
                let next = self.index.len() as u32;
                self.index.set_item(label, next)?;
                next
            }
        };
        if let Some(cell) = cell {
            *cell = number + 1;
        }
        Ok(number.into())
    }
}

/// The numbers of both ends of each edge, and its weight, which is 1 unless it is given third.
///
/// New labels are added to `index`. With `are_keys`, the edges are a dict's keys, and give no weights.
#[pyfunction]
pub fn number_edges<'py>(
    index: Bound<'py, PyDict>,
    edges: &Bound<'py, PyAny>,
    are_keys: bool,
) -> PyResult<(Column<'py>, Column<'py>, Bound<'py, PyList>)> {
    let py = index.py();
    let mut numbering = Numbering { index, table: Vec::new() };
    let (mut firsts, mut seconds, weights) = (Vec::new(), Vec::new(), PyList::empty(py));
    for edge in edges.try_iter()? {
        let edge = edge?;
        let parts = match edge.cast::<PyTuple>() {
            Ok(tuple) => Some(tuple.clone()),
            Err(_) => edge.cast::<PyList>().ok().map(PyListMethods::to_tuple),
        };
        let Some(parts) = parts.filter(|parts| parts.len() == 2 || (parts.len() == 3 && !are_keys)) else {
            let rule = match are_keys {
                true => "each key must be a pair of labels",
                false => "an edge is (u, v) or (u, v, weight)",
            };
            return Err(PyValueError::new_err(format!("{rule}, not {}", edge.repr()?)));
        };
        if firsts.len().is_power_of_two() {
            numbering.table.resize(LARGEST_TABLED.min(8 * firsts.len()), 0);
        }
        firsts.push(numbering.number(parts.get_borrowed_item(0)?)?);
        seconds.push(numbering.number(parts.get_borrowed_item(1)?)?);
        match parts.len() {
            3 => weights.append(parts.get_borrowed_item(2)?)?,
            _ if !are_keys => weights.append(1)?,
            _ => {}
        }
    }
    Ok((PyArray1::from_vec(py, firsts), PyArray1::from_vec(py, seconds), weights))
}

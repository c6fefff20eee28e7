//! Polynomials and clauses, with their variables known by their indices. The Python half keeps the labels.

use std::path::PathBuf;
use std::sync::Arc;

use boltzkit::constrained::Form;
use boltzkit::polynomial::{self, ClauseWeight, Literal, PolynomialBuilder};
use boltzkit::{Error, Sense, Values};
use boltzkit_io::Model;
use boltzkit_report::Describe;
use numpy::{Element, IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::slice;
use crate::failure::{Result, keywords};
use crate::job::Job;
use crate::network::{format, labels_of, names_of};

/// Each term's weight and its number of entries, and then the entries of all the terms in turn.
#[derive(FromPyObject)]
struct TermArrays<'py, Weight: Element>(
    PyReadonlyArray1<'py, Weight>,
    PyReadonlyArray1<'py, i64>,
    PyReadonlyArray1<'py, i64>,
);

impl<Weight: Element + Copy> TermArrays<'_, Weight> {
    /// A term that would run past the entries is cut short.
    fn iter(&self) -> PyResult<impl Iterator<Item = (Weight, &[i64])> + Send> {
        let mut rest = slice(&self.2)?;
        Ok(slice(&self.0)?.iter().zip(slice(&self.1)?).map(move |(&weight, &length)| {
            let entries;
            (entries, rest) = rest.split_at((length as usize).min(rest.len()));
            (weight, entries)
        }))
    }
}

/// The inverse of [`TermArrays::iter`].
fn term_arrays<'py, Weight: Element>(
    py: Python<'py>,
    terms: impl Iterator<Item = (Weight, impl Iterator<Item = i64>)>,
) -> PyResult<Bound<'py, PyTuple>> {
    let (mut weights, mut lengths, mut all) = (Vec::new(), Vec::new(), Vec::new());
    for (weight, entries) in terms {
        let before = all.len();
        all.extend(entries);
        weights.push(weight);
        lengths.push((all.len() - before) as i64);
    }
    (weights.into_pyarray(py), lengths.into_pyarray(py), all.into_pyarray(py)).into_pyobject(py)
}

/// The library's polynomial, whose products are all of bits or all of spins. Results share it.
#[pyclass(frozen, module = "boltzkit._lib")]
pub struct Polynomial(Arc<polynomial::Polynomial>);

impl From<polynomial::Polynomial> for Polynomial {
    fn from(model: polynomial::Polynomial) -> Self {
        Self(Arc::new(model))
    }
}

#[pymethods]
impl Polynomial {
    /// A product's entries are its variables, and a clause's are its literals as in DIMACS.
    #[new]
    fn new(
        labels: &Bound<'_, PyAny>,
        is_spin: bool,
        maximize: bool,
        products: TermArrays<'_, f64>,
        clauses: TermArrays<'_, u64>,
        hard_clauses: PyReadonlyArray1<'_, bool>,
    ) -> Result<Self> {
        let (names, products) = (names_of(labels)?, products.iter()?);
        let clauses = clauses.iter()?.zip(slice(&hard_clauses)?);
        let model = labels.py().detach(|| {
            let mut builder = PolynomialBuilder::new(names.len())?;
            builder.values(if is_spin { Values::Spin } else { Values::Binary });
            builder.sense(if maximize { Sense::Maximize } else { Sense::Minimize });
            let (mut variables, mut literals) = (Vec::new(), Vec::new());
            for (weight, indices) in products {
                variables.clear();
                variables.extend(indices.iter().map(|&index| index as usize));
                builder.add_product(weight, &variables).map_err(|error| match error {
                    Error::Model(problem) if variables.iter().all(|&variable| variable < names.len()) => {
                        let term =
                            Vec::from_iter(variables.iter().take(10).map(|&variable| names.get(variable)));
                        Error::Model(format!("term ({}): {problem}", term.join(", ")))
                    }
                    other => other,
                })?;
            }
            for ((weight, numbers), &is_hard) in clauses {
                let literal = |number: &i64| {
                    Literal::new((number.unsigned_abs() as usize).wrapping_sub(1), *number > 0)
                };
                literals.clear();
                literals.extend(numbers.iter().map(literal));
                builder.add_clause(
                    if is_hard { ClauseWeight::Hard } else { ClauseWeight::Soft(weight) },
                    &literals,
                )?;
            }
            builder.build_named(names)
        })?;
        Ok(model.into())
    }

    /// The arguments that make it again.
    fn parts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let (model, weights) = (&*self.0, self.0.clause_weights());
        let constants = model.constants().iter().map(|&constant| (constant, &[][..]));
        let products = constants.chain(model.products().map(|each| (each.weight, each.literals)));
        let products =
            products.map(|(weight, literals)| (weight, literals.iter().map(|each| each.variable() as i64)));
        let number =
            |literal: Literal| (literal.variable() as i64 + 1) * if literal.is_on() { 1 } else { -1 };
        let clauses = weights
            .iter()
            .enumerate()
            .map(|(index, weight)| (weight.soft().unwrap_or(0), model.clause(index).map(number)));
        let hard =
            Vec::from_iter(weights.iter().map(|&weight| weight == ClauseWeight::Hard)).into_pyarray(py);
        let maximize = model.sense() == Sense::Maximize;
        (
            self.labels(py)?,
            self.is_spin(),
            maximize,
            term_arrays(py, products)?,
            term_arrays(py, clauses)?,
            hard,
        )
            .into_pyobject(py)
    }

    /// Returns notes on what the format could not hold.
    fn write(&self, py: Python<'_>, path: PathBuf, words: Option<&str>) -> Result<Vec<String>> {
        let (format, model) = (format(words)?, Model::Polynomial((*self.0).clone()));
        let notes = py.detach(|| boltzkit_io::write_model(&path, &model, &format, Form::Quadratic))?;
        Ok(notes.iter().map(|note| keywords(note)).collect())
    }

    fn labels<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        labels_of(py, self.0.names())
    }

    #[getter]
    fn is_spin(&self) -> bool {
        self.0.values() == Values::Spin
    }

    fn describe(&self) -> String {
        self.0.describe(self.0.sense())
    }

    /// A state's objective, and the indices of the clauses that it breaks.
    fn evaluate(&self, state: Vec<i8>) -> Result<(f64, Vec<usize>)> {
        let answer = self.0.evaluate(&state)?;
        Ok((answer.objective, self.0.broken_clauses(&answer)))
    }

    fn search(&self) -> Job {
        Job::native::<polynomial::Polynomial>(self.0.clone(), polynomial::solve_with)
    }
}

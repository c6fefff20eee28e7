//! Constrained models. Python keeps a model as plain parts, so that it can grow and be pickled.

use boltzkit::Sense;
use boltzkit::constrained::{self, Expression, Model, ModelBuilder, Options};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::failure::{Result, refusal};
use crate::network::format;
use crate::options::{Keywords, SearchOptions};
use crate::outcome::{Kind, Outcome, kept};
use crate::watch::{Ending, Watch};

/// The constant, the linear terms and the products.
type Terms = (f64, Vec<(usize, f64)>, Vec<(usize, usize, f64)>);
/// The variables with their bounds, whether to maximise, the objective, and the rows with their limits.
pub type Parts = (Vec<(String, f64, f64)>, bool, Terms, Vec<(String, Terms, f64, f64)>);

pub fn model_of((variables, maximize, objective, rows): Parts) -> boltzkit::Result<Model> {
    let expression = |(constant, linear, quadratic)| Expression { constant, linear, quadratic };
    let mut builder = ModelBuilder::default();
    variables.into_iter().for_each(|(name, low, high)| _ = builder.integer(name, low, high));
    builder.objective(if maximize { Sense::Maximize } else { Sense::Minimize }, expression(objective));
    rows.into_iter()
        .for_each(|(name, terms, low, high)| _ = builder.between(name, expression(terms), low, high));
    builder.build()
}

#[pyfunction]
pub fn parse_constrained(py: Python<'_>, name: &str, bytes: Vec<u8>, words: Option<&str>) -> Result<Parts> {
    let format = format(words)?;
    let boltzkit_io::Model::Constrained(model) =
        py.detach(|| boltzkit_io::parse_model(name, bytes, &format))?
    else {
        return Err(refusal(format_args!(
            "{name} is no LP or MPS file; pass it to `solve`, `tour` or `assign`"
        )));
    };
    let terms = |each: &Expression| (each.constant, each.linear.clone(), each.quadratic.clone());
    let variables = model.names().iter().zip(model.bounds());
    Ok((
        variables.map(|(name, bounds)| (name.into(), *bounds.start() as f64, *bounds.end() as f64)).collect(),
        model.sense() == Sense::Maximize,
        terms(model.objective()),
        model
            .rows()
            .iter()
            .map(|row| (row.name.clone(), terms(&row.expression), row.low, row.high))
            .collect(),
    ))
}

#[pyfunction]
pub fn solve_constrained(
    parts: Parts,
    keywords: &Bound<'_, PyDict>,
    start: Option<Vec<i64>>,
    poll: Option<Py<PyAny>>,
) -> Result<Ending<Outcome>> {
    let SearchOptions { reads, budget, schedule, run } = SearchOptions::from_keywords(keywords)?;
    let options = Options { reads, budget, schedule, run, start };
    let ending = Watch::new(poll).detached(keywords.py(), |hooks| {
        let model = model_of(parts)?;
        let solution = constrained::solve_with(&model, &options, hooks)?;
        Ok((model.slacks(&solution.best.values)?, solution))
    });
    kept(ending, |(slacks, solution)| Kind::Constrained(solution, slacks))
}

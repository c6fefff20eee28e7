//! Constrained models. Python keeps a model as plain parts, so that it can grow and be pickled.

use boltzkit::Sense;
use boltzkit::constrained::{self, Model, ModelBuilder};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::expression::{Expression, Terms, polynomial};
use crate::failure::{Result, refusal};
use crate::job::Job;
use crate::network::format;

/// An expression, or its plain terms.
#[derive(FromPyObject, IntoPyObject)]
pub enum Stated {
    Expression(Py<Expression>),
    Terms(Terms),
}

impl Stated {
    fn expanded(&self) -> constrained::Expression {
        match self {
            Self::Expression(expression) => expression.get().sum.expanded(),
            Self::Terms(terms) => polynomial(terms.clone()),
        }
    }
}

/// The variables with their bounds, whether to maximise, the objective, and the rows with their limits.
pub type Parts<Variables = Vec<(String, f64, f64)>> =
    (Variables, bool, Stated, Vec<(String, Stated, f64, f64)>);

fn model_of((variables, maximize, objective, rows): &Parts) -> boltzkit::Result<Model> {
    let mut builder = ModelBuilder::default();
    variables.iter().for_each(|(name, low, high)| _ = builder.integer(name, *low, *high));
    let sense = if *maximize { Sense::Maximize } else { Sense::Minimize };
    builder.objective(sense, objective.expanded());
    for (name, expression, low, high) in rows {
        builder.between(name, expression.expanded(), *low, *high);
    }
    builder.build()
}

/// Reads a file's variables into the empty list `variables`, which its expressions then refer to.
#[pyfunction]
pub fn parse_constrained<'py>(
    variables: Bound<'py, PyList>,
    name: &str,
    bytes: Vec<u8>,
    words: Option<&str>,
) -> Result<Parts<Bound<'py, PyList>>> {
    let (py, format) = (variables.py(), format(words)?);
    let boltzkit_io::Model::Constrained(model) =
        py.detach(|| boltzkit_io::parse_model(name, bytes, &format))?
    else {
        return Err(refusal(format_args!(
            "{name} is no LP or MPS file; pass it to `solve`, `tour` or `assign`"
        )));
    };
    for (name, bounds) in model.names().iter().zip(model.bounds()) {
        variables.append((name, *bounds.start() as f64, *bounds.end() as f64))?;
    }
    let held = |terms: &constrained::Expression| {
        Py::new(py, Expression::of(&variables, terms.clone())).map(Stated::Expression)
    };
    let rows =
        model.rows().iter().map(|row| Ok((row.name.clone(), held(&row.expression)?, row.low, row.high)));
    let (objective, rows) = (held(model.objective())?, rows.collect::<PyResult<_>>()?);
    Ok((variables, model.sense() == Sense::Maximize, objective, rows))
}

/// Each point's objective, and whether it satisfies each constraint.
#[pyfunction]
pub fn check_constrained(
    py: Python<'_>,
    parts: Parts,
    points: Vec<Vec<i64>>,
) -> Result<Vec<(f64, Vec<bool>)>> {
    py.detach(|| {
        let model = model_of(&parts)?;
        let check = |point: &Vec<i64>| {
            let holds = model.slacks(point)?.iter().map(|slack| slack.holds).collect();
            Ok((model.evaluate(point)?.objective, holds))
        };
        points.iter().map(check).collect()
    })
}

#[pyfunction]
pub fn constrained_search(py: Python<'_>, parts: Parts) -> Result<Job> {
    Ok(Job::native(py.detach(|| model_of(&parts))?, constrained::solve_with))
}

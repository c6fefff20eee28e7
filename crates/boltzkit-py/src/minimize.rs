//! Minimises a Python function, or a formula.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use boltzkit::Hooks;
use boltzkit::minimize::{
    Callbacks, Columns, Constraint, Function, MinimizeOptions, Minimum, minimize_formula,
};
use boltzkit::minimize::{Declarations, Formula, Objective, Point, Variable, minimize_with_callbacks};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::arrays::slice;
use crate::failure::{Result, refusal};
use crate::job::Job;
use crate::monitor::RunMonitor;

/// What a user's function returned, as a number. An array of one value will do, as it does in SciPy.
pub fn number(value: &Bound<'_, PyAny>, function: &str) -> PyResult<f64> {
    value.extract().or_else(|_| value.call_method0("item")?.extract()).map_err(|_| {
        PyTypeError::new_err(format!(
            "{function} must return one real number, not {:.80}",
            format!("{value:?}")
        ))
    })
}

/// Each constraint's name, its limits and whether it is kept feasible, and the function that gives
/// all their values at a point.
type Limits = (Vec<(String, f64, f64, bool)>, Py<PyAny>);

/// The first takes each new best point and its value, and returns true to stop. The second comes
/// with the length of an iteration. It takes the best point, its value, whether it is feasible and
/// the evaluations, and returns nothing or a reason to stop.
type Listeners = (Option<Py<PyAny>>, Option<(u64, Py<PyAny>)>);

struct PythonFunction<'a, 'py> {
    /// Takes a point, or a matrix with a point in each row.
    call: &'a Bound<'py, PyAny>,
    /// If it takes a matrix, how many of the rows it evaluates at the same time.
    workers: Option<usize>,
    limits: Option<&'a Limits>,
    monitor: &'a RunMonitor,
}

/// An exception is not this objective's error, since an error would lose the best so far. The monitor
/// keeps it and cancels the run, and the few values until that is noticed are NaN.
impl Objective for PythonFunction<'_, '_> {
    type Error = boltzkit::Error;

    fn value(&mut self, point: &[f64]) -> boltzkit::Result<f64> {
        let (py, mut value) = (self.call.py(), [f64::NAN]);
        if self.takes_batches() {
            return self.values(point, &mut value).map(|()| value[0]);
        }
        let evaluate = || number(&self.call.call1((PyArray1::from_slice(py, point),))?, "the function");
        Ok(self.monitor.guard(py, evaluate).unwrap_or(f64::NAN))
    }

    fn takes_batches(&self) -> bool {
        self.workers.is_some()
    }

    fn workers(&self) -> usize {
        self.workers.unwrap_or(1)
    }

    fn constraints(&self) -> Vec<Constraint> {
        let all = self.limits.iter().flat_map(|limits| limits.0.clone());
        all.map(|(name, low, high, keep_feasible)| Constraint { name, low, high, keep_feasible }).collect()
    }

    fn constrained_values(&mut self, point: &[f64], values: &mut [f64]) -> boltzkit::Result<()> {
        if let Some((_, measure)) = self.limits {
            let measure = measure.bind(self.call.py());
            self.fill(values, || measure.call1((PyArray1::from_slice(measure.py(), point),)));
        }
        Ok(())
    }

    fn values(&mut self, points: &[f64], values: &mut [f64]) -> boltzkit::Result<()> {
        let (py, shape) = (self.call.py(), [values.len(), points.len() / values.len()]);
        self.fill(values, || self.call.call1((PyArray1::from_slice(py, points).reshape(shape)?,)));
        Ok(())
    }
}

impl<'py> PythonFunction<'_, 'py> {
    /// Copies the array that `call` returns into `values`.
    fn fill(&self, values: &mut [f64], call: impl FnOnce() -> PyResult<Bound<'py, PyAny>>) {
        values.fill(f64::NAN);
        self.monitor.guard(self.call.py(), || {
            let found: PyReadonlyArray1<f64> = call()?.extract()?;
            values.iter_mut().zip(slice(&found)?).for_each(|(value, found)| *value = *found);
            Ok(())
        });
    }
}

/// What a function returned for each of several points, as an array.
#[pyfunction]
pub fn function_values<'py>(
    py: Python<'py>,
    values: Vec<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let numbers = values.iter().map(|value| number(value, "the function")).collect::<PyResult<_>>()?;
    Ok(PyArray1::from_vec(py, numbers))
}

/// A column's numbers, or why it has none.
#[derive(FromPyObject, IntoPyObject)]
pub enum Cells<'py> {
    Numbers(Bound<'py, PyArray1<f64>>),
    Problem(String),
}

type NamedCells<'py> = Vec<(String, Cells<'py>)>;

/// The columns of the table in a file, and notes on the rows that were skipped.
#[pyfunction]
pub fn read_columns(py: Python<'_>, path: PathBuf) -> Result<(NamedCells<'_>, Vec<String>)> {
    let (columns, notes) = py.detach(|| boltzkit_io::read_columns(&path))?;
    let each = columns.iter().map(|(name, cells)| match cells {
        Ok(numbers) => (name.into(), Cells::Numbers(PyArray1::from_slice(py, numbers))),
        Err(problem) => (name.into(), Cells::Problem(problem.into())),
    });
    Ok((each.collect(), notes))
}

/// The noise of a search in words.
#[pyfunction]
pub fn describe_noise(noise: &Bound<'_, PyAny>) -> Result<String> {
    Ok(boltzkit_report::words::describe_noise(pythonize::depythonize(noise)?))
}

/// Searches `objective`, and tells the Python callbacks of its progress.
fn minimize_for_listeners(
    (mut objective, variables): (impl Objective<Error = boltzkit::Error>, &[Variable]),
    options: &MinimizeOptions,
    (improved, iterated): &Listeners,
    monitor: &RunMonitor,
    hooks: &Hooks<'_, Point>,
) -> boltzkit::Result<Minimum> {
    let improved = improved.as_ref().map(|callback| {
        move |best: &Point| {
            Python::attach(|py| {
                let news = (PyArray1::from_slice(py, &best.values), best.objective);
                monitor.guard(py, || callback.bind(py).call1(news)?.is_truthy()) == Some(true)
            })
        }
    });
    let iterated = iterated.as_ref().map(|(length, callback)| {
        let tell = move |best: &Point, evaluations: u64| {
            Python::attach(|py| {
                let news =
                    (PyArray1::from_slice(py, &best.values), best.objective, best.feasible, evaluations);
                let stop = monitor.guard(py, || Ok(pythonize::depythonize(&callback.bind(py).call1(news)?)?));
                stop.flatten().map_or(ControlFlow::Continue(()), ControlFlow::Break)
            })
        };
        (*length, tell)
    });
    let callbacks = Callbacks {
        improved: improved.as_ref().map(|tell| tell as _),
        iterated: iterated.as_ref().map(|(length, tell)| (*length, tell as _)),
    };
    minimize_with_callbacks(&mut objective, variables, options, hooks, callbacks)
}

/// `function` is the call, its workers if it takes batches, and its constraints. Each variable is its two
/// bounds, and whether it is an integer.
/// Without a function, the job can only draw a result.
#[pyfunction]
pub fn function_search(
    variables: Vec<(f64, f64, bool)>,
    function: Option<(Py<PyAny>, Option<usize>, Option<Limits>)>,
    listeners: Listeners,
) -> Result<Job> {
    let variables: Vec<_> =
        variables.into_iter().map(|(low, high, is_integer)| Variable { low, high, is_integer }).collect();
    Ok(Job::search(Function::undefined(&variables)?, move |py, domain: &Function, options, monitor| {
        let (call, workers, limits) = function.as_ref().ok_or_else(|| refusal("there is no function"))?;
        monitor.attached(|monitor, hooks| {
            let (call, workers, limits) = (call.bind(py), *workers, limits.as_ref());
            let objective = PythonFunction { call, workers, limits, monitor };
            minimize_for_listeners((objective, domain.variables()), options, &listeners, monitor, hooks)
        })
    }))
}

/// A formula, and where each variable that the caller declared stands among its own.
#[pyclass(frozen, name = "Formula", module = "boltzkit._lib")]
pub struct CompiledFormula {
    formula: Arc<Formula>,
    /// The variables' names, in the caller's order.
    #[pyo3(get)]
    names: Vec<String>,
    /// The library lists the real variables first.
    #[pyo3(get)]
    places: Vec<usize>,
}

#[pymethods]
impl CompiledFormula {
    /// Each declaration is its text, and whether it is of integers.
    #[new]
    #[pyo3(signature = (text, declarations, constraints = Vec::new(), data = Vec::new()))]
    fn new(
        text: &str,
        declarations: Vec<(String, bool)>,
        constraints: Vec<String>,
        data: Vec<(String, Cells<'_>)>,
    ) -> Result<Self> {
        let mut columns = Columns::default();
        for (heading, cells) in data {
            columns = match cells {
                Cells::Numbers(numbers) => columns.with(&heading, slice(&numbers.readonly())?),
                Cells::Problem(problem) => columns.with_unusable(&heading, problem),
            };
        }
        let declare = |all: Declarations, (text, is_integer): &(String, bool)| match is_integer {
            true => all.integer(text),
            false => all.real(text),
        };
        let formula = Formula::compile_with_data(
            text,
            &constraints,
            &declarations.iter().fold(Declarations::default(), declare),
            &columns,
        );
        let formula = formula.map_err(|error| match error {
            boltzkit::Error::Option { problem, .. } => {
                boltzkit::Error::Model(format!("in the bounds, {problem}"))
            }
            other => other,
        })?;
        let mut names = Vec::new();
        for declaration in &declarations {
            let alone = Formula::compile("0", &declare(Declarations::default(), declaration))?;
            names.extend(alone.names().iter().map(String::from));
        }
        let places =
            names.iter().map(|name| formula.names().index_of(name)).collect::<boltzkit::Result<_>>()?;
        Ok(Self { formula: formula.into(), names, places })
    }

    /// Its points are in the library's order. With a listener, it runs on the caller's thread.
    fn search(&self, listeners: Listeners) -> Job {
        if matches!(listeners, (None, None)) {
            return Job::native(self.formula.clone(), minimize_formula);
        }
        Job::search(self.formula.clone(), move |py, formula: &Formula, options, monitor| {
            monitor.attached(|monitor, hooks| {
                let function = || (formula.objective(), formula.variables());
                py.detach(|| minimize_for_listeners(function(), options, &listeners, monitor, hooks))
            })
        })
    }
}

//! The library's results, kept whole inside Python's, and their fields as Python values.

use boltzkit::analysis::{Analysis, AtTemperature, Course};
use boltzkit::minimize::Minimum;
use boltzkit::{Answer, Samples, Solution, constrained};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::arrays::{matrix, table, vector};
use crate::failure::{Result, refusal};
use crate::watch::Ending;

/// A dict of the named fields of `source`, through serde, and then of further values.
macro_rules! record {
    ($py:expr, $source:expr; $($field:ident),*; $($name:ident = $value:expr),* $(,)?) => {{
        let record = pyo3::types::PyDict::new($py);
        $(record.set_item(stringify!($field), pythonize::pythonize($py, &$source.$field)?)?;)*
        $(record.set_item(stringify!($name), $value)?;)*
        record
    }};
}
pub(crate) use record;

pub type Record<'py> = Bound<'py, PyDict>;

/// One of the library's results.
#[derive(serde::Serialize, serde::Deserialize)]
pub enum Kind {
    Solution(Solution),
    /// With the number of reads that were asked for.
    Samples(Samples, usize),
    Analysis(Analysis),
    Minimum(Minimum),
    /// An anneal of Python states, without them.
    Annealed(boltzkit::Annealed<()>),
    /// A tour or an assignment.
    Order(boltzkit::tour::Solution),
    /// With the slacks of its best point.
    Constrained(constrained::Solution, Vec<constrained::Slack>),
}

/// A result that can be pickled, combined with others, and drawn.
#[pyclass(frozen, module = "boltzkit._lib")]
pub struct Outcome(pub Kind);

/// Keeps a run's result as an [`Outcome`].
pub fn kept<T>(ending: Result<Ending<T>>, kind: impl FnOnce(T) -> Kind) -> Result<Ending<Outcome>> {
    ending.map(|(result, error)| (result.map(|result| Outcome(kind(result))), error))
}

/// Turns a run's result into the fields of the Python result.
pub fn recorded<'py, T>(
    (result, error): Ending<T>,
    fields: impl FnOnce(T) -> Result<Record<'py>>,
) -> Result<Ending<Record<'py>>> {
    Ok((result.map(fields).transpose()?, error))
}

#[pymethods]
impl Outcome {
    #[new]
    fn new(packed: &[u8]) -> Result<Self> {
        let unreadable =
            |error| refusal(format_args!("this result is of another version of boltzkit: {error}"));
        rmp_serde::from_slice(packed).map(Self).map_err(unreadable)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyBytes>,)> {
        Ok((PyBytes::new(py, &rmp_serde::to_vec_named(&self.0).map_err(refusal)?),))
    }

    /// Whether it makes the later tasks of its run needless.
    #[getter]
    fn conclusive(&self) -> bool {
        matches!(&self.0, Kind::Solution(solution) if boltzkit::spread::is_conclusive(solution.stop))
    }

    /// The fields of the Python result, for a model of `size` variables.
    fn fields<'py>(&self, py: Python<'py>, size: usize) -> Result<Record<'py>> {
        Ok(match &self.0 {
            Kind::Solution(solution) => record!(
                py, solution; stop, seconds, seed, updates, schedule, kernel, device, trace, steps, gaussian, outputs;
                message = solution.stop.to_string(),
                objective = solution.best.objective,
                state = PyArray1::from_slice(py, &solution.best.state),
                reads = answers(py, size, &solution.reads)?,
                top = answers(py, size, &solution.top)?,
            ),
            Kind::Samples(samples, reads) => record!(
                py, samples; temperature, method, mixed, effective_size, r_hat, chains, burn_in, thin,
                    temperatures, stop, seconds, seed, updates;
                message = samples.stop.to_string(),
                states = matrix(py, size, samples.states.iter())?,
                energies = PyArray1::from_slice(py, &samples.energies),
                marginals = PyArray1::from_vec(py, samples.marginals()),
                doubt = samples.doubt(*reads),
            ),
            Kind::Order(solution) => {
                let indices =
                    |order: &[usize]| PyArray1::from_iter(py, order.iter().map(|&index| index as i64));
                let reads = solution.reads.iter().map(|read| (read.objective, indices(&read.order)));
                record!(
                    py, solution; stop, seconds, seed, moves, schedule, trace;
                    message = solution.stop.to_string(),
                    objective = solution.best.objective,
                    order = indices(&solution.best.order),
                    reads = reads.collect::<Vec<_>>(),
                )
            }
            Kind::Annealed(annealed) => record!(
                py, annealed; stop, seconds, seed, moves, schedule, trace;
                message = annealed.stop.to_string(),
                cost = annealed.best.cost,
                mismatch = annealed.mismatch.map(|mismatch| mismatch.to_string()),
            ),
            Kind::Constrained(solution, slacks) => {
                let reads = solution
                    .reads
                    .iter()
                    .map(|read| (read.objective, read.feasible, PyArray1::from_slice(py, &read.values)));
                record!(
                    py, solution; stop, seconds, seed, moves, schedule, trace;
                    message = solution.stop.to_string(),
                    objective = solution.best.objective,
                    feasible = solution.best.feasible,
                    values = PyArray1::from_slice(py, &solution.best.values),
                    slacks = pythonize::pythonize(py, slacks)?,
                    reads = reads.collect::<Vec<_>>(),
                )
            }
            Kind::Analysis(analysis) => analyzed(py, analysis)?,
            Kind::Minimum(minimum) => record!(
                py, minimum; stop, seconds, seed, schedule, trace, path, slacks;
                message = minimum.stop.to_string(),
                feasible = minimum.best.feasible,
                fun = minimum.best.objective,
                x = PyArray1::from_slice(py, &minimum.best.values),
                nfev = minimum.evaluations,
            ),
        })
    }
}

/// The objectives, and the states as rows.
pub fn answers<'py>(
    py: Python<'py>,
    size: usize,
    answers: &[Answer],
) -> PyResult<impl IntoPyObject<'py> + use<'py>> {
    let objectives = PyArray1::from_iter(py, answers.iter().map(|answer| answer.objective));
    Ok((objectives, matrix(py, size, answers.iter().map(|answer| &answer.state))?))
}

fn analyzed<'py>(py: Python<'py>, analysis: &Analysis) -> Result<Record<'py>> {
    let (landscape, chains) = (&analysis.landscape, analysis.temperatures.iter());
    Ok(record!(
        py, analysis; left_out, interrupted, seconds;
        energies = vector(py, landscape.energies.as_ref()),
        activations = table(py, landscape.activations.as_ref())?,
        lowest = pythonize::pythonize(py, &landscape.lowest)?,
        minima = pythonize::pythonize(py, &landscape.minima)?,
        temperatures = chains.map(|at| chain(py, at)).collect::<Result<Vec<_>>>()?,
        cooling = analysis.cooling.as_ref().map(|cooling| course(py, cooling)).transpose()?,
    ))
}

fn chain<'py>(py: Python<'py>, at: &AtTemperature) -> Result<Record<'py>> {
    let moments = at.moments.as_ref();
    let record = record!(
        py, at; temperature, log_z, settled_step, equilibrium_step, second_eigenvalue, spectral_gap;
        stationary = vector(py, at.stationary.as_ref()),
        mean_energy = moments.map(|moments| moments.mean_energy),
        entropy = moments.map(|moments| moments.entropy),
        marginals = vector(py, moments.map(|moments| &moments.marginals)),
        means = vector(py, moments.map(|moments| &moments.means)),
        correlations = table(py, moments.map(|moments| &moments.correlations))?,
        firing = table(py, at.firing.as_ref())?,
        transition = table(py, at.transition.as_ref())?,
    );
    record.update(course(py, &at.course)?.as_mapping())?;
    Ok(record)
}

fn course<'py>(py: Python<'py>, course: &Course) -> Result<Record<'py>> {
    Ok(record!(
        py, course; steps;
        evolution = table(py, course.evolution.as_ref())?,
        last = vector(py, course.last.as_ref()),
    ))
}

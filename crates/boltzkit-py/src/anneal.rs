//! Anneals a Python object, with moves and a cost that are Python functions.

use std::sync::{Arc, OnceLock};

use boltzkit::rand::Rng;
use boltzkit::{Annealed, Problem, RunOptions, Scored, Stream, anneal_with};
use boltzkit_report::{Describe, Fact};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::failure::refusal;
use crate::job::Job;
use crate::minimize::number;
use crate::monitor::RunMonitor;
use crate::search;
use crate::state::{AnnealOptions, State};

/// About a microsecond, as a short Python function takes.
const MOVE_CYCLES: u64 = 2500;

/// The user's functions.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Functions {
    state: Py<PyAny>,
    /// Makes a random state from a generator.
    draw: Option<Py<PyAny>>,
    copy: Py<PyAny>,
    cost: Py<PyAny>,
    /// With `steps` it describes a change. Without, it makes one, to a copy of the state.
    propose: Py<PyAny>,
    /// What a change would cost, and how to make it.
    steps: Option<(Py<PyAny>, Py<PyAny>)>,
    /// Makes the generator from a seed.
    generator: Py<PyAny>,
    sweep: u64,
}

impl search::State for State {
    fn from_python(state: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(state.clone().unbind().into())
    }

    fn stacked<'py>(py: Python<'py>, _: &Self, states: &[&Self]) -> PyResult<Bound<'py, PyAny>> {
        Ok(PyList::new(py, states.iter().map(|state| &*state.object))?.into_any())
    }
}

/// Once Python has raised, the monitor keeps the exception and cancels the run. Until that is noticed
/// there are no moves, and new costs are NaN.
struct PythonProblem<'a> {
    functions: Arc<Functions>,
    generator: OnceLock<Py<PyAny>>,
    /// Without one it only describes the problem, and calls nothing.
    monitor: Option<&'a RunMonitor>,
}

impl PythonProblem<'_> {
    fn call<T>(&self, call: impl for<'py> FnOnce(Python<'py>) -> PyResult<T>) -> Option<T> {
        Python::attach(|py| self.monitor?.guard(py, || call(py)))
    }

    /// The chains take turns on one thread, so one generator repeats with the run's seed.
    fn generator(&self, py: Python<'_>, random: &mut Stream) -> PyResult<&Py<PyAny>> {
        if let Some(generator) = self.generator.get() {
            return Ok(generator);
        }
        let generator = self.functions.generator.call1(py, (random.next_u64(),))?;
        Ok(self.generator.get_or_init(|| generator))
    }

    fn copy(&self, py: Python<'_>, object: &Py<PyAny>) -> PyResult<Py<PyAny>> {
        self.functions.copy.call1(py, (object,))
    }

    fn first(&self) -> State {
        let state = &self.functions.state;
        self.call(|py| self.copy(py, state))
            .unwrap_or_else(|| Python::attach(|py| state.clone_ref(py)))
            .into()
    }
}

/// A function may change its argument and return nothing, or return the new state.
fn changed(py: Python<'_>, function: &Py<PyAny>, object: Py<PyAny>, other: &Py<PyAny>) -> PyResult<State> {
    let returned = function.call1(py, (&object, other))?;
    Ok(if returned.is_none(py) { object } else { returned }.into())
}

impl Problem for PythonProblem<'_> {
    type State = State;
    /// The next state, or with `steps` the user's description of a change.
    type Move = Option<State>;

    fn random_state(&self, random: &mut Stream) -> State {
        let draw = |draw: &Py<PyAny>| self.call(|py| draw.call1(py, (self.generator(py, random)?,)));
        self.functions.draw.as_ref().and_then(draw).map_or_else(|| self.first(), State::from)
    }

    fn cost(&self, state: &State) -> f64 {
        let cost = |py: Python<'_>| number(&self.functions.cost.bind(py).call1((&*state.object,))?, "`cost`");
        *state.cost.get_or_init(|| self.call(cost).unwrap_or(f64::NAN))
    }

    fn propose(&self, state: &State, random: &mut Stream) -> Option<State> {
        self.call(|py| {
            let (propose, generator) = (&self.functions.propose, self.generator(py, random)?);
            match self.functions.steps {
                Some(_) => propose.call1(py, (&*state.object, generator)).map(State::from),
                None => changed(py, propose, self.copy(py, &state.object)?, generator),
            }
        })
    }

    fn delta(&self, state: &State, change: &Option<State>) -> f64 {
        let Some(change) = change else { return f64::NAN };
        let Some((delta, _)) = &self.functions.steps else { return self.cost(change) - self.cost(state) };
        let delta =
            |py: Python<'_>| number(&delta.bind(py).call1((&*state.object, &*change.object))?, "`delta`");
        self.call(delta).unwrap_or(f64::NAN)
    }

    fn apply(&self, state: &mut State, change: Option<State>) {
        let Some(change) = change else { return };
        let Some((_, apply)) = &self.functions.steps else { return *state = change };
        let applied = self.call(|py| {
            let is_shared = Arc::strong_count(&state.object) > 1;
            let own = if is_shared { self.copy(py, &state.object)? } else { state.object.clone_ref(py) };
            changed(py, apply, own, &change.object)
        });
        // A change that raised may be half made, so that state has no cost any more.
        *state = applied.unwrap_or_else(|| State { object: state.object.clone(), cost: f64::NAN.into() });
    }

    fn sweep_len(&self) -> u64 {
        self.functions.sweep
    }

    fn move_cost(&self) -> u64 {
        MOVE_CYCLES
    }
}

impl Describe for PythonProblem<'_> {
    const TITLE: &'static str = "An annealing run";

    fn facts(&self, _: &Scored<State>, search: Option<&Annealed<State>>) -> Vec<Fact> {
        search
            .iter()
            .flat_map(|found| found.mismatch)
            .map(|mismatch| Fact::answer("warning", mismatch))
            .collect()
    }
}

#[pyfunction]
pub fn problem_search(functions: Functions) -> Job {
    let problem = PythonProblem { functions: functions.into(), generator: OnceLock::new(), monitor: None };
    Job::search(problem, |_, PythonProblem { functions, .. }: &PythonProblem, options, monitor| {
        if options.run.threads.is_some_and(|threads| threads != 1) {
            return Err(refusal(
                "option `threads` must be 1, since Python functions take turns; leave it out",
            ));
        }
        if options.schedule.hot_rule.is_some() && functions.draw.is_none() {
            return Err(refusal("option `hot_rule` needs random states; give `draw`"));
        }
        monitor.attached(|monitor, hooks| {
            let problem = PythonProblem {
                functions: functions.clone(),
                generator: OnceLock::new(),
                monitor: Some(monitor),
            };
            let run = RunOptions { threads: Some(1), ..options.run };
            anneal_with(&problem, &AnnealOptions { run, ..options.clone() }, hooks)
        })
    })
}

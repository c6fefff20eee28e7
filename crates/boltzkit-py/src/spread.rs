//! A solve or a sampling that is split into tasks for an executor.

use boltzkit::spread::{Plan, Spread};
use boltzkit::{SampleOptions, SolveOptions};
use pyo3::prelude::*;

use crate::failure::{Result, refusal};
use crate::network::Network;
use crate::outcome::{Kind, Outcome};
use crate::runs::{Request, sample_watched, solve_watched};
use crate::watch::{Ending, Watch};

enum Options {
    Solve(Box<SolveOptions>),
    Sample(SampleOptions),
}

/// The whole run's options. The caller and each worker make their own, and pass the plan as a dict.
#[pyclass(frozen, module = "boltzkit._lib")]
pub struct Split(Options);

#[pymethods]
impl Split {
    #[new]
    fn new(samples: bool, request: Request<'_>) -> Result<Self> {
        Ok(Self(match samples {
            true => Options::Sample(request.for_sample()?),
            false => Options::Solve(request.for_solve()?.into()),
        }))
    }

    fn plan<'py>(
        &self,
        py: Python<'py>,
        network: &Network,
        workers: usize,
        tasks: Option<i64>,
    ) -> Result<Bound<'py, PyAny>> {
        let tasks = tasks.map(|tasks| usize::try_from(tasks).unwrap_or(0));
        let plan = match &self.0 {
            Options::Solve(options) => options.plan(&network.0, workers, tasks),
            Options::Sample(options) => options.plan(&network.0, workers, tasks),
        };
        Ok(pythonize::pythonize(py, &plan?)?)
    }

    fn run(
        &self,
        network: &Network,
        plan: &Bound<'_, PyAny>,
        task: usize,
        elapsed: f64,
        poll: Option<Py<PyAny>>,
    ) -> Result<Ending<Outcome>> {
        let (py, plan, watch) = (plan.py(), pythonize::depythonize::<Plan>(plan)?, Watch::new(poll));
        match &self.0 {
            Options::Solve(options) => {
                solve_watched(py, network, &options.share(&plan, task, elapsed), watch)
            }
            Options::Sample(options) => {
                sample_watched(py, network, &options.share(&plan, task, elapsed), watch)
            }
        }
    }

    fn combine(
        &self,
        network: &Network,
        plan: &Bound<'_, PyAny>,
        parts: Vec<Py<Outcome>>,
        seconds: f64,
    ) -> Result<Option<Outcome>> {
        let (plan, mut solutions, mut samples) =
            (pythonize::depythonize::<Plan>(plan)?, Vec::new(), Vec::new());
        for part in &parts {
            match &part.get().0 {
                Kind::Solution(solution) => solutions.push(solution.clone()),
                Kind::Samples(drawn, _) => samples.push(drawn.clone()),
                _ => return Err(refusal("only solutions and samples can be combined")),
            }
        }
        let whole = match &self.0 {
            Options::Solve(options) => {
                options.combine(&network.0, &plan, solutions, seconds).map(Kind::Solution)
            }
            Options::Sample(options) => options
                .combine(&network.0, &plan, samples, seconds)
                .map(|whole| Kind::Samples(whole, options.reads)),
        };
        Ok(whole.map(Outcome))
    }
}

//! Solves, samples and analyses a network.

use boltzkit::analysis::{AnalyzeOptions, Start, analyze_with};
use boltzkit::{SampleOptions, SolveOptions};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::failure::Result;
use crate::gpu::raising_failure;
use crate::network::Network;
use crate::options::Keywords;
use crate::outcome::{Kind, Outcome, kept};
use crate::watch::{Ending, Watch};

/// What a run on a network is asked: keywords, a state to start from, and the variables that are held.
#[derive(FromPyObject)]
pub struct Request<'py>(Bound<'py, PyDict>, Option<Vec<i8>>, Vec<(usize, i8)>);

impl Request<'_> {
    pub fn for_solve(self) -> Result<SolveOptions> {
        Ok(SolveOptions { start: self.1, clamps: self.2, ..SolveOptions::from_keywords(&self.0)? })
    }

    pub fn for_sample(self) -> Result<SampleOptions> {
        Ok(SampleOptions { clamps: self.2, ..SampleOptions::from_keywords(&self.0)? })
    }
}

pub fn solve_watched(
    py: Python<'_>,
    network: &Network,
    options: &SolveOptions,
    watch: Watch,
) -> Result<Ending<Outcome>> {
    let ending = watch.detached(py, |hooks| boltzkit_gpu::solve_with(&network.0, options, hooks));
    kept(ending.map(raising_failure), Kind::Solution)
}

pub fn sample_watched(
    py: Python<'_>,
    network: &Network,
    options: &SampleOptions,
    watch: Watch,
) -> Result<Ending<Outcome>> {
    let ending = watch.detached(py, |hooks| boltzkit::sample_with(&network.0, options, hooks));
    kept(ending, |samples| Kind::Samples(samples, options.reads))
}

#[pyfunction]
pub fn solve(
    py: Python<'_>,
    network: &Network,
    request: Request<'_>,
    poll: Option<Py<PyAny>>,
) -> Result<Ending<Outcome>> {
    solve_watched(py, network, &request.for_solve()?, Watch::new(poll))
}

#[pyfunction]
pub fn sample(
    py: Python<'_>,
    network: &Network,
    request: Request<'_>,
    poll: Option<Py<PyAny>>,
) -> Result<Ending<Outcome>> {
    sample_watched(py, network, &request.for_sample()?, Watch::new(poll))
}

/// `start` is in the words of the command's `--start`.
#[pyfunction]
pub fn analyze(
    network: &Network,
    request: Request<'_>,
    start: Option<&str>,
    poll: Option<Py<PyAny>>,
) -> Result<Ending<Outcome>> {
    let (Request(keywords, state, clamps), units) = (request, network.0.len());
    let described =
        start.map(|text| Start::parse(text, units, units.saturating_sub(clamps.len()))).transpose()?;
    let start = state.map(Start::State).or(described).unwrap_or_default();
    let options = AnalyzeOptions { start, clamps, ..AnalyzeOptions::from_keywords(&keywords)? };
    kept(
        Watch::new(poll).detached(keywords.py(), |hooks| analyze_with(&network.0, &options, hooks)),
        Kind::Analysis,
    )
}

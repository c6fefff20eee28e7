//! The last states of independent anneals, with no more overhead than a sampler of small models can bear.

use boltzkit::SolveOptions;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{rows_of, slice};
use crate::failure::Result;
use crate::monitor::{Ending, RunMonitor};
use crate::network::Network;
use crate::options::Keywords;
use crate::outcome::{Record, record, recorded};
use crate::search::{columns, raising_failure};

/// A run that visits no more terms than this is over in milliseconds. Nobody can interrupt it, and
/// starting a thread would be much of its cost.
const BRIEF_WORK: f64 = 2e7;

#[pyfunction]
pub fn anneal_reads<'py>(
    network: &Network,
    keywords: &Bound<'py, PyDict>,
    temperatures: Option<PyReadonlyArray1<'py, f64>>,
    starts: Option<PyReadonlyArray2<'py, i8>>,
    poll: Option<Py<PyAny>>,
) -> Result<Ending<Record<'py>>> {
    let (py, network) = (keywords.py(), &*network.0);
    let mut options = SolveOptions { last_states: true, ..SolveOptions::from_keywords(keywords)? };
    options.schedule.temperatures =
        temperatures.as_ref().map(slice).transpose()?.unwrap_or_default().to_vec();
    options.starts = starts.as_ref().map(rows_of).unwrap_or_default();
    let sweeps = options.budget.sweeps.map_or(f64::INFINITY, |sweeps| sweeps as f64 + 1.0);
    let terms = (20 + network.len() + network.link_count()) as f64;
    let ending = if !options.wants_gpu() && options.reads.unwrap_or(1) as f64 * sweeps * terms <= BRIEF_WORK {
        options.run.threads = options.run.threads.or(Some(1));
        (Some(py.detach(|| boltzkit::solve(network, &options))?), None)
    } else {
        raising_failure(
            RunMonitor::new(poll).detached(py, |hooks| boltzkit_gpu::solve_with(network, &options, hooks))?,
        )
    };
    recorded(ending, |solution| {
        let reads = columns(py, &solution.best, &solution.reads)?;
        Ok(record!(py, solution; schedule, seed, stop, device; reads = reads))
    })
}

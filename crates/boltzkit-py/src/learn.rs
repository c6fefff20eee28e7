//! Trains, scores, memorises, recalls and imputes.

use boltzkit::RunOptions;
use boltzkit::learn::{self, Imputer, MemorizeOptions, RecallOptions, ScoreOptions, TrainOptions};
use boltzkit_report::Report;
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::table;
use crate::data::{Data, rows};
use crate::failure::Result;
use crate::frame::changes;
use crate::monitor::{Ending, RunMonitor};
use crate::network::Network;
use crate::options::Keywords;
use crate::outcome::{Record, record, recorded};
use crate::report::LazyReport;

/// `outputs` and `links` are in the library's names, which may hold the commas that part a keyword's list.
#[pyfunction]
#[expect(clippy::too_many_arguments)]
pub fn train<'py>(
    data: Py<Data>,
    keywords: &Bound<'py, PyDict>,
    outputs: Vec<String>,
    links: Option<Vec<(String, String)>>,
    start: Option<&Network>,
    valid: Option<&Data>,
    edges: bool,
    poll: Option<Py<PyAny>>,
) -> Result<Ending<Record<'py>>> {
    let (start, valid) = (start.map(|start| (*start.0).clone()), valid.map(|valid| valid.0.data.clone()));
    let (py, options) = (
        keywords.py(),
        TrainOptions { outputs, links, start, valid, edges, ..Keywords::from_keywords(keywords)? },
    );
    let ending =
        RunMonitor::new(poll).detached(py, |hooks| learn::train_with(&data.get().0.data, &options, hooks))?;
    recorded(ending, |training| {
        Ok(record!(
            py, training; estimator, log_likelihood, exact, independent, held_out_rows, refitted, epochs, stop,
                seconds, seed, curve, steps, edges;
            message = training.stop.to_string(),
            l1 = training.penalty.l1,
            l2 = training.penalty.l2,
            network = Network::from(training.network.clone()),
            _sketch = LazyReport::new(move || Report::of_training(&data.get().0.data, &training)),
        ))
    })
}

#[pyfunction]
pub fn score<'py>(
    network: &Network,
    data: Py<Data>,
    keywords: &Bound<'py, PyDict>,
    poll: Option<Py<PyAny>>,
) -> Result<Ending<Record<'py>>> {
    let (py, network, options) = (keywords.py(), network.0.clone(), ScoreOptions::from_keywords(keywords)?);
    let ending = RunMonitor::new(poll)
        .detached(py, |hooks| learn::score_with(&network, &data.get().0.data, &options, hooks))?;
    recorded(ending, |score| {
        Ok(record!(
            py, score; log_likelihood, exact, mixed, standard_error, forward, reverse, independent, conditional, log_z,
                stop, seconds, seed;
            message = score.stop.to_string(),
            doubt = score.doubt(),
            rows = PyArray1::from_slice(py, &score.rows),
            _sketch = LazyReport::new(move || Report::of_score(&network, &data.get().0.data, &score)),
        ))
    })
}

#[pyfunction]
pub fn memorize<'py>(
    data: Py<Data>,
    keywords: &Bound<'py, PyDict>,
    outputs: Vec<String>,
    poll: Option<Py<PyAny>>,
) -> Result<Ending<Record<'py>>> {
    let (py, options) = (keywords.py(), MemorizeOptions { outputs, ..Keywords::from_keywords(keywords)? });
    let ending = RunMonitor::new(poll)
        .detached(py, |hooks| learn::memorize_with(&data.get().0.data, &options, hooks))?;
    recorded(ending, |memory| {
        Ok(record!(
            py, memory; unstable, stop, seconds, seed;
            message = memory.stop.to_string(),
            network = Network::from(memory.network.clone()),
            _sketch = LazyReport::new(move || Report::of_memory(&data.get().0.data, &memory)),
        ))
    })
}

/// `changes` is None where the bits say all. It lists the new cells of the cues' table, or all with `lists_all`.
#[pyfunction]
pub fn recall<'py>(
    network: &Network,
    cues: Py<Data>,
    lists_all: bool,
    keywords: &Bound<'py, PyDict>,
    poll: Option<Py<PyAny>>,
) -> Result<Ending<Record<'py>>> {
    let (py, network, options) = (keywords.py(), network.0.clone(), RecallOptions::from_keywords(keywords)?);
    let ending = RunMonitor::new(poll)
        .detached(py, |hooks| learn::recall_with(&network, &cues.get().0.data, &options, hooks))?;
    recorded(ending, |recalled| {
        Ok(record!(
            py, recalled; mode, changed, nearest, exact, unmixed, stop, seconds, seed;
            message = recalled.stop.to_string(),
            mixed = recalled.mixed(),
            doubt = recalled.doubt(),
            states = rows(py, &recalled.rows)?,
            changes = cues.get().0.filled(&recalled.rows).filter(|table| !table.has_only_bits())
                .map(|table| changes(py, &table, lists_all)),
            probabilities = table(py, options.probabilities.then_some(&recalled.probabilities))?,
            _sketch = LazyReport::new(move || Report::of_recall(&network, &cues.get().0.data, &recalled)),
        ))
    })
}

/// An imputer's networks, and for each one its share of each column.
type ImputerParts = (Vec<Network>, Vec<Vec<f64>>);

#[pyfunction]
pub fn fit_imputer(
    py: Python<'_>,
    data: &Data,
    seed: u64,
    threads: Option<usize>,
    poll: Option<Py<PyAny>>,
) -> Result<Ending<ImputerParts>> {
    let run = RunOptions { seed: Some(seed), threads };
    let (imputer, error) =
        RunMonitor::new(poll).detached(py, |hooks| Imputer::fit(&data.0.data, run, hooks))?;
    let parts = |own: Imputer| (own.networks.into_iter().map(Network::from).collect(), own.shares);
    Ok((imputer.flatten().map(parts), error))
}

#[pyfunction]
pub fn imputed_means<'py>(
    py: Python<'py>,
    networks: Vec<PyRef<'py, Network>>,
    shares: Vec<Vec<f64>>,
    rows: &Data,
    threads: Option<usize>,
    poll: Option<Py<PyAny>>,
) -> Result<Ending<Bound<'py, PyArray2<f64>>>> {
    let imputer = Imputer { networks: networks.iter().map(|network| (*network.0).clone()).collect(), shares };
    let run = RunOptions { seed: None, threads };
    let (means, error) =
        RunMonitor::new(poll).detached(py, |hooks| imputer.means(&rows.0.data, run, hooks))?;
    Ok((table(py, means.flatten().as_ref())?, error))
}

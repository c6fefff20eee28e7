//! Which links between the columns of a table are real.
//!
//! Each column is regressed on all the others (Ravikumar, Wainwright and Lafferty, 2010; Yang and others,
//! 2014), and each pair gets a Wald test. An alignment, or a table too wide for that, is scored by the
//! norms of a Potts model's couplings.

mod bootstrap;
mod coupling_norms;
mod imputation;
mod regression;
mod significance;
mod table;
mod wald;

use super::{Data, TrainOptions, Training};
use crate::error::require;
use crate::run::{ProgressMonitor, Run, Team};
use crate::{Hooks, Network, Result, RunOptions, Sense, Stop, limits, require_memory};
use bootstrap::resample;
use coupling_norms::{CouplingNorms, norms_of};
use imputation::{ChainedRegressions, ImputationPlan};
use table::LevelTable;

pub(super) use table::{Column, columns_of};

/// In a shorter alignment the average product is mostly the signal itself.
const FEWEST_CORRECTED_COLUMNS: usize = 10;

/// The options of [`edges`]. The default needs no tuning.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct EdgeOptions {
    /// Repeat the analysis on this many resamples of the rows.
    pub bootstrap: Option<usize>,
    /// The most seconds to spend.
    pub time: Option<f64>,
    /// The seed and the threads.
    pub run: RunOptions,
}

/// How pairs of columns were scored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EdgeMethod {
    /// Wald tests in the regression of each column on the others. A score is −log₁₀ p.
    Regression,
    /// A score is the norm of a pair's couplings, with the average-product correction.
    Apc,
}

/// One pair of columns.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Edge {
    /// The earlier column, counted from 0.
    pub from: usize,
    /// The later one.
    pub to: usize,
    /// Positive where the two go together, given the others. Categories have none.
    pub weight: Option<f64>,
    /// Higher for a pair that is more surely linked.
    pub score: f64,
    /// The lower end of the weight's 95% interval.
    pub low: Option<f64>,
    /// Its upper end.
    pub high: Option<f64>,
    /// Whether the link is taken to be real, at a false discovery rate of 2.5%.
    pub selected: bool,
    /// The share of the resamples in which it was selected, if there were any.
    pub stability: Option<f64>,
}

/// Every pair of a table's columns, and how surely each is linked.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Edges {
    /// The columns' names.
    pub columns: Vec<String>,
    /// How the pairs were scored.
    pub method: EdgeMethod,
    /// The resamples that were finished.
    pub resamples: usize,
    /// The pairs, in the order of their columns.
    pub pairs: Vec<Edge>,
}

impl Edges {
    /// The pairs that are taken to be linked.
    pub fn selected(&self) -> impl Iterator<Item = &Edge> {
        self.pairs.iter().filter(|edge| edge.selected)
    }
}

/// Finds which pairs of columns are linked, given all the other columns.
///
/// It gives `None` if it is stopped before the rows themselves are analysed. A later stop only
/// leaves fewer resamples.
///
/// ```
/// use boltzkit::learn::{Data, EdgeOptions, edges};
///
/// // The first two columns mostly agree, and the third is independent of them.
/// let rows = (0..200).map(|row: usize| [row % 2, (row + usize::from(row < 20)) % 2, row / 2 % 2].map(|bit| bit as i8));
/// let found = edges(&Data::from_rows(rows)?, &EdgeOptions::default())?.expect("nothing stops it");
/// assert_eq!(found.selected().map(|edge| (edge.from, edge.to)).collect::<Vec<_>>(), [(0, 1)]);
/// # Ok::<(), boltzkit::Error>(())
/// ```
pub fn edges(data: &Data, options: &EdgeOptions) -> Result<Option<Edges>> {
    edges_with(data, options, &Hooks::default())
}

/// [`edges`], with progress and cancellation.
pub fn edges_with(data: &Data, options: &EdgeOptions, hooks: &Hooks<Network>) -> Result<Option<Edges>> {
    find_edges(data, options, hooks, None)
}

/// `local_fit` is the pseudolikelihood's machine for an alignment, if training has fitted that already.
fn find_edges(
    data: &Data,
    options: &EdgeOptions,
    hooks: &Hooks<Network>,
    local_fit: Option<Network>,
) -> Result<Option<Edges>> {
    let run = Run::begin(options.run, options.time, hooks)?;
    check_resamples(options.bootstrap)?;
    data.check_usable(data.width())?;
    let (table, wanted) = (LevelTable::new(data)?, options.bootstrap.unwrap_or(0));
    let count = table.pairs().count();
    require_memory(3 * count * size_of::<Edge>(), format_args!("the links of {count} pairs of columns"))?;
    let (monitor, halted) = (ProgressMonitor::new(&run, Sense::Minimize), || run.halted().is_some());
    let share = 1.0 / (1 + wanted) as f64;
    let is_long_alignment = data.is_alignment() && table.columns.len() >= FEWEST_CORRECTED_COLUMNS;
    let is_regressed = !is_long_alignment && regression::is_affordable(&table);
    let (weights, mut pairs) = (&table.weights, Vec::new());
    let resamples = if is_regressed {
        let (plan, mut fitted) =
            (ImputationPlan::new(&table), ChainedRegressions::new(&table, run.seed.child(0)));
        let advance = |part: f64| monitor.advance(share * part, None);
        fitted.test(weights, plan, run.seed.child(1), run.threads, &halted, &advance).map(|found| {
            pairs = found;
            resample(&mut pairs, weights, wanted, &run, &monitor, |weights, seed| {
                fitted.clone().test(weights, plan.for_a_resample(), seed, 1, &halted, &|_| {})
            })
        })
    } else {
        let norms = CouplingNorms::new(data, &table, &halted)?;
        let found = match local_fit.filter(|_| !halted()) {
            Some(network) => Some(norms_of(&table, &network)),
            None => Team::run(run.threads, || norms.score(weights, run.seed.child(1))),
        };
        found.map(|found| {
            pairs = found;
            resample(&mut pairs, weights, wanted, &run, &monitor, |weights, seed| norms.score(weights, seed))
        })
    };
    let method = if is_regressed { EdgeMethod::Regression } else { EdgeMethod::Apc };
    let columns = table.columns.iter().map(|column| column.name.clone()).collect();
    Ok(resamples.map(|resamples| Edges { columns, method, resamples, pairs }))
}

fn check_resamples(count: Option<usize>) -> Result<()> {
    let problem = format_args!("must be from 0 to {}", limits::RESAMPLES);
    require(count.is_none_or(|count| count <= limits::RESAMPLES), "bootstrap", problem)
}

/// Runs `train`, and then finds the edges if `options` ask for them. Each of the two gets half of any time limit.
pub(super) fn after_training(
    data: &Data,
    options: &TrainOptions,
    hooks: &Hooks<Network>,
    train: impl FnOnce(&TrainOptions) -> Result<(Training, Option<Network>)>,
) -> Result<Training> {
    if !options.wants_edges() {
        return Ok(train(options)?.0);
    }
    let run = Run::begin(options.run, options.time, hooks)?;
    check_resamples(options.bootstrap)?;
    let seeded = RunOptions { seed: Some(run.seed.value()), ..options.run };
    let (mut training, local_fit) =
        train(&TrainOptions { time: options.time.map(|time| time / 2.0), run: seeded, ..options.clone() })?;
    let time = options.time.map(|_| run.seconds_left());
    training.edges =
        find_edges(data, &EdgeOptions { bootstrap: options.bootstrap, time, run: seeded }, hooks, local_fit)?;
    let is_whole =
        training.edges.as_ref().is_some_and(|edges| edges.resamples == options.bootstrap.unwrap_or(0));
    if !is_whole {
        training.stop = run.halted().unwrap_or(Stop::Time);
    }
    Ok(Training { seconds: run.seconds(), ..training })
}

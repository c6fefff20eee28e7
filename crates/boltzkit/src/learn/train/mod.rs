//! One learner for every topology, over interchangeable estimators.
//!
//! Training goes in stages. Each fits with a lighter penalty than the last, from where that one
//! ended, and is judged on held-out rows. The best stage wins.

mod batches;
mod checkpoint;
pub(super) mod descent;
mod enumerated;
pub(super) mod frame;
mod layout;
pub(super) mod local;
mod options;
mod paths;
mod population;
mod sampled;
mod search;
mod teach;
mod tempered;

pub use frame::Penalty;
pub(super) use layout::shape;
pub use options::{CurvePoint, Estimator, Measure, Rule, Topology, TrainOptions, Training};
pub use teach::{Parameter, Step};

use super::Data;
use super::graph::HIDDEN;
use crate::error::require;
use crate::run::Run;
use crate::{Hooks, Network, Result};
use checkpoint::Checkpoints;
use enumerated::Enumerated;
use frame::{CERTAIN, Frame};
use search::Search;

const HOLDOUT: f64 = 0.15;
/// Fewer rows are taken as a table to be learned, not as a sample.
const FEWEST_TO_SPLIT: f64 = 50.0;
/// The most cycles of one exact gradient: by default, and on request.
const CHEAP_GRADIENT: f64 = 6e7;
const DEAREST_GRADIENT: f64 = 2e10;

/// Learns a Boltzmann machine from `data`.
///
/// ```
/// use boltzkit::learn::{Data, TrainOptions, train};
///
/// let xor = Data::from_rows([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]])?;
/// let options = TrainOptions { hidden: Some(4), outputs: vec!["3".into()], ..TrainOptions::default() };
/// let trained = train(&xor, &options)?;
/// assert!(trained.log_likelihood.is_some_and(|nats| nats > -0.1));
/// # Ok::<(), boltzkit::Error>(())
/// ```
pub fn train(data: &Data, options: &TrainOptions) -> Result<Training> {
    train_with(data, options, &Hooks::default())
}

/// [`train`], with progress, cancellation and checkpoints of the network so far.
pub fn train_with(data: &Data, options: &TrainOptions, hooks: &Hooks<Network>) -> Result<Training> {
    let run = Run::begin(options.run, options.time, hooks)?;
    options.check()?;
    let shape = layout::shape(data, options)?;
    let (graph, all) = (&shape.graph, &data.rows);
    options.valid.as_ref().map_or(Ok(()), |valid| valid.check_usable(data.width()))?;
    let is_sample = all.is_counted() && all.total() >= FEWEST_TO_SPLIT;
    let share = options.holdout.unwrap_or(if is_sample { HOLDOUT } else { 0.0 });
    let split = (share > 0.0 && options.valid.is_none()).then(|| all.split(share));
    let split = split.filter(|(fit, held)| fit.len() > 0 && held.len() > 0);
    let fit = split.as_ref().map_or(all, |split| &split.0);
    let held = split.as_ref().map(|split| &split.1).or(options.valid.as_ref().map(|valid| &valid.rows));
    let frame = |rows: &super::rows::Rows| {
        let evidence =
            if rows.is_counted() && (is_sample || held.is_some()) { rows.total() } else { CERTAIN };
        Frame::new(graph, rows, evidence, options.hold_thresholds.then_some(shape.labels.values))
    };
    let fit_frame = frame(fit);
    let checkpoints = Checkpoints::new(&run, hooks);
    if options.rule != Rule::Auto {
        return teach::teach(&shape, all, &frame(all), options, &run, &checkpoints);
    }

    let has_hidden = graph.sizes[HIDDEN] > 0;
    let is_enumerable = |most: f64| Enumerated::new(graph, fit, &|| false).cost(most) <= most;
    let wants_batches = options.batch.is_some() || options.learning_rate.is_some();
    let estimator = match options.estimator {
        Estimator::Auto if !wants_batches && is_enumerable(CHEAP_GRADIENT) => Estimator::Exact,
        Estimator::Exact => {
            let problem = "cannot be exact for a machine of this size; leave it out";
            require(is_enumerable(DEAREST_GRADIENT), "estimator", problem).map(|()| Estimator::Exact)?
        }
        other => other,
    };
    let is_local = matches!(estimator, Estimator::Pseudolikelihood | Estimator::Flow);
    require(!(is_local && has_hidden), "estimator", "of this kind cannot learn hidden units; leave it out")?;
    require(!(is_local && fit.has_unknown()), "estimator", "of this kind needs complete rows; leave it out")?;
    let problem = "cannot be tempered for outputs given inputs; choose annealed";
    require(!(estimator == Estimator::Tempered && graph.is_conditional()), "estimator", problem)?;

    let whole_frame = split.is_some().then(|| frame(all));
    let whole = whole_frame.as_ref().map(|frame| (all, frame));
    let halted = || run.halted().is_some();
    let mut search = Search::new(&shape, (fit, &fit_frame), held, options, (&run, &checkpoints, &halted))?;
    match estimator {
        Estimator::Exact => search.by_enumeration(whole),
        Estimator::Pseudolikelihood | Estimator::Flow => search.by_local_loss(estimator, whole),
        Estimator::Auto if !has_hidden && !wants_batches => search.by_choice(whole),
        _ => search.by_batches(estimator, None, whole),
    }
    search.finish()
}

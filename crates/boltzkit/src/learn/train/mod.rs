//! One learner for every topology, over interchangeable estimators.
//!
//! Training goes in stages. Each fits with a lighter penalty than the last, from where that one
//! ended, and is judged on held-out rows. The best stage wins.

mod classes;
pub(super) mod completed;
pub(super) mod descent;
mod exact_loss;
mod full_batch;
mod layout;
mod learner;
mod level_gradient;
pub(super) mod level_loss;
mod link_moments;
pub(super) mod local_loss;
mod minibatch;
pub(super) mod mixture;
mod options;
mod penalty;
mod population;
pub(super) mod single_fit;
mod slope_sums;
pub(super) mod statistics;
mod stochastic;
mod teach;
mod tempered;
mod trainer;

pub(super) use full_batch::ALIGNMENT_PRIOR;
pub(super) use layout::{shape as machine_shape, shape_of_free_bits as shape};
pub use options::{CurvePoint, Estimator, Measure, Rule, Topology, TrainOptions, Training};
pub use penalty::Penalty;
pub use teach::{Parameter, TeachingStep};

use super::Data;
use super::graph::HIDDEN;
use crate::error::require;
use crate::run::{Checkpoints, Run, Team};
use crate::{Hooks, Network, Result};
use exact_loss::ExactLoss;
use statistics::{DataStatistics, EXACT_OBSERVATIONS};
use trainer::Trainer;

const HOLDOUT: f64 = 0.15;
/// Fewer rows are taken as a table to be learned, not as a sample.
const FEWEST_TO_SPLIT: f64 = 50.0;
/// The most cycles of one exact gradient: by default, and on request.
const CHEAP_GRADIENT: f64 = 6e7;
/// Ordered units take hundreds of steps, and the pseudolikelihood suits them as well.
const CHEAP_ORDERED_GRADIENT: f64 = 1e6;
const COSTLIEST_GRADIENT: f64 = 2e10;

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
    super::edges::after_training(data, options, hooks, |options| train_machine(data, options, hooks))
}

/// With the training comes the pseudolikelihood's fit, if the edges of an alignment can be read from it.
fn train_machine(
    data: &Data,
    options: &TrainOptions,
    hooks: &Hooks<Network>,
) -> Result<(Training, Option<Network>)> {
    let run = Run::begin(options.run, options.time, hooks)?;
    options.check()?;
    Team::run(run.threads, || train_in_team(data, options, hooks, run))
}

fn train_in_team(
    data: &Data,
    options: &TrainOptions,
    hooks: &Hooks<Network>,
    run: Run,
) -> Result<(Training, Option<Network>)> {
    let shape = layout::shape(data, options)?;
    let (graph, all) = (&shape.graph, &data.rows);
    options.valid.as_ref().map_or(Ok(()), |valid| valid.check_usable(data.width()))?;
    options.valid.iter().chain([data]).try_for_each(|rows| rows.check_levels(&shape.labels.legend))?;
    let is_sample = all.is_counted() && all.total() >= FEWEST_TO_SPLIT;
    // Sequences are related, so some that were held out would not be new to the machine.
    let share = options.holdout.unwrap_or(if is_sample && !data.is_alignment() { HOLDOUT } else { 0.0 });
    let split = (share > 0.0 && options.valid.is_none()).then(|| all.split(share));
    let split = split.filter(|(fit, held)| fit.len() > 0 && held.len() > 0);
    let fit = split.as_ref().map_or(all, |split| &split.0);
    let held = split.as_ref().map(|split| &split.1).or(options.valid.as_ref().map(|valid| &valid.rows));
    let statistics = |rows: &super::rows::Rows| {
        let observations = if rows.is_counted() && (is_sample || held.is_some()) {
            rows.total()
        } else {
            EXACT_OBSERVATIONS
        };
        DataStatistics::new(graph, rows, observations, options.hold_thresholds.then_some(shape.labels.values))
    };
    let fit_statistics = statistics(fit);
    let checkpoints = Checkpoints::new(&run, hooks.checkpoint);
    if options.rule != Rule::Auto {
        return Ok((teach::teach(&shape, all, &statistics(all), options, &run, &checkpoints)?, None));
    }

    let has_hidden = graph.sizes[HIDDEN] > 0;
    let is_enumerable = |most: f64| ExactLoss::new(graph, fit, &|| false).cost(most) <= most;
    let wants_batches = options.batch.is_some() || options.learning_rate.is_some();
    let cheap =
        if has_hidden || graph.level_places().is_empty() { CHEAP_GRADIENT } else { CHEAP_ORDERED_GRADIENT };
    let classes = graph.layout.as_ref().filter(|_| shape.labels.legend.has_classes);
    let estimator = match options.estimator {
        _ if classes.is_some() => Estimator::Exact,
        Estimator::Auto if !wants_batches && is_enumerable(cheap) => Estimator::Exact,
        Estimator::Exact => {
            let problem = "cannot be exact for a machine of this size; leave it out";
            require(is_enumerable(COSTLIEST_GRADIENT), "estimator", problem).map(|()| Estimator::Exact)?
        }
        other => other,
    };
    let is_local = matches!(estimator, Estimator::Pseudolikelihood | Estimator::Flow);
    require(!(is_local && has_hidden), "estimator", "of this kind cannot learn hidden units; leave it out")?;
    let lacks_cells = fit.has_unknown() && graph.layout.is_none();
    require(!(is_local && lacks_cells), "estimator", "of this kind needs complete rows; leave it out")?;
    let problem = "cannot be tempered for outputs given inputs; choose annealed";
    require(!(estimator == Estimator::Tempered && graph.is_conditional()), "estimator", problem)?;

    let whole_statistics = split.is_some().then(|| statistics(all));
    let whole = whole_statistics.as_ref().map(|statistics| (all, statistics));
    let halted = || run.halted().is_some();
    let mut trainer =
        Trainer::new(&shape, (fit, &fit_statistics), held, options, (&run, &checkpoints, &halted))?;
    let mut local_fit = None;
    match estimator {
        _ if let Some(layout) = classes => trainer.fit_classes(layout, whole),
        Estimator::Exact => trainer.fit_exactly(whole),
        Estimator::Pseudolikelihood | Estimator::Flow => trainer.fit_local_loss(estimator, whole),
        Estimator::Auto if !has_hidden && !wants_batches => match &graph.layout {
            Some(_) if data.is_alignment() => local_fit = trainer.fit_alignment(),
            Some(layout) => trainer.fit_visible_levels(layout, whole),
            None => trainer.fit_visible(whole),
        },
        _ => trainer.fit_minibatches(estimator, None, whole),
    }
    let local_fit = local_fit.filter(|_| options.wants_edges() && options.keeps_the_default_fit());
    Ok((trainer.finish()?, local_fit.map(|parameters| shape.network(&parameters)).transpose()?))
}

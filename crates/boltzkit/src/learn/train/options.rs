//! What a training run is asked, and what it returns.

use super::{Penalty, TeachingStep};
use crate::error::{require, require_non_negative};
use crate::learn::{Data, Edges};
use crate::{Network, Result, RunOptions, Stop};

const LARGEST_BATCH: usize = 10_000;

/// How the gradient is found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Estimator {
    /// Exact where that is cheap; else the pseudolikelihood if it fits, or persistent chains
    #[default]
    Auto,
    /// Enumerate both phases
    Exact,
    /// Anneal both phases afresh at each step
    Annealed,
    /// Persistent contrastive divergence
    #[cfg_attr(feature = "clap", value(alias = "pcd"))]
    Persistent,
    /// Persistent chains with parallel tempering
    Tempered,
    /// Fit each unit given all the others; no hidden units
    #[cfg_attr(feature = "clap", value(alias = "pl"))]
    Pseudolikelihood,
    /// Minimum probability flow; no hidden units
    #[cfg_attr(feature = "clap", value(alias = "mpf"))]
    Flow,
}

/// Which units are linked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Topology {
    /// Each layer to the next; outputs come after the last hidden layer
    #[cfg_attr(feature = "clap", value(alias = "layered"))]
    Restricted,
    /// Every pair, except two inputs
    Full,
}

/// How a gradient becomes a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Rule {
    /// Step sizes that adapt themselves
    #[default]
    Auto,
    /// For teaching: Δw = α(P⁺ − P⁻), with α the learning rate
    Plain,
    /// For teaching: size each step to remove a share of G, to first order
    Share,
}

/// The options of [`train`](crate::learn::train). The default needs no tuning.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[cfg_attr(feature = "clap", command(next_help_heading = "The machine"))]
pub struct TrainOptions {
    /// One layer of this many hidden units, in place of `layers`.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub hidden: Option<usize>,
    /// Hidden units, named h1, h2 and so on; several numbers make layers; by default none
    #[cfg_attr(feature = "clap", arg(long = "hidden", value_name = "N,..", value_delimiter = ','))]
    pub layers: Vec<usize>,
    /// One hidden category with this many levels, which makes a mixture; it suits clusters and curves
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub classes: Option<usize>,
    /// Learn these columns given all the others
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME,..", value_delimiter = ','))]
    pub outputs: Vec<String>,
    /// Mark the outputs, but learn the joint distribution of all columns
    #[cfg_attr(feature = "clap", arg(long))]
    pub joint: bool,
    /// Which units are linked; by default restricted with hidden units, and full without
    #[cfg_attr(feature = "clap", arg(long, value_enum, ignore_case = true))]
    pub topology: Option<Topology>,
    /// Keep the thresholds as they start, which is at 0 for a new machine
    #[cfg_attr(feature = "clap", arg(long))]
    pub hold_thresholds: bool,
    /// How the gradient is found
    #[cfg_attr(
        feature = "clap",
        arg(long, alias = "method", value_enum, default_value_t, ignore_case = true)
    )]
    #[cfg_attr(feature = "clap", arg(help_heading = "Learning"))]
    pub estimator: Estimator,
    /// Penalty on the weights' sizes, which gives a sparse graph; by default chosen on held-out rows
    #[cfg_attr(feature = "clap", arg(long, value_name = "FACTOR", help_heading = "Learning"))]
    pub l1: Option<f64>,
    /// Penalty on half the weights' squares; by default chosen on held-out rows
    #[cfg_attr(feature = "clap", arg(long, value_name = "FACTOR", help_heading = "Learning"))]
    pub l2: Option<f64>,
    /// Share of the rows to hold out; by default 0.15 of 50 rows or more, and else none
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE", help_heading = "Learning"))]
    pub holdout: Option<f64>,
    /// Make this many passes over the rows with one penalty; by default until held-out rows gain no more
    #[cfg_attr(feature = "clap", arg(long, alias = "steps", value_name = "N", help_heading = "Learning"))]
    pub epochs: Option<usize>,
    /// Rows, and chains, in each step of a sampling estimator; 64 by default
    #[cfg_attr(
        feature = "clap",
        arg(long, alias = "batch-size", value_name = "N", help_heading = "Learning")
    )]
    pub batch: Option<usize>,
    /// First step size of a sampling estimator, or the plain rule's α (0.5 by default)
    #[cfg_attr(feature = "clap", arg(long, alias = "alpha", value_name = "RATE", help_heading = "Learning"))]
    pub learning_rate: Option<f64>,
    /// How a gradient becomes a step
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, ignore_case = true))]
    #[cfg_attr(feature = "clap", arg(help_heading = "Learning"))]
    pub rule: Rule,
    /// The share of G that the share rule removes; 0.25 by default
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE", help_heading = "Learning"))]
    pub share: Option<f64>,
    /// The most seconds to spend; the stages are fitted to them
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS", help_heading = "Learning"))]
    pub time: Option<f64>,
    /// Test the links on this many resamples of the rows too, which shows how stable each one is
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", help_heading = "Which links are real"))]
    pub bootstrap: Option<usize>,
    /// Whether to find which links between the columns are real. `bootstrap` implies it.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub edges: bool,
    /// The seed and the threads.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub run: RunOptions,
    /// The only pairs of units to link, by name, in place of a topology.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub links: Option<Vec<(String, String)>>,
    /// A network to go on from. Its visible units are the data's columns, in order.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub start: Option<Network>,
    /// Rows to judge by, in place of some that are held out.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub valid: Option<Data>,
}

impl TrainOptions {
    /// The sizes of the hidden layers, if any were given.
    pub(super) fn hidden_layers(&self) -> Option<Vec<usize>> {
        let sizes = Vec::from_iter(self.hidden.iter().chain(&self.layers).chain(&self.classes).copied());
        (!sizes.is_empty()).then(|| sizes.into_iter().filter(|&size| size > 0).collect())
    }

    pub(in crate::learn) fn wants_edges(&self) -> bool {
        self.edges || self.bootstrap.is_some()
    }

    /// Whether nothing is asked that changes a fit, or may cut it short.
    pub(super) fn keeps_the_default_fit(&self) -> bool {
        *self == Self { edges: self.edges, bootstrap: self.bootstrap, run: self.run, ..Self::default() }
    }

    /// Refuses what a mixture has no use for.
    pub(super) fn check_for_classes(&self) -> Result<()> {
        let others = [
            ("hidden", self.hidden.is_some() || !self.layers.is_empty()),
            ("topology", self.topology.is_some()),
            ("links", self.links.is_some()),
            ("estimator", !matches!(self.estimator, Estimator::Auto | Estimator::Exact)),
            ("l1", self.l1.is_some()),
            ("l2", self.l2.is_some()),
            ("batch", self.batch.is_some()),
            ("learning-rate", self.learning_rate.is_some()),
            ("hold-thresholds", self.hold_thresholds),
        ];
        others.into_iter().try_for_each(|(name, is_given)| {
            require(!is_given, name, "has no use with `classes`; leave it out")
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        require(
            self.hidden.is_none() || self.layers.is_empty(),
            "hidden",
            "conflicts with `layers`; leave one out",
        )?;
        require(self.classes.is_none_or(|count| count >= 2), "classes", "must be 2 or more")?;
        for (name, factor) in [("l1", self.l1), ("l2", self.l2)] {
            factor.map_or(Ok(()), |factor| require_non_negative(name, factor))?;
            require(factor.is_none_or(|factor| factor <= 1e6), name, "must be a million or less")?;
        }
        let is_within =
            |value: Option<f64>, most: f64| value.is_none_or(|value| value > 0.0 && value <= most);
        require(is_within(self.learning_rate, 100.0), "learning-rate", "must be above 0, and 100 or less")?;
        require(is_within(self.share, 1.0), "share", "must be above 0, and 1 or less")?;
        let holdout_fits = self.holdout.is_none_or(|share| (0.0..=0.9).contains(&share));
        require(holdout_fits, "holdout", "must be from 0 to 0.9")?;
        let problem = format_args!("must be from 1 to {LARGEST_BATCH}");
        require(self.batch.is_none_or(|batch| (1..=LARGEST_BATCH).contains(&batch)), "batch", problem)?;
        require(self.epochs != Some(0), "epochs", "must be 1 or more")?;
        let problem = "has no use beside `valid`; leave one out";
        require(self.holdout.is_none() || self.valid.is_none(), "holdout", problem)?;
        let problem = "conflicts with `links`; leave one out";
        require(self.topology.is_none() || self.links.is_none(), "topology", problem)?;
        let problem = "needs `outputs`; without them it is the default";
        require(!self.joint || !self.outputs.is_empty(), "joint", problem)?;
        require(self.share.is_none() || self.rule == Rule::Share, "share", "is only for the rule `share`")?;
        let teaches = self.rule != Rule::Auto;
        let extras = [
            ("l1", self.l1.is_some()),
            ("l2", self.l2.is_some()),
            ("holdout", self.holdout.is_some()),
            ("valid", self.valid.is_some()),
            ("batch", self.batch.is_some()),
            ("learning-rate", self.learning_rate.is_some() && self.rule == Rule::Share),
        ];
        for (name, is_given) in extras {
            require(!(teaches && is_given), name, "has no part in this rule; leave it out")?;
        }
        let has_phases = matches!(self.estimator, Estimator::Auto | Estimator::Exact | Estimator::Annealed);
        require(has_phases || !teaches, "estimator", "must be exact or annealed for this rule")?;
        let descends =
            matches!(self.estimator, Estimator::Exact | Estimator::Pseudolikelihood | Estimator::Flow);
        let (samples, problem) = (teaches || !descends, "is only for the sampling estimators; leave it out");
        require(samples || self.batch.is_none(), "batch", problem)?;
        require(samples || self.learning_rate.is_none(), "learning-rate", problem)
    }
}

/// What the values on a learning curve are. Higher is better for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// The mean log-likelihood of a row, exact or estimated.
    LogLikelihood,
    /// The mean over the rows of the sum of each unit's log-likelihood given the others.
    Pseudolikelihood,
}

/// One moment of a training run.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct CurvePoint {
    /// Seconds since the run began.
    pub seconds: f64,
    /// Passes over the rows so far.
    pub epochs: f64,
    /// The estimator at work.
    pub estimator: Estimator,
    /// The penalty in force.
    #[serde(flatten)]
    pub penalty: Penalty,
    /// What the two values are.
    pub measure: Measure,
    /// The value on the rows that are fitted, or on a sample of them.
    pub train: f64,
    /// The value on the held-out rows, if they were scored.
    pub held_out: Option<f64>,
}

/// A trained network, and how the training went.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Training {
    /// The best network.
    #[serde(skip)]
    pub network: Network,
    /// The estimator that gave it.
    pub estimator: Estimator,
    /// The penalty that gave it.
    #[serde(flatten)]
    pub penalty: Penalty,
    /// The mean log-likelihood of the held-out rows, or of the data if there are none. An estimate
    /// here is a quick one, and a run that is cut short may have none.
    pub log_likelihood: Option<f64>,
    /// Whether that is exact.
    pub exact: bool,
    /// The same figure for independent columns.
    pub independent: f64,
    /// How many rows were held out, or given to judge by.
    pub held_out_rows: usize,
    /// Whether the network was fitted to the held-out rows too, after they were scored.
    pub refitted: bool,
    /// Passes over the rows.
    pub epochs: f64,
    /// Why the run ended.
    pub stop: Stop,
    /// How long it took.
    pub seconds: f64,
    /// The seed that repeats it.
    pub seed: u64,
    /// The learning curve.
    pub curve: Vec<CurvePoint>,
    /// Each step of a teaching rule, and the state after the last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<TeachingStep>,
    /// Which links are real, if that was asked and the run was not stopped before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edges: Option<Edges>,
}

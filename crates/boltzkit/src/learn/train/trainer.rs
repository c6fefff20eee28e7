//! What the stages of a training run share: validation, the best model so far, the curve and the checkpoints.

use super::descent::Parameters;
use super::penalty::Penalty;
use super::statistics::DataStatistics;
use super::{CurvePoint, Estimator, Measure, TrainOptions, Training};
use crate::learn::engine::Halted;
use crate::learn::graph::{Graph, HIDDEN};
use crate::learn::likelihood::{Likelihood, independent};
use crate::learn::rows::Rows;
use crate::learn::sampled_sum::Sampling;
use crate::learn::shape::Architecture;
use crate::mcmc::WorkBudget;
use crate::run::{CYCLES_PER_SECOND, Checkpoints, ProgressMonitor, Run};
use crate::{Network, Result, Seed, Sense, Stop};

/// The most rows that a stage is judged by, and within those bounds, the most rows times links.
const JUDGED_ROWS: std::ops::RangeInclusive<usize> = 1000..=20_000;
const JUDGED_LINKS: usize = 400_000_000;

/// Rows to fit, and their statistics.
pub(super) type FittedRows<'a> = (&'a Rows, &'a DataStatistics);

/// Some parameters, and how they came about.
#[derive(Clone)]
pub(super) struct FittedModel {
    pub parameters: Vec<f64>,
    pub estimator: Estimator,
    pub penalty: Penalty,
}

pub(super) struct Trainer<'a> {
    pub graph: &'a Graph,
    pub fit: FittedRows<'a>,
    pub held: Option<&'a Rows>,
    pub options: &'a TrainOptions,
    pub run: &'a Run<'a>,
    pub halted: Halted<'a>,
    /// Where the first stage begins.
    pub start: Vec<f64>,
    pub best: FittedModel,
    /// The log-likelihood of `best`, if it has been judged, and whether that is exact.
    pub value: Option<(f64, bool)>,
    /// Whether `best` is the result of any stage.
    pub has_learned: bool,
    pub refitted: bool,
    pub epochs: f64,
    pub stop: Stop,
    shape: &'a Architecture,
    checkpoints: &'a Checkpoints<'a, Network>,
    monitor: ProgressMonitor<'a>,
    fraction: f64,
    /// A sample of the fitted rows, and from `first_held` on, the held-out ones.
    judged: Rows,
    first_held: usize,
    likelihood: Likelihood<'a>,
    /// The log-likelihood of independent variables, and of independent columns. They differ where bits are one-hot.
    independent: f64,
    independent_columns: f64,
    /// Whether the last candidate's gain over independent units could have been chance.
    is_doubtful: bool,
    curve: Vec<CurvePoint>,
    seeds: u64,
}

impl<'a> Trainer<'a> {
    pub fn new(
        shape: &'a Architecture,
        fit: FittedRows<'a>,
        held: Option<&'a Rows>,
        options: &'a TrainOptions,
        (run, checkpoints, halted): (&'a Run<'a>, &'a Checkpoints<'a, Network>, Halted<'a>),
    ) -> Result<Self> {
        let (graph, (rows, statistics)) = (&shape.graph, fit);
        let most = (JUDGED_LINKS / graph.parameters()).clamp(*JUDGED_ROWS.start(), *JUDGED_ROWS.end());
        let mut judged = rows.at_most(if held.is_some() { *JUDGED_ROWS.start() } else { most });
        let (first_held, held_sample) = (judged.len(), held.map(|held| held.at_most(most)));
        let compared = held_sample.as_ref().unwrap_or(&judged);
        let of_bits = || independent(graph, compared, |unit| statistics.means[unit]);
        let independent = match graph.layout {
            Some(_) => statistics.level_shares.log_likelihood(graph, compared),
            None => of_bits(),
        };
        let independent_columns = if shape.labels.legend.has_levels() { independent } else { of_bits() };
        held_sample.iter().for_each(|held| judged.extend_from(held, 0..held.len()));
        let given = options.start.as_ref().map(|start| shape.parameters(start)).transpose()?;
        let spread = 1.0 / (graph.sizes[0].max(graph.sizes[HIDDEN]) as f64).sqrt();
        // Weights too small to matter keep the hidden units' links in a network that learned nothing.
        let parameters = given.clone().unwrap_or_else(|| statistics.start(graph, 1e-7, run.seed));
        let has_weights = |given: &Vec<f64>| {
            graph.sizes[HIDDEN] == 0 || given[graph.weight_places()].iter().any(|w| w.abs() > 1e-6)
        };
        Ok(Self {
            graph,
            fit,
            held,
            options,
            run,
            halted,
            start: given.filter(has_weights).unwrap_or_else(|| statistics.start(graph, spread, run.seed)),
            best: FittedModel { parameters, estimator: options.estimator, penalty: Penalty::default() },
            value: (options.start.is_none() && statistics.learns_biases).then_some((independent, true)),
            has_learned: false,
            refitted: false,
            epochs: 0.0,
            stop: Stop::Schedule,
            shape,
            checkpoints,
            monitor: ProgressMonitor::new(run, Sense::Maximize),
            fraction: 0.0,
            likelihood: Likelihood::new(graph, &judged),
            judged,
            first_held,
            independent,
            independent_columns,
            is_doubtful: false,
            curve: Vec::new(),
            seeds: 0,
        })
    }

    pub fn next_seed(&mut self) -> Seed {
        self.seeds += 1;
        self.run.seed.child(self.seeds)
    }

    /// The penalty that the user gave, if any part of one.
    pub fn given_penalty(&self) -> Option<Penalty> {
        let TrainOptions { l1, l2, .. } = *self.options;
        l1.or(l2).map(|_| Penalty { l1: l1.unwrap_or(0.0), l2: l2.unwrap_or(0.0) })
    }

    /// Whether stages with falling penalties are to be compared.
    pub fn compares_stages(&self) -> bool {
        self.held.is_some() && self.options.epochs.is_none()
    }

    /// Notes that `share` of the remaining work is done, and has led to the `current` parameters.
    pub fn advance(&mut self, share: f64, current: Parameters) {
        let gained = share.min(1.0) * (1.0 - self.fraction);
        self.fraction += gained;
        self.monitor.advance(gained, self.value.map(|value| -value.0));
        self.checkpoint(current);
    }

    /// Where stages compete, a later one may be worse, so the best is saved once there is one.
    fn checkpoint(&self, current: Parameters) {
        self.checkpoints.offer(|| match self.compares_stages() && self.has_learned {
            true => self.shape.network(&self.best.parameters).ok(),
            false => self.shape.network(&current()).ok(),
        });
    }

    pub fn record(
        &mut self,
        (estimator, penalty): (Estimator, Penalty),
        measure: Measure,
        train: f64,
        held_out: Option<f64>,
    ) {
        let (seconds, epochs) = (self.run.seconds(), self.epochs);
        self.curve.push(CurvePoint { seconds, epochs, estimator, penalty, measure, train, held_out });
    }

    /// The log-likelihood that a candidate is judged by, and whether it is exact, from about `work` cycles.
    pub fn judge(&mut self, candidate: &FittedModel, work: f64) -> Option<(f64, bool)> {
        let work = work.min(self.run.seconds_left() / 3.0 * CYCLES_PER_SECOND);
        let seed = self.next_seed();
        // Judging can take minutes, and every part of it looks for a halt.
        let halted = || {
            self.checkpoint(&|| candidate.parameters.clone());
            (self.halted)()
        };
        let budget =
            WorkBudget { threads: self.run.threads, halted: &halted, ..WorkBudget::unwatched(work, seed) };
        let evaluation =
            self.likelihood.evaluate(&candidate.parameters, budget, 2.0 * work, Sampling::Quick).ok()?;
        let mean = |rows: std::ops::Range<usize>| {
            let total: f64 = rows.clone().map(|row| self.judged.weight(row)).sum();
            (total > 0.0)
                .then(|| rows.map(|row| self.judged.weight(row) * evaluation.rows[row]).sum::<f64>() / total)
        };
        let train = mean(0..self.first_held).filter(|train| train.is_finite())?;
        let held_out = mean(self.first_held..self.judged.len());
        self.is_doubtful = self.could_be_chance(&evaluation.rows);
        let shown = held_out.filter(|_| !self.refitted);
        self.record((candidate.estimator, candidate.penalty), Measure::LogLikelihood, train, shown);
        Some((held_out.unwrap_or(train), evaluation.is_exact))
    }

    /// Whether the held-out rows gain less than two standard errors over independent units. Among
    /// many stages judged on few rows, one would otherwise win by luck.
    fn could_be_chance(&self, values: &[f64]) -> bool {
        let (rows, statistics) = (&self.judged, self.fit.1);
        if self.held.is_none()
            || self.options.start.is_some()
            || !statistics.learns_biases
            || !rows.is_counted()
        {
            return false;
        }
        let logs: Vec<[f64; 2]> =
            statistics.means.iter().map(|&mean| [1.0 - mean, mean].map(libm::log)).collect();
        let (mut count, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for (row, value) in values.iter().enumerate().skip(self.first_held) {
            let own = |unit: usize| rows.get(row, unit).map(|on| logs[unit][usize::from(on)]);
            let independent = match self.graph.layout {
                Some(_) => statistics.level_shares.of_row(self.graph, rows, row),
                None => self.graph.modelled().filter_map(own).sum(),
            };
            let (gain, weight) = (value - independent, rows.weight(row));
            (count, sum, squares) = (count + weight, sum + weight * gain, squares + weight * gain * gain);
        }
        sum < 2.0 * (squares - sum * sum / count).max(0.0).sqrt()
    }

    /// Judges a candidate, keeps it if it is the best, and returns its log-likelihood.
    pub fn offer(&mut self, candidate: FittedModel, work: f64) -> Option<f64> {
        if self.value.is_none() && !self.has_learned {
            self.value = self.judge(&self.best.clone(), work);
        }
        let value = self.judge(&candidate, work);
        let wins = match (value, self.value) {
            // A run that is cut short in its first stage has nothing better to show. One that is a
            // single long stage keeps where it has come to, as its checkpoints did.
            (None, _) => {
                let is_first = !self.has_learned && self.options.start.is_none();
                let is_long = self.options.epochs.is_some() && self.checkpoints.have_begun();
                (is_first || is_long) && (self.halted)()
            }
            (Some(new), old) => !self.is_doubtful && old.is_none_or(|old| new.0 > old.0),
        };
        if wins {
            self.keep(candidate, value);
        } else if !self.has_learned {
            self.best.estimator = candidate.estimator;
        }
        value.map(|value| value.0)
    }

    pub fn keep(&mut self, candidate: FittedModel, value: Option<(f64, bool)>) {
        (self.best, self.value, self.has_learned) = (candidate, value, true);
    }

    /// Takes a candidate that was fitted to the held-out rows too, unless they find it clearly worse.
    pub fn offer_refitted(&mut self, candidate: FittedModel, work: f64) {
        self.refitted = true;
        let floor =
            self.value.map_or(f64::NEG_INFINITY, |(value, exact)| value - if exact { 1e-6 } else { 0.05 });
        self.refitted =
            self.judge(&candidate, work).is_some_and(|value| value.0 >= floor.max(self.independent));
        if self.refitted {
            self.keep(candidate, self.value);
        }
    }

    pub fn finish(self) -> Result<Training> {
        Ok(Training {
            network: self.shape.network(&self.best.parameters)?,
            estimator: self.best.estimator,
            penalty: self.best.penalty,
            log_likelihood: self.value.map(|value| value.0),
            exact: self.value.is_some_and(|value| value.1),
            independent: self.independent_columns,
            held_out_rows: self
                .held
                .map_or(0, |held| if held.is_counted() { held.total() as usize } else { held.len() }),
            refitted: self.refitted,
            epochs: self.epochs,
            stop: self.run.halted().unwrap_or(self.stop),
            seconds: self.run.seconds(),
            seed: self.run.seed.value(),
            curve: self.curve,
            steps: Vec::new(),
            edges: None,
        })
    }
}

//! The stages of a machine with classes: a [`Mixture`] on the fitted rows, and then on all.

use super::completed::CompletedRows;
use super::mixture::{KnownLevels, MOST_EPOCHS, Mixture};
use super::statistics::DataStatistics;
use super::trainer::{FittedModel, FittedRows, Trainer};
use super::{Estimator, Measure, Penalty};
use crate::Stop;
use crate::learn::graph::HIDDEN;
use crate::potts::Layout;

/// An epoch that adds less than this to the log-likelihood of a row is the last.
const LEAST_GAIN: f64 = 2e-3;
const JUDGING_WORK: f64 = 1e10;

impl Trainer<'_> {
    pub fn fit_classes(&mut self, layout: &Layout, whole: Option<FittedRows>) {
        let (graph, statistics) = (self.graph, self.fit.1);
        let known = |rows| KnownLevels::new(layout, &CompletedRows::new(graph, layout, rows, 1));
        let rows = known(self.fit.0);
        let mut mixture = match self.options.start {
            Some(_) => Mixture::of(graph, layout, &self.start),
            None => {
                Mixture::seeded((graph, layout), (&rows, statistics), graph.sizes[HIDDEN], self.next_seed())
            }
        };
        let candidate = self.improve(&mut mixture, rows, statistics);
        // The user asked for classes, so they are kept whatever they gain.
        let value = self.judge(&candidate, JUDGING_WORK);
        self.keep(candidate, value);
        if let Some((rows, statistics)) = whole.filter(|_| !(self.halted)()) {
            (self.best, self.refitted) = (self.improve(&mut mixture, known(rows), statistics), true);
        }
    }

    fn improve(
        &mut self,
        mixture: &mut Mixture,
        rows: KnownLevels,
        statistics: &DataStatistics,
    ) -> FittedModel {
        let (graph, method) = (self.graph, (Estimator::Exact, Penalty::default()));
        let (epochs, mut last) = (self.options.epochs.unwrap_or(MOST_EPOCHS), f64::NEG_INFINITY);
        for epoch in 1..=epochs {
            let Some(value) = mixture.improve(&rows, statistics, self.halted) else { break };
            self.epochs += 1.0;
            self.advance(1.0 / epochs as f64, &|| mixture.parameters(graph));
            if epoch.is_power_of_two() && !self.has_learned {
                self.record(method, Measure::LogLikelihood, value, None);
            }
            if self.options.epochs.is_none() && value - std::mem::replace(&mut last, value) < LEAST_GAIN {
                self.stop = Stop::Stalled;
                break;
            }
        }
        FittedModel { parameters: mixture.parameters(graph), estimator: method.0, penalty: method.1 }
    }
}

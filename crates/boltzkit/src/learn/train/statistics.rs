//! What every estimator takes from the data before it starts: where to begin, and how to scale.

use rand::RngExt;

use super::penalty::Penalty;
use crate::learn::engine::logit;
use crate::learn::graph::{Graph, HIDDEN, VISIBLE};
use crate::learn::rows::Rows;
use crate::{Seed, Values};

/// A target distribution is trusted as much as this many observations.
pub(in crate::learn) const EXACT_OBSERVATIONS: f64 = 10_000.0;

/// More hidden units than this begin mostly off. They learn as well, and their sweeps are quicker.
const MANY_HIDDEN: usize = 64;
const SPARSE_MEAN: f64 = 0.1;

pub(in crate::learn) struct DataStatistics {
    /// How often each slot is on; never 0 or 1, and a first guess for hidden units.
    pub means: Vec<f64>,
    /// What each slot is measured from. A bias that is held is held in these terms.
    pub centres: Vec<f64>,
    /// Half an observation of the other value for each unit that never changes, so that its bias is finite.
    pub priors: Vec<f64>,
    pub learns_biases: bool,
    /// The number of observations.
    pub observations: f64,
}

impl DataStatistics {
    /// With `held`, the thresholds of units that take those values are not learned.
    pub fn new(graph: &Graph, rows: &Rows, observations: f64, held: Option<Values>) -> Self {
        let (mut means, mut priors) = (vec![0.5; graph.slots()], vec![0.0; graph.slots()]);
        if held.is_none() && graph.sizes[HIDDEN] > MANY_HIDDEN {
            means[graph.layer(HIDDEN)].fill(SPARSE_MEAN);
        }
        let (tallies, rarest) = (rows.tallies(), 0.5 / (observations + 1.0));
        for (mean, [on, off]) in means.iter_mut().zip(&tallies).filter(|(_, [on, off])| on + off > 0.0) {
            *mean = (on / (on + off)).clamp(rarest, 1.0 - rarest);
        }
        for unit in graph.modelled().filter(|_| held.is_none()) {
            let [on, off] = tallies[unit]
                .map(|weight| f64::from(weight <= 1e-12 * (tallies[unit][0] + tallies[unit][1])));
            priors[unit] = (on - off) * rarest * (tallies[unit][0] + tallies[unit][1]) / rows.total();
        }
        let centres = match held {
            None => means.clone(),
            Some(values) => vec![if values == Values::Spin { 0.5 } else { 0.0 }; graph.slots()],
        };
        Self { means, centres, priors, learns_biases: held.is_none(), observations }
    }

    /// Independent units, but for random weights within ±`spread` that tell the hidden units apart.
    pub fn start(&self, graph: &Graph, spread: f64, seed: Seed) -> Vec<f64> {
        let (mut parameters, mut stream) = (vec![0.0; graph.parameters()], seed.stream());
        for unit in graph.layer(VISIBLE).chain(graph.layer(HIDDEN)).filter(|_| self.learns_biases) {
            parameters[unit] = logit(self.means[unit]);
        }
        for (i, j, place) in graph.weights().filter(|link| graph.layer(HIDDEN).contains(&link.1)) {
            parameters[place] = spread * stream.random_range(-1.0..1.0);
            parameters[i] -= parameters[place] * self.centres[j];
            parameters[j] -= parameters[place] * self.centres[i];
        }
        parameters
    }

    /// One over the loss's curvature in each centred parameter, if the units were independent.
    pub fn inverse_curvatures(&self, graph: &Graph, penalty: Penalty) -> Vec<f64> {
        let variance = |slot: usize| self.means[slot] * (1.0 - self.means[slot]) + 0.01;
        let weights = graph.weights().map(|(i, j, _)| variance(i) * variance(j) + penalty.l2);
        (0..graph.slots()).map(variance).chain(weights).map(f64::recip).collect()
    }
}

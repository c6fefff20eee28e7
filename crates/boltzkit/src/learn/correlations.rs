//! The means and covariances of the visible units, in data and in a model.

use std::ops::Range;

use rand::RngExt;

use super::engine::{Chain, Halted, Machine, Sampler};
use super::graph::{Clamps, Graph, Phase, VISIBLE};
use super::likelihood::melting;
use super::rows::Rows;
use super::shape::Shape;
use super::{Data, bits};
use crate::{Network, Result, Seed};

/// The first two moments of some visible units, each counted as 0 or 1.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Correlations {
    /// How often each unit is on.
    pub means: Vec<f64>,
    /// Each pair's covariance, over the rows in which both are known; variances on the diagonal.
    pub covariances: Vec<Vec<f64>>,
}

impl Correlations {
    /// Those of `data`.
    pub fn of_data(data: &Data) -> Self {
        Self::of_rows(&data.rows, 0..data.width())
    }

    /// Those of `samples` states drawn from `network`, with any inputs held as they are in `data`.
    pub fn of_model(network: &Network, data: &Data, samples: usize, seed: Seed) -> Result<Self> {
        let (shape, parameters) = Shape::of(network)?;
        data.check_usable(shape.graph.sizes[VISIBLE])?;
        Ok(Self::of_rows(
            &draw(&shape.graph, &parameters, &data.rows, samples, seed, &|| false),
            0..data.width(),
        ))
    }

    /// Pearson's correlation of two units; 0 if one of them never changes.
    pub fn pearson(&self, i: usize, j: usize) -> f64 {
        let scale = (self.covariances[i][i] * self.covariances[j][j]).sqrt();
        if scale > 0.0 { self.covariances[i][j] / scale } else { 0.0 }
    }

    pub(super) fn of_rows(rows: &Rows, units: Range<usize>) -> Self {
        let width = units.len();
        // For each pair, the weight of the rows with both on, with the first on and the second
        // known, and with both known.
        let mut sums = vec![[0.0; 3]; width * width];
        for first in (0..rows.len()).step_by(64) {
            let chunk = first..rows.len().min(first + 64);
            let (mut on, mut known) =
                (vec![0u64; rows.width], vec![u64::MAX >> (64 - chunk.len()); rows.width]);
            for row in chunk {
                bits::ones(rows.on(row)).for_each(|unit| on[unit] |= 1 << (row - first));
                bits::ones(rows.unknown(row)).for_each(|unit| known[unit] ^= 1 << (row - first));
            }
            let (on, known) = (&on[units.clone()], &known[units.clone()]);
            let weigh = |word: u64| match rows.is_weighted() {
                true => bits::ones_in(word).map(|row| rows.weight(first + row)).sum(),
                false => f64::from(word.count_ones()),
            };
            for (i, sums) in sums.chunks_exact_mut(width).enumerate() {
                let own = [weigh(on[i]), weigh(known[i])];
                for (j, sums) in sums.iter_mut().enumerate() {
                    let is_known = known[i] & !known[j] == 0;
                    sums[0] += if j <= i { weigh(on[i] & on[j]) } else { 0.0 };
                    sums[1] += if is_known { own[0] } else { weigh(on[i] & known[j]) };
                    sums[2] += if is_known { own[1] } else { weigh(known[i] & known[j]) };
                }
            }
        }
        let share =
            |i: usize, j: usize, kind: usize| sums[i * width + j][kind] / sums[i * width + j][2].max(1e-300);
        let covariance = |i: usize, j: usize| share(i.max(j), i.min(j), 0) - share(i, j, 1) * share(j, i, 1);
        Self {
            means: (0..width).map(|i| share(i, i, 0)).collect(),
            covariances: (0..width).map(|i| (0..width).map(|j| covariance(i, j)).collect()).collect(),
        }
    }

    /// The mean square of the differences from `other`, in means and in covariances, each over the
    /// variance that chance would give it in samples of these sizes.
    pub(super) fn mismatch(&self, other: &Self, sizes: [f64; 2]) -> f64 {
        let (width, noise) = (self.means.len(), 1.0 / sizes[0] + 1.0 / sizes[1]);
        let variance = |i: usize| (self.covariances[i][i] + other.covariances[i][i]) / 2.0 + noise;
        let term = |(i, j): (usize, usize)| match i == j {
            true => (self.means[i] - other.means[i]).powi(2) / variance(i),
            false => (self.covariances[i][j] - other.covariances[i][j]).powi(2) / (variance(i) * variance(j)),
        };
        let pairs = (0..width).flat_map(|i| (0..=i).map(move |j| (i, j)));
        pairs.map(term).sum::<f64>() / noise / (width * (width + 1) / 2) as f64
    }
}

/// Samples of the visible units, from chains that owe nothing to the rows but their inputs.
pub(super) fn draw(
    graph: &Graph,
    parameters: &[f64],
    rows: &Rows,
    count: usize,
    seed: Seed,
    halted: Halted,
) -> Rows {
    const COOLING: usize = 60;
    const SWEEPS_APART: usize = 3;
    let per_chain = if graph.is_conditional() { 1 } else { 20 };
    let rows = rows.at_most(2000);
    let machine: Machine = melting(graph, parameters, &Clamps::new(graph, &rows, Phase::Positive), seed);
    let (mut sampler, mut chain) = (Sampler::new(seed.child(0)), Chain::new(&machine));
    let (mut on, mut free, mut samples) = (graph.units.clone(), graph.units.clone(), Rows::new(rows.width));
    while samples.len() < count && !halted() {
        if samples.len() % per_chain == 0 {
            let mut left = sampler.stream.random::<f64>() * rows.total();
            let row = (0..rows.len()).find(|&row| {
                left -= rows.weight(row);
                left < 0.0
            });
            graph.clamp(&rows, row.unwrap_or(0), Phase::Negative, &mut on, &mut free);
            chain.hold(&on, &free);
            sampler.anneal(&machine, &mut chain, &free, COOLING);
        }
        (0..SWEEPS_APART).for_each(|_| sampler.sweep(&machine, &mut chain, &free, 1.0));
        samples.push(&chain.state, &[], 1.0);
    }
    samples
}

//! A Gaussian cloud of points that moves downhill, shrinks, and stretches along valleys.
//!
//! This is the covariance matrix adaptation evolution strategy of Hansen and Ostermeier, with a
//! Cholesky factor in place of an eigendecomposition. It works in shares of each variable's range.
//! A large cloud sees the trend under a rugged surface, as a hot walk does, in any orientation.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::path::Phase;
use super::scorer::{Place, Scorer, Step};
use crate::Stream;

/// A cloud whose energies differ by this share of their height above the best point cannot catch up.
const HOPELESS_SPREAD: f64 = 0.01;
const ROUNDING: f64 = 1e-13;
const SMALLEST_RADIUS: f64 = 1e-13;
/// The radius at which a cloud covers the whole box.
const LARGEST_RADIUS: f64 = 0.5;

pub(super) fn smallest_size(dimensions: usize) -> usize {
    4 + (3.0 * libm::log(dimensions as f64)) as usize
}

pub(super) fn add_scaled(sum: &mut [f64], factor: f64, term: &[f64]) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += factor * term);
}

/// The weights of the better half of a cloud, and the learning rates that suit them.
struct Rates {
    weights: Vec<f64>,
    /// The number of equal weights that would average as well.
    mass: f64,
    drift: f64,
    stride: f64,
    damping: f64,
    from_drift: f64,
    from_points: f64,
}

impl Rates {
    fn new(n: f64, size: usize) -> Self {
        let weight = |rank: usize| libm::log((size as f64 + 1.0) / (2 * rank) as f64);
        let total: f64 = (1..=size / 2).map(weight).sum();
        let weights: Vec<f64> = (1..=size / 2).map(|rank| weight(rank) / total).collect();
        let mass = 1.0 / weights.iter().map(|weight| weight * weight).sum::<f64>();
        let stride = (mass + 2.0) / (n + mass + 5.0);
        let from_drift = 2.0 / ((n + 1.3) * (n + 1.3) + mass);
        let from_points = 2.0 * (mass - 1.75 + 1.0 / mass) / ((n + 2.0) * (n + 2.0) + mass);
        Self {
            weights,
            mass,
            drift: (4.0 + mass / n) / (n + 4.0 + 2.0 * mass / n),
            stride,
            damping: 1.0 + stride + 2.0 * (((mass - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0),
            from_drift,
            from_points: from_points.min(1.0 - from_drift),
        }
    }
}

pub(super) struct Cloud {
    n: usize,
    rates: Rates,
    centre: Vec<f64>,
    radius: f64,
    /// The upper triangles, by rows, of the covariance C and of U, where C = UᵀU.
    covariance: Vec<f64>,
    factor: Vec<f64>,
    /// Fading sums of the centre's moves: as they were, and before U shaped them.
    drift: Vec<f64>,
    stride: Vec<f64>,
    /// One row for each point: standard normal numbers, and those times U.
    noise: Vec<f64>,
    offsets: Vec<f64>,
}

impl Cloud {
    /// A round cloud of `size` points about `centre`.
    pub fn new(centre: Vec<f64>, radius: f64, size: usize) -> Self {
        let n = centre.len();
        let identity: Vec<f64> = (0..n * n).map(|entry| f64::from(entry % (n + 1) == 0)).collect();
        Self {
            n,
            rates: Rates::new(n as f64, size),
            centre,
            radius,
            covariance: identity.clone(),
            factor: identity,
            drift: vec![0.0; n],
            stride: vec![0.0; n],
            noise: vec![0.0; size * n],
            offsets: vec![0.0; size * n],
        }
    }

    /// Runs until the cloud has settled, and returns the lowest place that it touched.
    pub fn settle(mut self, scorer: &mut Scorer, random: &mut Stream) -> Step<Place> {
        let (n, size, width) = (self.n, self.noise.len() / self.n, scorer.variables.len());
        let mut points = scorer.best.values.repeat(size);
        let (mut energies, mut order) = (vec![0.0; size], Vec::from_iter(0..size));
        let mut lowest = Place { values: scorer.best.values.clone(), energy: f64::INFINITY };
        // The shape changes slowly in many dimensions, where factoring it is dear.
        let factor_every = 1 + (0.2 / (self.rates.from_drift + self.rates.from_points) / n as f64) as usize;
        let patience = 50 + 30 * n / size;
        let (mut least_median, mut improved_at, mut settled) = (f64::INFINITY, 0, 0);
        for generation in 1.. {
            self.draw(random);
            for (point, offset) in points.chunks_mut(width).zip(self.offsets.chunks(n)) {
                for ((&index, centre), offset) in scorer.free.iter().zip(&self.centre).zip(offset) {
                    point[index] = scorer.variables[index].at(centre + self.radius * offset);
                }
            }
            scorer.energies(&points, &mut energies)?;
            order.sort_unstable_by(|&a, &b| energies[a].total_cmp(&energies[b]).then(a.cmp(&b)));
            let (leader, least) = (&points[order[0] * width..][..width], energies[order[0]]);
            let median = energies[order[size / 2]];
            scorer.note(Phase::Cloud, leader, least, 0.0, f64::NAN);
            if least < lowest.energy {
                lowest.values.copy_from_slice(leader);
                lowest.energy = least;
            }
            if median < least_median {
                (least_median, improved_at) = (median, generation);
            }
            let little = HOPELESS_SPREAD * (least - scorer.best_energy) + ROUNDING * least.abs();
            settled = if median - least <= little { settled + 1 } else { 0 };
            self.learn(&order);
            let has_shape = generation % factor_every != 0 || self.refactor();
            if !has_shape || settled >= 3 || generation - improved_at > patience {
                break;
            }
        }
        Ok(lowest)
    }

    fn draw(&mut self, random: &mut Stream) {
        self.noise.fill_with(|| random.sample(StandardNormal));
        self.offsets.fill(0.0);
        for (offset, noise) in self.offsets.chunks_mut(self.n).zip(self.noise.chunks(self.n)) {
            for (k, row) in self.factor.chunks(self.n).enumerate() {
                add_scaled(&mut offset[k..], noise[k], &row[k..]);
            }
        }
    }

    /// Moves toward the better points, which come first in `order`, and takes on their spread.
    fn learn(&mut self, order: &[usize]) {
        let (n, rates) = (self.n, &self.rates);
        let gain = |rate: f64| (rate * (2.0 - rate) * rates.mass).sqrt();
        let add_square = |covariance: &mut [f64], weight: f64, vector: &[f64]| {
            for (k, row) in covariance.chunks_mut(n).enumerate() {
                add_scaled(&mut row[k..], weight * vector[k], &vector[k..]);
            }
        };
        let ranked = || order.iter().zip(&rates.weights).map(|(&point, &weight)| (point * n, weight));
        self.stride.iter_mut().for_each(|part| *part *= 1.0 - rates.stride);
        for (row, weight) in ranked() {
            add_scaled(&mut self.stride, gain(rates.stride) * weight, &self.noise[row..]);
        }
        // Moves that are longer than chance would make them mean that the cloud is too small.
        let excess = (self.stride.iter().map(|part| part * part).sum::<f64>() / n as f64).sqrt()
            / (1.0 - 0.25 / n as f64);
        // While the radius is catching up, the drift would stretch the shape for the same reason.
        let drift_gain = if excess < 1.4 + 2.0 / (n + 1) as f64 { gain(rates.drift) } else { 0.0 };
        self.drift.iter_mut().for_each(|part| *part *= 1.0 - rates.drift);
        self.covariance.iter_mut().for_each(|entry| *entry *= 1.0 - rates.from_drift - rates.from_points);
        for (row, weight) in ranked() {
            let offset = &self.offsets[row..][..n];
            add_scaled(&mut self.centre, self.radius * weight, offset);
            add_scaled(&mut self.drift, drift_gain * weight, offset);
            add_square(&mut self.covariance, rates.from_points * weight, offset);
        }
        add_square(&mut self.covariance, rates.from_drift, &self.drift);
        self.radius *= libm::exp((rates.stride / rates.damping * (excess - 1.0)).min(1.0));
    }

    /// Factors the covariance. False if the cloud has become too flat or too small to go on.
    fn refactor(&mut self) -> bool {
        let n = self.n;
        self.factor.copy_from_slice(&self.covariance);
        for k in 0..n {
            let (row, below) = self.factor[k * n..].split_at_mut(n);
            if row[k] <= 0.0 || !row[k].is_finite() {
                return false;
            }
            let scale = 1.0 / row[k].sqrt();
            row[k..].iter_mut().for_each(|entry| *entry *= scale);
            for (j, lower) in (k + 1..).zip(below.chunks_mut(n)) {
                add_scaled(&mut lower[j..], -row[j], &row[j..]);
            }
        }
        let widest =
            self.covariance.iter().step_by(n + 1).fold(0.0, |widest, &entry| entry.max(widest)).sqrt();
        let mean = (self.covariance.iter().step_by(n + 1).sum::<f64>() / n as f64).sqrt();
        self.radius = self.radius.min(LARGEST_RADIUS / mean);
        self.radius * widest > SMALLEST_RADIUS
    }
}

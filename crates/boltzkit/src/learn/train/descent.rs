//! Minimises a smooth loss plus penalties: L-BFGS, kept to an orthant for L1 (Andrew and Gao, 2007).

use super::penalty::Penalty;
use super::statistics::DataStatistics;
use crate::learn::graph::Graph;
use crate::numeric::{Lbfgs, add_scaled, dot};

/// The steps that are remembered, unless they have more than so many numbers in all.
const REMEMBERED: usize = 12;
const HISTORY_NUMBERS: usize = 50_000_000;
const SUMS: usize = 8;

/// The steps only steer, so single precision will do, and is half as much to read.
pub(in crate::learn) type History = Lbfgs<f32, SUMS>;

/// Room for `most` steps of so many `parameters`, or for as many as fit.
pub(in crate::learn) fn history(parameters: usize, most: usize) -> History {
    History::new((HISTORY_NUMBERS / (2 * parameters)).clamp(3, most))
}

/// Works out some parameters, if they are wanted.
pub(in crate::learn) type Parameters<'a> = &'a dyn Fn() -> Vec<f64>;

/// A mean loss over some rows.
pub(in crate::learn) trait Loss {
    /// The loss. Its gradient is added to `gradient`, which holds zeros. `None` gives up.
    fn evaluate(&mut self, parameters: &[f64], gradient: &mut [f64]) -> Option<f64>;

    /// Draws the rows' unknown cells afresh from the machine, if the loss takes them as given. Says whether it did.
    fn redraw_unknown(&mut self, _parameters: &[f64]) -> bool {
        false
    }
}

/// A loss that fits each variable given all the others.
pub(in crate::learn) trait LocalFit: Loss {
    /// Roughly the cycles of one gradient.
    fn cost(&self) -> f64;

    /// The mean loss of a row, summed over its variables.
    fn value(&self, parameters: &[f64]) -> Option<f64>;
}

pub(in crate::learn) struct PenalizedDescent<'a> {
    pub graph: &'a Graph,
    pub statistics: &'a DataStatistics,
    pub penalty: Penalty,
    pub most_steps: usize,
    /// Stop when three steps in a row gain less than this.
    pub tolerance: f64,
}

/// A point in centred coordinates.
struct Iterate {
    place: Vec<f64>,
    /// The gradient of all but the L1 penalty.
    gradient: Vec<f64>,
    loss: f64,
    total: f64,
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| (a - b) as f32).collect()
}

impl PenalizedDescent<'_> {
    /// Improves `parameters`, and returns the loss with its penalties. `observe` gets each step's
    /// loss and parameters.
    pub fn minimize(
        &self,
        loss: &mut dyn Loss,
        parameters: &mut Vec<f64>,
        observe: &mut dyn FnMut(f64, Parameters),
    ) -> f64 {
        self.resume(&mut history(parameters.len(), REMEMBERED), loss, parameters, observe)
    }

    /// The same, with the curvature that earlier descents on a like loss have left in `history`.
    pub fn resume(
        &self,
        history: &mut History,
        loss: &mut dyn Loss,
        parameters: &mut Vec<f64>,
        observe: &mut dyn FnMut(f64, Parameters),
    ) -> f64 {
        let Some(mut point) = self.evaluate(loss, self.shifted(parameters, 1.0)) else {
            return f64::INFINITY;
        };
        let scales = self.statistics.inverse_curvatures(self.graph, self.penalty);
        let mut gains = [f64::INFINITY; 3];
        for step in 0..self.most_steps {
            let slope = self.slope(&point);
            let mut direction = quasi_newton(&slope, history, &scales);
            if self.penalty.l1 > 0.0 {
                // A weight at zero may leave it only downhill.
                for at in self.graph.weight_places() {
                    if point.place[at] == 0.0 && direction[at] * slope[at] >= 0.0 {
                        direction[at] = 0.0;
                    }
                }
            }
            let Some(next) = self.line_search(loss, &point, &slope, &direction, history.is_empty()) else {
                break;
            };
            history.push(difference(&next.place, &point.place), difference(&next.gradient, &point.gradient));
            gains[step % 3] = point.total - next.total;
            point = next;
            observe(point.loss, &|| self.shifted(&point.place, -1.0));
            if gains.iter().sum::<f64>() < self.tolerance || gains[step % 3] < self.tolerance / 30.0 {
                break;
            }
        }
        *parameters = self.shifted(&point.place, -1.0);
        point.total
    }

    /// Adds `sign` times the field that the centres put on each unit to its bias.
    fn shifted(&self, values: &[f64], sign: f64) -> Vec<f64> {
        let (mut shifted, centres) = (values.to_vec(), &self.statistics.centres);
        for (i, j, place) in self.graph.weights() {
            shifted[i] += sign * values[place] * centres[j];
            shifted[j] += sign * values[place] * centres[i];
        }
        shifted
    }

    fn evaluate(&self, loss: &mut dyn Loss, place: Vec<f64>) -> Option<Iterate> {
        let (DataStatistics { centres, priors, learns_biases, .. }, Penalty { l1, l2 }) =
            (self.statistics, self.penalty);
        let mut gradient = vec![0.0; place.len()];
        let loss = loss.evaluate(&self.shifted(&place, -1.0), &mut gradient)?;
        let mut total = loss - dot::<SUMS>(priors, &place[..priors.len()]);
        for (i, j, at) in self.graph.weights() {
            gradient[at] += l2 * place[at] - gradient[i] * centres[j] - gradient[j] * centres[i];
            total += l1 * place[at].abs() + l2 / 2.0 * place[at] * place[at];
        }
        let levels = self.graph.level_places();
        total += self.statistics.roughness(&place[levels.clone()], &mut gradient[levels]);
        for (slope, prior) in gradient.iter_mut().zip(priors) {
            *slope = if *learns_biases { *slope - prior } else { 0.0 };
        }
        Some(Iterate { place, gradient, loss, total })
    }

    /// The steepest slope, with the L1 penalty's kink at zero.
    fn slope(&self, point: &Iterate) -> Vec<f64> {
        let (mut slope, l1) = (point.gradient.clone(), self.penalty.l1);
        for (slope, &weight) in
            slope.iter_mut().zip(&point.place).take(self.graph.weight_places().end).skip(self.graph.slots())
        {
            *slope += if weight == 0.0 { -slope.clamp(-l1, l1) } else { l1.copysign(weight) };
        }
        slope
    }

    /// Backs off along `direction` until the total falls enough.
    fn line_search(
        &self,
        loss: &mut dyn Loss,
        from: &Iterate,
        slope: &[f64],
        direction: &[f64],
        is_first: bool,
    ) -> Option<Iterate> {
        let longest = direction.iter().fold(0.0, |longest: f64, part| longest.max(part.abs()));
        let mut length = (if is_first { 1.0 } else { 5.0 } / longest).min(1.0);
        for _ in 0..12 {
            let mut place = from.place.clone();
            add_scaled(&mut place, length, direction);
            if self.penalty.l1 > 0.0 {
                let weights = place
                    .iter_mut()
                    .zip(&from.place)
                    .take(self.graph.weight_places().end)
                    .skip(self.graph.slots());
                weights.filter(|(new, old)| **new * **old < 0.0).for_each(|(new, _)| *new = 0.0);
            }
            let promised = dot::<SUMS>(&difference(&place, &from.place), slope);
            // So small a gain would be lost in the rounding of the loss.
            if promised.is_nan() || promised.abs() < self.tolerance / 100.0 {
                return None;
            }
            let next = self.evaluate(loss, place)?;
            let change = next.total - from.total;
            if change < (1e-4 * promised).min(0.0) {
                return Some(next);
            }
            // The lowest point of the parabola through what is known.
            let lowest = -promised / (2.0 * (change - promised));
            length *= if lowest.is_nan() { 0.1 } else { lowest.clamp(0.1, 0.5) };
        }
        None
    }
}

/// The quasi-Newton direction, from a diagonal guess at the inverse curvature.
fn quasi_newton(slope: &[f64], history: &mut History, scales: &[f64]) -> Vec<f64> {
    let mut direction: Vec<f64> = slope.iter().map(|slope| -slope).collect();
    history.apply(&mut direction, |direction, newest| {
        let size = newest.map_or(1.0, |(change, curvature)| {
            let squares = change.iter().zip(scales).map(|(&part, scale)| f64::from(part).powi(2) * scale);
            curvature / squares.sum::<f64>()
        });
        direction.iter_mut().zip(scales).for_each(|(part, scale)| *part *= size * scale);
    });
    direction
}

//! Whether a constraint that a point misses by a little still holds there.
//!
//! Every tolerance is measured on the constraint itself, near the point, so neither its units nor
//! its size elsewhere in the box matter. A miss is forgiven in three cases:
//!
//! - moving the real variables by 1e-6 of their values changes the constraint by as much;
//! - it is no more than the rounding of the arithmetic;
//! - it is in the 12th significant digit of the terms, and far less than any integer's step makes.
//!
//! The last two never apply where the value and the limit are both whole.

use super::{Constraint, Objective, Variable};

/// The share of its value by which a real variable may be off.
const REAL_TOLERANCE: f64 = 1e-6;
/// A value near 0 counts as this share of 1, or of its range if that is less.
const LEAST_MAGNITUDE: f64 = 1e-3;
const ROUNDING: f64 = 2.0 * f64::EPSILON;
/// Covers a number that is written with 12 significant digits, such as 0.333333333333.
pub(super) const TWELVE_DIGITS: f64 = 2e-12;
/// The most that is forgiven, as a share of what an integer's step or a real's long step makes.
const INTEGER_STEP_SHARE: f64 = 1e-2;
const REAL_STEP_SHARE: f64 = 1e-9;
/// Up to here, a double holds every whole number.
const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
/// The points across the box at which the constraints' sizes are sampled.
const SAMPLES: usize = 9;
/// A miss above this share of the largest sample is not looked into, which saves most of the probes.
const PLAINLY_BROKEN: f64 = 1e-3;

pub(super) struct Tolerance<'a> {
    variables: &'a [Variable],
    constraints: Vec<Constraint>,
    /// Each constraint's typical distance from its limits, by which misses can be compared.
    pub scales: Vec<f64>,
    /// For each constraint, a miss that is certainly too large.
    ceilings: Vec<f64>,
}

/// Numbers from 0 to 1 that look random, and are the same in every run (a Weyl sequence).
fn scattered(draw: usize, index: usize) -> f64 {
    let (draw, index) = ((draw + 1) as f64, (index + 1) as f64);
    (index * (0.618_033_988_749_895 + draw * std::f64::consts::SQRT_2) + draw * std::f64::consts::E).fract()
}

/// `value` moved by `step`, or the other way if there is no room for twice that.
fn inward(variable: Variable, value: f64, step: f64) -> f64 {
    if (variable.low..=variable.high).contains(&(value + 2.0 * step)) { step } else { -step }
}

impl<'a> Tolerance<'a> {
    /// A tolerance whose scales are still to be [sampled](Self::sample).
    pub fn new(variables: &'a [Variable], constraints: Vec<Constraint>) -> Self {
        let (scales, ceilings) = (vec![1.0; constraints.len()], vec![f64::INFINITY; constraints.len()]);
        Self { variables, constraints, scales, ceilings }
    }

    /// The nearest point within the bounds to the one that `value` gives.
    fn point(&self, value: impl Fn(usize, Variable) -> f64) -> Vec<f64> {
        self.variables.iter().enumerate().map(|(index, &each)| each.nearest(value(index, each))).collect()
    }

    fn values_at<O: Objective + ?Sized>(
        &self,
        objective: &mut O,
        point: &[f64],
    ) -> Result<Vec<f64>, O::Error> {
        let mut values = vec![0.0; self.constraints.len()];
        objective.constrained_values(point, &mut values).map(|()| values)
    }

    /// Measures the constraints' sizes across the box. The function itself is not evaluated.
    pub fn sample<O: Objective + ?Sized>(&mut self, objective: &mut O) -> Result<(), O::Error> {
        let (mut samples, mut sizes) = (Vec::new(), vec![0.0; self.constraints.len()]);
        for draw in 0..if self.constraints.is_empty() { 0 } else { SAMPLES } {
            let point = self.point(|index, each| each.at(scattered(draw, index)));
            samples.push(self.values_at(objective, &point)?);
            let known = objective.term_sizes(&point).unwrap_or_default();
            sizes.iter_mut().zip(known).for_each(|(size, known)| *size = known.max(*size));
        }
        for (row, constraint) in self.constraints.iter().enumerate() {
            let distance = |value: f64| (value - constraint.low).abs().min((value - constraint.high).abs());
            let mut distances: Vec<f64> =
                samples.iter().map(|values| distance(values[row])).filter(|each| each.is_normal()).collect();
            distances.sort_by(f64::total_cmp);
            if let Some(most) = distances.last() {
                self.scales[row] = distances[distances.len() / 2];
                self.ceilings[row] = PLAINLY_BROKEN * most + REAL_TOLERANCE * sizes[row];
            }
        }
        Ok(())
    }

    /// Whether some constraint is broken by so much that [`judge`](Self::judge) need not be asked.
    pub fn is_plainly_broken(&self, values: &[f64]) -> bool {
        (0..values.len()).any(|row| self.constraints[row].miss(values[row]).abs() > self.ceilings[row])
    }

    /// Sets whether each constraint holds at `point`, where they have these `values`.
    pub fn judge<O: Objective + ?Sized>(
        &self,
        objective: &mut O,
        (point, values): (&[f64], &[f64]),
        holds: &mut [bool],
    ) -> Result<(), O::Error> {
        let miss = |row: usize| self.constraints[row].miss(values[row]).abs();
        let limit = |row: usize| values[row].clamp(self.constraints[row].low, self.constraints[row].high);
        holds.iter_mut().enumerate().for_each(|(row, holds)| *holds = miss(row) == 0.0);
        let mut doubtful: Vec<usize> =
            (0..values.len()).filter(|&row| !holds[row] && miss(row) <= self.ceilings[row]).collect();
        let mut forgive = |doubtful: &mut Vec<usize>, tolerance: &dyn Fn(usize) -> f64| {
            doubtful.retain(|&row| {
                holds[row] = miss(row) <= tolerance(row);
                !holds[row]
            });
        };
        let is_free =
            |is_integer| self.variables.iter().any(|v| v.is_integer == is_integer && v.width() > 0.0);
        // One direction could happen to run along a constraint's edge, so two are tried.
        for direction in 0..2 {
            if !doubtful.is_empty() && is_free(false) {
                let changes = self.real_changes(objective, (point, values), direction)?;
                forgive(&mut doubtful, &|row| changes[row]);
            }
        }
        let is_whole = |number: f64| number.fract() == 0.0 && number.abs() <= LARGEST_EXACT;
        doubtful.retain(|&row| !(is_whole(values[row]) && is_whole(limit(row))));
        if doubtful.is_empty() {
            return Ok(());
        }
        let known = objective.term_sizes(point);
        let size = |row: usize| match &known {
            Some(sizes) if limit(row).fract() == 0.0 => sizes[row],
            sizes => limit(row).abs() + sizes.as_ref().map_or(0.0, |sizes| sizes[row]),
        };
        forgive(&mut doubtful, &|row| ROUNDING * size(row));
        doubtful.retain(|&row| known.is_none() || miss(row) <= TWELVE_DIGITS * size(row));
        if !doubtful.is_empty() && (is_free(true) || !is_free(false)) {
            let steps = self.step_changes(objective, (point, values))?;
            forgive(&mut doubtful, &|row| {
                let (estimated_size, most) = steps[row];
                (TWELVE_DIGITS * (size(row) + if known.is_none() { estimated_size } else { 0.0 })).min(most)
            });
        }
        Ok(())
    }

    /// How much each constraint changes when all real variables move by up to their tolerance.
    /// It is the lesser of two such moves in a row, so that a jump is not taken for a slope.
    fn real_changes<O: Objective + ?Sized>(
        &self,
        objective: &mut O,
        (point, values): (&[f64], &[f64]),
        direction: usize,
    ) -> Result<Vec<f64>, O::Error> {
        let mut moved = |times: f64| {
            let moved = self.point(|index, variable| {
                let (value, width) = (point[index], variable.width());
                let magnitude = value.abs().max(LEAST_MAGNITUDE * width.min(1.0)).min(width);
                let swing = scattered(direction, index) - 0.5;
                let step = REAL_TOLERANCE * magnitude * (swing + 0.5f64.copysign(swing));
                value + if variable.is_integer { 0.0 } else { times * inward(variable, value, step) }
            });
            self.values_at(objective, &moved)
        };
        let (near, far) = (moved(1.0)?, moved(2.0)?);
        let change = |a: f64, b: f64| Some((a - b).abs()).filter(|change| change.is_finite()).unwrap_or(0.0);
        Ok((0..values.len())
            .map(|row| change(near[row], values[row]).min(change(far[row], near[row])))
            .collect())
    }

    /// Steps each variable alone. Gives the size of each constraint's terms in the integers, and the
    /// largest miss that is small beside every step.
    fn step_changes<O: Objective + ?Sized>(
        &self,
        objective: &mut O,
        (point, values): (&[f64], &[f64]),
    ) -> Result<Vec<(f64, f64)>, O::Error> {
        let (mut found, mut moved) = (vec![(0.0, f64::INFINITY); values.len()], point.to_vec());
        let mut sides = [values.to_vec(), values.to_vec()];
        for (index, variable) in self.variables.iter().enumerate().filter(|pair| pair.1.width() > 0.0) {
            let (step, share, weight) = match variable.is_integer {
                true => (1.0, INTEGER_STEP_SHARE, point[index].abs()),
                false => (variable.width() / 4.0, REAL_STEP_SHARE, 0.0),
            };
            for (side, step) in sides.iter_mut().zip([-step, step]) {
                moved[index] = variable.nearest(point[index] + step);
                match moved[index] == point[index] {
                    true => side.copy_from_slice(values),
                    false => objective.constrained_values(&moved, side)?,
                }
            }
            moved[index] = point[index];
            for (row, (size, most)) in found.iter_mut().enumerate() {
                let changes = sides.iter().map(|side| (side[row] - values[row]).abs());
                let change = changes.filter(|change| change.is_finite()).fold(0.0, f64::max);
                if change > 0.0 {
                    (*size, *most) = (*size + weight * change, most.min(share * change));
                }
            }
        }
        Ok(found)
    }
}

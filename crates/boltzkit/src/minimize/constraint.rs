//! Constraints on a function, and the weights by which the search pays for breaking them.

use crate::constrained::Slack;
use crate::{Error, Result, limits};

/// A constraint holds if its value is no further than this outside its limits.
const TOLERANCE: f64 = 1e-6;
const HEAVIEST: f64 = 1e100;

/// Limits on one of the values that [`Objective::constrained_values`](super::Objective::constrained_values) gives.
#[derive(Debug, Clone, PartialEq)]
pub struct Constraint {
    /// What results call it.
    pub name: String,
    /// The least value allowed, or −∞.
    pub low: f64,
    /// The greatest value allowed, or +∞.
    pub high: f64,
}

impl Constraint {
    /// How far `value` is above the limits, or below them if this is negative.
    pub(super) fn miss(&self, value: f64) -> f64 {
        value - value.clamp(self.low, self.high)
    }

    pub(super) fn slack(&self, value: f64) -> Slack {
        Slack::new(&self.name, value, (self.low, self.high), self.miss(value).abs() <= TOLERANCE)
    }
}

pub(super) fn check_count(count: usize) -> Result<()> {
    let most = limits::FUNCTION_CONSTRAINTS;
    if count > most {
        return Err(Error::TooLarge(format!("a function has at most {most} constraints")));
    }
    Ok(())
}

pub(super) fn check(constraints: &[Constraint]) -> Result<()> {
    check_count(constraints.len())?;
    let is_sound = |each: &&Constraint| {
        each.low <= each.high && each.low < f64::INFINITY && each.high > f64::NEG_INFINITY
    };
    constraints.iter().find(|each| !is_sound(each)).map_or(Ok(()), |Constraint { name, low, high }| {
        Err(Error::Model(format!(
            "constraint `{name}` allows no value from {low} to {high}; correct its limits"
        )))
    })
}

/// A smooth stand-in for a weight, which a descent can follow along the constraint's edge.
#[derive(Clone, Copy)]
pub(super) struct Spring {
    pub multiplier: f64,
    pub stiffness: f64,
}

impl Spring {
    /// The multiplier that balances the spring at `value`.
    pub fn force(self, constraint: &Constraint, value: f64) -> f64 {
        self.stiffness * constraint.miss(value + self.multiplier / self.stiffness)
    }
}

/// A search's constraints. With none, every sum here is 0.
pub(super) struct Rows {
    pub constraints: Vec<Constraint>,
    /// Their values at the last point, and at the best.
    pub values: Vec<f64>,
    pub at_best: Vec<f64>,
    /// The price of each unit by which one is broken.
    pub weights: Vec<f64>,
    /// These price the constraints during a refinement, and are empty otherwise.
    pub springs: Vec<Spring>,
}

impl Rows {
    pub fn new(constraints: Vec<Constraint>) -> Self {
        let (values, weights) = (vec![0.0; constraints.len()], vec![1.0; constraints.len()]);
        Self { constraints, at_best: values.clone(), values, weights, springs: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.constraints.is_empty()
    }

    fn misses<'a>(&'a self, values: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.constraints.iter().zip(values).map(|(constraint, &value)| constraint.miss(value).abs())
    }

    /// The sum of the misses that are past the tolerance.
    pub fn violation(&self, values: &[f64]) -> f64 {
        self.misses(values).filter(|&miss| miss > TOLERANCE).sum()
    }

    /// Misses within the tolerance are charged too, so that the search does not feed on it.
    pub fn charge(&self, values: &[f64]) -> f64 {
        self.misses(values).zip(&self.weights).map(|(miss, weight)| miss * weight).sum()
    }

    /// The springs' terms of the augmented Lagrangian at the last point.
    pub fn strain(&self) -> f64 {
        let each = self.springs.iter().zip(&self.constraints).zip(&self.values).map(
            |((spring, constraint), &value)| {
                let force = spring.force(constraint, value);
                (force - spring.multiplier) * (force + spring.multiplier) / (2.0 * spring.stiffness)
            },
        );
        each.sum()
    }

    /// Doubles the weights of the constraints that the last point breaks.
    pub fn raise_broken(&mut self) {
        for ((weight, constraint), &value) in self.weights.iter_mut().zip(&self.constraints).zip(&self.values)
        {
            if constraint.miss(value) != 0.0 {
                *weight = (2.0 * *weight).min(HEAVIEST);
            }
        }
    }

    pub fn slacks(&self) -> Vec<Slack> {
        self.constraints
            .iter()
            .zip(&self.at_best)
            .map(|(constraint, &value)| constraint.slack(value))
            .collect()
    }
}

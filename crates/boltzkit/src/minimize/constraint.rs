//! Constraints on a function, beyond its bounds.

use crate::constrained::Slack;
use crate::{Error, Result, limits};

/// Limits on one of the values that [`Objective::constrained_values`](super::Objective::constrained_values) gives.
#[derive(Debug, Clone, PartialEq)]
pub struct Constraint {
    /// What results call it.
    pub name: String,
    /// The least value allowed, or −∞.
    pub low: f64,
    /// The greatest value allowed, or +∞.
    pub high: f64,
    /// Whether the function must never be evaluated where this is broken, however slightly. An
    /// equality cannot be kept in this way.
    pub keep_feasible: bool,
}

impl Constraint {
    /// How far `value` is above the limits, or below them if this is negative.
    pub(super) fn miss(&self, value: f64) -> f64 {
        value - value.clamp(self.low, self.high)
    }
}

/// How a point stands with each constraint, given their values there and whether they hold.
pub(super) fn slacks(constraints: &[Constraint], values: &[f64], holds: &[bool]) -> Vec<Slack> {
    let slack = |(row, each): (usize, &Constraint)| {
        Slack::new(&each.name, values[row], (each.low, each.high), holds[row])
    };
    constraints.iter().enumerate().map(slack).collect()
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
    constraints.iter().find(|each| !is_sound(each)).map_or(
        Ok(()),
        |Constraint { name, low, high, .. }| {
            Err(Error::Model(format!(
                "constraint `{name}` allows no value from {low} to {high}; correct its limits"
            )))
        },
    )
}

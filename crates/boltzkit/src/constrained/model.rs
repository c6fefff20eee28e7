//! A constrained model, and the check of a point against it.

use std::ops::RangeInclusive;

use super::Expression;
use crate::{Error, Names, Result, Sense};

/// A row with a fractional coefficient may miss its limit by this share of that or of its largest term.
pub(super) const TOLERANCE: f64 = 1e-9;

/// Bounded integer variables, an objective and constraints. [`ModelBuilder`](super::ModelBuilder) makes one.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub(super) names: Names,
    pub(super) bounds: Vec<RangeInclusive<i64>>,
    pub(super) sense: Sense,
    pub(super) objective: Expression,
    pub(super) rows: Vec<Row>,
}

/// One constraint, `low ≤ expression ≤ high`.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// Its name.
    pub name: String,
    /// What is limited.
    pub expression: Expression,
    /// The least value allowed, or −∞.
    pub low: f64,
    /// The greatest value allowed, or +∞.
    pub high: f64,
    /// Whether every number in the expression is whole, so that the row is held exactly.
    pub(super) is_whole: bool,
}

/// How a point stands with one constraint.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Slack {
    /// The constraint's name.
    pub name: String,
    /// The value of its expression.
    pub value: f64,
    /// The least value allowed, if there is one.
    pub low: Option<f64>,
    /// The greatest value allowed, if there is one.
    pub high: Option<f64>,
    /// The distance to the nearer limit. It is negative if, and only if, the constraint is broken.
    pub slack: f64,
    /// Whether the constraint holds, within its tolerance.
    pub holds: bool,
}

/// A point, with its objective and feasibility computed afresh from the model.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Answer {
    /// The objective, in the model's own sign.
    pub objective: f64,
    /// The variables' values.
    pub values: Vec<i64>,
    /// Whether every constraint holds.
    pub feasible: bool,
    /// The broken rows' shortfalls, each as a share of the row's largest coefficient, summed.
    pub(super) violation: f64,
    pub(super) energy: f64,
}

impl Slack {
    pub(crate) fn new(name: &str, value: f64, (low, high): (f64, f64), holds: bool) -> Self {
        let slack = (value - low).min(high - value);
        let [low, high] = [low, high].map(|limit| Some(limit).filter(|limit| limit.is_finite()));
        Self {
            name: name.to_string(),
            value,
            low,
            high,
            slack: if holds { slack.max(0.0) + 0.0 } else { slack },
            holds,
        }
    }
}

impl Answer {
    /// Less is better: feasibility comes before the objective.
    pub(super) fn rank(&self) -> (f64, f64) {
        (self.violation, self.energy)
    }
}

impl Row {
    /// By how much `values`, which give it this `value`, break the row; or 0 if it holds.
    fn shortfall(&self, value: f64, values: &[i64]) -> f64 {
        let limit = value.clamp(self.low, self.high);
        let miss = (value - limit).abs();
        let size = || self.expression.terms(values).fold(limit.abs(), |size, term| size.max(term.abs()));
        if miss == 0.0 || (!self.is_whole && miss <= TOLERANCE * size()) { 0.0 } else { miss }
    }

    /// The smallest coefficient, or 1 if there is none.
    pub(super) fn smallest(&self) -> f64 {
        self.expression.coefficients().map(f64::abs).reduce(f64::min).unwrap_or(1.0)
    }

    /// The largest coefficient, or 1 if there is none.
    pub(super) fn unit(&self) -> f64 {
        self.expression.coefficients().map(f64::abs).reduce(f64::max).unwrap_or(1.0)
    }
}

impl Model {
    /// The variables' names.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The values that each variable may take, as given or as the constraints imply.
    pub fn bounds(&self) -> &[RangeInclusive<i64>] {
        &self.bounds
    }

    /// Whether the objective is minimised or maximised.
    pub fn sense(&self) -> Sense {
        self.sense
    }

    /// The same model with its objective minimised or maximised.
    pub fn with_sense(self, sense: Sense) -> Self {
        Self { sense, ..self }
    }

    /// The objective.
    pub fn objective(&self) -> &Expression {
        &self.objective
    }

    /// The constraints, in the order in which they were given.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The objective and the feasibility of a point. A value outside its bounds is refused.
    pub fn evaluate(&self, values: &[i64]) -> Result<Answer> {
        self.check(values).map(|()| self.answer(values.to_vec()))
    }

    /// How a point stands with each constraint.
    pub fn slacks(&self, values: &[i64]) -> Result<Vec<Slack>> {
        self.check(values)?;
        let slack = |row: &Row| {
            let value = row.expression.value(values);
            Slack::new(&row.name, value, (row.low, row.high), row.shortfall(value, values) == 0.0)
        };
        Ok(self.rows.iter().map(slack).collect())
    }

    /// This model with the variable at `index` held at `value`.
    pub fn clamped(mut self, index: usize, value: i64) -> Result<Self> {
        if index >= self.bounds.len() {
            return Err(Error::State(format!("index {index} is not below {}", self.bounds.len())));
        }
        self.check_value(index, value)?;
        self.bounds[index] = value..=value;
        Ok(self)
    }

    fn check(&self, values: &[i64]) -> Result<()> {
        let (given, needed) = (values.len(), self.bounds.len());
        if given != needed {
            return Err(Error::State(format!(
                "there are {given} values for {needed} variables; give one for each"
            )));
        }
        values.iter().enumerate().try_for_each(|(index, &value)| self.check_value(index, value))
    }

    fn check_value(&self, index: usize, value: i64) -> Result<()> {
        let bounds = &self.bounds[index];
        if bounds.contains(&value) {
            return Ok(());
        }
        let (name, low, high) = (self.names.get(index), bounds.start(), bounds.end());
        Err(Error::State(format!("`{name}` cannot be {value}; give a whole number from {low} to {high}")))
    }

    pub(super) fn answer(&self, values: Vec<i64>) -> Answer {
        let shortfalls = self
            .rows
            .iter()
            .map(|row| (row, row.shortfall(row.expression.value(&values), &values)))
            .filter(|pair| pair.1 > 0.0);
        let violation: f64 = shortfalls.map(|(row, miss)| (miss / row.unit()).max(f64::MIN_POSITIVE)).sum();
        let objective = self.objective.value(&values);
        Answer {
            objective,
            values,
            feasible: violation == 0.0,
            violation,
            energy: self.sense.apply(objective),
        }
    }

    /// The terms of the objective and of all rows, and one more for each row.
    pub(super) fn size(&self) -> usize {
        self.objective.len() + self.rows.iter().map(|row| row.expression.len() + 1).sum::<usize>()
    }
}

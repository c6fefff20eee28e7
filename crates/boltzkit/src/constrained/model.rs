//! A constrained model, and the check of a point against it.

use std::ops::RangeInclusive;

use super::{Expression, Row, Slack};
use crate::error::require;
use crate::sum::ExactSum;
use crate::{Error, Names, Result, Sense};

/// Bounded integer variables, an objective and constraints. [`ModelBuilder`](super::ModelBuilder) makes one.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub(super) names: Names,
    pub(super) bounds: Vec<RangeInclusive<i64>>,
    pub(super) sense: Sense,
    pub(super) objective: Expression,
    pub(super) rows: Vec<Row>,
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
    /// The broken rows' violations, each as a share of the row's largest coefficient, summed.
    pub(super) violation: f64,
    pub(super) energy: f64,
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
        Ok(self.rows.iter().map(|row| row.slack(values)).collect())
    }

    /// The bounds with these variables held, which are given by index and value.
    pub(super) fn clamped_bounds(&self, clamps: &[(usize, i64)]) -> Result<Vec<RangeInclusive<i64>>> {
        let mut bounds = self.bounds.clone();
        for &(index, value) in clamps {
            require(
                index < bounds.len(),
                "clamp",
                format_args!("index {index} is not below {}", bounds.len()),
            )?;
            self.check_value(index, value).or_else(|error| require(false, "clamp", error))?;
            let problem = format_args!("gives `{}` two values; keep one", self.names.get(index));
            require(bounds[index].contains(&value), "clamp", problem)?;
            bounds[index] = value..=value;
        }
        Ok(bounds)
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
        let broken = self.rows.iter().map(|row| (row, row.violation(&values))).filter(|pair| pair.1 > 0.0);
        let share = |(row, miss): (&Row, f64)| miss / row.expression.coefficient_range().1;
        let violation: f64 = broken.map(|pair| share(pair).max(f64::MIN_POSITIVE)).sum();
        let objective = self.objective.exact_value(&values).value();
        Answer {
            objective,
            values,
            feasible: violation == 0.0,
            violation,
            energy: self.sense.apply(objective),
        }
    }

    /// Whether `answer` beats `other`. Feasibility comes first, and objectives that round alike are
    /// told apart exactly.
    pub(crate) fn is_better(&self, answer: &Answer, other: &Answer) -> bool {
        if answer.violation != other.violation {
            return answer.violation < other.violation;
        }
        if (answer.energy - other.energy).abs() > 4.0 * f64::EPSILON * other.energy.abs() {
            return answer.energy < other.energy;
        }
        let mut difference = ExactSum::default();
        self.objective.add_terms_to(&mut difference, 1.0, &answer.values);
        self.objective.add_terms_to(&mut difference, -1.0, &other.values);
        self.sense.apply(difference.value()) < 0.0
    }

    /// The terms of the objective and of all rows, and one more for each row.
    pub(super) fn size(&self) -> usize {
        self.objective.len() + self.rows.iter().map(|row| row.expression.len() + 1).sum::<usize>()
    }
}

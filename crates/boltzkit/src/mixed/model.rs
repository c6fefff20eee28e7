//! A model with real variables, and the check of a point against it.

use super::tolerance::{self, RELATIVE, RowCheck};
use crate::constrained::{
    CheckedParts, Expression, ModelBuilder, Operation, Row, Slack, SoftRule, in_given_order,
};
use crate::search::{check_length, held_values};
use crate::{Error, Names, Result, Sense, limits};

/// A variable's bounds, both included. Either may be infinite.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Variable {
    /// The least value.
    pub low: f64,
    /// The greatest value.
    pub high: f64,
    /// Whether it takes only the whole numbers between them.
    pub is_integer: bool,
}

/// Real and integer variables, an objective and constraints.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub(super) names: Names,
    pub(super) variables: Vec<Variable>,
    pub(super) sense: Sense,
    pub(super) objective: Expression,
    pub(super) rows: Vec<Row>,
    /// A model that has any of these three is lowered before it is searched.
    pub(super) soft_rules: Vec<SoftRule>,
    pub(super) operations: Vec<Operation>,
    pub(super) spins: Vec<usize>,
    /// For each variable, a size beside which rounding errors in it are measured.
    pub(super) units: Vec<f64>,
}

/// A point, with its objective and feasibility computed afresh from the model.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Answer {
    /// The objective with the costs of the soft rules, in the model's own sign.
    pub objective: f64,
    /// The variables' values. Those of integers are exactly whole.
    pub values: Vec<f64>,
    /// Whether every constraint holds.
    pub feasible: bool,
    /// The broken rows' violations, each as a share of the row's largest coefficient, summed.
    pub(super) violation: f64,
}

impl Model {
    /// Checks what `builder` holds, and makes the model.
    pub fn new(builder: ModelBuilder) -> Result<Self> {
        let CheckedParts { names, bounds, is_real, spins, operations, sense, objective, rows, soft_rules } =
            builder.checked()?;
        let variable = |(&(low, high), &is_real): (&(f64, f64), &bool)| Variable {
            low: low + 0.0,
            high: high + 0.0,
            is_integer: !is_real,
        };
        let variables: Vec<_> = bounds.iter().zip(&is_real).map(variable).collect();
        let units = tolerance::units(&variables, &rows);
        Ok(Self { names, variables, sense, objective, rows, soft_rules, operations, spins, units })
    }

    /// A builder that holds this model, so that more can be added to it.
    pub fn to_builder(&self) -> ModelBuilder {
        let mut builder = ModelBuilder::default();
        for (index, (name, &Variable { low, high, is_integer })) in
            self.names.iter().zip(&self.variables).enumerate()
        {
            match is_integer {
                true if self.is_spin(index) => builder.spin(name),
                true => builder.integer(name, low, high),
                false => builder.real(name, low, high),
            };
        }
        self.operations.iter().for_each(|each| _ = builder.apply(each.operator, each.arguments.clone()));
        builder.objective(self.sense, self.objective.clone()).add_constraints(&self.rows, &self.soft_rules);
        builder
    }

    /// The variables' names.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The variables' bounds and types.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Whether a variable is a spin, which cannot be 0.
    pub fn is_spin(&self, index: usize) -> bool {
        self.spins.binary_search(&index).is_ok()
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

    /// The hard constraints, in the order in which they were given.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The soft rules, in the order in which they were given.
    pub fn soft_rules(&self) -> &[SoftRule] {
        &self.soft_rules
    }

    /// Whether it has no spins, no soft rules, no operations and no products of more than two variables.
    pub(super) fn is_plain(&self) -> bool {
        let mut expressions = self.rows.iter().map(|row| &row.expression).chain([&self.objective]);
        self.spins.is_empty()
            && self.soft_rules.is_empty()
            && expressions.all(Expression::is_at_most_quadratic)
    }

    /// The objective and the feasibility of a point. A value that its variable cannot take is refused,
    /// unless it misses by a millionth or less, as other solvers' do. It is then moved to the nearest.
    pub fn evaluate(&self, values: &[f64]) -> Result<Answer> {
        self.checked(values).map(|values| self.answer(values))
    }

    /// How a point stands with each constraint.
    pub fn slacks(&self, values: &[f64]) -> Result<Vec<Slack>> {
        let values = self.checked(values)?;
        let check = RowCheck::new(self, &values, |index| values[index]);
        let hard = self.rows.iter().map(|row| check.slack(row));
        Ok(in_given_order(hard, &self.soft_rules, |rule| rule.priced(check.slack(&rule.row))))
    }

    /// The variables with these held, which are given by index and value.
    pub(super) fn clamped_variables(&self, clamps: &[(usize, f64)]) -> Result<Vec<Variable>> {
        let held = held_values(&self.names, clamps, |index, value| self.checked_value(index, value))?;
        let narrowed = |(held, &all): (Option<f64>, &Variable)| {
            held.map_or(all, |at| Variable { low: at, high: at, ..all })
        };
        Ok(held.into_iter().zip(&self.variables).map(narrowed).collect())
    }

    fn checked(&self, values: &[f64]) -> Result<Vec<f64>> {
        check_length(values, &self.names)?;
        values.iter().enumerate().map(|(index, &value)| self.checked_value(index, value)).collect()
    }

    fn checked_value(&self, index: usize, value: f64) -> Result<f64> {
        let Variable { low, high, is_integer } = self.variables[index];
        let nearest = if is_integer { value.round() } else { value }.clamp(low, high) + 0.0;
        let (scale, largest, noun) = match is_integer {
            true => (1.0, limits::INTEGER, "whole number"),
            false => (nearest.abs().max(self.units[index]), limits::COEFFICIENT, "number"),
        };
        if nearest == 0.0 && self.is_spin(index) {
            return Err(Error::State(format!("`{}` cannot be {value}; give -1 or 1", self.names.get(index))));
        }
        if (value - nearest).abs() <= RELATIVE * scale && nearest.abs() <= largest {
            return Ok(nearest);
        }
        let name = self.names.get(index);
        Err(Error::State(format!("`{name}` cannot be {value}; give a {noun} from {low} to {high}")))
    }

    pub(super) fn has_reals(&self, expression: &Expression) -> bool {
        expression.variables().any(|index| !self.variables[index].is_integer)
    }

    /// The integers' values, with 0 for each real.
    pub(super) fn whole_values(&self, values: &[f64]) -> Vec<i64> {
        let whole =
            |(variable, &value): (&Variable, &f64)| if variable.is_integer { value as i64 } else { 0 };
        self.variables.iter().zip(values).map(whole).collect()
    }

    /// Scores a point that is within the bounds, and whole where it must be.
    pub(super) fn answer(&self, values: Vec<f64>) -> Answer {
        let (check, mut violation) = (RowCheck::new(self, &values, |index| values[index]), 0.0);
        for row in &self.rows {
            let miss = check.violation(row);
            if miss > 0.0 {
                violation += (miss / row.expression.coefficient_range().1).max(f64::MIN_POSITIVE);
            }
        }
        let mut objective = check.value(&self.objective);
        for SoftRule { row, weight, .. } in &self.soft_rules {
            weight.add_cost(&mut objective, self.sense.apply(1.0), check.violation(row));
        }
        let objective = objective.value() + 0.0;
        Answer { objective, values, feasible: violation == 0.0, violation }
    }
}

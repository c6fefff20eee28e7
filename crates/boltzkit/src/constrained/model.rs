//! A constrained model, and the check of a point against it.

use std::ops::RangeInclusive;

use super::point::ExactValue;
use super::soft::in_given_order;
use super::{Expression, Operation, Point, Row, Slack, SoftRule};
use crate::search::{check_length, held_values};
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
    pub(super) soft_rules: Vec<SoftRule>,
    pub(super) operations: Vec<Operation>,
    /// The variables that are −1 or 1, in order.
    pub(super) spins: Vec<usize>,
}

/// A point, with its objective and feasibility computed afresh from the model.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Answer {
    /// The objective with the costs of the soft rules, in the model's own sign.
    pub objective: f64,
    /// The variables' values.
    pub values: Vec<i64>,
    /// Whether every hard constraint holds.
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

    /// The objective, without the soft rules.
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

    /// The operations that its expressions refer to.
    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }

    /// Whether it has no spins, no soft rules, no operations and no products of more than two variables.
    pub(super) fn is_plain(&self) -> bool {
        self.spins.is_empty()
            && self.soft_rules.is_empty()
            && self.objective.is_at_most_quadratic()
            && self.rows.iter().all(|row| row.expression.is_at_most_quadratic())
    }

    /// The expressions of the rows, of the soft rules and of the operations' arguments.
    pub(super) fn other_expressions(&self) -> impl Iterator<Item = &Expression> {
        let rows = self.rows.iter().chain(self.soft_rules.iter().map(|rule| &rule.row));
        rows.map(|row| &row.expression).chain(self.operations.iter().flat_map(|each| &each.arguments))
    }

    pub(super) fn float_bounds(&self) -> Vec<(f64, f64)> {
        self.bounds.iter().map(|range| (*range.start() as f64, *range.end() as f64)).collect()
    }

    pub(super) fn point<'a>(&self, values: &'a [i64]) -> Point<impl Fn(usize) -> f64 + use<'a>> {
        Point::new(&self.operations, |index| values[index] as f64)
    }

    /// The objective and the feasibility of a point. A value outside its bounds is refused.
    pub fn evaluate(&self, values: &[i64]) -> Result<Answer> {
        self.check(values).map(|()| self.answer(values.to_vec()))
    }

    /// How a point stands with each constraint, hard or soft, in the order in which they were given.
    pub fn slacks(&self, values: &[i64]) -> Result<Vec<Slack>> {
        self.check(values)?;
        let point = self.point(values);
        let hard = self.rows.iter().map(|row| row.slack(values, &point));
        Ok(in_given_order(hard, &self.soft_rules, |rule| rule.priced(rule.row.slack(values, &point))))
    }

    /// The bounds with these variables held, which are given by index and value.
    pub(super) fn clamped_bounds(&self, clamps: &[(usize, i64)]) -> Result<Vec<RangeInclusive<i64>>> {
        let held =
            held_values(&self.names, clamps, |index, value| self.check_value(index, value).map(|()| value))?;
        Ok(held
            .into_iter()
            .zip(&self.bounds)
            .map(|(held, all)| held.map_or(all.clone(), |at| at..=at))
            .collect())
    }

    fn check(&self, values: &[i64]) -> Result<()> {
        check_length(values, &self.names)?;
        values.iter().enumerate().try_for_each(|(index, &value)| self.check_value(index, value))
    }

    fn check_value(&self, index: usize, value: i64) -> Result<()> {
        let bounds = &self.bounds[index];
        if bounds.contains(&value) && !(value == 0 && self.is_spin(index)) {
            return Ok(());
        }
        let wanted = match self.is_spin(index) {
            true => "-1 or 1".into(),
            false => format!("a whole number from {} to {}", bounds.start(), bounds.end()),
        };
        Err(Error::State(format!("`{}` cannot be {value}; give {wanted}", self.names.get(index))))
    }

    pub(super) fn answer(&self, values: Vec<i64>) -> Answer {
        let point = self.point(&values);
        let misses = self.rows.iter().map(|row| (row, row.violation_at(&values, &point)));
        let broken = misses.filter(|pair| pair.1 > 0.0);
        let share = |(row, miss): (&Row, f64)| miss / row.expression.coefficient_range().1;
        let violation: f64 = broken.map(|pair| share(pair).max(f64::MIN_POSITIVE)).sum();
        let objective = self.exact_objective(&values, &point).value();
        drop(point);
        Answer {
            objective,
            values,
            feasible: violation == 0.0,
            violation,
            energy: self.sense.apply(objective),
        }
    }

    /// The objective with the costs of the soft rules. `point` has the same `values`.
    pub(super) fn exact_objective(&self, values: &[i64], point: &Point<impl Fn(usize) -> f64>) -> ExactSum {
        let mut total = match self.objective.is_at_most_quadratic() {
            true => self.objective.exact_value(values),
            false => point.exact(&self.objective).sum,
        };
        for rule in &self.soft_rules {
            let miss = rule.row.violation_at(values, point);
            if miss > 0.0 {
                rule.weight.add_cost(&mut total, self.sense.apply(1.0), miss);
            }
        }
        total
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
        let [ours, theirs] = [answer, other].map(|Answer { values, .. }| ExactValue {
            sum: self.exact_objective(values, &self.point(values)),
            doubt: 0.0,
        });
        self.sense.apply(ours.minus(&theirs)) < 0.0
    }

    /// The terms of the objective and of all other expressions, and one more for each of those.
    pub(super) fn size(&self) -> usize {
        self.objective.len() + self.other_expressions().map(|each| each.len() + 1).sum::<usize>()
    }
}

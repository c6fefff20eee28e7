//! Constrained models, with or without real variables, whose answers are points that may break rows.

use std::borrow::Cow;

use boltzkit::constrained::{self, Expression, Row, Slack, SoftRule};
use boltzkit::mixed::{self, Variable};
use boltzkit::{Names, Sense};
use boltzkit_io::Source;
use serde::Serialize;
use serde_json::Value;

use super::{Describe, Kind, goal, not_zero, sliced};
use crate::words::{Number, count};

/// A model in one line, given the counts of its kinds of variable.
fn in_words(
    objective: &Expression,
    variables: impl IntoIterator<Item = String>,
    (rows, soft_rules): (&[Row], &[SoftRule]),
    sense: Sense,
) -> String {
    let degree = match objective {
        _ if objective.is_linear() => "Linear",
        _ if objective.is_at_most_quadratic() => "Quadratic",
        _ => "Nonlinear",
    };
    let soft = (!soft_rules.is_empty()).then(|| count(soft_rules.len(), "soft rule"));
    let counts: Vec<_> = variables.into_iter().chain([count(rows.len(), "constraint")]).chain(soft).collect();
    format!("{degree} objective, {}, {}", counts.join(", "), goal(sense))
}

/// What differs between a model of integers and one with reals.
trait Variables {
    type Value;

    /// The count of each kind of variable, in words.
    fn counts(&self) -> Vec<String>;

    fn read(&self, file: Source) -> boltzkit_io::Result<Vec<Self::Value>>;

    /// The values for JSON, in which those of integers have no decimals.
    fn typed<'a>(&'a self, values: &'a [Self::Value]) -> impl Serialize;

    fn shown(value: Self::Value) -> impl std::fmt::Display;
}

impl Variables for constrained::Model {
    type Value = i64;

    fn counts(&self) -> Vec<String> {
        let spins = (0..self.bounds().len()).filter(|&index| self.is_spin(index)).count();
        let others = self.bounds().iter().filter(|bounds| *bounds.start() < 0 || *bounds.end() > 1).count();
        let counts = [
            Some(count(self.bounds().len() - others, "binary variable")),
            (spins > 0).then(|| count(spins, "spin")),
            Some(count(others - spins, "integer")),
        ];
        counts.into_iter().flatten().collect()
    }

    fn read(&self, file: Source) -> boltzkit_io::Result<Vec<i64>> {
        boltzkit_io::read_integers(file, self.names())
    }

    fn typed<'a>(&'a self, values: &'a [i64]) -> impl Serialize {
        values
    }

    fn shown(value: i64) -> impl std::fmt::Display {
        value
    }
}

impl Variables for mixed::Model {
    type Value = f64;

    fn counts(&self) -> Vec<String> {
        let integers = || self.variables().iter().filter(|variable| variable.is_integer);
        let binaries = integers().filter(|variable| variable.low >= 0.0 && variable.high <= 1.0).count();
        vec![
            count(self.variables().len() - integers().count(), "real variable"),
            count(binaries, "binary variable"),
            count(integers().count() - binaries, "integer"),
        ]
    }

    fn read(&self, file: Source) -> boltzkit_io::Result<Vec<f64>> {
        boltzkit_io::read_point(file, self.names())
    }

    fn typed<'a>(&'a self, values: &'a [f64]) -> impl Serialize {
        let number = |(variable, &value): (&Variable, &f64)| match variable.is_integer {
            true => Value::from(value as i64),
            false => Value::from(value),
        };
        self.variables().iter().zip(values).map(number).collect::<Vec<_>>()
    }

    fn shown(value: f64) -> impl std::fmt::Display {
        Number(value)
    }
}

macro_rules! kind_with_rows {
    ($module:ident, $value:ty) => {
        impl Describe for $module::Model {
            const TITLE: &str = "The best feasible point found";
            const TRACED: &str = "that of the first chain, feasible or not";

            fn describe(&self, sense: Sense) -> String {
                in_words(self.objective(), self.counts(), (self.rows(), self.soft_rules()), sense)
            }

            /// Only the variables that are not 0 are shown.
            fn show(&self, answer: &$module::Answer, most: usize) -> Option<String> {
                let shown = |&value: &$value| (value != <$value>::default()).then(|| Self::shown(value));
                Some(not_zero(self.names(), answer.values.iter().map(shown), most))
            }

            fn slacks_of(&self, answer: &$module::Answer, _: Option<&()>) -> Vec<Slack> {
                self.slacks(&answer.values).unwrap_or_default()
            }
        }

        impl Kind for $module::Model {
            const NOUN: &str = "a constrained model";

            fn variable_names(&self) -> Cow<'_, Names> {
                Cow::Borrowed(self.names())
            }

            fn with_objective_sense(self, sense: Sense) -> Option<Self> {
                Some(self.with_sense(sense))
            }

            fn read_state(&self, file: Source) -> boltzkit_io::Result<Vec<$value>> {
                self.read(file)
            }

            fn shown_values(&self, answer: &$module::Answer) -> usize {
                answer.values.iter().filter(|&&value| value != <$value>::default()).count()
            }

            fn listed<'a>(&'a self, values: &'a Vec<$value>) -> impl Serialize {
                self.typed(values)
            }

            fn file(&self, _: &str, answers: &[(f64, &Vec<$value>)]) -> Vec<u8> {
                boltzkit_io::points_csv(self.names(), &sliced(answers))
            }
        }
    };
}

kind_with_rows!(constrained, i64);
kind_with_rows!(mixed, f64);

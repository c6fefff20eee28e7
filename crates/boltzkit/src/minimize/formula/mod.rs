//! A formula as text, compiled once to straight-line instructions.

mod comparison;
mod declare;
mod error;
mod expand;
mod graph;
mod lexer;
mod operation;
mod parser;
mod tape;

pub use declare::Declarations;

use super::tolerance::Tolerance;
use super::{Constraint, Objective, Variable};
use crate::constrained::Slack;
use crate::{Error, Names, Result, limits};
use comparison::Comparison;
use error::Parsed;
use expand::Expander;
use tape::Tape;

/// What calling a constraint's side costs, beside its instructions.
const CYCLES_PER_SIDE: u64 = 60;

/// A compiled formula with its variables.
///
/// ```
/// use boltzkit::minimize::{Declarations, Formula};
///
/// let variables = Declarations::default().real("x[1..3]=-5..5").integer("k=1..9");
/// let formula = Formula::compile("c = [3, 1, 4]; k + sum(i=1..3, (x[i] - c[i])^2)", &variables)?;
/// assert_eq!(formula.names().get(2), "x[3]");
/// assert_eq!(formula.value(&[0.0, 0.0, 0.0, 2.0])?, 28.0);
/// # Ok::<(), boltzkit::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Formula {
    text: String,
    names: Names,
    variables: Vec<Variable>,
    tape: Tape,
    comparisons: Vec<Comparison>,
    /// Whether it has integers and large numbers, as in a big-M term or a penalty of 1e20. Its sums
    /// are then compensated, so that the small terms still count.
    is_compensated: bool,
}

impl Formula {
    /// Compiles `text`. The message for a mistake shows its line, with a caret under its place.
    pub fn compile(text: &str, declarations: &Declarations) -> Result<Self> {
        Self::compile_subject_to(text, &[""; 0], declarations)
    }

    /// Compiles `text` with constraints such as `x^2 + y <= 3`, `x == 2*y` or `1 <= x + y <= 2`.
    /// They may use the formula's definitions.
    ///
    /// ```
    /// use boltzkit::minimize::{Declarations, Formula, minimize_formula};
    ///
    /// let variables = Declarations::default().real("x=-5..5").real("y=-5..5");
    /// let formula = Formula::compile_subject_to("x^2 + y^2", &["x + y >= 1"], &variables)?;
    /// let best = minimize_formula(&formula, &Default::default(), &Default::default())?.best;
    /// assert!(best.feasible && (best.objective - 0.5).abs() < 1e-9);
    /// # Ok::<(), boltzkit::Error>(())
    /// ```
    pub fn compile_subject_to(
        text: &str,
        constraints: &[impl AsRef<str>],
        declarations: &Declarations,
    ) -> Result<Self> {
        if text.len() + constraints.iter().map(|each| each.as_ref().len()).sum::<usize>()
            > limits::FORMULA_BYTES
        {
            return Err(Error::TooLarge(format!("a formula has at most {} bytes", limits::FORMULA_BYTES)));
        }
        let (names, variables) = declarations.resolve()?;
        let refusal =
            |mistake: error::FormulaError| Error::Model(format!("in the formula, {}", mistake.show(text)));
        let program = parser::program(text).map_err(refusal)?;
        let (tape, mut comparisons) = (compile(&program, &names).map_err(refusal)?, Vec::new());
        let mut terms = 0;
        for (text, number) in constraints.iter().map(AsRef::as_ref).zip(1..) {
            let refusal = |mistake: error::FormulaError| {
                Error::Model(format!("in constraint {number}, {}", mistake.show(text)))
            };
            comparisons.extend(
                comparison::compile(text, &names, &program.definitions, &mut terms).map_err(refusal)?,
            );
            super::constraint::check_count(comparisons.len())?;
        }
        let mut tapes = comparisons.iter().flat_map(Comparison::tapes).chain([&tape]);
        let is_compensated =
            variables.iter().any(|each| each.is_integer) && tapes.any(Tape::has_large_constant);
        drop(tapes);
        Ok(Self { text: text.into(), names, variables, tape, comparisons, is_compensated })
    }

    /// The text that was compiled.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The names of the variables: the real ones as they were declared, and then the integers.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// Their bounds, in the same order.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The value at one point, which may be outside the bounds. For many, use [`objective`](Self::objective).
    pub fn value(&self, point: &[f64]) -> Result<f64> {
        self.objective().value(point)
    }

    /// How a point stands with each constraint.
    pub fn slacks(&self, point: &[f64]) -> Result<Vec<Slack>> {
        let (mut objective, count) = (self.objective(), self.comparisons.len());
        let (constraints, mut values, mut holds) =
            (objective.constraints(), vec![0.0; count], vec![true; count]);
        objective.constrained_values(point, &mut values)?;
        let mut tolerance = Tolerance::new(&self.variables, constraints.clone());
        tolerance.sample(&mut objective)?;
        tolerance.judge(&mut objective, (point, &values), &mut holds)?;
        Ok(super::constraint::slacks(&constraints, &values, &holds))
    }

    /// The formula as a function to call many times. It redoes only what the last move changed.
    pub fn objective(&self) -> impl Objective<Error = Error> + '_ {
        let slots =
            |each: &Comparison| [each.side.slots(), each.subtracted.as_ref().map_or(Vec::new(), Tape::slots)];
        Evaluator {
            formula: self,
            slots: self.tape.slots(),
            side_slots: self.comparisons.iter().map(slots).collect(),
        }
    }
}

fn compile(program: &parser::Program, names: &Names) -> Parsed<Tape> {
    let mut expander = Expander::new(names);
    program.definitions.iter().try_for_each(|definition| expander.define(definition))?;
    let result = expander.value(&program.result)?;
    Ok(expander.graph.finish(result))
}

struct Evaluator<'a> {
    formula: &'a Formula,
    slots: Vec<f64>,
    side_slots: Vec<[Vec<f64>; 2]>,
}

impl Objective for Evaluator<'_> {
    type Error = Error;

    fn value(&mut self, point: &[f64]) -> Result<f64> {
        super::variable::check_length(point, &self.formula.variables)?;
        Ok(match self.formula.is_compensated {
            true => self.formula.tape.evaluate_compensated(point).0,
            false => self.formula.tape.evaluate(point, &mut self.slots),
        })
    }

    fn remainder(&mut self, point: &[f64]) -> f64 {
        let is_known = self.formula.is_compensated && point.len() == self.formula.variables.len();
        if is_known { self.formula.tape.evaluate_compensated(point).1 } else { 0.0 }
    }

    fn constraints(&self) -> Vec<Constraint> {
        self.formula.comparisons.iter().map(|each| each.constraint.clone()).collect()
    }

    fn constrained_values(&mut self, point: &[f64], values: &mut [f64]) -> Result<()> {
        super::variable::check_length(point, &self.formula.variables)?;
        for ((each, [left, right]), value) in
            self.formula.comparisons.iter().zip(&mut self.side_slots).zip(values)
        {
            if self.formula.is_compensated {
                *value = each.compensated_value(point);
                continue;
            }
            let subtracted = each.subtracted.as_ref().map_or(0.0, |tape| tape.evaluate(point, right));
            *value = each.side.evaluate(point, left) - subtracted;
        }
        Ok(())
    }

    fn term_sizes(&mut self, point: &[f64]) -> Option<Vec<f64>> {
        super::variable::check_length(point, &self.formula.variables).ok()?;
        let size = |(each, [left, right]): (&Comparison, &mut [Vec<f64>; 2])| {
            each.side.term_size(point, left)
                + each.subtracted.as_ref().map_or(0.0, |tape| tape.term_size(point, right))
        };
        Some(self.formula.comparisons.iter().zip(&mut self.side_slots).map(size).collect())
    }

    fn cycles(&self) -> Option<u64> {
        let sides = self.formula.comparisons.iter().flat_map(Comparison::tapes);
        Some(self.formula.tape.cycles() + sides.map(|tape| tape.cycles() + CYCLES_PER_SIDE).sum::<u64>())
    }
}

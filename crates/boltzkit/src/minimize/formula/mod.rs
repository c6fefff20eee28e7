//! A formula as text, compiled once to straight-line instructions.

mod columns;
mod comparison;
mod declare;
mod error;
mod expand;
mod fit;
mod graph;
mod lexer;
mod lists;
mod operation;
mod parser;
mod row_fold;
mod row_graph;
mod squares;
mod tape;

pub use columns::Columns;
pub use declare::Declarations;
pub use fit::{Fit, FittedCurve};

use super::tolerance::Tolerance;
use super::{Constraint, Objective, Variable};
use crate::constrained::Slack;
use crate::{Error, Names, Result, Sense, limits};
use comparison::Comparison;
use error::Parsed;
use expand::{Expander, Scope};
use squares::SumOfSquares;
use tape::{Tape, Workspace};

/// What calling a constraint's side costs, beside its instructions.
const CYCLES_PER_SIDE: u64 = 60;
/// A sum over this many rows of data is evaluated in vectors.
const FEWEST_ROWS: usize = 2;
/// Where integers need the rounding of each operation followed, a sum is written out unless it has this many.
const FEWEST_EXACT_ROWS: usize = 20_000;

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
    squares: Option<SumOfSquares>,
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
        Self::compile_with_data(text, constraints, declarations, &Columns::default())
    }

    /// Like [`compile_subject_to`](Self::compile_subject_to), with each of `columns` as a list.
    pub fn compile_with_data(
        text: &str,
        constraints: &[impl AsRef<str>],
        declarations: &Declarations,
        columns: &Columns,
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
        let has_integers = variables.iter().any(|each| each.is_integer);
        let quick = Scope { variables: &names, columns, fewest_rows: FEWEST_ROWS };
        let exact = if has_integers { Scope { fewest_rows: FEWEST_EXACT_ROWS, ..quick } } else { quick };
        let (mut tape, mut comparisons) = (compile(&program, quick).map_err(refusal)?, Vec::new());
        let mut sizes = (0, 0);
        for (text, number) in constraints.iter().map(AsRef::as_ref).zip(1..) {
            let refusal = |mistake: error::FormulaError| {
                Error::Model(format!("in constraint {number}, {}", mistake.show(text)))
            };
            comparisons
                .extend(comparison::compile(text, exact, &program.definitions, &mut sizes).map_err(refusal)?);
            super::constraint::check_count(comparisons.len())?;
        }
        let is_compensated = has_integers
            && comparisons.iter().flat_map(Comparison::tapes).chain([&tape]).any(Tape::has_large_constant);
        if is_compensated && !tape.folds.is_empty() {
            tape = compile(&program, exact).unwrap_or(tape);
        }
        let squares = if is_compensated { None } else { SumOfSquares::of(&mut tape) };
        Ok(Self { text: text.into(), names, variables, tape, comparisons, is_compensated, squares })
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

    /// The rows in its longest sum over data, if it has one, and those that it leaves out for an empty cell.
    pub fn data_rows(&self) -> Option<(usize, usize)> {
        let folds = self.tape.folds.iter().map(|(_, fold)| (fold.rows, fold.skipped_rows));
        folds.max_by_key(|(rows, skipped)| (rows + skipped, *skipped))
    }

    /// The model at `point` beside the data, for each sum over the differences between the two.
    pub fn fits(&self, point: &[f64]) -> Result<impl Iterator<Item = Fit>> {
        super::variable::check_length(point, &self.variables)?;
        let mut workspace = self.tape.workspace();
        self.tape.evaluate(point, &mut workspace);
        Ok(self.tape.folds.iter().filter_map(move |(_, fold)| fold.fit(&workspace.slots)))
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
        let sides = |each: &Comparison| {
            [each.side.workspace(), each.subtracted.as_ref().map(Tape::workspace).unwrap_or_default()]
        };
        Evaluator {
            formula: self,
            workspace: self.tape.workspace(),
            sides: self.comparisons.iter().map(sides).collect(),
        }
    }

    /// The nominal cycles of one evaluation, with the constraints.
    pub(super) fn cycles(&self) -> u64 {
        let sides = self.comparisons.iter().flat_map(Comparison::tapes);
        self.tape.cycles() + sides.map(|tape| tape.cycles() + CYCLES_PER_SIDE).sum::<u64>()
    }
}

fn compile(program: &parser::Program, scope: Scope) -> Parsed<Tape> {
    let mut expander = Expander::new(scope);
    program.definitions.iter().try_for_each(|definition| expander.define(definition))?;
    let result = expander.value(&program.result)?;
    Ok(expander.graph.finish(result))
}

struct Evaluator<'a> {
    formula: &'a Formula,
    workspace: Workspace,
    sides: Vec<[Workspace; 2]>,
}

impl Objective for Evaluator<'_> {
    type Error = Error;

    fn value(&mut self, point: &[f64]) -> Result<f64> {
        super::variable::check_length(point, &self.formula.variables)?;
        Ok(match self.formula.is_compensated {
            true => self.formula.tape.evaluate_compensated(point).0,
            false => self.formula.tape.evaluate(point, &mut self.workspace),
        })
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn residual_count(&self, sense: Sense) -> usize {
        self.formula.squares.as_ref().filter(|squares| squares.sense == sense).map_or(0, SumOfSquares::len)
    }

    fn value_with_residuals(&mut self, point: &[f64], residuals: &mut [f64]) -> Result<f64> {
        let value = self.value(point)?;
        self.formula.squares.iter().for_each(|squares| squares.read(&self.workspace, residuals));
        Ok(value)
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
        for ((each, [left, right]), value) in self.formula.comparisons.iter().zip(&mut self.sides).zip(values)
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
        let size = |(each, [left, right]): (&Comparison, &mut [Workspace; 2])| {
            each.side.term_size(point, left)
                + each.subtracted.as_ref().map_or(0.0, |tape| tape.term_size(point, right))
        };
        Some(self.formula.comparisons.iter().zip(&mut self.sides).map(size).collect())
    }

    fn cycles(&self) -> Option<u64> {
        Some(self.formula.cycles())
    }
}

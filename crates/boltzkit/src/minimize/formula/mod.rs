//! A formula as text, compiled once to straight-line instructions.

mod declare;
mod expand;
mod fault;
mod graph;
mod lexer;
mod operation;
mod parser;
mod tape;

pub use declare::Declarations;

use super::{Objective, Variable};
use crate::{Error, Names, Result, limits};
use expand::Expander;
use fault::Parsed;
use tape::Tape;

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
    names: Names,
    variables: Vec<Variable>,
    tape: Tape,
}

impl Formula {
    /// Compiles `text`. The message for a mistake shows its line, with a caret under its place.
    pub fn compile(text: &str, declarations: &Declarations) -> Result<Self> {
        if text.len() > limits::FORMULA_BYTES {
            return Err(Error::TooLarge(format!("a formula has at most {} bytes", limits::FORMULA_BYTES)));
        }
        let (names, variables) = declarations.resolve()?;
        let refusal = |fault: fault::Fault| Error::Model(format!("in the formula, {}", fault.show(text)));
        Ok(Self { tape: compile(text, &names).map_err(refusal)?, names, variables })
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

    /// The formula as a function to call many times. It redoes only what the last move changed.
    pub fn objective(&self) -> impl Objective<Error = Error> + '_ {
        Evaluator { formula: self, slots: self.tape.slots() }
    }
}

fn compile(text: &str, names: &Names) -> Parsed<Tape> {
    let program = parser::program(text)?;
    let mut expander = Expander::new(names);
    program.definitions.iter().try_for_each(|definition| expander.define(definition))?;
    let result = expander.value(&program.result)?;
    Ok(expander.graph.finish(result))
}

struct Evaluator<'a> {
    formula: &'a Formula,
    slots: Vec<f64>,
}

impl Objective for Evaluator<'_> {
    type Error = Error;

    fn value(&mut self, point: &[f64]) -> Result<f64> {
        super::variable::check_length(point, &self.formula.variables)?;
        Ok(self.formula.tape.evaluate(point, &mut self.slots))
    }

    fn cycles(&self) -> Option<u64> {
        Some(self.formula.tape.cycles())
    }
}

//! Turns a formula's tree into operations, unrolling its sums and writing out its definitions.

use std::collections::HashMap;
use std::f64::consts::{E, PI};
use std::fmt::Write;
use std::rc::Rc;

use super::error::{FormulaError, Parsed, too_deep};
use super::graph::{LONGEST_RUN, Operand, OperationGraph};
use super::operation::Operation;
use super::parser::{Definition, Expression, ExpressionKind, Precedence, RangeExpression};
use crate::{Names, limits};

const CONSTANTS: [(&str, f64); 3] = [("pi", PI), ("π", PI), ("e", E)];
/// The functions of any number of terms, which also run over a range.
const FOLDS: [(&str, Operation); 4] = [
    ("sum", Operation::Add),
    ("prod", Operation::Multiply),
    ("min", Operation::Min),
    ("max", Operation::Max),
];
/// One level of brackets holds at most this many levels of the tree.
const NODES_PER_LEVEL: usize = 4;

#[derive(Clone)]
enum Binding<'a> {
    Operand(Operand),
    List(Rc<[Binding<'a>]>),
    Function(&'a Definition),
}

/// `x` or `x[1,2]`.
pub(super) fn indexed_name(name: &str, indices: &[i64]) -> String {
    let mut full = String::with_capacity(name.len() + 8 * indices.len()) + name;
    for (position, index) in indices.iter().enumerate() {
        // Writing to a string cannot fail.
        let _ = write!(full, "{}{index}", if position == 0 { '[' } else { ',' });
    }
    full + if indices.is_empty() { "" } else { "]" }
}

pub(super) struct Expander<'a> {
    pub graph: OperationGraph,
    variables: &'a Names,
    defined: HashMap<&'a str, Binding<'a>>,
    /// The indices and parameters that are in scope, innermost last.
    locals: Vec<(&'a str, Operand)>,
    /// Where the function that is being written out was defined. It may call only earlier ones.
    caller: usize,
    depth: usize,
    /// The parts that have been written out.
    pub terms: usize,
}

impl<'a> Expander<'a> {
    pub fn new(variables: &'a Names) -> Self {
        let (graph, defined) = (OperationGraph::new(variables.len()), HashMap::new());
        Self { graph, variables, defined, locals: Vec::new(), caller: usize::MAX, depth: 0, terms: 0 }
    }

    pub fn define(&mut self, definition: &'a Definition) -> Parsed<()> {
        let Definition { at, name, parameters, body } = definition;
        let binding = if parameters.is_empty() { self.binding(body)? } else { Binding::Function(definition) };
        if self.variables.find(name).is_some() || self.defined.insert(name, binding).is_some() {
            return Err(FormulaError::new(
                *at,
                format_args!("`{name}` already has a meaning; choose another name"),
            ));
        }
        Ok(())
    }

    fn binding(&mut self, expression: &'a Expression) -> Parsed<Binding<'a>> {
        match &expression.kind {
            ExpressionKind::List(items) => {
                items.iter().map(|item| self.binding(item)).collect::<Parsed<_>>().map(Binding::List)
            }
            _ => self.value(expression).map(Binding::Operand),
        }
    }

    pub fn value(&mut self, expression: &'a Expression) -> Parsed<Operand> {
        let at = expression.at;
        self.check_size(1, at)?;
        if self.depth > NODES_PER_LEVEL * limits::FORMULA_DEPTH {
            return Err(too_deep(at));
        }
        (self.depth, self.terms) = (self.depth + 1, self.terms + 1);
        let value = match &expression.kind {
            ExpressionKind::Number(number) => Operand::Known(*number),
            ExpressionKind::Name(name, indices) => self.look_up(at, name, indices)?,
            ExpressionKind::List(_) => {
                let remedy =
                    "group with round brackets, or name a list and index it, as in `a = [3, 4]; a[1]`";
                return Err(FormulaError::new(at, format_args!("a list is not a number; {remedy}")));
            }
            ExpressionKind::Call(name, arguments) => self.call(at, name, arguments)?,
            ExpressionKind::Over { function, index, range, body } => {
                self.over(at, function, index, range, body)?
            }
            ExpressionKind::Negative(operand) => {
                let operand = self.value(operand)?;
                self.graph.unary(Operation::Negate, operand)
            }
            ExpressionKind::Power(operands) => {
                let (base, exponent) = (self.value(&operands[0])?, self.value(&operands[1])?);
                self.graph.binary(Operation::Power, base, exponent)
            }
            ExpressionKind::Chain(level, first, rest) => self.chain(*level, first, rest)?,
        };
        self.depth -= 1;
        Ok(value)
    }

    fn check_size(&self, terms: u64, at: usize) -> Parsed<()> {
        let most = limits::FORMULA_TERMS;
        // A whole power is multiplied out, so one part can make several operations.
        if terms <= most.saturating_sub(self.terms.max(self.graph.len())) as u64 {
            return Ok(());
        }
        Err(FormulaError::new(
            at,
            format_args!("written out, the formula has over {most} parts; shorten its sums"),
        ))
    }

    /// The value of an expression that may not depend on a variable.
    pub fn constant(&mut self, expression: &'a Expression) -> Parsed<f64> {
        match self.value(expression)? {
            Operand::Known(number) => Ok(number),
            Operand::Slot(_) => {
                Err(FormulaError::new(expression.at, "an index cannot depend on a variable; use `if`"))
            }
        }
    }

    fn whole(&mut self, expression: &'a Expression) -> Parsed<i64> {
        let number = self.constant(expression)?;
        if number.fract() != 0.0 {
            return Err(FormulaError::new(
                expression.at,
                format_args!("an index is a whole number, not {number}"),
            ));
        }
        Ok(number as i64)
    }

    pub fn indices(&mut self, range: &'a RangeExpression) -> Parsed<std::ops::RangeInclusive<i64>> {
        let (first, last) =
            (self.whole(&range.first)?, self.whole(range.last.as_ref().unwrap_or(&range.first))?);
        self.check_size(last.saturating_sub(first).max(0) as u64, range.first.at)?;
        Ok(first..=last)
    }

    fn chain(
        &mut self,
        level: Precedence,
        first: &'a Expression,
        rest: &'a [(Operation, Expression)],
    ) -> Parsed<Operand> {
        let (mut last, mut parts) = (self.value(first)?, Vec::new());
        let is_long_sum = matches!(level, Precedence::Sum) && rest.len() >= LONGEST_RUN;
        parts.extend(is_long_sum.then_some(last));
        for &(operation, ref operand) in rest {
            let operand = self.value(operand)?;
            match (level, operation) {
                (Precedence::Comparison, _) => {
                    parts.push(self.graph.binary(operation, std::mem::replace(&mut last, operand), operand));
                }
                (_, Operation::Add) if is_long_sum => parts.push(operand),
                _ if is_long_sum => parts.push(self.graph.unary(Operation::Negate, operand)),
                _ => last = self.graph.binary(operation, last, operand),
            }
        }
        let joint = if is_long_sum { Operation::Add } else { Operation::Multiply };
        Ok(self.graph.combine(joint, &parts).unwrap_or(last))
    }

    fn look_up(&mut self, at: usize, name: &str, indices: &'a [Expression]) -> Parsed<Operand> {
        if let (Some(local), []) = (self.locals.iter().rfind(|local| local.0 == name), indices) {
            return Ok(local.1);
        }
        let indices = indices.iter().map(|index| self.whole(index)).collect::<Parsed<Vec<_>>>()?;
        if let Some(binding) = self.defined.get(name) {
            return element(binding, name, &indices).map_err(|problem| FormulaError::new(at, problem));
        }
        let full = indexed_name(name, &indices);
        let variable = self.variables.find(&full).map(|index| Operand::Slot(index as u32));
        let constant = || CONSTANTS.iter().find(|known| known.0 == full).map(|known| Operand::Known(known.1));
        variable.or_else(constant).ok_or_else(|| FormulaError::new(at, self.unknown_name(name, &full)))
    }

    fn unknown_name(&self, name: &str, full: &str) -> String {
        let mut kin = self.variables.iter().filter(|known| known.split('[').next() == Some(name));
        let remedy = match (kin.next(), kin.last()) {
            (Some(first), Some(last)) => format!("the variables run from `{first}` to `{last}`"),
            (Some(only), None) => format!("there is only `{only}`"),
            _ if Operation::NAMED.iter().any(|known| known.0 == name) => format!("write {name}(x)"),
            _ if name != full => format!("declare it with its bounds, as in {name}[1..10]=0..1"),
            _ => format!("declare it with its bounds, as in {name}=0..1"),
        };
        format!("there is no variable `{full}`; {remedy}")
    }

    fn over(
        &mut self,
        at: usize,
        function: &str,
        index: &'a str,
        range: &'a RangeExpression,
        body: &'a Expression,
    ) -> Parsed<Operand> {
        let Some(&(_, operation)) = FOLDS.iter().find(|fold| fold.0.eq_ignore_ascii_case(function)) else {
            return Err(FormulaError::new(
                at,
                "only sum, prod, min and max run over a range; to compare, write `==`",
            ));
        };
        if range.last.is_none() {
            return Err(FormulaError::new(
                range.first.at,
                "give the first and last index, as in sum(i=1..10, x[i])",
            ));
        }
        let mut terms = Vec::new();
        for number in self.indices(range)? {
            self.locals.push((index, Operand::Known(number as f64)));
            terms.push(self.value(body)?);
            self.locals.pop();
        }
        Ok(self.fold(operation, &terms))
    }

    fn fold(&mut self, operation: Operation, terms: &[Operand]) -> Operand {
        self.graph.combine(operation, terms).unwrap_or(Operand::Known(match operation {
            Operation::Multiply => 1.0,
            Operation::Min => f64::INFINITY,
            Operation::Max => f64::NEG_INFINITY,
            _ => 0.0,
        }))
    }

    fn call(&mut self, at: usize, name: &str, arguments: &'a [Expression]) -> Parsed<Operand> {
        let takes = |count: usize| match arguments.len() {
            given if given == count => Ok(()),
            given => {
                Err(FormulaError::new(at, format_args!("`{name}` takes {count} argument(s), not {given}")))
            }
        };
        if name.eq_ignore_ascii_case("if") {
            return takes(3).and_then(|()| self.choose(&arguments[0], &arguments[1], &arguments[2]));
        }
        let values = arguments.iter().map(|argument| self.value(argument)).collect::<Parsed<Vec<_>>>()?;
        let find = |table: &[(&str, Operation)]| {
            table.iter().find(|known| known.0.eq_ignore_ascii_case(name)).map(|known| known.1)
        };
        match (self.defined.get(name), find(&FOLDS), find(Operation::NAMED)) {
            (Some(Binding::Function(definition)), ..) if definition.at >= self.caller => {
                Err(FormulaError::new(at, "a function can call only those that are defined before it"))
            }
            (Some(&Binding::Function(definition)), ..) => {
                takes(definition.parameters.len())?;
                let parameters = definition.parameters.iter().map(String::as_str).zip(values).collect();
                let locals = std::mem::replace(&mut self.locals, parameters);
                let caller = std::mem::replace(&mut self.caller, definition.at);
                let value = self.value(&definition.body);
                (self.locals, self.caller) = (locals, caller);
                value
            }
            (_, Some(operation), _) => Ok(self.fold(operation, &values)),
            (.., Some(operation)) => {
                takes(operation.arity())?;
                Ok(self.graph.binary(operation, values[0], values[values.len() - 1]))
            }
            _ => Err(FormulaError::new(at, self.unknown_function(name))),
        }
    }

    fn unknown_function(&self, name: &str) -> String {
        if self.variables.iter().any(|known| known.split('[').next() == Some(name)) {
            return format!(
                "`{name}` is a variable; write {name}*(..) for a product, or {name}[..] for an index"
            );
        }
        let known = FOLDS.iter().chain(Operation::NAMED).map(|known| known.0);
        let nearest = known.min_by_key(|known| strsim::damerau_levenshtein(known, &name.to_lowercase()));
        format!("there is no function `{name}`; the nearest is `{}`", nearest.unwrap_or_default())
    }

    /// A test that is known expands only its own branch, so `if(i > 1, x[i-1], 0)` is in range.
    fn choose(&mut self, test: &'a Expression, yes: &'a Expression, no: &'a Expression) -> Parsed<Operand> {
        match self.value(test)? {
            Operand::Known(test) if !test.is_nan() => self.value(if test == 0.0 { no } else { yes }),
            test => {
                let (yes, no) = (self.value(yes)?, self.value(no)?);
                let yes = self.graph.binary(Operation::When, test, yes);
                let no = self.graph.binary(Operation::Unless, test, no);
                Ok(self.graph.binary(Operation::Add, yes, no))
            }
        }
    }
}

fn element(binding: &Binding, name: &str, indices: &[i64]) -> Result<Operand, String> {
    match (binding, indices) {
        (Binding::Operand(value), []) => Ok(*value),
        (Binding::Operand(_), _) => Err(format!("`{name}` has too many indices here")),
        (Binding::Function(_), _) => Err(format!("`{name}` is a function; write {name}(..)")),
        (Binding::List(_), []) => Err(format!("`{name}` is a list, and needs one more index here")),
        (Binding::List(items), [index, rest @ ..]) => {
            let item = usize::try_from(index.saturating_sub(1)).ok().and_then(|index| items.get(index));
            let outside = || format!("`{name}` has no item {index}; they run from 1 to {}", items.len());
            element(item.ok_or_else(outside)?, name, rest)
        }
    }
}

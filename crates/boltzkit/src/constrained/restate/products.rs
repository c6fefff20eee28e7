//! Hands a model of bits and spins that has higher products and no rows to the polynomial search.

use std::ops::RangeInclusive;

use crate::Result;
use crate::constrained::precision::LARGEST_EXACT;
use crate::constrained::{Expression, Model, Operation, Operator, Point, Solution};
use crate::polynomial::{self, Literal, Polynomial, PolynomialBuilder};
use crate::search::{Model as _, Search};

/// Products of sums are multiplied out if that takes no more factors than this, or than this many for each
/// of the model's terms. Otherwise the walk takes them whole.
const MOST_FACTORS: usize = 4_000_000;
const MOST_GROWTH: usize = 16;

/// A weight, times a condition that some variables are on or off, times some spins. Both lists are in order.
#[derive(Clone, Default)]
struct Term {
    weight: f64,
    literals: Vec<(usize, bool)>,
    spins: Vec<usize>,
}

impl Term {
    fn constant(weight: f64) -> Self {
        Self { weight, ..Self::default() }
    }

    /// The weight is 0 if the conditions contradict each other.
    fn tidied(mut self) -> Self {
        self.literals.sort_unstable();
        self.literals.dedup();
        self.spins.sort_unstable();
        let spins = self
            .spins
            .chunk_by(|a, b| a == b)
            .filter(|same| same.len() % 2 == 1)
            .map(|same| same[0])
            .collect();
        let is_possible = self.literals.windows(2).all(|pair| pair[0].0 != pair[1].0);
        Self { weight: if is_possible { self.weight } else { 0.0 }, spins, ..self }
    }

    fn len(&self) -> usize {
        1 + self.literals.len() + self.spins.len()
    }
}

struct Expansion<'a> {
    model: &'a Model,
    /// The terms of each operation so far.
    results: Vec<Vec<Term>>,
    factors_left: usize,
}

impl Expansion<'_> {
    fn term(&self, weight: f64, variables: &[usize]) -> Term {
        let (spins, bits): (Vec<_>, Vec<_>) = variables.iter().partition(|&&index| self.model.is_spin(index));
        Term { weight, literals: bits.into_iter().map(|index| (index, true)).collect(), spins }.tidied()
    }

    /// `None` if there would be too many terms, or if a large weight would be rounded.
    fn product(&mut self, left: &[Term], right: &[Term]) -> Option<Vec<Term>> {
        let size =
            |terms: &[Term], copies: usize| terms.iter().map(Term::len).sum::<usize>().saturating_mul(copies);
        self.factors_left =
            self.factors_left.checked_sub(size(left, right.len()))?.checked_sub(size(right, left.len()))?;
        let times = |(a, b): (&Term, &Term)| {
            let (literals, spins) =
                ([&a.literals[..], &b.literals].concat(), [&a.spins[..], &b.spins].concat());
            let weight = a.weight * b.weight;
            let is_exact = weight.abs() < LARGEST_EXACT || libm::fma(a.weight, b.weight, -weight) == 0.0;
            is_exact.then(|| Term { weight, literals, spins }.tidied())
        };
        let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
        pairs.map(times).filter(|term| term.as_ref().is_none_or(|term| term.weight != 0.0)).collect()
    }

    fn terms(&mut self, expression: &Expression) -> Option<Vec<Term>> {
        let mut terms: Vec<_> = expression.constants().map(Term::constant).collect();
        terms.extend(expression.linear.iter().map(|&(i, weight)| self.term(weight, &[i])));
        terms.extend(expression.quadratic.iter().map(|&(i, j, weight)| self.term(weight, &[i, j])));
        terms.extend(expression.higher.iter().map(|(variables, weight)| self.term(*weight, variables)));
        for square in &expression.squares {
            let sum = self.terms(&Expression {
                constant: square.constant,
                ..Expression::linear(square.linear.clone())
            })?;
            let scaled = self.product(&[Term::constant(square.factor)], &sum)?;
            terms.extend(self.product(&scaled, &sum)?);
        }
        for &(index, factor) in &expression.operations {
            let result = std::mem::take(&mut self.results[index]);
            terms.extend(self.product(&[Term::constant(factor)], &result)?);
            self.results[index] = result;
        }
        Some(terms)
    }

    /// One term for a factor such as `1 - x` or `x - x·y`, which is 0 at all values of its variables but one.
    fn as_condition(&self, factor: &Expression) -> Option<Term> {
        (factor.is_at_most_quadratic() && factor.len() <= 4).then_some(())?;
        let mut variables: Vec<_> = factor.variables().collect();
        variables.sort_unstable();
        variables.dedup();
        (variables.len() <= 2).then_some(())?;
        let term = |corner: usize| {
            let is_on = |index: usize| corner >> usize::from(index != variables[0]) & 1 == 1;
            let value_of =
                |index: usize| if is_on(index) { 1.0 } else { -f64::from(self.model.is_spin(index)) };
            let literals: Vec<_> = variables.iter().map(|&index| (index, is_on(index))).collect();
            let parts = Point::new(&[], value_of).value_in_parts(factor).into_iter();
            parts.map(move |weight| Term { weight, literals: literals.clone(), spins: Vec::new() })
        };
        let mut terms = (0..1 << variables.len()).flat_map(term);
        terms.next().filter(|_| terms.next().is_none())
    }

    fn operation(&mut self, Operation { operator, arguments }: &Operation) -> Option<Vec<Term>> {
        let copies = match operator {
            Operator::Square => 2,
            Operator::Product => 1,
            Operator::Abs | Operator::Max | Operator::Min => return None,
        };
        let mut product = vec![Term::constant(1.0)];
        for argument in arguments.iter().flat_map(|argument| std::iter::repeat_n(argument, copies)) {
            let factor =
                self.as_condition(argument).map(|term| vec![term]).or_else(|| self.terms(argument))?;
            product = self.product(&product, &factor)?;
        }
        Some(product)
    }

    /// The same value in terms that each have only a condition or only spins.
    fn unmixed(&mut self, Term { weight, literals, spins }: Term) -> Option<Vec<Term>> {
        if literals.len() < spins.len() {
            let halves = |&(index, is_on): &(usize, bool)| {
                [
                    Term::constant(0.5),
                    Term { spins: vec![index], ..Term::constant(if is_on { 0.5 } else { -0.5 }) },
                ]
            };
            let first = vec![Term { weight, literals: Vec::new(), spins }];
            return literals.iter().try_fold(first, |terms, literal| self.product(&terms, &halves(literal)));
        }
        let sides = |&index: &usize| {
            [true, false].map(|is_on| Term {
                literals: vec![(index, is_on)],
                ..Term::constant(if is_on { 1.0 } else { -1.0 })
            })
        };
        let first = vec![Term { weight, literals, spins: Vec::new() }];
        spins.iter().try_fold(first, |terms, spin| self.product(&terms, &sides(spin)))
    }
}

/// The model as a polynomial, if it is one of bits and spins alone and of a degree above two.
pub(super) fn as_polynomial(model: &Model) -> Option<Polynomial> {
    let is_two_valued = |(index, bounds): (usize, &RangeInclusive<i64>)| {
        (*bounds.start() >= 0 && *bounds.end() <= 1) || model.is_spin(index)
    };
    let has_rows = !model.rows.is_empty() || !model.soft_rules.is_empty();
    (!has_rows
        && !model.objective.is_at_most_quadratic()
        && model.bounds.iter().enumerate().all(is_two_valued))
    .then_some(())?;
    let mut own =
        Expansion { model, results: Vec::new(), factors_left: MOST_FACTORS.max(MOST_GROWTH * model.size()) };
    for operation in &model.operations {
        let terms = own.operation(operation)?;
        own.results.push(terms);
    }
    let mut builder = PolynomialBuilder::new(model.bounds.len()).ok()?;
    builder.sense(model.sense);
    for term in own.terms(&model.objective)? {
        for Term { weight, literals, spins } in own.unmixed(term)? {
            let literals: Vec<_> =
                literals.into_iter().map(|(index, is_on)| Literal::new(index, is_on)).collect();
            if spins.is_empty() {
                builder.add_literals(weight, &literals)
            } else {
                builder.add_spins(weight, &spins)
            }
            .ok()?;
        }
    }
    Some(builder.build())
}

pub(super) fn search(
    search: &Search<'_, Model>,
    polynomial: &Polynomial,
    bounds: &[RangeInclusive<i64>],
) -> Result<Solution> {
    let model = search.model;
    let held = bounds.iter().enumerate().filter(|(_, bounds)| bounds.start() == bounds.end());
    let options = polynomial::Options {
        top: search.options.top,
        start: search.start.map(|start| start.values.iter().map(|&value| i8::from(value > 0)).collect()),
        clamps: held.map(|(index, bounds)| (index, i8::from(*bounds.start() > 0))).collect(),
        ..polynomial::Options::default()
    };
    let answer = |found: &polynomial::Answer| {
        model.answer(super::with_spins(model, found.state.iter().map(|&bit| bit.into()).collect()))
    };
    Ok(search
        .delegate(polynomial, options, answer, |own| polynomial.search(own))?
        .map(|found| answer(&found)))
}

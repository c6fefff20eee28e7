//! A polynomial as it was given, and the exact score of a state.

use super::terms::{Form, Literal, Term, Terms};
use crate::search::{ScoredState, check_length, held_values};
use crate::sum::ExactSum;
use crate::{Error, Names, Result, Sense, Values};

/// What it means to break a clause.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClauseWeight {
    /// The state is not feasible.
    Hard,
    /// This much is added to the objective.
    Soft(u64),
}

impl ClauseWeight {
    /// The weight of a soft clause.
    pub fn soft(self) -> Option<u64> {
        if let Self::Soft(weight) = self { Some(weight) } else { None }
    }
}

/// Two doubles whose sum is exactly `weight`.
pub(super) fn exact_parts(weight: u64) -> [f64; 2] {
    let dropped = (u64::BITS - weight.leading_zeros()).saturating_sub(f64::MANTISSA_DIGITS);
    let high = weight >> dropped << dropped;
    [high as f64, (weight - high) as f64]
}

/// A sum of products of bits or spins, plus the weights of the soft clauses that are broken.
/// [`PolynomialBuilder`](super::PolynomialBuilder) makes one.
#[derive(Debug, Clone, PartialEq)]
pub struct Polynomial {
    pub(super) names: Names,
    pub(super) values: Values,
    pub(super) sense: Sense,
    pub(super) constants: Vec<f64>,
    /// A product of spins is a parity of negated literals: its weight, or minus that where it is active.
    pub(super) products: Terms<f64>,
    /// Each clause as the conjunction that breaks it, in the order in which they were given.
    pub(super) clauses: Terms<ClauseWeight>,
}

/// One product of a polynomial.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Product<'a> {
    /// Its coefficient.
    pub weight: f64,
    /// Whether it multiplies the spins of the literals' variables, and not the literals as bits.
    pub is_of_spins: bool,
    /// Its factors.
    pub literals: &'a [Literal],
}

/// A state, scored afresh from the model.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Answer {
    /// The double that is nearest to the objective, in the model's own sign.
    pub objective: f64,
    /// Each variable's value, in index order.
    pub state: Vec<i8>,
    /// How many hard clauses are broken.
    pub broken_hard: usize,
    /// What `objective` misses of the exact sum.
    remainder: f64,
}

impl ScoredState for Answer {
    type State = Vec<i8>;

    fn objective(&self) -> f64 {
        self.objective
    }

    fn state(&self) -> &Vec<i8> {
        &self.state
    }

    fn violation(&self) -> f64 {
        self.broken_hard as f64
    }
}

pub(super) fn bits_of(state: &[i8]) -> Vec<bool> {
    state.iter().map(|&value| value > 0).collect()
}

impl Polynomial {
    /// How many variables there are.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there are no variables.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The variables' names.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The two values that a state gives the variables.
    pub fn values(&self) -> Values {
        self.values
    }

    /// Whether the objective is minimised or maximised.
    pub fn sense(&self) -> Sense {
        self.sense
    }

    /// The same model with its objective minimised or maximised.
    pub fn with_sense(self, sense: Sense) -> Self {
        Self { sense, ..self }
    }

    /// The constant term, as doubles whose sum is exact.
    pub fn constants(&self) -> &[f64] {
        &self.constants
    }

    /// The products, as they were given.
    pub fn products(&self) -> impl ExactSizeIterator<Item = Product<'_>> {
        let product =
            |Term { form, weight, literals }| Product { weight, is_of_spins: form == Form::Parity, literals };
        self.products.iter().map(product)
    }

    /// Each clause's weight, in the order in which they were given.
    pub fn clause_weights(&self) -> &[ClauseWeight] {
        self.clauses.weights()
    }

    /// The literals of the clause at `index`, of which one should hold.
    pub fn clause(&self, index: usize) -> impl Iterator<Item = Literal> {
        self.clauses.literals_of(index).iter().map(|&literal| !literal)
    }

    /// Scores a state. One that does not fit the model is refused.
    pub fn evaluate(&self, state: &[i8]) -> Result<Answer> {
        check_length(state, &self.names)?;
        state.iter().enumerate().try_for_each(|(index, &value)| self.check_value(index, value.into()))?;
        Ok(self.answer(&bits_of(state)))
    }

    /// The indices, from 0, of the clauses that an answer to this model breaks.
    pub fn broken_clauses(&self, answer: &Answer) -> Vec<usize> {
        let bits = bits_of(&answer.state);
        (0..self.clauses.len()).filter(|&index| self.clauses.get(index).is_active(&bits)).collect()
    }

    /// The weight of the soft clauses that it breaks, to the last digit.
    pub fn broken_weight(&self, answer: &Answer) -> u128 {
        let weights = self.broken_clauses(answer).into_iter().map(|index| self.clause_weights()[index]);
        weights.filter_map(ClauseWeight::soft).map(u128::from).sum()
    }

    fn check_value(&self, index: usize, value: i64) -> Result<()> {
        let off = self.values.value(false);
        if value == 1 || value == i64::from(off) {
            return Ok(());
        }
        Err(Error::State(format!("`{}` cannot be {value}; give {off} or 1", self.names.get(index))))
    }

    /// For each variable, whether `clamps` hold it on or off, if they hold it.
    pub(super) fn held(&self, clamps: &[(usize, impl Copy + Into<i64>)]) -> Result<Vec<Option<bool>>> {
        held_values(&self.names, clamps, |index, value| {
            self.check_value(index, value.into()).map(|()| value.into() > 0)
        })
    }

    pub(super) fn answer(&self, bits: &[bool]) -> Answer {
        let (mut sum, mut broken_hard) = (ExactSum::from_iter(self.constants.iter().copied()), 0);
        for term in self.products.iter() {
            let active = f64::from(term.is_active(bits));
            sum.add(term.weight * if term.form == Form::Parity { 1.0 - 2.0 * active } else { active });
        }
        for clause in self.clauses.iter().filter(|clause| clause.is_active(bits)) {
            match clause.weight {
                ClauseWeight::Hard => broken_hard += 1,
                ClauseWeight::Soft(weight) => exact_parts(weight).into_iter().for_each(|part| sum.add(part)),
            }
        }
        let state = bits.iter().map(|&bit| self.values.value(bit)).collect();
        Answer { objective: sum.take_nearest(), remainder: sum.value(), state, broken_hard }
    }

    /// Fewer broken hard clauses come first, and objectives that round alike are told apart.
    pub(super) fn is_better(&self, answer: &Answer, other: &Answer) -> bool {
        let rank = |each: &Answer| {
            (each.broken_hard, self.sense.apply(each.objective), self.sense.apply(each.remainder))
        };
        rank(answer) < rank(other)
    }

    /// Replaces `best` with `answer` if that is better.
    pub(super) fn keep_better(&self, best: &mut Answer, answer: Answer) {
        if self.is_better(&answer, best) {
            *best = answer;
        }
    }

    /// The variables, terms and literals that scoring a state reads.
    pub(super) fn size(&self) -> usize {
        let Self { products, clauses, .. } = self;
        self.len() + products.len() + products.literals().len() + clauses.len() + clauses.literals().len()
    }
}

//! One state with the cost of each flip, in plain arithmetic, and greedy descent from it.

use super::terms::{Form, Literal, Occurrences};
use super::working_model::WorkingModel;
use crate::sum::Sum;

/// A flip's cost is a tie if it is this small beside the weights that it is the sum of.
const TIE_SHARE: f64 = 1e-15;

/// All that a flip needs of a term, in one place in memory.
#[derive(Clone, Copy)]
struct TermState {
    weight: f64,
    /// How many of its literals do not hold. A parity counts one more if it has an even number of them.
    missing: u32,
    /// The bits of that count which are all 0 where the term is active.
    deciding: u32,
}

pub(super) struct PlainState<'a> {
    occurrences: &'a Occurrences,
    pub bits: Vec<bool>,
    terms: Vec<TermState>,
}

impl<'a> PlainState<'a> {
    /// `weights` stand for those of the terms.
    pub fn new(working: &'a WorkingModel<'a>, weights: &[f64], bits: Vec<bool>) -> Self {
        let terms = working.terms.iter().zip(weights).map(|(term, &weight)| {
            let length = term.literals.len() as u32;
            let missing = length - term.holding(&bits) as u32;
            match term.form {
                Form::Conjunction => TermState { weight, missing, deciding: u32::MAX },
                Form::Parity => TermState { weight, missing: missing + (length + 1) % 2, deciding: 1 },
            }
        });
        Self { occurrences: &working.occurrences, terms: terms.collect(), bits }
    }

    pub fn flip_cost(&self, variable: usize) -> f64 {
        let (mut cost, mut scale) = (Sum::default(), 0.0);
        let holding = Literal::new(variable, self.bits[variable]);
        for (literal, step) in [(holding, 1), (!holding, -1)] {
            for &index in self.occurrences.of(literal) {
                let TermState { weight, missing, deciding } = self.terms[index as usize];
                let active = |missing: u32| f64::from(missing & deciding == 0);
                let change = weight * (active(missing.wrapping_add_signed(step)) - active(missing));
                cost.add(change);
                scale += change.abs();
            }
        }
        if cost.value().abs() > TIE_SHARE * scale { cost.value() } else { 0.0 }
    }

    pub fn flip(&mut self, variable: usize) {
        let holding = Literal::new(variable, self.bits[variable]);
        self.occurrences.of(holding).iter().for_each(|&index| self.terms[index as usize].missing += 1);
        self.occurrences.of(!holding).iter().for_each(|&index| self.terms[index as usize].missing -= 1);
        self.bits[variable] ^= true;
    }

    /// Makes one pass over the variables, and says whether any flip gained.
    pub fn flip_each_that_gains(&mut self) -> bool {
        let mut has_moved = false;
        for variable in 0..self.bits.len() {
            if self.flip_cost(variable) < 0.0 {
                self.flip(variable);
                has_moved = true;
            }
        }
        has_moved
    }

    /// Makes every flip that gains, in at most `passes` over the variables.
    pub fn descend(&mut self, passes: usize) {
        (0..passes).all(|_| self.flip_each_that_gains());
    }
}

/// The state after a descent that sees every weight, however small, and breaks no more hard clauses.
pub(super) fn polished(working: &WorkingModel<'_>, bits: Vec<bool>) -> Vec<bool> {
    const PASSES: usize = 10;
    let mut state = PlainState::new(working, &working.strict_weights, bits);
    state.descend(PASSES);
    state.bits
}

//! The best distinct feasible points that a chain or an enumeration passes through.

use super::{Answer, Model};
use crate::search::keep_best_distinct;

/// Answers are gathered until there are twice as many as are wanted, and then sorted and cut back.
pub(super) struct TopPoints<'a> {
    model: &'a Model,
    wanted: usize,
    answers: Vec<Answer>,
    /// The worst of the wanted answers at the last cut, if there were that many.
    worst: Option<Answer>,
}

impl<'a> TopPoints<'a> {
    pub fn new(model: &'a Model, wanted: Option<usize>) -> Self {
        Self { model, wanted: wanted.unwrap_or(0), answers: Vec::new(), worst: None }
    }

    pub fn wanted(&self) -> usize {
        self.wanted
    }

    pub fn worst(&self) -> Option<&Answer> {
        self.worst.as_ref()
    }

    pub fn offer(&mut self, answer: &Answer) {
        let is_good = || self.worst.as_ref().is_none_or(|worst| self.model.is_better(answer, worst));
        if self.wanted > 0 && answer.feasible && is_good() {
            self.answers.push(answer.clone());
            if self.answers.len() >= 2 * self.wanted {
                self.cut();
            }
        }
    }

    fn cut(&mut self) {
        keep_best_distinct(self.model, self.model.sense, &mut self.answers, self.wanted);
        self.worst = self.answers.last().filter(|_| self.answers.len() == self.wanted).cloned();
    }

    /// The answers, best first.
    pub fn finish(mut self) -> Vec<Answer> {
        self.cut();
        self.answers
    }
}

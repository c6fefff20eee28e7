//! The exact likelihood and its gradient, P⁻ − P⁺, by enumeration of both phases.

use super::descent::Loss;
use crate::learn::bits;
use crate::learn::engine::{Enumerator, Halted};
use crate::learn::graph::{Clamps, Graph, Phase};
use crate::learn::rows::Rows;

pub(super) struct ExactLoss<'a> {
    enumerator: Enumerator<'a>,
    /// The positive and the negative phase.
    pub clamps: [Clamps; 2],
    /// The moments of the rows that leave no unit free, which never change.
    fixed: Option<Vec<f64>>,
    halted: Halted<'a>,
}

impl<'a> ExactLoss<'a> {
    pub fn new(graph: &'a Graph, rows: &Rows, halted: Halted<'a>) -> Self {
        let clamps = [Phase::Positive, Phase::Negative].map(|phase| Clamps::new(graph, rows, phase));
        Self { enumerator: Enumerator::new(graph), clamps, fixed: None, halted }
    }

    /// Roughly the cycles of one gradient. Counting stops once they are past `most`.
    pub fn cost(&mut self, most: f64) -> f64 {
        let mut total = 0.0;
        for (clamp, _) in self.clamps.iter().rev().flat_map(Clamps::iter) {
            if total <= most && bits::count(clamp.free) > 0 {
                total += 2.0 * self.enumerator.cost(clamp);
            }
        }
        total
    }

    /// The mean log-weight of a phase's clamps. `moments` gains `sign` times the phase's moments.
    pub fn phase(&mut self, phase: Phase, parameters: &[f64], moments: &mut [f64], sign: f64) -> Option<f64> {
        let (clamps, mut total) = (&self.clamps[usize::from(phase == Phase::Negative)], 0.0);
        let is_new = phase == Phase::Positive && self.fixed.is_none();
        let mut fixed = vec![0.0; if is_new { parameters.len() } else { 0 }];
        for (index, (clamp, share)) in clamps.iter().enumerate() {
            if index % 16 == 0 && (self.halted)() {
                return None;
            }
            if phase == Phase::Negative || bits::count(clamp.free) > 0 {
                total += share
                    * self.enumerator.log_sum(
                        parameters,
                        clamp,
                        Some((moments, sign * share)),
                        self.halted,
                    )?;
            } else if is_new {
                self.enumerator.log_sum(parameters, clamp, Some((&mut fixed, share)), self.halted)?;
            }
        }
        if phase == Phase::Positive {
            for ((moment, fixed), parameter) in
                moments.iter_mut().zip(self.fixed.get_or_insert(fixed)).zip(parameters)
            {
                *moment += sign * *fixed;
                total += *fixed * parameter;
            }
        }
        Some(total)
    }
}

impl Loss for ExactLoss<'_> {
    fn evaluate(&mut self, parameters: &[f64], gradient: &mut [f64]) -> Option<f64> {
        let positive = self.phase(Phase::Positive, parameters, gradient, -1.0)?;
        Some(self.phase(Phase::Negative, parameters, gradient, 1.0)? - positive)
    }
}

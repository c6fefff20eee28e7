//! The exact likelihood and its gradient, P⁻ − P⁺, by enumeration of both phases.

use super::descent::Loss;
use crate::learn::bits;
use crate::learn::engine::{Enumerator, Halted};
use crate::learn::graph::{Clamps, Graph, Phase};
use crate::learn::rows::Rows;
use crate::numeric::add_scaled;
use crate::run::Team;

/// The clamps of a phase are cut into this many pieces at most, each of this many cycles at least.
const MOST_PIECES: f64 = 32.0;
const LEAST_PIECE: f64 = 2e5;

pub(super) struct ExactLoss<'a> {
    graph: &'a Graph,
    /// The positive and the negative phase.
    pub clamps: [Clamps; 2],
    /// For each phase, the clamps that are summed at each step, in pieces that threads may share.
    pieces: [Option<Vec<Vec<usize>>>; 2],
    /// The moments of the rows that leave no unit free, which never change.
    fixed: Option<Vec<f64>>,
    halted: Halted<'a>,
}

impl<'a> ExactLoss<'a> {
    pub fn new(graph: &'a Graph, rows: &Rows, halted: Halted<'a>) -> Self {
        let clamps = [Phase::Positive, Phase::Negative].map(|phase| Clamps::new(graph, rows, phase));
        Self { graph, clamps, pieces: [None, None], fixed: None, halted }
    }

    /// Roughly the cycles of one gradient. Counting stops once they are past `most`.
    pub fn cost(&self, most: f64) -> f64 {
        let (mut enumerator, mut total) = (Enumerator::new(self.graph), 0.0);
        for (clamp, _) in self.clamps.iter().rev().flat_map(Clamps::iter) {
            if total <= most && bits::count(clamp.free) > 0 {
                total += 2.0 * enumerator.cost(clamp);
            }
        }
        total
    }

    /// The mean log-weight of a phase's clamps. `moments` gains `sign` times the phase's moments.
    pub fn phase(&mut self, phase: Phase, parameters: &[f64], moments: &mut [f64], sign: f64) -> Option<f64> {
        let (graph, halted, at) = (self.graph, self.halted, usize::from(phase == Phase::Negative));
        let clamps = &self.clamps[at];
        let varies = |&index: &usize| phase == Phase::Negative || bits::count(clamps.get(index).free) > 0;
        let sum = |piece: &Vec<usize>| {
            let (mut enumerator, mut total, mut own) =
                (Enumerator::new(graph), 0.0, vec![0.0; parameters.len()]);
            for (turn, &index) in piece.iter().enumerate() {
                if turn % 16 == 0 && halted() {
                    return None;
                }
                let share = clamps.shares[index];
                total += share
                    * enumerator.log_sum(parameters, clamps.get(index), Some((&mut own, share)), halted)?;
            }
            Some((total, own))
        };
        let pieces =
            self.pieces[at].get_or_insert_with(|| cut(graph, clamps, (0..clamps.len()).filter(varies)));
        let mut total = 0.0;
        for piece in Team::map(&*pieces, sum) {
            let (part, own) = piece?;
            total += part;
            add_scaled(moments, sign, &own);
        }
        if phase == Phase::Positive {
            if self.fixed.is_none() {
                self.fixed = Some(sum(&(0..clamps.len()).filter(|index| !varies(index)).collect())?.1);
            }
            for ((moment, fixed), parameter) in
                moments.iter_mut().zip(self.fixed.iter().flatten()).zip(parameters)
            {
                *moment += sign * fixed;
                total += fixed * parameter;
            }
        }
        Some(total)
    }
}

/// The `chosen` clamps in pieces of like cost. Each piece has moments of its own, which must be a small part of that.
fn cut(graph: &Graph, clamps: &Clamps, chosen: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut enumerator = Enumerator::new(graph);
    let costs = Vec::from_iter(chosen.map(|index| (index, enumerator.cost(clamps.get(index)))));
    let total: f64 = costs.iter().map(|own| own.1).sum();
    let size = (total / MOST_PIECES).max(LEAST_PIECE + 100.0 * graph.parameters() as f64);
    let (mut pieces, mut reached) = (vec![Vec::new(); (total / size) as usize + 1], 0.0);
    for (index, cost) in costs {
        pieces[(reached / size) as usize].push(index);
        reached += cost;
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

impl Loss for ExactLoss<'_> {
    fn evaluate(&mut self, parameters: &[f64], gradient: &mut [f64]) -> Option<f64> {
        let positive = self.phase(Phase::Positive, parameters, gradient, -1.0)?;
        Some(self.phase(Phase::Negative, parameters, gradient, 1.0)? - positive)
    }
}

//! What the search pays for breaking a constraint.
//!
//! Globally that is an exact (L1) penalty. A local search needs something smooth, and follows an
//! augmented Lagrangian, with a logarithmic barrier for the constraints that must never be broken.

use super::Constraint;

const HEAVIEST: f64 = 1e100;
/// Keeps the barrier finite on the very edge. It is a share of the constraint's scale.
const BARRIER_MARGIN: f64 = 1e-14;

/// One constraint's term of the augmented Lagrangian.
#[derive(Clone, Copy)]
pub(super) struct LagrangianTerm {
    pub multiplier: f64,
    pub penalty_parameter: f64,
}

impl LagrangianTerm {
    /// The next estimate of the multiplier, where the constraint has this `value`.
    pub fn next_multiplier(self, constraint: &Constraint, value: f64) -> f64 {
        self.penalty_parameter * constraint.miss(value + self.multiplier / self.penalty_parameter)
    }
}

/// A search's constraints and their weights. With none, every sum here is 0.
pub(super) struct Penalties {
    pub constraints: Vec<Constraint>,
    /// Whether the function may be evaluated only where this constraint holds exactly.
    pub is_kept: Vec<bool>,
    /// The constraints' values at the last point.
    pub values: Vec<f64>,
    /// The price of each unit by which one is broken.
    pub weights: Vec<f64>,
    /// These replace the weights during a local search, and are empty otherwise.
    pub lagrangian: Vec<LagrangianTerm>,
    /// Above 0, a barrier of this weight replaces the terms of the constraints that are kept.
    pub barrier: f64,
}

impl Penalties {
    pub fn new(constraints: Vec<Constraint>) -> Self {
        let is_kept = constraints.iter().map(|each| each.low < each.high && each.keep_feasible);
        let (is_kept, zeros) = (is_kept.collect(), vec![0.0; constraints.len()]);
        Self {
            constraints,
            is_kept,
            values: zeros.clone(),
            weights: zeros,
            lagrangian: Vec::new(),
            barrier: 0.0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.constraints.is_empty()
    }

    /// Whether this constraint forbids evaluating the function at the last point.
    pub fn blocks(&self, row: usize) -> bool {
        self.is_kept[row] && self.constraints[row].miss(self.values[row]) != 0.0
    }

    pub fn has_barrier(&self, row: usize) -> bool {
        self.is_kept[row] && self.barrier > 0.0
    }

    pub fn misses<'a>(&'a self, values: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.constraints.iter().zip(values).map(|(constraint, &value)| constraint.miss(value).abs())
    }

    /// Misses within the tolerance are charged too, so that the search gains nothing from them.
    pub fn exact_penalty(&self, values: &[f64]) -> f64 {
        self.misses(values).zip(&self.weights).map(|(miss, weight)| miss * weight).sum()
    }

    /// The terms of the augmented Lagrangian at the last point.
    pub fn lagrangian_penalty(&self) -> f64 {
        let terms = self.lagrangian.iter().enumerate().filter(|&(row, _)| !self.has_barrier(row));
        let each = terms.map(|(row, term)| {
            let next = term.next_multiplier(&self.constraints[row], self.values[row]);
            (next - term.multiplier) * (next + term.multiplier) / (2.0 * term.penalty_parameter)
        });
        each.sum()
    }

    /// The slack at the last point of each finite limit that has a barrier, with its constraint.
    pub fn barrier_slacks(&self) -> impl Iterator<Item = (usize, f64)> + '_ {
        let sides = |row: usize| {
            let (Constraint { low, high, .. }, value) = (&self.constraints[row], self.values[row]);
            [(row, value - low), (row, high - value)]
        };
        let rows = (0..self.values.len()).filter(|&row| self.has_barrier(row));
        rows.flat_map(sides).filter(|pair| pair.1.is_finite())
    }

    pub fn barrier_penalty(&self, scales: &[f64]) -> f64 {
        let logs = self.barrier_slacks().map(|(row, slack)| libm::log(slack / scales[row] + BARRIER_MARGIN));
        -self.barrier * logs.sum::<f64>()
    }

    /// Doubles the weights of the constraints that the last point breaks.
    pub fn raise_broken(&mut self) {
        for ((weight, constraint), &value) in self.weights.iter_mut().zip(&self.constraints).zip(&self.values)
        {
            if constraint.miss(value) != 0.0 {
                *weight = (2.0 * *weight).min(HEAVIEST);
            }
        }
    }
}

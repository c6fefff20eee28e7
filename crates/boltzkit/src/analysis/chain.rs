//! The Markov chain at one temperature: its matrix, and the matrix's action without the matrix.

use std::sync::Mutex;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::flips::Flips;
use super::job::Job;
use crate::exact::decay;
use crate::run::map_in_order;
use crate::sum::Sum;

/// Enough work to be worth a thread.
const STATES_PER_TASK: usize = 1 << 14;

#[derive(Clone, Copy)]
pub(super) struct Chain<'a> {
    pub flips: &'a Flips,
    temperature: f64,
    /// 1/T, kept finite so that a cost of 0 stays 0.
    beta: f64,
}

#[derive(Clone, Copy)]
enum Action {
    Step,
    FrozenStep,
    Laplacian,
}

/// The probability that a redrawn unit ends up flipped, where that costs `gap` times T.
#[inline(always)]
fn logistic_flip(gap: f64) -> f64 {
    let odds = decay(gap.abs());
    (if gap > 0.0 { odds } else { 1.0 }) / (1.0 + odds)
}

/// `exp(−E/T) / Z`, for a temperature above 0.
pub(super) fn boltzmann(energies: &[f64], temperature: f64) -> Vec<f64> {
    let least = energies.iter().copied().fold(f64::INFINITY, f64::min);
    let mut weights: Vec<f64> = energies.iter().map(|energy| decay((energy - least) / temperature)).collect();
    let total = Sum::of(weights.iter().copied());
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

impl<'a> Chain<'a> {
    pub fn new(flips: &'a Flips, temperature: f64) -> Self {
        Self { flips, temperature, beta: temperature.abs().recip().min(f64::MAX) }
    }

    /// The probabilities that `unit`, once redrawn in `state`, is as it was and is flipped.
    fn redraw(self, state: usize, unit: usize) -> (f64, f64) {
        let cost = self.flips.cost(state, unit);
        if self.temperature == 0.0 {
            return (f64::from(cost >= 0.0), f64::from(cost < 0.0));
        }
        (logistic_flip(-cost * self.beta), logistic_flip(cost * self.beta))
    }

    pub fn firing(self) -> Vec<Vec<f64>> {
        let firing = |state: usize, unit| {
            let (kept, flipped) = self.redraw(state, unit);
            if state & self.flips.mask(unit) != 0 { kept } else { flipped }
        };
        let row = |state| (0..self.flips.units).map(|unit| firing(state, unit)).collect();
        (0..self.flips.states()).map(row).collect()
    }

    pub fn matrix(self) -> Vec<Vec<f64>> {
        let (units, states) = (self.flips.units, self.flips.states());
        let row = |state: usize| {
            let (mut row, mut all_kept) = (vec![0.0; states], 0.0);
            for unit in 0..units {
                let (kept, flipped) = self.redraw(state, unit);
                row[state ^ self.flips.mask(unit)] = flipped / units as f64;
                all_kept += kept;
            }
            row[state] = if units == 0 { 1.0 } else { all_kept / units as f64 };
            row
        };
        (0..states).map(row).collect()
    }

    /// Writes `from·M`.
    pub fn step(self, from: &[f64], to: &mut [f64], job: &Job) -> Option<()> {
        if self.flips.units == 0 {
            to.copy_from_slice(from);
            return job.proceed(0.0);
        }
        self.apply(if self.temperature == 0.0 { Action::FrozenStep } else { Action::Step }, from, to, job)
    }

    /// Writes `(I − S)·from`, where S is the symmetric matrix that has the eigenvalues of M.
    pub fn laplacian(self, from: &[f64], to: &mut [f64], job: &Job) -> Option<()> {
        self.apply(Action::Laplacian, from, to, job)
    }

    fn apply(self, action: Action, from: &[f64], to: &mut [f64], job: &Job) -> Option<()> {
        let parts: Vec<_> = to.chunks_mut(STATES_PER_TASK).map(Mutex::new).collect();
        let done = map_in_order(job.run.threads, parts.len(), |task| {
            let mut part = parts[task].lock().ok()?;
            job.proceed((part.len() * self.flips.units) as f64)?;
            dispatch!(Level::new(), simd => gather(simd, self, action, from, task * STATES_PER_TASK, &mut part));
            Some(())
        });
        (done.len() == parts.len()).then_some(())
    }
}

/// Each state gathers from its neighbours, so that threads write apart and sum in one order.
#[simd]
fn gather<S: Simd>(_: S, chain: Chain, action: Action, from: &[f64], first: usize, part: &mut [f64]) {
    let Chain { flips, beta, .. } = chain;
    let len = flips.chunk_len();
    let mut scratch = vec![0.0; 2 * len];
    let (costs, swapped) = scratch.split_at_mut(len);
    for (first, sums) in (first..).step_by(len).zip(part.chunks_exact_mut(len)) {
        let own = &from[first..first + len];
        sums.fill(0.0);
        for unit in 0..flips.units {
            let mask = flips.mask(unit);
            let others = if mask >= len {
                &from[first ^ mask..][..len]
            } else {
                swapped.iter_mut().enumerate().for_each(|(at, other)| *other = own[(at ^ mask) & (len - 1)]);
                &*swapped
            };
            flips.fill_costs(first, unit, costs);
            let terms = sums.iter_mut().zip(&*costs).zip(own.iter().zip(others));
            match action {
                // A redrawn unit forgets its value, so the pair's whole probability is dealt out anew.
                Action::Step => {
                    for ((sum, cost), (own, other)) in terms {
                        *sum += (own + other) * logistic_flip(-cost * beta);
                    }
                }
                Action::FrozenStep => {
                    for ((sum, &cost), (&own, &other)) in terms {
                        *sum += (if cost >= 0.0 { own } else { 0.0 }) + if cost > 0.0 { other } else { 0.0 };
                    }
                }
                // S holds the geometric mean of a flip's probability and its reverse's.
                Action::Laplacian => {
                    for ((sum, &cost), (own, other)) in terms {
                        let root = decay(0.5 * cost.abs() * beta);
                        let odds = root * root;
                        *sum += ((if cost > 0.0 { odds } else { 1.0 }) * own - root * other) / (1.0 + odds);
                    }
                }
            }
        }
        sums.iter_mut().for_each(|sum| *sum /= flips.units as f64);
    }
}

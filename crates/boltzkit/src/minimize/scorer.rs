//! The one way to the objective. It counts evaluations, keeps the best point, and enforces the budget.

use super::allowance::Allowance;
use super::constraint::Rows;
use super::path::{Path, Phase};
use super::{MinimizeOptions, Objective, Point, Variable};
use crate::run::{Halted, Watch};
use crate::{Sense, Stop, Stream};

/// A batch holds at most this many values.
const BATCH_VALUES: usize = 1 << 20;
/// A note costs more than a cheap evaluation, so notes are this fraction of the run so far apart.
const NOTE_RESOLUTION: u64 = 2048;

/// A part of the search gives up at once, with the reason, when it may evaluate no more.
pub(super) type Step<T> = Result<T, Stop>;

/// A point with its energy: the objective with the sign that is minimised, plus the charges for
/// any constraints that it breaks, or +∞ if it has no value.
#[derive(Clone)]
pub(super) struct Place {
    pub values: Vec<f64>,
    pub energy: f64,
}

pub(super) struct Scorer<'a> {
    objective: &'a mut dyn Objective<Error = Stop>,
    pub variables: &'a [Variable],
    /// The variables that are not fixed.
    pub free: &'a [usize],
    pub takes_batches: bool,
    pub allowance: Allowance<'a>,
    pub best: Point,
    pub best_energy: f64,
    /// The last point's energy without the charges.
    pub plain_energy: f64,
    pub rows: Rows,
    pub path: Path,
    watch: &'a Watch<'a, Point>,
    sense: Sense,
    pub is_traced: bool,
    /// The evaluations and the best energy at the last note.
    noted: (u64, f64),
    batch: Vec<f64>,
}

impl<'a> Scorer<'a> {
    pub fn new(
        objective: &'a mut dyn Objective<Error = Stop>,
        (variables, free): (&'a [Variable], &'a [usize]),
        options: &MinimizeOptions,
        watch: &'a Watch<'a, Point>,
        halted: &'a Halted<'a>,
        is_traced: bool,
    ) -> Self {
        let (rows, values) =
            (Rows::new(objective.constraints()), variables.iter().map(|each| each.low).collect());
        Self {
            takes_batches: objective.takes_batches() && rows.is_empty(),
            allowance: Allowance::new(watch, halted, options, free.len() as u64, objective.cycles()),
            objective,
            variables,
            free,
            best: Point { objective: f64::NAN, values, feasible: false },
            best_energy: f64::INFINITY,
            plain_energy: f64::INFINITY,
            rows,
            path: Path::default(),
            watch,
            sense: options.sense(),
            is_traced,
            noted: (0, f64::INFINITY),
            batch: Vec::new(),
        }
    }

    pub fn best_place(&self) -> Place {
        Place { values: self.best.values.clone(), energy: self.best_energy }
    }

    pub fn random_place(&mut self, random: &mut Stream) -> Step<Place> {
        let values: Vec<f64> = self.variables.iter().map(|variable| variable.draw(random)).collect();
        Ok(Place { energy: self.energy(&values)?, values })
    }

    pub fn energy(&mut self, point: &[f64]) -> Step<f64> {
        self.allowance.admit(1, &self.best)?;
        self.allowance.used += 1;
        let value = self.objective.value(point).inspect_err(|&stop| self.allowance.ended = Some(stop))?;
        if self.rows.is_empty() {
            return Ok(self.record(point, value));
        }
        let measured = self.objective.constrained_values(point, &mut self.rows.values);
        measured.inspect_err(|&stop| self.allowance.ended = Some(stop))?;
        Ok(self.record_constrained(point, value))
    }

    /// Brings the best point's energy up to date with the weights.
    pub fn reprice_best(&mut self) {
        if self.best_energy.is_finite() {
            self.best_energy = self.sense.apply(self.best.objective) + self.rows.charge(&self.rows.at_best);
        }
    }

    /// The energies of `points`, which are laid one after another.
    pub fn energies(&mut self, mut points: &[f64], mut energies: &mut [f64]) -> Step<()> {
        let size = self.variables.len();
        if !self.takes_batches {
            let mut pairs = points.chunks(size).zip(energies);
            return pairs.try_for_each(|(point, energy)| self.energy(point).map(|found| *energy = found));
        }
        while !energies.is_empty() {
            let count = self.allowance.admit(energies.len() as u64, &self.best)? as usize;
            let (batch, values);
            ((batch, points), (values, energies)) =
                (points.split_at(count * size), energies.split_at_mut(count));
            self.allowance.used += count as u64;
            self.objective.values(batch, values).inspect_err(|&stop| self.allowance.ended = Some(stop))?;
            batch.chunks(size).zip(values).for_each(|(point, value)| *value = self.record(point, *value));
        }
        Ok(())
    }

    /// The energy of `point` with each of `changes`, a variable and its new value, made alone.
    pub fn energies_near(
        &mut self,
        point: &mut [f64],
        changes: &[(usize, f64)],
        energies: &mut Vec<f64>,
    ) -> Step<()> {
        energies.clear();
        if !self.takes_batches {
            for &(index, value) in changes {
                let kept = std::mem::replace(&mut point[index], value);
                let energy = self.energy(point);
                point[index] = kept;
                energies.push(energy?);
            }
            return Ok(());
        }
        energies.resize(changes.len(), 0.0);
        let (mut batch, most) = (std::mem::take(&mut self.batch), BATCH_VALUES / point.len());
        for (changes, energies) in changes.chunks(most).zip(energies.chunks_mut(most)) {
            batch.clear();
            for (row, &(index, value)) in changes.iter().enumerate() {
                batch.extend_from_slice(point);
                batch[row * point.len() + index] = value;
            }
            self.energies(&batch, energies)?;
        }
        self.batch = batch;
        Ok(())
    }

    fn record(&mut self, point: &[f64], value: f64) -> f64 {
        let energy = if value.is_finite() { self.sense.apply(value) } else { f64::INFINITY };
        if energy < self.best_energy {
            self.adopt(point, value, energy, true);
        }
        energy
    }

    /// A feasible point beats any other, and of two that are not, the nearer to feasible is better.
    fn record_constrained(&mut self, point: &[f64], value: f64) -> f64 {
        self.plain_energy = self.sense.apply(value);
        let energy = self.plain_energy + self.rows.charge(&self.rows.values);
        if !energy.is_finite() {
            return f64::INFINITY;
        }
        let [violation, least] =
            [&self.rows.values, &self.rows.at_best].map(|values| self.rows.violation(values));
        if self.best_energy == f64::INFINITY || (violation, energy) < (least, self.best_energy) {
            self.rows.at_best.clone_from(&self.rows.values);
            self.adopt(point, value, energy, violation == 0.0);
        }
        let strained =
            if self.rows.springs.is_empty() { energy } else { self.plain_energy + self.rows.strain() };
        if strained.is_finite() { strained } else { f64::INFINITY }
    }

    fn adopt(&mut self, point: &[f64], value: f64, energy: f64, feasible: bool) {
        (self.best_energy, self.best.objective, self.best.feasible) = (energy, value + 0.0, feasible);
        self.best.values.copy_from_slice(point);
        self.allowance.improved_at = self.allowance.used;
        if feasible && self.allowance.ended.is_none() {
            let goes_on = self.objective.improved(&self.best).is_ok_and(|flow| flow.is_continue());
            let reached = self.watch.is_reached(self.sense.apply(value)).then_some(Stop::Target);
            self.allowance.ended = if goes_on { reached } else { Some(Stop::Interrupted) };
        }
    }

    /// Adds a moment of the search to its trace and its path.
    pub fn note(&mut self, phase: Phase, point: &[f64], energy: f64, temperature: f64, acceptance: f64) {
        let (evaluations, (noted_at, noted_best)) = (self.allowance.used, self.noted);
        let is_due = evaluations >= noted_at + noted_at / NOTE_RESOLUTION || self.best_energy < noted_best;
        if self.is_traced && is_due && energy.is_finite() {
            self.noted = (evaluations, self.best_energy);
            self.watch
                .monitor
                .advance(0.0, self.best.feasible.then(|| self.sense.apply(self.best.objective)));
            self.watch.monitor.trace(
                evaluations / self.free.len().max(1) as u64,
                temperature,
                energy,
                acceptance,
            );
            self.path.offer(evaluations, phase, self.sense.apply(energy), point);
        }
    }
}

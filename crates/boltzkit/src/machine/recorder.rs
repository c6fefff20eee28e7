//! Records a machine's run unit by unit.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Network, Values};

/// The most units that a run can be followed for.
pub(crate) const MOST_UNITS: usize = 64;
/// Outputs are kept this many times in a cooling.
const OUTPUT_POINTS: f64 = 200.0;

/// The update of one unit.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct UnitUpdate {
    /// The sweep that it belongs to, from 1.
    pub sweep: u64,
    /// The unit's index.
    pub unit: usize,
    /// The temperature.
    pub temperature: f64,
    /// The activation that decided it. In a Gaussian machine that includes the noise.
    pub activation: f64,
    /// The probability that the unit was to be on. A Gaussian machine has none.
    pub firing: Option<f64>,
    /// Every unit's value afterwards. Those of a Gaussian machine are graded.
    pub values: Vec<f64>,
    /// The objective at those values.
    pub objective: f64,
}

/// The graded outputs of a Gaussian machine at one moment.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Outputs {
    /// Sweeps made so far.
    pub sweep: u64,
    /// The temperature.
    pub temperature: f64,
    /// The width of the output function.
    pub a0: f64,
    /// The outputs of the first 64 units.
    pub values: Vec<f64>,
}

/// Takes what happens to the free units, as spins, and restates it for the model as it was given.
pub(crate) struct MachineRecord<'a> {
    model: &'a Network,
    /// The first units' values where they are clamped.
    held: Vec<Option<i8>>,
    wanted_steps: usize,
    records: Mutex<Records>,
}

#[derive(Default)]
struct Records {
    steps: Vec<UnitUpdate>,
    outputs: Vec<Outputs>,
    progress: f64,
}

impl<'a> MachineRecord<'a> {
    pub fn new(model: &'a Network, clamps: &[(usize, i8)], wanted_steps: usize) -> Self {
        let mut held = vec![None; model.len().min(MOST_UNITS)];
        for &(unit, value) in clamps.iter().filter(|clamp| clamp.0 < MOST_UNITS) {
            held[unit] = Some(value);
        }
        Self { model, held, wanted_steps, records: Mutex::default() }
    }

    fn records(&self) -> MutexGuard<'_, Records> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn values(&self, mut spins: impl Iterator<Item = f64>) -> Vec<f64> {
        let value = |spin: f64| if self.model.values() == Values::Spin { spin } else { (1.0 + spin) / 2.0 };
        self.held.iter().filter_map(|held| held.map(f64::from).or_else(|| spins.next().map(value))).collect()
    }

    pub(super) fn wants_steps(&self) -> bool {
        self.records().steps.len() < self.wanted_steps
    }

    /// Notes an update of the free unit `index`, in which it saw this `gap` in energy between off and on.
    pub(super) fn step(
        &self,
        (sweep, temperature): (u64, f64),
        index: usize,
        gap: f64,
        firing: Option<f64>,
        spins: impl Iterator<Item = f64>,
    ) {
        let (model, values) = (self.model, self.values(spins));
        let mut free = (0..self.held.len()).filter(|&unit| self.held[unit].is_none());
        let Some(unit) = free.nth(index).filter(|_| self.wants_steps()) else { return };
        let linear: f64 = model.thresholds().iter().zip(&values).map(|(threshold, v)| threshold * v).sum();
        let pairs: f64 = model.links().map(|(i, j, weight)| weight * values[i] * values[j]).sum();
        let mut objective = model.sense().apply(model.offset() + linear - pairs);
        let mut activation = gap / firing.map_or(1.0, |_| model.values().span());
        if model.is_wide() && firing.is_some() {
            // The machine saw huge terms compressed, and the plain sums above lose the small ones.
            let state: Vec<i8> = values.iter().map(|&value| value as i8).collect();
            objective = model.sense().apply(model.energy_of(&state));
            activation = model.activations(&state).map_or(activation, |exact| exact[unit]);
        }
        self.records().steps.push(UnitUpdate {
            sweep,
            unit,
            temperature,
            activation,
            firing,
            values,
            objective,
        });
    }

    /// Notes the outputs if the run has moved on far enough, and only then asks for them.
    pub(super) fn outputs(&self, progress: f64, moment: Outputs, spins: impl FnOnce() -> Vec<f64>) {
        let mut records = self.records();
        let is_due = records.outputs.is_empty() || (progress - records.progress) * OUTPUT_POINTS >= 1.0;
        if is_due || (progress == 1.0 && records.progress < 1.0) {
            records.progress = progress;
            records.outputs.push(Outputs { values: self.values(spins().into_iter()), ..moment });
        }
    }

    pub fn take(&self) -> (Vec<UnitUpdate>, Vec<Outputs>) {
        let records = std::mem::take(&mut *self.records());
        (records.steps, records.outputs)
    }
}

//! The sweep of the Gaussian machine (Akiyama and others, 1989): graded outputs in lanes.
//!
//! Outputs are held as spins, `x = 2o − 1 = tanh(a / a0)`. A unit's net input is the energy that
//! it would save by turning on, which is twice its field.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;

use super::lane::RowF32;
use super::layout::{Layout, Visitor};
use super::panels::DensePanels;
use super::precision::{NumberType, Precision};
use super::sparse::Sparse;
use super::{Replicas, Rule};
use crate::vector::{Generator, WIDTH, tanh};
use crate::{Network, Stage, Stream};

/// √(8/π): with noise of this many times T, the firing curve has the logistic's slope at 0.
const NOISE_PER_TEMPERATURE: f64 = 1.595_769_121_605_730_8;
/// Nominal cycles for one unit's noise and output.
const UNIT_COST: u64 = 80;

/// The parameters that the schedule does not give.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct GaussianParameters {
    /// The width of the output function at the start. 0 makes it a step.
    pub a0: f64,
    /// The share of the run after which `a0` has halved.
    pub sharpen_time: f64,
    /// The time step Δt.
    pub dt: f64,
    /// The time constant τ with which an activation decays.
    pub tau: f64,
}

impl GaussianParameters {
    /// The width of the output function at `progress`.
    pub fn a0_at(&self, progress: f64) -> f64 {
        self.a0 / (1.0 + progress / self.sharpen_time)
    }
}

enum Weights {
    Sparse(Sparse<RowF32>),
    Bytes(DensePanels<i8>),
    Reals(DensePanels<f32>),
}

macro_rules! with_layout {
    ($weights:expr, $layout:ident => $work:expr) => {
        match $weights {
            Weights::Sparse($layout) => $work,
            Weights::Bytes($layout) => $work,
            Weights::Reals($layout) => $work,
        }
    };
}

impl Layout<RowF32> for Weights {
    fn units(&self) -> &[u32] {
        with_layout!(self, layout => layout.units())
    }

    fn energy(&self, total: f64) -> f64 {
        with_layout!(self, layout => layout.energy(total))
    }

    #[inline(always)]
    fn visit<S: Simd, V: Visitor<RowF32>>(&self, simd: S, spins: &mut [RowF32], visitor: &mut V) {
        with_layout!(self, layout => layout.visit(simd, spins, visitor))
    }
}

pub(crate) struct Gaussian {
    layout: Weights,
    step: f64,
    pub sweep_cost: u64,
    pub energy_error: f64,
    pub parameters: GaussianParameters,
    /// The activation that a start's spins stand for, as a multiple of `a0`.
    commitment: f32,
}

impl Gaussian {
    /// A start that is not `warm` only tilts the outputs from the middle of their range.
    pub fn new(network: &Network, coldest: f64, parameters: GaussianParameters, warm: bool) -> Self {
        let precision = Precision::fit(network, coldest, Rule::Gibbs);
        let (size, links, step) = (network.len() as u64, network.link_count() as u64, precision.step);
        // A link is two entries, and one that is looked up costs three of those read in order.
        let layout = match size * size < 6 * links {
            true if precision.weight_width() == NumberType::I8 => {
                Weights::Bytes(DensePanels::new(network, step))
            }
            true => Weights::Reals(DensePanels::new(network, step)),
            false => Weights::Sparse(Sparse::new(
                network,
                &Precision { width: NumberType::F32, ..precision },
                Rule::Gibbs,
                None,
            )),
        };
        Self {
            layout,
            step,
            sweep_cost: UNIT_COST * size + (size * size).min(6 * links),
            energy_error: precision.energy_error.max(step * 1e-3 * size as f64),
            parameters,
            commitment: if warm { 3.0 } else { 0.1 },
        }
    }

    pub fn units(&self, start: &[u64], mut stream: Stream) -> GradedUnits<'_> {
        let mut outputs = self.layout.import(start);
        let mut activations = outputs.clone();
        let a0 = (self.parameters.a0 / self.step).min(1e30) as f32;
        let output = if a0 > 0.0 { libm::tanhf(self.commitment) } else { 1.0 };
        for (rows, factor) in [(&mut outputs, output), (&mut activations, a0 * self.commitment)] {
            rows.iter_mut().flat_map(AsMut::as_mut).for_each(|value| *value *= factor);
        }
        GradedUnits { kernel: self, outputs, activations, generator: Generator::new(&mut stream) }
    }
}

pub(crate) struct GradedUnits<'a> {
    kernel: &'a Gaussian,
    outputs: Vec<RowF32>,
    /// In the layout's steps.
    activations: Vec<RowF32>,
    generator: Generator,
}

impl GradedUnits<'_> {
    pub const LANES: usize = WIDTH;

    /// The activation and the output, as a spin, of the first `count` units in the first replica.
    pub fn first_replica(&self, count: usize) -> Vec<(f64, f64)> {
        let layout = &self.kernel.layout;
        let mut units = vec![(0.0, 0.0); count.min(self.outputs.len())];
        for (site, &unit) in layout.units().iter().enumerate().filter(|(_, unit)| (**unit as usize) < count) {
            let [activation, output] = [&self.activations, &self.outputs].map(|rows| rows[site].as_ref()[0]);
            units[unit as usize] = (f64::from(activation) * self.kernel.step, f64::from(output));
        }
        units
    }
}

impl Replicas for GradedUnits<'_> {
    fn advance(&mut self, stage: Stage, sweeps: u64) {
        dispatch!(Level::new(), simd => advance(simd, self, stage, sweeps));
    }

    /// The energies of the nearest binary states.
    fn measure(&mut self, energies: &mut [f64]) {
        let mut packed = vec![0; self.outputs.len()];
        self.export(&mut packed);
        self.kernel.layout.measure(&mut self.kernel.layout.import(&packed), energies);
    }

    fn export(&mut self, packed: &mut [u64]) {
        self.kernel.layout.export(&self.outputs, packed);
    }
}

struct Update<'a> {
    activations: std::slice::IterMut<'a, RowF32>,
    generator: Generator,
    /// Normal numbers come in pairs.
    spare: Option<[f32; WIDTH]>,
    kept: f32,
    gain: f32,
    noise: f32,
    sharpness: f32,
}

impl Visitor<RowF32> for Update<'_> {
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, outputs: &mut RowF32, field: f32x16<S>, _: f32) {
        let Some(activations) = self.activations.next() else { return };
        let normal = match self.spare.take() {
            Some(spare) => f32x16::from_slice(simd, &spare),
            None => {
                let [first, second] = self.generator.normals(simd);
                self.spare = Some(second.into());
                first
            }
        };
        let before = f32x16::from_slice(simd, activations.as_ref());
        let activation = before * self.kept + normal * self.noise + field * self.gain;
        activation.store_slice(activations.as_mut());
        let output = match self.sharpness.is_finite() {
            true => tanh(activation * self.sharpness),
            // A threshold unit keeps its output at a tie.
            false => {
                let held = f32x16::from_slice(simd, outputs.as_ref());
                f32x16::splat(simd, 1.0).copysign(activation.simd_eq(0.0).select(held, activation))
            }
        };
        output.store_slice(outputs.as_mut());
    }
}

#[simd]
fn advance<S: Simd>(simd: S, units: &mut GradedUnits<'_>, stage: Stage, sweeps: u64) {
    let Gaussian { ref layout, parameters, step, .. } = *units.kernel;
    let GaussianParameters { dt, tau, .. } = parameters;
    for _ in 0..sweeps {
        let mut update = Update {
            activations: units.activations.iter_mut(),
            generator: units.generator,
            spare: None,
            kept: (1.0 - dt / tau) as f32,
            gain: (2.0 * dt) as f32,
            noise: (dt * NOISE_PER_TEMPERATURE * stage.temperature / step).min(1e25) as f32,
            sharpness: (step / parameters.a0_at(stage.progress)) as f32,
        };
        layout.visit(simd, &mut units.outputs, &mut update);
        units.generator = update.generator;
    }
}

//! Discrete simulated bifurcation (Goto and others, Science Advances 7, 2021), in fixed point.
//!
//! Each unit is a particle between two walls, and its spin is its side. Its field pushes it, and a
//! spring that slackens over the run pulls it to the middle. All units move at once, so a step is
//! one product where a sweep of Metropolis is a long chain of them. Here a sweep is two steps, which
//! leave the spins in the buffer where they began.

use std::sync::Arc;

use boltzkit::Stage;
use boltzkit::backend::Rounded;

use super::matrix::{BitMatrix, TILE};
use crate::algorithm::{BatchDispatches, HostBuffers, SweepAlgorithm};
use crate::gpu::Gpu;

/// The walls are at ± 2 to this power, as in `bifurcation.wgsl`. The spring has as many bits.
const POINT: i32 = 13;
/// The time step squared. It is the first stiffness too, since that is 1.
const STEP_SQUARED: f64 = 1.25;
/// The push of a typical field.
const COUPLING: f64 = 0.45;

pub(super) struct Bifurcation {
    matrix: Arc<BitMatrix>,
    gain: [u32; 2],
}

impl Bifurcation {
    pub fn new(network: &Rounded<'_>, matrix: Arc<BitMatrix>) -> Self {
        Self { matrix, gain: gain(network) }
    }
}

/// The factor and the shift that turn a field into a change of velocity, without overflow.
pub(crate) fn gain(network: &Rounded<'_>) -> [u32; 2] {
    let (mut squares, mut reach) = (0.0, 1.0f64);
    for unit in 0..network.units() {
        let terms = network.row(unit).map(|(_, weight)| weight).chain([network.bias(unit)]).map(i64::from);
        let (sum, square) =
            terms.fold((0, 0), |(sum, square), term| (sum + term.abs(), square + term * term));
        (squares, reach) = (squares + square as f64, reach.max(sum as f64));
    }
    let typical = (squares.max(1.0) / network.units() as f64).sqrt();
    let factor = |shift: i32| (STEP_SQUARED * COUPLING / typical * 2f64.powi(POINT + shift)).round();
    let shift = (2..31).take_while(|&shift| factor(shift) * reach < 2f64.powi(30)).last().unwrap_or(1);
    [factor(shift) as u32, shift as u32]
}

/// The spring's stiffness.
pub(crate) fn level(stage: Stage) -> u32 {
    (STEP_SQUARED * (1.0 - stage.progress) * 2f64.powi(POINT)).round() as u32
}

impl SweepAlgorithm for Bifurcation {
    fn name(&self) -> String {
        format!("gpu momentum {}", self.matrix.describe())
    }

    fn sweep_work(&self) -> (u64, u64) {
        (2, 2 * self.matrix.product_operations())
    }

    fn bits_per_replica(&self) -> usize {
        32 * TILE * self.matrix.tile_count()
    }

    fn level(&self, stage: Stage, _: f64) -> u32 {
        level(stage)
    }

    fn program(&self, gpu: &Gpu, lanes: usize, buffers: &HostBuffers) -> BatchDispatches {
        let matrix = &*self.matrix;
        let mut shader = matrix.shader(gpu, include_str!("bifurcation.wgsl"), lanes);
        shader.constants.gain = self.gain;
        let (particles, tiles) = (&gpu.buffer(self.bits_per_replica() * lanes / 8), matrix.tile_count());
        let mut launch = None;
        let mut program = matrix.program(gpu, lanes, buffers, |spins| {
            launch = Some(shader.dispatch("launch", &[(6, spins), (7, particles)], tiles * lanes));
            let spare = &gpu.buffer(spins.size() as usize);
            let step = |(from, to)| {
                let used = [&matrix.factors(from)[..], &[(7, particles), (8, to)]].concat();
                shader.dispatch("push", &used, tiles * lanes / TILE)
            };
            [(spins, spare), (spare, spins)].map(step).into()
        });
        program.start.extend(launch);
        program
    }
}

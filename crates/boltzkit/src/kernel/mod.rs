//! The vector sweeps, behind traits that another back end can implement.
//!
//! A kernel works on a network of ±1 spins. States cross its boundary packed: one word for each
//! unit, whose bit `k` is set where replica `k` has that unit at +1.

mod dense;
mod lane;
mod noise;
mod precision;
mod sparse;
#[cfg(test)]
mod tests;

use dense::Dense;
use precision::{Precision, Width};
use sparse::Sparse;

use crate::{Network, Stage, Stream};

/// A network prepared for fast sweeps.
pub trait Kernel: Sync {
    /// A short description, such as `sparse i8`.
    fn name(&self) -> String;

    /// How many replicas advance together, from 1 to 64.
    fn lanes(&self) -> usize;

    /// Roughly the processor cycles that one sweep of all lanes takes. Budgets are counted in it,
    /// so it must not depend on the machine.
    fn sweep_cost(&self) -> u64;

    /// How far a measured energy may be from the exact one.
    fn energy_error(&self) -> f64;

    /// A batch of replicas in the packed state `start`, which draws on `stream`.
    fn replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_>;
}

/// A batch of independent replicas of one network.
pub trait Replicas {
    /// Updates every unit of every replica `sweeps` times.
    fn advance(&mut self, stage: Stage, sweeps: u64);

    /// Writes each replica's energy.
    fn measure(&mut self, energies: &mut [f64]);

    /// Writes the packed state.
    fn export(&self, packed: &mut [u64]);
}

/// One replica's spins, from a packed state.
pub(crate) fn unpack(packed: &[u64], lane: usize) -> Vec<i8> {
    packed.iter().map(|word| (word >> lane & 1) as i8 * 2 - 1).collect()
}

/// A packed state with every replica in `spins`.
pub(crate) fn broadcast(spins: &[i8]) -> Vec<u64> {
    spins.iter().map(|&spin| if spin > 0 { u64::MAX } else { 0 }).collect()
}

/// The dense kernel holds a whole matrix, so a sparse network gets it only up to this size.
const LARGEST_FILLED_IN: usize = 6000;

/// The faster kernel for a spin network that is run down to the temperature `coldest`, and in
/// which about the share `acceptance` of updates flip a unit.
pub(crate) fn choose(network: &Network, coldest: f64, acceptance: f64) -> Box<dyn Kernel> {
    let precision = Precision::fit(network, coldest);
    let dense_cost = dense::sweep_cost(network.len(), &precision, acceptance);
    let lane_cost = sparse::sweep_cost(network, &precision) / precision.width.lanes() as u64;
    let fits = network.couplings().is_dense() || network.len() <= LARGEST_FILLED_IN;
    if fits && dense_cost < lane_cost {
        dense_kernel(network, &precision, dense_cost)
    } else {
        sparse_kernel(network, &precision)
    }
}

fn sparse_kernel(network: &Network, precision: &Precision) -> Box<dyn Kernel> {
    match precision.width {
        Width::I8 => Box::new(Sparse::<i8>::new(network, precision)),
        Width::I16 => Box::new(Sparse::<i16>::new(network, precision)),
        Width::F32 => Box::new(Sparse::<f32>::new(network, precision)),
        Width::F64 => Box::new(Sparse::<f64>::new(network, precision)),
    }
}

fn dense_kernel(network: &Network, precision: &Precision, cost: u64) -> Box<dyn Kernel> {
    match (precision.weight_width(), precision.width) {
        (Width::I8, Width::I8 | Width::I16) => Box::new(Dense::<i8, i16>::new(network, precision, cost)),
        (_, Width::I8 | Width::I16) => Box::new(Dense::<i16, i16>::new(network, precision, cost)),
        (Width::I8, Width::F32) => Box::new(Dense::<i8, f32>::new(network, precision, cost)),
        (Width::I16, Width::F32) => Box::new(Dense::<i16, f32>::new(network, precision, cost)),
        (_, Width::F32) => Box::new(Dense::<f32, f32>::new(network, precision, cost)),
        (_, Width::F64) => Box::new(Dense::<f64, f64>::new(network, precision, cost)),
    }
}

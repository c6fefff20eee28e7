//! The Boltzmann, Hopfield and Gaussian machines, as kernels that a solve can run.

mod gaussian;
mod options;
mod recorder;
mod stepper;
#[cfg(test)]
mod tests;

pub(crate) use gaussian::GaussianMachine;
pub use options::{GaussianCase, GaussianOptions, Order};
pub(crate) use recorder::{MOST_UNITS, MachineRecord};
pub use recorder::{Outputs, UnitUpdate};
pub(crate) use stepper::SingleUnitMachine;

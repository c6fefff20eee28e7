//! The Boltzmann, Hopfield and Gaussian machines, as kernels that a solve can run.

mod gaussian;
mod options;
mod recorder;
mod stepper;
#[cfg(test)]
mod tests;

pub(crate) use gaussian::GaussianMachine;
pub use options::{GaussianCase, GaussianOptions, Order};
pub(crate) use recorder::{Journal, MOST_UNITS};
pub use recorder::{Outputs, Step};
pub(crate) use stepper::Stepper;

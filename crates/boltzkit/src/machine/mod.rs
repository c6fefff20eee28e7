//! The Boltzmann, Hopfield and Gaussian machines, as kernels that a solve can run.

mod gaussian;
mod journal;
mod options;
mod stepper;
#[cfg(test)]
mod tests;

pub(crate) use gaussian::GaussianMachine;
pub(crate) use journal::{Journal, MOST_UNITS};
pub use journal::{Outputs, Step};
pub use options::{GaussianCase, GaussianOptions, Order};
pub(crate) use stepper::Stepper;

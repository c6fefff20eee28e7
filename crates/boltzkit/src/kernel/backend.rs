//! The source of kernels that are not the CPU's.

use super::{Kernel, Rounded};
use crate::Result;

/// A device that anneals networks of whole numbers.
pub trait Backend {
    /// What to call it in a result.
    fn name(&self) -> String;

    /// Prepares `network`. `replicas` is how many are wanted in all, if the user said.
    fn kernels(&self, network: &Rounded<'_>, replicas: Option<usize>) -> Result<Kernels>;
}

/// A network on a device.
pub struct Kernels {
    /// Metropolis sweeps.
    pub annealing: Box<dyn Kernel>,
    /// Dynamics that the default search tries beside annealing. They follow a stage's progress, and
    /// need neither its temperature nor a start.
    pub bifurcation: Option<Box<dyn Kernel>>,
}

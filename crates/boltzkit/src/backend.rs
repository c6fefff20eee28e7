//! What a device other than the CPU implements, and is given. `boltzkit-gpu` is such a back end.
//!
//! A back end supplies only sweeps. Temperatures, budgets, merging and rescoring stay in
//! [`solve_on`], which is [`solve_with`](crate::solve_with) on its kernels.

use crate::Result;
use crate::kernel::Kernel;
pub use crate::kernel::{PLANE_LANES, Rounded, threshold_quantiles};
pub use crate::solve::solve_on;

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
    pub rival: Option<Box<dyn Kernel>>,
}

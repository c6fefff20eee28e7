//! What a device other than the CPU implements, and is given. `boltzkit-gpu` is such a back end.
//!
//! A back end supplies only sweeps. Temperatures, budgets, merging and rescoring stay in
//! [`solve_on`], which is [`solve_with`](crate::solve_with) on its kernels.

pub use crate::kernel::{Backend, Kernels, PLANE_LANES, Rounded, threshold_quantiles};
pub use crate::network_search::solve_on;

//! Markov chain Monte Carlo over any [`Ensemble`]: parallel tempering, its diagnostics, and log Z.
//!
//! A [`Target`] is a family of distributions over binary units, `p(x) ∝ base(x)·exp(−E(x)/T)`, whose
//! base has independent units. Its ensembles are the spin kernels or the learner's Gibbs engine.

mod budget;
mod chains;
mod diagnostics;
mod ensemble;
mod estimate;
mod group;
pub(crate) mod importance;
mod ladder;
mod partition;
pub(crate) mod resample;
mod sampler;
mod spins;
mod stepping_stones;
mod tempering;

pub(crate) use budget::WorkBudget;
pub(crate) use ensemble::{Ensemble, Spins, Target};
pub use estimate::Estimate;
pub(crate) use estimate::log_sum;
pub(crate) use partition::{LogPartition, PartitionOptions, log_partition};
pub(crate) use sampler::{AdaptiveSampler, Draws, Thinning, draw_states};
pub(crate) use spins::SpinTarget;
pub(crate) use tempering::Ladders;

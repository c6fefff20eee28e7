//! The numerical cores: exact sums in double precision, and Gibbs chains in single precision.

mod chain;
mod ensemble;
mod exact;
mod levels;
mod machine;
mod restricted;
mod samples;
mod update;
pub(super) mod vector;

pub(super) use chain::{Chain, GibbsSampler, Replica, prepare};
pub(super) use ensemble::GibbsEnsemble;
pub(super) use exact::Enumerator;
pub(super) use levels::ClampedLevels;
pub(super) use machine::Machine;
pub(super) use restricted::{GradedRows, RestrictedGradient};
pub(super) use samples::SampleSlots;
pub(super) use update::{GradientStep, StepFactors};

/// Says whether long work must be given up.
pub(super) type Halted<'a> = &'a (dyn Fn() -> bool + Sync);

pub(super) fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-x))
}

pub(super) fn logit(p: f64) -> f64 {
    libm::log(p / (1.0 - p))
}

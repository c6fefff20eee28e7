//! Numerical methods that several kinds of model share.

mod lbfgs;
mod linear;

pub(crate) use lbfgs::Lbfgs;
pub(crate) use linear::{add_scaled, dot};

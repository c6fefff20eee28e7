//! Numerical methods that several kinds of model share.

mod disjoint_sets;
mod exponents;
mod lbfgs;
mod linear;

pub(crate) use disjoint_sets::DisjointSets;
pub(crate) use exponents::{EXPONENTS, exponent, exponent_gaps};
pub(crate) use lbfgs::Lbfgs;
pub(crate) use linear::{add_scaled, dot};

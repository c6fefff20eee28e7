//! Functions and random numbers that SIMD lacks, sixteen at a time.
//!
//! Products and sums are never fused, so that every processor gives the same bits.

mod math;
mod random;

pub(crate) use math::{exp, ln, tanh};
pub(crate) use random::{Generator, WIDTH};

//! The files of tours and quadratic assignments, and of their solutions.

pub(crate) mod distances;
pub(crate) mod order;
pub(crate) mod places;
pub(crate) mod qaplib;
pub(crate) mod tsplib;
mod words;
pub(crate) mod write;

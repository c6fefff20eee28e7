//! The files of tours and quadratic assignments.

mod degrees;
pub(crate) mod distances;
pub(crate) mod places;
pub(crate) mod qaplib;
pub(crate) mod roads;
pub(crate) mod tsplib;
pub(crate) mod words;

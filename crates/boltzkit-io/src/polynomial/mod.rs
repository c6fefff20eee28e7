//! The files that hold clauses, or products of any number of variables.

pub(crate) mod dimacs;
pub(crate) mod products;
pub(crate) mod write;

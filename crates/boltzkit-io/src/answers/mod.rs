//! The files that hold a solution, a start or a distribution. All are JSON, a table or a plain list.

pub(crate) mod distribution;
mod given;
pub(crate) mod order;
pub(crate) mod point;
mod sheet;
pub(crate) mod state;
pub(crate) mod write;

//! The files that hold a solution, a start or a distribution. All are JSON, a table or a plain list.

pub(crate) mod distribution;
pub(crate) mod edges;
pub(crate) mod order;
pub(crate) mod point;
pub(crate) mod routes;
mod solver_output;
mod solver_points;
pub(crate) mod state;
mod table;
mod values;
pub(crate) mod write;

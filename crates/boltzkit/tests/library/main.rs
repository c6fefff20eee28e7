//! The library as its users call it.

mod analysis_limits;
mod chain;
mod checkpoints;
mod constrained;
mod constrained_precision;
mod control;
mod formulas;
mod function_control;
mod function_feasibility;
mod functions;
mod learning;
mod machines;
mod models;
mod odd_models;
mod optimality;
mod permutation_guarantees;
mod permutations;
mod problems;
mod roads;
mod sampling;
mod scales;
mod subject_to;
mod textbook;
mod views;
mod worked_example;

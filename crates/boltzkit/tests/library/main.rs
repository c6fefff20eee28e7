//! The library as its users call it.

mod analysis_limits;
mod chain;
mod control;
mod machines;
mod models;
mod odd_models;
mod optimality;
mod sampling;
mod views;
mod worked_example;

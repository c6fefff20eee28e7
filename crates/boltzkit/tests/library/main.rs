//! The library as its users call it.

mod control;
mod machines;
mod models;
mod odd_models;
mod optimality;
mod sampling;
mod views;

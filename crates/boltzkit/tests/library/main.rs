//! The library as its users call it.

mod control;
mod models;
mod odd_models;
mod optimality;
mod views;

//! One module for each subcommand, with its `Arguments` and its `run`.

pub mod analyze;
pub mod convert;
pub mod evaluate;
pub mod learn;
pub mod minimize;
pub mod sample;
pub mod solve;

/// How a command that gave a result came to its end.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Finished,
    Interrupted,
}

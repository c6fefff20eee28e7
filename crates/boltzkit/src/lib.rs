//! Simulated annealing and stochastic neural networks.

mod driver;
mod error;
pub mod limits;
mod network;
mod run;
mod schedule;
mod sum;

pub use driver::Stage;
pub use error::{Error, Result};
pub use network::{Names, Network, NetworkBuilder, Role, Sense, Values, View};
pub use run::{Budget, Cancel, Hooks, Progress, RunOptions, Seed, Stop, Stream, TracePoint};
pub use schedule::{Cooling, Schedule, ScheduleOptions};

//! The one search that every kind of model shares: its options, its executor and its result.
//!
//! A kind of model implements [`Model`]. Code that is written against that trait serves them all:
//!
//! ```
//! use boltzkit::search::{self, Model, ScoredState, SearchOptions, Status};
//!
//! fn best_of_three<M: Model>(model: &M) -> boltzkit::Result<(f64, Status)> {
//!     let mut options = M::Options::default();
//!     options.set_shared(search::SharedOptions { reads: Some(3), ..options.shared() });
//!     let result = search::solve(model, &options)?;
//!     Ok((result.best.objective(), result.status))
//! }
//!
//! let ring = boltzkit::Network::max_cut(5, (0..5).map(|i| (i, (i + 1) % 5, 1.0)))?;
//! assert_eq!(best_of_three(&ring)?, (4.0, Status::Feasible));
//! # Ok::<(), boltzkit::Error>(())
//! ```

mod calibration;
mod chain;
mod executor;
mod model;
mod options;
mod order;
mod result;
mod variables;

pub(crate) use calibration::temperatures_for;
pub(crate) use chain::{AnnealPlan, Chain, ChainContext, SweepStatistics};
pub(crate) use executor::execute;
pub use executor::{Search, Solver, solve, solve_with};
pub use model::{Model, ResultOf, ScoredState};
pub(crate) use model::{combine, keep_best_distinct, put_best_on_top};
pub use options::{Divisible, SearchOptions, SharedOptions};
pub(crate) use options::{search_options, share_of};
pub(crate) use order::check_order;
pub use order::{OrderOptions, ScoredOrder};
pub use result::{SearchResult, Status};
pub use variables::VariableOptions;
pub(crate) use variables::{check_length, held_values};

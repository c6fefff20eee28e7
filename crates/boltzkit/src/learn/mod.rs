//! Learning Boltzmann machines from data, scoring them, and using them as memories.
//!
//! What is learned is an ordinary [`Network`](crate::Network). Its units that are not hidden are the
//! columns of its [`Data`], in order.
//!
//! ```
//! use boltzkit::learn::{Data, RecallOptions, ScoreOptions, TrainOptions, recall, score, train};
//!
//! // The first two units always agree.
//! let data = Data::from_rows([[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]])?;
//! let network = train(&data, &TrainOptions::default())?.network;
//!
//! let found = score(&network, &data, &ScoreOptions::default())?;
//! assert!(found.log_likelihood > found.independent + 0.6);
//!
//! let mut cue = Data::new(data.names().clone())?;
//! cue.push(&[Some(true), None, Some(false)], 1.0)?;
//! assert_eq!(recall(&network, &cue, &RecallOptions::default())?.rows.get(0, 1), Some(true));
//! # Ok::<(), boltzkit::Error>(())
//! ```

mod alignment;
mod bits;
mod correlations;
mod data;
mod drawn;
mod edges;
mod elimination;
mod engine;
mod graph;
mod impute;
mod levels;
mod likelihood;
mod low_rank_flow;
mod memory;
mod rbm;
mod recall;
mod recall_levels;
mod rows;
mod sampled_sum;
mod score;
mod settle;
mod shape;
mod target;
mod train;

pub use crate::mcmc::Estimate;
pub use correlations::Correlations;
pub use data::Data;
pub use edges::{Edge, EdgeMethod, EdgeOptions, Edges, edges, edges_with};
pub use impute::Imputer;
pub use memory::{MemorizeOptions, Memory, MemoryRule, memorize, memorize_with};
pub use rbm::{Rbm, SparseRows};
pub use recall::{RecallMode, RecallOptions, Recalled, recall, recall_with};
pub use score::{Score, ScoreOptions, score, score_with};
pub use train::{
    CurvePoint, Estimator, Measure, Parameter, Penalty, Rule, TeachingStep, Topology, TrainOptions, Training,
    train, train_with,
};

//! What an analysis is asked.

use super::{CoolingOptions, Start};
use crate::limits;

/// A part of an analysis. Each has its own limit of size.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Part {
    /// The logarithm of the partition function
    LogZ,
    /// Mean energy, entropy, marginals and correlations
    Moments,
    /// The states of lowest energy
    Lowest,
    /// Each state's energy and stationary probability
    States,
    /// Local and global minima, with their basins
    Minima,
    /// Each state's activations and firing probabilities
    Firing,
    /// The transition matrix
    Transition,
    /// The distribution after each step
    Evolution,
    /// The step at which equilibrium is reached
    Equilibrium,
    /// The second eigenvalue and the spectral gap
    Gap,
}

impl Part {
    pub(super) const ALL: [Self; 10] = [
        Self::LogZ,
        Self::Moments,
        Self::Lowest,
        Self::States,
        Self::Minima,
        Self::Firing,
        Self::Transition,
        Self::Evolution,
        Self::Equilibrium,
        Self::Gap,
    ];

    /// The most free units for which the part can be asked.
    pub fn limit(self) -> usize {
        match self {
            Self::LogZ | Self::Moments | Self::Lowest => limits::ENUMERATED_UNITS,
            Self::States | Self::Minima | Self::Evolution | Self::Equilibrium | Self::Gap => {
                limits::CHAIN_UNITS
            }
            Self::Firing => limits::FIRING_UNITS,
            Self::Transition => limits::MATRIX_UNITS,
        }
    }

    /// The most free units for which the part is given unasked.
    pub fn default_limit(self) -> usize {
        match self {
            Self::LogZ | Self::Moments | Self::Lowest | Self::States | Self::Transition => self.limit(),
            Self::Minima => 20,
            Self::Equilibrium | Self::Gap => 16,
            Self::Firing | Self::Evolution => limits::MATRIX_UNITS,
        }
    }
}

impl std::fmt::Display for Part {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        serde::Serialize::serialize(self, formatter)
    }
}

/// The options of [`analyze`](super::analyze).
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct AnalyzeOptions {
    /// One temperature or several, 0 included; by default the network's own
    #[cfg_attr(
        feature = "clap",
        arg(
            short = 'T',
            long = "temperature",
            alias = "temperatures",
            value_name = "T,T,..",
            value_delimiter = ','
        )
    )]
    pub temperatures: Vec<f64>,
    /// Steps of the chain to follow, or of a cooling curve; by default up to equilibrium, and at most 200
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub steps: Option<usize>,
    /// The chain has settled when a step moves no probability by this much; by default 0.0005
    #[cfg_attr(feature = "clap", arg(long, value_name = "P"))]
    pub tolerance: Option<f64>,
    /// Give these parts alone, however slow; by default, all that are quick at the network's size
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "PART,..", value_delimiter = ',', ignore_case = true)
    )]
    pub only: Vec<Part>,
    /// Worker threads; by default one for each core
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub threads: Option<usize>,
    /// A schedule to follow the distribution through.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub cooling: CoolingOptions,
    /// The distribution at step 0.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub start: Start,
    /// Units that are held, as index and value. States and averages are over the other units.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub clamps: Vec<(usize, i8)>,
}

//! The direction of an objective, which every kind of model has.

use serde::{Deserialize, Serialize};

/// Whether the objective should be small or large.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum Sense {
    /// Smaller is better: the objective is the energy.
    #[default]
    #[serde(rename = "min")]
    Minimize,
    /// Larger is better: the objective is minus the energy.
    #[serde(rename = "max")]
    Maximize,
}

impl Sense {
    /// Turns an energy into an objective, or an objective into an energy.
    pub fn apply(self, value: f64) -> f64 {
        // Adding zero turns −0 into 0.
        (if self == Self::Minimize { value } else { -value }) + 0.0
    }
}

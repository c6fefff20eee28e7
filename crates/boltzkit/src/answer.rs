//! One answer to a network.

/// A state and its objective, rescored from the model as it was given.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Answer {
    /// The objective, in the model's own sign.
    pub objective: f64,
    /// Each variable's value, in index order.
    pub state: Vec<i8>,
}

//! The elastic-net penalty on the weights (Zou and Hastie, 2005).

/// Each stage's penalty is this many times lighter than the last.
pub(super) const PENALTY_DECAY: f64 = 3.0;

/// The loss of a mean row gains `l1·|w| + l2·w²/2` for each weight, for 0/1 units at temperature 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Penalty {
    /// The factor that drives weights to zero.
    pub l1: f64,
    /// The factor that keeps weights small.
    pub l2: f64,
}

impl Penalty {
    pub(super) fn times(self, factor: f64) -> Self {
        Self { l1: self.l1 * factor, l2: self.l2 * factor }
    }
}

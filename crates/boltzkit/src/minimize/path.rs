//! Where a search went, thinned to what a figure can show.

/// A path that reaches this many points, or this many values, drops every other point.
const MOST_POINTS: usize = 1024;
const MOST_VALUES: usize = 1 << 18;

/// The part of the search that made a move.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Phase {
    /// Annealing, one variable at a time.
    Walk,
    /// A line search along each variable for a deeper local minimum.
    Scan,
    /// The covariance matrix adaptation evolution strategy.
    #[serde(rename = "cma-es", alias = "cloud")]
    CmaEs,
    /// Local descent.
    Polish,
}

/// One point that the search stood at.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct PathPoint {
    /// The evaluations that were made until then.
    pub evaluations: u64,
    /// What the search was doing.
    pub phase: Phase,
    /// The function's value there.
    pub objective: f64,
    /// The variables' values.
    pub values: Vec<f64>,
}

#[derive(Default)]
pub(super) struct SearchPath {
    pub points: Vec<PathPoint>,
    seen: u64,
    thinnings: u32,
}

impl SearchPath {
    pub fn offer(&mut self, evaluations: u64, phase: Phase, objective: f64, values: &[f64]) {
        if self.seen.trailing_zeros() >= self.thinnings {
            self.points.push(PathPoint { evaluations, phase, objective, values: values.to_vec() });
        }
        self.seen += 1;
        if self.points.len() >= MOST_POINTS.min(MOST_VALUES / values.len().max(1)) {
            self.points = std::mem::take(&mut self.points).into_iter().step_by(2).collect();
            self.thinnings += 1;
        }
    }
}

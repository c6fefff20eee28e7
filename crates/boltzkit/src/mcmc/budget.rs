//! What a Monte Carlo computation may spend, and how it is watched.

use std::time::Instant;

use crate::Seed;

#[derive(Clone, Copy)]
pub(crate) struct WorkBudget<'a> {
    /// The nominal cycles to plan for. It may be infinite.
    pub work: f64,
    /// A time to plan for as well, by the speed that is measured.
    pub deadline: Option<Instant>,
    pub seed: Seed,
    pub threads: usize,
    /// Says whether the work must be given up at once.
    pub halted: &'a (dyn Fn() -> bool + Sync),
    /// Told of each further share of the work that is done.
    pub advance: &'a (dyn Fn(f64) + Sync),
}

impl WorkBudget<'_> {
    /// This much work on one thread, which nothing watches or stops.
    pub fn unwatched(work: f64, seed: Seed) -> Self {
        Self { work, deadline: None, seed, threads: 1, halted: &|| false, advance: &|_| {} }
    }

    /// A `share` of the work and of the time that is left, for the part numbered `index`.
    pub fn part(self, index: u64, share: f64) -> Self {
        let now = Instant::now();
        let deadline = self.deadline.map(|end| now + end.saturating_duration_since(now).mul_f64(share));
        Self { work: share * self.work, deadline, seed: self.seed.child(index), ..self }
    }
}

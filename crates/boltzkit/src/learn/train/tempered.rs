//! The ladders of a negative phase by parallel tempering (Desjardins and others, 2010).

use crate::Seed;
use crate::mcmc::Ladders;

pub(super) const RUNGS: usize = 16;

/// The temperatures of chains that the learner itself keeps and sweeps, `RUNGS` of them to a ladder.
pub(super) struct Tempering {
    pub ladders: Ladders,
    /// Each chain's temperature, which is 1 for one chain of each ladder.
    pub temperatures: Vec<f64>,
    /// The learner writes each chain's energy here after a sweep.
    pub energies: Vec<f64>,
}

impl Tempering {
    /// At first each rung has `ratio` times the inverse temperature of the rung below it.
    pub fn new(ladders: usize, ratio: f64, seed: Seed) -> Self {
        let rungs = (0..RUNGS).map(|rung| libm::pow(ratio, -(rung as f64))).collect();
        let (energies, ladders) =
            (vec![0.0; ladders * RUNGS], Ladders::of_replicas(rungs, ladders * RUNGS, seed.stream()));
        Self { temperatures: ladders.ratios(), ladders, energies }
    }

    /// Offers a round of swaps, and adapts the rungs.
    pub fn swap(&mut self) {
        self.ladders.swap_measured(&self.energies);
        self.ladders.adapt();
        self.temperatures = self.ladders.ratios();
    }
}

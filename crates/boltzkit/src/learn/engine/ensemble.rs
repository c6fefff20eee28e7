//! The Gibbs chains as an ensemble of one replica, over the units that are free.

use super::{Chain, GibbsSampler, Machine};
use crate::learn::bits;
use crate::mcmc::Ensemble;

pub(in crate::learn) struct GibbsEnsemble<'a> {
    pub machine: &'a Machine,
    pub free: &'a [u64],
    pub chain: Chain,
    pub sampler: GibbsSampler,
    /// Its multiple of the temperature.
    pub ratio: f64,
}

impl Ensemble for GibbsEnsemble<'_> {
    fn temper(&mut self, ratios: &[f64]) {
        self.ratio = ratios[0];
    }

    fn sweep(&mut self, temperature: f64, sweeps: u64) {
        let beta = (temperature * self.ratio).recip() as f32;
        (0..sweeps).for_each(|_| self.sampler.sweep(self.machine, &mut self.chain, self.free, beta));
    }

    fn energies(&mut self, energies: &mut [f64]) {
        energies[0] = -self.sampler.log_weight_ratio(self.machine, &mut self.chain);
    }

    fn import(&mut self, packed: &[u64]) {
        let state = &mut self.chain.state;
        bits::ones(self.free).zip(packed).for_each(|(slot, word)| bits::set(state, slot, word & 1 == 1));
    }

    fn export(&mut self, packed: &mut [u64]) {
        let state = &self.chain.state;
        bits::ones(self.free).zip(packed).for_each(|(slot, word)| *word = bits::get(state, slot).into());
    }
}

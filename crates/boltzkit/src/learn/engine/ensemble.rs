//! The Gibbs chains as an ensemble of one replica, over the units that are free.

use std::borrow::BorrowMut;

use super::{Chain, GibbsSampler, Machine};
use crate::Seed;
use crate::learn::bits;
use crate::mcmc::Ensemble;

/// A chain with its own random numbers and its own multiple of the temperature.
pub(in crate::learn) struct Replica {
    pub chain: Chain,
    sampler: GibbsSampler,
    ratio: f64,
}

impl Replica {
    pub fn new(chain: Chain, seed: Seed) -> Self {
        Self { chain, sampler: GibbsSampler::new(seed), ratio: 1.0 }
    }
}

/// A replica at work on a machine. Training only lends its replicas, since its machine changes.
pub(in crate::learn) struct GibbsEnsemble<'a, R> {
    pub machine: &'a Machine,
    pub free: &'a [u64],
    pub replica: R,
}

impl<R: BorrowMut<Replica> + Send> Ensemble for GibbsEnsemble<'_, R> {
    fn temper(&mut self, ratios: &[f64]) {
        self.replica.borrow_mut().ratio = ratios[0];
    }

    fn sweep(&mut self, temperature: f64, sweeps: u64) {
        let Replica { chain, sampler, ratio } = self.replica.borrow_mut();
        let beta = (temperature * *ratio).recip() as f32;
        (0..sweeps).for_each(|_| sampler.sweep(self.machine, chain, self.free, beta));
    }

    fn energies(&mut self, energies: &mut [f64]) {
        let Replica { chain, sampler, .. } = self.replica.borrow_mut();
        energies[0] = -sampler.log_weight_ratio(self.machine, chain);
    }

    fn import(&mut self, packed: &[u64]) {
        let state = &mut self.replica.borrow_mut().chain.state;
        bits::ones(self.free).zip(packed).for_each(|(slot, word)| bits::set(state, slot, word & 1 == 1));
    }

    fn export(&mut self, packed: &mut [u64]) {
        let state = &self.replica.borrow().chain.state;
        bits::ones(self.free).zip(packed).for_each(|(slot, word)| *word = bits::get(state, slot).into());
    }
}

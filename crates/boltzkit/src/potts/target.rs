//! A machine with levels as a target for Markov chains, which see the binary digits of its choices.

use super::{Domains, GibbsChain, GibbsMachine, Machine};
use crate::mcmc::{Ensemble, Spins, Target};
use crate::{Seed, Stream, Values};

pub(crate) struct PottsTarget {
    pub domains: Domains,
    gibbs: GibbsMachine,
    /// What the held variables add to every log-weight.
    held: f64,
    typical_gain: f64,
    energy_error: f64,
}

impl PottsTarget {
    pub fn new(domains: Domains, machine: &Machine, base: Option<&[f64]>, held: f64) -> Self {
        let gibbs = GibbsMachine::new(machine, base);
        Self { domains, held, typical_gain: gibbs.typical_gain(), energy_error: gibbs.energy_error(), gibbs }
    }

    pub fn choices(&self, spins: &[i8]) -> Vec<usize> {
        self.domains.choices_of(spins.iter().map(|&spin| spin > 0))
    }

    pub fn spins(domains: &Domains, levels: &[usize]) -> Spins {
        domains.digits(&domains.choices(levels)).map(|on| Values::Spin.value(on)).collect()
    }

    /// Each choice's probability. Its mean given the rest of each draw varies less than its count (Rao and Blackwell).
    pub fn shares(&self, draws: &[Spins]) -> Vec<f64> {
        let mut shares = vec![0.0; self.domains.free.iter().map(|free| free.levels.len()).sum()];
        let mut chain = self.gibbs.chain(vec![0; self.gibbs.parts()]);
        for spins in draws {
            chain.choices = self.choices(spins);
            self.gibbs.refresh(&mut chain);
            self.gibbs.add_conditionals(&mut chain, &mut shares);
        }
        shares.iter().map(|share| share / draws.len() as f64).collect()
    }
}

impl Target for PottsTarget {
    fn units(&self) -> usize {
        self.domains.free.iter().map(|free| free.digits()).sum()
    }

    fn lanes(&self) -> usize {
        1
    }

    fn sweep_cost(&self) -> u64 {
        self.gibbs.sweep_cost() as u64
    }

    fn energy_error(&self) -> f64 {
        self.energy_error
    }

    fn typical_field(&self) -> f64 {
        self.typical_gain
    }

    fn log_base(&self) -> f64 {
        self.held + self.gibbs.constant
    }

    fn ensemble(&self, start: &[u64], seed: Seed) -> Box<dyn Ensemble + '_> {
        let chain = self.gibbs.chain(self.domains.choices_of(start.iter().map(|word| word & 1 == 1)));
        Box::new(PottsEnsemble {
            domains: &self.domains,
            gibbs: &self.gibbs,
            chain,
            stream: seed.stream(),
            ratio: 1.0,
        })
    }
}

/// One chain, at its own multiple of the temperature.
struct PottsEnsemble<'a> {
    domains: &'a Domains,
    gibbs: &'a GibbsMachine,
    chain: GibbsChain,
    stream: Stream,
    ratio: f64,
}

impl Ensemble for PottsEnsemble<'_> {
    fn temper(&mut self, ratios: &[f64]) {
        self.ratio = ratios[0];
    }

    fn sweep(&mut self, temperature: f64, sweeps: u64) {
        let Self { chain, stream, ratio, .. } = self;
        for _ in 0..sweeps {
            self.gibbs.sweep(chain, 0..self.gibbs.parts(), (temperature * *ratio).recip(), stream);
        }
    }

    fn energies(&mut self, energies: &mut [f64]) {
        energies[0] = self.gibbs.energy(&self.chain);
    }

    fn import(&mut self, packed: &[u64]) {
        let chain = &mut self.chain;
        chain.choices = self.domains.choices_of(packed.iter().map(|word| word & 1 == 1));
        self.gibbs.refresh(chain);
    }

    fn export(&mut self, packed: &mut [u64]) {
        let digits = self.domains.digits(&self.chain.choices);
        packed.iter_mut().zip(digits).for_each(|(word, on)| *word = on.into());
    }
}

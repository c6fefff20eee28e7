//! The spin kernels as an ensemble.

use super::ensemble::{Ensemble, Target};
use crate::kernel::{self, KernelRequest, Rule};
use crate::{Kernel, Network, Replicas, Seed, Stage};

/// A network of ±1 spins, with the Gibbs kernel that suits it.
pub(crate) struct SpinTarget {
    kernel: Box<dyn Kernel>,
    units: usize,
    typical_field: f64,
    mirror_reference: Option<usize>,
    log_factor: f64,
}

impl SpinTarget {
    /// `coldest` is the lowest temperature at which it will be sampled.
    pub fn new(spins: &Network, coldest: f64) -> Self {
        let typical_field = spins.typical_field();
        let acceptance = 0.5 * coldest / (coldest + typical_field);
        let request =
            KernelRequest { rule: Rule::Gibbs, coldest, acceptance, replicas: usize::MAX, warms_hubs: false };
        let strengths = (0..spins.len()).map(|unit| (unit, spins.row(unit).magnitudes().0));
        let strongest = || strengths.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(unit, _)| unit);
        Self {
            kernel: kernel::choose(spins, request),
            units: spins.len(),
            typical_field,
            mirror_reference: spins.is_symmetric().then(strongest).flatten(),
            log_factor: 0.0,
        }
    }

    /// The same, with every state's weight multiplied by the exponential of `log_factor`.
    pub fn scaled(self, log_factor: f64) -> Self {
        Self { log_factor, ..self }
    }

    /// The same, with a state and its mirror image told apart.
    pub fn unmirrored(self) -> Self {
        Self { mirror_reference: None, ..self }
    }
}

impl Target for SpinTarget {
    fn units(&self) -> usize {
        self.units
    }

    fn lanes(&self) -> usize {
        self.kernel.lanes()
    }

    /// Fresh random numbers add to the kernel's own cost.
    fn sweep_cost(&self) -> u64 {
        self.kernel.sweep_cost() + 2 * (self.units * self.lanes()) as u64 + 200
    }

    fn energy_error(&self) -> f64 {
        self.kernel.energy_error()
    }

    fn typical_field(&self) -> f64 {
        self.typical_field
    }

    fn mirror_reference(&self) -> Option<usize> {
        self.mirror_reference
    }

    fn log_base(&self) -> f64 {
        self.log_factor + self.units as f64 * std::f64::consts::LN_2
    }

    fn ensemble(&self, start: &[u64], seed: Seed) -> Box<dyn Ensemble + '_> {
        let kernel = &*self.kernel;
        Box::new(SpinEnsemble { kernel, replicas: kernel.replicas(start, seed.stream()), ratios: None, seed })
    }
}

struct SpinEnsemble<'a> {
    kernel: &'a dyn Kernel,
    replicas: Box<dyn Replicas + 'a>,
    /// These are kept for `import`, since a kernel takes a state only into new replicas.
    ratios: Option<Vec<f64>>,
    seed: Seed,
}

impl Ensemble for SpinEnsemble<'_> {
    fn temper(&mut self, ratios: &[f64]) {
        assert!(self.replicas.temper(ratios), "a Gibbs kernel gives each replica its own temperature");
        ratios.clone_into(self.ratios.get_or_insert_default());
    }

    fn sweep(&mut self, temperature: f64, sweeps: u64) {
        self.replicas.advance(Stage { temperature, progress: 0.0 }, sweeps);
    }

    fn energies(&mut self, energies: &mut [f64]) {
        self.replicas.measure(energies);
    }

    fn import(&mut self, packed: &[u64]) {
        self.seed = self.seed.child(0);
        self.replicas = self.kernel.replicas(packed, self.seed.stream());
        if let Some(ratios) = self.ratios.take() {
            self.temper(&ratios);
        }
    }

    fn export(&mut self, packed: &mut [u64]) {
        self.replicas.export(packed);
    }
}

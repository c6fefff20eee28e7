//! The negative phase by parallel tempering (Desjardins and others, 2010).

use crate::Seed;
use crate::learn::engine::{Chain, GibbsEnsemble, Machine, Replica};
use crate::mcmc::{Ensemble, Ladders};

pub(super) const RUNGS: usize = 16;
/// The first ratio of each rung's inverse temperature to that of the rung below it.
const FIRST_RATIO: f64 = 0.9;
const STEPS_BETWEEN_ROWS: usize = 32;

pub(super) struct TemperedChains {
    replicas: Vec<Replica>,
    ladders: Ladders,
    steps: usize,
}

/// Lends the replicas to `task` as ensembles on the machine as it is now.
fn lend<T>(
    replicas: &mut [Replica],
    machine: &Machine,
    free: &[u64],
    task: impl FnOnce(&mut [&mut GibbsEnsemble<&mut Replica>]) -> T,
) -> T {
    let mut ensembles: Vec<_> =
        replicas.iter_mut().map(|replica| GibbsEnsemble { machine, free, replica }).collect();
    task(&mut ensembles.iter_mut().collect::<Vec<_>>())
}

impl TemperedChains {
    /// A ladder for each of the `starts`.
    pub fn new(machine: &Machine, free: &[u64], starts: &[Chain], seed: Seed) -> Self {
        let chains = starts.iter().flat_map(|chain| std::iter::repeat_n(chain, RUNGS));
        let mut replicas: Vec<_> =
            (0..).zip(chains).map(|(index, chain)| Replica::new(chain.clone(), seed.child(index))).collect();
        let rungs = (0..RUNGS).map(|rung| libm::pow(FIRST_RATIO, -(rung as f64))).collect();
        let ladders = lend(&mut replicas, machine, free, |all| Ladders::new(rungs, all, 1, seed.stream()));
        Self { replicas, ladders, steps: 0 }
    }

    /// Sweeps every chain, and offers a round of swaps.
    ///
    /// One ladder's hottest chain is first put at `row`. If it is hot enough, it forgets that at
    /// once. If not, this is how a mode of the data that has grown too heavy is found.
    pub fn advance(&mut self, machine: &Machine, free: &[u64], row: &Chain) {
        self.steps += 1;
        let chosen = self.steps % self.ladders.len().max(STEPS_BETWEEN_ROWS);
        if chosen < self.ladders.len() {
            let hottest = self.ladders.replicas(chosen)[RUNGS - 1];
            self.replicas[hottest].chain.state.copy_from_slice(&row.state);
        }
        lend(&mut self.replicas, machine, free, |ensembles| {
            ensembles.iter_mut().for_each(|ensemble| ensemble.sweep(1.0, 1));
            self.ladders.swap(ensembles, 1.0);
            self.ladders.adapt(ensembles);
        });
    }

    /// Shows each ladder's coldest chain, with its share of the negative phase.
    pub fn each_coldest(&mut self, mut take: impl FnMut(&mut Chain, f32)) {
        let count = self.ladders.len();
        for ladder in 0..count {
            take(&mut self.replicas[self.ladders.replicas(ladder)[0]].chain, 1.0 / count as f32);
        }
    }
}

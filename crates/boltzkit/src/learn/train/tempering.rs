//! Parallel tempering for the negative phase: each cold chain trades states with hotter ones.

use rand::RngExt;

use crate::learn::engine::{Chain, Machine, Sampler};

pub(super) const RUNGS: usize = 16;
/// The gaps between rungs are tuned towards this rate of swaps.
const SWAP_RATE: f32 = 0.3;
const TUNING: f32 = 0.002;
const TURNS_BETWEEN_ROWS: usize = 32;

pub(super) struct Ladders {
    /// Each ladder's chains, the coldest first.
    pub chains: Vec<[Chain; RUNGS]>,
    /// The ratio of each rung's β to that of the rung below it.
    ratios: [f32; RUNGS - 1],
    turn: usize,
}

impl Ladders {
    pub fn new(chains: &[Chain]) -> Self {
        let chains = chains.iter().map(|chain| [(); RUNGS].map(|()| chain.clone())).collect();
        Self { chains, ratios: [0.9; RUNGS - 1], turn: 0 }
    }

    /// Sweeps every chain, and offers swaps to the even and the odd pairs of rungs in turn.
    ///
    /// One ladder's hottest chain is first put at `row`. Where it melts, it forgets that at once.
    /// Where it does not, this is how a mode of the data that has grown too heavy is found.
    pub fn advance(&mut self, sampler: &mut Sampler, machine: &Machine, free: &[u64], row: &Chain) {
        self.turn += 1;
        let chosen = self.turn % self.chains.len().max(TURNS_BETWEEN_ROWS);
        if let Some(ladder) = self.chains.get_mut(chosen) {
            ladder[RUNGS - 1].state.copy_from_slice(&row.state);
        }
        for ladder in &mut self.chains {
            let mut betas = [1.0; RUNGS];
            (1..RUNGS).for_each(|rung| betas[rung] = betas[rung - 1] * self.ratios[rung - 1]);
            ladder.iter_mut().zip(betas).for_each(|(chain, beta)| sampler.sweep(machine, chain, free, beta));
            for cold in (self.turn % 2..RUNGS - 1).step_by(2) {
                let rise =
                    sampler.lift(machine, &mut ladder[cold + 1]) - sampler.lift(machine, &mut ladder[cold]);
                let chance = libm::exp(f64::from(betas[cold] - betas[cold + 1]) * rise);
                let swaps = sampler.stream.random::<f64>() < chance;
                if swaps {
                    ladder.swap(cold, cold + 1);
                }
                let ratio = &mut self.ratios[cold];
                *ratio =
                    (*ratio - TUNING * (1.0 - *ratio) * (f32::from(swaps) - SWAP_RATE)).clamp(0.6, 0.995);
            }
        }
    }
}

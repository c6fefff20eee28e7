//! Independent draws from the list of all states.

use rand::RngExt;

use super::Samples;
use crate::Network;
use crate::exact::{all_energies, state_numbered};
use crate::run::Run;

pub(super) fn draw(spins: &Network, temperature: f64, reads: usize, run: &Run<'_>) -> Samples {
    // First the energies, and then in their place the running sum of the weights.
    let mut sums = all_energies(spins);
    let (lowest, mut total) = (sums.iter().copied().fold(f64::INFINITY, f64::min), 0.0);
    for sum in &mut sums {
        total += libm::exp((lowest - *sum) / temperature);
        *sum = total;
    }
    let mut stream = run.seed.stream();
    let mut draw = || {
        let point = stream.random::<f64>() * total;
        state_numbered(spins.values(), sums.partition_point(|&sum| sum <= point) as u64, spins.len())
    };
    let states = (0..reads).take_while(|read| *read == 0 || !run.is_cancelled()).map(|_| draw());
    Samples::independent(states.collect(), temperature, run)
}

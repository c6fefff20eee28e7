//! Independent draws from the list of all states.

use rand::RngExt;

use super::samples::Samples;
use crate::exact::{all_energies, least, state_numbered};
use crate::network::Contraction;
use crate::run::Run;
use crate::{Network, Values};

/// The free spins of `contraction`, drawn from `network`.
pub(super) fn draw(
    network: &Network,
    contraction: &Contraction,
    temperature: f64,
    reads: usize,
    run: &Run<'_>,
) -> Samples {
    // First the energies, and then in their place the running sum of the weights.
    let (mut sums, mut total) = (excesses(network, contraction, temperature), 0.0);
    for sum in &mut sums {
        total += libm::exp(-*sum / temperature);
        *sum = total;
    }
    let mut stream = run.seed.stream();
    let mut draw = || {
        let point = stream.random::<f64>() * total;
        state_numbered(Values::Spin, sums.partition_point(|&sum| sum <= point) as u64, contraction.len())
    };
    let states = (0..reads).take_while(|read| *read == 0 || !run.is_cancelled()).map(|_| draw());
    Samples::independent(states.collect(), temperature, run)
}

/// Each state's energy above the lowest. Huge terms cancel exactly before the small ones are added.
fn excesses(network: &Network, contraction: &Contraction, temperature: f64) -> Vec<f64> {
    let mut excesses = Vec::new();
    for layer in network.layers(temperature) {
        let mut energies = all_energies(&contraction.apply(&layer));
        energies.iter_mut().zip(&excesses).for_each(|(energy, excess)| *energy += excess);
        let lowest = least(&energies);
        energies.iter_mut().for_each(|energy| *energy -= lowest);
        excesses = energies;
    }
    excesses
}

//! Makes a spin network smaller, keeping an optimum.

mod components;
mod dominance;
mod stars;

use crate::Values;
use crate::network::{Contraction, LayeredNetwork};
use stars::Stars;

/// The way from a network to its reduced form.
#[derive(Default)]
pub(super) struct Reduction(Vec<ReductionStep>);

enum ReductionStep {
    Contract(Contraction),
    Remove(Stars),
}

/// Reduces the network until little more is gained.
pub(super) fn reduce(mut network: LayeredNetwork, halted: &dyn Fn() -> bool) -> (LayeredNetwork, Reduction) {
    let mut steps = Vec::new();
    while !halted() {
        let small_parts = || if halted() { None } else { components::small(&network, halted) };
        let (smaller, step) = match dominance::dominated(&network).or_else(small_parts) {
            None if halted() => break,
            Some(contraction) => {
                (network.map(|layer| contraction.apply(layer)), ReductionStep::Contract(contraction))
            }
            None => match Stars::remove(&network) {
                Some((smaller, stars)) => (smaller, ReductionStep::Remove(stars)),
                None => break,
            },
        };
        network = smaller;
        steps.push(step);
    }
    (network, Reduction(steps))
}

impl Reduction {
    /// The state of the original network that has the energy of `spins`.
    pub fn expand(&self, spins: &[i8]) -> Vec<i8> {
        self.0.iter().rev().fold(spins.to_vec(), |spins, step| match step {
            ReductionStep::Contract(contraction) => contraction.expand(&spins, Values::Spin),
            ReductionStep::Remove(stars) => stars.expand(&spins),
        })
    }

    /// The state of the reduced network that is nearest to the original `spins`.
    pub fn project(&self, spins: Vec<i8>) -> Vec<i8> {
        self.0.iter().fold(spins, |spins, step| match step {
            ReductionStep::Contract(contraction) => contraction.project(&spins),
            ReductionStep::Remove(stars) => stars.project(&spins),
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::exact::all_energies;
    use crate::{Network, Seed};

    #[test]
    fn reduction_keeps_the_optimum_and_every_remaining_energy() {
        let lowest = |network: &Network| {
            all_energies(network).into_iter().fold(f64::INFINITY, f64::min) + network.offset()
        };
        let mut stars = 0;
        for case in 0..500 {
            let mut stream = Seed::new(case).stream();
            let (size, has_fields) = (stream.random_range(2..15), case % 3 == 0);
            let count = stream.random_range(0..3 * size);
            let mut value = || f64::from([-3, -2, -2, 2, 2, 3][stream.random_range(0..6)]);
            let fields: Vec<f64> =
                (0..size).map(|unit| f64::from(has_fields && unit % 2 == 0) * value()).collect();
            let weights: Vec<f64> = (0..count).map(|_| value()).collect();
            let link = |weight| {
                let i = stream.random_range(0..size);
                (i, (i + stream.random_range(1..size)) % size, weight)
            };
            let network = Network::ising(&fields, weights.into_iter().map(link).collect::<Vec<_>>()).unwrap();
            let (reduced, reduction) = reduce(LayeredNetwork::rounded(network.clone()), &|| false);
            let reduced = reduced.total;
            assert_eq!(lowest(&reduced), lowest(&network), "case {case}");
            let spins: Vec<i8> = (0..reduced.len()).map(|_| Values::Spin.value(stream.random())).collect();
            assert_eq!(network.energy(&reduction.expand(&spins)), reduced.energy(&spins), "case {case}");
            assert_eq!(reduction.project(reduction.expand(&spins)), spins);
            stars += reduction.0.iter().filter(|step| matches!(step, ReductionStep::Remove(_))).count();
        }
        assert!(stars > 50);
    }
}

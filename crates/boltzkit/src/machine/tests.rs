//! Each machine's dynamics against its formula.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::*;
use crate::kernel::{Gaussian, GradedUnits, Rule, pack};
use crate::{GaussianParameters, Kernel, Network, Replicas, Seed, Stage};

const DRAWS: usize = 40_000;
/// Each comparison allows 4.5 standard errors, so the 30 here give a false alarm once in 5,000 seeds.
const ERRORS: f64 = 4.5;

fn at(temperature: f64) -> Stage {
    Stage { temperature, progress: 0.0 }
}

/// One spin that saves this much energy by being on.
fn lone_unit(gap: f64) -> Network {
    Network::ising(&[-gap / 2.0], []).unwrap()
}

fn assert_fires(replicas: &mut dyn Replicas, lanes: usize, temperature: f64, expected: f64) {
    let (mut packed, mut fired) = ([0], 0);
    for _ in 0..DRAWS / lanes {
        replicas.advance(at(temperature), 1);
        replicas.export(&mut packed);
        fired += packed[0].count_ones();
    }
    let (found, error) =
        (f64::from(fired) / DRAWS as f64, (expected * (1.0 - expected) / DRAWS as f64).sqrt());
    assert!((found - expected).abs() <= ERRORS * error, "{found} for {expected} at T = {temperature}");
}

fn gaussian(network: &Network, a0: f64, dt: f64) -> Gaussian {
    Gaussian::new(network, 1.0, GaussianParameters { a0, sharpen_time: f64::INFINITY, dt, tau: 1.0 }, true)
}

#[test]
fn each_machine_fires_by_its_formula() {
    for gap in [-3.0, -0.3, 0.0, 0.9, 2.5] {
        let network = lone_unit(gap);
        let machine_record = MachineRecord::new(&network, &[], 0);
        for temperature in [0.8, 2.0] {
            let logistic = 1.0 / (1.0 + f64::exp(-gap / temperature));
            for order in [Order::Sweep, Order::Random] {
                let stepper = SingleUnitMachine::new(&network, order, Rule::Gibbs, &machine_record);
                assert_fires(&mut *stepper.replicas(&[0], Seed::new(1).stream()), 1, temperature, logistic);
            }
            let deviation = (8.0 / std::f64::consts::PI).sqrt() * temperature;
            let normal = 0.5 * libm::erfc(-gap / deviation / std::f64::consts::SQRT_2);
            assert!((normal - logistic).abs() <= 0.0177);
            let machine = gaussian(&network, 0.0, 1.0);
            assert_fires(
                &mut machine.units(&[0], Seed::new(2).stream()),
                GradedUnits::LANES,
                temperature,
                normal,
            );
        }
    }
}

fn random_network(size: usize, seed: u64) -> Network {
    let mut stream = Seed::new(seed).stream();
    let mut draw = || f64::from(stream.random_range(-8..=8)) / 8.0;
    let fields: Vec<f64> = (0..size).map(|_| draw()).collect();
    let pairs = (0..size).flat_map(|i| (0..i).map(move |j| (i, j)));
    Network::ising(&fields, pairs.map(|(i, j)| (i, j, draw())).collect::<Vec<_>>()).unwrap()
}

fn net_input(network: &Network, unit: usize, spins: &[f64]) -> f64 {
    let pull: f64 = network.row(unit).iter().map(|(other, weight)| weight * spins[other]).sum();
    2.0 * (pull - network.thresholds()[unit])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_hopfield_energy_never_rises(size in 1usize..20, seed: u64, is_random: bool) {
        let network = random_network(size, seed);
        let machine_record = MachineRecord::new(&network, &[], 10_000);
        let stepper = SingleUnitMachine::new(&network, if is_random { Order::Random } else { Order::Sweep }, Rule::Gibbs, &machine_record);
        stepper.traced_replicas(&vec![0; size], Seed::new(seed).stream()).advance(at(0.0), 200);
        let (mut values, mut energy) = (vec![-1.0; size], network.energy(&vec![-1; size]).unwrap());
        for step in machine_record.take().0 {
            // A unit changes only where that lowers the energy, so it keeps its state at a tie.
            prop_assert!(step.objective < energy || step.values == values);
            (values, energy) = (step.values, step.objective);
        }
        prop_assert!((0..size).all(|unit| values[unit] * net_input(&network, unit, &values) >= 0.0));
    }

    /// Also checks each sweep against the update rule in double precision.
    #[test]
    fn the_continuous_hopfield_network_descends_its_free_energy(size in 1usize..20, seed: u64, a0 in 1.0..4.0) {
        let (network, dt) = (random_network(size, seed), 0.05);
        let machine = gaussian(&network, a0, dt);
        let mut units = machine.units(&pack(&[vec![1; size]]), Seed::new(seed).stream());
        let mut last = f64::INFINITY;
        for _ in 0..100 {
            let (mut activations, mut spins): (Vec<f64>, Vec<f64>) = units.first_replica(size).into_iter().unzip();
            for unit in 0..size {
                activations[unit] += dt * (net_input(&network, unit, &spins) - activations[unit]);
                spins[unit] = (activations[unit] / a0).tanh();
            }
            units.advance(at(0.0), 1);
            prop_assert!(units.first_replica(size).iter().zip(&spins).all(|(unit, spin)| (unit.1 - spin).abs() < 1e-5));
            let pairs: f64 = network.links().map(|(i, j, weight)| weight * spins[i] * spins[j]).sum();
            let linear: f64 = network.thresholds().iter().zip(&spins).map(|(theta, spin)| theta * spin).sum();
            let outputs = spins.iter().flat_map(|spin| [(1.0 + spin) / 2.0, (1.0 - spin) / 2.0]);
            let free_energy = linear - pairs + a0 / 2.0 * outputs.map(|o| o * o.max(1e-300).ln()).sum::<f64>();
            prop_assert!(free_energy <= last + 1e-5);
            last = free_energy;
        }
    }
}

//! Every sampling kernel against the exact distribution.
//!
//! Each test of fit has a false-alarm rate of 1 in 100,000, so all of them together of under 1 in 3,000.

use rand::RngExt;

use super::tests::{random_network, whole};
use super::*;
use crate::machine::{MachineRecord, SingleUnitMachine};
use crate::{Order, Seed};

const UNITS: usize = 5;
const DRAWS: usize = 64_000;
/// The correlation after this many sweeps is far below what the test can see.
const THIN: u64 = 12;
/// The chi-square with 31 degrees of freedom that chance passes once in 100,000 times.
const CRITICAL: f64 = 76.6;

/// Pearson's statistic of the kernel's draws at `used`, against the distribution at `temperature`.
fn misfit(network: &Network, kernel: &dyn Kernel, temperature: f64, used: f64) -> f64 {
    let mut replicas = kernel.replicas(&[0; UNITS], Seed::new(5).stream());
    // Where it can, the kernel gets the temperature as a multiple of another.
    let ratio = if replicas.temper(&vec![2.0; kernel.lanes()]) { 2.0 } else { 1.0 };
    let stage = Stage { temperature: used / ratio, progress: 0.0 };
    let (mut counts, mut packed) = ([0.0; 1 << UNITS], [0; UNITS]);
    replicas.advance(stage, 100);
    for _ in 0..DRAWS / kernel.lanes() {
        replicas.advance(stage, THIN);
        replicas.export(&mut packed);
        for lane in 0..kernel.lanes() {
            counts[(0..UNITS).map(|unit| (packed[unit] >> lane & 1) << unit).sum::<u64>() as usize] += 1.0;
        }
    }
    let state = |number: usize| (0..UNITS).map(|unit| (number >> unit & 1) as i8 * 2 - 1).collect::<Vec<_>>();
    let weights: Vec<f64> =
        (0..counts.len()).map(|n| (-network.energy_of(&state(n)) / temperature).exp()).collect();
    let per_weight = DRAWS as f64 / weights.iter().sum::<f64>();
    assert!(weights.iter().all(|weight| weight * per_weight > 10.0));
    counts
        .iter()
        .zip(weights)
        .map(|(count, weight)| (count - weight * per_weight).powi(2) / (weight * per_weight))
        .sum()
}

fn assert_samples(network: &Network, kernel: &dyn Kernel, temperature: f64) {
    let [right, wrong] = [1.0, 1.05].map(|factor| misfit(network, kernel, temperature, factor * temperature));
    assert!(right < CRITICAL && wrong > CRITICAL, "{}: {right}, and {wrong} when 5% off", kernel.name());
}

#[test]
fn every_kernel_fits_the_distribution_and_a_wrong_temperature_does_not() {
    let real = random_network(UNITS, 1.0, |stream| stream.random_range(-1.0..1.0));
    let cases = [
        (random_network(UNITS, 1.0, whole(1)), 2.8, &[NumberType::I8, NumberType::I16][..]),
        (random_network(UNITS, 1.0, whole(300)), 600.0, &[NumberType::I16, NumberType::F32]),
        (real, 2.0, &[NumberType::F32, NumberType::F64]),
    ];
    for (network, temperature, widths) in cases {
        let fitted = Precision::fit(&network, temperature, Rule::Gibbs);
        assert_eq!(fitted.width, widths[0]);
        for precision in widths.iter().map(|&width| Precision { width, ..fitted }) {
            assert_samples(&network, &*sparse_kernel(&network, &precision, Rule::Gibbs, None), temperature);
            for storage in [Storage::Matrix(1), Storage::Lists(1)] {
                assert_samples(
                    &network,
                    &*single_kernel(&network, &precision, Rule::Gibbs, storage),
                    temperature,
                );
            }
        }
        if dense_bits::sweep_cost(UNITS, &fitted).is_some() {
            assert_samples(&network, &DenseBits::new(&network, &fitted, Rule::Gibbs), temperature);
        }
        let machine_record = MachineRecord::new(&network, &[], 0);
        for order in [Order::Sweep, Order::Random] {
            assert_samples(
                &network,
                &SingleUnitMachine::new(&network, order, Rule::Gibbs, &machine_record),
                temperature,
            );
        }
    }
}

#[test]
fn replicas_and_units_draw_independent_numbers() {
    // More units than one stretch of thresholds, all free: every bit should be a fair coin of its own.
    let network = Network::ising(&[0.0; 5000], [(0, 1, 1.0)]).unwrap();
    let precision = Precision::fit(&network, 1.0, Rule::Gibbs);
    let kernels = [
        sparse_kernel(&network, &precision, Rule::Gibbs, None),
        single_kernel(&network, &precision, Rule::Gibbs, Storage::Matrix(1)),
    ];
    for kernel in kernels {
        let mut packed = vec![0; network.len()];
        let mut replicas = kernel.replicas(&packed, Seed::new(1).stream());
        replicas.advance(Stage { temperature: 1e9, progress: 0.0 }, 1);
        replicas.export(&mut packed);
        let bits: Vec<i8> = (0..kernel.lanes().min(3)).flat_map(|lane| unpack(&packed, lane)).collect();
        for lag in [1, 16, 32, 64, 2048, 4096, 4999] {
            let products = bits.iter().zip(&bits[lag..]).map(|(a, b)| f64::from(a * b));
            // Five standard errors, 14 times: a false alarm in 100,000.
            assert!(products.sum::<f64>().abs() <= 5.0 * ((bits.len() - lag) as f64).sqrt());
        }
    }
}

#[test]
fn the_lanes_of_a_large_metropolis_batch_are_not_tied_together() {
    let (size, batches) = (20_000, 40);
    let chain = Network::ising(&vec![0.0; size], (1..size).map(|unit| (unit - 1, unit, -1.0))).unwrap();
    let kernel =
        sparse_kernel(&chain, &Precision::fit(&chain, 1.0, Rule::Metropolis), Rule::Metropolis, None);
    let mean_and_variance = |values: &[f64]| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        (mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64)
    };
    let (means, variances): (Vec<f64>, Vec<f64>) = (0..batches)
        .map(|seed| {
            let mut packed = vec![0; size];
            let mut replicas = kernel.replicas(&packed, Seed::new(seed).stream());
            replicas.advance(Stage { temperature: 1.0, progress: 0.0 }, 60);
            replicas.export(&mut packed);
            let energies = (0..kernel.lanes()).map(|lane| chain.energy_of(&unpack(&packed, lane)));
            mean_and_variance(&Vec::from_iter(energies))
        })
        .unzip();
    // For independent lanes this is F with 39 and 2,520 degrees: past 2.5 once in a million. A fixed stride gives 40.
    let ratio = kernel.lanes() as f64 * mean_and_variance(&means).1 / mean_and_variance(&variances).0;
    assert!(ratio < 2.5, "{ratio}");
}

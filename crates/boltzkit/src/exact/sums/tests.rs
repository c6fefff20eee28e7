//! The fast sums against a plain sum over rescored states.

use rand::RngExt;

use super::{log_partition, moments};
use crate::exact::{Workers, state_numbered};
use crate::{Network, Seed, Values};

fn workers(threads: usize) -> Workers<'static> {
    Workers { threads, proceed: &|_| true }
}

fn random(values: Values, units: usize) -> Network {
    let mut stream = Seed::new(units as u64).stream();
    let thresholds: Vec<f64> = (0..units).map(|_| stream.random_range(-1.0..1.0)).collect();
    let pairs = (0..units).flat_map(|i| (0..i).map(move |j| (i, j)));
    Network::from_weights(values, &thresholds, pairs.map(|(i, j)| (i, j, stream.random_range(-1.0..1.0))))
        .unwrap()
}

#[test]
fn sums_match_a_plain_enumeration_from_hot_to_frozen() {
    let close = |found: f64, exact: f64| assert!((found - exact).abs() < 1e-10 * exact.abs().max(1.0));
    for (values, units) in
        [Values::Binary, Values::Spin].into_iter().flat_map(|v| (0..=15).map(move |n| (v, n)))
    {
        let network = random(values, units);
        let states: Vec<_> = (0..1 << units).map(|number| state_numbered(values, number, units)).collect();
        let energies: Vec<f64> = states.iter().map(|state| network.energy_of(state)).collect();
        let least = energies.iter().copied().fold(f64::INFINITY, f64::min);
        for temperature in [1e9, 1.0, 0.1, 0.03, 0.01, 1e-6, 1e-200] {
            let weights: Vec<f64> = energies.iter().map(|e| ((least - e) / temperature).exp()).collect();
            let total: f64 = weights.iter().sum();
            let mean = |of: &dyn Fn(usize) -> f64| {
                let weighty = (0..weights.len()).filter(|&k| weights[k] > 0.0);
                weighty.map(|k| weights[k] / total * of(k)).sum::<f64>()
            };
            let (log_z, found) = moments(&network, temperature, workers(1)).unwrap();
            assert_eq!(log_partition(&network, temperature, workers(1)), Some(log_z));
            close(log_z, total.ln() - least / temperature);
            close(found.mean_energy, mean(&|k| energies[k]));
            close(found.entropy, mean(&|k| total.ln() - weights[k].ln()));
            for i in 0..units {
                close(found.marginals[i], mean(&|k| f64::from(states[k][i] == 1)));
                close(found.means[i], mean(&|k| f64::from(states[k][i])));
                for j in [0, i / 2, i, units - 1] {
                    close(found.correlations[i][j], mean(&|k| f64::from(states[k][i] * states[k][j])));
                }
            }
        }
    }
}

#[test]
fn a_long_chain_has_its_closed_form_on_any_number_of_threads() {
    let (units, coupling) = (24, 0.7_f64);
    let chain = Network::from_weights(Values::Spin, &[0.0; 24], (1..units).map(|i| (i - 1, i, coupling)));
    let chain = chain.unwrap();
    let (log_z, found) = moments(&chain, 1.0, workers(1)).unwrap();
    assert!((log_z - 2f64.ln() - 23.0 * (2.0 * coupling.cosh()).ln()).abs() < 1e-12);
    for i in 0..units {
        assert!((found.correlations[0][i] - coupling.tanh().powi(i as i32)).abs() < 1e-12);
    }
    assert_eq!(moments(&chain, 1.0, workers(3)), Some((log_z, found)));
    assert_eq!(moments(&chain, 1.0, Workers { threads: 2, proceed: &|_| false }), None);
}

//! Learning, scoring and recall, against sums over every state.

mod edges;
mod estimates;
mod imputing;
mod levels;
mod memories;
mod restricted;
mod scores;
mod teaching;
mod threads;
mod training;

use boltzkit::learn::Data;
use boltzkit::rand::RngExt;
use boltzkit::{Names, Network, Role, RunOptions, Seed, Values};

const SEEDED: RunOptions = RunOptions { seed: Some(1), threads: Some(1) };

/// A network with a unit for each letter of `roles`: v, i, h or o.
fn machine(
    roles: &str,
    is_linked: impl Fn(usize, usize) -> bool,
    spread: f64,
    values: Values,
    seed: u64,
) -> Network {
    let (size, mut stream) = (roles.len(), Seed::new(seed).stream());
    let mut draw = || stream.random_range(-spread..spread);
    let thresholds: Vec<f64> = (0..size).map(|_| draw()).collect();
    let pairs = (0..size).flat_map(|i| (i + 1..size).map(move |j| (i, j))).filter(|&(i, j)| is_linked(i, j));
    let role = |letter| match letter {
        'i' => Role::Input,
        'h' => Role::Hidden,
        'o' => Role::Output,
        _ => Role::Visible,
    };
    let network = Network::from_weights(values, &thresholds, pairs.map(|(i, j)| (i, j, draw()))).unwrap();
    network.with_roles(roles.chars().map(role).collect()).unwrap()
}

/// The total weight of the states whose visible units agree with `cells`.
fn weight(network: &Network, cells: &[Option<bool>]) -> f64 {
    let mut held = vec![None; network.len()];
    network.visible_units().zip(cells).for_each(|(unit, &cell)| held[unit] = cell);
    let free = held.iter().filter(|cell| cell.is_none()).count();
    let of_state = |number: u32| {
        let mut bits = (0..free).map(|bit| number >> bit & 1 == 1);
        let mut next = || bits.next().unwrap();
        let state: Vec<i8> =
            held.iter().map(|cell| network.values().value(cell.unwrap_or_else(&mut next))).collect();
        (-network.energy(&state).unwrap() / network.temperature()).exp()
    };
    (0..1 << free).map(of_state).sum()
}

/// The mean log-likelihood of `data`, given the inputs.
fn true_likelihood(network: &Network, data: &Data) -> f64 {
    let is_input: Vec<bool> = network.visible_units().map(|unit| network.role(unit) == Role::Input).collect();
    let (mut sums, mut known) = ((0.0, 0.0), std::collections::HashMap::new());
    for row in 0..data.len() {
        let inputs: Vec<_> =
            cells(data, row).iter().zip(&is_input).map(|(cell, &is)| cell.filter(|_| is)).collect();
        let whole = *known.entry(inputs.clone()).or_insert_with(|| weight(network, &inputs));
        sums.0 += data.weight(row) * (weight(network, &cells(data, row)) / whole).ln();
        sums.1 += data.weight(row);
    }
    sums.0 / sums.1
}

fn cells(data: &Data, row: usize) -> Vec<Option<bool>> {
    (0..data.width()).map(|unit| data.get(row, unit)).collect()
}

/// Fair bits, of which the share `unknown` is left out.
fn random_rows(rows: usize, width: usize, unknown: f64, seed: u64) -> Data {
    let (mut data, mut stream) = (Data::new(Names::numbered(1, width)).unwrap(), Seed::new(seed).stream());
    for _ in 0..rows {
        let cells: Vec<_> =
            (0..width).map(|_| Some(stream.random()).filter(|_| !stream.random_bool(unknown))).collect();
        data.push(&cells, 1.0).unwrap();
    }
    data
}

/// The distribution of a network's visible units.
fn distribution(network: &Network) -> Data {
    let width = network.visible_units().count();
    let of_state = |state: usize| {
        weight(network, &(0..width).rev().map(|bit| Some(state >> bit & 1 == 1)).collect::<Vec<_>>())
    };
    let weights: Vec<f64> = (0..1 << width).map(of_state).collect();
    let total: f64 = weights.iter().sum();
    let probabilities: Vec<f64> = weights.iter().map(|weight| weight / total).collect();
    Data::from_distribution(Names::numbered(1, width), &probabilities).unwrap().with_values(network.values())
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

//! Models for the tests, and a plain scorer that shares no code with the library.

use boltzkit::{Method, Network, Seed, Solution, SolveOptions, View, solve};
use proptest::prelude::{Strategy, prop};
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;

pub type Terms = Vec<(usize, usize, f64)>;

pub fn seeded() -> Config {
    Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Up to nine variables. The values are quarters, so every sum is exact and ties are common.
pub fn small_model() -> impl Strategy<Value = (View, usize, Terms)> {
    (prop::sample::select(vec![View::MaxCut, View::Qubo, View::Ising]), 1..10usize).prop_flat_map(
        |(view, size)| {
            let term = (0..size, 0..size, (-12..=12).prop_map(|quarters| f64::from(quarters) / 4.0));
            prop::collection::vec(term, 0..30).prop_map(move |terms| (view, size, terms))
        },
    )
}

pub fn plain_objective(view: View, terms: &Terms, state: &[i8]) -> f64 {
    let factor = |i: usize, j: usize| match view {
        View::MaxCut => i8::from(state[i] != state[j]),
        _ if i == j => state[i],
        _ => state[i] * state[j],
    };
    terms.iter().map(|&(i, j, value)| value * f64::from(factor(i, j))).sum()
}

pub fn all_states(view: View, size: usize) -> impl Iterator<Item = Vec<i8>> {
    (0..1u32 << size)
        .map(move |bits| (0..size).map(|unit| view.values().value(bits >> unit & 1 == 1)).collect())
}

/// Random links with real weights.
pub fn glass_terms(size: usize, links: usize) -> Terms {
    let mut stream = Seed::new(size as u64).stream();
    let mut link = |_| {
        let i = stream.random_range(0..size);
        (i, (i + stream.random_range(1..size)) % size, stream.random_range(-1.0..1.0))
    };
    (0..links).map(&mut link).collect()
}

pub fn glass(size: usize, links: usize) -> Network {
    Network::from_terms(View::Ising, size, glass_terms(size, links)).unwrap()
}

pub fn counted(method: Method, sweeps: u64) -> SolveOptions {
    let mut options = SolveOptions { method, ..SolveOptions::default() };
    options.run.seed = Some(1);
    options.budget.sweeps = Some(sweeps);
    options
}

/// Solves, and checks that every reported objective belongs to its state.
pub fn solved(network: &Network, options: &SolveOptions) -> Solution {
    let solution = solve(network, options).unwrap();
    for answer in solution.reads.iter().chain(&solution.top).chain([&solution.best]) {
        assert_eq!(network.objective(&answer.state), Ok(answer.objective));
    }
    solution
}

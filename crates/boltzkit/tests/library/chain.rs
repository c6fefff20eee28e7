//! The laws that every exact analysis obeys, against plain arithmetic on the model's own terms.

use boltzkit::analysis::{AnalyzeOptions, Part, Start, analyze};
use boltzkit::{Network, Values, View};
use proptest::prelude::*;
use proptest::test_runner::Config;

use crate::models::{glass, plain_objective, seeded, small_model};

fn options(temperature: f64, only: &[Part]) -> AnalyzeOptions {
    AnalyzeOptions { temperatures: vec![temperature], only: only.to_vec(), ..Default::default() }
}

#[track_caller]
fn assert_close(found: &[f64], exact: &[f64], within: f64) {
    assert_eq!(found.len(), exact.len());
    for (at, (found, exact)) in found.iter().zip(exact).enumerate() {
        assert!((found - exact).abs() <= within, "entry {at} is {found}, not {exact}");
    }
}

fn times(shares: &[f64], matrix: &[Vec<f64>]) -> Vec<f64> {
    let mut product = vec![0.0; shares.len()];
    for (share, row) in shares.iter().zip(matrix) {
        product.iter_mut().zip(row).for_each(|(sum, entry)| *sum += share * entry);
    }
    product
}

/// The second eigenvalue, from the trace of a high power of `M − 1·π`, which lacks the first.
fn second_eigenvalue(matrix: &[Vec<f64>], stationary: &[f64]) -> f64 {
    let deflated = |row: &Vec<f64>| row.iter().zip(stationary).map(|(entry, share)| entry - share).collect();
    let mut power: Vec<Vec<f64>> = matrix.iter().map(deflated).collect();
    let mut log_root = 0.0;
    for squarings in 0..40 {
        let trace: f64 = (0..power.len()).map(|i| power[i][i]).sum();
        log_root += trace.ln() / 2f64.powi(squarings);
        power.iter_mut().flatten().for_each(|entry| *entry /= trace);
        power = power.iter().map(|row| times(row, &power)).collect();
    }
    log_root.exp()
}

proptest! {
    #![proptest_config(Config { cases: 100, ..seeded() })]

    #[test]
    fn the_matrix_is_stochastic_reversible_and_keeps_the_stationary_distribution(
        (view, size, terms) in small_model(),
        temperature in prop::sample::select(vec![0.0, 1e-6, 0.02, 0.3, 1.0, 7.0, 1e9]),
    ) {
        let network = Network::from_terms(view, size, terms.clone()).unwrap();
        let parts = [Part::States, Part::Transition, Part::LogZ];
        let mut analysis = analyze(&network, &AnalyzeOptions { steps: Some(3), ..options(temperature, &parts) }).unwrap();
        let chain = analysis.temperatures.remove(0);
        let (matrix, stationary) = (chain.transition.unwrap(), chain.stationary.unwrap());
        let energy = |state| network.sense().apply(plain_objective(view, &terms, &analysis.landscape.state(state)));
        let energies: Vec<f64> = (0..1 << size).map(energy).collect();
        prop_assert_eq!(analysis.landscape.energies.as_ref(), Some(&energies));

        assert_close(&[stationary.iter().sum()], &[1.0], 1e-13);
        assert_close(&times(&stationary, &matrix), &stationary, 1e-14);
        for (from, row) in matrix.iter().enumerate() {
            assert_close(&[row.iter().sum()], &[1.0], 1e-14);
            for to in (0..size).map(|bit| from ^ 1 << bit) {
                assert_close(&[stationary[from] * row[to]], &[stationary[to] * matrix[to][from]], 1e-15);
                let rise = energies[to] - energies[from];
                let flips = if temperature == 0.0 { f64::from(rise < 0.0) } else { 1.0 / (1.0 + (rise / temperature).exp()) };
                assert_close(&[row[to]], &[flips / size as f64], 1e-15);
            }
        }
        for pair in chain.course.evolution.unwrap().windows(2) {
            assert_close(&pair[1], &times(&pair[0], &matrix), 1e-15);
        }
        prop_assert_eq!(chain.log_z.is_none(), temperature == 0.0);
        if let Some(log_z) = chain.log_z {
            let boltzmann: Vec<f64> = energies.iter().map(|energy| (-energy / temperature - log_z).exp()).collect();
            assert_close(&stationary, &boltzmann, 1e-14 * (1.0 + log_z.abs()));
        }
    }

    #[test]
    fn the_frozen_chain_ends_in_the_minima((view, size, terms) in small_model(), start in 0..512u64) {
        let network = Network::from_terms(view, size, terms).unwrap();
        let start = if start % 2 == 0 { Start::Uniform } else { Start::Number(start / 2 % (1 << size)) };
        let options = AnalyzeOptions { steps: Some(500), start, ..options(0.0, &[Part::States, Part::Minima]) };
        let mut analysis = analyze(&network, &options).unwrap();
        let chain = analysis.temperatures.remove(0);
        assert_close(&chain.stationary.unwrap(), &chain.course.last.unwrap(), 1e-12);
        prop_assert!(chain.course.steps.windows(2).all(|pair| pair[1].mean_energy <= pair[0].mean_energy + 1e-12));

        let energies = analysis.landscape.energies.unwrap();
        let mut basins = vec![0; energies.len()];
        for top in 0..energies.len() {
            let mut state = top;
            loop {
                let neighbours = (0..size).rev().map(|bit| state ^ 1 << bit);
                let best = neighbours.fold(state, |best, next| if energies[next] < energies[best] { next } else { best });
                if std::mem::replace(&mut state, best) == best { break }
            }
            basins[state] += 1;
        }
        let least = energies.iter().copied().fold(f64::INFINITY, f64::min);
        for minimum in analysis.landscape.minima.unwrap() {
            prop_assert_eq!(minimum.basin, std::mem::take(&mut basins[minimum.level.state as usize]));
            prop_assert_eq!(minimum.level.global, minimum.level.energy == least);
        }
        prop_assert!(basins.iter().all(|&unlisted| unlisted == 0));
    }

    #[test]
    fn clamping_is_conditioning((view, size, terms) in small_model(), unit in 0..9usize, on: bool) {
        let (network, unit) = (Network::from_terms(view, size, terms).unwrap(), unit % size);
        let mut options = options(2.0, &[Part::States, Part::LogZ]);
        let free = analyze(&network, &options).unwrap();
        options.clamps = vec![(unit, view.values().value(on))];
        let held = analyze(&network, &options).unwrap();
        let agreeing = |values: &Option<Vec<f64>>| -> Vec<f64> {
            let states = values.iter().flatten().enumerate();
            states.filter(|(state, _)| (state >> (size - 1 - unit) & 1 == 1) == on).map(|entry| *entry.1).collect()
        };
        prop_assert_eq!(held.landscape.energies.unwrap(), agreeing(&free.landscape.energies));
        let (free, held) = (&free.temperatures[0], &held.temperatures[0]);
        let share: f64 = agreeing(&free.stationary).iter().sum();
        assert_close(&[held.log_z.unwrap()], &[free.log_z.unwrap() + share.ln()], 1e-12);
    }

    #[test]
    fn the_gap_is_that_of_the_matrix(
        (view, size, terms) in small_model().prop_filter("small", |model| (2..=5).contains(&model.1)),
        temperature in 1.0..6.0,
        penalty in prop::sample::select(vec![0.0, 1e6]),
    ) {
        // A penalty on one unit puts the weights out of each other's range, but traps nothing.
        let terms = terms.into_iter().chain([(0, 0, penalty)]);
        let network = Network::from_terms(view, size, terms).unwrap();
        let options = options(temperature, &[Part::States, Part::Transition, Part::Gap]);
        let chain = analyze(&network, &options).unwrap().temperatures.remove(0);
        let exact = second_eigenvalue(&chain.transition.unwrap(), &chain.stationary.unwrap());
        assert_close(&[chain.second_eigenvalue.unwrap()], &[exact], 1e-9);
    }
}

/// Glauber (1963): on a ring the magnetisation decays by `(1 − tanh(2J/T)) / n` a step, and nothing slower.
#[test]
fn a_ring_has_glaubers_gap_and_decay() {
    let size = 13;
    let ring = Network::from_weights(Values::Spin, &[0.0; 13], (0..size).map(|i| (i, (i + 1) % size, 1.0)));
    let ring = ring.unwrap();
    for temperature in [5.0, 1.0, 0.25] {
        let start = Start::State(vec![1; size]);
        let options = AnalyzeOptions { steps: Some(20), start, ..options(temperature, &[Part::Gap]) };
        let chain = analyze(&ring, &options).unwrap().temperatures.remove(0);
        let gap = (1.0 - (2.0 / temperature).tanh()) / size as f64;
        assert_close(&[chain.spectral_gap.unwrap() / gap], &[1.0], 1e-6);
        let spins = |state: usize| 2.0 * f64::from(state.count_ones()) - size as f64;
        let mean: f64 =
            chain.course.last.unwrap().iter().enumerate().map(|(state, p)| p * spins(state)).sum();
        assert_close(&[mean], &[size as f64 * (1.0 - gap).powi(20)], 1e-11);
    }
}

#[test]
fn the_lowest_states_are_the_first_in_the_order_of_energy() {
    for view in [View::Ising, View::Qubo] {
        let parts = options(1.0, &[Part::States, Part::Lowest]);
        let landscape = analyze(&glass(21, 90).to_view(view), &parts).unwrap().landscape;
        let mut energies = landscape.energies.unwrap();
        energies.sort_unstable_by(f64::total_cmp);
        let lowest: Vec<f64> = landscape.lowest.unwrap().iter().map(|level| level.energy).collect();
        assert_close(&lowest, &energies[..16], 1e-12);
    }
}

#[test]
fn a_trapped_chain_settles_but_is_not_in_equilibrium() {
    let wells = Network::from_weights(Values::Spin, &[0.0, 0.0], [(0, 1, 50.0)]).unwrap();
    let analysis = analyze(&wells, &AnalyzeOptions { start: Start::Number(0), ..options(1.0, &[]) }).unwrap();
    let chain = &analysis.temperatures[0];
    assert_eq!((chain.settled_step, chain.equilibrium_step, chain.spectral_gap), (Some(0), None, Some(0.0)));
    assert_eq!(analysis.left_out.iter().map(|left| left.part).collect::<Vec<_>>(), [Part::Equilibrium]);
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let sums = options(0.7, &[Part::Moments, Part::Lowest]);
    let chain = AnalyzeOptions { steps: Some(3), ..options(3.0, &[Part::Gap]) };
    for (network, options) in [(glass(23, 80), sums), (glass(15, 40).to_view(View::Qubo), chain)] {
        let on = |threads| {
            analyze(&network, &AnalyzeOptions { threads: Some(threads), ..options.clone() }).unwrap()
        };
        let (one, three) = (on(1), on(3));
        assert_eq!(
            (one.landscape, one.temperatures, one.left_out),
            (three.landscape, three.temperatures, vec![])
        );
    }
}

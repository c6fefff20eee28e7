//! Answers against enumeration and planted optima.

use boltzkit::spread::Spread;
use boltzkit::{Method, Network, Seed, SolveOptions, Stop, View};
use proptest::prelude::*;
use rand::RngExt;

use crate::models::*;

/// The energies of the states that `keep` allows, lowest first.
fn spectrum(view: View, size: usize, terms: &Terms, keep: impl Fn(&[i8]) -> bool) -> Vec<f64> {
    let sign = if view == View::MaxCut { -1.0 } else { 1.0 };
    let states = all_states(view, size).filter(|state| keep(state));
    let mut energies: Vec<f64> =
        states.map(|state| sign * plain_objective(view, terms, &state) + 0.0).collect();
    energies.sort_by(f64::total_cmp);
    energies
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn small_models_are_proved((view, size, terms) in small_model(), clamp: Option<bool>) {
        let network = Network::from_terms(view, size, terms.clone()).unwrap();
        let clamps: Vec<_> = clamp.map(|on| (size / 2, view.values().value(on))).into_iter().collect();
        let holds = |state: &[i8]| clamps.iter().all(|&(unit, value)| state[unit] == value);
        let solution = solved(&network, &SolveOptions { clamps: clamps.clone(), ..SolveOptions::default() });
        prop_assert_eq!(solution.stop, Stop::Proved);
        prop_assert!(holds(&solution.best.state));
        prop_assert_eq!(network.sense().apply(solution.best.objective), spectrum(view, size, &terms, holds)[0]);
    }

    #[test]
    fn top_lists_the_best_distinct_states((view, size, terms) in small_model()) {
        let network = Network::from_terms(view, size, terms.clone()).unwrap();
        let mut expected = spectrum(view, size, &terms, |state| view != View::MaxCut || state[0] == 0);
        expected.truncate(6);
        let top = solved(&network, &SolveOptions { top: Some(6), ..SolveOptions::default() }).top;
        let found: Vec<f64> = top.iter().map(|answer| network.sense().apply(answer.objective)).collect();
        prop_assert_eq!(found, expected);
    }
}

#[test]
fn enumeration_and_annealing_agree_with_brute_force_past_one_block() {
    let terms = glass_terms(15, 70);
    let network = Network::from_terms(View::Qubo, 15, terms.clone()).unwrap();
    let expected = spectrum(View::Qubo, 15, &terms, |_| true);
    for method in [Method::Auto, Method::Anneal] {
        let top = solved(&network, &SolveOptions { top: Some(4), ..counted(method, 50) }).top;
        assert_eq!(top.len(), 4);
        for (answer, energy) in top.iter().zip(&expected) {
            assert!((answer.objective - energy).abs() < 1e-12, "{method:?}");
        }
    }
}

/// Each square of a torus gets three satisfied links and one broken one, so a hidden state is
/// optimal although the model is frustrated (Hen and others, 2015).
fn planted_torus(side: usize) -> (Network, f64) {
    let mut stream = Seed::new(5).stream();
    let hidden: Vec<f64> = (0..side * side).map(|_| if stream.random() { 1.0 } else { -1.0 }).collect();
    let at = |row: usize, column: usize| row % side * side + column % side;
    let (mut links, mut optimum) = (Vec::new(), 0.0);
    for (row, column) in (0..side * side).map(|unit| (unit / side, unit % side)) {
        let corners = [at(row, column), at(row, column + 1), at(row + 1, column + 1), at(row + 1, column)];
        let (broken, weight) = (stream.random_range(0..4), f64::from(stream.random_range(1..4)));
        for edge in 0..4 {
            let (i, j) = (corners[edge], corners[(edge + 1) % 4]);
            links.push((i, j, hidden[i] * hidden[j] * if edge == broken { weight } else { -weight }));
        }
        optimum -= 2.0 * weight;
    }
    (Network::ising(&vec![0.0; side * side], links).unwrap(), optimum)
}

#[test]
fn the_default_method_finds_a_planted_optimum_that_plain_annealing_misses() {
    let (network, optimum) = planted_torus(60);
    assert_eq!(solved(&network, &counted(Method::Auto, 300)).best.objective, optimum);
    assert!(solved(&network, &counted(Method::Anneal, 300)).best.objective > optimum);
}

#[test]
fn a_large_model_that_reduces_away_is_proved() {
    // A ring of triangles that share corners, and many small parts. Each triangle can have two edges cut.
    let ring = (0..500)
        .flat_map(|k| [(2 * k, 2 * k + 1), (2 * k + 1, (2 * k + 2) % 1000), (2 * k, (2 * k + 2) % 1000)]);
    // A complete graph on 6 nodes can have 9 cut.
    let parts = (0..100)
        .flat_map(|k| (0..6).flat_map(move |i| (0..i).map(move |j| (1000 + 6 * k + i, 1000 + 6 * k + j))));
    let network = Network::max_cut(1600, ring.chain(parts).map(|(i, j)| (i, j, 1.0))).unwrap();
    let solution = solved(&network, &SolveOptions::default());
    assert_eq!((solution.best.objective, solution.stop), (1900.0, Stop::Proved));
}

#[test]
fn an_assignment_under_huge_penalties_is_solved() {
    // Giving job i to worker j costs |a_i − b_j|², which is least when both are in order.
    const SIZE: usize = 20;
    const PENALTY: f64 = 1e6;
    let cost =
        |job: usize, worker: usize| (((job * 7) % SIZE) as f64 - ((worker * 3) % SIZE) as f64 - 0.5).powi(2);
    let mut terms: Terms = (0..SIZE * SIZE).map(|v| (v, v, cost(v / SIZE, v % SIZE) - PENALTY)).collect();
    for (a, b) in (0..SIZE * SIZE).flat_map(|a| (0..a).map(move |b| (a, b))) {
        if a / SIZE == b / SIZE || a % SIZE == b % SIZE {
            terms.push((a, b, PENALTY));
        }
    }
    let network = Network::qubo(SIZE * SIZE, terms).unwrap();
    let optimum = SIZE as f64 * (0.25 - PENALTY);
    assert_eq!(solved(&network, &counted(Method::Auto, 200)).best.objective, optimum);
    assert!(solved(&network, &counted(Method::Anneal, 200)).best.objective > optimum);
}

#[test]
fn a_tour_written_as_penalties_is_solved() {
    // The cities lie on a circle, so the best tour goes round it.
    const SIZE: usize = 30;
    let chord = |steps: usize| 2.0 * (std::f64::consts::PI * steps as f64 / SIZE as f64).sin();
    let mut terms: Terms = (0..SIZE * SIZE).map(|v| (v, v, -10.0)).collect();
    for (a, b) in (0..SIZE * SIZE).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let (cities, places) = ((a / SIZE - b / SIZE) * 7 % SIZE, (a - b) % SIZE);
        if cities == 0 || places == 0 {
            terms.push((a, b, 10.0));
        } else if places == 1 || places == SIZE - 1 {
            terms.push((a, b, chord(cities)));
        }
    }
    let best = solved(&Network::qubo(SIZE * SIZE, terms).unwrap(), &counted(Method::Auto, 40)).best;
    assert!((best.objective - SIZE as f64 * (chord(1) - 10.0)).abs() < 1e-9, "{}", best.objective);
}

#[test]
fn the_answers_of_separate_workers_are_merged() {
    let (network, optimum) = planted_torus(40);
    let options = SolveOptions { clamps: vec![(0, 1)], ..counted(Method::Auto, 1) };
    let plan = options.plan(&network, 2, Some(8)).unwrap();
    let plain = |task| SolveOptions { method: Method::Anneal, ..options.share(&plan, task, 0.0) };
    let parts: Vec<_> = (0..8).map(|task| solved(&network, &plain(task))).collect();
    let best_part = parts.iter().map(|part| part.best.objective).fold(0.0, f64::min);
    let whole = options.combine(&network, &plan, parts, 0.0).unwrap().best;
    assert!(optimum <= whole.objective && whole.objective < best_part && whole.state[0] == 1);
}

//! QUBOs that state their constraints as penalties, against dynamic programming and planted answers.

use boltzkit::constrained::{self, Expression, ModelBuilder};
use boltzkit::{Budget, Network, Sense, Solution, SolveOptions, Stop, solve};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

type Terms = Vec<(usize, usize, f64)>;

/// Adds `weight·(Σ a·x − limit)²` without its constant, which it returns.
fn add_square(terms: &mut Terms, sum: &[(usize, f64)], limit: f64, weight: f64) -> f64 {
    for (place, &(i, a)) in sum.iter().enumerate() {
        terms.push((i, i, weight * a * (a - 2.0 * limit)));
        terms.extend(sum[..place].iter().map(|&(j, b)| (i, j, 2.0 * weight * a * b)));
    }
    weight * limit * limit
}

fn solved(network: &Network, options: SolveOptions) -> Solution {
    let solution = solve(
        network,
        &SolveOptions { run: boltzkit::RunOptions { seed: Some(1), threads: Some(1) }, ..options },
    )
    .unwrap();
    assert_eq!(solution.best.objective, network.objective(&solution.best.state).unwrap());
    solution
}

fn reaching(target: f64) -> SolveOptions {
    SolveOptions { budget: Budget { target: Some(target), ..Budget::default() }, ..SolveOptions::default() }
}

/// A knapsack of 60 items with slack bits, and the QUBO's minimum.
fn knapsack(penalty: f64) -> (Network, f64) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let items: Vec<(usize, f64)> =
        (0..60).map(|_| (random.random_range(5..60), f64::from(random.random_range(5..60)))).collect();
    let mut best = [0.0_f64; 512];
    for &(size, worth) in &items {
        (size..512).rev().for_each(|room| best[room] = best[room].max(best[room - size] + worth));
    }
    let mut terms: Terms = items.iter().enumerate().map(|(i, item)| (i, i, -item.1)).collect();
    let sizes = items.iter().map(|item| item.0 as f64).chain((0..9).map(|bit| f64::from(1 << bit)));
    let constant = add_square(&mut terms, &sizes.enumerate().collect::<Vec<_>>(), 511.0, penalty);
    (Network::qubo(69, terms).unwrap(), -best[511] - constant)
}

#[test]
fn a_knapsack_with_slack_bits_reaches_its_optimum_at_any_penalty() {
    for penalty in [60.0, 6000.0] {
        let (network, minimum) = knapsack(penalty);
        let solution = solved(&network, reaching(minimum));
        assert_eq!((solution.best.objective, solution.stop), (minimum, Stop::Target));
        assert_eq!(solution.details.recovered.as_deref(), Some("1 slack row"));
    }
}

#[test]
fn a_recovered_model_keeps_the_clamps_and_the_start() {
    let (network, minimum) = knapsack(60.0);
    let best = solved(&network, reaching(minimum)).best;
    let short =
        SolveOptions { budget: Budget { sweeps: Some(5), ..Budget::default() }, ..Default::default() };
    let started = solved(&network, SolveOptions { start: Some(best.state.clone()), ..short.clone() });
    assert_eq!(started.best.objective, minimum);
    // The last variable is a slack bit.
    for unit in [0, 68] {
        let value = 1 - best.state[unit];
        let clamped = solved(&network, SolveOptions { clamps: vec![(unit, value)], ..short.clone() });
        assert_eq!(clamped.best.state[unit], value);
    }
}

#[test]
fn a_penalty_too_small_to_be_a_constraint_is_paid() {
    // Each of 40 variables gains 100, and the count's penalty grows by 69 at most.
    let mut terms: Terms = (0..40).map(|i| (i, i, -100.0)).collect();
    terms.extend((0..39).map(|i| (i, i + 1, 0.25)));
    let constant = add_square(&mut terms, &(0..40).map(|i| (i, 1.0)).collect::<Vec<_>>(), 5.0, 1.0);
    let minimum = -4000.0 + 39.0 * 0.25 + 35.0 * 35.0 - constant;
    assert_eq!(solved(&Network::qubo(40, terms).unwrap(), reaching(minimum)).best.objective, minimum);
}

#[test]
fn a_bisection_of_a_ring_cuts_two_edges() {
    let size = 400;
    let edge = |i: usize| {
        let (a, b) = (i * 7 % size, (i + 1) * 7 % size);
        [(a, a, 1.0), (b, b, 1.0), (a, b, -2.0)]
    };
    let mut terms: Terms = (0..size).flat_map(edge).collect();
    let constant = add_square(&mut terms, &(0..size).map(|i| (i, 1.0)).collect::<Vec<_>>(), 200.0, 50.0);
    let solution = solved(&Network::qubo(size, terms).unwrap(), reaching(2.0 - constant));
    assert_eq!(solution.best.objective + constant, 2.0);
    assert_eq!(solution.details.recovered.as_deref(), Some("1 count"));
}

#[test]
fn every_group_of_a_dense_colouring_is_found() {
    let (nodes, colours) = (120, 12);
    let (mut random, mut terms, mut constant) = (Xoshiro256PlusPlus::seed_from_u64(2), Terms::new(), 0.0);
    for node in 0..nodes {
        let group: Vec<_> = (0..colours).map(|colour| (node * colours + colour, 1.0)).collect();
        constant += add_square(&mut terms, &group, 1.0, 100.0);
        // Nodes that are equal modulo the colours are never linked, so a colouring exists.
        for other in (0..node).filter(|other| (node - other) % colours != 0 && random.random_bool(0.5)) {
            terms.extend((0..colours).map(|colour| (node * colours + colour, other * colours + colour, 1.0)));
        }
    }
    let solution = solved(&Network::qubo(nodes * colours, terms).unwrap(), reaching(-constant));
    assert_eq!(solution.best.objective, -constant);
    assert_eq!(solution.details.recovered.as_deref(), Some("120 one-hot groups"));
}

#[test]
fn an_independent_set_has_the_optimum_of_enumeration_at_any_penalty() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    for penalty in [3.0, 3.5, 300.0] {
        let gains: Vec<f64> = (0..32).map(|_| f64::from(random.random_range(1..=3))).collect();
        let pairs = (0..32).flat_map(|i| (0..i).map(move |j| (i, j)));
        let edges: Vec<(usize, usize)> = pairs.filter(|_| random.random_bool(0.3)).collect();
        let terms = gains.iter().enumerate().map(|(i, gain)| (i, i, -gain));
        let network = Network::qubo(32, terms.chain(edges.iter().map(|&(i, j)| (i, j, penalty)))).unwrap();
        let minimum = -heaviest_set(u32::MAX, &gains, &edges);
        assert_eq!(solved(&network, reaching(minimum)).best.objective, minimum);

        // The same as rows. What an independent set leaves out is a vertex cover.
        let total: f64 = gains.iter().sum();
        for (sense, low, high, best) in
            [(Sense::Maximize, 0.0, 1.0, -minimum), (Sense::Minimize, 1.0, 2.0, total + minimum)]
        {
            let mut builder = ModelBuilder::default();
            (0..32).for_each(|node| _ = builder.integer(format!("x{node}"), 0.0, 1.0));
            edges.iter().for_each(|&(i, j)| _ = builder.between("", Expression::sum([i, j]), low, high));
            builder.objective(sense, Expression::linear(gains.iter().copied().enumerate()));
            let mut options = constrained::Options::default();
            options.run.seed = Some(1);
            let found = constrained::solve(&builder.build().unwrap(), &options).unwrap();
            assert_eq!((found.best.feasible, found.best.objective), (true, best));
        }
    }
}

/// The weight of the heaviest independent set among the `allowed` nodes.
fn heaviest_set(allowed: u32, gains: &[f64], edges: &[(usize, usize)]) -> f64 {
    let Some(node) = allowed.checked_ilog2().map(|node| node as usize) else { return 0.0 };
    let without = allowed & !(1 << node);
    let beside = edges.iter().filter(|edge| edge.0 == node).fold(without, |left, edge| left & !(1 << edge.1));
    heaviest_set(without, gains, edges).max(gains[node] + heaviest_set(beside, gains, edges))
}

/// With 99 of 100 reads at the optimum, fewer than 180 of 200 has a chance below 1e-14.
#[test]
fn idle_variables_do_not_set_the_temperatures() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    // The spins of a ferromagnet, with random signs, and many more that cost next to nothing.
    let signs: Vec<f64> = (0..18).map(|_| if random.random_bool(0.5) { 1.0 } else { -1.0 }).collect();
    let pairs = (0..18).flat_map(|i| (0..i).map(move |j| (i, j)));
    let links = pairs.map(|(i, j)| (i, j, -50.0 * signs[i] * signs[j]));
    let network = Network::ising(&[1e-9; 400], links).unwrap();
    let solution = solved(&network, SolveOptions { reads: Some(200), ..SolveOptions::default() });
    assert!(solution.reads.iter().filter(|read| read.objective < -7649.0).count() >= 180);
    assert!(solution.schedule.as_ref().unwrap().temperature(0.0) > 50.0);
}

#[test]
fn a_count_shows_under_a_dense_objective_and_no_constraint_shows_without_one() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(6);
    let pairs = (0..60).flat_map(|i| (0..=i).map(move |j| (i, j)));
    let mut terms: Terms = pairs.map(|(i, j)| (i, j, random.random_range(-1.0..1.0))).collect();
    let free = solved(&Network::qubo(60, terms.clone()).unwrap(), SolveOptions::default());
    assert_eq!(free.details.recovered, None);

    let each = |i: usize, j: usize| terms[i * (i + 1) / 2 + j].2;
    let triples = (0..60).flat_map(|i| (0..i).flat_map(move |j| (0..j).map(move |k| (i, j, k))));
    let cost = |(i, j, k)| each(i, i) + each(j, j) + each(k, k) + each(i, j) + each(i, k) + each(j, k);
    let minimum = triples.map(cost).fold(f64::INFINITY, f64::min);
    let constant = add_square(&mut terms, &(0..60).map(|i| (i, 1.0)).collect::<Vec<_>>(), 3.0, 500.0);
    let solution = solved(&Network::qubo(60, terms).unwrap(), SolveOptions::default());
    assert!((solution.best.objective + constant - minimum).abs() < 1e-9);
    assert_eq!(solution.details.recovered.as_deref(), Some("1 count"));
}

#[test]
fn groups_are_found_when_their_members_lie_at_even_distances() {
    let (items, colours, size) = (120, 6, 960);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut terms = Terms::new();
    for item in 0..items {
        add_square(
            &mut terms,
            &Vec::from_iter((0..colours).map(|colour| (colour * items + item, 1.0))),
            1.0,
            50.0,
        );
    }
    for _ in 0..4 * size {
        let (i, j) = (random.random_range(0..size), random.random_range(0..size));
        terms.extend((i % items != j % items).then(|| (i, j, f64::from(random.random_range(-3..=3)))));
    }
    let solution = solved(&Network::qubo(size, terms).unwrap(), SolveOptions::default());
    assert!(solution.details.recovered.as_ref().is_some_and(|found| found.contains("one-hot groups")));
}

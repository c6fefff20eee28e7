//! Models whose terms differ hugely in size, against exact arithmetic.

use boltzkit::analysis::{AnalyzeOptions, analyze};
use boltzkit::{Hooks, Sense, Stream, View, sample, solve_with};
use boltzkit::{Method, Network, NetworkBuilder, SampleMethod, SampleOptions, Seed, SolveOptions, Stop};
use num_bigint::BigInt;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::models::*;

/// Every double that these tests use is a whole multiple of 2 to minus this.
const FRACTION_BITS: u64 = 400;

fn exact(value: f64) -> BigInt {
    let (exponent, fraction) = (value.abs().to_bits() >> 52, value.to_bits() & ((1 << 52) - 1));
    let size = BigInt::from(fraction | 1 << 52) << exponent >> (1075 - FRACTION_BITS);
    if value < 0.0 { -size } else { size }
}

fn exact_objective(view: View, terms: &Terms, state: &[i8]) -> BigInt {
    terms
        .iter()
        .map(|&(i, j, value)| exact(value) * plain_objective(view, &vec![(i, j, 1.0)], state) as i8)
        .sum()
}

fn assert_is_nearest(value: f64, truth: &BigInt) {
    let error = |value: f64| (exact(value) - truth).magnitude().clone();
    assert!(error(value) <= error(value.next_up()).min(error(value.next_down())), "{value}");
}

/// A term of one of up to four `scales`: a small multiple of it, or any number near it.
fn random_value(stream: &mut Stream, scales: &[f64], is_whole: bool) -> f64 {
    let factor =
        if is_whole { f64::from(stream.random_range(-2..=2)) } else { stream.random_range(-2.0..2.0) };
    factor * scales.choose(stream).unwrap()
}

fn random_scales(stream: &mut Stream) -> Vec<f64> {
    let scales = [1e-60, 1e-20, 1e-9, 0.001, 1.0, 1.0, 1e6, 1e12, 1e15, 1e20, 1e30, 1e99];
    (0..stream.random_range(2..5)).map(|_| *scales.choose(stream).unwrap()).collect()
}

#[test]
fn proofs_and_rankings_are_exact_at_any_mix_of_scales() {
    for case in 0..600 {
        let stream = &mut Seed::new(case).stream();
        let view = *[View::MaxCut, View::Qubo, View::Ising].choose(stream).unwrap();
        let sense = *[Sense::Minimize, Sense::Maximize].choose(stream).unwrap();
        let (size, scales) = (stream.random_range(1..9), random_scales(stream));
        let term = |stream: &mut Stream| {
            let is_whole = case % 3 > 0 || stream.random();
            (
                stream.random_range(0..size),
                stream.random_range(0..size),
                random_value(stream, &scales, is_whole),
            )
        };
        let terms: Terms = (0..stream.random_range(0..24)).map(|_| term(stream)).collect();
        let constants = [term(stream).2, term(stream).2];
        let mut builder = NetworkBuilder::new(view, size).unwrap();
        terms.iter().for_each(|&(i, j, value)| _ = builder.add(i, j, value).unwrap());
        constants.iter().for_each(|&value| _ = builder.add_constant(value).unwrap());
        builder.sense(sense);
        let network = builder.build();

        let clamps = Vec::from_iter((case % 2 == 0).then(|| (0, view.values().value(stream.random()))));
        let held = clamps.first().map(|clamp| clamp.1).or((view == View::MaxCut).then_some(0));
        let objective =
            |state: &[i8]| exact_objective(view, &terms, state) + constants.map(exact).iter().sum::<BigInt>();
        let energy = |state: &[i8]| objective(state) * sense.apply(1.0) as i8;
        let states = all_states(view, size).filter(|state| held.is_none_or(|value| state[0] == value));
        let mut spectrum: Vec<_> = states.map(|state| energy(&state)).collect();
        spectrum.sort();
        spectrum.truncate(5);

        let options = SolveOptions { clamps, ..SolveOptions::default() };
        let (one, five) =
            (solved(&network, &options), solved(&network, &SolveOptions { top: Some(5), ..options }));
        assert_eq!((one.stop, five.stop), (Stop::Proved, Stop::Proved), "case {case}");
        assert_eq!(energy(&one.best.state), spectrum[0], "case {case}");
        assert_eq!(
            Vec::from_iter(five.top.iter().map(|answer| energy(&answer.state))),
            spectrum,
            "case {case}"
        );
        if scales.iter().any(|&scale| scale >= 1e12) && terms.iter().any(|t| t.0 != t.1 && t.2.abs() >= 1e12)
        {
            assert_is_nearest(one.best.objective, &objective(&one.best.state));
            let spins: Vec<i8> = one.best.state.iter().map(|&value| if value > 0 { 1 } else { -1 }).collect();
            assert_eq!(network.to_view(View::Ising).objective(&spins), Ok(one.best.objective), "case {case}");
        }
    }
}

/// The lowest energy of a strip, in which a unit is linked only to the `WIDTH` before it.
fn strip_optimum(view: View, size: usize, terms: &Terms) -> BigInt {
    let mut lowest = vec![BigInt::ZERO; 1 << WIDTH];
    for unit in 0..size {
        let own: Terms = terms.iter().filter(|t| t.1 == unit).map(|t| (unit - t.0, 0, t.2)).collect();
        let windows: Vec<_> = all_states(view, WIDTH + 1).collect();
        let energy = |bits: usize| &lowest[bits >> 1] + exact_objective(view, &own, &windows[bits]);
        lowest = (0..1 << WIDTH).map(|bits| energy(bits).min(energy(bits | 1 << WIDTH))).collect();
    }
    lowest.into_iter().min().unwrap()
}

const WIDTH: usize = 3;

#[test]
fn reductions_of_long_strips_are_exact() {
    let mut proofs = 0;
    for case in 0..120 {
        let stream = &mut Seed::new(case).stream();
        let (view, size, scales) = ([View::Qubo, View::Ising][case as usize % 2], 80, random_scales(stream));
        let term = |_| {
            let unit = stream.random_range(0..size);
            (
                unit - stream.random_range(0..=WIDTH.min(unit)),
                unit,
                random_value(stream, &scales, case % 3 > 0),
            )
        };
        let terms: Terms = (0..300).map(term).collect();
        let solution =
            solved(&Network::from_terms(view, size, terms.clone()).unwrap(), &counted(Method::Auto, 10));
        if solution.stop == Stop::Proved {
            proofs += 1;
            let found = exact_objective(view, &terms, &solution.best.state);
            assert_eq!(found, strip_optimum(view, size, &terms), "case {case}");
        }
    }
    assert!(proofs > 100, "{proofs}");
}

fn pairs(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(|j| (0..j).map(move |i| (i, j)))
}

#[test]
fn forbidden_pairs_leave_the_largest_gain() {
    let terms = [(0, 0, -1.0), (1, 1, -2.0), (2, 2, -1.0), (0, 1, 1e20), (1, 2, 1e20)];
    let solution = solved(&Network::qubo(3, terms).unwrap(), &SolveOptions::default());
    assert_eq!((solution.best.objective, solution.stop), (-2.0, Stop::Proved));
    for (case, penalty) in (0..12).zip([1e12, 1e20, 1e30].into_iter().cycle()) {
        let mut stream = Seed::new(case).stream();
        let gains: Vec<f64> = (0..14).map(|_| -stream.random_range(0.001..0.02)).collect();
        let terms = (0..14).map(|i| (i, i, gains[i])).chain(pairs(14).map(|(i, j)| (i, j, penalty)));
        let solution = solved(&Network::qubo(14, terms).unwrap(), &SolveOptions::default());
        let best = gains.iter().copied().fold(0.0, f64::min);
        assert_eq!((solution.best.objective, solution.stop), (best, Stop::Proved));
    }
}

/// Forty cliques of six, of which at most one may be on. Weak links keep them from being reduced.
/// `penalty` gives each pair's, and the best objective is returned too.
fn cliques(mut penalty: impl FnMut() -> f64) -> (Network, f64) {
    let gain = |unit: usize| -((unit * 5 % 6 + 1) as f64) / 64.0;
    let mut terms: Terms = (0..240).map(|unit| (unit, unit, gain(unit))).collect();
    for first in (0..240).step_by(6) {
        terms.extend(pairs(6).map(|(i, j)| (first + i, first + j, penalty())));
        terms.extend((0..6).map(|i| (first + i, (first + 7 + i) % 240, 1.0 / 1024.0)));
    }
    (Network::qubo(240, terms).unwrap(), -40.0 * 6.0 / 64.0)
}

#[test]
fn annealing_finds_small_gains_among_forbidden_pairs() {
    let mut stream = Seed::new(1).stream();
    let mut any_size = || 10f64.powf(stream.random_range(4.0..40.0));
    for (network, optimum) in [cliques(|| 1e12), cliques(|| 1e20), cliques(|| 1e30), cliques(&mut any_size)] {
        assert_eq!(solved(&network, &counted(Method::Auto, 300)).best.objective, optimum);
        let reads = solved(&network, &SolveOptions { reads: Some(8), ..counted(Method::Anneal, 1000) }).reads;
        assert!(reads.iter().all(|read| read.objective < 0.7 * optimum), "{:?}", reads[0].objective);
        let mut options = SolveOptions { clamps: vec![(0, 1)], ..counted(Method::Auto, 300) };
        assert_eq!(solved(&network, &options).best.objective, optimum + 5.0 / 64.0 + 1.0 / 1024.0);
        (options.clamps, options.budget.target) = (Vec::new(), Some(optimum));
        assert_eq!(solved(&network, &options).stop, Stop::Target);
    }
    let (network, optimum) = cliques(|| 1e30);
    let top = solved(&network, &SolveOptions { top: Some(20), ..counted(Method::Auto, 300) }).top;
    assert!(top[0].objective == optimum && top.len() == 20 && top[19].objective < 0.9 * optimum);
}

#[test]
fn an_assignment_is_solved_under_squared_penalties_that_cancel() {
    // Giving job i to worker j costs |a_i − b_j|², which is least when both are in order.
    const SIZE: usize = 12;
    let cost = |v: usize| ((v / SIZE * 7 % SIZE) as f64 - (v % SIZE * 5 % SIZE) as f64 - 0.5).powi(2);
    for (rows, columns) in [(1e9, 1e9), (1e15, 1e15), (1e20, 1e20), (1e30, 1e20), (3e20, 7e20), (1e99, 1e30)]
    {
        let mut builder = NetworkBuilder::new(View::Qubo, SIZE * SIZE).unwrap();
        for v in 0..SIZE * SIZE {
            builder.add(v, v, -rows).unwrap().add(v, v, cost(v)).unwrap().add(v, v, -columns).unwrap();
        }
        for (a, b) in pairs(SIZE * SIZE) {
            let shared = rows * f64::from(a / SIZE == b / SIZE) + columns * f64::from(a % SIZE == b % SIZE);
            builder.add(a, b, 2.0 * shared).unwrap();
        }
        (0..SIZE).for_each(|_| _ = builder.add_constant(rows).unwrap().add_constant(columns).unwrap());
        let solution = solved(&builder.build(), &counted(Method::Auto, 200));
        assert_eq!(solution.best.objective, SIZE as f64 * 0.25, "{rows:e}, {columns:e}");
        assert!((solution.trace.last().unwrap().best - solution.best.objective).abs() < 5.0);
    }
}

#[test]
fn a_choice_of_exactly_ten_is_optimised_under_a_huge_penalty() {
    // Every tenth variable is a little cheaper than the others, and pairs of those save some more.
    for penalty in [1e9, 1e20, 1e30] {
        let mut terms = Terms::from_iter((0..100).map(|i| (i, i, f64::from(i as u32 % 10))));
        terms.extend(pairs(100).map(|(i, j)| (i, j, if i % 10 + j % 10 == 0 { -0.25 } else { 0.0 })));
        let squared =
            (0..100).map(|i| (i, i, -19.0 * penalty)).chain(pairs(100).map(|(i, j)| (i, j, 2.0 * penalty)));
        let network = Network::qubo(100, terms.into_iter().chain(squared)).unwrap();
        let state = solved(&network, &counted(Method::Auto, 200)).best.state;
        assert!((0..100).all(|i| (state[i] == 1) == (i % 10 == 0)), "{penalty:e}: {state:?}");
    }
}

#[test]
fn each_scale_of_a_glass_is_optimised() {
    let ordinary = glass_terms(60, 400);
    let alone = Network::from_terms(View::Ising, 60, ordinary.clone()).unwrap();
    let best = solved(&alone, &counted(Method::Auto, 1000)).best.objective;
    for scales in [[1e30, 1.0], [1.0, 1e-30], [1e-20, 1e-40]] {
        let mut builder = NetworkBuilder::new(View::Ising, 120).unwrap();
        for (first, scale) in [0, 60].into_iter().zip(scales) {
            ordinary.iter().for_each(|&(i, j, w)| _ = builder.add(first + i, first + j, w * scale).unwrap());
        }
        builder.add_constant(1e60).unwrap();
        for part in solved(&builder.build(), &counted(Method::Auto, 1000)).best.state.chunks(60) {
            assert_eq!(alone.objective(part), Ok(best), "{scales:?}");
        }
    }
}

/// Exactly one of units 0 and 1, and of units 2 and 3, under penalties of very different sizes.
fn one_hot(penalty: f64) -> Network {
    let rule = |at, size: f64| [(at, at, -size), (at + 1, at + 1, -size), (at, at + 1, 2.0 * size)];
    let small = [(4, 4, 0.7), (0, 4, -0.6), (1, 2, 0.3), (0, 0, 0.2)];
    let mut builder = NetworkBuilder::new(View::Qubo, 5).unwrap();
    for (i, j, value) in [&rule(0, penalty)[..], &rule(2, penalty.sqrt()), &small].concat() {
        builder.add(i, j, value).unwrap();
    }
    builder.add_constant(penalty).unwrap().add_constant(penalty.sqrt()).unwrap();
    builder.build()
}

/// The energies of its allowed states with unit 3 off: unit 0 or 1 on, and then those with unit 4.
const ALLOWED: [f64; 4] = [0.2, 0.3, 0.3, 1.0];

#[test]
fn analysis_is_right_beside_any_penalty() {
    let weights = ALLOWED.map(|energy| (-energy).exp());
    let total: f64 = weights.iter().sum();
    for penalty in [1e8, 1.1e16, 1.3e40, 4.7e99] {
        let options = AnalyzeOptions { clamps: vec![(3, 0)], ..Default::default() };
        let analysis = analyze(&one_hot(penalty), &options).unwrap();
        let (found, energies) = (&analysis.temperatures[0], analysis.landscape.energies.unwrap());
        let moments = found.moments.as_ref().unwrap();
        let mean = weights.iter().zip(ALLOWED).map(|(weight, energy)| weight * energy / total).sum();
        let marginal = (weights[0] + weights[2]) / total;
        let pairs = [
            (found.log_z.unwrap(), total.ln()),
            (moments.mean_energy, mean),
            (moments.marginals[0], marginal),
        ];
        for (found, truth) in
            pairs.into_iter().chain([(energies[0b1010], 0.2), (energies[0b0010] / penalty, 1.0)])
        {
            assert!((found - truth).abs() < 1e-7, "{found} is not {truth} at {penalty:e}");
        }
    }
}

/// Each of the 8 checks allows five standard errors at the effective size, a false alarm in 200,000 runs.
#[test]
fn draws_are_right_beside_any_penalty() {
    let weights = ALLOWED.map(|energy| (-energy).exp());
    let truth = weights[2] / (weights[0] + weights[2]);
    for penalty in [1e8, 1.1e16, 1.3e40, 4.7e99] {
        for method in [SampleMethod::Exact, SampleMethod::Tempering] {
            let clamps = vec![(0, 1), (3, 0)];
            let mut options = SampleOptions { method, reads: 4000, clamps, ..SampleOptions::default() };
            options.run.seed = Some(1);
            let samples = sample(&one_hot(penalty), &options).unwrap();
            assert!(samples.states.iter().all(|state| state[..4] == [1, 0, 1, 0]));
            assert!(samples.energies.iter().all(|energy| (energy - 0.25).abs() < 0.051));
            let error = 0.5 / samples.effective_size.sqrt();
            assert!((samples.marginals()[4] - truth).abs() < 5.0 * error, "{method:?} at {penalty:e}");
        }
    }
}

#[test]
fn a_hopfield_network_takes_the_steps_of_the_model_beside_a_penalty() {
    let terms = [(0, 0, -1.0), (1, 1, -2.0), (2, 2, -0.5), (0, 1, 1e20), (1, 2, 1e20)];
    let options = SolveOptions { start: Some(vec![1, 0, 0]), steps: Some(3), ..counted(Method::Hopfield, 5) };
    let steps = solved(&Network::qubo(3, terms).unwrap(), &options).details.steps;
    let seen: Vec<_> = steps.iter().map(|step| (step.activation, step.objective)).collect();
    assert_eq!(seen, [(1.0, -1.0), (-1e20, -1.0), (0.5, -1.5)]);
}

#[test]
fn terms_too_small_for_exact_sums_are_solved_but_not_proved() {
    let network = Network::qubo(3, [(0, 0, -1.0), (1, 1, -4e-320), (2, 2, 4e-320)]).unwrap();
    let solution = solved(&network, &counted(Method::Auto, 10));
    assert_eq!((solution.best.state, solution.stop), (vec![1, 1, 0], Stop::Sweeps));
}

#[test]
fn a_large_network_is_not_set_up_once_the_run_is_cancelled() {
    let star = Network::max_cut(320_001, (1..=320_000).map(|leaf| (0, leaf, 1.0))).unwrap();
    let hooks = Hooks::default();
    hooks.cancel.request();
    let solution = solve_with(&star, &SolveOptions::default(), &hooks).unwrap();
    assert_eq!((solution.stop, solution.updates, solution.details.kernel), (Stop::Interrupted, 0, None));
    assert_eq!(star.objective(&solution.best.state), Ok(solution.best.objective));
}

#[test]
fn a_mostly_empty_model_costs_only_its_used_variables() {
    let network = Network::max_cut(1_000_000, [(0, 999_999, 1.0), (7, 999_999, 2.0)]).unwrap();
    let options = SolveOptions { clamps: vec![(7, 1), (500, 1)], ..SolveOptions::default() };
    let memory = allocation_counter::measure(|| {
        let solution = solved(&network, &options);
        assert_eq!((solution.best.objective, solution.stop), (3.0, Stop::Proved));
        assert_eq!([0, 7, 500, 999_999].map(|unit| solution.best.state[unit]), [1, 1, 1, 0]);
    });
    assert!(memory.bytes_max < 3_000_000, "{}", memory.bytes_max);
    let top = solved(&network, &SolveOptions { top: Some(4), ..SolveOptions::default() }).top;
    assert!(top.len() == 4 && top.iter().all(|answer| answer.objective == 3.0));
    let reads = solved(&network, &SolveOptions { reads: Some(2), ..counted(Method::Anneal, 10) }).reads;
    assert!(reads[0].objective == 3.0 && reads[0].state != reads[1].state);
}

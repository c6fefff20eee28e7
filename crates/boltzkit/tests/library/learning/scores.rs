use boltzkit::learn::{Correlations, Data, ScoreOptions, score};
use boltzkit::{Network, RunOptions, Seed, Values};

use super::{SEEDED, assert_near, distribution, machine, random_rows, true_likelihood, weight};

fn estimating(sweeps: usize) -> ScoreOptions {
    ScoreOptions { estimate: true, sweeps: Some(sweeps), run: SEEDED, time: None }
}

#[test]
fn exact_scores_sum_over_hidden_units_and_unknown_cells() {
    let across = |i: usize, j: usize| (i < 10) != (j < 10);
    for (seed, network) in [
        machine("vvvvvvvvvvvv", |_, _| true, 1.0, Values::Binary, 1),
        machine("vvvvvvvvvvhhh", across, 3.0, Values::Binary, 2),
        machine("hvvhvhvvhvhvh", |i, j| (i + j) % 3 > 0, 1.0, Values::Spin, 3).with_temperature(0.6).unwrap(),
        machine("iiihhhooo", |_, _| true, 2.0, Values::Spin, 4),
        machine("v", |_, _| true, 2.0, Values::Spin, 5),
    ]
    .into_iter()
    .enumerate()
    {
        let data = random_rows(12, network.visible_units().count(), 0.25, seed as u64);
        let found = score(&network, &data, &ScoreOptions::default()).unwrap();
        assert!(found.exact && found.standard_error == 0.0);
        assert_near(found.log_likelihood, true_likelihood(&network, &data), 1e-10);
        found.log_z.inspect(|&log_z| assert_near(log_z, weight(&network, &[]).ln(), 1e-10));
    }
}

#[test]
fn many_summed_units_and_huge_weights_do_not_overflow() {
    // One hidden unit joins 1200 visible ones alike, so Z has two terms.
    for weight in [0.01, 1e6] {
        let roles = "v".repeat(1200) + "h";
        let roles = machine(&roles, |_, _| false, 1.0, Values::Binary, 1);
        let star = Network::from_weights(Values::Binary, &[0.0; 1201], (0..1200).map(|i| (i, 1200, weight)))
            .unwrap();
        let star = star.with_roles((0..1201).map(|unit| roles.role(unit)).collect()).unwrap();
        let (off, on) = (1200.0 * 2f64.ln(), 1200.0 * (weight + (-weight).exp().ln_1p()));
        let found = score(&star, &random_rows(1, 1200, 0.0, 1), &ScoreOptions::default()).unwrap();
        assert_near(found.log_z.unwrap(), on + (off - on).exp().ln_1p(), 1e-12 * on);
    }
}

/// Four estimates are each allowed four of their errors: a false alarm in about 2000.
#[test]
fn importance_sampling_finds_log_z_within_its_errors() {
    let rivals = (0..20).flat_map(|i| {
        (0..i).map(move |j| (j, i, if i / 5 == j / 5 { -8.0 } else { (i * j % 3) as f64 * 0.3 }))
    });
    for network in [
        machine(&("v".repeat(70) + &"h".repeat(12)), |i, j| (i < 70) != (j < 70), 0.7, Values::Binary, 1),
        machine("vvvvvvvvvvvvhhhhhhhh", |_, _| true, 0.3, Values::Spin, 2),
        machine("iiiihhhhhhhhoooooo", |_, _| true, 1.0, Values::Binary, 3),
        Network::from_weights(Values::Binary, &[-3.0; 20], rivals).unwrap(),
    ] {
        let data = random_rows(4, network.visible_units().count(), 0.0, 1);
        let exact = score(&network, &data, &ScoreOptions::default()).unwrap();
        let found = score(&network, &data, &estimating(1500)).unwrap();
        assert!(exact.exact && !found.exact && found.standard_error < 0.05);
        assert_near(found.log_likelihood, exact.log_likelihood, 4.0 * found.standard_error);
        assert_near(
            found.log_likelihood,
            found.forward.unwrap().value.min(found.reverse.unwrap().value),
            1e-9,
        );
    }
}

#[test]
fn an_estimate_below_the_sum_over_the_rows_is_never_reported() {
    // Only the state with every unit on has any weight, and no anneal finds it.
    let pairs = (0..60).flat_map(|i| (0..i).map(move |j| (j, i, 1.0)));
    let needle = Network::from_weights(Values::Binary, &[28.0; 60], pairs).unwrap();
    let data = Data::from_rows(std::iter::repeat_n([0; 60], 999).chain([[1; 60]])).unwrap();
    let found = score(&needle, &data, &estimating(200)).unwrap();
    assert!(!found.mixed && found.log_z.unwrap() >= 90.0);
    assert_near(found.log_z.unwrap(), 90.0, 4.0 * found.standard_error);
}

#[test]
fn a_seed_gives_one_score_on_any_number_of_threads() {
    let (network, data) =
        (machine(&"v".repeat(50), |_, _| true, 0.3, Values::Binary, 1), random_rows(3, 50, 0.8, 1));
    let [one, three] = [1, 3].map(|threads| {
        let run = RunOptions { threads: Some(threads), ..SEEDED };
        score(&network, &data, &ScoreOptions { run, ..estimating(50) }).unwrap().rows
    });
    assert_eq!(one, three);
}

#[test]
fn a_small_models_correlations_are_those_of_its_distribution_however_peaked() {
    for spread in [1.5, 12.0] {
        let network = machine("vhvvhvv", |_, _| true, spread, Values::Binary, 1);
        let data = distribution(&network);
        let sides = [
            Correlations::of_data(&data),
            Correlations::of_model(&network, &data, 10, Seed::new(1)).unwrap(),
        ];
        let on = |units: [usize; 2]| {
            let cells: Vec<_> = (0..5).map(|unit| units.contains(&unit).then_some(true)).collect();
            weight(&network, &cells) / weight(&network, &[])
        };
        for (i, j) in (0..5).flat_map(|i| (0..5).map(move |j| (i, j))) {
            for side in &sides {
                assert_near(side.covariances[i][j], on([i, j]) - on([i, i]) * on([j, j]), 1e-9);
                assert_near(side.means[i], on([i, i]), 1e-9);
            }
        }
    }
}

#[test]
fn a_models_correlations_follow_the_inputs_of_the_data() {
    let network = machine("ihoo", |_, _| true, 3.0, Values::Binary, 2);
    let data = Data::from_rows([[1, 0, 0], [0, 0, 0], [1, 1, 0], [1, 0, 1]]).unwrap();
    let found = Correlations::of_model(&network, &data, 10, Seed::new(1)).unwrap();
    let given = |input| {
        weight(&network, &[Some(input), Some(true), None]) / weight(&network, &[Some(input), None, None])
    };
    let mean = 0.75 * given(true) + 0.25 * given(false);
    assert_near(found.means[1], mean, 1e-9);
    assert_near(found.covariances[0][1], 0.75 * (given(true) - mean), 1e-9);
}

/// Forty spins freeze all up or all down, at a temperature at which their field hardly tells the two
/// apart. Over 250 chains the share's standard error is about 0.025, so 0.1 is a false alarm less
/// than once in 1,000 seeds.
#[test]
fn a_large_models_peaks_get_their_final_weights() {
    let pairs = (0..40).flat_map(|i| (0..i).map(move |j| (i, j, 1.0)));
    let network = Network::from_weights(Values::Spin, &[-0.025; 40], pairs).unwrap();
    let data = Data::from_rows([[0; 40], [1; 40]]).unwrap();
    let found = Correlations::of_model(&network, &data, 5000, Seed::new(1)).unwrap();
    assert_near(found.means[0], 1.0 / (1.0 + (-2f64).exp()), 0.1);
}

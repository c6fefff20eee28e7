use std::sync::Mutex;

use boltzkit::learn::{Data, Estimator, Rule, Topology, TrainOptions, train, train_with};
use boltzkit::rand::RngExt;
use boltzkit::{Cancel, Hooks, Network, RunOptions, Seed, Stop, Values};

use super::{SEEDED, assert_near, cells, distribution, machine, random_rows, true_likelihood};

fn seeded() -> TrainOptions {
    TrainOptions { run: SEEDED, ..TrainOptions::default() }
}

fn weight_of(network: &Network, pair: (usize, usize)) -> f64 {
    network.links().find(|link| (link.0, link.1) == pair).map_or(0.0, |link| link.2)
}

/// A chain of units, each of which copies the last with probability `loyalty`.
fn chain(rows: usize, width: usize, loyalty: f64) -> Data {
    let mut stream = Seed::new(1).stream();
    let mut row = |_| {
        let first = i8::from(stream.random::<bool>());
        let next = |value: &i8| Some(value ^ i8::from(!stream.random_bool(loyalty)));
        std::iter::successors(Some(first), next).take(width).collect::<Vec<_>>()
    };
    Data::from_rows((0..rows).map(&mut row)).unwrap()
}

#[test]
fn the_estimators_that_see_every_row_recover_a_model_from_its_distribution() {
    for values in [Values::Binary, Values::Spin] {
        let truth = machine("vvvvvv", |_, _| true, 0.5, values, 1);
        for estimator in [Estimator::Exact, Estimator::Pseudolikelihood, Estimator::Flow] {
            let found =
                train(&distribution(&truth), &TrainOptions { estimator, l2: Some(0.0), ..seeded() }).unwrap();
            assert_eq!((found.estimator, found.network.values()), (estimator, values));
            truth
                .links()
                .for_each(|(i, j, weight)| assert_near(weight_of(&found.network, (i, j)), weight, 0.03));
            assert_near(found.network.thresholds()[2], truth.thresholds()[2], 0.05);
        }
    }
}

/// The noise that is left when the step size has fallen to zero costs about a thousandth of a nat.
#[test]
fn the_sampling_estimators_reach_the_likelihood_of_the_true_model() {
    for (roles, estimator, epochs) in [
        ("vvvvv", Estimator::Persistent, 4000),
        ("vvvvv", Estimator::Tempered, 4000),
        ("vvvvv", Estimator::Annealed, 1500),
        ("vvvvvhh", Estimator::Persistent, 4000),
        ("iioohhh", Estimator::Persistent, 6000),
        ("iioohhh", Estimator::Annealed, 2000),
    ] {
        let truth = machine(roles, |_, _| true, 2.0, Values::Binary, 2);
        let (data, start) = (distribution(&truth), machine(roles, |_, _| true, 0.1, Values::Binary, 3));
        let options =
            TrainOptions { estimator, epochs: Some(epochs), start: Some(start.clone()), ..seeded() };
        let (found, best) = (train(&data, &options).unwrap().network, true_likelihood(&truth, &data));
        assert!(true_likelihood(&start, &data) < best - 0.1);
        assert_near(true_likelihood(&found, &data), best, 0.02);
    }
}

#[test]
fn unknown_cells_are_summed_over_and_not_taken_as_off() {
    let truth = machine("vvvv", |_, _| true, 2.0, Values::Binary, 4);
    let complete = distribution(&truth);
    let mut data = complete.emptied();
    for (row, gap) in (0..complete.len()).flat_map(|row| (0..4).map(move |gap| (row, gap))) {
        let mut cells = cells(&complete, row);
        cells[gap] = None;
        data.push(&cells, complete.weight(row)).unwrap();
    }
    for (estimator, epochs) in [(Estimator::Exact, None), (Estimator::Persistent, Some(2000))] {
        let found = train(&data, &TrainOptions { estimator, epochs, ..seeded() }).unwrap().network;
        assert_near(true_likelihood(&found, &complete), true_likelihood(&truth, &complete), 0.005);
    }
}

#[test]
fn hidden_units_learn_xor_and_the_encoder() {
    let xor = Data::from_rows([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]).unwrap();
    let outputs = vec!["3".to_string()];
    let without = train(&xor, &TrainOptions { outputs: outputs.clone(), ..seeded() }).unwrap();
    assert_near(true_likelihood(&without.network, &xor), 0.5f64.ln(), 1e-6);
    for (hidden, topology) in [(2, None), (1, Some(Topology::Full))] {
        let options = TrainOptions { hidden: Some(hidden), topology, outputs: outputs.clone(), ..seeded() };
        assert!(true_likelihood(&train(&xor, &options).unwrap().network, &xor) > -0.1);
    }
    let encoder =
        Data::from_rows((0..4).map(|on| (0..8).map(|at| i8::from(at % 4 == on)).collect::<Vec<_>>()))
            .unwrap();
    let network = train(&encoder, &TrainOptions { hidden: Some(2), ..seeded() }).unwrap().network;
    assert_eq!(network.link_count(), 16);
    assert_near(true_likelihood(&network, &encoder), 0.25f64.ln(), 0.15);
}

#[test]
fn l1_finds_a_sparse_graph_and_given_links_are_the_only_ones() {
    let data = chain(3000, 40, 0.8);
    for (estimator, epochs) in [(Estimator::Auto, None), (Estimator::Persistent, Some(40))] {
        let options = TrainOptions { estimator, epochs, l1: Some(0.02), holdout: Some(0.0), ..seeded() };
        let options = TrainOptions { epochs: epochs.or(Some(60)), ..options };
        let network = train(&data, &options).unwrap().network;
        assert!((0..39).all(|i| weight_of(&network, (i, i + 1)) > 1.0));
        assert!(network.link_count() < 200, "{} links", network.link_count());
    }
    for estimator in [Estimator::Exact, Estimator::Persistent] {
        let links = Some(
            [("1", "2"), ("h1", "3"), ("4", "h1"), ("2", "1")].map(|(a, b)| (a.into(), b.into())).into(),
        );
        let options = TrainOptions { links, hidden: Some(1), estimator, epochs: Some(50), ..seeded() };
        let network = train(&chain(500, 4, 0.9), &options).unwrap().network;
        assert_eq!(
            network.links().map(|link| (link.0, link.1)).collect::<Vec<_>>(),
            [(0, 1), (2, 4), (3, 4)]
        );
    }
}

#[test]
fn the_default_learns_a_large_chain_and_does_not_learn_noise() {
    let found = train(&chain(4000, 40, 0.7), &seeded()).unwrap();
    assert_eq!(
        (found.estimator, found.held_out_rows, found.refitted),
        (Estimator::Pseudolikelihood, 600, true)
    );
    // A weight's standard error is 0.14, and the penalty shrinks it by a little more.
    let mean = (0..39).map(|i| weight_of(&found.network, (i, i + 1))).sum::<f64>() / 39.0;
    assert_near(mean, 2.0 * (0.7f64 / 0.3).ln(), 0.25);

    let noise = train(&random_rows(200, 12, 0.0, 1), &seeded()).unwrap();
    assert!(noise.log_likelihood.unwrap() >= noise.independent);
    assert_near(true_likelihood(&noise.network, &random_rows(300, 12, 0.0, 2)), 12.0 * 0.5f64.ln(), 0.15);
}

#[test]
fn constant_columns_and_counts_give_finite_weights_like_their_rows() {
    let rows = [[1, 0, 0], [1, 0, 1], [1, 0, 1], [1, 0, 1]];
    let repeated = Data::from_rows(rows.iter().cycle().take(100)).unwrap();
    let mut counted = repeated.emptied();
    [(0, 25.0), (1, 75.0), (2, 0.0)]
        .into_iter()
        .for_each(|(row, count)| counted.push(&cells(&repeated, row), count).unwrap());
    let options = TrainOptions { holdout: Some(0.0), ..seeded() };
    let [a, b] = [&repeated, &counted].map(|data| train(data, &options).unwrap().network);
    a.thresholds().iter().zip(b.thresholds()).for_each(|(a, b)| assert_near(*a, *b, 1e-6));
    assert_near(a.thresholds()[1], 201f64.ln(), 0.05);
    assert_eq!(train(&counted, &seeded()).unwrap().held_out_rows, 15);
}

#[test]
fn a_seed_repeats_a_run_and_a_start_is_never_made_worse() {
    let data = chain(600, 40, 0.9);
    let options = TrainOptions { hidden: Some(8), epochs: Some(30), batch: Some(20), ..seeded() };
    let first = train(&data, &options).unwrap();
    let on_three = TrainOptions { run: RunOptions { threads: Some(3), ..SEEDED }, ..options.clone() };
    assert_eq!(first.network, train(&data, &on_three).unwrap().network);
    let wild =
        TrainOptions { start: Some(first.network.clone()), learning_rate: Some(50.0), ..options.clone() };
    assert_eq!(train(&data, &wild).unwrap().network, first.network);
    let further = train(&data, &TrainOptions { start: Some(first.network), ..options }).unwrap();
    assert!(further.log_likelihood > first.log_likelihood);
}

#[test]
fn a_run_with_no_time_or_a_cancelled_one_still_gives_a_network() {
    let (data, hooks) = (chain(300, 40, 0.9), Hooks::default());
    hooks.cancel.request();
    for hidden in [0, 2, 40] {
        let options = TrainOptions { hidden: Some(hidden), ..seeded() };
        let cancelled = train_with(&data, &options, &hooks).unwrap();
        assert_eq!((cancelled.stop, cancelled.network.len()), (Stop::Interrupted, 40 + hidden));
        assert_eq!(train(&data, &TrainOptions { time: Some(0.0), ..options }).unwrap().stop, Stop::Time);
    }
}

/// Noisy copies of ten patterns in which most units are rarely on, as a picture's border is.
fn sparse_pictures(rows: usize, width: usize) -> Data {
    let mut stream = Seed::new(1).stream();
    let mut row = |row: usize| -> Vec<i8> {
        let chance = |unit: usize| if unit % 40 == row % 10 { 0.9 } else { 0.004 };
        (0..width).map(|unit| stream.random_bool(chance(unit)).into()).collect()
    };
    Data::from_rows((0..rows).map(&mut row)).unwrap()
}

#[test]
fn a_large_machine_goes_on_from_weights_of_any_sign() {
    let start =
        machine(&("v".repeat(400) + &"h".repeat(200)), |i, j| i < 400 && j >= 400, 2.0, Values::Binary, 1);
    let options = TrainOptions { start: Some(start), epochs: Some(4), ..seeded() };
    let trained = train(&sparse_pictures(600, 400), &options).unwrap();
    let values: Vec<f64> = trained.curve.iter().map(|point| point.train).collect();
    assert!(values.len() == 2 && values[1] > values[0], "{values:?}");
}

#[test]
fn a_run_says_that_its_time_was_used_only_if_it_was() {
    for data in [chain(300, 40, 0.9), random_rows(300, 40, 0.0, 1)] {
        let trained = train(&data, &TrainOptions { hidden: Some(30), time: Some(1.0), ..seeded() }).unwrap();
        assert!(trained.stop != Stop::Time || trained.seconds > 0.7, "{}", trained.seconds);
        assert!(trained.curve.iter().all(|point| point.train.is_finite()));
    }
}

#[test]
fn every_estimator_saves_its_progress_within_its_first_stage() {
    use Estimator::{Annealed, Auto, Exact, Flow, Persistent, Pseudolikelihood, Tempered};
    let data = chain(300, 10, 0.9);
    let of = |estimator, epochs| TrainOptions { estimator, epochs, ..seeded() };
    let estimators = [Auto, Exact, Annealed, Persistent, Tempered, Pseudolikelihood, Flow];
    let runs = estimators.into_iter().flat_map(|each| [of(each, None), of(each, Some(100_000))]);
    let others = [
        TrainOptions { hidden: Some(50), ..of(Persistent, Some(100_000)) },
        TrainOptions { rule: Rule::Plain, learning_rate: Some(0.1), ..of(Auto, Some(1000)) },
    ];
    for options in runs.chain(others) {
        let (cancel, saved) = (Cancel::default(), Mutex::new(Vec::new()));
        let save = |network: &Network| {
            let mut saved = saved.lock().unwrap();
            saved.push(network.clone());
            if saved.len() == 3 {
                cancel.request();
            }
        };
        let hooks = Hooks {
            cancel: cancel.clone(),
            checkpoint: Some(&save),
            checkpoint_seconds: 0.0,
            ..Hooks::default()
        };
        let trained = train_with(&data, &options, &hooks).unwrap();
        let saved = saved.into_inner().unwrap();
        assert_eq!(trained.stop, Stop::Interrupted);
        assert!(saved[0] != saved[1] && saved[1] != saved[2], "{options:?}");
        assert_eq!(saved[2], trained.network, "{options:?}");
    }
}

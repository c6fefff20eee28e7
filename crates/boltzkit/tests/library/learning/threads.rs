//! A seed gives one model on any number of threads. The machines are large enough for their work to be shared.

use boltzkit::learn::{Data, Estimator, Imputer, TrainOptions, train};
use boltzkit::{Hooks, RunOptions};

use super::imputing::curves;
use super::{SEEDED, random_rows};

fn assert_repeats(data: &Data, options: TrainOptions) {
    let [alone, shared] = [1, 5].map(|threads| {
        let run = RunOptions { threads: Some(threads), ..SEEDED };
        let trained = train(data, &TrainOptions { run, holdout: Some(0.0), ..options.clone() }).unwrap();
        (Vec::from_iter(trained.curve.iter().map(|point| point.train)), trained.network)
    });
    assert!(!alone.0.is_empty() && alone == shared, "{options:?}");
}

fn options(estimator: Estimator, hidden: usize, epochs: usize) -> TrainOptions {
    TrainOptions { estimator, hidden: Some(hidden), epochs: Some(epochs), ..TrainOptions::default() }
}

#[test]
fn machines_of_bits_repeat() {
    assert_repeats(&random_rows(2000, 14, 0.05, 1), options(Estimator::Exact, 14, 3));
    assert_repeats(&random_rows(4000, 70, 0.0, 1), options(Estimator::Pseudolikelihood, 0, 3));
    for estimator in [Estimator::Persistent, Estimator::Tempered] {
        // Many short steps are made by a pair of learners, and a few long ones are shared out.
        assert_repeats(
            &random_rows(500, 20, 0.05, 1),
            TrainOptions { batch: Some(32), ..options(estimator, 10, 1200) },
        );
        assert_repeats(
            &random_rows(700, 150, 0.05, 1),
            TrainOptions { batch: Some(701), ..options(estimator, 90, 3) },
        );
    }
}

#[test]
fn machines_with_levels_and_imputers_repeat() {
    let data = curves(5000, 0.1).0;
    assert_repeats(&data, options(Estimator::Pseudolikelihood, 0, 6));
    assert_repeats(&data, TrainOptions { classes: Some(20), epochs: Some(3), ..TrainOptions::default() });
    let data = curves(300, 0.1).0;
    for estimator in [Estimator::Persistent, Estimator::Tempered] {
        assert_repeats(&data, TrainOptions { batch: Some(32), ..options(estimator, 5, 300) });
        assert_repeats(&data, TrainOptions { batch: Some(301), ..options(estimator, 5, 3) });
    }
    let [alone, shared] = [1, 5].map(|threads| {
        let (run, hooks) = (RunOptions { threads: Some(threads), ..SEEDED }, Hooks::default());
        Imputer::fit(&data, run, &hooks).unwrap().unwrap().means(&data, run, &hooks).unwrap()
    });
    assert_eq!(alone, shared);
}

//! The worked example: V1 and V2 meet through H, and are asked to agree.

use boltzkit::learn::{Data, Estimator, Rule, ScoreOptions, TrainOptions, Training, score, train};
use boltzkit::{Names, Network, Role, Values};

use super::{SEEDED, assert_near, distribution, machine, true_likelihood};

const PRINTED: f64 = 0.000_051;

fn example(weights: [f64; 2]) -> Network {
    let network =
        Network::from_weights(Values::Binary, &[0.0; 3], [(0, 1, weights[0]), (1, 2, weights[1])]).unwrap();
    network
        .with_roles(vec![Role::Visible, Role::Hidden, Role::Visible])
        .unwrap()
        .with_temperature(0.25)
        .unwrap()
}

fn target() -> Data {
    Data::from_distribution(Names::numbered(1, 2), &[0.5, 0.0, 0.0, 0.5]).unwrap()
}

fn taught(rule: Rule, change: impl Fn(&mut TrainOptions)) -> Training {
    let start = Some(example([-0.5, 0.4]));
    let mut options =
        TrainOptions { rule, start, hold_thresholds: true, run: SEEDED, ..TrainOptions::default() };
    change(&mut options);
    train(&target(), &options).unwrap()
}

fn divergence(network: &Network) -> f64 {
    -true_likelihood(network, &target()) - 2f64.ln()
}

#[test]
fn the_equilibria_and_their_divergences() {
    let states = Data::from_distribution(Names::numbered(1, 3), &[1.0; 8]).unwrap();
    for (weights, expected, g) in [
        ([-0.5, 0.4], [0.0929, 0.0929, 0.0929, 0.4604, 0.0929, 0.0929, 0.0126, 0.0623], 1.0795),
        ([0.28, -0.37], [0.1112, 0.1112, 0.1112, 0.0253, 0.1112, 0.1112, 0.3409, 0.0776], 0.8918),
    ] {
        let seen = example(weights).with_roles(vec![Role::Visible; 3]).unwrap();
        let rows = score(&seen, &states, &ScoreOptions::default()).unwrap().rows;
        rows.iter().zip(expected).for_each(|(row, expected)| assert_near(row.exp(), expected, PRINTED));
        let first = taught(Rule::Plain, |options| options.start = Some(example(weights)));
        assert_near(first.steps[0].divergence, g, PRINTED);
    }
}

#[test]
fn the_phases_the_gradient_and_the_step_that_removes_a_quarter() {
    let training = taught(Rule::Share, |options| options.epochs = Some(1));
    let [before, after] = &training.steps[..] else { panic!("one step shows two machines") };
    for (link, (negative, gradient, next)) in
        [(0.0749, -0.5031, 0.0364), (0.5227, 1.2881, 0.1905)].into_iter().enumerate()
    {
        assert_near(before.parameters[link].positive, 0.2007, PRINTED);
        assert_near(before.parameters[link].negative, negative, PRINTED);
        assert_near(before.parameters[link].gradient, gradient, PRINTED);
        assert_near(after.parameters[link].value, next, PRINTED);
    }
    assert_near(after.divergence, 0.7145, PRINTED);
    assert_near(divergence(&training.network), 0.7145, PRINTED);
}

/// A phase is counted over 2000 anneals, so 0.05 is 4.5 standard errors or more: a false alarm in 30,000.
#[test]
fn the_plain_rule_moves_by_the_difference_of_the_phases() {
    for (estimator, tolerance) in [(Estimator::Exact, PRINTED), (Estimator::Annealed, 0.05)] {
        let steps = taught(Rule::Plain, |options| {
            (options.estimator, options.learning_rate) = (estimator, Some(0.3))
        })
        .steps;
        for (link, negative) in [0.0749, 0.5227].into_iter().enumerate() {
            let before = steps[0].parameters[link];
            assert_near(before.positive, 0.2007, tolerance);
            assert_near(before.negative, negative, tolerance);
            assert_near(
                steps[1].parameters[link].value,
                before.value + 0.3 * (before.positive - before.negative),
                1e-12,
            );
        }
    }
}

#[test]
fn held_thresholds_put_a_floor_under_g_and_learned_ones_lift_it() {
    let start = Some(example([0.5, 0.4]));
    let held = taught(Rule::Auto, |options| (options.l2, options.start) = (Some(0.0), start.clone())).network;
    assert_eq!((held.thresholds(), held.link_count(), held.temperature()), (&[0.0; 3][..], 2, 0.25));
    assert!(divergence(&held) >= 0.5697);
    let lowest = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|weights| {
        divergence(
            &taught(Rule::Auto, |options| (options.l2, options.start) = (Some(0.0), Some(example(weights))))
                .network,
        )
    });
    assert_near(lowest.into_iter().fold(f64::INFINITY, f64::min), 0.5697, 0.001);
    assert!(divergence(&taught(Rule::Auto, |options| options.hold_thresholds = false).network) < 0.02);
}

#[test]
fn every_gradient_is_the_slope_of_g() {
    for (roles, values) in
        [("vhvhv", Values::Binary), ("ihoiho", Values::Spin), ("vvvvvvhhhhhh", Values::Spin)]
    {
        let start = machine(roles, |i, j| i + j != 5, 0.6, values, 1).with_temperature(0.7).unwrap();
        let data = distribution(&machine(roles, |_, _| true, 0.6, values, 2));
        let options = TrainOptions {
            rule: Rule::Plain,
            epochs: Some(1),
            start: Some(start.clone()),
            ..TrainOptions::default()
        };
        for parameter in train(&data, &options).unwrap().steps[0].parameters.iter().step_by(3) {
            let nudged = |change: f64| {
                let terms = start.terms().chain([(parameter.units.0, parameter.units.1, change)]);
                let network = Network::from_terms(start.view(), start.len(), terms).unwrap();
                let roles = (0..start.len()).map(|unit| start.role(unit)).collect();
                true_likelihood(&network.with_roles(roles).unwrap().with_temperature(0.7).unwrap(), &data)
            };
            assert_near(parameter.gradient, (nudged(-1e-5) - nudged(1e-5)) / 2e-5, 1e-7);
        }
    }
}

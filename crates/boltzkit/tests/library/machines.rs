//! The three machines as methods of `solve`.

use boltzkit::{Error, GaussianCase, Method, Network, Order, SolveOptions, Stop, Values, View, solve};

use crate::models::{counted, glass, solved};

fn three_units() -> Network {
    let weights = [(0, 1, 0.1), (0, 2, -0.7), (1, 2, 0.4), (0, 0, -0.9), (1, 1, -0.2), (2, 2, 0.3)];
    Network::from_terms(View::Weights(Values::Binary), 3, weights).unwrap()
}

#[test]
fn the_noisy_machines_find_the_optimum_at_any_scale() {
    let optimum = solved(&glass(24, 70), &SolveOptions::default()).best.objective;
    for scale in [1e-9, 1.0, 1e9] {
        let terms: Vec<_> = glass(24, 70).terms().map(|(i, j, value)| (i, j, value * scale)).collect();
        let network = Network::from_terms(View::Ising, 24, terms).unwrap();
        for method in [Method::Boltzmann, Method::Gaussian] {
            let solution = solved(&network, &counted(method, 300));
            assert!((solution.best.objective / scale - optimum).abs() < 1e-9, "{method:?} at {scale}");
            assert!(!solution.trace.is_empty());
        }
    }
}

#[test]
fn the_hopfield_network_falls_unit_by_unit_and_stops() {
    let options = SolveOptions { start: Some(vec![1; 3]), steps: Some(99), ..counted(Method::Hopfield, 50) };
    let solution = solved(&three_units(), &options);
    assert_eq!((&solution.best.state[..], solution.stop), (&[1, 1, 0][..], Stop::Stalled));
    let expected = [(0.3, -0.6), (0.7, -0.6), (-0.6, -1.2), (1.0, -1.2), (0.3, -1.2), (-0.6, -1.2)];
    assert_eq!(solution.steps.len(), expected.len());
    for (step, (activation, energy)) in solution.steps.iter().zip(expected) {
        assert!((step.activation - activation).abs() + (step.objective - energy).abs() < 1e-12, "{step:?}");
    }
}

#[test]
fn threshold_units_are_the_hopfield_network() {
    let network = glass(40, 100);
    let from_ones = |method| SolveOptions { start: Some(vec![1; 40]), steps: Some(80), ..counted(method, 2) };
    let mut threshold = from_ones(Method::Gaussian);
    threshold.gaussian.case = Some(GaussianCase::MccullochPitts);
    let [hopfield, threshold] =
        [from_ones(Method::Hopfield), threshold].map(|options| solved(&network, &options).details.steps);
    assert_eq!(hopfield.len(), 80);
    assert!(hopfield.iter().map(|step| &step.values).eq(threshold.iter().map(|step| &step.values)));
}

#[test]
fn clamped_units_are_never_updated() {
    for (method, order) in [(Method::Boltzmann, Some(Order::Random)), (Method::Gaussian, None)] {
        let options = SolveOptions { clamps: vec![(0, 0)], steps: Some(60), order, ..counted(method, 100) };
        let solution = solved(&three_units(), &options);
        assert_eq!((solution.steps.len(), &solution.best.state[..]), (60, &[0, 1, 1][..]));
        assert!(solution.steps.iter().all(|step| step.unit > 0 && step.values[0] == 0.0));
    }
}

#[test]
fn sharpening_and_annealing_follow_their_time_constants() {
    let mut options = counted(Method::Gaussian, 101);
    options.schedule.hot = Some(2.0);
    (options.gaussian.a0, options.gaussian.sharpen_time) = (Some(3.0), Some(0.5));
    options.gaussian.anneal_time = Some(0.1);
    let outputs = solved(&three_units(), &options).details.outputs;
    assert_eq!(outputs.len(), 101);
    for (time, moment) in (0..).map(f64::from).zip(outputs) {
        assert!((moment.a0 - 3.0 / (1.0 + time / 50.0)).abs() < 1e-12);
        assert!((moment.temperature - 2.0 / (1.0 + time / 10.0)).abs() < 1e-12);
    }
}

#[test]
fn an_option_of_another_method_is_refused_by_name() {
    let refused = |method, change: fn(&mut SolveOptions)| {
        let mut options = counted(method, 1);
        change(&mut options);
        match solve(&glass(70, 100), &options) {
            Err(Error::Option { name, .. }) => name,
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(refused(Method::Auto, |options| options.order = Some(Order::Random)), "order");
    assert_eq!(refused(Method::Boltzmann, |options| options.gaussian.dt = Some(0.5)), "dt");
    assert_eq!(refused(Method::Gaussian, |options| options.gaussian.dt = Some(1.5)), "dt");
    assert_eq!(refused(Method::Hopfield, |options| options.schedule.hot = Some(1.0)), "method");
    assert_eq!(refused(Method::Hopfield, |options| options.steps = Some(5)), "steps");
}

//! The textbook machine of three units, against its published values.

use boltzkit::analysis::{Analysis, AnalyzeOptions, AtTemperature, Start, analyze};
use boltzkit::{Network, Values};

const EQUILIBRIUM: [f64; 8] = [0.0780, 0.0578, 0.0953, 0.1053, 0.1919, 0.0706, 0.2590, 0.1421];

fn analysed(options: AnalyzeOptions) -> Analysis {
    let weights = [(0, 1, 0.1), (0, 2, -0.7), (1, 2, 0.4)];
    analyze(&Network::from_weights(Values::Binary, &[-0.9, -0.2, 0.3], weights).unwrap(), &options).unwrap()
}

fn at(temperature: f64) -> AtTemperature {
    analysed(AnalyzeOptions { temperatures: vec![temperature], ..Default::default() }).temperatures.remove(0)
}

/// Asserts that `found` rounds to `printed`.
#[track_caller]
fn assert_prints(found: &[f64], printed: &[f64], places: usize) {
    let text = |values: &[f64]| values.iter().map(|value| format!("{value:.places$}")).collect::<Vec<_>>();
    assert_eq!(text(found), text(printed));
}

#[test]
fn energies_and_activations() {
    let landscape = analysed(AnalyzeOptions::default()).landscape;
    assert_prints(&landscape.energies.unwrap(), &[0.0, 0.3, -0.2, -0.3, -0.9, 0.1, -1.2, -0.6], 12);
    assert_prints(&landscape.activations.unwrap()[0b111], &[0.3, 0.7, -0.6], 12);
    let minima: Vec<_> =
        landscape.minima.unwrap().iter().map(|m| (m.level.state, m.basin, m.reached)).collect();
    assert_eq!(minima, [(6, 8, 1.0)]);
}

#[test]
fn firing_probabilities_in_state_000() {
    for (temperature, printed) in
        [(1.0, [0.71, 0.55, 0.43]), (0.5, [0.86, 0.60, 0.35]), (0.2, [0.99, 0.73, 0.18])]
    {
        assert_prints(&at(temperature).firing.unwrap()[0], &printed, 2);
    }
}

#[test]
fn row_s3_of_the_matrix() {
    let row = |temperature| at(temperature).transition.unwrap().remove(3);
    assert_prints(&row(1.0), &[0.0, 0.1181, 0.1583, 0.5321, 0.0, 0.0, 0.0, 0.1915], 4);
    assert_prints(&row(0.5), &[0.0, 0.0772, 0.1501, 0.5576, 0.0, 0.0, 0.0, 0.2152], 4);
    assert_eq!(row(0.0), [0.0, 0.0, 0.0, 2.0 / 3.0, 0.0, 0.0, 0.0, 1.0 / 3.0]);
}

#[test]
fn the_way_from_uniform_to_equilibrium() {
    let chain = at(1.0);
    let evolution = chain.course.evolution.unwrap();
    assert_prints(&evolution[1], &[0.1095, 0.1025, 0.1078, 0.1330, 0.1556, 0.0959, 0.1626, 0.1331], 4);
    assert_prints(&evolution[13], &[0.0783, 0.0584, 0.0955, 0.1062, 0.1910, 0.0707, 0.2576, 0.1423], 4);
    assert_prints(&chain.stationary.unwrap(), &EQUILIBRIUM, 4);
    assert_eq!((chain.settled_step, chain.equilibrium_step, evolution.len()), (Some(13), Some(13), 14));
    assert_prints(&[chain.second_eigenvalue.unwrap()], &[0.7257], 4);
}

#[test]
fn cooling_ends_in_the_global_minimum() {
    let mut options = AnalyzeOptions { start: Start::Equilibrium, ..Default::default() };
    (options.cooling.cold, options.cooling.decrement) = (Some(0.01), Some(0.005));
    let course = analysed(options).cooling.unwrap();
    assert_prints(&course.evolution.unwrap()[0], &EQUILIBRIUM, 4);
    assert_eq!(course.steps.len(), 1 + 199);
    let end = course.steps[199];
    assert_prints(
        &[end.temperature, end.at_global_minimum, course.last.unwrap()[6]],
        &[0.01, 0.9996, 0.9996],
        4,
    );
}

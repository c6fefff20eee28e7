//! Scales, outliers and degenerate models.

use boltzkit::{Method, Network, NetworkBuilder, SolveOptions, Stop, View};

use crate::models::*;

const SIZE: usize = 60;

/// The objective, on the ordinary terms alone, of the answer to a model with `scale` and `extra`.
fn ordinary_part(method: Method, scale: f64, extra: Terms) -> f64 {
    let ordinary = glass_terms(SIZE, 240);
    let terms = ordinary.iter().map(|&(i, j, value)| (i, j, value * scale)).chain(extra);
    let network = Network::from_terms(View::Ising, SIZE + 4, terms).unwrap();
    plain_objective(View::Ising, &ordinary, &solved(&network, &counted(method, 1000)).best.state)
}

#[test]
fn scale_and_outliers_leave_the_quality_alone() {
    let best = ordinary_part(Method::Auto, 1.0, Vec::new());
    for method in [Method::Auto, Method::Anneal] {
        for scale in [1e-90, 1e-9, 1.0, 1e9, 1e90] {
            assert_eq!(ordinary_part(method, scale, Vec::new()), best, "{method:?} at {scale}");
        }
        assert_eq!(ordinary_part(method, 1.0, vec![(3, 17, 1e-12)]), best);
        let penalties = vec![(SIZE, SIZE + 1, 1e9), (SIZE + 1, SIZE + 2, 1e9), (SIZE, SIZE + 2, 1e9)];
        assert_eq!(ordinary_part(method, 1.0, penalties), best);
    }
    assert_eq!(ordinary_part(Method::Auto, 1.0, vec![(SIZE, 5, 1e9), (SIZE + 1, 9, -1e12)]), best);
}

#[test]
fn degenerate_models_give_the_exact_optimum_with_the_offset() {
    for (size, linear) in [(0, 0.0), (50, 0.0), (1, -2.0), (100_000, -2.0)] {
        let mut builder = NetworkBuilder::new(View::Qubo, size).unwrap();
        builder.add_constant(1.5).unwrap();
        for unit in 0..size {
            builder.add(unit, unit, if unit % 2 == 0 { linear } else { -linear }).unwrap();
        }
        let (network, optimum) = (builder.build(), 1.5 + linear * size.div_ceil(2) as f64);
        let solution = solved(&network, &SolveOptions::default());
        assert_eq!((solution.best.objective, solution.stop), (optimum, Stop::Proved));
        assert_eq!(solved(&network, &counted(Method::Anneal, 20)).best.objective, optimum);
    }
}

#[test]
fn zero_temperature_is_greedy_and_extreme_ones_end_normally() {
    let network = glass(200, 800);
    for temperature in [0.0, 1e-300, 1e-6, 1e6, 1e300] {
        let mut options = counted(Method::Anneal, 50);
        options.schedule.temperatures = vec![temperature];
        let solution = solved(&network, &options);
        assert_eq!(solution.stop, Stop::Sweeps);
        let activations = network.activations(&solution.best.state).unwrap();
        let is_minimum = activations.iter().zip(&solution.best.state).all(|(a, &s)| a * f64::from(s) > -1e-3);
        assert_eq!(is_minimum, temperature < 1.0, "T = {temperature}");
    }
}

//! Exact analysis of odd models, at its limits, and when it is cancelled.

use boltzkit::analysis::{
    Analysis, AnalyzeOptions, CoolingOptions, Part, Reason, Start, analyze, analyze_with,
};
use boltzkit::{Cancel, Cooling, Error, Hooks, Network, NetworkBuilder, Values, View};

use crate::models::glass;

fn at(network: &Network, temperatures: &[f64]) -> Analysis {
    analyze(network, &AnalyzeOptions { temperatures: temperatures.to_vec(), ..Default::default() }).unwrap()
}

fn reason(analysis: &Analysis, part: Part) -> Option<Reason> {
    analysis.left_out.iter().find(|left| left.part == part).map(|left| left.reason)
}

#[test]
fn an_empty_model_has_one_state_with_the_offset() {
    let mut builder = NetworkBuilder::new(View::Qubo, 0).unwrap();
    builder.add_constant(3.0).unwrap();
    let analysis = at(&builder.build(), &[2.0, 0.0]);
    assert_eq!((analysis.landscape.energies, analysis.left_out), (Some(vec![3.0]), vec![]));
    assert_eq!(analysis.temperatures.iter().map(|chain| chain.log_z).collect::<Vec<_>>(), [Some(-1.5), None]);
    for chain in analysis.temperatures {
        assert_eq!((chain.stationary, chain.transition), (Some(vec![1.0]), Some(vec![vec![1.0]])));
        assert_eq!((chain.equilibrium_step, chain.spectral_gap), (Some(0), None));
    }
}

#[test]
fn one_unit_is_in_equilibrium_after_one_step_at_the_networks_own_temperature() {
    let unit = Network::from_weights(Values::Spin, &[1.0], []).unwrap().with_temperature(4.0).unwrap();
    let chain = at(&unit, &[]).temperatures.remove(0);
    assert_eq!((chain.temperature, chain.equilibrium_step), (4.0, Some(1)));
    assert!(chain.second_eigenvalue.unwrap().abs() < 1e-14);
    assert!((chain.moments.unwrap().means[0] + 0.25f64.tanh()).abs() < 1e-15);
}

#[test]
fn a_unit_whose_activation_is_zero_on_paper_keeps_its_state() {
    // With the first two on, the third has 0.1 + 0.2 − 0.3, which floating point puts above 0.
    let network =
        Network::from_weights(Values::Binary, &[-1.0, -1.0, 0.3], [(0, 2, 0.1), (1, 2, 0.2)]).unwrap();
    for clamps in [vec![], vec![(0, 1), (1, 1)]] {
        let options = AnalyzeOptions { temperatures: vec![0.0], clamps, ..Default::default() };
        let mut analysis = analyze(&network, &options).unwrap();
        let (minima, matrix) =
            (analysis.landscape.minima.unwrap(), analysis.temperatures.remove(0).transition.unwrap());
        assert_eq!(minima.iter().map(|minimum| minimum.level.global).collect::<Vec<_>>(), [true, true]);
        assert!((matrix.len() - 2..matrix.len()).all(|state| matrix[state][state] == 1.0));
    }
}

#[test]
fn a_huge_penalty_or_offset_leaves_the_ordinary_terms_exact() {
    let mut builder = NetworkBuilder::new(View::Qubo, 4).unwrap();
    builder
        .add(0, 0, -0.1)
        .unwrap()
        .add(1, 1, -0.3)
        .unwrap()
        .add(0, 1, 1e30)
        .unwrap()
        .add(2, 3, 1e30)
        .unwrap();
    builder.add_constant(1e20).unwrap();
    let options = AnalyzeOptions { clamps: vec![(3, 1)], ..Default::default() };
    let analysis = analyze(&builder.build(), &options).unwrap();
    let weights = [1.0, 0.3f64.exp(), 0.1f64.exp()];
    let marginals = &analysis.temperatures[0].moments.as_ref().unwrap().marginals;
    for (found, weight) in marginals.iter().zip([weights[2], weights[1], 0.0]) {
        assert!((found - weight / weights.iter().sum::<f64>()).abs() < 1e-15);
    }
    let minima = analysis.landscape.minima.unwrap();
    let minima: Vec<_> = minima.iter().map(|minimum| (minimum.level.state, minimum.level.global)).collect();
    assert_eq!(minima, [(0b010, true), (0b100, false)]);
}

#[test]
fn a_scaled_model_at_a_scaled_temperature_is_the_same_chain() {
    let chain = |scale: f64| {
        let terms = glass(6, 12).terms().map(|(i, j, value)| (i, j, value * scale)).collect::<Vec<_>>();
        at(&Network::from_terms(View::Ising, 6, terms).unwrap(), &[scale]).temperatures.remove(0)
    };
    let plain = chain(1.0);
    for scaled in [1e-90, 1e-9, 1e9, 1e90].map(chain) {
        assert_eq!(scaled.equilibrium_step, plain.equilibrium_step);
        assert!((scaled.log_z.unwrap() - plain.log_z.unwrap()).abs() < 1e-12);
        assert!((scaled.spectral_gap.unwrap() - plain.spectral_gap.unwrap()).abs() < 1e-9);
    }
}

#[test]
fn the_default_says_what_it_left_out() {
    let middle = at(&glass(17, 40), &[1.0]);
    assert!(middle.landscape.minima.is_some() && middle.temperatures[0].stationary.is_some());
    assert_eq!(reason(&middle, Part::Transition), Some(Reason::PastLimit));
    assert_eq!(reason(&middle, Part::Gap), Some(Reason::NotAsked));
    let large = at(&glass(23, 40), &[1.0, 0.0]);
    assert!(large.landscape.lowest.is_some() && large.temperatures[0].moments.is_some());
    assert_eq!([Part::States, Part::Moments].map(|part| reason(&large, part)), [Some(Reason::PastLimit); 2]);
}

#[test]
fn what_is_asked_past_a_limit_is_refused() {
    let only = |part| AnalyzeOptions { only: vec![part], ..Default::default() };
    let requests = [
        (33, AnalyzeOptions::default()),
        (11, only(Part::Transition)),
        (23, only(Part::Gap)),
        (23, AnalyzeOptions { steps: Some(1), ..Default::default() }),
        (23, AnalyzeOptions { temperatures: vec![0.0], ..only(Part::Moments) }),
    ];
    for (size, options) in requests {
        let refusal = analyze(&glass(size, 50), &options);
        assert!(matches!(refusal, Err(Error::TooLarge(text)) if text.contains("`sample`")));
    }
    let clamps = (3..500).map(|unit| (unit, 1)).collect();
    let clamped = analyze(&glass(500, 2000), &AnalyzeOptions { clamps, ..Default::default() }).unwrap();
    assert_eq!(clamped.landscape.variables, ["0", "1", "2"]);
}

#[test]
fn each_kind_of_cooling_gives_its_temperatures() {
    let temperatures = |steps, cooling| {
        let course =
            analyze(&glass(2, 1), &AnalyzeOptions { steps, cooling, ..Default::default() }).unwrap().cooling;
        course.unwrap().steps[1..].iter().map(|point| point.temperature).collect::<Vec<_>>()
    };
    let from_4 = CoolingOptions { hot: Some(4.0), cold: Some(1.0), ..Default::default() };
    let halving = CoolingOptions { alpha: Some(0.5), hold: Some(2), ..from_4.clone() };
    assert_eq!(temperatures(None, halving), [4.0, 4.0, 2.0, 2.0, 1.0, 1.0]);
    assert_eq!(temperatures(Some(4), from_4.clone()), [4.0, 3.0, 2.0, 1.0]);
    assert_eq!(
        temperatures(Some(3), CoolingOptions { cooling: Some(Cooling::Geometric), ..from_4 }),
        [4.0, 2.0, 1.0]
    );
    assert_eq!(
        temperatures(None, CoolingOptions { schedule: vec![1.0, 0.0], ..Default::default() }),
        [1.0, 0.0]
    );
}

#[test]
fn every_spelling_of_a_start_gives_that_state() {
    let network = glass(3, 3);
    for text in ["S3", "s_3", "3", "011", "-++", "0,1,1", "[-1 1 1]", "0,0,0,1,0,0,0,0", "0 0 0 .999 0 0 0 0"]
    {
        let options =
            AnalyzeOptions { start: Start::parse(text, 3, 3).unwrap(), steps: Some(0), ..Default::default() };
        let course = analyze(&network, &options).unwrap().temperatures.remove(0).course;
        assert_eq!(course.evolution.unwrap(), [[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]], "{text}");
    }
}

#[test]
fn a_cancelled_analysis_stops_and_lists_what_is_missing() {
    let cancel = Cancel::default();
    let progress = |_| cancel.request();
    let hooks = Hooks { cancel: cancel.clone(), progress: Some(&progress), ..Hooks::default() };
    let options = AnalyzeOptions { steps: Some(1_000_000), only: vec![Part::Gap], ..Default::default() };
    let analysis = analyze_with(&glass(12, 30), &options, &hooks).unwrap();
    assert!(analysis.interrupted && analysis.temperatures[0].course.steps.len() < 1_000_000);
    assert_eq!(reason(&analysis, Part::Gap), Some(Reason::Interrupted));
}

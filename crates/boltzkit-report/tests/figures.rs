//! The numbers behind the figures, and results of odd shapes and sizes.

use boltzkit::analysis::{AnalyzeOptions, analyze};
use boltzkit::minimize::{Declarations, Formula, MinimizeOptions, minimize_formula};
use boltzkit::tour::{Cities, Metric};
use boltzkit::{Hooks, Method, Names, Network, SampleOptions, SolveOptions, Values, sample, solve};
use boltzkit_report::Report;
use quick_xml::events::Event;

fn three_units() -> Network {
    Network::from_weights(Values::Binary, &[-0.9, -0.2, 0.3], [(0, 1, 0.1), (0, 2, -0.7), (1, 2, 0.4)])
        .unwrap()
}

fn analysed(network: &Network, temperatures: &[f64]) -> Report {
    let options = AnalyzeOptions { temperatures: temperatures.into(), ..AnalyzeOptions::default() };
    Report::of_analysis(network, &analyze(network, &options).unwrap())
}

fn sampled(network: &Network, reads: usize) -> Report {
    let mut options = SampleOptions { reads, sweeps: Some(100), ..SampleOptions::default() };
    options.run.seed = Some(1);
    Report::of_samples(network, &sample(network, &options).unwrap())
}

fn solved(network: &Network, method: Method, sweeps: u64) -> Report {
    let mut options = SolveOptions { method, reads: Some(3), ..SolveOptions::default() };
    (options.run.seed, options.budget.sweeps) = (Some(1), Some(sweeps));
    Report::of_solution(network, &solve(network, &options).unwrap())
}

/// The numbers that follow `start` in the first row of a figure's table that begins with it.
fn row(report: &Report, figure: &str, start: &str) -> Vec<f64> {
    let table = report.figure(figure).unwrap().csv();
    let rest = table.lines().skip(1).find_map(|line| line.strip_prefix(start)).unwrap();
    rest.split(',').map(|cell| cell.parse().unwrap()).collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near =
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance);
    assert!(is_near, "{found:?} is not {expected:?}");
}

/// Asserts that the page is small, and each figure is well-formed XML with finite coordinates.
#[track_caller]
fn assert_sound(report: &Report) {
    assert!(report.html().len() < 2_000_000, "{} bytes", report.html().len());
    for figure in report.figures() {
        let svg = figure.svg();
        let mut reader = quick_xml::Reader::from_str(&svg);
        while !matches!(reader.read_event().unwrap(), Event::Eof) {}
        let shapes = svg.split("base64,").next().unwrap();
        assert!(!["NaN", "inf", "width=\"-", "height=\"-"].iter().any(|bad| shapes.contains(bad)), "{svg}");
        assert_eq!(report.figures().iter().filter(|other| other.name() == figure.name()).count(), 1);
    }
}

#[test]
fn an_analysis_shows_the_worked_example() {
    let report = analysed(&three_units(), &[1.0, 0.5, 0.0]);
    assert_near(&row(&report, "transitions", "S3,S7,0.5,"), &[0.2152], 1e-4);
    assert_near(&row(&report, "equilibrium", "S6,")[..1], &[0.2590], 1e-4);
    let after_13_steps = [0.0783, 0.0584, 0.0955, 0.1062, 0.1910, 0.0707, 0.2576, 0.1423];
    assert_near(&row(&report, "evolution", "1,13,"), &after_13_steps, 1e-4);
    assert_near(&row(&report, "firing", "5,"), &[0.993307, 0.999955, 1.0], 1e-6);
    let diagram = report.figure("transitions").unwrap().svg();
    assert!(
        [">S3 011<", ">stay .532<", ">.118<", ">.077<", ">stay .667<"]
            .iter()
            .all(|label| diagram.contains(label))
    );
}

#[test]
fn sampled_and_exact_correlations_are_the_tanh_of_a_lone_coupling() {
    let pair = Network::from_weights(Values::Spin, &[0.0; 2], [(0, 1, 0.5)]).unwrap();
    assert_near(&row(&analysed(&pair, &[1.0]), "correlations", "0,"), &[1.0, 0.5f64.tanh()], 1e-4);
    // Five standard errors: a false alarm is rarer than one in a million.
    assert_near(&row(&sampled(&pair, 20_000), "correlations", "0,"), &[1.0, 0.5f64.tanh()], 0.032);
}

#[test]
fn a_histogram_counts_every_draw_once() {
    let table = sampled(&three_units(), 777).figure("energies").unwrap().csv();
    assert_eq!(
        table
            .lines()
            .skip(1)
            .map(|line| line.rsplit(',').next().unwrap().parse::<u32>().unwrap())
            .sum::<u32>(),
        777
    );
}

#[test]
fn names_stay_text_in_pages_and_spreadsheets() {
    let names = Names::listed(["</svg><b>", "=1+1", "a\u{1}\"b"]).unwrap();
    let report = sampled(&three_units().with_names(names).unwrap(), 10);
    assert_sound(&report);
    assert!(!report.html().contains("<b>") && !report.html().contains('\u{1}'));
    assert!(report.figure("marginals").unwrap().csv().contains("\n'=1+1,"));
}

#[test]
fn odd_networks_give_sound_reports() {
    for (size, scale) in [(0, 1.0), (1, 1.0), (2, 1e-200), (3, 0.0), (3, 1e90), (5, 1e-9), (11, 1.0)] {
        let network =
            Network::qubo(size, (0..size).map(|i| (i, (i + 1) % size, scale * (i as f64 - 1.5)))).unwrap();
        let reports =
            [analysed(&network, &[0.0, 1e-3, 1e50]), sampled(&network, 1), Report::of_network(&network)];
        reports.iter().for_each(assert_sound);
        for (method, sweeps) in
            [(Method::Anneal, 0), (Method::Anneal, 1), (Method::Hopfield, 9), (Method::Gaussian, 30)]
        {
            assert_sound(&solved(&network, method, sweeps));
        }
    }
}

#[test]
fn odd_formulas_give_sound_reports() {
    let formulas = ["0*x*y", "sqrt(x-0.999)+y", "1/x+1/y", "exp(700*x)*y", "1e-300*x*y", "floor(x)+y"];
    for (text, y) in formulas.iter().flat_map(|text| ["y=2..2", "y=-1..3"].map(|y| (text, y))) {
        let formula = Formula::compile(text, &Declarations::default().real("x=-1..1").integer(y)).unwrap();
        let mut options = MinimizeOptions {
            evaluations: Some(300),
            start: Some(vec![1.0, 2.0]),
            ..MinimizeOptions::default()
        };
        options.run.seed = Some(1);
        assert_sound(&Report::of_solution(
            &formula,
            &minimize_formula(&formula, &options, &Hooks::default()).unwrap(),
        ));
    }
}

#[test]
fn a_formula_of_three_variables_has_contours_and_slices() {
    let variables = Declarations::default().real("x=0.1..0.7").integer("k=0.5..3.5").real("y=-1..1");
    let formula = Formula::compile("x + k + y", &variables).unwrap();
    let options = MinimizeOptions { evaluations: Some(100), ..MinimizeOptions::default() };
    let report =
        Report::of_solution(&formula, &minimize_formula(&formula, &options, &Hooks::default()).unwrap());
    assert!(report.figure("slices").is_some() && report.figure("contours").is_some());
}

#[test]
fn large_results_give_small_reports() {
    let ring = Network::max_cut(3000, (0..3000).map(|i| (i, (i + 1) % 3000, 1.0))).unwrap();
    let ten = Network::max_cut(10, (0..10).map(|i| (i, (i + 1) % 10, 1.0))).unwrap();
    let places: Vec<[f64; 2]> =
        (0..50_000).map(|i| [f64::from(i).sin(), f64::from(i).sqrt().cos()]).collect();
    let cities = Cities::from_coordinates(Metric::Euclidean, &places).unwrap();
    let route = Report::of_state(&cities, &(0..places.len()).collect::<Vec<_>>()).unwrap();
    assert!(route.figure("map").unwrap().caption().contains("of 50000 cities"));
    let many: Vec<f64> = (1..10).map(f64::from).collect();
    [solved(&ring, Method::Gaussian, 300), sampled(&ring, 200), analysed(&ten, &many), route]
        .iter()
        .for_each(assert_sound);
}

#[test]
fn cities_in_a_line_or_at_one_place_have_a_map() {
    for places in
        [&[[1.0, 2.0]][..], &[[1.0, 2.0]; 3], &[[0.0, 5.0], [1e6, 5.0]], &[[89.0, 0.0], [90.0, 0.0]]]
    {
        let cities = Cities::from_coordinates(Metric::Euclidean, places).unwrap();
        assert_sound(&Report::of_state(&cities, &(0..places.len()).collect::<Vec<_>>()).unwrap());
    }
}

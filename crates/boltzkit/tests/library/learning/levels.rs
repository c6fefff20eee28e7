//! Categorical and ordered units, against a plain list of their states.

use std::collections::HashMap;

use boltzkit::analysis::{AnalyzeOptions, analyze};
use boltzkit::learn::{Data, Estimator, RecallOptions, ScoreOptions, TrainOptions, recall, score, train};
use boltzkit::rand::RngExt;
use boltzkit::{
    Category, Legend, Method, Names, Network, SampleMethod, SampleOptions, Scale, Seed, SolveOptions, Status,
    Values, sample, solve,
};

use super::{SEEDED, assert_near, machine};

fn category(units: &[usize]) -> Category {
    let levels = units.iter().map(|unit| format!("w{unit}")).collect();
    Category { column: format!("c{}", units[0]), levels, units: units.to_vec() }
}

fn scale(unit: usize, numbers: &[f64]) -> Scale {
    let mut scale = Scale::of_numbers(unit, numbers.iter().map(|&number| (number, 1.0)), false).unwrap();
    scale.levels.iter_mut().zip(0..).for_each(|(level, at)| level.threshold = 0.3 * f64::from(at % 3));
    scale
}

/// Two categories whose units interleave, a bit, two ordered units, and a hidden unit for each `h`.
fn mixed(roles: &str, seed: u64) -> Network {
    let categories = vec![category(&[0, 2, 3]), category(&[1, 4, 5])];
    let scales = vec![scale(7, &[1.0, 2.0, 5.0]), scale(8, &[0.5, 1.5, 2.0, 4.0])];
    let network = machine(roles, |_, _| true, 0.8, Values::Binary, seed);
    network.with_legend(Legend { categories, scales, ..Legend::default() }).unwrap()
}

fn networks() -> Vec<Network> {
    let spins = machine("vvvvvvh", |_, _| true, 0.5, Values::Spin, 3).with_temperature(0.8).unwrap();
    let spins = spins.with_legend(Legend { categories: vec![category(&[1, 2, 3, 4])], ..Legend::default() });
    let mixture = mixed("vvvvvvvvvhhh", 4);
    let classes = Legend { has_classes: true, ..mixture.legend().clone() };
    vec![
        mixed("vvvvvvvvv", 1),
        mixed("vvvvvvvvvhh", 2),
        spins.unwrap(),
        mixture.with_legend(classes).unwrap(),
    ]
}

/// Every state with one level of each category, and its energy by the formula. The hidden units come last.
fn states(network: &Network) -> Vec<(Vec<i8>, f64)> {
    let (legend, mut all) = (network.legend(), vec![Vec::new()]);
    for unit in 0..network.len() {
        let values = legend
            .scale(unit)
            .map_or(vec![network.values().value(false), 1], |scale| (0..scale.levels.len() as i8).collect());
        all = all
            .iter()
            .flat_map(|state: &Vec<i8>| values.iter().map(move |&value| [&state[..], &[value]].concat()))
            .collect();
    }
    let mut groups: Vec<Vec<usize>> =
        legend.categories.iter().map(|category| category.units.clone()).collect();
    groups.extend(legend.has_classes.then(|| network.hidden_units().collect()));
    all.retain(|state| {
        groups.iter().all(|group| group.iter().filter(|&&unit| state[unit] == 1).count() == 1)
    });
    let energy = |state: &[i8]| {
        let level = |unit: usize| legend.scale(unit).map(|scale| scale.levels[state[unit] as usize]);
        let value = |unit: usize| level(unit).map_or(f64::from(state[unit]), |level| level.score);
        let own = |unit: usize| {
            network.thresholds()[unit] * value(unit) + level(unit).map_or(0.0, |level| level.threshold)
        };
        (0..state.len()).map(own).sum::<f64>()
            - network.links().map(|(i, j, w)| w * value(i) * value(j)).sum::<f64>()
    };
    all.into_iter().map(|state| (state.clone(), energy(&state))).collect()
}

/// The total weight of the states that `holds` accepts.
fn weight(network: &Network, all: &[(Vec<i8>, f64)], holds: impl Fn(&[i8]) -> bool) -> f64 {
    all.iter().filter(|state| holds(&state.0)).map(|state| (-state.1 / network.temperature()).exp()).sum()
}

fn agrees(data: &Data, row: usize) -> impl Fn(&[i8]) -> bool {
    move |state| {
        (0..data.width())
            .all(|unit| data.level(row, unit).is_none_or(|level| level == state[unit].max(0) as usize))
    }
}

/// Draws from the network, with the share `unknown` of the cells left out.
fn rows(network: &Network, count: usize, unknown: f64) -> Data {
    let options = SampleOptions { reads: count, run: SEEDED, ..SampleOptions::default() };
    let whole = Data::from_states(network, &sample(network, &options).unwrap().states, &[], 1).unwrap();
    let (mut data, mut stream) = (whole.emptied(), Seed::new(2).stream());
    for row in 0..count {
        let mut gaps: Vec<bool> = (0..whole.width()).map(|_| stream.random_bool(unknown)).collect();
        whole
            .legend()
            .categories
            .iter()
            .for_each(|own| own.units.iter().for_each(|&unit| gaps[unit] = gaps[own.units[0]]));
        let values = whole
            .row_values(row)
            .into_iter()
            .zip(gaps)
            .map(|(value, is_gap)| if is_gap { f64::NAN } else { value });
        data.push_values(&values.collect::<Vec<_>>(), 1.0).unwrap();
    }
    data
}

#[test]
fn scores_and_recall_are_the_sums_over_the_possible_states() {
    for network in networks() {
        let (all, data) = (states(&network), rows(&network, 30, 0.4));
        let (total, found) =
            (weight(&network, &all, |_| true), score(&network, &data, &ScoreOptions::default()).unwrap());
        assert!(found.exact);
        assert_near(found.log_z.unwrap(), total.ln(), 1e-10);
        let options = RecallOptions { probabilities: true, ..RecallOptions::default() };
        let recalled = recall(&network, &data, &options).unwrap();
        for row in 0..data.len() {
            let own = weight(&network, &all, agrees(&data, row));
            assert_near(found.rows[row], (own / total).ln(), 1e-10);
            for unit in 0..data.width() {
                let numbers = network
                    .legend()
                    .scale(unit)
                    .map_or(vec![0.0, 1.0], |scale| scale.levels.iter().map(|level| level.mean).collect());
                let share = |level| {
                    weight(&network, &all, |state| agrees(&data, row)(state) && state[unit].max(0) == level)
                        / own
                };
                let mean = (0..).zip(numbers).map(|(level, number)| share(level) * number).sum();
                assert_near(recalled.probabilities[row][unit], mean, 1e-10);
            }
        }
        assert!(score(&network, &recalled.rows, &ScoreOptions::default()).is_ok());
    }
}

#[test]
fn a_sampled_score_covers_the_exact_one() {
    // Five errors and a hundredth of a nat: a false alarm in under 1e-4 of seeds.
    for network in networks() {
        let data = rows(&network, 10, 0.0);
        let options = ScoreOptions { estimate: true, run: SEEDED, ..ScoreOptions::default() };
        let [sampled, exact] =
            [options, ScoreOptions::default()].map(|options| score(&network, &data, &options).unwrap());
        assert!(sampled.mixed && !sampled.exact && sampled.standard_error < 0.03);
        assert_near(sampled.log_likelihood, exact.log_likelihood, 5.0 * sampled.standard_error + 0.01);
    }
}

/// Pearson's statistic over the states that expect ten draws, as standard deviations above its mean.
fn misfit(network: &Network, draws: &[Vec<i8>], holds: impl Fn(&[i8]) -> bool) -> f64 {
    let (all, mut counts) = (states(network), HashMap::<&[i8], f64>::new());
    draws.iter().for_each(|state| *counts.entry(state).or_default() += 1.0);
    let (total, mut sum, mut cells) = (weight(network, &all, &holds), 0.0, 0.0f64);
    for (state, energy) in all.iter().filter(|state| holds(&state.0)) {
        let expected = draws.len() as f64 * (-energy / network.temperature()).exp() / total;
        let seen = counts.remove(&state[..]).unwrap_or(0.0);
        if expected >= 10.0 {
            (sum, cells) = (sum + (seen - expected).powi(2) / expected, cells + 1.0);
        }
    }
    assert!(counts.is_empty(), "an impossible state was drawn");
    (sum - cells) / (2.0 * cells).sqrt()
}

#[test]
fn every_method_draws_the_distribution_and_a_wrong_temperature_fails() {
    // Each of the 24 statistics passes 6 by chance in under 1e-4 of seeds.
    for network in networks() {
        for method in [SampleMethod::Auto, SampleMethod::Gibbs, SampleMethod::Tempering] {
            let off = network.values().value(false);
            for clamps in [vec![], vec![(2, off), (5, 1)]] {
                let options = SampleOptions {
                    reads: 8000,
                    method,
                    clamps: clamps.clone(),
                    run: SEEDED,
                    ..SampleOptions::default()
                };
                let samples = sample(&network, &options).unwrap();
                let holds = |state: &[i8]| clamps.iter().all(|&(unit, value)| state[unit] == value);
                assert!(
                    samples.mixed && misfit(&network, &samples.states, holds) < 6.0,
                    "{method:?} {clamps:?}"
                );
            }
        }
        let hot =
            SampleOptions { reads: 8000, temperature: Some(1.3), run: SEEDED, ..SampleOptions::default() };
        assert!(misfit(&network, &sample(&network, &hot).unwrap().states, |_| true) > 6.0);
    }
}

#[test]
fn solving_finds_the_lowest_possible_states() {
    for network in networks() {
        let mut all = states(&network);
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        let proved = solve(&network, &SolveOptions { top: Some(5), ..SolveOptions::default() }).unwrap();
        assert_eq!(proved.status, Status::Optimal);
        assert!(proved.top.iter().map(|answer| &answer.state).eq(all[..5].iter().map(|state| &state.0)));
        assert_near(proved.best.objective, all[0].1, 1e-12);
        let annealed =
            SolveOptions { method: Method::Anneal, reads: Some(4), run: SEEDED, ..SolveOptions::default() };
        let annealed = solve(&network, &annealed).unwrap();
        assert_eq!(annealed.best.state, all[0].0);
        assert!(annealed.reads.iter().all(|read| all.iter().any(|state| state.0 == read.state)));
        if let Ok(bits) = network.with_penalties_for_levels() {
            assert_eq!(solve(&bits, &SolveOptions::default()).unwrap().best.state, all[0].0);
        }
    }
}

#[test]
fn a_colouring_with_a_huge_penalty_is_solved_and_sampled() {
    // A ring of 60 nodes in three colours, where the last colour is a little cheaper.
    let links = (0..180).map(|unit| (unit, (unit + 3) % 180, -1e9));
    let thresholds = Vec::from_iter((0..180).map(|unit| if unit % 3 == 2 { -1.0 } else { 0.0 }));
    let categories = (0..60).map(|node| category(&[3 * node, 3 * node + 1, 3 * node + 2])).collect();
    let ring = Network::from_weights(Values::Binary, &thresholds, links).unwrap();
    let ring = ring.with_legend(Legend { categories, ..Legend::default() }).unwrap();
    let mut options = SolveOptions { run: SEEDED, ..SolveOptions::default() };
    options.budget.sweeps = Some(300);
    assert!(solve(&ring, &options).unwrap().best.objective <= -27.0);
    let options = SampleOptions { reads: 200, sweeps: Some(300), run: SEEDED, ..SampleOptions::default() };
    assert!(sample(&ring, &options).unwrap().energies.iter().all(|&energy| energy < 0.0));
}

#[test]
fn analysis_has_the_chain_of_the_possible_states() {
    for network in [&networks()[0], &networks()[2]] {
        let (all, options) = (
            states(network),
            AnalyzeOptions { temperatures: vec![network.temperature(), 0.0], ..AnalyzeOptions::default() },
        );
        let (analysis, total) = (analyze(network, &options).unwrap(), weight(network, &all, |_| true));
        let (landscape, at) = (&analysis.landscape, &analysis.temperatures[0]);
        let (stationary, matrix, moments) =
            (at.stationary.as_ref().unwrap(), at.transition.as_ref().unwrap(), at.moments.as_ref().unwrap());
        assert_eq!(landscape.states(), all.len() as u64);
        assert_near(at.log_z.unwrap(), total.ln(), 1e-12);
        let units =
            Vec::from_iter(landscape.variables.iter().map(|name| network.names().find(name).unwrap()));
        for (number, &share) in stationary.iter().enumerate() {
            let own = landscape.state(number as u64);
            assert_near(
                share,
                weight(network, &all, |state| units.iter().map(|&unit| state[unit]).eq(own.iter().copied()))
                    / total,
                1e-13,
            );
            assert_near(
                stationary.iter().zip(matrix).map(|(share, row)| share * row[number]).sum(),
                share,
                1e-13,
            );
        }
        for (a, b) in (0..units.len()).flat_map(|a| (0..units.len()).map(move |b| (a, b))) {
            let term = |(state, energy): &(Vec<i8>, f64)| {
                let scores = network.scores(state);
                scores[units[a]] * scores[units[b]] * (-energy / network.temperature()).exp() / total
            };
            assert_near(moments.correlations[a][b], all.iter().map(term).sum(), 1e-12);
        }
        // Far along, the distance to equilibrium shrinks by the second eigenvalue at each step.
        let mut excess =
            Vec::from_iter(stationary.iter().enumerate().map(|(state, share)| f64::from(state == 1) - share));
        let mut ratio = 0.0;
        for _ in 0..400 {
            excess = (0..excess.len())
                .map(|to| excess.iter().zip(matrix).map(|(own, row)| own * row[to]).sum())
                .collect();
            let drift: f64 = excess.iter().sum();
            ratio = excess.iter().map(|own| own.abs()).sum();
            excess.iter_mut().zip(stationary).for_each(|(own, share)| *own = (*own - drift * share) / ratio);
        }
        assert_near(at.second_eigenvalue.unwrap(), ratio, 1e-4);
        let (minima, cold) = (landscape.minima.as_ref().unwrap(), &analysis.temperatures[1]);
        assert_eq!(minima.iter().map(|minimum| minimum.basin).sum::<u64>(), landscape.states());
        let is_sink = |state: usize| cold.transition.as_ref().unwrap()[state][state] > 1.0 - 1e-12;
        assert_eq!((0..all.len()).filter(|&state| is_sink(state)).count(), minima.len());
        assert!(cold.equilibrium_step.is_some());
    }
}

/// The Kullback–Leibler divergence of the visible units' distribution in `model` from that in `truth`.
fn divergence(truth: &Network, model: &Network) -> f64 {
    let [wanted, found] = [truth, model].map(|network| {
        let (all, mut shares) = (states(network), HashMap::<Vec<i8>, f64>::new());
        let total = weight(network, &all, |_| true);
        all.iter().for_each(|(state, energy)| {
            *shares.entry(state[..9].to_vec()).or_default() += (-energy).exp() / total
        });
        shares
    });
    wanted.iter().map(|(state, share)| share * (share / found[state]).ln()).sum()
}

#[test]
fn every_estimator_learns_a_planted_machine_with_and_without_gaps() {
    // Chance leaves about 30 parameters over twice the rows, which is 0.005.
    let truth = mixed("vvvvvvvvv", 1);
    let estimators = [
        Estimator::Auto,
        Estimator::Exact,
        Estimator::Pseudolikelihood,
        Estimator::Flow,
        Estimator::Persistent,
    ];
    for (estimator, unknown) in
        estimators.into_iter().flat_map(|estimator| [(estimator, 0.0), (estimator, 0.2)])
    {
        let epochs = (estimator == Estimator::Persistent).then_some(30);
        let options = TrainOptions { estimator, epochs, run: SEEDED, ..TrainOptions::default() };
        let trained = train(&rows(&truth, 3000, unknown), &options).unwrap();
        let left = divergence(&truth, &trained.network);
        assert!(left < 0.02, "{estimator:?} with {unknown} unknown leaves {left}");
        assert!(trained.log_likelihood.unwrap() > trained.independent);
    }
}

#[test]
fn hidden_units_layers_and_classes_learn_every_kind_of_column() {
    let (truth, seeded) = (mixed("vvvvvvvvv", 1), TrainOptions { run: SEEDED, ..TrainOptions::default() });
    let data = rows(&truth, 2000, 0.0);
    let independent = TrainOptions { links: Some(Vec::new()), ..seeded.clone() };
    let independent = divergence(&truth, &train(&data, &independent).unwrap().network);
    let persistent = TrainOptions { estimator: Estimator::Persistent, epochs: Some(60), ..seeded.clone() };
    for options in [
        TrainOptions { hidden: Some(3), epochs: Some(60), ..seeded.clone() },
        TrainOptions { layers: vec![4, 2], ..persistent },
        TrainOptions { classes: Some(5), ..seeded.clone() },
    ] {
        let network = train(&data, &options).unwrap().network;
        assert!(
            divergence(&truth, &network) < independent / 3.0,
            "{:?} {:?}",
            options.layers,
            options.classes
        );
        if !options.layers.is_empty() {
            let depth = |unit: usize| usize::from(unit >= 9) + usize::from(unit >= 13);
            assert!(
                network.link_count() == 9 * 4 + 4 * 2
                    && network.links().all(|(i, j, _)| depth(j) == depth(i) + 1)
            );
        }
    }
}

#[test]
fn the_baseline_is_independent_columns_and_impossible_rows_are_refused() {
    let legend = Legend { categories: vec![category(&[0, 1, 2, 3])], ..Legend::default() };
    let mut data = Data::new(Names::numbered(1, 4)).unwrap().with_legend(legend).unwrap();
    (0..200).for_each(|row| data.push(&[0, 1, 2, 3].map(|unit| Some(unit == row % 4)), 1.0).unwrap());
    let network = train(&data, &TrainOptions::default()).unwrap().network;
    let found = score(&network, &data, &ScoreOptions::default()).unwrap();
    assert_near(found.independent, 0.25f64.ln(), 1e-12);
    assert_near(found.log_likelihood, found.independent, 0.01);
    data.push(&[Some(true), Some(true), None, None], 1.0).unwrap();
    let refusal = score(&network, &data, &ScoreOptions::default()).unwrap_err().to_string();
    assert!(refusal.contains("row 201 gives `c0` no level, or two"), "{refusal}");
}

#[test]
fn a_scale_keeps_a_columns_mean_range_and_decimals_at_any_magnitude() {
    for size in [1e-30, 0.01, 1.0, 1e40] {
        let numbers =
            Vec::from_iter((1..=2000).map(|at| size * (100.0 * (f64::from(at) / 400.0).exp()).round()));
        let with_outlier = numbers.iter().copied().chain([size * 1e9]).map(|number| (number, 1.0));
        let scores = Vec::from_iter(
            Scale::of_numbers(0, with_outlier, false).unwrap().levels.iter().map(|level| level.score),
        );
        assert!(scores[scores.len() - 2] - scores[0] > 2.0, "one outlier flattened the rest");
        let scale = Scale::of_numbers(0, numbers.iter().map(|&number| (number, 1.0)), false).unwrap();
        let drawn = |(at, &number): (u32, &f64)| {
            scale.number_within(scale.level_of(number), (f64::from(at) * 0.618_034).fract())
        };
        let drawn = Vec::from_iter((0..).zip(&numbers).map(drawn));
        assert_near(drawn.iter().sum::<f64>() / numbers.iter().sum::<f64>(), 1.0, 0.005);
        assert!(
            drawn.iter().all(|number| (numbers[0]..=numbers[1999]).contains(number)
                && (size != 1.0 || number.fract() == 0.0))
        );
    }
}

#[test]
fn a_link_to_a_category_links_all_its_units() {
    let data = rows(&mixed("vvvvvvvvv", 1), 200, 0.0);
    let links = Some(vec![("c0".to_string(), data.names().get(6).to_string())]);
    let options = TrainOptions { links, holdout: Some(0.0), run: SEEDED, ..TrainOptions::default() };
    let network = train(&data, &options).unwrap().network;
    assert_eq!(Vec::from_iter(network.links().map(|link| (link.0, link.1))), [(0, 6), (2, 6), (3, 6)]);
}

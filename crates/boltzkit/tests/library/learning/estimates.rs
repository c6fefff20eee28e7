//! Sampled scores, probabilities and correlations on models with several modes, against exact values.

use boltzkit::learn::{
    Correlations, Data, MemorizeOptions, RecallOptions, Score, ScoreOptions, memorize, recall, score,
};
use boltzkit::{Names, Network, RunOptions, Seed, Values};

use super::{SEEDED, assert_near, cells, machine, random_rows};

fn log_sum(terms: &[f64]) -> f64 {
    let peak = terms.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    peak + terms.iter().map(|term| (term - peak).exp()).sum::<f64>().ln()
}

/// Spins in blocks of one size, with one field and Hebb's weights for patterns that are constant
/// on each block. The energy depends only on the blocks' sums, so log Z is a short sum.
fn block_memory(patterns: &[&[f64]], size: usize, gain: f64, field: f64) -> (Network, f64) {
    let (blocks, units) = (patterns[0].len(), patterns[0].len() * size);
    let weight = |a: usize, b: usize| gain / units as f64 * patterns.iter().map(|p| p[a] * p[b]).sum::<f64>();
    let links = (0..units).flat_map(|i| (0..i).map(move |j| (i, j, weight(i / size, j / size))));
    let log_ways = |up: usize| (0..up).map(|k| ((size - k) as f64 / (k + 1) as f64).ln()).sum::<f64>();
    let term = |number: usize| {
        let up = |block: usize| number / (size + 1).pow(block as u32) % (size + 1);
        let sum = |block: usize| 2.0 * up(block) as f64 - size as f64;
        let of_block = |a: usize| {
            let pairs = (0..blocks).map(|b| weight(a, b) * sum(a) * sum(b)).sum::<f64>();
            log_ways(up(a)) + field * sum(a) + (pairs - weight(a, a) * size as f64) / 2.0
        };
        (0..blocks).map(of_block).sum()
    };
    let terms: Vec<f64> = (0..(size + 1).pow(blocks as u32)).map(term).collect();
    (Network::from_weights(Values::Spin, &vec![-field; units], links).unwrap(), log_sum(&terms))
}

/// A square grid of spins with open edges, and its log Z by a transfer matrix, one spin at a time.
fn grid(side: usize, weight: impl Fn(usize, usize) -> f64, field: f64) -> (Network, f64) {
    let earlier = |unit: usize| [(!unit.is_multiple_of(side)).then(|| unit - 1), unit.checked_sub(side)];
    let links = (0..side * side).flat_map(|i| earlier(i).into_iter().flatten().map(move |j| (j, i)));
    let links: Vec<_> = links.map(|(j, i)| (j, i, weight(j, i))).collect();
    let mut logs = vec![0.0; 1 << side];
    for unit in 0..side * side {
        let spin = |row: usize, unit: usize| (row >> (unit % side) & 1) as f64 * 2.0 - 1.0;
        let term = |before: usize, after: usize| {
            let pull: f64 =
                earlier(unit).into_iter().flatten().map(|j| weight(j, unit) * spin(before, j)).sum();
            logs[before] + (field + pull) * spin(after, unit)
        };
        let sum = |row: usize| log_sum(&[term(row, row), term(row ^ 1 << (unit % side), row)]);
        logs = (0..1 << side).map(sum).collect();
    }
    // The sum began over a row of spins that are not there.
    let log_z = log_sum(&logs) - side as f64 * 2f64.ln();
    (Network::from_weights(Values::Spin, &vec![-field; side * side], links).unwrap(), log_z)
}

fn all_down(network: &Network) -> Data {
    Data::from_rows([vec![0; network.len()]]).unwrap()
}

fn sampled(network: &Network, data: &Data, sweeps: usize, seed: u64) -> Score {
    let run = RunOptions { seed: Some(seed), ..SEEDED };
    score(network, data, &ScoreOptions { estimate: true, sweeps: Some(sweeps), time: None, run }).unwrap()
}

/// If two errors cover the truth 19 times in 20, more than 6 misses in 40 are a false alarm in 300.
#[test]
fn two_errors_cover_log_z_though_the_row_is_in_a_minor_mode() {
    let glassy = |i: usize, j: usize| if (i * 7 + j * j).is_multiple_of(3) { -0.9 } else { 0.9 };
    let models = [
        block_memory(&[&[1.0]], 32, 2.0, 0.02),
        block_memory(&[&[1.0, 1.0, -1.0, -1.0], &[1.0, -1.0, 1.0, 1.0]], 8, 2.0, 0.02),
        grid(8, |_, _| 0.7, 0.02),
        grid(8, glassy, 0.05),
        grid(6, |_, _| 0.2, 0.1),
    ];
    let mut misses = 0;
    for (network, log_z) in &models {
        let scores: Vec<_> = (0..8).map(|seed| sampled(network, &all_down(network), 3000, seed)).collect();
        assert!(
            scores.iter().filter(|found| found.mixed && found.standard_error < 0.15).count() >= 6,
            "{scores:?}"
        );
        let is_missed = |found: &&Score| (found.log_z.unwrap() - log_z).abs() > 2.0 * found.standard_error;
        misses += scores.iter().filter(|found| found.mixed).filter(is_missed).count();
    }
    assert!(misses <= 6, "{misses} misses");
}

/// Short anneals leave a wide gap between the directions. If two errors cover the truth 19 times in
/// 20, more than 5 misses in 30 are a false alarm in 300.
#[test]
fn two_errors_cover_log_z_after_short_anneals() {
    let (network, log_z) = grid(10, |_, _| 0.3, 0.05);
    let scores = (0..30).map(|seed| sampled(&network, &all_down(&network), 100, seed));
    let misses = scores.filter(|found| (found.log_z.unwrap() - log_z).abs() > 2.0 * found.standard_error);
    assert!(misses.count() <= 5);
}

#[test]
fn a_score_from_trapped_chains_says_so() {
    let (network, _) = block_memory(&[&[1.0]], 60, 3.0, 0.02);
    let found = sampled(&network, &all_down(&network), 40, 1);
    assert!(!found.mixed && found.doubt().unwrap().contains("did not mix"));
}

/// A periodic 16 × 16 ferromagnet at temperature 1.5.
fn ferromagnet(field: f64) -> Network {
    let links = (0..256).flat_map(|i| [(i, i / 16 * 16 + (i + 1) % 16, 1.0), (i, (i + 16) % 256, 1.0)]);
    Network::from_weights(Values::Spin, &[-field; 256], links).unwrap().with_temperature(1.5).unwrap()
}

/// Kaufman's formula gives 343.467. Each comparison allows four errors: a false alarm in 1,000.
#[test]
fn a_ferromagnet_has_both_its_modes_counted() {
    let found = sampled(&ferromagnet(0.0), &all_down(&ferromagnet(0.0)), 12_000, 1);
    assert!(found.mixed && found.standard_error < 0.1, "{found:?}");
    assert_near(found.log_z.unwrap(), 343.467, 4.0 * found.standard_error);
    let found = sampled(&ferromagnet(0.05), &all_down(&ferromagnet(0.05)), 12_000, 1);
    assert!(found.mixed && found.standard_error < 0.1, "{found:?}");
    assert_near(found.log_likelihood, -18.40, 4.0 * found.standard_error);
}

/// Each of three comparisons allows four errors: a false alarm in under 1,000.
#[test]
fn a_memorys_patterns_score_the_same_alone_and_together() {
    let patterns = random_rows(3, 36, 0.0, 1);
    let network = memorize(&patterns, &MemorizeOptions::default()).unwrap().network;
    let together = sampled(&network, &patterns, 8000, 0);
    assert!(together.mixed && together.standard_error < 0.1, "{together:?}");
    // An estimate of Z that is raised to the sum over the rows gives them 1 in all, but for rounding.
    assert!(together.rows.iter().map(|row| row.exp()).sum::<f64>() <= 1.0 + 1e-12);
    let mut total = 0.0;
    for row in 0..3 {
        let mut pattern = patterns.emptied();
        pattern.push(&cells(&patterns, row), 1.0).unwrap();
        let alone = sampled(&network, &pattern, 8000, 1 + row as u64);
        total += alone.log_likelihood.exp();
        assert_near(
            alone.log_likelihood,
            together.rows[row],
            4.0 * alone.standard_error.hypot(together.standard_error),
        );
    }
    assert!(total <= 1.0 + 1e-12, "{total}");
}

fn one_known(width: usize, copies: usize) -> Data {
    let mut cues = Data::new(Names::numbered(1, width)).unwrap();
    for copy in 0..copies {
        cues.push(&(0..width).map(|unit| (unit == copy).then_some(true)).collect::<Vec<_>>(), 1.0).unwrap();
    }
    cues
}

/// The mode that is down has under 1e-4 of the weight, and in the other a unit is up 99.4% of the time.
#[test]
fn recall_weighs_the_modes_of_a_ferromagnet() {
    let options = RecallOptions { probabilities: true, run: SEEDED, ..RecallOptions::default() };
    let found = recall(&ferromagnet(0.05), &one_known(256, 1), &options).unwrap();
    assert!(found.mixed() && !found.exact);
    assert_near(found.probabilities[0][136], 0.994, 0.004);
}

/// With one of 41 spins held up, the mode that is down has 1 / (1 + e^(2·40·field + 2·40·weight))
/// of the weight. That is a quarter here. 4096 draws put 0.05 past five standard errors.
#[test]
fn recall_weighs_the_modes_of_a_dense_machine() {
    let links = (0..41).flat_map(|i| (0..i).map(move |j| (j, i, if j == 0 { 0.01 } else { 0.3 })));
    let field = 3f64.ln() / 80.0 - 0.01;
    let network = Network::from_weights(Values::Spin, &[-field; 41], links).unwrap();
    let options = RecallOptions { probabilities: true, run: SEEDED, ..RecallOptions::default() };
    let found = recall(&network, &one_known(41, 1), &options).unwrap();
    assert!(found.mixed());
    assert_near(found.probabilities[0][20], 0.75, 0.05);
}

/// 2000 draws put 0.06 past five standard errors.
#[test]
fn a_models_correlations_owe_nothing_to_the_mode_that_the_data_is_in() {
    let (network, _) = block_memory(&[&[1.0]], 50, 8.0, 0.02);
    let found = Correlations::of_model(&network, &all_down(&network), 2000, Seed::new(1)).unwrap();
    assert!(found.mixed && found.pearson(3, 30) > 0.99);
    assert_near(found.means[7], 1.0 / (1.0 + (-2f64).exp()), 0.06);
}

/// The hidden units are too many to sum, but the outputs feel only the inputs. 4000 draws put 0.04
/// past five standard errors.
#[test]
fn sampled_correlations_follow_the_inputs_of_the_data() {
    let is_linked = |i: usize, j: usize| j < 4 || i >= 4;
    let [large, small] = [40, 0].map(|hidden| {
        let roles = machine(&("iioo".to_owned() + &"h".repeat(hidden)), |_, _| false, 1.0, Values::Binary, 1);
        let pairs =
            (0..4 + hidden).flat_map(|j| (0..j).map(move |i| (i, j))).filter(|&(i, j)| is_linked(i, j));
        let links = pairs.map(|(i, j)| (i, j, if j < 4 { i as f64 * 1.5 - 1.0 } else { 0.01 }));
        let network = Network::from_weights(Values::Binary, &vec![0.2; 4 + hidden], links).unwrap();
        let network = network.with_roles((0..4 + hidden).map(|unit| roles.role(unit)).collect()).unwrap();
        Correlations::of_model(&network, &random_rows(9, 4, 0.0, 1), 4000, Seed::new(1)).unwrap()
    });
    assert_ne!(large, small);
    (0..4).for_each(|unit| assert_near(large.means[unit], small.means[unit], 0.04));
}

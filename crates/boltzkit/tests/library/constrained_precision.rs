//! Constrained models at mixed scales, against arithmetic in 128-bit integers.

use boltzkit::constrained::{self, Expression, Model, ModelBuilder, Options};
use boltzkit::rand::RngExt;
use boltzkit::rand::seq::IndexedRandom;
use boltzkit::{Seed, Sense, Stop, Stream};

/// Asking for a read makes the walk run, however small the model is.
fn walking(sweeps: u64) -> Options {
    let mut options = Options { reads: Some(1), ..Options::default() };
    (options.run.seed, options.budget.sweeps) = (Some(1), Some(sweeps));
    options
}

fn integers(bounds: &[(f64, f64)]) -> ModelBuilder {
    let mut builder = ModelBuilder::default();
    bounds.iter().enumerate().for_each(|(at, &(low, high))| _ = builder.integer(format!("x{at}"), low, high));
    builder
}

/// Four times `number`, which must be a multiple of a quarter.
fn quarters(number: f64) -> i128 {
    (4.0 * number) as i128
}

fn exact(expression: &Expression, point: &[i64]) -> i128 {
    let at = |index: usize| i128::from(point[index]);
    let linear = expression.linear.iter().map(|&(i, factor)| quarters(factor) * at(i));
    let products = expression.quadratic.iter().map(|&(i, j, factor)| quarters(factor) * at(i) * at(j));
    linear.chain(products).sum::<i128>() + quarters(expression.constant)
}

/// Small terms in each of five variables, and three of the `huge` sizes that may fall on the same ones.
fn mixed(random: &mut Stream, unit: f64, huge: &[f64]) -> Expression {
    let mut expression =
        Expression::linear((0..5).map(|at| (at, unit * f64::from(random.random_range(-9..=9)))));
    for _ in 0..3 {
        let factor = huge.choose(random).unwrap() * [-2.0, -1.0, 1.0, 2.0].choose(random).unwrap();
        match (random.random_range(0..5), random.random_range(0..15)) {
            (i, j @ 0..5) => expression.quadratic.push((i, j, factor)),
            (i, _) => expression.linear.push((i, factor)),
        }
    }
    expression
}

fn points() -> impl Iterator<Item = Vec<i64>> {
    (0..243).map(|code| (0..5).map(|digit| code / 3i64.pow(digit) % 3 - 1).collect())
}

#[test]
fn proofs_and_walks_agree_with_exact_arithmetic_at_any_mix_of_scales() {
    let mut infeasible = 0;
    for seed in 0..300 {
        let (random, mut builder) = (&mut Seed::new(seed).stream(), integers(&[(-1.0, 1.0); 5]));
        let constant = *[0.0, 1e17, -1e30].choose(random).unwrap();
        let objective = Expression { constant, ..mixed(random, 0.25, &[1e12, 1e20, 1e30]) };
        let rows = [1e10, 1e20].map(|huge| {
            let constant = huge * f64::from(random.random_range(-1..=1));
            let row = Expression { constant, ..mixed(random, 1.0, &[huge]) };
            let limit =
                f64::from(random.random_range(-12..=4)) + huge * f64::from(random.random_range(-1..=1));
            let low = if random.random_ratio(1, 4) { limit } else { f64::NEG_INFINITY };
            builder.between("", row.clone(), low, limit);
            (row, quarters(low)..=quarters(limit))
        });
        let holds = |point: &Vec<i64>| rows.iter().all(|(row, range)| range.contains(&exact(row, point)));
        let greatest = points().filter(holds).map(|point| exact(&objective, &point)).max();
        infeasible += usize::from(greatest.is_none());
        builder.objective(Sense::Maximize, objective.clone());
        let model = builder.build().unwrap();
        for (options, is_proof) in [(Options::default(), true), (walking(3000), false)] {
            let solution = constrained::solve(&model, &options).unwrap();
            let found = solution.best.feasible.then(|| exact(&objective, &solution.best.values));
            assert_eq!((found, solution.stop == Stop::Proved), (greatest, is_proof), "seed {seed}");
            let value = exact(&objective, &solution.best.values) as f64 / 4.0;
            assert!((solution.best.objective - value).abs() <= f64::EPSILON * value.abs(), "seed {seed}");
        }
    }
    assert!((10..150).contains(&infeasible), "{infeasible}");
}

/// The row `Σ factor · x ≤ limit`, or `= limit`, with both sides multiplied by `unit`.
fn row_in(
    unit: f64,
    mut builder: ModelBuilder,
    factors: &[f64],
    limit: f64,
    is_equality: bool,
) -> ModelBuilder {
    let row = Expression::linear(factors.iter().map(|factor| factor * unit).enumerate());
    builder.between("", row, if is_equality { limit * unit } else { f64::NEG_INFINITY }, limit * unit);
    builder
}

const UNITS: [f64; 3] = [1.0, 1e-7, 1e7];

#[test]
fn a_rows_units_change_neither_what_holds_nor_the_bounds_that_follow() {
    for seed in 0..2000 {
        let random = &mut Seed::new(seed).stream();
        let (most_factor, most_value) =
            (10i64.pow(random.random_range(1..=6)), 10i64.pow(random.random_range(0..=3)));
        let factors: Vec<i64> = (0..3).map(|_| random.random_range(1..=most_factor)).collect();
        let point: Vec<i64> = (0..3).map(|_| random.random_range(0..=most_value)).collect();
        let (slack, is_equality) = (random.random_range(-1..=1), random.random::<bool>());
        let limit = factors.iter().zip(&point).map(|(factor, value)| factor * value).sum::<i64>() + slack;
        let holds = slack == 0 || (slack > 0 && !is_equality);
        let floats: Vec<f64> = factors.iter().map(|&factor| factor as f64).collect();
        for unit in UNITS {
            let build =
                |high| row_in(unit, integers(&[(0.0, high); 3]), &floats, limit as f64, is_equality).build();
            let slack = &build(1e3).unwrap().slacks(&point).unwrap()[0];
            assert_eq!((slack.holds, slack.slack >= 0.0), (holds, holds), "seed {seed} in {unit}");
            let implied = *build(f64::INFINITY).unwrap().bounds()[0].end();
            assert!(is_equality || implied == limit.max(0) / factors[0], "seed {seed} in {unit}");
        }
    }
}

/// The greatest sum of the variables, on which enumeration and the walk agree in any units.
#[track_caller]
fn greatest_sum(bounds: &[(f64, f64)], factors: &[f64], limit: f64, is_equality: bool) -> Option<f64> {
    let found = UNITS.map(|unit| {
        let mut builder = row_in(unit, integers(bounds), factors, limit, is_equality);
        builder.objective(Sense::Maximize, Expression::sum(0..bounds.len()));
        let model = builder.build().unwrap();
        [Options::default(), walking(1000)].map(|options| {
            let best = constrained::solve(&model, &options).unwrap().best;
            best.feasible.then_some(best.objective)
        })
    });
    assert_eq!(found, [[found[0][0]; 2]; 3]);
    found[0][0]
}

#[test]
fn a_large_whole_coefficient_forgives_nothing() {
    for big in [1e10, 1e20] {
        assert_eq!(greatest_sum(&[(0.0, 10.0), (1.0, 1.0)], &[1.5, big], big, false), Some(1.0));
    }
    assert_eq!(greatest_sum(&[(0.0, 1.0); 2], &[1_500_000_000.5, 500_000_001.0], 2e9, false), Some(1.0));
    assert_eq!(greatest_sum(&[(1e12 - 9.0, 1e12 + 9.0)], &[1.0], 1e12, false), Some(1e12));
    let long =
        [(999_999_999_999_990.0, 999_999_999_999_999.0), (999_999_997_999_990.0, 999_999_998_000_009.0)];
    assert_eq!(greatest_sum(&long, &[1_000_000_007.0, -1_000_000_009.0], 0.0, true), None);
}

#[test]
fn other_numbers_are_trusted_to_twelve_digits() {
    assert_eq!(greatest_sum(&[(0.0, 9.0)], &[0.333_333_333_333], 1.0, true), Some(3.0));
    assert_eq!(greatest_sum(&[(0.0, 9.0)], &[0.333_333_333_33], 1.0, true), None);
    assert_eq!(greatest_sum(&[(0.0, 1.0); 2], &[0.1, 0.2], 0.299_999_999_99, false), Some(1.0));
    for count in 2..2000 {
        let share: f64 = format!("{:.11e}", 1.0 / f64::from(count)).parse().unwrap();
        let model = row_in(1.0, integers(&[(0.0, 1e9)]), &[share], 1.0, true).build().unwrap();
        assert!(model.evaluate(&[count.into()]).unwrap().feasible, "{count}");
    }
    let model = integers(&[(1.000_000_000_000_1, 2.999_999_999_999_999_6), (1.000_000_001, 2.999_999_999)]);
    assert_eq!(model.build().unwrap().bounds(), [1..=3, 2..=2]);
}

/// An assignment whose optimum reverses the order, and in which `share` of the other cells cost `penalty`.
fn assignment(size: usize, penalty: f64, share: f64) -> Model {
    let (random, mut builder) = (&mut Seed::new(1).stream(), integers(&vec![(0.0, 1.0); size * size]));
    let costs = (0..size * size).map(|cell| match (cell / size, cell % size) {
        (row, column) if row + column != size - 1 && random.random_bool(share) => (cell, penalty),
        (row, column) => (cell, (row * column) as f64),
    });
    builder.objective(Sense::Minimize, Expression::linear(costs));
    for line in 0..size {
        builder.equal("", Expression::sum((0..size).map(|k| line * size + k)), 1.0);
        builder.equal("", Expression::sum((0..size).map(|k| k * size + line)), 1.0);
    }
    builder.build().unwrap()
}

#[test]
fn the_walk_takes_a_huge_cost_for_forbidden() {
    for (penalty, share) in [(1e12, 0.5), (1e20, 0.05), (1e20, 0.3), (1e30, 0.7)] {
        let best = constrained::solve(&assignment(15, penalty, share), &walking(5000)).unwrap().best;
        assert_eq!((best.feasible, best.objective), (true, 455.0), "{penalty} on {share}");
    }
}

#[test]
fn the_walk_moves_within_a_constraint_that_is_squared_into_the_objective() {
    for penalty in [1e12, 1e20, 1e30] {
        let (random, mut builder) = (&mut Seed::new(1).stream(), integers(&[(0.0, 1.0); 60]));
        let gains: Vec<f64> = (0..60).map(|_| f64::from(random.random_range(1..=20))).collect();
        // The gains, less `penalty · (Σ x − 1)²` for each group of six.
        let linear = gains.iter().copied().enumerate().chain((0..60).map(|at| (at, 2.0 * penalty)));
        let products = (0..60).flat_map(|i| (0..6).map(move |k| (i, i / 6 * 6 + k, -penalty)));
        let objective = Expression::linear(linear).plus_products(products).plus_constants([-penalty; 10]);
        builder.objective(Sense::Maximize, objective).at_most("", Expression::sum(0..60), 30.0);
        let best = constrained::solve(&builder.build().unwrap(), &walking(3000)).unwrap().best;
        let greatest = gains.chunks(6).map(|group| group.iter().copied().fold(0.0, f64::max)).sum::<f64>();
        assert_eq!(best.objective, greatest, "{penalty}");
    }
}

#[test]
fn a_mostly_empty_model_is_as_easy_as_its_core() {
    let mut builder = integers(&vec![(0.0, 1.0); 20_000]);
    builder.objective(Sense::Maximize, Expression::linear((0..10_000).map(|at| (at, at as f64 % 2.0 - 0.5))));
    builder.at_most("", Expression::sum(0..6), 2.0);
    let solution = constrained::solve(&builder.build().unwrap(), &Options::default()).unwrap();
    assert_eq!((solution.best.objective, solution.stop), (2499.5, Stop::Proved));
}

#[test]
fn a_hub_in_every_row_gets_its_bound() {
    let leaves = 200_000;
    let mut builder = integers(&vec![(0.0, f64::INFINITY); leaves + 1]);
    for leaf in 1..=leaves {
        builder.at_most("", Expression::sum([0, leaf]), (leaves + 1 - leaf) as f64);
    }
    assert_eq!(builder.build().unwrap().bounds()[..2], [0..=1, 0..=leaves as i64]);
}

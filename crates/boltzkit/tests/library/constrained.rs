//! Constrained models, against enumeration and known optima.

use boltzkit::constrained::{self, Answer, Expression, Model, ModelBuilder, Options};
use boltzkit::rand::RngExt;
use boltzkit::{Hooks, Seed, Sense, Stop, Stream};

/// Asking for a read makes the walk run, however small the model is.
fn walking(sweeps: u64) -> Options {
    let mut options = Options { reads: Some(1), ..Options::default() };
    (options.run.seed, options.budget.sweeps) = (Some(1), Some(sweeps));
    options
}

/// The answer of the enumeration, with which the walk must agree.
#[track_caller]
fn best(builder: ModelBuilder) -> Answer {
    let model = builder.build().unwrap();
    let [proved, walked] =
        [Options::default(), walking(500)].map(|each| constrained::solve(&model, &each).unwrap());
    assert_eq!(proved.stop, Stop::Proved);
    assert_eq!((proved.best.feasible, proved.best.objective), (walked.best.feasible, walked.best.objective));
    proved.best
}

fn binaries(count: usize) -> ModelBuilder {
    let mut builder = ModelBuilder::default();
    (0..count).for_each(|index| _ = builder.binary(format!("x{index}")));
    builder
}

fn most_ones(factors: [f64; 2], limit: f64) -> f64 {
    let mut builder = binaries(2);
    builder.objective(Sense::Maximize, Expression::sum(0..2));
    builder.at_most("", Expression::linear((0..).zip(factors)), limit);
    let best = best(builder);
    assert!(best.feasible);
    best.objective
}

#[test]
fn whole_rows_are_exact_and_others_allow_for_rounding() {
    assert_eq!(most_ones([0.5, 0.4], 0.6), 1.0);
    assert_eq!(most_ones([0.1, 0.2], 0.3), 2.0);
    assert_eq!(most_ones([0.1, 0.2], 0.299_999_99), 1.0);
    assert_eq!(most_ones([1e12, 1.0], 1e12), 1.0);
}

#[test]
fn takes_a_range_of_one_value_a_signed_integer_and_a_quadratic_row() {
    let mut builder = binaries(3);
    let n = builder.integer("n", -3.0, 5.0);
    builder.objective(Sense::Minimize, Expression::linear([(0, -1.0), (1, -2.0), (2, -3.0), (n, 1.0)]));
    builder.between("one", Expression::sum(0..3), 1.0, 1.0);
    builder.at_most("disc", Expression::default().plus_products([(n, n, 1.0), (2, n, -1.0)]), 6.5);
    let best = best(builder);
    assert_eq!((best.objective, best.values), (-5.0, vec![0, 0, 1, -2]));
}

#[test]
fn names_the_broken_rows_when_nothing_is_feasible() {
    let mut builder = binaries(3);
    builder.at_least("enough", Expression::sum(0..3), 4.0).at_most("", Expression::sum(0..2), 2.0);
    let (model, best) = (builder.clone().build().unwrap(), best(builder));
    let slacks = model.slacks(&best.values).unwrap();
    let found: Vec<_> = slacks.iter().map(|row| (row.name.as_str(), row.slack, row.holds)).collect();
    assert_eq!((best.feasible, found), (false, vec![("enough", -1.0, false), ("c2", 0.0, true)]));
}

#[test]
fn a_bound_follows_from_the_rows_or_the_variable_is_refused() {
    let mut builder = ModelBuilder::default();
    let [a, b] = ["a", "b"].map(|name| builder.integer(name, 0.0, f64::INFINITY));
    builder.at_most("", Expression::linear([(b, 1.0), (a, -2.0)]), 1.0);
    assert!(builder.clone().build().unwrap_err().to_string().contains("`a` is unbounded"));
    builder.at_most("", Expression::linear([(a, 0.1)]), 0.3);
    assert_eq!(builder.build().unwrap().bounds(), [0..=3, 0..=7]);
}

#[test]
fn refuses_what_makes_no_model() {
    let refusal = |change: fn(&mut ModelBuilder)| {
        let mut builder = binaries(2);
        change(&mut builder);
        builder.build().unwrap_err().to_string()
    };
    assert!(refusal(|b| _ = b.binary("x0")).contains("used twice"));
    assert!(refusal(|b| _ = b.integer("n", 0.2, 0.8)).contains("`n` has no whole number"));
    assert!(refusal(|b| _ = b.equal("r", Expression::sum([2]), 1.0)).contains("`r` uses variable 2"));
    assert!(refusal(|b| _ = b.equal("r", Expression::linear([(0, f64::NAN)]), 1.0)).contains("NaN"));
    assert!(refusal(|b| _ = b.at_most("r", Expression::sum([0]), f64::NAN)).contains("allows no value"));
}

fn random_expression(random: &mut Stream, products: usize) -> Expression {
    let linear =
        Expression::linear((0..6).map(|index| (index, f64::from(random.random_range(-4..=4)) / 2.0)));
    let mut product =
        |_| (random.random_range(0..6), random.random_range(0..6), f64::from(random.random_range(-3..=3)));
    linear.plus_products((0..products).map(&mut product))
}

fn plain_value(expression: &Expression, point: &[f64]) -> f64 {
    let linear: f64 = expression.linear.iter().map(|&(i, factor)| factor * point[i]).sum();
    linear + expression.quadratic.iter().map(|&(i, j, factor)| factor * point[i] * point[j]).sum::<f64>()
}

#[test]
fn the_walk_finds_what_a_plain_enumeration_does() {
    for seed in 0..60 {
        let (random, mut builder) = (&mut Seed::new(seed).stream(), ModelBuilder::default());
        (0..6).for_each(|index| _ = builder.integer(format!("n{index}"), -1.0, 2.0));
        let point =
            |code: usize| (0..6).map(|digit| (code >> (2 * digit) & 3) as f64 - 1.0).collect::<Vec<_>>();
        let (planted, objective) = (point(random.random_range(0..4096)), random_expression(random, 5));
        let rows = [(0.0, 0.0), (f64::INFINITY, 1.0), (2.0, 1.5)].map(|(below, above)| {
            let expression = random_expression(random, 2 * (seed as usize % 2));
            let value = plain_value(&expression, &planted);
            builder.between("", expression.clone(), value - below, value + above);
            (expression, value - below..=value + above)
        });
        let holds =
            |point: &Vec<f64>| rows.iter().all(|(row, range)| range.contains(&plain_value(row, point)));
        let greatest =
            (0..4096).map(point).filter(holds).map(|point| plain_value(&objective, &point)).reduce(f64::max);
        builder.objective(Sense::Maximize, objective);
        let best = constrained::solve(&builder.build().unwrap(), &walking(5000)).unwrap().best;
        assert_eq!((best.feasible, Some(best.objective)), (true, greatest), "seed {seed}");
    }
}

/// By the rearrangement inequality, Σ i·p(i) is least when the permutation p reverses the order.
fn rearrangement(size: usize) -> Model {
    let mut builder = binaries(size * size);
    let costs = (0..size * size).map(|cell| (cell, (cell / size * (cell % size)) as f64));
    builder.objective(Sense::Minimize, Expression::linear(costs));
    for line in 0..size {
        builder.equal("", Expression::sum((0..size).map(|k| line * size + k)), 1.0);
        builder.equal("", Expression::sum((0..size).map(|k| k * size + line)), 1.0);
    }
    builder.build().unwrap()
}

#[test]
fn solves_a_permutation() {
    let best = constrained::solve(&rearrangement(15), &walking(5000)).unwrap().best;
    assert_eq!((best.feasible, best.objective), (true, (0..15).map(|i| f64::from(i * (14 - i))).sum()));
}

#[test]
fn takes_a_row_of_a_hundred_thousand_terms() {
    let mut builder = binaries(100_000);
    builder.objective(Sense::Maximize, Expression::sum(0..100_000));
    builder.at_most("long", Expression::sum(0..100_000), 777.0);
    let best = constrained::solve(&builder.build().unwrap(), &walking(20)).unwrap().best;
    assert_eq!((best.feasible, best.objective), (true, 777.0));
}

#[test]
fn a_seed_repeats_on_any_threads_and_a_start_is_never_lost() {
    let (model, mut options) = (rearrangement(10), Options { reads: Some(3), ..walking(60) });
    let [one, three] = [1, 3].map(|threads| {
        options.run.threads = Some(threads);
        constrained::solve(&model, &options).unwrap().reads
    });
    assert_eq!((one.len(), &one), (3, &three));

    options.start = Some((0..100).map(|cell| i64::from(cell / 10 + cell % 10 == 9)).collect());
    let hooks = Hooks::default();
    hooks.cancel.request();
    let solution = constrained::solve_with(&model, &options, &hooks).unwrap();
    assert_eq!((solution.stop, Some(solution.best.values)), (Stop::Interrupted, options.start));
}

#[test]
fn a_model_without_rows_keeps_its_sign_and_its_fixed_values() {
    // The cut of a ring of 40, plus 5.
    let mut builder = binaries(40);
    let cut =
        Expression::linear((0..40).map(|i| (i, 2.0))).plus_products((0..40).map(|i| (i, (i + 1) % 40, -2.0)));
    builder.objective(Sense::Maximize, Expression { constant: 5.0, ..cut });
    let model = builder.build().unwrap();
    let best = constrained::solve(&model, &Options { reads: None, clamps: vec![(0, 1)], ..walking(200) })
        .unwrap()
        .best;
    assert_eq!((best.objective, &best.values[..3]), (45.0, &[1, 0, 1][..]));
}

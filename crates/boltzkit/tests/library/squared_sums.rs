//! Squared sums that are kept as they are written, against exact arithmetic and known optima.

use boltzkit::constrained::{self, Answer, Expression, ModelBuilder, Options};
use boltzkit::rand::RngExt;
use boltzkit::{Seed, Sense};

fn integers(count: usize, low: f64, high: f64) -> ModelBuilder {
    let mut builder = ModelBuilder::default();
    (0..count).for_each(|index| _ = builder.integer(format!("x{index}"), low, high));
    builder
}

fn ones(count: usize) -> impl Iterator<Item = (usize, f64)> {
    (0..count).map(|at| (at, 1.0))
}

fn best(builder: ModelBuilder) -> Answer {
    let mut options = Options::default();
    (options.run.seed, options.budget.sweeps) = (Some(1), Some(1000));
    constrained::solve(&builder.build().unwrap(), &options).unwrap().best
}

#[test]
fn a_square_is_scored_as_whole_numbers_score_it() {
    let random = &mut Seed::new(1).stream();
    for (count, largest) in [(5, 1000), (40, 1000), (40, 100_000_000)] {
        let mut draw = || (0..count).map(|_| random.random_range(-largest..=largest)).collect::<Vec<i64>>();
        let (factors, point) = (draw(), draw());
        let sum = 7 + factors.iter().zip(&point).map(|(&a, &x)| i128::from(a * x)).sum::<i128>();
        let exact = 3 * sum * sum;
        // Only what the nearest float misses of it is left.
        let rounded = exact as f64;
        let terms = factors.iter().map(|&factor| factor as f64).enumerate();
        let mut builder = integers(count, -1e9, 1e9);
        builder.objective(
            Sense::Minimize,
            Expression::default().plus_square(3.0, terms, 7.0).plus_constants([-rounded]),
        );
        let model = builder.build().unwrap();
        assert_eq!(model.objective().squares.len(), usize::from(count == 40));
        assert_eq!(model.evaluate(&point).unwrap().objective, (exact - rounded as i128) as f64);
    }
}

#[test]
fn the_search_follows_squares_in_the_objective_and_in_rows() {
    // The t cheapest units cost 2 · (1 + 2 + ...), since each variable has two.
    let costs = |count: usize| Expression::linear((0..count).map(|at| (at, at as f64 + 1.0)));
    let cheapest = |units: i32| f64::from((0..units).map(|unit| unit / 2 + 1).sum::<i32>());
    for weight in [0.5, 3.0, 1e12] {
        let mut builder = integers(50, 0.0, 2.0);
        builder.objective(Sense::Minimize, costs(50).plus_square(weight, ones(50), -30.0));
        let totals = (0..=100).map(|units| cheapest(units) + weight * f64::from(units - 30).powi(2));
        assert_eq!(best(builder).objective, totals.fold(f64::INFINITY, f64::min), "weight {weight}");
    }
    let mut builder = integers(50, 0.0, 2.0);
    builder.objective(Sense::Minimize, costs(50));
    builder.at_most("", Expression::default().plus_square(0.1, ones(50), -30.0), 0.9);
    let answer = best(builder);
    assert_eq!((answer.feasible, answer.objective), (true, cheapest(27)));
}

#[test]
fn a_binary_model_with_no_rows_is_solved_whether_its_square_is_short_or_long() {
    for count in [60, 20_000] {
        let mut builder = integers(count, 0.0, 1.0);
        builder.objective(Sense::Maximize, Expression::sum(0..10).plus_square(-0.25, ones(count), -25.0));
        assert_eq!(best(builder).objective, 10.0, "{count} variables");
    }
}

#[test]
fn a_faulty_square_is_refused() {
    let refusal = |factor: f64, terms: Vec<(usize, f64)>| {
        let mut builder = integers(40, 0.0, 1.0);
        builder.objective(Sense::Minimize, Expression::default().plus_square(factor, terms, 0.0));
        builder.build().unwrap_err().to_string()
    };
    assert!(refusal(1.0, ones(41).collect()).contains("uses variable 40"));
    assert!(refusal(f64::NAN, ones(40).collect()).contains("NaN"));
}

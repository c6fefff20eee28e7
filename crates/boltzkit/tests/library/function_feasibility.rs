//! When a function's constraint holds: at any scale, against enumeration in exact arithmetic.

use boltzkit::minimize::{
    Constraint, Declarations, Formula, MinimizeOptions, Minimum, Objective, Variable, minimize_formula,
    minimize_with,
};
use boltzkit::{Error, Hooks, Stop};
use proptest::prelude::*;

use crate::models::seeded;

const FACTORS: [f64; 3] = [1.0, 1e-7, 1e7];

fn options() -> MinimizeOptions {
    let mut options = MinimizeOptions { evaluations: Some(8000), ..MinimizeOptions::default() };
    options.run.seed = Some(1);
    options
}

/// A function and `factor * constraint <= 0`, of which the search can see only values.
struct Opaque<F, C> {
    function: F,
    constraint: C,
    factor: f64,
    is_kept: bool,
}

impl<F: FnMut(&[f64]) -> f64, C: FnMut(&[f64]) -> f64> Objective for Opaque<F, C> {
    type Error = Error;

    fn value(&mut self, point: &[f64]) -> Result<f64, Error> {
        Ok((self.function)(point))
    }
    fn constraints(&self) -> Vec<Constraint> {
        vec![Constraint { name: "c".into(), low: f64::NEG_INFINITY, high: 0.0, keep_feasible: self.is_kept }]
    }
    fn constrained_values(&mut self, point: &[f64], values: &mut [f64]) -> Result<(), Error> {
        values[0] = self.factor * (self.constraint)(point);
        Ok(())
    }
}

/// The answers to `left <= right` at each scale: as a formula, and as functions.
fn at_every_scale(objective: &str, (left, right): (&str, &str), variables: &Declarations) -> Vec<Minimum> {
    let compile = |text: &str| Formula::compile(text, variables).unwrap();
    let (function, difference) = (compile(objective), compile(&format!("({left}) - ({right})")));
    let both = |factor: f64| {
        let row = format!("{factor:e} * ({left}) <= {factor:e} * ({right})");
        let formula = Formula::compile_subject_to(objective, &[row], variables).unwrap();
        let found = minimize_formula(&formula, &options(), &Hooks::default()).unwrap();
        assert_eq!(found.slacks, formula.slacks(&found.best.values).unwrap());
        let mut opaque = Opaque {
            function: |point: &[f64]| function.value(point).unwrap(),
            constraint: |point: &[f64]| difference.value(point).unwrap(),
            factor,
            is_kept: false,
        };
        [found, minimize_with(&mut opaque, formula.variables(), &options(), &Hooks::default()).unwrap()]
    };
    FACTORS.into_iter().flat_map(both).collect()
}

#[track_caller]
fn assert_least(objective: &str, row: (&str, &str), variables: &Declarations, least: Option<f64>) {
    for (case, Minimum { best, .. }) in at_every_scale(objective, row, variables).into_iter().enumerate() {
        let is_right =
            least.is_none_or(|least| (best.objective - least).abs() <= 1e-6 * least.abs().max(1e-3));
        assert!(best.feasible == least.is_some() && is_right, "{row:?}, case {case}: {best:?}");
    }
}

#[test]
fn integers_are_forgiven_rounding_and_nothing_else() {
    let (x, bits) =
        (Declarations::default().integer("x=0..5"), Declarations::default().integer("a,b,c=0..1"));
    assert_least("x", ("3e-7", "x/1e7"), &x, Some(3.0));
    assert_least("x", ("6e-7", "x/1e7"), &x, None);
    assert_least("x", ("1", "0.333333333333 * x"), &x, Some(3.0));
    assert_least("x", ("1", "0.3333 * x"), &x, Some(4.0));
    assert_least("-a - b - c", ("0.1*a + 0.2*b + 0.3*c", "0.6"), &bits, Some(-3.0));
    assert_least("-2*a - b", ("1e13*a + b", "1e13"), &bits, Some(-2.0));
    assert_least("-2*a - b", ("0.5*b", "1e20*(1 - a)"), &bits, Some(-2.0));
    assert_least("-2*a - b", ("1000000001*a + 1000000000*b", "2e9"), &bits, Some(-2.0));
}

#[test]
fn a_formula_knows_its_own_rounding() {
    let bits = Declarations::default().integer("a,b,c=0..1");
    for (row, least) in [
        ("c * (0.1*a + 0.2*b - 0.3) <= 0", -3.0),
        ("0.1*(a + b + c) + 0.2*(a + b + c) == 0.3*(a + b + c)", -3.0),
        ("1e20 * (1 - a) >= 0.5", -2.0),
        ("1e20*a + b <= 1e20", -2.0),
        ("b + 1e30*a <= 1e30*c", -2.0),
        ("1e9*a + 0.1*b + 0.2*c <= 1000000000.3", -3.0),
    ] {
        let formula = Formula::compile_subject_to("-a - b - c", &[row], &bits).unwrap();
        let found = minimize_formula(&formula, &options(), &Hooks::default()).unwrap();
        assert_eq!(
            (found.best.objective, found.best.feasible, found.stop),
            (least, true, Stop::Proved),
            "{row}"
        );
    }
}

#[test]
fn a_proof_sees_small_terms_beside_a_huge_one() {
    let bits = Declarations::default().integer("a,b,c=0..1");
    for (text, rows) in [
        ("1e20 - a + b - c", &[][..]),
        ("b - 2*c + 1e30*a - 1e30*c - a", &["a >= c"]),
        ("1e20*a + 0.001*(b - c)", &["a >= 1"]),
    ] {
        let formula = Formula::compile_subject_to(text, rows, &bits).unwrap();
        let found = minimize_formula(&formula, &options(), &Hooks::default()).unwrap();
        assert_eq!((found.best.values, found.stop), (vec![1.0, 0.0, 1.0], Stop::Proved), "{text}");
    }
}

#[test]
fn reals_are_judged_by_the_scale_at_the_point() {
    let real = |declaration: &str| Declarations::default().real(declaration);
    assert_least("x + y", ("x^2 + y^2", "2"), &real("x,y=-5..5"), Some(-2.0));
    assert_least("x", ("3", "x"), &real("x=0..1e9"), Some(3.0));
    assert_least("-x", ("exp(x)", "exp(2)"), &real("x=0..100"), Some(-2.0));
    assert_least("x", ("3", "floor(x)"), &real("x=0..5"), Some(3.0));
    assert_least("x", ("abs(x^2 - 2)", "0"), &real("x=0..5"), Some(2f64.sqrt()));
    assert_least("x", ("1.00001", "x"), &real("x=0..1"), None);
    assert_least("x", ("1e9 + 2", "1e9 + x"), &real("x=0..1"), None);
    let switched = real("x=0..10").integer("y=0..1");
    assert_least("20*y - x + 1", ("x", "1e9*y"), &switched, Some(1.0));
    assert_least("-20*y - x", ("x", "1e20*(1 - y)"), &switched, Some(-20.0));
}

#[test]
fn an_integers_bound_is_whole_in_spite_of_rounding() {
    let formula = Formula::compile("x", &Declarations::default().integer("x=0.1*3*10..0.7/0.1")).unwrap();
    assert_eq!(formula.variables(), [Variable::integer(3.0, 7.0)]);
}

#[test]
fn the_function_is_not_evaluated_where_a_kept_constraint_is_broken() {
    // The ball fills a millionth of the box, or nothing at all.
    for (room, factor) in [(1.0, 1.0), (1.0, 1e-7), (1.0, 1e7), (-1.0, 1.0)] {
        let ball = |point: &[f64]| point.iter().map(|x| (x - 3.0) * (x - 3.0)).sum::<f64>() - room;
        let mut calls = 0;
        let function = |point: &[f64]| {
            assert!(ball(point) <= 0.0);
            calls += 1;
            point.iter().sum()
        };
        let mut opaque = Opaque { function, constraint: ball, factor, is_kept: true };
        let variables = [Variable::real(-20.0, 27.0); 4];
        let found = minimize_with(&mut opaque, &variables, &options(), &Hooks::default()).unwrap();
        assert_eq!((found.evaluations, found.best.feasible), (calls, room > 0.0));
        assert!(room < 0.0 || (found.best.objective - 10.0).abs() < 1e-8, "{:?}", found.best);
    }
}

proptest! {
    #![proptest_config(seeded())]

    /// Coefficients are `digit * 10^power + offset`, in units of 1 or of 0.1, and the limit is on or
    /// just beside the value at some point, where a tolerance would show.
    #[test]
    fn a_proof_agrees_with_exact_enumeration(
        terms in prop::array::uniform3((-3i64..=3, prop::sample::select(&[0u32, 0, 3, 7, 9][..]), -1i64..=1, -9i64..=9)),
        (edge, shift) in (0usize..64, -1i64..=1),
        (is_equality, in_tenths) in any::<(bool, bool)>(),
    ) {
        let at = |number: usize| [number % 4, number / 4 % 4, number / 16].map(|digit| digit as i64 - 1);
        let dot = |factors: [i64; 3], point: [i64; 3]| (0..3).map(|k| factors[k] * point[k]).sum::<i64>();
        let row = terms.map(|(digit, power, offset, _)| digit * 10i64.pow(power) + offset);
        let (costs, limit) = (terms.map(|term| term.3), dot(row, at(edge)) + shift);
        let holds = |point: &[i64; 3]| if is_equality { dot(row, *point) == limit } else { dot(row, *point) <= limit };
        let least = (0..64).map(at).filter(holds).map(|point| dot(costs, point) as f64).min_by(f64::total_cmp);

        let unit = if in_tenths { "e-1" } else { "" };
        let text = |factors: [i64; 3], unit: &str| {
            (0..3).map(|k| format!("({}{unit})*x[{k}]", factors[k])).collect::<Vec<_>>().join(" + ")
        };
        let (mut left, mut right) = (text(row, unit), format!("{limit}{unit}"));
        if is_equality {
            (left, right) = (format!("abs({left} - ({right}))"), "0".into());
        }
        let variables = Declarations::default().integer("x[0..2]=-1..2");
        for (case, found) in at_every_scale(&text(costs, ""), (&left, &right), &variables).into_iter().enumerate() {
            let answer = found.best.feasible.then_some(found.best.objective);
            prop_assert_eq!((answer, found.stop), (least, Stop::Proved), "{} <= {}, case {}", left, right, case);
        }
    }
}

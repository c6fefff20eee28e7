//! Formulas with constraints, against optima that are known.

use boltzkit::minimize::{Declarations, Formula, MinimizeOptions, Minimum, minimize_formula};
use boltzkit::{Hooks, Stop};

fn reals(variables: &[&str]) -> Declarations {
    variables.iter().fold(Declarations::default(), |all, each| all.real(*each))
}

fn search(text: &str, constraints: &[&str], variables: &Declarations, maximize: bool) -> Minimum {
    let mut options = MinimizeOptions { maximize, ..MinimizeOptions::default() };
    options.run.seed = Some(1);
    let formula = Formula::compile_subject_to(text, constraints, variables).unwrap();
    let minimum = minimize_formula(&formula, &options, &Hooks::default()).unwrap();
    assert_eq!(minimum.slacks, formula.slacks(&minimum.best.values).unwrap());
    assert_eq!(minimum.best.feasible, minimum.slacks.iter().all(|row| row.holds));
    minimum
}

#[track_caller]
fn assert_reaches(minimum: Minimum, optimum: f64, share: f64) {
    let best = minimum.best;
    assert!(best.feasible && (best.objective - optimum).abs() <= share * optimum.abs(), "{best:?}");
}

#[test]
fn ends_on_the_edge_and_not_inside_the_tolerance() {
    let plane = reals(&["x=-5..5", "y=-5..5"]);
    assert_reaches(search("x + y", &["x^2 + y^2 <= 2"], &plane, true), 2.0, 1e-9);
    assert_reaches(search("x + y", &["x^2 + y^2 = 2"], &plane, false), -2.0, 1e-9);
    assert_reaches(search("1e6 * (x^2 + y^2)", &["1 <= x + y <= 2"], &plane, false), 5e5, 1e-9);
    assert_reaches(search("r = 3; x * y", &["x == r - y", "x >= 2*y"], &plane, true), 2.0, 1e-9);
}

#[test]
fn solves_problem_71_of_hock_and_schittkowski() {
    let rows = ["x[1]*x[2]*x[3]*x[4] >= 25", "sum(i=1..4, x[i]^2) == 40"];
    let found = search("x[1]*x[4]*(x[1] + x[2] + x[3]) + x[3]", &rows, &reals(&["x[1..4]=1..5"]), false);
    assert_reaches(found, 17.014_017_3, 1e-7);
}

/// The feasible region is a thin crescent, so a miss within the tolerance would gain a lot.
#[test]
fn gains_nothing_from_the_tolerance_in_problem_19_of_hock_and_schittkowski() {
    let rows = ["(x - 5)^2 + (y - 5)^2 >= 100", "(x - 6)^2 + (y - 5)^2 <= 82.81"];
    let found = search("(x - 10)^3 + (y - 20)^3", &rows, &reals(&["x=13..100", "y=0..100"]), false);
    assert_reaches(found, -6_961.813_875_58, 1e-8);
}

#[test]
fn designs_the_pressure_vessel_with_plates_in_sixteenths() {
    let variables = reals(&["r=10..200", "l=10..200"]).integer("a=1..99").integer("b=1..99");
    let cost = "s = a/16; h = b/16; 0.6224*s*r*l + 1.7781*h*r^2 + 3.1661*s^2*l + 19.84*s^2*r";
    let rows = ["s >= 0.0193*r", "h >= 0.00954*r", "pi*r^2*l + 4/3*pi*r^3 >= 1296000"];
    assert_reaches(search(cost, &rows, &variables, false), 6_059.714_335, 1e-6);
}

#[test]
fn proves_a_small_box_of_integers() {
    let variables = Declarations::default().integer("a=0..1").integer("b=0..1");
    let found = search("a + b", &["0.1*a + 0.2*b <= 0.3"], &variables, true);
    assert_eq!((found.best.objective, found.stop), (2.0, Stop::Proved));
}

#[test]
fn names_the_constraint_that_cannot_hold() {
    let found = search("x", &["x >= 0", "x^2  >= 30"], &reals(&["x=0..5"]), false);
    let broken: Vec<_> =
        found.slacks.iter().filter(|row| !row.holds).map(|row| (&*row.name, row.slack)).collect();
    assert_eq!((found.best.feasible, broken), (false, vec![("x^2 >= 30", -5.0)]));
}

#[test]
fn a_constraint_with_no_value_rejects_the_point() {
    assert_reaches(search("x + 1", &["sqrt(x) >= 0.5"], &reals(&["x=-5..5"]), false), 1.25, 1e-8);
}

#[test]
fn refuses_what_is_no_constraint() {
    for (text, expected) in [("x + 1", "compares two sides"), ("x < 1", "use `<=`"), ("z <= 1", "`z`")] {
        let refusal = Formula::compile_subject_to("x", &[text], &reals(&["x=0..1"])).unwrap_err().to_string();
        assert!(refusal.starts_with("in constraint 1") && refusal.contains(expected), "{refusal}");
    }
}

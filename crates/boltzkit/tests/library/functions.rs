//! The search finds the known optima of functions.

use boltzkit::minimize::{
    Declarations, Formula, MinimizeOptions, Minimum, Variable, minimize, minimize_formula,
};
use boltzkit::{Hooks, Sense, Stop};

pub fn seeded(seed: u64) -> MinimizeOptions {
    let mut options = MinimizeOptions::default();
    options.run.seed = Some(seed);
    options
}

fn search(text: &str, variables: &Declarations, options: &MinimizeOptions) -> Minimum {
    minimize_formula(&Formula::compile(text, variables).unwrap(), options, &Hooks::default()).unwrap()
}

#[test]
fn reaches_the_published_minima() {
    let cases = [
        ("sum(i=1..10, (x[i]-1)^2 + 10 - 10*cos(2*pi*(x[i]-1)))", "x[1..10]=-5.12..5.12", 0.0),
        ("sum(i=1..5, -x[i]*sin(sqrt(abs(x[i]))))", "x[1..5]=-500..500", -5.0 * 418.982_887_27),
        ("sum(i=1..9, 100*(x[i+1] - x[i]^2)^2 + (1 - x[i])^2)", "x[1..10]=-5..10", 0.0),
        ("1 + sum(i=1..10, x[i]^2)/4000 - prod(i=1..10, cos(x[i]/sqrt(i)))", "x[1..10]=-400..800", 0.0),
        ("-sum(i=1..5, sin(x[i]) * sin(i*x[i]^2/pi)^20)", "x[1..5]=0..pi", -4.687_658),
        ("(4 - 2.1*x^2 + x^4/3)*x^2 + x*y + (4*y^2 - 4)*y^2", "x,y=-3..3", -1.031_628_4),
        ("-(y+47)*sin(sqrt(abs(x/2+y+47))) - x*sin(sqrt(abs(x-y-47)))", "x,y=-512..512", -959.640_66),
        // A narrow valley across the axes, with a kink along its floor.
        ("1000*abs(x - 2*y + z) + abs(x + y - 1) + abs(z - 2)", "x,y,z=-9..9", 0.0),
    ];
    for (text, variables, least) in cases {
        let mut options = seeded(1);
        options.budget.target = Some(least + 1e-5);
        let minimum = search(text, &Declarations::default().real(variables), &options);
        assert!(
            minimum.stop == Stop::Target && minimum.best.objective > least - 1e-5,
            "{text}: {:?}",
            minimum.best
        );
    }
}

#[test]
fn scale_and_offset_do_not_matter() {
    for (height, width, centre) in
        [(1e-9, 1.0, 0.0), (1e9, 1.0, 0.0), (1.0, 1e-9, 0.0), (1.0, 1e9, 0.0), (1.0, 1.0, 1e6)]
    {
        let ripple = |z: f64| z * z + 10.0 - 10.0 * (std::f64::consts::TAU * z).cos();
        let function = |x: &[f64]| height * x.iter().map(|x| ripple((x - centre) / width)).sum::<f64>();
        let variables = [Variable::real(centre - 3.0 * width, centre + 7.0 * width); 5];
        assert!(minimize(function, &variables, &seeded(1)).unwrap().best.objective < 1e-9 * height);
    }
}

#[test]
fn never_leaves_the_bounds_or_the_integers_and_keeps_a_fixed_variable() {
    let variables = [
        Variable::real(0.1, 0.3),
        Variable::real(2.5, 2.5),
        Variable::integer(-3.0, 5.0),
        Variable::real(-1.0, 9.0),
    ];
    let mut plain = seeded(1);
    plain.schedule.restarts = 2;
    for options in [seeded(1), plain, MinimizeOptions { step: Some(0.07), ..seeded(1) }] {
        let function = |x: &[f64]| {
            assert!(x.iter().zip(variables).all(|(x, variable)| (variable.low..=variable.high).contains(x)));
            assert_eq!(x[2].fract(), 0.0);
            -x[0] + (x[2] - 1.7).powi(2) + (x[3] - x[1]).powi(2)
        };
        assert_eq!(minimize(function, &variables, &options).unwrap().best.values, [0.3, 2.5, 2.0, 2.5]);
    }
}

#[test]
fn points_with_no_value_are_never_the_answer() {
    let variables = Declarations::default().real("x,y=-4..4");
    let from_outside = MinimizeOptions { start: Some(vec![-3.0, 0.0]), ..seeded(1) };
    for options in [seeded(1), MinimizeOptions { step: Some(0.1), ..from_outside.clone() }, from_outside] {
        let best = search("sqrt(x - 1) + (y - x)^2", &variables, &options).best;
        assert!(best.objective < 1e-4 && best.values[0] >= 1.0, "{best:?}");
    }
    for value in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let error = minimize(|_| value, &[Variable::real(0.0, 1.0)], &seeded(1)).unwrap_err();
        assert!(error.to_string().contains("NaN or infinite"));
    }
}

#[test]
fn a_flat_function_ends_normally() {
    let mut plain = seeded(1);
    plain.schedule.reheats = 1;
    for options in [seeded(1), plain] {
        let minimum = minimize(|_| 7.0, &[Variable::real(0.0, 1.0); 3], &options).unwrap();
        assert_eq!((minimum.best.objective, minimum.stop), (7.0, Stop::Schedule));
    }
    let constant = minimize(|_| 7.0, &[], &seeded(1)).unwrap();
    assert_eq!((constant.evaluations, constant.stop), (1, Stop::Proved));
}

#[test]
fn maximising_keeps_the_sign_everywhere() {
    let options = MinimizeOptions { maximize: true, ..seeded(1) };
    let minimum = search("50 - (x - 2)^2", &Declarations::default().real("x=0..5"), &options);
    assert_eq!((minimum.best.objective, minimum.best.values[0], minimum.sense), (50.0, 2.0, Sense::Maximize));
    assert!(minimum.trace.iter().all(|point| (41.0..=point.best).contains(&point.current)));
    assert!(
        (256..=1024).contains(&minimum.path.len())
            && minimum.path.is_sorted_by_key(|point| point.evaluations)
    );
    assert!(minimum.path.iter().all(|point| point.objective == 50.0 - (point.values[0] - 2.0).powi(2)));
}

#[test]
fn integers_are_enumerated_where_few_and_searched_where_many() {
    let few = search("(a*b - 91)^2 + a/100", &Declarations::default().integer("a,b=2..40"), &seeded(1));
    assert_eq!((few.best.values, few.stop), (vec![7.0, 13.0], Stop::Proved));

    // A knapsack with its capacity as a penalty, against dynamic programming.
    let (weight, worth) = (|i: usize| i * i % 17 + 3, |i: usize| i * i * i % 23 + 5);
    let mut best_within = [0; 101];
    for (item, room) in (1..=30).flat_map(|item| (weight(item)..=100).rev().map(move |room| (item, room))) {
        best_within[room] = best_within[room].max(best_within[room - weight(item)] + worth(item));
    }
    let text = "sum(i=1..30, (i^3 % 23 + 5)*k[i]) - 30*max(0, sum(i=1..30, (i^2 % 17 + 3)*k[i]) - 100)";
    let options = MinimizeOptions { maximize: true, evaluations: Some(200_000), ..seeded(1) };
    let many = search(text, &Declarations::default().integer("k[1..30]=0..1"), &options);
    assert_eq!(many.best.objective, best_within[100] as f64);
}

//! Formulas over tables of data, and the fits that the search finds.

use boltzkit::minimize::{Columns, Declarations, Formula, MinimizeOptions, Objective, minimize_formula};
use boltzkit::rand::RngExt;
use boltzkit::{Hooks, Seed, Sense, Stop};

use crate::functions::seeded;

fn compile(text: &str, variables: &[&str], data: &Columns) -> boltzkit::Result<Formula> {
    let declared = variables.iter().fold(Declarations::default(), |all, &each| all.real(each));
    Formula::compile_with_data(text, &[""; 0], &declared, data)
}

fn table(rows: usize, t: impl Fn(f64) -> f64, y: impl Fn(f64) -> f64) -> Columns {
    let inputs: Vec<f64> = (0..rows).map(|row| t(row as f64 / (rows - 1) as f64)).collect();
    Columns::default().with("y", Vec::from_iter(inputs.iter().map(|&t| y(t)))).with("t", inputs)
}

#[test]
fn a_sum_over_data_equals_its_terms_written_out() {
    let terms = [
        "(a*exp(-b*t[#]) - y[#])^2",
        "abs(a*sin(b*t[#]) + cos(a + t[#]) - y[#]) / (1 + t[#])",
        "log(1 + (a*t[#])^2) + t[#]^b + tanh(y[#]*a) + # * b",
        "if(# > 1, y[#] - a*y[#-1], b) * (t[#] < a)",
        "if(a*t[#] > 2, sqrt(a*t[#] - 2), max(b, y[#], 0.3))",
        "sum(k=1..3, v[k] * t[#]^k) - mean(y) + sum(a*t) / len(t)",
        "v[1 + mod(#, 3)] * y[#]",
        "sum(j=1..#, a*y[j]) / 100",
    ];
    for rows in [2, 17, 64, 65, 150] {
        let data = table(rows, |share| 0.1 + 3.0 * share, |t| (5.0 * t).sin());
        let formula = |text: &str| compile(text, &["a,b=0..2", "v[1..3]=0..1"], &data).unwrap();
        for (term, fold) in
            terms.iter().flat_map(|term| ["sum", "mean", "min", "max"].map(|fold| (term, fold)))
        {
            let written =
                Vec::from_iter((1..=rows).map(|row| term.replace('#', &row.to_string()))).join(", ");
            let plain = formula(&format!("{fold}({written})"));
            let quick = formula(&format!("{fold}(i=1..{rows}, {})", term.replace('#', "i")));
            let (mut objective, mut point) = (quick.objective(), [1.3, 0.7, 0.2, 0.5, 0.9]);
            for moved in [0, 1, 3, 3, 0] {
                point[moved] *= 0.9;
                let (found, wanted) = (objective.value(&point).unwrap(), plain.value(&point).unwrap());
                assert!(
                    (found - wanted).abs() < 1e-12 * (1.0 + wanted.abs()),
                    "{fold} {term}: {found}, {wanted}"
                );
                assert_eq!(found, quick.value(&point).unwrap());
            }
        }
    }
}

#[test]
fn functions_in_vectors_are_right_over_their_whole_range() {
    let data = Columns::default().with("one", [1.0; 40]);
    let mut random = Seed::new(1).stream();
    let edges =
        [0.0, 1.0, 707.9, 709.5, 720.0, 745.1, 746.5, 1e6, 1e22, 5e-324, f64::MAX, f64::INFINITY, f64::NAN];
    let drawn = (0..6000).map(|k| 10f64.powf(random.random_range(-1.0..1.0) * [1.0, 6.0, 300.0][k % 3]));
    let inputs: Vec<f64> = drawn.chain(edges).flat_map(|x| [x, -x]).collect();
    for (name, exact) in
        [("exp", f64::exp as fn(f64) -> f64), ("log", f64::ln), ("sin", f64::sin), ("cos", f64::cos)]
    {
        let formula = compile(&format!("max({name}(x*one))"), &["x=0..1"], &data).unwrap();
        let mut objective = formula.objective();
        for &x in &inputs {
            let (found, wanted) = (objective.value(&[x]).unwrap(), exact(x));
            let is_near = (found - wanted).abs() <= 4.0 * f64::EPSILON * wanted.abs() + 5e-324;
            assert!(
                is_near || found == wanted || (found.is_nan() && wanted.is_nan()),
                "{name}({x}) = {found}"
            );
        }
    }
}

#[test]
fn lists_need_no_index_and_empty_cells_leave_their_rows_out() {
    let data = Columns::default().with("t", [1.0, 2.0, 3.0, 4.0]).with("y (m)", [1.0, f64::NAN, 2.0, 9.0]);
    let data = data.with_unusable("note", "it holds words").with("short", [1.0]);
    for (text, value) in [
        ("sum((a*t - y_m)^2)", 18.0),
        ("fit = a*t; miss = fit - y_m; mean(miss^2) + fit[2]", 10.0),
        ("sum(i=2..len(t), a*(y_m[i] - y_m[i-1]))", 14.0),
        ("s = sum(t=1..3, t); f(t) = t^2; s + sum(f(a*t)) + prod(a + t)", 486.0),
        ("line(k) = k*t; both(k) = line(k) + line(1); sum(both(a))", 30.0),
        ("w = [1, 0, 0, 2]; sum(w*t*a) + max(t)", 22.0),
    ] {
        assert_eq!(compile(text, &["a=0..9"], &data).unwrap().value(&[2.0]).unwrap(), value, "{text}");
    }
    assert_eq!(compile("sum(a*y_m)", &["a=0..9"], &data).unwrap().data_rows(), Some((3, 1)));
    for (text, variable, problem) in [
        ("sum(a*y)", "a=0..1", "use the columns t, y_m, note, short"),
        ("sum(a*note)", "a=0..1", "it holds words"),
        ("a*y_m[2]", "a=0..1", "row 2 of `y_m` is empty"),
        ("sum(i=1..4, a*t[i+1])", "a=0..1", "no item 5"),
        ("sum(i=1..4, t[i*a])", "a=0..1", "cannot depend on a variable"),
        ("sum(i=1..4, t[i/2])", "a=0..1", "whole number"),
        ("sum(a*t - short)", "a=0..1", "`short` has 1 items and `t` has 4"),
        ("a*t", "a=0..1", "is a list"),
        ("len(a)", "a=0..1", "takes a list"),
        ("u = u + t; sum(u)", "a=0..1", "nested"),
        ("sum(t)", "t=0..1", "a variable has this name too"),
        ("t = 1; t", "a=0..1", "already has a meaning"),
    ] {
        let message = compile(text, &[variable], &data).unwrap_err().to_string();
        assert!(message.contains(problem), "{text}: {message}");
    }
}

#[test]
fn the_residuals_of_a_sum_of_squares_are_found_through_weights_and_roots() {
    let data = table(20, |share| 1.0 + share, f64::sin);
    let squares = |text: &str, sense| {
        let formula = compile(text, &["a,b=0..2"], &data).unwrap();
        let mut objective = formula.objective();
        let mut residuals = vec![0.0; objective.residual_count(sense)];
        // The first point is the origin, at which nothing has moved.
        let points = [[0.0, 0.0], [0.3, 0.0], [0.3, 1.1]];
        points.map(|point| {
            let value = objective.value_with_residuals(&point, &mut residuals).unwrap();
            (value, residuals.iter().map(|each| each * each).sum::<f64>())
        })
    };
    for (text, sense, of_squares) in [
        ("sum((a*t + b - y)^2 / t) + 3*(a - 1)^2", Sense::Minimize, (|sum| sum) as fn(f64) -> f64),
        ("sum(t*(a - y)^2 + (b - t)^2) + sum((a*b - t)^2)/2", Sense::Minimize, |sum| sum),
        ("2 + sqrt(mean((a*t + b - y)^2))", Sense::Minimize, |sum| 2.0 + sum.sqrt()),
        ("5 - sum((a*t + b - y)^2)/2", Sense::Maximize, |sum| 5.0 - sum),
    ] {
        assert!(
            squares(text, sense).iter().all(|(value, sum)| (value - of_squares(*sum)).abs() < 1e-12),
            "{text}"
        );
    }
    for text in
        ["sum((a - y)^2) + b", "sum((a - y)^2) - b^2", "sum(log(1 + (a - y)^2))", "sqrt(a^2) + b^2", "-a^2"]
    {
        assert_eq!(squares(text, Sense::Minimize)[2].1, 0.0, "{text}");
    }
}

#[test]
fn curves_are_fitted_to_their_own_parameters() {
    type Case = (&'static str, &'static [&'static str], &'static [f64], f64, fn(f64) -> f64);
    let cases: [Case; 4] = [
        ("k/(1 + exp(-r*(t - m)))", &["k=0..1e4", "r=0..10", "m=0..100"], &[665.0, 0.4, 12.0], 30.0, |t| {
            665.0 / (1.0 + (-0.4 * (t - 12.0)).exp())
        }),
        ("v*t/(k + t)", &["v,k=0..1"], &[3e-7, 2e-5], 1e-4, |t| 3e-7 * t / (2e-5 + t)),
        (
            "a*exp(-g*t)*sin(w*t + p)",
            &["a=0..9", "g=0..5", "w=0..60", "p=0..6"],
            &[2.0, 0.2, 17.0, 1.0],
            10.0,
            |t| 2.0 * (-0.2 * t).exp() * (17.0 * t + 1.0).sin(),
        ),
        ("a*exp(-t/b) + c", &["a=0..1e12", "b=1e-12..1", "c=0..1e12"], &[4e9, 2e-8, 7e3], 3e-7, |t| {
            4e9 * (-t / 2e-8).exp() + 7e3
        }),
    ];
    for ((model, variables, truth, end, curve), seed) in
        cases.iter().flat_map(|case| (1..4).map(move |seed| (case, seed)))
    {
        let data = table(200, |share| end * share, curve);
        let formula = compile(&format!("sum(({model} - y)^2)"), variables, &data).unwrap();
        let options = MinimizeOptions { evaluations: Some(8000), ..seeded(seed) };
        let found = minimize_formula(&formula, &options, &Hooks::default()).unwrap().best.values;
        assert!(
            found.iter().zip(*truth).all(|(own, truth)| (own / truth - 1.0).abs() < 1e-7),
            "{model}: {found:?}"
        );
    }
}

#[test]
fn a_long_table_is_fitted_in_a_few_evaluations_and_little_memory() {
    let data = table(100_000, |share| 5.0 * share, |t| 3.0 * (-0.7 * t).exp() + 1.0);
    let mut options = MinimizeOptions { evaluations: Some(200), ..seeded(1) };
    (options.budget.target, options.run.threads) = (Some(1e-15), Some(1));
    let memory = allocation_counter::measure(|| {
        let formula =
            compile("sum(i=1..100000, (a*exp(-b*t[i]) + c - y[i])^2)", &["a,b,c=0..9"], &data).unwrap();
        assert_eq!(minimize_formula(&formula, &options, &Hooks::default()).unwrap().stop, Stop::Target);
    });
    assert!(memory.bytes_max < 200 * 100_000, "{}", memory.bytes_max);
}

#[test]
fn a_fit_tells_the_measurements_from_the_model() {
    let data = table(5, |share| 1.0 + share, |t| 10.0 * t).with("s", [2.0; 5]);
    let fit = |text: &str| compile(text, &["a,b=0..9"], &data).unwrap().fits(&[2.0, 3.0]).unwrap().next();
    for text in [
        "sum((a*t + b - y)^2)",
        "sum(((y - a*t - b)/s)^2)",
        "mean(abs(t + 1 + (a - 1)*t + b - y - 1))",
        "sum(log(1 + (y - (a*t + b))^2))",
        "sum((y - a*t - b)^2 / (a*t + b))",
    ] {
        let fit = fit(text).unwrap();
        let curve = fit.curve.unwrap();
        assert_eq!((&*curve.input_name, &*fit.measured_name), ("t", "y"), "{text}");
        assert_eq!((fit.measured[2], fit.fitted[2], curve.inputs[2]), (15.0, 6.0, 1.5), "{text}");
        assert!(
            curve.points.len() > 100 && curve.points.iter().all(|[t, y]| (2.0 * t + 3.0 - y).abs() < 1e-12)
        );
    }
    assert_eq!(fit("sum((a*t + b*s - y)^2)").map(|fit| (fit.curve, fit.fitted[0])), Some((None, 8.0)));
    assert_eq!(fit("sum((a*t - log(y))^2)").unwrap().measured_name, "function of y");
    assert_eq!((fit("sum(exp(a - t) - y*log(b*t))"), fit("sum(exp(-(t - a)^2))")), (None, None));
}

#[test]
fn a_long_counted_fit_is_shared_between_two_searches_on_any_threads() {
    let data = table(30_000, |share| 5.0 * share, |t| 3.0 * (-0.7 * t).exp() * (2.0 * t).cos());
    let formula = compile("sum((a*exp(-b*t)*cos(c*t) - y)^2)", &["a,b,c=0..5"], &data).unwrap();
    let [one, two] = [1, 2].map(|threads| {
        let mut options = MinimizeOptions::default();
        (options.run.seed, options.run.threads) = (Some(1), Some(threads));
        minimize_formula(&formula, &options, &Hooks::default()).unwrap()
    });
    assert_eq!((&one.best, one.evaluations, one.stop), (&two.best, two.evaluations, Stop::Schedule));
    assert!(one.best.objective < 1e-12 && one.evaluations <= 6000 && one.reads.is_empty());
}

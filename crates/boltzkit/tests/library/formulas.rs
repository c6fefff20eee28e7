//! The language of formulas.

use std::f64::consts::{E, PI};

use boltzkit::minimize::{Declarations, Formula, Objective, Variable};
use boltzkit::rand::RngExt;
use boltzkit::{Seed, limits};

fn compile(text: &str) -> boltzkit::Result<Formula> {
    Formula::compile(text, &Declarations::default().real("x,y=-9..9").real("v[1..3]=0..1"))
}

/// The value at x = 3, y = −2 and v = (0.5, 4, 8).
fn value(text: &str) -> f64 {
    compile(text).unwrap_or_else(|error| panic!("{error}")).value(&[3.0, -2.0, 0.5, 4.0, 8.0]).unwrap()
}

#[test]
fn formulas_mean_what_they_do_on_paper() {
    #[rustfmt::skip]
    let cases = [
        ("-x^2", -9.0), ("-2^2", -4.0), ("2^3^2", 512.0), ("x**2", 9.0), ("2^-1", 0.5), ("y^3", -8.0),
        ("x^y", 1.0 / 9.0), ("v[2]^0.5", 2.0), ("x^0", 1.0), ("x^7", 2187.0), ("x²+y³", 1.0),
        ("（x－1）＊２", 4.0), ("x − 1 × y ÷ 4", 3.5), ("1e-3*x", 0.003), (".5 + 2. + 1E2", 102.5),
        ("10 - x - y", 9.0), ("1-x+y-4-x+y-7", -20.0), ("12 / x / y * 3", -6.0), ("x - -y", 1.0),
        ("y % x", 1.0), ("mod(x, y)", -1.0), ("pi + e", PI + E), ("LOG(e) + Log10(100) + log2(8)", 6.0),
        ("min(x, y, 1) + max(x, 7)", 5.0), ("abs(y) * sign(y)", -2.0), ("hypot(x, 4)", 5.0),
        ("floor(-v[1]) + ceil(v[1]) + round(v[1])", 1.0), ("gamma(x + 2)", 24.0), ("atan2(x, x)", PI / 4.0),
        ("sin(x)^2 + cos(x)^2", 1.0), ("cosh(x) + sinh(x) - exp(x)", 0.0),
        ("(x > y) + (x <= y) + (x == 3) + (x != 3)", 2.0), ("y < 0 < x", 1.0), ("y < x < 2", 0.0),
        ("if(y > 0, sqrt(y), x)", 3.0), ("sum(i=1..3, if(i > 1, v[i-1], 100))", 104.5),
        ("sum(i=1..3, i*v[i])", 32.5), ("prod(i=1..3, v[i])", 16.0), ("max(i=1..2, v[i])", 4.0),
        ("sum(i=1..3, sum(j=i+1..3, v[i]*v[j]))", 38.0), ("sum(x=1..2, x) + x", 6.0), ("prod(i=1..0, x)", 1.0),
        ("n = 2; r = x + y; f(a, b) = a^n - b; f(x, r);", 8.0), ("i = 7; f(t) = t + i; sum(i=1..2, f(i))", 17.0),
        ("m = [[1, 2], [x, 4]]; m[2,1] * m[1][2]", 6.0), ("\u{feff}x # a note\r\n + y\r\n", 1.0),
    ];
    for (text, expected) in cases {
        assert!((value(text) - expected).abs() < 1e-12, "{text} gave {}", value(text));
    }
    for text in ["min(sqrt(y), 1)", "sqrt(y) < 1", "if(log(y), 1, 2)", "sqrt(y)^0", "0 * log(y)"] {
        assert!(value(text).is_nan(), "{text}");
    }
}

#[test]
fn a_mistake_is_pointed_at_with_its_remedy() {
    let cases = [
        ("1e-3x", 5, "write a product with `*`"),
        ("x + * y", 5, "found `*`"),
        ("2 * (x + y", 5, "never closed"),
        ("x + y)", 6, "closes nothing"),
        ("x +", 4, "found the end"),
        ("", 1, "found the end"),
        ("x + 0,5", 6, "with a point"),
        ("x + z", 5, "z=0..1"),
        ("sum(i=0..2, v[i])", 13, "`v[0]`; the variables run from `v[1]` to `v[3]`"),
        ("v[x]", 3, "cannot depend on a variable"),
        ("v[1.5]", 3, "whole number"),
        ("1 + sqr(x)", 5, "nearest is `sqrt`"),
        ("x(y + 1)", 1, "x*(..)"),
        ("sin(x, y)", 1, "takes 1"),
        ("|x|", 1, "abs(x)"),
        ("a = [1, 2]; a[3]", 13, "from 1 to 2"),
        ("x = 1; x", 1, "already"),
        ("f(t) = f(t); f(x)", 8, "defined before"),
        ("sum(i=1...3, v[i])", 8, "two dots"),
        ("x*20% - 3", 5, "20% as 0.2"),
        ("x⁻¹", 2, "x^-1"),
        ("1e999", 1, "above"),
    ];
    for (text, column, remedy) in cases {
        let message = compile(text).unwrap_err().to_string();
        assert!(message.contains(remedy) && message.ends_with(&format!("\n {:column$}^", "")), "{message}");
    }
    let message = compile("x +\n（y＋$").unwrap_err().to_string();
    assert!(message.contains("line 2, column 4") && message.ends_with("\n  （y＋$\n       ^"), "{message}");
}

#[test]
fn depth_and_size_are_limited_but_length_is_not() {
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "x" + &close.repeat(depth);
    assert_eq!(value(&nested("abs(0 + 1*", ")^1", limits::FORMULA_DEPTH)), 3.0);
    let calls: String = (1..5000).map(|i| format!("f{i}(t) = f{}(t);", i - 1)).collect();
    let deep = [("(", ")"), ("-", ""), ("x^", ""), ("[", "]"), ("v[", "]")];
    let deep = deep.map(|(open, close)| nested(open, close, 100_000));
    for text in deep.into_iter().chain([format!("f0(t) = t; {calls} f4999(x)")]) {
        assert!(compile(&text).unwrap_err().to_string().contains("nested"));
    }
    for text in ["sum(i=1..1e18, x)", "sum(i=-1e300..1e300, x)", "sum(i=1..1e4, sum(j=1..1e4, 1))"] {
        assert!(compile(text).unwrap_err().to_string().contains("shorten"));
    }
    let row: String = (1..=100_000).map(|i| format!("+{i}*x")).collect();
    assert_eq!(value(&row), 3.0 * 5_000_050_000.0);
}

#[test]
fn no_text_makes_the_compiler_panic() {
    let pieces =
        "x v [ ] ( ) , ; = .. . 1 0 e - ^ sum i f if < ² π ＋ \n # 1e18 sin".split(' ').collect::<Vec<_>>();
    let mut random = Seed::new(1).stream();
    let compiled = (0..30_000).filter(|_| {
        let length = random.random_range(1..9);
        let text: String = (0..length).map(|_| pieces[random.random_range(0..pieces.len())]).collect();
        let _ = Formula::compile("1", &Declarations::default().integer(&text));
        compile(&text).is_ok()
    });
    assert!(compiled.count() > 100);
}

#[test]
fn redoing_only_what_changed_gives_the_same_bits() {
    let text = "sum(i=1..39, (x[i+1] - x[i]^2)^2) + prod(i=1..40, cos(x[i])) + sqrt(x[7] + 0.9)";
    let formula = Formula::compile(text, &Declarations::default().real("x[1..40]=-1..1")).unwrap();
    let (mut objective, mut point, mut random) = (formula.objective(), [0.5f64; 40], Seed::new(1).stream());
    for _ in 0..5000 {
        for _ in 0..random.random_range(0..4) {
            point[random.random_range(0..40)] = random.random_range(-1.0..1.0);
        }
        let plain = point.windows(2).map(|pair| (pair[1] - pair[0] * pair[0]).powi(2)).sum::<f64>()
            + point.iter().map(|x| x.cos()).product::<f64>()
            + (point[6] + 0.9).sqrt();
        let (quick, full) = (objective.value(&point).unwrap(), formula.value(&point).unwrap());
        assert!((quick == full && (full - plain).abs() < 1e-12) || (quick.is_nan() && plain.is_nan()));
    }
}

#[test]
fn declarations_give_names_and_bounds() {
    let declared =
        Declarations::default().integer("k=0.5..3.9").real("a, m[0..1, 2]＝-pi..2*pi").real("c=-2");
    let formula = Formula::compile("m[0][2]", &declared).unwrap();
    assert_eq!(formula.names().iter().collect::<Vec<_>>(), ["a", "m[0,2]", "m[1,2]", "c", "k"]);
    let expected = [Variable::real(-PI, 2.0 * PI), Variable::real(-2.0, -2.0), Variable::integer(1.0, 3.0)];
    assert_eq!(formula.variables()[2..], expected);
    let refused = [
        ("x", "x=-5..5"),
        ("x=0-5", "x=-5..5"),
        ("x=0,5", "x=-5..5"),
        ("x=5..1", "swap"),
        ("x=0..inf", "finite"),
        ("x=0..1/0", "finite"),
        ("x=0.2..0.8", "no whole number"),
        ("x,x=0..1", "twice"),
        ("x[3..1]=0..1", "empty"),
        ("x[1..9999,1..9999]=0..1", "at most"),
    ];
    for (text, remedy) in refused {
        let message = Formula::compile("1", &Declarations::default().integer(text)).unwrap_err().to_string();
        assert!(message.contains(remedy), "{message}");
    }
}

//! CNF, WCNF, lists of products, and what SAT solvers print.

use boltzkit::polynomial::Polynomial;
use boltzkit::{Names, Values};
use boltzkit_io::{Model, ModelFormat, parse_model, read_bits};

use crate::{gzip, with_named_file};

fn parse(name: &str, words: &str, content: impl AsRef<[u8]>) -> Result<Polynomial, String> {
    let format = if words.is_empty() { ModelFormat::default() } else { words.parse().unwrap() };
    match parse_model(name, content.as_ref().to_vec(), &format).map_err(|error| error.to_string())? {
        Model::Polynomial(model) => Ok(model),
        other => Err(other.noun().into()),
    }
}

/// The variables, and the clauses in the form of 2022 with `|` between them.
fn spelt(model: &Polynomial) -> String {
    let clauses = model.clause_weights().iter().enumerate().map(|(index, weight)| {
        let weight = weight.soft().map_or("h".into(), |weight| weight.to_string());
        let sign = |is_on| if is_on { "" } else { "-" };
        model
            .clause(index)
            .fold(weight, |text, each| format!("{text} {}{}", sign(each.is_on()), each.variable() + 1))
    });
    format!("{}: {}", model.len(), Vec::from_iter(clauses).join("|"))
}

#[test]
fn a_formula_is_the_same_however_it_is_laid_out() {
    for (name, words, text) in [
        ("a.cnf", "", "c two clauses\np cnf 3 2\n1 -2 0\n2 3 0\n"),
        ("a", "", "\u{feff}p  cnf\t3 2\r\n\r\n 1 -2 0\r\nc between\r\n2 3 0\r\n\x1a"),
        ("a.txt", "", "p cnf 3 2\r1\r-2 0 2\r+3 0"),
        ("a.wcnf", "", "p cnf 3 2\n1 -2 0 c a remark\n2 3\n"),
        ("satlib.cnf", "", "p cnf 3 2\n1 -2 0\n2 3 0\n%\n0\n\n"),
        ("titled.cnf", "", "Two clauses\n\np cnf 3 2\n1 -2 0\n2 3 0\n"),
        ("A.CNF", "", "1 -2 0\n2 3 0\n"),
        ("a", "cnf", "1 -2 0\n2 3 0\n"),
        ("a", "", "p wcnf 3 2\n1 1 -2 0\n1.0 2 3 0\n"),
        ("a", "wcnf", "1 1 -2 0\n1 2 3 0\n"),
    ] {
        assert_eq!(parse(name, words, text).as_ref().map(spelt), Ok("3: 1 1 -2|1 2 3".into()), "{text:?}");
    }
}

#[test]
fn both_forms_of_wcnf_have_hard_clauses_and_weights_of_64_bits() {
    let old = "p wcnf 2 4 18446744073709551616\n18446744073709551615 1 0\n18446744073709551616 -1 -2 0\n0 2 0\n7 0\n";
    let new = "c{\nc}\n18446744073709551615 1 0\nh -1 -2 0\n0 2 0\n7 0\n";
    for model in [parse("a", "", old), parse("a", "", new), parse("a.wcnf.gz", "", gzip(new.as_bytes()))] {
        let model = model.unwrap();
        assert_eq!(spelt(&model), "2: 18446744073709551615 1|h -1 -2|0 2|7");
        let answer = model.evaluate(&[0, 0]).unwrap();
        assert_eq!(
            (model.broken_weight(&answer), model.broken_clauses(&answer)),
            ((1 << 64) + 6, vec![0, 2, 3])
        );
    }
}

#[test]
fn a_bad_file_is_refused_with_its_line_and_cause() {
    for (name, text, expected) in [
        ("a", "p cnf 3 3\n1 -2 0\n2 3 0\n", "line 3: the file ends after 2 clauses, but its header gives 3"),
        ("a", "p cnf 3 1\n1 -2 0\n2 3 0\n", "ends after 2 clauses, but its header gives 1"),
        ("a", "p cnf 2 1\n1 -3 0\n", "line 2: variable 3 is past the 2"),
        ("a", "p cnf 2 1\n1 x2 0\n", "line 2: `x2` is not a literal"),
        ("a", "p cnf 2\n1 0\n", "line 1: this is not a header"),
        ("a", "p cnf 99999999999 1\n1 0\n", "past the limit of 20000000"),
        ("a.cnf", "-9223372036854775808 0\n", "past the limit of 20000000"),
        ("a.cnf", "c nothing\n", "no clauses"),
        ("a.wcnf", "h 1 2 0\n3 1", "line 2: the last clause does not end in 0"),
        ("a.wcnf", "h 1 2 0\n-3 1 0", "line 2: `-3` is not a weight"),
        ("a.wcnf", "1.5 1 0", "`1.5` is not a weight"),
        ("a.wcnf", "18446744073709551616 1 0", "is not a weight"),
        ("a.hubo", "# vartype=SPIN\n", "no terms"),
        ("a.hubo", "0 1 2 1\n", "bits or spins"),
        ("a.hubo", "# vartype=SPIN\n0 1 2 nan\n", "line 2: `nan` is not a finite"),
        ("a.hubo", "# vartype=SPIN\n0 1 19000000 1\n", "skips too many"),
        ("slip.coo", "# vartype=SPIN\n0 1 1\n1 2 3 1\n2 3 1\n", "line 3: expected two indices and a value"),
    ] {
        let error = parse(name, "", text).unwrap_err();
        assert!(error.contains(expected), "{text:?} gave: {error}");
    }
}

#[test]
fn a_list_of_products_is_of_bits_or_of_spins() {
    let terms = "0 1 2 -1.5\n1 2\n0 1 2 3 4\n0 0 1 1\n";
    let spins = parse("a.txt", "", format!("# vartype=SPIN\n{terms}")).unwrap();
    assert_eq!(spins.evaluate(&[-1, 1, 1, 1]).unwrap().objective, 1.5 + 2.0 - 4.0 + 1.0);
    for (name, words) in [("a", "hubo,qubo"), ("a.hubo", "qubo")] {
        let bits = parse(name, words, format!("{terms}10\n")).unwrap();
        assert_eq!(bits.evaluate(&[1, 1, 1, 0]).unwrap().objective, -1.5 + 2.0 + 1.0 + 10.0);
    }
}

#[test]
fn an_assignment_is_read_as_solvers_print_it() {
    let read = |text: &str| {
        with_named_file("out", text, |path| read_bits(path, &Names::numbered(1, 3), Values::Binary))
    };
    for text in [
        "c a solver\ns SATISFIABLE\nv 1 -2\nv 3 0\n",
        "o 5\ns OPTIMUM FOUND\nv 3 1 -2\n",
        "s OPTIMUM FOUND\nv 101\n",
        "SAT\n1 -2 3 0\n",
        "1 -2 3",
        "sat\n1 -2 3\n",
        "[1, -2, 3]\n",
        "s SATISFIABLE\nv\t1 -2\n  v 3 0\n",
        "o 3\nv 000\no 1\nv 101\ns OPTIMUM FOUND\n",
        "v 011\nv 101\n",
        "o 3\nv -1 -2 -3\no 1\nv 1 -2\nv 3\n",
        "v -1 2 3 0\nv 1 -2 3 0\n",
        "1 0 1",
        "1 -1 1",
    ] {
        assert_eq!(read(text).unwrap(), [1, 0, 1], "{text:?}");
    }
    for text in ["c a solver\ns UNSATISFIABLE\n", "UNSAT\n", "s UNKNOWN\n"] {
        assert!(read(text).unwrap_err().to_string().contains("the solver found no assignment"), "{text:?}");
    }
    assert!(read("v 1 -2 0\n").unwrap_err().to_string().contains("`3` has no value"));
    assert!(read("v 1 -2 4 0\n").unwrap_err().to_string().contains("no variable `4`"));
}

//! Tables that could be read in a way that their writers did not mean.

use boltzkit_io::{DataOptions, parse_model, read_data};

use crate::data::{options, shown};
use crate::{assert_refused, names, read, with_named_file};

#[test]
fn items_and_places_are_not_taken_for_edges() {
    for table in
        ["Item,Weight,Value\ntent,5,10\nstove,4,7\nmap,1,3\nrope,2,2\n", "Depot,0,0\nB,3,1\nC,1,1\nD,4,2\n"]
    {
        assert_refused("a.csv", "", table, "may not be edges");
    }
    assert_eq!(read("a.csv", "", "from,to,weight\ntent,5,10\nstove,4,7\n").link_count(), 2);
}

#[test]
fn totals_are_not_a_variable_but_a_variable_may_be_called_sum() {
    let totalled = ",A,B,Total\nA,-1,3,2\nB,0,-2,-2\nTotal,-1,1,0\n";
    assert_refused("a.csv", "qubo", totalled, "hold totals");
    let distances = b",A,B,Summe\nA,0,3,3\nB,3,0,3\nSumme,3,3,6\n".to_vec();
    let refusal = parse_model("a.csv", distances, &"distances".parse().unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("hold totals"));
    assert_eq!(names(&read("a.csv", "qubo", ",A,B,sum\nA,-1,3,1\nB,0,-2,1\nsum,0,0,4\n")), ["A", "B", "sum"]);
}

#[test]
fn ticks_dashes_and_remarks_in_data_are_asked_about() {
    let data = |text, options: &DataOptions| {
        shown(with_named_file("a.csv", text, |path| read_data(&[path], options)))
    };
    for (text, cause) in [
        ("tea,milk\nx,\n,x\nx,x\n", "only ticks"),
        ("tea,milk\n1,0\n,1\n1,1\n", "line 3: column `tea` has only ticks"),
        ("tea,milk\nyes,no\n,yes\nyes,no\n", "only ticks"),
        ("tea,milk\nyes,no\n-,yes\nno,no\n", "line 3: the dash"),
    ] {
        let message = data(text, &DataOptions::default());
        assert!(message.contains(cause), "{message}");
    }
    let plain = DataOptions::default();
    assert_eq!(data("tea,milk\n1,0\n?,1\n1,\n", &plain), "tea,milk 1,0 ?,1 1,?");
    assert_eq!(data("pet,milk\ncat,1\ndog,0\ncat,\n", &plain), "pet,milk cat,1 dog,0 cat,?");
    let as_words = options(|options| options.categorical = vec!["tea".into()]);
    assert!(data("tea,milk\nyes,no\n-,yes\nno,no\n", &as_words).ends_with("no,no"));
}

#[test]
fn a_variable_that_is_declared_under_another_spelling_is_named() {
    for declared in ["a, b", "A b"] {
        let text = format!("Maximize\n a + b\nSubject To\n a + b <= 1\nBinaries\n {declared}\nEnd\n");
        let refusal = parse_model("a.lp", text.into_bytes(), &Default::default()).unwrap_err();
        assert!(refusal.to_string().contains("is another variable"), "{refusal}");
    }
}

#[test]
fn the_dialect_of_lp_solve_is_refused_by_name() {
    crate::assert_refused(
        "a.lp",
        "",
        "/* crates */\nmax: 3x + 2y;\nc1: x + y <= 4;\nint x;\n",
        "lp_solve's own LP dialect",
    );
}

//! CNF and WCNF files through the command.

use serde_json::{Value, json};

use crate::{Folder, assert_has};

#[test]
fn broken_clauses_are_reported_by_number() {
    let folder = Folder::with_examples();
    let found = folder.json("solve examples/party.wcnf -o party.csv");
    assert_eq!((&found["solution"], &found["status"]), (&json!([0, 1, 1, 1, 1]), &json!("optimal")));
    assert_eq!((&found["objective"], &found["broken"]), (&json!(6.0), &json!([4, 9])));
    assert_has(&folder.text("evaluate examples/party.wcnf party.csv"), "2 soft clauses: 4 9");
    folder.refuses("solve examples/party.wcnf --maximize", "does not apply");

    folder.write("all", "v 11111\n");
    let output = folder.command("evaluate examples/party.wcnf all --json").assert().code(3);
    let scored: Value = serde_json::from_slice(&output.get_output().stdout).unwrap();
    assert_eq!((&scored["broken"], &scored["broken_hard"]), (&json!([1, 8, 9]), &json!([1])));
    assert_eq!(folder.json("solve examples/party.wcnf --start all")["objective"], 6.0);
}

#[test]
fn a_weight_that_no_double_holds_is_given_in_full() {
    let folder = Folder::new();
    folder.write("wide.wcnf", "9223372036854775807 1 0\n9223372036854775806 -1 0\n3 0\n");
    assert_eq!(folder.json("solve wide.wcnf")["broken_weight"], 9_223_372_036_854_775_809u64);
    assert_has(&folder.text("solve wide.wcnf"), "9223372036854775809");
}

#[test]
fn hard_clauses_that_cannot_be_kept_are_named() {
    let folder = Folder::new();
    folder.write("torn.wcnf", "h 1 0\nh -1 0\n");
    let output = folder.command("solve torn.wcnf").assert().code(3);
    let summary = String::from_utf8_lossy(&output.get_output().stdout).into_owned();
    assert_has(&summary, "no, 1 of 2 hard clauses broken");
    assert_has(&summary, "proved infeasible");
}

#[test]
fn every_format_that_convert_writes_scores_all_states_alike() {
    let folder = Folder::with_examples();
    folder.write("plain.cnf", "p cnf 4 5\n1 2 -3 0\n-1 0\n-2 1 0\n3 0\n2 -2 0\n");
    folder
        .write("spins.hubo", "# vartype=SPIN\n# boltzkit: sense=max\n0 1 2 -1.5\n1 2\n1 2 3 4\n0 0 3 1\n7\n");
    folder.write("bits.hubo", "# vartype=BINARY\n0 1 2 3\n1 -2\n0 -1\n2 -4\n3 0\n");
    let ranking = |file: &str| {
        let top = folder.json(&format!("solve {file} --top 32"))["top"].take();
        Vec::from_iter(
            top.as_array().unwrap().iter().map(|each| (each["objective"].clone(), each["solution"].clone())),
        )
    };
    for (file, own) in [
        ("examples/party.wcnf", "wcnf"),
        ("plain.cnf", "cnf"),
        ("plain.cnf", "wcnf"),
        ("spins.hubo", "hubo"),
        ("bits.hubo", "hubo"),
    ] {
        let expected = ranking(file);
        folder.text(&format!("convert {file} -o copy.{own}"));
        assert_eq!(ranking(&format!("copy.{own}")), expected, "{file} as {own}");
        for (ending, option) in [("lp", ""), ("mps", "--linear")] {
            folder.text(&format!("convert {file} -o rows.{ending} {option}"));
            assert_eq!(
                folder.json(&format!("solve rows.{ending}"))["objective"],
                expected[0].0,
                "{file} as {ending}"
            );
        }
        folder.text(&format!("convert {file} -o bits.qubo"));
        folder.text("solve bits.qubo -o bits.csv");
        folder.text(&format!("convert {file} --decode bits.csv -o state.csv"));
        assert_eq!(
            folder.json(&format!("evaluate {file} state.csv"))["objective"],
            expected[0].0,
            "{file} as a QUBO"
        );
    }
    folder.refuses("convert examples/party.wcnf -o party.cnf", "weights that differ");
    folder.refuses("convert bits.hubo -o bits.wcnf", "cannot hold products");
    folder.refuses("convert plain.cnf -o plain.hubo", "cannot hold clauses");
}

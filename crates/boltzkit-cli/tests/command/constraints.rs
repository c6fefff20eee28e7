//! Constrained models in `solve` and `evaluate`, and `minimize --subject-to`.

use serde_json::{Value, json};

use crate::{Folder, assert_has};

const PAIR: &str = "Maximize\n x + 2 y + 3 n\nSubject To\n room: 0.5 x + 0.4 y + n <= 2.6\n <b>: x + y >= 1\nBinary\n x y\nGeneral\n n\nEnd\n";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("pair.lp", &PAIR.replace("<b>", "a&b"));
    folder.write("never.lp", &PAIR.replace("<b>: x + y >= 1", "both: x + y >= 3"));
    folder
}

/// The standard output and error of a command that must exit with 3.
fn infeasible(folder: &Folder, arguments: &str) -> [String; 2] {
    let output = folder.command(arguments).assert().code(3).get_output().clone();
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn the_answer_has_the_users_names_and_sign_and_reads_back() {
    let folder = folder();
    let found = folder.json("solve pair.lp -o best.csv --report page.html");
    assert_eq!(
        (&found["objective"], &found["sense"], &found["feasible"]),
        (&json!(8.0), &json!("max"), &json!(true))
    );
    assert_eq!((&found["variables"], &found["solution"]), (&json!(["x", "y", "n"]), &json!([0, 1, 2])));
    assert_eq!(
        found["constraints"][1],
        json!({"name": "a&b", "value": 1.0, "low": 1.0, "high": null, "slack": 0.0, "holds": true})
    );
    assert_has(&folder.read("page.html"), "<td>a&amp;b</td><td>1</td><td>at least 1</td><td>0</td>");
    assert_eq!(folder.json("evaluate pair.lp best.csv")["objective"], 8.0);
    assert_eq!(folder.json("solve pair.lp --clamp n=1 --start best.csv")["objective"], 6.0);
    assert_eq!(folder.json("solve pair.lp --minimize")["objective"], 1.0);
}

#[test]
fn broken_rows_are_named_and_the_exit_code_is_3() {
    let folder = folder();
    let [summary, remark] = infeasible(&folder, "solve never.lp");
    assert_has(&summary, "both: is 2, and must be at least 3");
    assert_has(&remark, "no point is feasible; the nearest breaks both");
    let [record, remark] = infeasible(&folder, "solve never.lp --reads 2 --sweeps 50 --json");
    let record: Value = serde_json::from_str(&record).unwrap();
    assert_eq!((&record["feasible"], &record["reads"][1]["feasible"]), (&json!(false), &json!(false)));
    assert_has(&remark, "no feasible point was found");
    folder.write("ones.csv", "x,1\ny,1\nn,2\n");
    assert_has(&infeasible(&folder, "evaluate pair.lp ones.csv")[0], "room: is 2.9, and must be at most 2.6");
}

#[test]
fn refuses_what_does_not_apply() {
    let folder = folder();
    folder.write("half.csv", "x,0.5\ny,1\nn,2\n");
    folder.refuses("evaluate pair.lp half.csv", "`x` cannot be 0.5");
    folder.refuses("solve pair.lp --method anneal", "does not apply to a constrained model");
    folder.refuses("solve pair.lp --clamp x=2", "from 0 to 1");
    folder.refuses("sample pair.lp", "holds a constrained model");
}

#[test]
fn the_examples_reach_their_optima() {
    let folder = Folder::new();
    for (name, optimum) in
        [("knapsack", 485.0), ("colouring", 3.0), ("queens", 0.0), ("roster", 44.0), ("portfolio", 23314.0)]
    {
        let example = format!("{}/../../examples/{name}.lp", env!("CARGO_MANIFEST_DIR"));
        std::fs::copy(example, folder.path("example.lp")).unwrap();
        let found = folder.json(&format!("solve example.lp --seed 1 --target {optimum}"));
        assert_eq!(found["objective"], optimum, "{name}");
    }
}

#[test]
fn a_formula_keeps_its_constraints() {
    let folder = Folder::new();
    let found = folder.json("minimize x*x+y*y --var x=-5..5 --var y=-5..5 --subject-to -x-y<=-1 --seed 1");
    assert!((found["objective"].as_f64().unwrap() - 0.5).abs() < 1e-9 && found["feasible"] == true);
    let [summary, _] = infeasible(&folder, "minimize x --var x=0..1 --subject-to x>=2");
    assert_has(&summary, "x>=2: is 1, and must be at least 2");
}

#[test]
fn an_infeasible_model_is_never_called_optimal() {
    let folder = folder();
    folder.write("none.lp", "Minimize\n x\nSubject To\n c: x >= 2\nBinary\n x\nEnd\n");
    for command in ["solve none.lp", "minimize x --int x=0..5 --subject-to x>=9"] {
        let printed = |options: &str| {
            let outcome = folder.command(&format!("{command} {options}")).assert().code(3);
            String::from_utf8_lossy(&outcome.get_output().stdout).into_owned()
        };
        for text in [printed("--report none.html"), folder.read("none.html")] {
            assert!(text.contains("proved infeasible") && !text.contains("optimal"), "{text}");
        }
        crate::assert_has(&printed("--json"), r#""status":"infeasible""#);
    }
}

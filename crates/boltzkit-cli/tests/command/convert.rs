//! Constrained models in `convert`: as LP and MPS, and as a QUBO and back.

use serde_json::json;

use crate::{Folder, assert_has};

const PACK: &str = "Maximize\n x[1] + 2 y + 3 n + [ 4 y * n ] / 2 + 1\nSubject To\n \
    room: 1 <= 0.5 x[1] + 0.4 y + n <= 2.6\nBounds\n -1 <= n <= 5\nBinary\n x[1] y\nGeneral\n n\nEnd\n";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("pack.lp", PACK);
    folder
}

#[test]
fn lp_and_mps_files_keep_the_optimum() {
    let folder = folder();
    for (arguments, other) in [("", "a.mps"), ("", "b.lp.gz"), ("--linear", "c.lp"), ("--to mps", "d.txt")] {
        assert_has(&folder.text(&format!("convert pack.lp -o {other} {arguments}")), "Quadratic objective");
        let found = folder.json(&format!("solve {other} --seed 1"));
        assert_eq!(found["objective"], 13.0, "{other}");
        assert_eq!(found["solution"].as_array().unwrap()[..3], [0, 1, 2], "{other}");
    }
    assert!(!folder.read("c.lp").contains('*'));
    assert_has(&folder.text("convert pack.lp -o - --minimize"), "Minimize");
    folder.text("convert triangle -o cut.lp");
    assert_eq!(folder.json("solve cut.lp")["objective"], 6.0);
}

#[test]
fn a_solution_of_the_qubo_is_decoded_whatever_the_format_called_its_bits() {
    let folder = folder();
    for (qubo, bits) in
        [("a.qubo", "a.csv"), ("b.toml", "b.json"), ("c.sparse", "c.json"), ("d.coo", "d.csv")]
    {
        folder.text(&format!("convert pack.lp -o {qubo}"));
        folder.text(&format!("solve {qubo} -o {bits}"));
        assert_has(&folder.text(&format!("convert pack.lp --decode {bits} -o best.json")), "13");
        let best: serde_json::Value = serde_json::from_str(&folder.read("best.json")).unwrap();
        assert_eq!((&best["solution"], &best["feasible"]), (&json!([0, 1, 2]), &json!(true)));
    }
    folder.write("zeros.txt", &"0 ".repeat(10));
    folder.command("convert pack.lp --decode zeros.txt -o zeros.csv").assert().code(3);
}

#[test]
fn what_cannot_be_written_is_refused() {
    let folder = folder();
    folder.write("real.lp", "Minimize\n x\nSubject To\n x >= 0.5\nEnd\n");
    folder.write("short.txt", "0 1 0");
    folder.refuses("convert real.lp -o real.qubo", "only LP and MPS files hold real variables");
    folder.refuses("convert pack.lp -o pack.qubo --linear", "only LP and MPS files can be made linear");
    folder.refuses("convert pack.lp -o pack.txt --to tsplib", "is not written in that format");
    folder.refuses("convert pack.lp -o pack.doc", ".lp or .mps");
    folder.refuses("convert triangle --decode short.txt -o a.csv", "--decode needs the model");
    folder.refuses("convert pack.lp --decode short.txt -o a.csv", "there are 3 values");
}

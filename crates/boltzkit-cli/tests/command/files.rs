//! The files that the commands write, read back by the commands.

use serde_json::Value;

use crate::{Folder, assert_has, checked_cut};

#[test]
fn the_saved_json_is_the_printed_json() {
    let folder = Folder::new();
    assert_eq!(folder.text("solve triangle --json -o best.json"), folder.read("best.json"));
}

#[test]
fn a_saved_result_is_scored_alike_and_can_be_carried_on_in_place() {
    let folder = Folder::new();
    for file in ["best.json", "best.csv"] {
        let cut = checked_cut(&folder.json(&format!("solve large --sweeps 300 --seed 1 -o {file}")));
        assert_eq!(checked_cut(&folder.json(&format!("evaluate large {file}"))), cut);
        let carried = folder.json(&format!("solve large --sweeps 1 --seed 2 --start {file} -o {file}"));
        assert!(checked_cut(&carried) >= cut);
    }
}

#[test]
fn a_table_has_a_column_for_each_read_and_stands_for_its_best() {
    let folder = Folder::new();
    let result = folder.json("solve large --reads 9 --sweeps 3 --seed 1 -o reads.csv");
    assert!(folder.read("reads.csv").lines().all(|line| line.split(',').count() == 1 + 9));
    assert_eq!(folder.json("evaluate large reads.csv")["objective"], result["objective"]);
}

#[test]
fn the_trace_follows_the_cooling() {
    let folder = Folder::new();
    folder.text("solve large --method anneal --sweeps 5000 --hot 3 --cold 0.5 --seed 1 --trace trace.csv");
    let mut table = csv::Reader::from_path(folder.path("trace.csv")).unwrap();
    let points: Vec<std::collections::HashMap<String, f64>> =
        table.deserialize().map(Result::unwrap).collect();
    let (first, last) = (&points[0], &points[points.len() - 1]);
    assert!(first["temperature"] > 2.0 && last["temperature"] == 0.5, "{first:?} {last:?}");
    assert!(first["acceptance"] > last["acceptance"] && first["current"] < last["best"]);
}

#[test]
fn evaluate_scores_a_plain_list_of_values() {
    let folder = Folder::new();
    folder.write("mine.txt", "1 1 1\n");
    assert_has(&folder.text("evaluate small.qubo mine.txt"), "objective  -2\n");
    let outcome = folder.command("evaluate triangle - --json").write_stdin("1 0 0").assert().success();
    assert_eq!(serde_json::from_slice::<Value>(&outcome.get_output().stdout).unwrap()["objective"], 5.0);
}

#[test]
fn a_converted_model_has_the_same_optimum() {
    let folder = Folder::new();
    folder.text("convert small.qubo -o small.toml");
    assert_eq!(folder.json("solve small.toml")["objective"], -5.0);
    folder.text("convert small.toml -o plain.txt --to qbsolv");
    assert_has(&folder.read("plain.txt"), "p qubo");
    assert_eq!(folder.json("solve plain.txt")["objective"], -5.0);
}

#[test]
fn every_example_is_solved_with_no_options() {
    let folder = Folder::new();
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/");
    for name in ["three-units.toml", "friends.csv", "petersen", "ring20.qubo"] {
        std::fs::copy(format!("{examples}{name}"), folder.path(name)).unwrap();
        assert_eq!(folder.json(&format!("solve {name}"))["stop"], "proved", "{name}");
    }
    assert_eq!(folder.json("solve petersen")["objective"], 12.0);
}

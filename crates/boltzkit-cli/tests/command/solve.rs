//! What `solve` answers, and how it says so.

use serde_json::{Value, json};

use crate::{Folder, TRIANGLE, assert_has, checked_cut};

#[test]
fn the_summary_says_how_the_file_was_read_and_what_was_found() {
    let folder = Folder::new();
    let summary = folder.text("solve triangle --seed 7");
    for line in
        ["Max-Cut, 3 nodes, 3 edges, maximising\n", "objective  6\n", "proved optimal", "seed       7\n"]
    {
        assert_has(&summary, line);
    }
    assert_has(&folder.text("solve small.qubo"), "solution   1 0 1\n");
    assert_has(&folder.text("solve named.csv --clamp Ada=1"), "Ada=1 Bo=0 Cy=1\n");
    assert_has(&folder.text("solve large --sweeps 10"), "200 values");
}

#[test]
fn json_keeps_the_users_sign_and_numbering() {
    let folder = Folder::new();
    let qubo = folder.json("solve small.qubo --seed 3");
    let expected = json!({
        "objective": -5.0, "sense": "min", "variables": ["0", "1", "2"], "solution": [1, 0, 1],
        "feasible": true, "stop": "proved", "seed": 3,
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&qubo[field], value, "{field}");
    }
    assert!(qubo["seconds"].is_f64() && qubo["updates"].is_u64() && qubo.get("reads").is_none());
    let cut = folder.json("solve triangle");
    assert_eq!((&cut["sense"], &cut["variables"]), (&json!("max"), &json!(["1", "2", "3"])));
}

#[test]
fn the_sense_can_be_turned() {
    let folder = Folder::new();
    assert_eq!(folder.json("solve triangle --minimize")["objective"], 0.0);
    assert_eq!(folder.json("solve small.qubo --maximize")["solution"], json!([0, 0, 0]));
}

#[test]
fn clamps_hold_by_the_files_own_names() {
    let answer = Folder::new().json("solve triangle --clamp 1=1 --clamp 3=1");
    assert_eq!((&answer["objective"], &answer["solution"]), (&json!(3.0), &json!([1, 0, 1])));
}

#[test]
fn a_model_can_come_from_standard_input() {
    let outcome = Folder::new().command("solve -").write_stdin(TRIANGLE).assert().success();
    assert_has(&String::from_utf8_lossy(&outcome.get_output().stdout), "objective  6\n");
}

#[test]
fn no_bar_is_drawn_off_a_terminal() {
    Folder::new().command("solve large --method anneal --time 0.3").assert().success().stderr("");
}

#[test]
fn each_read_is_scored_truly_and_the_best_is_reported() {
    let folder = Folder::new();
    let result = folder.json("solve large --reads 5 --sweeps 20 --seed 1");
    let reads = result["reads"].as_array().unwrap();
    assert_eq!(reads.len(), 5);
    assert_eq!(reads.iter().map(checked_cut).reduce(f64::max), Some(checked_cut(&result)));
    assert_ne!(reads[0]["solution"], reads[1]["solution"]);
    assert_has(&folder.text("solve large --reads 5 --sweeps 20 --seed 1"), "reads      5: best");
}

#[test]
fn the_top_answers_come_best_first() {
    let folder = Folder::new();
    let result = folder.json("solve small.qubo --top 3");
    let objectives: Vec<&Value> =
        result["top"].as_array().unwrap().iter().map(|top| &top["objective"]).collect();
    assert_eq!(objectives, [-5.0, -4.0, -3.0]);
    assert_has(&folder.text("solve small.qubo --top 3"), "top 2      -4   0 0 1\n");
}

#[test]
fn a_seed_gives_one_answer_on_any_number_of_threads() {
    let folder = Folder::new();
    let solve = |threads| folder.json(&format!("solve large --sweeps 100 --seed 5 --threads {threads}"));
    assert_eq!(solve(1)["solution"], solve(3)["solution"]);
}

#[test]
fn a_target_may_be_negative_in_any_notation() {
    let folder = Folder::new();
    for target in ["-5", "-.5", "-1e-3"] {
        assert_eq!(folder.json(&format!("solve large --target {target}"))["stop"], "target");
    }
}

#[test]
fn a_machine_is_shown_unit_by_unit() {
    let folder = Folder::new();
    folder.write("start", "1 1 1");
    let command = "solve small.qubo --method hopfield --start start --steps 2";
    assert_has(&folder.text(command), "  1         1  0          -3      0         -5  1  0  1");
    assert_eq!(folder.json(command)["steps"][1]["values"], serde_json::json!([1.0, 0.0, 1.0]));
    assert_eq!(folder.json("solve small.qubo --method gaussian --dt 0.5")["gaussian"]["dt"], 0.5);
}

#[test]
fn the_solution_is_the_first_of_top_answers_that_tie() {
    let folder = Folder::with_examples();
    folder.write("ties.cnf", "p cnf 30 2\n1 2 0\n-3 30 0\n");
    for file in ["large", "triangle", "examples/queens.lp", "ties.cnf"] {
        for seed in 1..4 {
            let found = folder.json(&format!("solve {file} --top 2 --sweeps 200 --seed {seed}"));
            assert_eq!(found["top"][0]["solution"], found["solution"], "{file}");
        }
    }
}

//! Tours and assignments through `solve` and `evaluate`.

use serde_json::json;

use crate::{Folder, assert_has};

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("line.csv", "name,x,y\nB,1,0\nD,7,0\nA,0,0\nC,3,0\n");
    folder.write("capitals.csv", include_str!("../../../../examples/capitals.csv"));
    folder.write("workshop.dat", include_str!("../../../../examples/workshop.dat"));
    folder
}

#[test]
fn a_route_keeps_its_ends_and_is_given_by_name() {
    let folder = folder();
    for (options, length, names) in [
        ("--open", 7.0, json!(["D", "C", "B", "A"])),
        ("--open --first B", 8.0, json!(["B", "A", "C", "D"])),
        ("--first A --last B", 13.0, json!(null)),
    ] {
        let result = folder.json(&format!("solve line.csv {options}"));
        assert_eq!(
            (&result["objective"], &result["stop"], &result["open"]),
            (&json!(length), &json!("proved"), &json!(true))
        );
        assert!(names.is_null() || result["solution"] == names, "{result}");
    }
    let summary = folder.text("solve line.csv --first C");
    assert_has(&summary, "Tour, 4 cities, straight lines, round trip from C, minimising\nobjective  14\n");
    assert_has(&summary, "solution   C, ");
}

#[test]
fn each_saved_result_is_scored_alike_and_accepted_as_a_start() {
    let folder = folder();
    for (model, ending) in
        [("capitals.csv", "tour"), ("capitals.csv --open --first Lisbon", "tour"), ("workshop.dat", "sln")]
    {
        for ending in ["json", "csv", ending] {
            let solved = folder
                .json(&format!("solve {model} --sweeps 3 --reads 2 -o best.{ending} --trace trace.csv"));
            assert_eq!(solved["reads"].as_array().unwrap().len(), 2);
            assert!(folder.read("trace.csv").lines().count() > 1);
            for command in [
                format!("evaluate {model} best.{ending}"),
                format!("solve {model} --sweeps 0 --start best.{ending}"),
            ] {
                let again = folder.json(&command);
                assert_eq!(
                    (&again["objective"], &again["solution"]),
                    (&solved["objective"], &solved["solution"])
                );
            }
        }
    }
}

#[test]
fn standard_input_is_recognised_and_an_assignment_counts_from_one() {
    let output = folder().command("solve - --json").write_stdin("2\n0 1\n0 0\n0 5\n3 0\n").assert().success();
    let result: serde_json::Value = serde_json::from_slice(&output.get_output().stdout).unwrap();
    assert_eq!((&result["objective"], &result["solution"]), (&json!(3.0), &json!([2, 1])));
}

#[test]
fn an_option_for_another_kind_of_file_is_refused_by_name() {
    let folder = folder();
    for (arguments, cause) in [
        ("solve line.csv --top 2", "--top does not apply to a tour"),
        ("solve line.csv --clamp A=1", "--clamp does not apply to a tour"),
        ("solve line.csv --method anneal", "--method does not apply to a tour"),
        ("solve line.csv --a0 1", "--a0 does not apply to a tour"),
        ("solve workshop.dat --maximize", "--maximize does not apply to an assignment"),
        ("solve workshop.dat --first 1", "--first does not apply to an assignment"),
        ("solve triangle --open", "--open does not apply to a network"),
        ("solve triangle -o best.tour", ".json or .csv"),
        ("solve capitals.csv --first Lisboa", "`Lisbon`"),
        ("solve line.csv --first A --last A", "--last is also the first"),
        ("convert line.csv -o line.toml", "those are only read"),
    ] {
        folder.refuses(arguments, cause);
    }
}

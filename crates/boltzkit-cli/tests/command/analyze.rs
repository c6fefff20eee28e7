//! `boltzkit analyze`.

use serde_json::{Value, json};

use crate::{Folder, assert_has, graph_file};

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("three.toml", include_str!("../../../../examples/three-units.toml"));
    folder
}

/// The text with each run of spaces as one.
fn squeezed(text: &str) -> String {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

fn length(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn the_tables_of_the_example_file_have_its_published_values() {
    let folder = folder();
    let text = squeezed(&folder.text("analyze three.toml --temperature 1,0.5,0"));
    for line in [
        "S7 111 -0.6 0.3 0.7 -0.6 .1421",
        "S3 0 .1181 .1583 .5321 0 0 0 .1915\n",
        "S3 0 .0772 .1501 .5576 0 0 0 .2152\n",
        "S3 0 0 0 .6667 0 0 0 .3333\n",
        ".0783 .0584 .0955 .1062 .1910 .0707 .2576 .1423\n",
        "second eigenvalue 0.7257\n",
        "equilibrium at step 13\n",
    ] {
        assert_has(&text, line);
    }
    let cooled = folder.text("analyze three.toml --start equilibrium --cold 0.01 --decrement 0.005");
    assert_has(&squeezed(&cooled), "199 0.01 -1.1999 .9996");
}

#[test]
fn json_has_one_whole_object_for_each_temperature() {
    let folder = folder();
    let one = folder.json("analyze three.toml --steps 5 -o saved.json");
    assert_eq!(
        ["energies", "stationary", "transition", "evolution"].map(|key| length(&one[key])),
        [8, 8, 8, 6]
    );
    assert_eq!(serde_json::from_str::<Value>(&folder.read("saved.json")).unwrap(), one);
    let several = folder.json("analyze three.toml --steps 5 -T 1 -T 0");
    let [warm, frozen] = [0, 1].map(|index| &several["temperatures"][index]);
    for key in ["energies", "stationary", "log_z", "transition", "evolution", "marginals"] {
        assert_eq!(warm[key], one[key]);
    }
    assert_eq!(frozen.get("log_z"), Some(&Value::Null));
    assert_eq!(frozen["stationary"], json!([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0]));
}

#[test]
fn a_clamped_cut_keeps_its_names_and_its_sign() {
    let result = folder().json("analyze named.csv --clamp Bo=1 --start 0,1,1 --steps 0");
    assert_eq!((&result["variables"], &result["clamped"]), (&json!(["Ada", "Cy"]), &json!([["Bo", 1]])));
    assert_eq!(result["objectives"], json!([5.0, 3.0, 4.0, 0.0]));
    assert_eq!(result["energies"], json!([-5.0, -3.0, -4.0, 0.0]));
    assert_eq!(result["evolution"], json!([[0.0, 1.0, 0.0, 0.0]]));
}

#[test]
fn a_start_may_come_from_a_file() {
    let folder = folder();
    folder.text("solve three.toml -o best.json");
    folder.write("column.csv", "Start, as measured\n\nprobability\n0\n0\n0\n0\n0\n0\n1\n0\n");
    folder.write("row.csv", "0;0;0;0;0;0;1,0;0\n");
    folder.write("down.csv", "state,p\nS6,1\nS2,0\n");
    folder.write("across.csv", "S6,S0\n1,0\n");
    folder.write("short.csv", "0.5\n0.5\n");
    folder.refuses("analyze three.toml --distribution short.csv", "--distribution has 2 probabilities");
    let tables = ["column", "row", "down", "across"].map(|name| format!("--distribution {name}.csv"));
    for start in tables.iter().map(String::as_str).chain(["--start best.json"]) {
        let result = folder.json(&format!("analyze three.toml --steps 0 {start}"));
        assert_eq!(result["evolution"], json!([[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0]]));
    }
}

#[test]
fn each_table_is_a_whole_rectangle_of_csv() {
    let folder = folder();
    let heights = [
        ("states", 16),
        ("transition", 16),
        ("evolution --steps 4", 10),
        ("cooling --schedule 2,1,0", 4),
        ("minima", 1),
        ("lowest", 8),
        ("moments", 6),
        ("summary", 2),
    ];
    for (table, height) in heights {
        let text = folder.text(&format!("analyze three.toml -T 1,0 --table {table}"));
        assert_eq!(csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).count(), height);
    }
    assert_has(&folder.text("analyze small.qubo --only minima -o m.csv"), "m.csv, with --table minima");
    assert_has(&folder.read("m.csv"), "state,0,1,2,energy,global,basin,reached\nS5,1,0,1,-5.0,true,");
    folder.write("formula.toml", "names = ['=1+1']\nlinks = []\n");
    assert_has(&folder.text("analyze formula.toml --table moments"), "1.0,'=1+1,0.5,0.5,0.5\n");
}

#[test]
fn a_larger_network_stays_readable_and_says_what_is_missing() {
    let folder = folder();
    folder.write("middle", &graph_file(17));
    let text = folder.text("analyze middle --steps 60");
    assert!(text.lines().count() < 110 && text.lines().all(|line| line.len() <= 110), "{text}");
    assert_has(&text, "left out   firing, transition: past the limit of size; `boltzkit sample`");
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let folder = folder();
    folder.write("lopsided.toml", "weights = [[0, 0.1], [0.2, 0]]");
    folder.write("loop.toml", "weights = [[0, 0.1], [0.1, 0.5]]");
    for (arguments, cause) in [
        ("lopsided.toml", "row 2, column 1 is 0.2, but row 1, column 2 is 0.1"),
        ("loop.toml", "row 2, column 2 is 0.5"),
        ("large", "`sample`"),
        ("three.toml --temperature -1", "--temperature must be"),
        ("three.toml --temperature nan", "--temperature must be"),
        ("three.toml --steps 99999999", "--steps must be"),
        ("three.toml --start S8", "S0 to S7"),
        ("three.toml --start 0110", "4 values for 3 free units"),
        ("three.toml --start 0.5,0.5", "2 probabilities for 8 states"),
        ("three.toml --start .5,.5,.5,0,0,0,0,0", "sum to 1.5"),
        ("three.toml --start unifrom", "give uniform"),
        ("three.toml --start lost.json", "cannot read lost.json"),
        ("three.toml --start 011 --clamp 1=1", "disagrees with the clamp of `1`"),
        ("three.toml --start equilibrium -T 0", "depends on the start"),
        ("three.toml --cold 2", "above the first temperature"),
        ("three.toml --decrement 1e-300", "cool faster"),
        ("three.toml --decrement 0.1 --steps 5", "leave out --steps"),
        ("three.toml --table cooling", "needs a schedule"),
        ("three.toml -o result.txt", ".json or .csv"),
    ] {
        folder.refuses(&format!("analyze {arguments}"), cause);
    }
}

#[test]
fn wide_characters_keep_the_columns_straight() {
    let folder = Folder::new();
    folder.write("wide.toml", "names = ['温度', 'b']\nlinks = []\n");
    let table = "  unit  P(on)   温度      b\n  温度  .5000  .5000  .2500\n  b     .5000  .2500  .5000\n";
    assert_has(&folder.text("analyze wide.toml --only moments"), table);
}

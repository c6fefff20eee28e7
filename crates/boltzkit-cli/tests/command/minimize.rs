//! `boltzkit minimize`.

use serde_json::json;

use crate::{Folder, assert_has};

const BOWL: &str = "minimize (x-1.5)^2+(y[1,2]+2)^2+(k-3.2)^2 --var x,y[1,2]=-5..5 --int k=1..9";

#[test]
fn gives_the_point_by_name_with_whole_integers() {
    let result = Folder::new().json(&format!("{BOWL} --evaluations 2000 --seed 4"));
    assert_eq!(
        (&result["variables"], &result["solution"]),
        (&json!(["x", "y[1,2]", "k"]), &json!([1.5, -2.0, 3]))
    );
    assert_eq!(json!([result["sense"], result["stop"], result["seed"]]), json!(["min", "evaluations", 4]));
    assert!(result["evaluations"].as_u64().unwrap() <= 2000 && result["feasible"] == true);
    assert_has(&Folder::new().text(BOWL), "x=1.5 y[1,2]=-2 k=3");
}

#[test]
fn a_formula_may_begin_with_a_minus_or_come_from_a_file() {
    let folder = Folder::new();
    for arguments in ["-x^2 --var x=1..3", "--var x=1..3 -x^2", "--var x=1..3 -（x＊x）"] {
        assert_eq!(folder.json(&format!("minimize {arguments}"))["objective"], -9.0);
        assert_eq!(folder.json(&format!("minimize {arguments} --maximize"))["objective"], -1.0);
    }
    folder.write("bowl.txt", "# A bowl\r\nc = 2;\r\n(x - c)^2\r\n");
    assert_eq!(folder.json("minimize --file bowl.txt --var x=0..5")["solution"], json!([2.0]));
    let piped = folder.command("minimize - --var x=0..5").write_stdin("x + 4").assert().success();
    assert_has(&String::from_utf8_lossy(&piped.get_output().stdout), "objective  4\n");
}

#[test]
fn any_result_or_typed_point_is_a_start() {
    let folder = Folder::new();
    let from = |start: &str| folder.json(&format!("{BOWL} --sweeps 0 --start {start}"))["solution"].clone();
    for file in ["best.json", "best.csv"] {
        let saved = folder.json(&format!("{BOWL} --evaluations 3 -o {file}"));
        assert_eq!(from(file), saved["solution"]);
    }
    folder.write("down.csv", "Name;Value\nK;4\nx;-0,5\ny[1, 2];2\n");
    folder.write("across.csv", "k\tx\ty[1,2]\n4\t-0.5\t2\n");
    folder.write("list.txt", "-0.5\n2\n4\n");
    for start in ["k=4,y[1,2]=2,x=-.5", "-0.5,2,4", "down.csv", "across.csv", "list.txt"] {
        assert_eq!(from(start), json!([-0.5, 2.0, 4]));
    }
}

#[test]
fn the_trace_follows_the_schedule_that_was_asked_for() {
    let folder = Folder::new();
    let result =
        folder.json(&format!("{BOWL} --step 0.5 --hot 8 --alpha 0.5 --rounds 3 --no-polish --trace t.csv"));
    assert_eq!(result["schedule"]["alpha"], 0.5);
    let trace = folder.read("t.csv");
    let mut temperatures: Vec<_> = trace.lines().map(|line| line.split(',').nth(2).unwrap()).collect();
    temperatures.dedup();
    assert_eq!(temperatures, ["temperature", "8.0", "4.0", "2.0"]);
}

#[test]
fn timed_searches_on_several_threads_stop_at_the_target() {
    let result = Folder::new().json(&format!("{BOWL} --time 100 --threads 3 --target 0.05"));
    assert!(result["stop"] == "target" && result["objective"].as_f64().unwrap() <= 0.05);
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let folder = Folder::new();
    folder.write("f.csv", "x");
    let cases = [
        ("2x", "  2x\n   ^"),
        ("x --var y", "--var"),
        ("x --evalutions 5", "--evaluations"),
        ("--maximze x", "--maximize"),
        ("x --evaluations 0", "--evaluations must be 1 or more"),
        ("x --evaluations -3", "--evaluations"),
        ("x --step 2", "--step must be at most 1"),
        ("x --start x=2", "from 0 to 1"),
        ("x --start z=0", "no variable `z`"),
        ("x --start none.json", "none.json"),
        ("x -o best.txt", ".json"),
        ("--file f.csv -o f.csv", "also an input"),
        ("sqrt(-1-x)", "NaN"),
    ];
    for (arguments, cause) in cases {
        folder.refuses(&format!("minimize {arguments} --var x=0..1"), cause);
    }
    folder.refuses("minimize x^2", "--var x=-5..5");
}

#[test]
fn the_trace_has_an_acceptance_only_for_a_walk() {
    let folder = Folder::new();
    let acceptances = |options| -> Vec<Option<f64>> {
        let trace =
            folder.text(&format!("minimize sin(9*x)+y^2 --var x,y=-2..2 --seed 1 --trace - {options}"));
        trace.lines().skip(1).map(|line| line.rsplit(',').next().unwrap().parse().ok()).collect()
    };
    assert_eq!(acceptances("--evaluations 2000 --minimize").last(), Some(&None));
    let walk = acceptances("--temperatures 0 --sweeps 20 --no-polish");
    assert!(!walk.is_empty() && walk.iter().all(|share| share.is_some_and(|share| share <= 1.0)), "{walk:?}");
}

const LINE: &str = "minimize sum((a*t+b-y)^2) --var a,b=-9..9 --evaluations 300 --seed 1 --data";

#[test]
fn a_table_is_fitted_however_it_was_saved() {
    let folder = Folder::new();
    for table in [
        "t,y\n0,1\n1,3.5\n2,5\n3,7.5\n",
        "\u{feff}Run 7\r\n\r\nname;t;y\r\nA;0;1\r\nB;1;3,5\r\nC;2;5\r\nD;3;7,5\r\nTotal;6;17\r\n",
        "id,t,y\na,0,1\nb,1,3.5\nc,2,5\nd,3,7.5\nAverage,1.5,4.25\nMax,3,7.5\n",
        "# t y\n0 1\n1 3.5\n2 5\n3 7.5\n",
        "t\ty\ns\tmV\n0\t1\n1\t3.5\n1.5\tNA\n2\t5\n3\t7.5\n4\t\n",
    ] {
        folder.write("line.csv", table);
        let result = folder.json(&format!("{LINE} line.csv"));
        let [a, b] = [0, 1].map(|at| result["solution"][at].as_f64().unwrap());
        assert!((a - 2.1).abs() < 1e-7 && (b - 1.1).abs() < 1e-7, "{table}: {a}, {b}");
    }
    assert_has(
        &folder.text(&format!("{LINE} line.csv --report fit.html")),
        "4 rows, without 2 with an empty cell",
    );
    assert_has(&folder.read("fit.html"), "The fit and the data");
    assert_has(&folder.text(&format!("{LINE} line.csv")), "line 2 is taken for units");
    folder.write("bare.txt", "1 2\n2 4\n");
    assert_eq!(
        folder.json("minimize sum((a*column1-column2)^2) --var a=0..9 --data bare.txt")["solution"],
        json!([2.0])
    );
}

#[test]
fn a_table_that_does_not_suit_the_formula_is_refused_with_the_place() {
    let folder = Folder::new();
    for (table, cause) in [
        ("t,y\n0,1\n1,3..5\n", "line.csv, line 3"),
        ("time,y\n0,1\n1,3\n", "use the columns time, y"),
        ("t,y,y\n0,1,2\n1,3,4\n", "two columns have this name"),
        ("t,y\n", "no numbers below this header"),
    ] {
        folder.write("line.csv", table);
        folder.refuses(&format!("{LINE} line.csv"), cause);
    }
    folder.refuses(&format!("{LINE} line.csv -o line.csv"), "line.csv");
}

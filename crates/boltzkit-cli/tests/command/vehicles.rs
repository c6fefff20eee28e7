//! Vehicle routes from files, through the command.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::{Folder, assert_has};

/// A depot and customers with demands from 1 to 9.
pub fn vrplib(customers: u64) -> String {
    let mut text =
        format!("TYPE : CVRP\nDIMENSION : {}\nEDGE_WEIGHT_TYPE : EUC_2D\nCAPACITY : 30\n", customers + 1);
    text += "NODE_COORD_SECTION\n";
    (1..=customers + 1)
        .for_each(|i| writeln!(text, "{i} {} {}", i * i * 37 % 1009, i * i * i * 11 % 997).unwrap());
    text += "DEMAND_SECTION\n1 0\n";
    (2..=customers + 1).for_each(|i| writeln!(text, "{i} {}", 1 + i * 5 % 9).unwrap());
    text + "DEPOT_SECTION\n1\n-1\nEOF\n"
}

/// One problem in each format. The windows force the way 0, (2, 3), (1, 1), 0, and the third customer fills a van.
const VRPLIB: &str = "NAME: small\nTYPE: VRPTW\nDIMENSION: 4\nVEHICLES: 2\nCAPACITY: 10\nSERVICE_TIME: 1\n\
    EDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 1 1\n3 2 3\n4 -3 4\nDEMAND_SECTION\n1 0\n2 4\n3 5\n4 10\n\
    TIME_WINDOW_SECTION\n1 0 50\n2 6 9\n3 0 4\n4 0 50\nDEPOT_SECTION\n1\n-1\nEOF\n";
const SOLOMON: &str = "small\r\n\r\nVEHICLE\r\nNUMBER     CAPACITY\r\n  2   10\r\n\r\nCUSTOMER\r\n\
    CUST NO.  XCOORD.   YCOORD.    DEMAND   READY TIME  DUE DATE   SERVICE TIME\r\n \r\n\
    0 0 0 0 0 50 0\r\n1 1 1 4 6 9 1\r\n2 2 3 5 0 4 1\r\n3 -3 4 10 0 50 1\r\n";
const TABLE: &str = "Name,X,Y,Demand (kg),Ready time,Due date,service_time\n\
    mill,1,1,4,6,9,1\nDepot,0,0,,,50,\nford,2,3,5,0,4,1\ninn,-3,4,10,,,1\n";

fn folder() -> Folder {
    let folder = Folder::with_examples();
    [("a.vrp", VRPLIB), ("a.txt", SOLOMON), ("a.csv", TABLE)]
        .iter()
        .for_each(|(name, text)| folder.write(name, text));
    folder
}

/// The JSON and the standard error of a command that must end with exit code 3.
fn infeasible(folder: &Folder, arguments: &str) -> (Value, String) {
    let output = folder.command(&format!("{arguments} --json")).assert().code(3).get_output().clone();
    (serde_json::from_slice(&output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn each_format_has_its_own_ids_and_rounding() {
    let (folder, exact) = (folder(), 13f64.sqrt() + 5f64.sqrt() + 2f64.sqrt() + 10.0);
    for (arguments, solution, length, words) in [
        ("a.vrp", json!([[3, 2], [4]]), 17.0, "rounded to whole numbers"),
        ("a.vrp --rounding exact", json!([[3, 2], [4]]), exact, "not rounded"),
        ("a.txt", json!([[2, 1], [3]]), exact, "not rounded"),
        ("a.txt --rounding dimacs", json!([[2, 1], [3]]), 17.2, "cut off after one decimal"),
        ("a.csv --capacity 10", json!([["ford", "mill"], ["inn"]]), exact, "not rounded"),
    ] {
        let found = folder.json(&format!("solve {arguments}"));
        assert_eq!((&found["solution"], &found["status"]), (&solution, &"optimal".into()), "{arguments}");
        assert!((found["objective"].as_f64().unwrap() - length).abs() < 1e-12, "{arguments}");
        assert_eq!(found["loads"], json!([9.0, 10.0]));
        assert_has(&folder.text(&format!("solve {arguments}")), words);
        for saved in ["best.sol", "best.csv", "best.json"] {
            folder.text(&format!("solve {arguments} -o {saved}"));
            assert_eq!(
                folder.json(&format!("evaluate {arguments} {saved}"))["solution"],
                solution,
                "{saved}"
            );
            std::fs::remove_file(folder.path(saved)).unwrap();
        }
    }
    assert_has(&folder.text("solve a.csv"), "Tour, 4 cities");
    folder.write("titled.txt", &SOLOMON.replace("small", "Vehicle routing, set 1 of 4"));
    assert_eq!(folder.json("solve titled.txt")["solution"], json!([[2, 1], [3]]));
}

#[test]
fn a_solution_file_counts_from_the_depot_and_its_broken_limits_are_named() {
    let folder = folder();
    folder.text("solve a.vrp -o best.sol --report page.html");
    assert_eq!(folder.read("best.sol"), "Route #1: 2 1\nRoute #2: 3\nCost 17\n");
    assert_has(&folder.read("page.html"), "The legs from and to the depot are dashed");
    for (text, broken) in [
        ("Route #1: 0 1 2 0\nRoute #2: 3\n", "arrival at 3"),
        ("route 1 : 2 1 3\r\nCost 1\r\n", "load of route 1"),
        ("Route #1: 1\nRoute #2: 2\nRoute #3:\nRoute #4: 3\n", "number of routes"),
    ] {
        folder.write("bad.sol", text);
        let rows = infeasible(&folder, "evaluate a.vrp bad.sol").0["constraints"].as_array().unwrap().clone();
        assert_eq!(
            Vec::from_iter(rows.iter().filter(|row| row["holds"] == false).map(|row| &row["name"])),
            [broken]
        );
        assert_eq!(folder.json("solve a.vrp --start bad.sol --reads 1 --sweeps 5")["objective"], 17.0);
    }
    for (text, cause) in [
        ("Route #1: 1 2\n", "customer `4` is missing"),
        ("Route #1: 1 2 3 2\n", "customer `3` comes twice"),
        ("Route #1: 1 2\nRoute #2: 4\n", "line 2: there is no customer `4`"),
        ("Route #1: 1 0 2 3\n", "passes through the depot"),
        ("{\"solution\": [2, 3, 4]}", "a list of customers for each route"),
    ] {
        folder.write("bad.sol", text);
        folder.refuses("evaluate a.vrp bad.sol", cause);
    }
}

#[test]
fn what_no_vehicle_can_serve_is_named() {
    let folder = folder();
    folder.write("late.txt", &SOLOMON.replace("5 0 4 1", "5 0 3 1"));
    folder.write("large.vrp", &vrplib(40).replace("\n9 1\n", "\n9 31\n"));
    for (arguments, unservable, cause) in [
        ("a.csv --capacity 9", json!(["inn"]), "customer inn: its demand 10 is above the capacity 9"),
        (
            "late.txt",
            json!([2]),
            "customer 2: the earliest arrival is 3.60555127546, and its window ends at 3",
        ),
        ("large.vrp", json!([9]), "customer 9: its demand 31"),
        ("a.vrp --vehicles 1", json!([]), "the demands add up to 19"),
    ] {
        let (found, message) = infeasible(&folder, &format!("solve {arguments}"));
        assert_eq!((&found["status"], &found["unservable"]), (&"infeasible".into(), &unservable));
        assert_has(&message, cause);
    }
    assert_eq!(folder.json("solve late.txt --speed 2")["status"], "optimal");
}

#[test]
fn a_limit_on_the_length_of_a_route_counts_its_service_times() {
    let (folder, windows) = (folder(), "TIME_WINDOW_SECTION\n1 0 50\n2 6 9\n3 0 4\n4 0 50\n");
    let limited =
        VRPLIB.replace("VRPTW", "DCVRP").replace("VEHICLES: 2", "DISTANCE: 11").replace(windows, "");
    folder.write("a.vrp", &limited);
    assert_eq!(folder.json("solve a.vrp")["objective"], 17.0);
    folder.write("a.vrp", &limited.replace("DISTANCE: 11", "DISTANCE: 10"));
    assert_eq!(infeasible(&folder, "solve a.vrp").0["unservable"], json!([4]));
}

#[test]
fn what_is_not_honoured_or_not_clear_is_refused() {
    let folder = folder();
    for (text, options, cause) in [
        (VRPLIB.replace("EOF", "PRIZE_SECTION\n1 0\n"), "", "`PRIZE_SECTION` is not honoured"),
        (
            VRPLIB.replace("SERVICE_TIME", "VEHICLES_MAX_DURATION"),
            "",
            "line 6: `VEHICLES_MAX_DURATION` is not honoured",
        ),
        (VRPLIB.replace("VRPTW", "PDPTW"), "", "`PDPTW` is not supported"),
        (VRPLIB.replace("1\n-1", "1\n2\n-1"), "", "a second depot"),
        (VRPLIB.replace("CAPACITY: 10\n", ""), "", "no CAPACITY"),
        (VRPLIB.replace("2 6 9", "2 9 6"), "", "line 20: the window from 9 to 6"),
        (VRPLIB.replace("\n3 5\n", "\n3 -5\n"), "", "line 16: the demand -5"),
        (VRPLIB.replace("\n3 5\n", "\n"), "", "ends after 3 cities"),
        (VRPLIB[..VRPLIB.find("TIME_WINDOW").unwrap()].into(), "", "no TIME_WINDOW_SECTION"),
        (VRPLIB.replace("DIMENSION: 4", "DIMENSION: 200000\nDEMAND_SECTION"), "", "past the limit of 100000"),
        (VRPLIB.into(), "--open", "--open does not apply"),
        (VRPLIB.into(), "--vehicles 0", "must be 1 or more"),
        (SOLOMON.replace("4 6 9 1", "4 6 9"), "", "line 11: expected a number, x, y"),
        (TABLE.replace("Demand (kg)", "price"), "--capacity 10", "needs a column headed `demand`"),
        (TABLE.replace("service_time", "deadline"), "--capacity 10", "`Due date` and `deadline`"),
        (TABLE.replace("1,1,4", "1,1,"), "--capacity 10", "line 2: column 4 is empty"),
        (TABLE.replace("0,0,,", "0,0,1,"), "--capacity 10", "none is the depot"),
        (TABLE.into(), "--capacity 10 --depot mil", "`mil` is not a place"),
        (TABLE.replace("0,0,,", "0,0,0,"), "--capacity 10 --depot mill", "the depot `mill` has the demand 4"),
        (TABLE.into(), "--vehicles 2", "--vehicles does not apply to a tour"),
    ] {
        folder.write("bad", &text);
        folder.refuses(&format!("solve bad {options}"), cause);
    }
    folder.refuses("solve triangle --capacity 3", "--capacity does not apply to a network");
}

#[test]
fn clock_times_are_minutes_after_midnight() {
    let folder = Folder::new();
    let table = |times: [&str; 6], service: &str, stay: &str| {
        let [open, close, a, b, c, d] = times;
        format!(
            "name,x,y,demand,opens,closes,{service}\ndepot,0,0,0,{open},{close},0\na,30,0,1,{a},{b},{stay}\nb,30,40,1,{c},{d},{stay}\n"
        )
    };
    let arrivals = |text: &str| {
        folder.write("shops.csv", text);
        folder.json("solve shops.csv --capacity 5")["arrivals"].take()
    };
    let expected = arrivals(&table(["480", "1080", "780", "810", "510", "600"], "service", "15"));
    assert_eq!(expected, serde_json::json!([[530.0, 585.0, 825.0]]));
    let plain = ["08:00", "18:00", "13:00", "13:30", "8:30", "10:00:00"];
    let workbook = plain.map(|time| format!("1899-12-31 {time}"));
    let dated = plain.map(|time| format!("2024-05-01T{time}"));
    for text in [
        table(plain, "service", "15"),
        table(plain, "service", "0:15"),
        table(plain, "service_secs", "900"),
        table(["480", "1080", "780", "810", "510", "600"], "service_hr", "0.25")
            .replace("closes", "closes (min)"),
        table(["8", "1080", "13", "810", "8.5", "600"], "service (s)", "900")
            .replace("opens,closes", "opens (h),closes_minutes"),
        table(plain, "service (hours)", "0.25"),
        table(["8am", "6 PM", "1:00 p.m.", "1:30pm", "8:30 AM", "10：00"], "service", "15"),
        table(workbook.each_ref().map(String::as_str), "service", "15"),
        table(dated.each_ref().map(String::as_str), "service", "15"),
    ] {
        assert_eq!(arrivals(&text), expected, "{text}");
    }
    assert_has(&folder.text("solve shops.csv --capacity 5 --speed 2"), "covers 120.0 in an hour");
    assert_has(&folder.text("solve shops.csv"), "--capacity shares the demands");
    for (times, cause) in [
        (["08:00", "18", "13:00", "13:30", "8:30", "10:00"], "line 2: `18` stands among clock times"),
        (["08:00", "18:00", "13:75", "13:30", "8:30", "10:00"], "line 3: `13:75`"),
        (["08:00", "00:00", "", "", "", ""], "line 2: the window ends at `00:00`"),
        (["", "12:00 AM", "", "", "", ""], "write midnight as 24:00"),
        (["2024-05-01 08:00", "2024-05-02 18:00", "", "", "", ""], "is on another day"),
    ] {
        folder.write("shops.csv", &table(times, "service", "15"));
        folder.refuses("solve shops.csv --capacity 5", cause);
    }
}

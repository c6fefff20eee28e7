//! What the command tells of how it read a file, and what it does with the names in it.

use crate::{Folder, assert_has};

#[test]
fn notes_stand_in_the_summary_or_beside_json() {
    let folder = Folder::new();
    folder.write("a.csv", "id,from,to\n1,4,5\n2,5,6\n3,6,7\n4,7,4\n");
    assert_has(&folder.text("solve a.csv"), "note       the column `id` is ignored\n");
    let output = folder.command("solve a.csv --json").unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), "note: the column `id` is ignored");
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["objective"], 4.0);
}

#[test]
fn an_encoding_is_guessed_aloud_or_given() {
    let folder = Folder::new();
    std::fs::write(folder.path("a.csv"), b"from,to\n\xcd\xf5,\xc0\xee\n\xc0\xee,\xc1\xf5\n").unwrap();
    assert_has(&folder.text("solve a.csv"), "the encoding was guessed");
    assert_eq!(folder.json("solve a.csv --encoding gbk")["variables"], serde_json::json!(["王", "李", "刘"]));
    std::fs::write(folder.path("cut.csv"), b"\xcd\xf5,0\n\xc0\xee,1\n\xc1\xf5,0\n").unwrap();
    folder.text("solve a.csv --encoding gbk --start cut.csv -o cut.json");
    assert_eq!(folder.json("evaluate a.csv cut.json --encoding gbk")["objective"], 2.0);
    folder.refuses("solve a.csv --encoding klingon", "is not an encoding");
}

#[test]
fn escape_codes_in_names_stay_text() {
    let (folder, name) = (Folder::new(), "\u{1b}[31mred\u{9b}2J\u{7}x");
    folder.write("a.csv", &format!("from,to\n{name},b\nb,c\n"));
    for arguments in
        ["solve a.csv", &format!("solve {name}"), "sample a.csv", "analyze a.csv", "solve a.csv --json"]
    {
        let output = folder.command(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
        assert_has(&text, r"\u001b[31mred\u009b2J");
    }
    assert_eq!(folder.json("solve a.csv")["variables"][0], name);
}

#[test]
fn a_tour_along_roads_lists_the_towns_that_it_passes_again() {
    let folder = Folder::new();
    folder.write("a.csv", "from,to,distance\nA,B,5\nB,C,4\n");
    assert_has(&folder.text("solve a.csv -o tour.csv"), "itinerary  A, B, C, B, A\n");
    assert_eq!(folder.read("tour.csv"), "stop,city,via\n1,A,\n2,B,\n3,C,B\n");
    let again = folder.json("evaluate a.csv tour.csv");
    assert_eq!((&again["objective"], &again["itinerary"]), (&18.0.into(), &["A", "B", "C", "B", "A"].into()));
}

#[test]
fn no_tour_without_a_missing_road_is_exit_code_3() {
    let folder = Folder::new();
    folder.write("a.csv", ",A,B,C\nA,0,5,Inf\nB,5,0,4\nC,Inf,4,0\n");
    assert_eq!(folder.json("solve a.csv --format distances --open")["objective"], 9.0);
    let run = folder.command("solve a.csv --format distances -o a.json --report a.html").assert().code(3);
    assert_has(&String::from_utf8_lossy(&run.get_output().stdout), "no road    C to A");
    let saved: serde_json::Value = serde_json::from_str(&folder.read("a.json")).unwrap();
    assert_eq!((&saved["status"], &saved["missing_roads"][0]), (&"infeasible".into(), &["C", "A"].into()));
    folder.command("evaluate a.csv a.json --format distances").assert().code(3);

    // Two rings with no road between them are too many towns for a proof.
    let rings: String = (0..40).map(|town| format!("{town},{},1\n", (town + 2) % 40)).collect();
    folder.write("rings.csv", &rings);
    folder
        .command("solve rings.csv --format roads --sweeps 3 --reads 2 --report b.html --trace t.csv")
        .assert()
        .code(3);
}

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

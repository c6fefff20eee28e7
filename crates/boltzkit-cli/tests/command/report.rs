//! `--report`: the page, the command that it gives, and its refusals.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::{Folder, assert_has};

fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    let rest = text.split_once(before).unwrap_or_else(|| panic!("there is no {before}")).1;
    rest.split_once(after).unwrap().0
}

/// The file that a page's link saves under `name`.
pub fn saved(page: &str, name: &str) -> String {
    let link = between(page, &format!("download=\"{name}\""), ">");
    String::from_utf8(BASE64_STANDARD.decode(between(link, "base64,", "\"")).unwrap()).unwrap()
}

#[test]
fn the_command_on_the_page_repeats_the_run() {
    let folder = Folder::with_examples();
    folder.write("it's $a b", &folder.read("large"));
    let runs = [
        (r#"boltzkit solve --json --sweeps 3 --reads 2 --report r.html -- "it's \$a b""#, "reads"),
        ("boltzkit -q sample triangle --reads 50 --json --report r.html", "samples"),
        (
            "boltzkit minimize '-x*sin(9 * x)' --var x=0..3 --evaluations 40 --json --report r.html",
            "solution",
        ),
        ("boltzkit solve examples/capitals.csv --seed=5 --sweeps 1 --json --report r.html", "solution"),
    ];
    for (line, field) in runs {
        let first: Value = serde_json::from_str(&folder.shell(line)).unwrap();
        let page = folder.read("r.html");
        assert!(!page.contains("not exactly repeatable"));
        let repeat = between(&page, "<pre>", "</pre>").replace("&apos;", "'");
        let second: Value = serde_json::from_str(&folder.shell(&repeat)).unwrap();
        assert!(first[field].is_array() && first[field] == second[field], "{repeat}");
    }
}

#[test]
fn a_run_that_cannot_be_repeated_says_why() {
    let folder = Folder::new();
    let runs = [
        ("solve large --time 0.05 -o best.json", "not exactly repeatable: the clock"),
        ("solve large --sweeps 5 --start best.json -o best.json", "replaced the file that it started from"),
        ("sample - --format maxcut < triangle", "the same standard input"),
    ];
    for (arguments, reason) in runs {
        folder.shell(&format!("boltzkit {arguments} --report r.html"));
        assert_has(&folder.read("r.html"), reason);
    }
}

#[test]
fn the_page_has_the_answer_and_the_numbers_of_the_trace() {
    let folder = Folder::new();
    let result = folder.json("solve large --sweeps 300 --clamp 7=1 --trace trace.csv --report r.html");
    let page = folder.read("r.html");
    for fact in [
        format!("objective</dt><dd>{}<", result["objective"].as_f64().unwrap()),
        "clamped</dt><dd>7=1<".into(),
    ] {
        assert_has(&page, &fact);
    }
    let column = |table: &str, index: usize| -> Vec<f64> {
        table.lines().skip(1).map(|line| line.split(',').nth(index).unwrap().parse().unwrap()).collect()
    };
    assert_eq!(column(&saved(&page, "temperature.csv"), 1), column(&folder.read("trace.csv"), 2));
    assert_eq!(column(&saved(&page, "objective.csv"), 1), column(&folder.read("trace.csv"), 4));
}

#[test]
fn a_page_that_cannot_be_written_is_refused_before_the_work() {
    let folder = Folder::new();
    folder.write("graph.html", &folder.read("triangle"));
    folder.refuses("solve large --time 1000 --report r.pdf", "--report needs a name ending in .html");
    folder.refuses("solve large --time 1000 --report absent/r.html", "there is no folder");
    folder.refuses("sample graph.html --format maxcut --report graph.html", "also an input");
    folder.refuses("convert triangle --to gset -o r.html --report r.html", "same file as --report");
}

//! Bad input ends with code 2 and a message that names the cause.

use crate::{Folder, NAMED, assert_has};

#[test]
fn bad_options_are_named() {
    let folder = Folder::new();
    for (options, cause) in [
        ("--sweps 10", "--sweeps"),
        ("--time -1", "--time must be"),
        ("--threads 0", "--threads must be"),
        ("--target nan", "--target must be"),
        ("--maximize --minimize", "cannot be used with"),
        ("--format maxcat", "maxcut"),
        ("--clamp Ada", "NAME=VALUE"),
        ("--clamp Ada=yes", "0 or 1"),
        ("--clamp Ada=2", "0 or 1"),
        ("--clamp Adda=1", "`Ada`"),
    ] {
        folder.refuses(&format!("solve named.csv {options}"), cause);
    }
}

#[test]
fn bad_files_are_named() {
    let folder = Folder::new();
    folder.refuses("solve absent", "absent");
    folder.write("broken", "3 3\n1 2 1\n2 3 oops\n1 3 4\n");
    folder.refuses("solve broken", "oops");
    folder.write("short.txt", "0 1");
    folder.refuses("evaluate triangle short.txt", "short.txt");
    folder.refuses("solve triangle --start short.txt", "short.txt");
}

#[test]
fn standard_input_serves_one_file() {
    let folder = Folder::new();
    folder.refuses("evaluate - -", "standard input, as the model does");
    folder.refuses("solve - --start -", "standard input, as the model does");
}

#[test]
fn an_unusable_output_is_refused_before_the_run() {
    let folder = Folder::new();
    for (options, cause) in [
        ("-o absent/best.json", "absent"),
        ("-o best.txt", ".json or .csv"),
        ("--trace trace.json", ".csv"),
        ("-o both.csv --trace ./both.csv", "same file"),
    ] {
        folder.refuses(&format!("solve large --time 3600 {options}"), cause);
    }
}

#[test]
fn the_model_is_never_overwritten() {
    let folder = Folder::new();
    for command in ["solve named.csv -o", "solve named.csv --trace", "convert named.csv -o"] {
        folder.refuses(&format!("{command} ./named.csv"), "named.csv");
        assert_eq!(folder.read("named.csv"), NAMED);
    }
}

#[test]
fn each_help_page_has_an_example() {
    let folder = Folder::new();
    for command in ["solve", "evaluate", "convert"] {
        assert_has(&folder.text(&format!("{command} --help")), &format!("\n  boltzkit {command} examples/"));
    }
}

//! Bad input ends with code 2 and a message that names the cause.

use crate::Folder;

#[test]
fn bad_options_are_named() {
    let folder = Folder::new();
    for (options, cause) in [
        ("--sweps 10", "--sweeps"),
        ("--time -1", "--time must be"),
        ("--time 10s", "--time <SECONDS> needs a plain number"),
        ("--seed 1.5", "--seed <N> needs a whole number"),
        ("--hot 1 --cold 2", "--cold is above --hot; swap them, or list rising --temperatures"),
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
    folder.refuses("evaluate - -", "can stand for only one file");
    folder.refuses("solve - --start -", "can stand for only one file");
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
fn a_name_in_a_refusal_is_not_taken_for_an_option() {
    let folder = Folder::new();
    folder.write("rows.csv", "time,seed\n0,1\n1,1\n");
    folder.refuses("solve named.csv --clamp time=1", "`time`");
    folder.refuses("train rows.csv --outputs tine -o m.toml", "the nearest name is `time`");
    folder.refuses("train rows.csv --share 0.1 -o m.toml", "the rule `share`");
}

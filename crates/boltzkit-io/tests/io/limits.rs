//! Small files that claim or unpack to far too much, and the page that states the limits.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::Path;

use boltzkit::{Network, limits};
use boltzkit_io::{ModelFormat, parse_model, read_solution, read_text};

use crate::{assert_refused, gzip, npy, with_named_file};

#[test]
fn the_manual_states_each_limit_as_the_code_does() {
    let read = |path| std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    let (code, page) = (read("../boltzkit/src/limits.rs"), read("../../docs/limits.md"));
    let number = |text: &str| text.replace([',', '_', ';'], "").trim().parse::<f64>().ok();
    let constant = |line: &str| {
        let (name, rest) = line.strip_prefix("pub const ")?.split_once(':')?;
        let derived = (name == "ENUMERATED_UNITS").then_some(limits::ENUMERATED_UNITS as f64);
        Some((name.to_string(), derived.or(number(rest.split_once('=')?.1))))
    };
    let row = |line: &str| match line.split('|').collect::<Vec<_>>()[..] {
        ["", _, value, name, ""] => {
            Some((name.trim().strip_prefix('`')?.strip_suffix('`')?.to_string(), number(value)))
        }
        _ => None,
    };
    let in_code: BTreeMap<_, _> = code.lines().filter_map(constant).collect();
    assert_eq!(in_code["VARIABLES"], Some(limits::VARIABLES as f64));
    assert_eq!(page.lines().filter_map(row).collect::<BTreeMap<_, _>>(), in_code);
}

#[test]
fn huge_sizes_are_refused_before_any_room_is_taken() {
    assert_refused("g", "", "1000000000000 1\n1 2 1\n", "past the limit");
    assert_refused("g", "", "2 1000000000000\n1 2 1\n", "cut short");
    assert_refused("a.qubo", "", "p qubo 0 1000000000000 0 0\n", "past the limit");
    assert_refused("a.coo", "qubo", "0 1 1\n4000000000 1 1\n", "line 2");
    assert_refused("a.coo", "qubo", "0 1 1\n19999999 1 1\n", "line 2: index 19999999 skips too many");
    assert_refused("a.coo", "qubo", "18446744073709551615 1 1\n", "past the limit");
    assert_refused("a.mtx", "qubo", "%%MatrixMarket matrix array real general\n1e7 1e7\n1\n", "cut short");
    assert_refused("a.npy", "qubo", npy("<f8", "False", "(4294967296, 4294967296)", []), "past the limit");
    assert_refused("a.npy", "qubo", npy("|u1", "False", "(100000000, 1)", []), "past the limit");
    assert_refused("a.npy", "qubo", npy("<f8", "False", "(10000, 10000)", []), "cut short");
    let labels: Vec<String> = (0..20_001).map(|number| format!("v{number}")).collect();
    assert_refused(
        "a.csv",
        "qubo",
        format!(",{}\n{}\n", labels.join(","), labels.join("\n")),
        "past the limit",
    );
}

#[test]
fn deep_nesting_is_refused() {
    let brackets = "[".repeat(100_000);
    assert_refused("a.toml", "", format!("weights = {brackets}"), "line 1");
    assert_refused("a.toml", "", format!("{}a = 1", "a.".repeat(100_000)), "line 1");
    let model = format!("Minimize\n{brackets} x\nEnd\n").into_bytes();
    assert!(parse_model("a.lp", model, &ModelFormat::default()).unwrap_err().to_string().contains("line 2"));
    let network = Network::qubo(1, []).unwrap();
    let found = with_named_file("a.json", format!("{{\"solution\": {brackets}"), |path| {
        read_solution(path, &network)
    });
    assert!(found.unwrap_err().to_string().contains("recursion limit"));
}

#[test]
fn files_that_unpack_without_end_are_refused() {
    let megabyte = vec![b' '; 1_000_000];
    // Fifty times the whole file would be a gigabyte.
    assert_refused("a.gz", "", gzip(&megabyte).repeat(20_000), "unpacks to more than 256000000 bytes");

    for (part, megabytes) in [("xl/sharedStrings.xml", 4), ("xl/worksheets/sheet1.xml", 256)] {
        let mut workbook = zip::ZipWriter::new(Cursor::new(Vec::new()));
        workbook.start_file(part, zip::write::SimpleFileOptions::default()).unwrap();
        (0..=megabytes).for_each(|_| workbook.write_all(&megabyte).unwrap());
        let cause = format!("unpacks to more than {megabytes}000000 bytes");
        assert_refused("a.xlsx", "qubo", workbook.finish().unwrap().into_inner(), &cause);
    }
}

#[test]
fn a_small_file_may_not_unpack_to_what_is_costly_to_read() {
    let repeated = |start: &str, part: &str, megabytes| {
        [gzip(start.as_bytes()), gzip(part.repeat(1_000_000 / part.len()).as_bytes()).repeat(megabytes)]
            .concat()
    };
    assert_refused("a.csv", "", repeated("", "0\n", 11), "5000000 lines");
    assert_refused("a.csv", "", repeated("", "0,", 6), "5000000 bytes in a line");
    assert_refused("a.toml", "", repeated("thresholds = [", "0,0,0,0,0\n", 5), "4000000 bytes");
    let model = parse_model("a.lp", repeated("Minimize\n", "+x+x+x+x\n", 5), &ModelFormat::default());
    assert!(model.unwrap_err().to_string().contains("4000000 bytes"));
    let formula = with_named_file("f.gz", repeated("", "+x+x+x+x\n", 5), read_text);
    assert!(formula.unwrap_err().to_string().contains("4000000 bytes"));
}

#[test]
fn a_far_off_cell_makes_no_vast_grid() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet().write_row_matrix(0, 0, [[1, 2], [3, 4]]).unwrap();
    sheet.write(1_048_575, 16_383, 5).unwrap();
    assert_refused("a.xlsx", "qubo,matrix", workbook.save_to_buffer().unwrap(), "column 16384 is empty");
}

#[test]
fn clauses_products_and_routes_are_refused_at_the_line_that_passes_a_limit() {
    assert_refused(
        "a.cnf",
        "",
        "p cnf 1000000000000 1\n1 0\n",
        "line 1: 1000000000000 variables are past the limit",
    );
    assert_refused("a.cnf", "", "p cnf 1 1000000000000\n1 0\n", "cut short");
    assert_refused(
        "a.wcnf",
        "",
        "h 1 0\n2 -4000000000 0\n",
        "line 2: 4000000000 variables are past the limit",
    );
    assert_refused(
        "a.wcnf",
        "",
        "h 1 0\n18446744073709551616 1 0\n",
        "line 2: `18446744073709551616` is not a weight",
    );
    assert_refused("a.hubo", "", "# vartype=SPIN\n0 1 19999999 1\n", "line 2: index 19999999 skips too many");
    assert_refused(
        "a.vrp",
        "",
        "TYPE: CVRP\nDIMENSION: 200000\nDEMAND_SECTION\n1 0\n",
        "past the limit of 100000",
    );
    let places =
        |row: &str| String::from_iter((0..=limits::ROUTED_STOPS + 1).map(|at| format!("{at}{row}\n")));
    let solomon = format!("A\nVEHICLE\nNUMBER CAPACITY\n2 9\nCUSTOMER\n{}", places(" 0 0 0 0 9 0"));
    assert_refused("a.txt", "", solomon, "100001 customers are past the limit");
    let fleet = boltzkit_io::FleetOptions { capacity: Some(9.0), ..Default::default() };
    let table = format!("x,y,demand\n{}", places(",0,0")).into_bytes();
    let refusal = parse_model("a.csv", table, &ModelFormat::default().with_fleet(fleet)).unwrap_err();
    assert!(refusal.to_string().contains("100001 customers are past the limit"));
}

#[test]
fn alignments_and_columns_of_words_have_limits() {
    let refusal = |name: &str, text: String| {
        with_named_file(name, text, |path| boltzkit_io::read_data(&[path], &Default::default()))
            .unwrap_err()
            .to_string()
    };
    assert!(
        refusal("a.fasta", ">a\nM\n".repeat(limits::SEQUENCES + 1)).contains("limit of 500000 sequences")
    );
    assert!(refusal("a.fasta", format!(">a\n{}", "M".repeat(5001))).contains("make 5001 units"));
    let words = String::from_iter((0..1002).map(|row| format!("w{},1\n", row / 2)));
    assert!(refusal("a.csv", format!("word,bit\n{words}")).contains("over 500 different words"));
}

//! What spreadsheets add to a table: number formats, merged cells, formulas, notes and encodings.

use boltzkit_io::{DataOptions, Table, read_data};
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

use crate::with_named_file;

fn workbook(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet());
    workbook.save_to_buffer().unwrap()
}

/// The rows with spaces between them, or the refusal.
fn cells(bytes: impl Into<Vec<u8>>) -> String {
    let shown = |table: Table| {
        let row = |row: boltzkit_io::Row| Vec::from_iter((0..table.width()).map(|at| row.text(at))).join(",");
        Vec::from_iter(table.rows().map(row)).join(" ")
    };
    Table::parse("table", bytes.into()).map_or_else(|error| error.to_string(), shown)
}

#[test]
fn percentages_and_money_are_the_numbers_shown() {
    let number =
        |cell: &str| Table::parse("a", format!("a\tb\n{cell}\tx\n").into()).unwrap().row(1).number(0).ok();
    for (cell, value) in [
        ("50%", 50.0),
        ("-2.5 %", -2.5),
        ("１２％", 12.0),
        ("$23", 23.0),
        ("-$1,234.50", -1234.5),
        ("$-4", -4.0),
        ("($4.25)", -4.25),
        ("1.234,5\u{a0}€", 1234.5),
        ("￥8", 8.0),
    ] {
        assert_eq!(number(cell), Some(Some(value)), "{cell}");
    }
    for cell in ["%", "$", "$5%", "5%%", "-$-5", "(5)", "$inf", "5$5"] {
        assert_eq!(number(cell), None, "{cell}");
    }
    let formatted = workbook(|sheet| {
        for (column, code) in (0..).zip(["0%", "0.00%", "$0.00", "0.00\"%\"", "0.00\\%"]) {
            sheet.write_with_format(0, column, 0.07, &Format::new().set_num_format(code)).unwrap();
        }
        sheet.write_with_format(0, 5, 0.29, &Format::new().set_num_format_index(9)).unwrap();
    });
    assert_eq!(cells(formatted), "7%,7%,0.07,0.07,0.07,29%");
}

#[test]
fn merged_cells_hold_their_value_but_titles_and_notes_stay_apart() {
    let plain = Format::new();
    let merged = workbook(|sheet| {
        sheet.merge_range(0, 0, 1, 2, "Pets", &plain).unwrap();
        sheet
            .merge_range(2, 0, 3, 0, "kind", &plain)
            .unwrap()
            .merge_range(2, 1, 2, 2, "food", &plain)
            .unwrap();
        sheet.write_row(3, 1, ["a", "b"]).unwrap().merge_range(4, 0, 5, 0, "dog", &plain).unwrap();
        sheet.write_row(4, 1, [1, 0]).unwrap().merge_range(5, 1, 6, 2, "2", &plain).unwrap();
        sheet.write(6, 0, "cat").unwrap().merge_range(7, 0, 7, 2, "Source: the vet", &plain).unwrap();
    });
    assert_eq!(cells(merged), "kind,a,b dog,1,0 dog,2,2 cat,2,2");
}

#[test]
fn a_formula_counts_only_once_it_has_been_calculated() {
    let with = |formula: Formula| {
        cells(workbook(|sheet| _ = sheet.write_row(0, 0, [1, 2]).unwrap().write(0, 2, formula).unwrap()))
    };
    assert_eq!(with(Formula::new("2*3").set_result("6")), "1,2,6");
    assert!(with(Formula::new("2*3")).contains("the formula in cell C1 has not been calculated"));
}

#[test]
fn notes_below_a_table_are_skipped_and_rows_with_gaps_are_kept() {
    let table = "name,x,y\nOld Mill,0,0\nB,3,4\n";
    for note in [
        "\n\n注：单位为千米\n",
        "Source: the survey, May 2024\n",
        "Notes:,,\n1. All in km,,\n2. B is a guess,,\n",
        ",,\nAll distances are in km,,\n",
        "* measured by hand\n",
        "\n坐标均以千米计\n",
    ] {
        assert_eq!(cells(format!("{table}{note}")), "name,x,y Old Mill,0,0 B,3,4", "{note}");
    }
    assert_eq!(cells("x y\n1 2\n3 4\n\nAll are in km\n"), "x,y 1,2 3,4");
    for row in ["New Inn,,\n", "\nInn,,\n", "\nOld Mill,,\n", "Note: C,5,6\n", "Note: none\nC,5,6\n"] {
        assert!(Table::parse("a.csv", format!("{table}{row}").into()).unwrap().len() > 3, "{row}");
    }
}

#[test]
fn data_is_read_in_the_encoding_that_is_named() {
    let options = DataOptions { encoding: Some("GBK".parse().unwrap()), ..DataOptions::default() };
    let bytes = encoding_rs::GBK.encode("王,李\n0,1\n1,1\n").0;
    let data = with_named_file("a.csv", bytes, |path| read_data(&[path], &options)).unwrap();
    assert_eq!(Vec::from_iter(data.names().iter()), ["王", "李"]);
}

#[test]
fn cells_that_show_times_are_windows_in_minutes() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet().write_row(0, 0, ["x", "y", "demand", "opens", "closes"]).unwrap();
    sheet.write_row_matrix(1, 0, [[0, 0, 0], [3, 4, 1]]).unwrap();
    for (row, column, hours, code) in
        [(1, 3, 0.0, "hh:mm"), (1, 4, 26.0, "[h]:mm"), (2, 3, 8.75, "h:mm AM/PM"), (2, 4, 10.0, "hh:mm:ss")]
    {
        let format = rust_xlsxwriter::Format::new().set_num_format(code);
        sheet.write_with_format(row, column, hours / 24.0, &format).unwrap();
    }
    let fleet = boltzkit_io::FleetOptions { capacity: Some(9.0), ..Default::default() };
    let format = boltzkit_io::ModelFormat::default().with_fleet(fleet);
    let model = boltzkit_io::parse_model("a.xlsx", workbook.save_to_buffer().unwrap(), &format).unwrap();
    let boltzkit_io::Model::Vehicles(deliveries) = model else { panic!("{model:?}") };
    let windows = Vec::from_iter(deliveries.visits().iter().map(|visit| (visit.ready, visit.due)));
    assert_eq!(windows, [(0.0, 1560.0), (525.0, 600.0)]);
}

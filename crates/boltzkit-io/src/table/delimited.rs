//! Tables as text: CSV with any usual separator, or columns between spaces.

use std::borrow::Cow;
use std::io::Read;

use super::{Decimal, Table};
use crate::error::{Fault, Parsed};

/// In order of preference, since a comma may also be a decimal mark.
const SEPARATORS: [u8; 4] = *b"\t;|,";
/// A last record of our own. A quote that is never closed swallows it, which the parser allows.
const SENTINEL: &str = "\n\0";

pub(crate) fn read(text: &str) -> Parsed<Table> {
    let (declared, body) = preamble(text);
    let separator = declared.unwrap_or_else(|| guess_separator(body));
    let first_line = 1 + line_breaks(&text.as_bytes()[..text.len() - body.len()]);
    let mut table = Table::default();
    if separator == b' ' {
        let lines = body.lines().flat_map(|line| line.split('\r'));
        for (line, text) in (first_line..).zip(lines) {
            table.push_row(line, text.split_whitespace())?;
        }
    } else {
        read_records(&mut table, body, separator, first_line)?;
    }
    let mut table = table.tidy();
    let cells = table.rows.iter().flat_map(|span| span.cells.clone()).map(|index| table.cell(index));
    let has_marks = memchr::memchr2(b'.', b',', table.text.as_bytes()).is_some();
    table.decimal = Decimal::of(cells.take_while(|_| has_marks), separator);
    Ok(table)
}

/// The separator of a spreadsheet's `sep=` line, and the text after that line and any `# ` comments.
fn preamble(text: &str) -> (Option<u8>, &str) {
    let (mut declared, mut rest) = (None, text);
    loop {
        let (line, after) = rest.split_once(['\n', '\r']).unwrap_or((rest, ""));
        match line.trim_matches([' ', '"']).as_bytes() {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] => declared = Some(*separator),
            [] | [b'#'] | [b'#', b' ', ..] if !rest.is_empty() => {}
            _ => return (declared, rest),
        }
        rest = after;
    }
}

/// The separator that splits most of the first rows, or a space if none splits a good part of them.
fn guess_separator(text: &str) -> u8 {
    let rows = first_rows(text);
    let count = |splits: &dyn Fn(char) -> bool| {
        // A tab at the end of a line is stray space, not a column.
        let is_split = |row: &&String| row.split(splits).skip(1).any(|cell| !cell.trim().is_empty());
        rows.iter().filter(is_split).count()
    };
    let counts = SEPARATORS.map(|separator| (count(&|c| c == char::from(separator)), separator));
    let (split, best) = counts.into_iter().rev().max_by_key(|&(split, _)| split).unwrap_or((0, b','));
    let spaced = rows.iter().filter(|row| row.split_whitespace().nth(1).is_some()).count();
    if split == 0 && spaced == 0 {
        // One column, or one with only empty ones after it.
        let last = rows.first().and_then(|row| row.bytes().last());
        return last.filter(|byte| SEPARATORS.contains(byte)).unwrap_or(best);
    }
    let decimal_commas =
        best == b',' && spaced >= split && rows.iter().all(|row| has_only_decimal_commas(row));
    if spaced > 0 && (decimal_commas || 2 * split < spaced) { b' ' } else { best }
}

/// The first rows that are not empty, with the text between quotes left out.
fn first_rows(text: &str) -> Vec<String> {
    const ROWS: usize = 50;
    let (mut rows, mut row, mut quoted) = (Vec::new(), String::new(), false);
    for c in text.chars().chain(['\n']) {
        match c {
            '"' => {
                quoted = !quoted && !row.ends_with(char::is_alphanumeric);
                row.push(c);
            }
            _ if quoted => {}
            '\n' | '\r' if rows.len() == ROWS => break,
            '\n' | '\r' => rows.extend(Some(std::mem::take(&mut row)).filter(|row| !row.trim().is_empty())),
            _ => row.push(c),
        }
    }
    rows
}

/// Whether a row is like `a b 1,5`, and not like `a, b, 1` or `Ann Lee,Bo,1`.
fn has_only_decimal_commas(row: &str) -> bool {
    let is_decimal = |word: &str| !word.ends_with(',') && super::numbers::is_numeral(word);
    row.split_whitespace().all(|word| !word.contains(',') || is_decimal(word))
}

fn read_records(table: &mut Table, text: &str, separator: u8, mut line: usize) -> Parsed<()> {
    let bytes = text.as_bytes();
    let source = bytes.chain(SENTINEL.as_bytes());
    let mut records =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(source);
    let (mut record, mut counted) = (csv::StringRecord::new(), 0);
    while records.read_record(&mut record).map_err(|error| Fault::at(line, error))? {
        // The parser's own line count misses lone carriage returns and the empty lines before a record.
        let from = record.position().map_or(0, |position| position.byte() as usize).min(bytes.len());
        let start = from + bytes[from..].iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count();
        if start == bytes.len() {
            return Ok(());
        }
        line += line_breaks(&bytes[counted..start]);
        counted = start;
        table.push_row(line, record.iter().map(trim))?;
    }
    Err(Fault::at(
        line,
        "a quote opens here and never closes; close it, or check whether the file is cut short",
    ))
}

fn line_breaks(bytes: &[u8]) -> usize {
    let ends_line = |&at: &usize| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n');
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(ends_line).count()
}

/// The parser keeps the quotes of a cell that has a space before it, as in `a, "b"`.
fn trim(cell: &str) -> &str {
    let trimmed = cell.trim_matches(|c: char| c.is_whitespace() || c == '\x1a');
    let unquoted = || trimmed.strip_prefix('"')?.strip_suffix('"');
    if cell.starts_with(' ') { unquoted().unwrap_or(trimmed) } else { trimmed }
}

/// Whether the start would run as a formula, be trimmed or pass for a comment, apostrophes aside.
fn has_risky_start(name: &str) -> bool {
    let risky = |c: char| c.is_whitespace() || c.is_control() || "=+-@#\u{feff}".contains(c);
    name.trim_start_matches('\'').starts_with(risky)
}

fn has_risky_end(name: &str) -> bool {
    name.trim_end_matches('\'').ends_with(|c: char| c.is_whitespace() || c.is_control())
}

/// A name as a CSV cell that no spreadsheet runs and that [`Table`] reads back.
pub fn guard(name: &str) -> Cow<'_, str> {
    let mark = |needed| if needed { "'" } else { "" };
    let (before, after) = (mark(has_risky_start(name)), mark(has_risky_end(name)));
    if name.contains([',', ';', '\t', '|', '"', '\n', '\r', ' ']) {
        format!("\"{before}{}{after}\"", name.replace('"', "\"\"")).into()
    } else if before.is_empty() && after.is_empty() {
        name.into()
    } else {
        format!("{before}{name}{after}").into()
    }
}

pub(super) fn unguard(cell: &str) -> &str {
    let cell = cell.strip_prefix('\'').filter(|rest| has_risky_start(rest)).unwrap_or(cell);
    cell.strip_suffix('\'').filter(|rest| has_risky_end(rest)).unwrap_or(cell)
}

/// The bytes of a CSV file. Without a byte-order mark, Excel garbles names outside ASCII.
pub fn encode(text: String) -> Vec<u8> {
    if text.is_ascii() { text.into_bytes() } else { format!("\u{feff}{text}").into_bytes() }
}

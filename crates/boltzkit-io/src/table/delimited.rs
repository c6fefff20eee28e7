//! Tables as text: CSV with any usual separator, or columns between spaces.

use std::io::Read;

use super::separator::{SampleRows, WIDE_COMMA};
use super::{DecimalMark, Table};
use crate::error::{Fault, Parsed};
use crate::format::ending;
use crate::lines::numbered_lines;
use crate::numbers::is_numeral;

/// A last record of our own. A quote that is never closed swallows it, which the parser allows.
const SENTINEL: &str = "\n\0";
const COMMENT: &str = "# ";

/// `name` supplies the ending.
pub(crate) fn read(name: &str, text: &str) -> Parsed<Table> {
    let Preamble { declared, comment, body } = Preamble::of(text);
    let sample = SampleRows::of(body);
    if declared.is_none() && sample.has_wide_commas() {
        return read(name, &text.replace(WIDE_COMMA, ","));
    }
    let separator = declared.unwrap_or_else(|| sample.separator(ending(name) == "csv"));
    let skipped = line_breaks(&text.as_bytes()[..text.len() - body.len()]);
    let mut table = Table { separator: Some(separator), ..Table::default() };
    if separator == b' ' {
        for (line, text) in numbered_lines(body).filter(|line| !line.1.starts_with(COMMENT)) {
            table.push_row(skipped + line, text.split_whitespace())?;
        }
    } else {
        read_records(&mut table, body, separator, skipped + 1)?;
    }
    let mut table = table.tidy();
    if let Some(headings) = headings(comment, separator, &table) {
        table.push_row(skipped, headings.into_iter())?;
        table.rows.rotate_right(1);
        table.find_columns();
    }
    let cells = table.rows.iter().flat_map(|span| span.cells()).map(|index| table.cell(index));
    let has_marks = memchr::memchr2(b'.', b',', table.text.as_bytes()).is_some();
    table.decimal = DecimalMark::of(cells.take_while(|_| has_marks), separator);
    Ok(table)
}

/// The comments and the spreadsheet's `sep=` line above a table.
#[derive(Default)]
struct Preamble<'a> {
    declared: Option<u8>,
    /// The last comment, without its mark.
    comment: &'a str,
    body: &'a str,
}

impl<'a> Preamble<'a> {
    fn of(text: &'a str) -> Self {
        let mut found = Self { body: text, ..Self::default() };
        loop {
            let (line, after) = found.body.split_once(['\n', '\r']).unwrap_or((found.body, ""));
            let line = line.trim_matches([' ', '"']);
            match line.as_bytes() {
                [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] => found.declared = Some(*separator),
                [b'#', b' ', ..] => found.comment = &line[COMMENT.len()..],
                [] | [b'#'] if !found.body.is_empty() => {}
                _ => return found,
            }
            found.body = after;
        }
    }
}

/// NumPy's `savetxt` writes a header as a comment, `# a,b,c` or `# a b c`, above the numbers.
fn headings<'a>(comment: &'a str, separator: u8, table: &Table) -> Option<Vec<&'a str>> {
    let words = comment.split([char::from(separator), ' ']).filter(|word| !word.is_empty());
    let headings = Vec::from_iter(words);
    let fits = table.width() > 1 && table.width() == headings.len() && !table.row(0).has_only_words();
    // A phrase may have as many words by chance, as `# a small QUBO` has above a matrix.
    let is_phrase = || {
        let is_matrix = table.len() == table.width() && headings.iter().any(|word| word.len() > 2);
        let has_names = (0..table.width()).any(|column| table.row(0).is_word(column));
        comment.contains(' ') && (is_matrix || has_names || comment.contains([':', '=']))
    };
    let are_words = !headings.iter().any(|word| is_numeral(word));
    (fits && are_words && table.title().is_none() && !is_phrase()).then_some(headings)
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
        if !(bytes[start..].starts_with(COMMENT.as_bytes()) && record.len() == 1) {
            table.push_row(line, record.iter().map(trim))?;
        }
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

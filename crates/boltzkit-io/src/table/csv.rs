//! Writes CSV in which names stay text for a spreadsheet, and read back as they were.

use std::borrow::Cow;

/// Whether the start would run as a formula, be trimmed or pass for a comment, apostrophes aside.
fn has_risky_start(name: &str) -> bool {
    let risky = |c: char| c.is_whitespace() || c.is_control() || "=+-@＝＋－＠#\u{feff}".contains(c);
    name.trim_start_matches('\'').starts_with(risky)
}

fn has_risky_end(name: &str) -> bool {
    name.trim_end_matches('\'').ends_with(|c: char| c.is_whitespace() || c.is_control())
}

/// A name as a CSV cell that no spreadsheet runs and that [`Table`](super::Table) reads back.
pub fn guard(name: &str) -> Cow<'_, str> {
    let mark = |needed| if needed { "'" } else { "" };
    let (before, after) = (mark(has_risky_start(name)), mark(has_risky_end(name)));
    if name.contains(|c: char| c.is_whitespace() || matches!(c, ',' | '，' | ';' | '|' | '"' | '{' | '`')) {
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

/// Appends a row of cells, which are numbers or have been guarded.
pub(crate) fn push_row(text: &mut String, cells: impl IntoIterator<Item = impl AsRef<str>>) {
    for (at, cell) in cells.into_iter().enumerate() {
        text.extend([if at == 0 { "" } else { "," }, cell.as_ref()]);
    }
    text.push('\n');
}

/// A row of names.
pub(crate) fn header(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::new();
    push_row(&mut text, names.into_iter().map(|name| guard(name.as_ref()).into_owned()));
    text
}

/// The bytes of a CSV file. Without a byte-order mark, Excel garbles names outside ASCII.
pub fn encode(text: String) -> Vec<u8> {
    if text.is_ascii() { text.into_bytes() } else { format!("\u{feff}{text}").into_bytes() }
}

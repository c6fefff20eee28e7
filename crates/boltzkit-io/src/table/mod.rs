//! The one reader for tables in CSV, xlsx and npy files, and the writer of CSV.

pub(crate) mod csv;
mod data_rows;
pub(crate) mod delimited;
mod footnotes;
mod frame;
mod margins;
mod merged;
pub(crate) mod npy;
mod row;
mod separator;
pub(crate) mod statistics;
mod xlsx;

use std::ops::Range;
use std::path::Path;

use boltzkit::limits::CELLS;
pub use row::Row;

use crate::error::{Fault, Parsed, Result};
use crate::foreign;
use crate::format::{Container, Format};
use crate::input::Input;
use crate::numbers::DecimalMark;
use crate::signature;

/// The rows of a CSV, xlsx or npy file, without its title, notes, empty rows and empty columns.
///
/// A header is an ordinary row: only the caller knows whether to expect one.
///
/// ```
/// use boltzkit_io::Table;
///
/// let table = Table::parse("prices.csv", b"Prices\n\nitem;price\ntea;1,5\n".to_vec())?;
/// assert_eq!((table.len(), table.width()), (2, 2));
/// let row = table.row(1);
/// assert_eq!((row.line(), row.text(0).as_ref(), row.number(1)?), (4, "tea", Some(1.5)));
/// # Ok::<(), boltzkit_io::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Table {
    file: String,
    /// The cells' texts end to end, and where each one ends. Both are empty for an array.
    text: String,
    ends: Vec<u32>,
    /// An array's cells.
    numbers: npy::Numbers,
    rows: Vec<RowSpan>,
    /// The rows above them that were taken for a title.
    titles: Vec<RowSpan>,
    /// The rows below them that were taken for notes.
    footnotes: Vec<RowSpan>,
    /// The lines of a text that have only empty cells.
    empty: Vec<RowSpan>,
    /// The place in the file of each column that is not empty.
    columns: Vec<usize>,
    /// The byte between the cells of a text.
    separator: Option<u8>,
    decimal: DecimalMark,
}

/// The limits on a file's bytes and a table's cells keep these numbers within 32 bits.
#[derive(Debug, Clone, Copy)]
struct RowSpan {
    line: u32,
    start: u32,
    end: u32,
    /// How many cells a line of text has, with the empty ones at its end.
    written: u32,
}

impl RowSpan {
    #[inline]
    fn cells(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Table {
    /// Reads the table in the file at `path`, gzipped or not. `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        Input::load(path)?.parse(Self::of)
    }

    /// Reads a table from a file's bytes. `name` supplies the ending and stands in messages.
    pub fn parse(name: &str, bytes: Vec<u8>) -> Result<Self> {
        Input::new(name, bytes)?.parse(Self::of)
    }

    pub(crate) fn of(input: &Input) -> Parsed<Self> {
        foreign::check_bytes(&input.bytes)?;
        let binary = Self::from_binary(&input.bytes, Format::default().container_for(&input.name))?;
        let table = binary.map_or_else(
            || {
                let text = input.text();
                foreign::check_text(&text).and_then(|()| delimited::read(&input.name, &text))
            },
            Ok,
        )?;
        Ok(Self { file: input.name.clone(), ..table })
    }

    /// The table in an xlsx or npy file, or `None` if the file is neither.
    pub(crate) fn from_binary(bytes: &[u8], container: Option<Container>) -> Parsed<Option<Self>> {
        if bytes.starts_with(signature::COMPOUND_FILE) {
            Err(Fault::new("this is an old or password-protected Excel file; save it as plain xlsx or CSV"))
        } else if bytes.starts_with(signature::NPY) || container == Some(Container::Npy) {
            npy::read(bytes).map(Some)
        } else if bytes.starts_with(signature::ZIP) || container == Some(Container::Xlsx) {
            xlsx::read(bytes).map(Some)
        } else {
            Ok(None)
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The row at `index`, which must be below [`len`](Self::len).
    pub fn row(&self, index: usize) -> Row<'_> {
        Row { table: self, span: &self.rows[index] }
    }

    /// All the rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        self.rows.iter().map(|span| Row { table: self, span })
    }

    /// Refuses a table with no rows, or with too many cells once its short rows are filled up.
    pub(crate) fn check_size(&self) -> Parsed<()> {
        if self.is_empty() {
            return Err(Fault::new("the table is empty; check that it was saved"));
        }
        if self.len().saturating_mul(self.width()) > CELLS { Err(too_many_cells()) } else { Ok(()) }
    }

    /// Whether this is an npy array, which has no labels.
    pub(crate) fn is_array(&self) -> bool {
        self.numbers.len() > 0
    }

    pub(crate) fn is_comma_separated(&self) -> bool {
        self.separator == Some(b',')
    }

    #[inline]
    fn bounds(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[index] as usize
    }

    fn cell(&self, index: usize) -> &str {
        &self.text[self.bounds(index)]
    }

    /// Adds a row of trimmed cells, unless they are all empty.
    fn push_row(&mut self, line: usize, cells: impl Iterator<Item = impl AsRef<str>>) -> Parsed<()> {
        let start = self.ends.len();
        let mut end = start;
        for cell in cells {
            self.text.push_str(cell.as_ref());
            let filled = u32::try_from(self.text.len()).ok().filter(|_| self.ends.len() < CELLS);
            self.ends.push(filled.ok_or_else(too_many_cells)?);
            if !cell.as_ref().is_empty() {
                end = self.ends.len();
            }
        }
        let written = (self.ends.len() - start) as u32;
        self.ends.truncate(end);
        let span = RowSpan { line: line as u32, start: start as u32, end: end as u32, written };
        if end > start {
            self.rows.push(span);
        } else if self.separator.is_some() {
            self.empty.push(span);
        }
        Ok(())
    }
}

fn too_many_cells() -> Fault {
    Fault::new(format!("the table is past the limit of {CELLS} cells; list only its entries, or split it"))
}

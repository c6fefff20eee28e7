//! The one reader for tables in CSV, xlsx and npy files.

pub(crate) mod delimited;
pub(crate) mod npy;
mod numbers;
mod xlsx;

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use crate::error::{Fault, Parsed, Result, quoted};
use crate::format::{Container, Format};
use crate::{input, limits};
use numbers::Decimal;

/// The rows of a CSV, xlsx or npy file, without its title, empty rows and empty columns.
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
    rows: Vec<Span>,
    /// The place in the file of each column that is not empty.
    columns: Vec<usize>,
    decimal: Decimal,
    /// The line of the last title row that was left out.
    title: Option<usize>,
}

#[derive(Debug, Clone)]
struct Span {
    line: usize,
    cells: Range<usize>,
    /// How many cells a line of text has, with the empty ones at its end.
    written: Option<usize>,
}

/// One row of a [`Table`]. Cells past its end are empty.
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
    span: &'a Span,
}

impl Table {
    /// Reads the table in the file at `path`, gzipped or not. `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, bytes) = input::load(path)?;
        Self::parse(&name, bytes)
    }

    /// Reads a table from a file's bytes. `name` supplies the ending and stands in messages.
    pub fn parse(name: &str, bytes: Vec<u8>) -> Result<Self> {
        let table = input::unpack(bytes).and_then(|bytes| {
            Self::from_binary(&bytes, Format::default().container_for(name))?
                .map_or_else(|| delimited::read(&input::decode(&bytes)), Ok)
        });
        table.map(|table| Self { file: name.to_string(), ..table }).map_err(|fault| fault.in_file(name))
    }

    /// The table in an xlsx or npy file, or `None` if the file is neither.
    pub(crate) fn from_binary(bytes: &[u8], container: Option<Container>) -> Parsed<Option<Self>> {
        if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            Err(Fault::new("this is an old or password-protected Excel file; save it as plain xlsx or CSV"))
        } else if bytes.starts_with(b"\x93NUMPY") || container == Some(Container::Npy) {
            npy::read(bytes).map(Some)
        } else if bytes.starts_with(b"PK\x03\x04") || container == Some(Container::Xlsx) {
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

    /// Whether this is an npy array, which has no labels.
    pub(crate) fn is_array(&self) -> bool {
        self.numbers.len() > 0
    }

    /// Takes the first `count` columns of the file, empty or not, if all its cells lie within them.
    pub(crate) fn restore_empty_columns(&mut self, count: usize) {
        let is_long_enough = self.rows.iter().all(|span| span.written.is_none_or(|written| written >= count));
        if is_long_enough && self.columns.last().is_some_and(|&last| last < count) {
            self.columns = (0..count).collect();
        }
    }

    pub(crate) fn title_line(&self) -> Option<usize> {
        self.title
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
            let filled = u32::try_from(self.text.len()).ok().filter(|_| self.ends.len() < limits::CELLS);
            self.ends.push(filled.ok_or_else(too_many_cells)?);
            if !cell.as_ref().is_empty() {
                end = self.ends.len();
            }
        }
        let written = Some(self.ends.len() - start);
        self.ends.truncate(end);
        if end > start {
            self.rows.push(Span { line, cells: start..end, written });
        }
        Ok(())
    }

    /// Takes off the title and the empty columns.
    fn tidy(mut self) -> Self {
        self.find_columns();
        let titles = self.title_rows();
        if titles > 0 {
            self.title = self.rows.drain(..titles).next_back().map(|span| span.line);
            self.find_columns();
        }
        self
    }

    fn find_columns(&mut self) {
        let mut used = vec![false; self.rows.iter().map(|span| span.cells.len()).max().unwrap_or(0)];
        for span in &self.rows {
            for (used, cell) in used.iter_mut().zip(span.cells.clone()) {
                *used = *used || !self.cell(cell).is_empty();
            }
        }
        self.columns = (0..used.len()).filter(|&column| used[column]).collect();
    }

    /// How many rows at the top are too narrow to belong to the table.
    fn title_rows(&self) -> usize {
        const MOST: usize = 20;
        let top: Vec<Row> = self.rows().take(MOST + 2).collect();
        let Some(usual) = top.last().map(Row::filled).filter(|&filled| filled > 1) else { return 0 };
        let is_lone = |row: &Row| row.filled() == 1 && row.has_only_words() && (row.len() == 1 || usual > 2);
        let lone = top.iter().take_while(|row| is_lone(row)).count();
        // A title with a separator in it has several cells. A header of full width below gives it away.
        let narrow =
            top.iter().take_while(|row| row.len() < top[top.len() - 1].len() && row.is_word(0)).count();
        if narrow > lone && top[narrow].has_only_words() && narrow + 1 < top.len() { narrow } else { lone }
    }
}

fn too_many_cells() -> Fault {
    Fault::new(format!(
        "the table is past the limit of {} cells; list only its entries, or split it",
        limits::CELLS
    ))
}

impl<'a> Row<'a> {
    /// The row's line in a text file, or its number in a sheet or an array, from 1.
    pub fn line(&self) -> usize {
        self.span.line
    }

    /// The cell's text, trimmed, and without the apostrophe that guards a name from spreadsheets.
    pub fn text(&self, column: usize) -> Cow<'a, str> {
        match self.index(column) {
            Some(index) if self.table.is_array() => self.table.numbers.get(index).to_string().into(),
            Some(index) => delimited::unguard(self.table.cell(index)).into(),
            None => "".into(),
        }
    }

    /// The cell's number, or `None` if it is empty. Other text, NaN and infinity are refused.
    pub fn number(&self, column: usize) -> Result<Option<f64>> {
        self.value(column).map_err(|fault| fault.in_file(&self.table.file))
    }

    /// Whether the cell holds text that is not written as a number.
    pub fn is_word(&self, column: usize) -> bool {
        !self.table.is_array() && !self.is_blank(column) && !numbers::is_numeral(&self.text(column))
    }

    /// The number of cells, up to the last one that is not empty.
    pub(crate) fn len(&self) -> usize {
        self.table.columns.partition_point(|&place| place < self.span.cells.len())
    }

    /// The column's number in the file, from 1.
    pub(crate) fn column_number(&self, column: usize) -> usize {
        self.table.columns.get(column).unwrap_or(&column) + 1
    }

    /// Whether this is a line of text that ends before the table's last column.
    pub(crate) fn is_short(&self) -> bool {
        self.span.written.zip(self.table.columns.last()).is_some_and(|(written, &last)| written <= last)
    }

    /// The cell's number if it is plainly one, as 0 and ±1 are. That is quick to find.
    #[inline]
    pub(crate) fn plain_number(&self, column: usize) -> Option<f64> {
        let index = self.index(column)?;
        if self.table.is_array() {
            return Some(self.table.numbers.get(index)).filter(|number| number.is_finite());
        }
        let bytes = &self.table.text.as_bytes()[self.table.bounds(index)];
        let (digit, has_sign) = (bytes.last()?.wrapping_sub(b'0'), bytes[0] == b'-');
        let sign = 1 - 2 * i32::from(has_sign);
        (digit < 10 && bytes.len() == 1 + usize::from(has_sign)).then(|| f64::from(sign * i32::from(digit)))
    }

    pub(crate) fn is_blank(&self, column: usize) -> bool {
        self.index(column).is_none_or(|index| !self.table.is_array() && self.table.cell(index).is_empty())
    }

    pub(crate) fn value(&self, column: usize) -> Parsed<Option<f64>> {
        let value = match self.index(column) {
            Some(index) if self.table.is_array() => Ok(self.table.numbers.get(index)),
            Some(index) if !self.is_blank(column) => self.table.decimal.parse(self.table.cell(index)),
            _ => return Ok(None),
        };
        let problem = match value {
            Ok(value) if value.is_finite() => return Ok(Some(value)),
            Ok(_) => "is not a finite number; replace it",
            Err(problem) => problem,
        };
        Err(self.fault(format!(
            "{} in column {} {problem}",
            quoted(&self.text(column)),
            self.column_number(column)
        )))
    }

    /// The cell as a whole number, 0 or more, if it is one.
    pub(crate) fn whole(&self, column: usize) -> Option<f64> {
        self.value(column).ok().flatten().filter(|value| *value >= 0.0 && value.fract() == 0.0)
    }

    pub(crate) fn fault(&self, problem: impl ToString) -> Fault {
        Fault::at(self.line(), problem)
    }

    fn index(&self, column: usize) -> Option<usize> {
        let index = self.span.cells.start + self.table.columns.get(column)?;
        (index < self.span.cells.end).then_some(index)
    }

    fn filled(&self) -> usize {
        (0..self.len()).filter(|&column| !self.is_blank(column)).count()
    }

    fn has_only_words(&self) -> bool {
        (0..self.len()).all(|column| self.is_blank(column) || self.is_word(column))
    }
}

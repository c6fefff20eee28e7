//! One row of a table, and what its cells hold.

use std::borrow::Cow;

use super::{RowSpan, Table, csv};
use crate::error::{Fault, Parsed, Result, quoted};
use crate::names::folded;
use crate::numbers;

/// One row of a [`Table`]. Cells past its end are empty.
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    pub(super) table: &'a Table,
    pub(super) span: &'a RowSpan,
}

impl<'a> Row<'a> {
    /// The row's line in a text file, or its number in a sheet or an array, from 1.
    pub fn line(&self) -> usize {
        self.span.line as usize
    }

    /// The cell's text, trimmed, and without the apostrophe that guards a name from spreadsheets.
    pub fn text(&self, column: usize) -> Cow<'a, str> {
        match self.index(column) {
            Some(index) if self.table.is_array() => self.table.numbers.get(index).to_string().into(),
            _ => csv::unguard(self.written_text(column)).into(),
        }
    }

    /// The cell's number, or `None` if it is empty. Other text, NaN and infinity are refused.
    pub fn number(&self, column: usize) -> Result<Option<f64>> {
        self.value(column).map_err(|fault| fault.in_file(&self.table.file))
    }

    /// Whether the cell holds text that is not written as a number.
    pub fn is_word(&self, column: usize) -> bool {
        let text = self.written_text(column);
        !text.is_empty() && !numbers::is_numeral(text)
    }

    /// Whether the cell holds a word other than `Inf`, which stands among the numbers of a matrix.
    pub(crate) fn is_label(&self, column: usize) -> bool {
        self.is_word(column) && !self.is_infinite(column)
    }

    pub(crate) fn is_infinite(&self, column: usize) -> bool {
        if self.table.is_array() {
            return self.index(column).is_some_and(|index| self.table.numbers.get(index) == f64::INFINITY);
        }
        let text = self.written_text(column).trim_start_matches('+');
        ["inf", "infinity", "∞"].iter().any(|word| text.eq_ignore_ascii_case(word))
    }

    /// The cell's number, which may be positive infinity.
    pub(crate) fn distance(&self, column: usize) -> Parsed<Option<f64>> {
        // Wording the refusal of each `Inf` would be slow, and so would looking for that word in each number.
        let number =
            self.index(column).filter(|_| !self.table.is_array()).map(|index| self.table.cell(index));
        match number.and_then(|cell| self.table.decimal.parse(cell).ok()) {
            Some(number) if number.is_finite() => Ok(Some(number)),
            _ if self.is_infinite(column) => Ok(Some(f64::INFINITY)),
            _ => self.value(column),
        }
    }

    pub(crate) fn is_number(&self, column: usize) -> bool {
        !self.is_blank(column) && !self.is_word(column)
    }

    pub(crate) fn is_blank(&self, column: usize) -> bool {
        self.index(column).is_none_or(|index| !self.table.is_array() && self.table.cell(index).is_empty())
    }

    /// The number of cells, up to the last one that is not empty.
    pub(crate) fn len(&self) -> usize {
        self.table.columns.partition_point(|&place| place < self.span.cells().len())
    }

    /// The number of cells that are not empty.
    pub(crate) fn filled(&self) -> usize {
        (0..self.len()).filter(|&column| !self.is_blank(column)).count()
    }

    pub(crate) fn has_only_words(&self) -> bool {
        (0..self.len()).all(|column| !self.is_number(column))
    }

    /// The first column that is headed by one of `words`, which are in lower case.
    pub(crate) fn headed(&self, words: &[&str]) -> Option<usize> {
        (0..self.len()).find(|&column| words.contains(&folded(&self.text(column)).as_str()))
    }

    /// Whether the first heading is one that data frames and people give to row numbers.
    pub(crate) fn heads_an_index(&self) -> bool {
        self.is_blank(0)
            || ["Unnamed: 0", "#"].iter().any(|word| self.written_text(0).eq_ignore_ascii_case(word))
    }

    /// The column's number in the file, from 1.
    pub(crate) fn column_number(&self, column: usize) -> usize {
        self.table.columns.get(column).unwrap_or(&column) + 1
    }

    /// Whether this is a line of text that ends before the table's last column.
    pub(crate) fn is_short(&self) -> bool {
        self.table
            .separator
            .and(self.table.columns.last())
            .is_some_and(|&last| self.span.written as usize <= last)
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
        let (text, number) = (quoted(&self.text(column)), self.column_number(column));
        Err(self.fault(format!("{text} in column {number} {problem}")))
    }

    /// The cell as a whole number, 0 or more, if it is one.
    pub(crate) fn whole(&self, column: usize) -> Option<f64> {
        self.value(column).ok().flatten().filter(|value| *value >= 0.0 && value.fract() == 0.0)
    }

    pub(crate) fn fault(&self, problem: impl ToString) -> Fault {
        Fault::at(self.line(), problem)
    }

    pub(crate) fn empty_cell(&self, column: usize, remedy: &str) -> Fault {
        self.fault(format!("column {} is empty; {remedy}", self.column_number(column)))
    }

    /// Whether the first cells of `rows` count up from 0 or from 1.
    pub(crate) fn are_numbered(mut rows: impl Iterator<Item = Self>) -> bool {
        let first = rows.next().and_then(|row| row.whole(0)).filter(|&first| first <= 1.0);
        first.is_some_and(|first| {
            rows.zip(1u32..).all(|(row, at)| row.whole(0) == Some(first + f64::from(at)))
        })
    }

    /// With any apostrophe that guards it. An array has no text.
    pub(super) fn written_text(&self, column: usize) -> &'a str {
        self.index(column).filter(|_| !self.table.is_array()).map_or("", |index| self.table.cell(index))
    }

    fn index(&self, column: usize) -> Option<usize> {
        let index = self.span.start as usize + self.table.columns.get(column)?;
        (index < self.span.end as usize).then_some(index)
    }
}

//! What only the reader of data asks of a table: its empty rows and its margins.

use super::csv::unguard;
use super::{Row, RowSpan, Table};
use crate::lines::MOST_TITLES;

impl Table {
    /// Puts back the rows in which every cell is empty, below any header and above any notes.
    ///
    /// A blank line of text has no cells, so it is a row only where there is one column.
    pub(crate) fn restore_empty_rows(&mut self, has_header: bool) {
        let (Some(first), Some(last)) = (self.rows.first(), self.rows.last()) else { return };
        let top = if has_header || !self.titles.is_empty() { first.line } else { 0 };
        let bottom = if self.footnotes.is_empty() { u32::MAX } else { last.line };
        let mut empty = std::mem::take(&mut self.empty);
        if self.separator.is_none() || self.width() == 1 {
            empty.retain(|span| span.line < first.line || span.line > last.line);
            for (above, below) in self.rows().zip(&self.rows[1..]) {
                let lines = above.last_line() as u32 + 1..below.line;
                empty.extend(lines.map(|line| RowSpan { line, start: 0, end: 0, written: u32::MAX }));
            }
        }
        empty.retain(|span| (top..bottom).contains(&span.line) && !Row { table: self, span }.is_short());
        if !empty.is_empty() {
            self.rows.extend(empty);
            self.rows.sort_by_key(|span| span.line);
        }
    }

    /// How many lines of text there are between the row at `index` and the one above it.
    pub(crate) fn blank_lines_above(&self, index: usize) -> usize {
        let line = self.row(index).line();
        let above = index.checked_sub(1).map(|above| self.row(above)).filter(|above| above.line() + 1 < line);
        above.map_or(0, |above| line.saturating_sub(above.last_line() + 1))
    }

    /// The cells of each line of the title, and of the notes below. The blank lines among them and
    /// beside the table have none.
    pub(crate) fn margins(&self) -> [Vec<Vec<String>>; 2] {
        let lines = |spans: &mut dyn Iterator<Item = &RowSpan>| {
            let (mut lines, mut last_line) = (Vec::new(), None::<usize>);
            for span in spans {
                let blank = last_line.map_or(0, |last| (span.line as usize).saturating_sub(last + 1));
                let cells = Vec::from_iter(span.cells().map(|index| unguard(self.cell(index)).to_string()));
                lines.extend(std::iter::repeat_n(Vec::new(), blank.min(MOST_TITLES)));
                lines.push(if self.separator == Some(b' ') { vec![cells.join(" ")] } else { cells });
                last_line = Some(Row { table: self, span }.last_line());
            }
            lines
        };
        if self.is_array() {
            return Default::default();
        }
        let mut above = lines(&mut self.titles.iter().chain(self.rows.first()));
        let below = lines(&mut self.rows.last().into_iter().chain(&self.footnotes));
        above.pop();
        [above, below.into_iter().skip(1).collect()]
    }

    pub(crate) fn is_semicolon_separated(&self) -> bool {
        self.separator == Some(b';')
    }
}

impl Row<'_> {
    /// In a text, a quoted cell may run over several lines.
    fn last_line(&self) -> usize {
        let cells = self.span.cells().filter(|_| self.table.separator.is_some());
        self.line() + cells.map(|index| self.table.cell(index).matches('\n').count()).sum::<usize>()
    }
}

//! Takes off what people put around a table: titles, margins, rules, notes and repeated headers.

use super::{Row, RowSpan, Table};
use crate::lines::MOST_TITLES;

impl Table {
    pub(super) fn tidy(mut self) -> Self {
        self.find_columns();
        self.drop_footnotes();
        self.drop_titles(self.title_rows());
        if self.len() > 1 && is_rule(self.row(1)) {
            self.rows.remove(1);
        }
        self.drop_repeated_headers();
        self
    }

    /// The last row that was taken for a title.
    pub(crate) fn title(&self) -> Option<Row<'_>> {
        self.titles.last().map(|span| Row { table: self, span })
    }

    /// Puts the titles back from the first one that `is_data`. It is given the rows below them too.
    pub(crate) fn restore_titles(&mut self, is_data: impl Fn(Row, &[Row]) -> bool) {
        let count = self.titles.len();
        if count > 0 {
            self.rows.splice(..0, std::mem::take(&mut self.titles));
            self.find_columns();
            let below: Vec<Row> = self.rows().skip(count).collect();
            let titles = self.rows().take(count).take_while(|&row| !is_data(row, &below)).count();
            self.drop_titles(titles);
        }
    }

    /// Takes the first `count` columns of the file, empty or not, if all its cells lie within them.
    pub(crate) fn restore_empty_columns(&mut self, count: usize) {
        let is_long_enough =
            self.separator.is_none() || self.rows.iter().all(|span| span.written as usize >= count);
        if is_long_enough && self.columns.last().is_some_and(|&last| last < count) {
            self.columns = (0..count).collect();
        }
    }

    fn drop_titles(&mut self, count: usize) {
        if count > 0 {
            self.titles = self.rows.drain(..count).collect();
            self.find_columns();
        }
    }

    pub(super) fn find_columns(&mut self) {
        let mut used = vec![false; self.rows.iter().map(|span| span.cells().len()).max().unwrap_or(0)];
        for span in &self.rows {
            for (used, cell) in used.iter_mut().zip(span.cells()) {
                *used = *used || !self.cell(cell).is_empty();
            }
        }
        self.columns = (0..used.len()).filter(|&column| used[column]).collect();
    }

    /// How many rows at the top are too narrow to belong to the table.
    fn title_rows(&self) -> usize {
        let top: Vec<Row> = self.rows().take(MOST_TITLES + 2).collect();
        let Some(last) = top.last() else { return 0 };
        // The last row of an upper triangle has one cell, so a few rows have a say.
        let usual = top.iter().rev().take(3).map(Row::filled).max().unwrap_or(0);
        if usual < 2 {
            // Above one column, only a title in the margin stands out.
            return top.iter().take_while(|row| row.len() < last.len() && row.has_only_words()).count();
        }
        let is_lone = |row: &&Row| row.filled() == 1 && (row.len() == 1 || usual > 2);
        let heads = |at: usize| at + 1 < top.len() && top[at].has_only_words();
        // A title that is a number, such as a year, needs a header below to give it away.
        let lone = match top.iter().take_while(is_lone).count() {
            count if heads(count) => count,
            _ => top.iter().take_while(|row| is_lone(row) && row.has_only_words()).count(),
        };
        // A title with a separator in it has several cells. A header of full width gives that away too,
        // and so does an empty row above far wider rows.
        let narrow =
            lone + top[lone..].iter().take_while(|row| row.len() < last.len() && row.is_word(0)).count();
        let is_set_off = || {
            top[narrow].line() > top[narrow - 1].line() + 1
                && !top[narrow].is_word(0)
                && top[..narrow].iter().all(|row| row.len() + 1 < top[narrow].len())
        };
        if narrow > lone && (heads(narrow) || is_set_off()) { narrow } else { lone }
    }

    /// Joined files have their header several times. A column of numbers shows that it is one.
    fn drop_repeated_headers(&mut self) {
        let Some(first) = self.rows().next().filter(Row::has_only_words) else { return };
        let cells = |span: &RowSpan| span.cells().map(|index| self.cell(index));
        let repeats = |row: &Row| cells(row.span).eq(cells(first.span));
        let Some(other) = self.rows().find(|row| !repeats(row)) else { return };
        let is_numbers = |column| self.rows().all(|row| !row.is_word(column) || repeats(&row));
        let is_header =
            || (0..first.len()).find(|&c| first.is_word(c) && other.is_number(c)).is_some_and(is_numbers);
        if self.rows().skip(1).any(|row| repeats(&row)) && is_header() {
            let body = self.rows().filter(|row| !repeats(row));
            self.rows = [first].into_iter().chain(body).map(|row| *row.span).collect();
        }
    }
}

/// Whether the row is the line under the header of a Markdown table.
fn is_rule(row: Row) -> bool {
    let is_dashes = |column| {
        let cell = row.written_text(column);
        cell.len() >= 3 && cell.contains('-') && cell.bytes().all(|byte| byte == b'-' || byte == b':')
    };
    (0..row.table.width()).all(is_dashes)
}

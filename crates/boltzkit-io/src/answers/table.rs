//! Finds the values in a table: beside their names, under them, or alone.

use std::collections::HashSet;

use super::values::GivenValue;
use crate::error::Parsed;
use crate::lines::MOST_TITLES;
use crate::table::{Row, Table};

const NAME_HEADINGS: [&str; 5] = ["variable", "name", "state", "node", "unit"];
const VALUE_HEADINGS: [&str; 3] = ["value", "probability", "p"];

/// What is looked for.
pub(super) struct ExpectedValues<'a> {
    pub size: usize,
    /// The index of a name.
    pub find: &'a dyn Fn(&str) -> Option<usize>,
}

/// The truth that a word stands for.
pub(super) fn truth(word: &str) -> Option<bool> {
    [false, true].into_iter().find(|truth| word.eq_ignore_ascii_case(&truth.to_string()))
}

/// Whether the cell is a word that can be no value.
fn is_label(row: Row, column: usize) -> bool {
    row.is_word(column) && truth(&row.text(column)).is_none()
}

fn given(row: Row, column: usize, name: Option<String>) -> Parsed<GivenValue> {
    if row.is_blank(column) {
        return Err(row.empty_cell(column, "give the value, or remove the row"));
    }
    let number = if row.is_word(column) { None } else { row.value(column)? };
    let value = number.map_or_else(|| row.text(column).into_owned(), |number| number.to_string());
    Ok(GivenValue { line: Some(row.line()), name, value })
}

impl ExpectedValues<'_> {
    pub fn in_table(&self, table: &Table) -> Parsed<Vec<GivenValue>> {
        if table.is_empty() {
            return Ok(Vec::new());
        }
        table.check_size()?;
        let rows: Vec<Row> = table.rows().collect();
        let is_header = |row: &Row| {
            row.headed(&NAME_HEADINGS).is_some()
                && (0..row.len()).all(|column| row.is_blank(column) || is_label(*row, column))
        };
        let has_name = |row: &Row| (0..row.len()).any(|column| self.is_known(*row, column));
        let start = rows
            .iter()
            .take(MOST_TITLES)
            .position(|row| is_header(row) || (has_name(row) && row.filled() >= self.size.min(2)));
        let below = &rows[start.unwrap_or(0)..];
        match self.names_across(below).filter(|_| !table.is_array()) {
            Some(columns) => across(below, &columns),
            None if is_header(&below[0]) && below[0].filled() > 1 => {
                down(&below[1..], Some(below[0]), below[0].headed(&NAME_HEADINGS).unwrap_or(0))
            }
            None => match self.names_down(table, &rows) {
                Some(column) => {
                    let titles = self.titles(&rows, column);
                    down(&rows[titles..], titles.checked_sub(1).map(|last| rows[last]), column)
                }
                None => self.alone(table, &rows),
            },
        }
    }

    fn is_known(&self, row: Row, column: usize) -> bool {
        (self.find)(&row.text(column)).is_some()
    }

    /// The columns of the names, if the first row has them and the second has their values.
    fn names_across(&self, rows: &[Row]) -> Option<Vec<usize>> {
        let &[first, second, ..] = rows else { return None };
        let known: Vec<usize> = (0..first.len()).filter(|&column| self.is_known(first, column)).collect();
        let distinct =
            known.iter().map(|&column| (self.find)(&first.text(column))).collect::<HashSet<_>>().len();
        let are_words = known.iter().any(|&column| first.is_word(column));
        let heads_names =
            known.iter().any(|&column| is_label(second, column) && self.is_known(second, column));
        let is_across = match are_words {
            true => !heads_names && (distinct == self.size || 2 * distinct > first.filled()),
            // Two such rows can also be two names beside their values, but those then mean the same.
            false => distinct == self.size && rows.len() == 2,
        };
        // With every name there, the other columns hold such things as an energy. Otherwise they may be slips.
        let headed = || (0..first.len()).filter(|&column| !first.is_blank(column)).collect();
        is_across.then(|| if distinct == self.size { known } else { headed() })
    }

    /// The column that has the names, if there is one beside the values.
    fn names_down(&self, table: &Table, rows: &[Row]) -> Option<usize> {
        let last = rows[rows.len() - 1];
        let known = |column| {
            rows.iter().filter_map(|row| (self.find)(&row.text(column))).collect::<HashSet<_>>().len()
        };
        // Names stand near the left, perhaps after a row number and a value.
        let (count, column) = (0..table.width().min(4))
            .rev()
            .map(|column| (known(column), column))
            .max_by_key(|pair| pair.0)?;
        let is_named = rows.iter().any(|row| row.is_word(column) && self.is_known(*row, column));
        let is_numbered = 2 * count > self.size && (rows.len() > 1 || self.size == 1);
        (last.filled() > 1 || is_named && table.width() > 1).then_some(())?;
        (is_named || is_numbered).then_some(column).or(is_label(last, 0).then_some(0))
    }

    /// How many rows stand above the first name. One too many would leave a variable with no value.
    fn titles(&self, rows: &[Row], names: usize) -> usize {
        let spare = rows.len().saturating_sub(self.size);
        let is_title = |&(at, row): &(usize, &Row)| {
            !self.is_known(*row, names) && (at < spare || row.is_blank(names) || row.has_only_words())
        };
        rows.iter().enumerate().take(MOST_TITLES).take_while(is_title).count()
    }

    /// Values in the variables' order, in any arrangement, perhaps under a title and a header.
    fn alone(&self, table: &Table, rows: &[Row]) -> Parsed<Vec<GivenValue>> {
        let is_heading = |row: &Row| (0..row.len()).any(|column| is_label(*row, column));
        let words = rows.iter().take(MOST_TITLES).rposition(is_heading).map_or(0, |last| last + 1);
        // Words above all the values are titles. Above too few, all but the first are bad cells.
        let is_whole = rows[words..].iter().map(Row::filled).sum::<usize>() >= self.size;
        let (above, body) = rows.split_at(if is_whole { words } else { usize::from(is_heading(&rows[0])) });
        let (header, body) = match body {
            // A data frame heads a series with 0.
            [first, rest @ ..] if first.is_blank(0) && rest.len() == self.size => (Some(first), rest),
            _ => (above.last(), body),
        };
        let is_numbered = Row::are_numbered(body.iter().copied());
        if body.len() == self.size && header.is_some_and(|header| header.len() == 2) && is_numbered {
            return body.iter().map(|&row| given(row, 1, None)).collect();
        }
        // A spreadsheet puts no quotes around the decimal commas of a single column.
        if body.len() == self.size
            && table.is_comma_separated()
            && header.is_none_or(|header| header.len() == 1)
            && body.iter().all(|row| row.len() <= 2)
            && !is_numbered
        {
            let joined = |row: &Row| Vec::from_iter((0..row.len()).map(|column| row.text(column))).join(".");
            return Ok(body.iter().map(|row| GivenValue::on_line(row.line(), &joined(row))).collect());
        }
        body.iter().flat_map(|&row| (0..row.len()).map(move |column| given(row, column, None))).collect()
    }
}

fn across(rows: &[Row], columns: &[usize]) -> Parsed<Vec<GivenValue>> {
    if let Some(further) = rows.get(2) {
        return Err(further.fault("there is more than one row under the names; keep the one to read"));
    }
    columns.iter().map(|&column| given(rows[1], column, Some(rows[0].text(column).into_owned()))).collect()
}

/// Of several columns of values with no telling heading, the first is read.
fn down(rows: &[Row], header: Option<Row>, names: usize) -> Parsed<Vec<GivenValue>> {
    let Some(&first) = rows.first() else { return Ok(Vec::new()) };
    let is_used =
        |&column: &usize| header.is_some_and(|header| !header.is_blank(column)) || !first.is_blank(column);
    let width = first.len().max(header.map_or(0, |header| header.len()));
    let beside = || (names + 1..width).chain((0..names).rev()).find(is_used);
    let values = header.and_then(|header| header.headed(&VALUE_HEADINGS)).filter(|&column| column != names);
    let values = values.or_else(beside).unwrap_or(names + 1);
    let item = |&row: &Row| match row.len() > width {
        true => Err(row.fault(
            "the row has more cells than the first; put quotes around a cell that has the separator in it",
        )),
        false => given(row, values, Some(row.text(names).into_owned())),
    };
    rows.iter().map(item).collect()
}

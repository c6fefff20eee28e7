//! Tells the labels around a square matrix from its numbers.

use std::collections::HashSet;

use boltzkit::Names;

use super::edge_table::ASK_HEADER;
use crate::error::{AtLine, Parsed, quoted};
use crate::headings::says_total;
use crate::names::{Lookup, names_from};
use crate::table::{Row, Table};

/// Words in the corner that make labels of whatever stands beside and below them.
pub(super) const CORNERS: [&str; 6] = ["variable", "name", "id", "node", "city", "from"];

/// Where the numbers lie in the table, and whose they are.
pub(crate) struct MatrixLabels {
    /// The rows and columns that labels take.
    pub top: usize,
    pub left: usize,
    pub names: Names,
    /// The variable of each row. Columns are in the variables' order.
    order: Vec<usize>,
}

impl MatrixLabels {
    pub fn of(table: &Table) -> Parsed<Self> {
        let labels = Self::found(table)?;
        if labels.ends_in_totals(table) {
            return Err(table
                .row(table.len() - 1)
                .fault("this row and the last column hold totals; delete both"));
        }
        Ok(labels)
    }

    /// Whether the last variable is called a total, and its column has the sums of the rows.
    fn ends_in_totals(&self, table: &Table) -> bool {
        let Some(last) = self.names.len().checked_sub(1) else { return false };
        let number = |row: Row, column| row.value(self.left + column).ok().flatten().unwrap_or(0.0);
        let is_summed = |row: Row| {
            let sum: f64 = (0..last.min(row.len())).map(|column| number(row, column)).sum();
            (sum - number(row, last)).abs() <= 1e-3 * sum.abs()
        };
        let others = || self.rows(table).filter(|&(_, own)| own != last).map(|(row, _)| row);
        says_total(&self.names.get(last))
            && others().all(is_summed)
            && others().any(|row| number(row, last) != 0.0)
    }

    fn found(table: &Table) -> Parsed<Self> {
        table.check_size()?;
        let (height, width, first) = (table.len(), table.width(), table.row(0));
        let across = |from: usize| {
            names_from((from..first.len()).map(|column| first.text(column).into_owned()).collect())
                .at_line(first.line())
        };
        let labelled =
            |left, names: Names| Ok(Self { top: 1, left, order: match_rows(table, left, &names)?, names });
        let in_order = |top, left, names: Names| Self { top, left, order: (0..names.len()).collect(), names };
        let body = || table.rows().skip(1);
        if height == width && height > 1 && has_both_labels(table) {
            // R leaves the corner out, so its header is one cell short.
            labelled(1, across(usize::from(first.len() == width || first.is_blank(0)))?)
        } else if height == width {
            Ok(in_order(0, 0, Names::numbered(usize::from(!table.is_array()), width)))
        } else if height == width + 1
            && first.len() == width
            && !first.is_blank(0)
            && !table.is_array()
            && is_header(first)
        {
            Ok(in_order(1, 0, across(0)?))
        } else if width == height + 1
            && first.heads_an_index()
            && Row::are_numbered(body())
            && body().all(|row| row.is_label(1))
        {
            labelled(2, across(2)?)
        } else if width == height + 1 && table.rows().all(|row| row.is_label(0)) && !is_header(first) {
            Ok(in_order(0, 1, names_from(table.rows().map(|row| row.text(0).into_owned()).collect())?))
        } else {
            let usual = table.row(height / 2).len();
            let odd = table.rows().find(|row| row.len() != usual);
            Err(odd.unwrap_or(table.row(height - 1)).fault(format!(
                "the table has {height} rows and {width} columns, so it is not a square matrix; look for missing \
                 or extra cells, or put an empty row below a title. If it is a list, {ASK_HEADER}"
            )))
        }
    }

    /// Each row of numbers, with its variable.
    pub fn rows<'a>(&self, table: &'a Table) -> impl Iterator<Item = (Row<'a>, usize)> {
        table.rows().skip(self.top).zip(self.order.iter().copied())
    }

    /// The variables under which `row` has cells. Of the empty ones past its end, it gives the first
    /// below, on and above the diagonal, so that bare labels take no quadratic time.
    pub fn columns(&self, row: Row, own: usize) -> impl Iterator<Item = usize> {
        let (size, length) = (self.names.len(), row.len().saturating_sub(self.left));
        let diagonal = (own..own + 2).filter(move |&column| column > length);
        (0..=length).chain(diagonal).filter(move |&column| column < size)
    }
}

/// Whether the row is mostly words, or counts up from 0 or 1 as the header of a data frame does.
pub(crate) fn is_header(row: Row) -> bool {
    let words = (0..row.len()).filter(|&column| row.is_label(column)).count();
    let counts_from =
        |first: usize| (0..row.len()).all(|column| row.text(column) == (first + column).to_string());
    2 * words > row.len() || counts_from(0) || counts_from(1)
}

/// Whether each row below the first begins with one of its cells.
pub(crate) fn header_names_each_row(table: &Table) -> bool {
    let first = table.row(0);
    let headings: HashSet<_> = (0..first.len()).map(|column| first.text(column)).collect();
    table.rows().skip(1).all(|row| headings.contains(&row.text(0)))
}

/// Whether the corner is empty or a word, and the rest of the diagonal is the same.
pub(crate) fn corner_is_like_the_diagonal(table: &Table) -> bool {
    table.rows().enumerate().all(|(at, row)| !row.is_number(at) && row.text(at) == table.row(0).text(0))
}

/// Whether a table with as many rows as columns has labels on top and on the left.
pub(crate) fn has_both_labels(table: &Table) -> bool {
    let first = table.row(0);
    if first.is_number(0) || first.is_infinite(0) {
        return false;
    }
    let has_words = (1..first.len()).any(|column| first.is_label(column))
        || table.rows().skip(1).all(|row| row.is_label(0));
    if has_words || first.headed(&CORNERS) == Some(0) {
        return true;
    }
    // Numbers are labels only if they look like ids. Otherwise the corner is a missing value.
    let Some(mut ids) = (1..first.len()).map(|column| first.whole(column)).collect::<Option<Vec<f64>>>()
    else {
        return false;
    };
    let rise = ids.is_sorted_by(|a, b| a < b);
    ids.sort_by(f64::total_cmp);
    let count = ids.is_sorted_by(|a, b| a + 1.0 == *b);
    match corner_is_like_the_diagonal(table) {
        true => count && rise && (ids.first() <= Some(&1.0) || ids.len() > 3),
        false => count || rise,
    }
}

/// The column that each row's label names. The labels stand in the last of `left` columns.
fn match_rows(table: &Table, left: usize, names: &Names) -> Parsed<Vec<usize>> {
    if names.len() + left != table.width() {
        return Err(table
            .row(0)
            .fault("a column has no label; label every column, or remove the extra cells"));
    }
    let (lookup, mut seen) = (Lookup::new(names), vec![false; names.len()]);
    let column_of = |row: Row| {
        let label = row.text(left - 1);
        match lookup.find(&label) {
            Some(column) if !std::mem::replace(&mut seen[column], true) => Ok(column),
            found => Err(row.fault(format!(
                "the row label {} {}; give rows and columns the same labels, and check that no row is missing",
                quoted(&label),
                if found.is_some() { "is used twice" } else { "is not among the column labels" }
            ))),
        }
    };
    table.rows().skip(1).map(column_of).collect()
}

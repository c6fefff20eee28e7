//! A square matrix in a table, with or without labels.

use boltzkit::{Names, Network, View};

use super::push;
use super::square::{Square, dense, require_meaning};
use crate::error::{AtLine, Fault, Parsed, quoted};
use crate::names::{folded, names_from};
use crate::table::delimited::guard;
use crate::table::{Row, Table};

/// Where the numbers lie in the table, and whose they are.
pub(crate) struct Frame {
    /// The rows and columns that labels take: 0 or 1.
    pub top: usize,
    pub left: usize,
    pub names: Names,
    /// The variable of each row. Columns are in the variables' order.
    pub order: Vec<usize>,
}

pub(crate) fn read(table: &Table, meaning: Option<View>) -> Parsed<Network> {
    let frame = frame(table)?;
    let size = frame.names.len();
    let mut square = Square::new(require_meaning(meaning)?, size)?;
    let mut blanks = Blanks::default();
    for (row, &i) in table.rows().skip(frame.top).zip(&frame.order) {
        for j in 0..size {
            let value = row.value(frame.left + j)?;
            blanks.see(i, j, value.is_none().then_some((row.line(), row.column_number(frame.left + j))));
            square.add(i, j, value.unwrap_or(0.0)).at_line(row.line())?;
        }
    }
    blanks.check(frame.top + frame.left == 2)?;
    let builder = square.finish(|index| quoted(&frame.names.get(index)))?;
    Ok(builder.build().with_names(frame.names)?)
}

pub(crate) fn frame(table: &Table) -> Parsed<Frame> {
    let (height, width, first) = (table.len(), table.width(), table.row(0));
    let across = |from: usize| (from..first.len()).map(|column| first.text(column).into_owned()).collect();
    let down = |from: usize| table.rows().skip(from).map(|row| row.text(0).into_owned()).collect();
    let in_order = |top, left, names: Names| Frame { top, left, order: (0..names.len()).collect(), names };
    if height == width && height > 1 && has_both_labels(table) {
        // R leaves the corner out, so its header is one cell short.
        let corner = usize::from(first.len() == width || first.is_blank(0));
        let names = names_from(across(corner)).at_line(first.line())?;
        Ok(Frame { top: 1, left: 1, order: match_rows(table, &names)?, names })
    } else if height == width {
        Ok(in_order(0, 0, Names::numbered(usize::from(!table.is_array()), width)))
    } else if height == width + 1
        && first.len() == width
        && !first.is_blank(0)
        && !table.is_array()
        && is_header(first)
    {
        Ok(in_order(1, 0, names_from(across(0)).at_line(first.line())?))
    } else if width == height + 1 && table.rows().all(|row| row.is_word(0)) && !is_header(first) {
        Ok(in_order(0, 1, names_from(down(0))?))
    } else {
        let odd = table.rows().skip(1).find(|row| row.len() != table.row(1).len());
        Err(odd.unwrap_or(table.row(height - 1)).fault(format!(
            "the table has {height} rows and {width} columns, so it is not a square matrix; look for missing \
             or extra cells, or if it is an edge list, head its columns `from`, `to` and `weight`"
        )))
    }
}

/// Whether the row is mostly words, or counts up from 0 or 1 as the header of a data frame does.
pub(super) fn is_header(row: Row) -> bool {
    let words = (0..row.len()).filter(|&column| row.is_word(column)).count();
    let counts_from =
        |first: usize| (0..row.len()).all(|column| row.text(column) == (first + column).to_string());
    2 * words > row.len() || counts_from(0) || counts_from(1)
}

/// Whether a table with as many rows as columns has labels on top and on the left.
pub(super) fn has_both_labels(table: &Table) -> bool {
    let first = table.row(0);
    if !first.is_blank(0) && !first.is_word(0) {
        return false;
    }
    if (1..first.len()).any(|column| first.is_word(column)) || table.rows().skip(1).all(|row| row.is_word(0))
    {
        return true;
    }
    // Numbers are labels only if they rise like ids. Otherwise the corner is a missing value.
    let ids: Option<Vec<f64>> = (1..first.len()).map(|column| first.whole(column)).collect();
    ids.is_some_and(|ids| {
        ids.is_sorted_by(|a, b| a < b) && (ids.first() <= Some(&1.0) || !table.row(1).is_blank(1))
    })
}

/// The column that each row's label names.
fn match_rows(table: &Table, names: &Names) -> Parsed<Vec<usize>> {
    if names.len() + 1 != table.width() {
        return Err(table
            .row(0)
            .fault("a column has no label; label every column, or remove the extra cells"));
    }
    let mut seen = vec![false; names.len()];
    let column_of = |row: Row| {
        let label = row.text(0);
        let same_letters = || names.iter().position(|name| folded(&name) == folded(&label));
        match names.find(&label).or_else(same_letters) {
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

/// The first empty cell, as line and column, and whether any is filled: below, on and above the diagonal.
#[derive(Default)]
struct Blanks([(Option<(usize, usize)>, bool); 3]);

impl Blanks {
    fn see(&mut self, i: usize, j: usize, blank: Option<(usize, usize)>) {
        let (first, filled) = &mut self.0[usize::from(j >= i) + usize::from(j > i)];
        *first = first.or(blank);
        *filled |= blank.is_none();
    }

    /// A whole triangle may be empty. So may the diagonal, if labels fix the matrix's size.
    fn check(&self, labelled: bool) -> Parsed<()> {
        let [below, diagonal, above] = self.0;
        let gaps = [below, (diagonal.0, diagonal.1 || !labelled), above]
            .map(|(first, filled)| first.filter(|_| filled));
        gaps.into_iter().flatten().min().map_or(Ok(()), |(line, column)| {
            Err(Fault::at(
                line,
                format!("column {column} is empty; write 0 there, or check whether the row is cut short"),
            ))
        })
    }
}

/// Always with labels, which keep the numbering and tell a small matrix from an edge list.
pub(crate) fn write(network: &Network) -> Parsed<String> {
    let (values, names) = (dense(network)?, network.names());
    let mut text = String::new();
    names.iter().for_each(|name| push(&mut text, format_args!(",{}", guard(&name))));
    for (name, row) in names.iter().zip(values.chunks(network.len().max(1))) {
        push(&mut text, format_args!("\n{}", guard(&name)));
        row.iter().for_each(|value| push(&mut text, format_args!(",{value}")));
    }
    Ok(text + "\n")
}

//! A network as a square matrix in a table.

use boltzkit::{Network, View};

use super::matrix_labels::{CORNERS, MatrixLabels};
use super::push;
use super::square_matrix::{SquareMatrix, dense, require_meaning};
use crate::error::{AtLine, Parsed, quoted};
use crate::numbers::is_numeral;
use crate::table::csv::guard;
use crate::table::{Row, Table};

pub(crate) fn read(table: &Table, meaning: Option<View>) -> Parsed<Network> {
    let labels = MatrixLabels::of(table)?;
    let size = labels.names.len();
    let mut square = SquareMatrix::new(require_meaning(meaning)?, size)?;
    let mut blanks = Blanks::default();
    for (row, i) in labels.rows(table) {
        for j in labels.columns(row, i) {
            let value = row.value(labels.left + j)?;
            blanks.see(i, j, value.is_none().then_some((row, labels.left + j)));
            square.add(i, j, value.unwrap_or(0.0)).at_line(row.line())?;
        }
    }
    blanks.check(labels.top > 0 && labels.left > 0)?;
    let builder = square.finish(|index| quoted(&labels.names.get(index)))?;
    Ok(builder.build().with_names(labels.names)?)
}

/// The first empty cell, as row and column, and whether any is filled: below, on and above the diagonal.
#[derive(Default)]
struct Blanks<'a>([(Option<(Row<'a>, usize)>, bool); 3]);

impl<'a> Blanks<'a> {
    fn see(&mut self, i: usize, j: usize, blank: Option<(Row<'a>, usize)>) {
        let (first, filled) = &mut self.0[usize::from(j >= i) + usize::from(j > i)];
        *first = first.or(blank);
        *filled |= blank.is_none();
    }

    /// A whole triangle may be empty. So may the diagonal, if labels fix the matrix's size.
    fn check(&self, labelled: bool) -> Parsed<()> {
        let [below, diagonal, above] = self.0;
        let gaps = [below, (diagonal.0, diagonal.1 || !labelled), above]
            .map(|(first, filled)| first.filter(|_| filled));
        let first = gaps.into_iter().flatten().min_by_key(|(row, column)| (row.line(), *column));
        first.map_or(Ok(()), |(row, column)| {
            Err(row.empty_cell(column, "write 0 there, or check whether the row is cut short"))
        })
    }
}

/// Always with labels, which keep the numbering and tell a small matrix from an edge list.
pub(crate) fn write(network: &Network) -> Parsed<String> {
    let (values, names) = (dense(network)?, network.names());
    // Under an empty corner, numbers in any order would pass for values.
    let needs_corner = names.first_number().is_none() && names.iter().all(|name| is_numeral(&name));
    let mut text = String::from(if needs_corner { CORNERS[0] } else { "" });
    names.iter().for_each(|name| push(&mut text, format_args!(",{}", guard(&name))));
    for (name, row) in names.iter().zip(values.chunks(network.len().max(1))) {
        push(&mut text, format_args!("\n{}", guard(&name)));
        row.iter().for_each(|value| push(&mut text, format_args!(",{value}")));
    }
    Ok(text + "\n")
}

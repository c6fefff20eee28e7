//! Tells whether a table is an edge list or a matrix.

use std::collections::HashSet;

use boltzkit::{Network, View};

use super::{edges, frame, matrix};
use crate::error::Parsed;
use crate::format::{Format, Layout};
use crate::table::{Row, Table};

pub(crate) fn read(table: &Table, format: &Format) -> Parsed<Network> {
    table.check_size()?;
    match format.layout.map_or_else(|| layout(table, format.meaning), Ok)? {
        Layout::Edges => edges::read(table, format.meaning),
        Layout::Matrix => matrix::read(table, format.meaning),
    }
}

fn layout(table: &Table, meaning: Option<View>) -> Parsed<Layout> {
    let (height, width, first) = (table.len(), table.width(), table.row(0));
    let last = table.row(height - 1);
    let labelled = height == width && height > 1 && frame::has_both_labels(table);
    // A matrix has a label for each row in its header, which may be `u, v, w` or `i, j, k`.
    if table.is_array() || (labelled && !last.is_word(1) && frame::header_names_each_row(table)) {
        return Ok(Layout::Matrix);
    }
    let has_names = last.is_word(0) && last.is_word(1);
    let numbered = |row: &Row| row.whole(0).is_some() && row.whole(1).is_some();
    let body = || table.rows().skip(usize::from(first.is_word(1)));
    // Single letters may also label the columns of a matrix.
    let fits_matrix =
        height == width + 1 && first.text(0).len() == 1 && (width > 3 || !body().all(|row| numbered(&row)));
    if has_names || (edges::headed_columns(table).is_some() && (!fits_matrix || last.is_word(0))) {
        return Ok(Layout::Edges);
    }
    let could_be_square = height <= width || (height == width + 1 && frame::is_header(first));
    if (2..=3).contains(&table.row(height.min(3) / 2).len()) && !could_be_square && height > width {
        return Ok(Layout::Edges);
    }
    // No one lists a pair twice in so few edges, or gives a graph a loop.
    let mut pairs = HashSet::new();
    let is_new_edge = |row: Row| {
        let (i, j) = (row.text(0).min(row.text(1)), row.text(0).max(row.text(1)));
        numbered(&row)
            && (i != j || meaning != Some(View::MaxCut))
            && pairs.insert((i.to_string(), j.to_string()))
    };
    if (2..=3).contains(&width)
        && !(width == 2 && height == 2 && meaning.is_some())
        && body().all(is_new_edge)
    {
        return Err(first.fault(
            "a table this small could be an edge list or a matrix; say which, \
             as in --format edges or --format matrix,qubo",
        ));
    }
    Ok(Layout::Matrix)
}

//! A matrix of distances in a table, with or without labels. A row is where a leg begins.

use boltzkit::tour::Cities;

use crate::error::{AtLine, Parsed, quoted};
use crate::formats::matrix_labels::{MatrixLabels, corner_is_like_the_diagonal};
use crate::notes::Notes;
use crate::table::Table;

pub(crate) fn read(table: &Table, notes: &mut Notes) -> Parsed<Cities> {
    let labels = MatrixLabels::of(table)?;
    let (count, first) = (labels.names.len(), table.row(0));
    Cities::check_count(count, true)?;
    if labels.top + labels.left == 0
        && !first.is_number(0)
        && !first.is_infinite(0)
        && !corner_is_like_the_diagonal(table)
    {
        return Err(first.fault(
            "this row could be labels or distances; in its first cell, write `name` for labels, or else 0",
        ));
    }
    let mut values = vec![0.0; count * count];
    // Below and above the diagonal: the first empty cell, and whether any distance is not 0.
    let (mut blank, mut is_used) = ([None; 2], [false; 2]);
    for (row, from) in labels.rows(table) {
        // The diagonal may hold anything, such as a dash.
        for to in labels.columns(row, from).filter(|&to| to != from) {
            let (column, side) = (labels.left + to, usize::from(to > from));
            let Some(value) = row.distance(column)? else {
                blank[side].get_or_insert((row, column));
                continue;
            };
            Cities::check_distance(value).at_line(row.line())?;
            values[from * count + to] = value;
            is_used[side] |= value != 0.0;
        }
    }
    let gaps = [0, 1].map(|side| {
        blank[side].filter(|_| is_used[side] || (!is_used[1 - side] && blank[1 - side].is_some()))
    });
    if let Some((row, column)) = gaps.into_iter().flatten().min_by_key(|(row, column)| (row.line(), *column))
    {
        return Err(row.empty_cell(column, "give the distance, or Inf where there is no road"));
    }
    // A triangle that is empty or all zeros stands for the mirror image of the other.
    if is_used[0] != is_used[1] {
        for (i, j) in (0..count).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let distance = values[i * count + j] + values[j * count + i];
            (values[i * count + j], values[j * count + i]) = (distance, distance);
        }
    }
    notes.extend(free_road(&values, count).map(|pair| {
        let [from, to] = pair.map(|city| quoted(&labels.names.get(city)));
        format!("the 0 from {from} to {to} is a road of no length, though they are not at one place; Inf means no road")
    }));
    Ok(Cities::from_matrix(count, values)?.with_names(labels.names)?)
}

/// Two cities at distance 0 that differ in their distances to others, as two at one place would not.
fn free_road(values: &[f64], count: usize) -> Option<[usize; 2]> {
    let row = |city: usize| &values[city * count..][..count];
    let first_zero = |from: usize| Some([from, (0..count).find(|&to| to != from && row(from)[to] == 0.0)?]);
    (0..count).filter_map(first_zero).find(|&[from, to]| row(from) != row(to))
}

//! A table of places: a row for each, with x and y or with latitude and longitude.

use std::collections::HashMap;

use boltzkit::Names;
use boltzkit::tour::{Cities, Metric};

use super::degrees;
use crate::error::{AtLine, Fault, Parsed, quoted};
use crate::headings::{self, IDS, NAMES, is_among, unit_of, words_of};
use crate::names::names_from;
use crate::notes::{Notes, ignored_columns};
use crate::table::{Row, Table, statistics};

const ONE_TO_A_ROW: &str =
    "put one place to a row, under the headings `x` and `y`, or `latitude` and `longitude`";

/// What two coordinates are, where no headings call them latitude and longitude.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Axes {
    Plane,
    LatitudeFirst,
    LongitudeFirst,
}

pub(crate) fn read(table: &Table, axes: Axes, notes: &mut Notes) -> Parsed<Cities> {
    read_beside(table, axes, &[], notes).map(|(cities, _)| cities)
}

/// The places and the row of each, where the caller reads the columns in `taken`.
pub(crate) fn read_beside<'a>(
    table: &'a Table,
    axes: Axes,
    taken: &[usize],
    notes: &mut Notes,
) -> Parsed<(Cities, Vec<Row<'a>>)> {
    let (header, are_degrees, columns) = columns(table, axes)?;
    if let Some(&column) = columns.iter().find(|column| taken.contains(column)) {
        let heading = quoted(&table.row(0).text(column));
        return Err(table.row(0).fault(format!("{heading} is not a coordinate; {ONE_TO_A_ROW}")));
    }
    let metric = if are_degrees { Metric::GreatCircle } else { Metric::Euclidean };
    let mut rows: Vec<Row> = table.rows().skip(usize::from(header.is_some())).collect();
    notes.extend(statistics::drop_from_places(&mut rows, &columns)?);
    Cities::check_count(rows.len(), false)?;
    let hemispheres =
        header.filter(|_| are_degrees).map(|header| degrees::hemisphere_columns(header, rows[0], &columns));
    let hemispheres = hemispheres.transpose()?.unwrap_or_default();
    let mut coordinates = Vec::with_capacity(rows.len() * columns.len());
    for &row in &rows {
        if header.is_some_and(|header| row.len() > header.len()) {
            return Err(row.fault(
                "the row has more cells than the header; put quotes around a name or a number that has a comma in it",
            ));
        }
        for (axis, &column) in columns.iter().enumerate() {
            let value = if are_degrees {
                degrees::read(row, column, axis, hemispheres[axis])
            } else {
                row.value(column)
            };
            coordinates.push(
                value?.ok_or_else(|| row.empty_cell(column, "give the coordinate, or remove the row"))?,
            );
        }
        Cities::check_coordinates(metric, &coordinates[coordinates.len() - columns.len()..])
            .at_line(row.line())?;
    }
    let cities = match columns.len() {
        2 => Cities::from_coordinates::<2>(metric, coordinates.as_chunks().0),
        _ => Cities::from_coordinates::<3>(metric, coordinates.as_chunks().0),
    }?;
    let mut used = [&columns, taken].concat();
    used.extend(hemispheres.into_iter().flatten());
    let (names, column) = names(&rows, header, (0..table.width()).filter(|column| !used.contains(column)))?;
    used.extend(column);
    notes.extend(header.and_then(|_| ignored_columns(table, &used)));
    Ok((cities.with_names(names)?, rows))
}

/// The header, whether the coordinates are degrees, and their columns, with a latitude first.
fn columns(table: &Table, axes: Axes) -> Parsed<(Option<Row<'_>>, bool, Vec<usize>)> {
    let (first, width) = (table.row(0), table.width());
    let (has_header, mut columns) = match headings::coordinates(first) {
        Some(headings::Coordinates { rival: Some(rival), .. }) => {
            let (heading, number) = (quoted(&first.text(rival)), first.column_number(rival));
            return Err(first.fault(format!(
                "{heading} in column {number} begins a second pair of coordinates; {ONE_TO_A_ROW}"
            )));
        }
        Some(found) if found.are_degrees => return Ok((Some(first), true, found.columns)),
        Some(found) => (true, found.columns),
        // An angle such as `48°N` is a word, but no heading.
        None if (2..=3).contains(&width) => (
            first.has_only_words() && !first.text(width - 1).contains(char::is_numeric),
            vec![width - 2, width - 1],
        ),
        None => {
            return Err(first.fault(format!("it is not clear which columns are coordinates; {ONE_TO_A_ROW}")));
        }
    };
    if let Some(title) = table.title().filter(|title| !has_header && first.is_word(0) && !title.is_short()) {
        return Err(title.fault(
            "this row could be a title or a place with no coordinates; head the columns `name`, `x` and `y`",
        ));
    }
    let mut units = columns.iter().filter_map(|&column| unit_of(&first.text(column)));
    if let Some((one, other)) = units.next().and_then(|one| Some((one, units.find(|&other| other != one)?))) {
        return Err(first.fault(format!(
            "the coordinates are in different units, {one} and {other}; give them all in one"
        )));
    }
    if axes == Axes::LongitudeFirst {
        columns.swap(0, 1);
    }
    columns.truncate(if axes == Axes::Plane { 3 } else { 2 });
    Ok((has_header.then_some(first), axes != Axes::Plane, columns))
}

/// The names in the likeliest of `columns` that gives each place its own, and that column. Else the rows' numbers.
fn names(
    rows: &[Row],
    header: Option<Row>,
    columns: impl Iterator<Item = usize>,
) -> Parsed<(Names, Option<usize>)> {
    let likelihood = |column: usize| {
        let heading = header.map_or(Vec::new(), |header| words_of(&header.text(column)));
        let is_in = |list| heading.iter().any(|word| is_among(word, list));
        match () {
            () if is_in(NAMES) => Some(usize::from(!is_in("name") || is_in(IDS))),
            () if rows[0].is_word(column) && column == 0 => Some(2),
            () if is_in(IDS) || (heading.is_empty() && column == 0) => Some(4),
            () => rows[0].is_word(column).then_some(3),
        }
    };
    let mut ranked: Vec<_> = columns.filter_map(|column| Some((likelihood(column)?, column))).collect();
    ranked.sort_unstable();
    let mut refusal = None;
    for (rank, column) in ranked {
        match distinct(rows, column) {
            Ok(()) => {
                return Ok((
                    names_from(rows.iter().map(|row| row.text(column).into_owned()).collect())?,
                    Some(column),
                ));
            }
            // Other text, such as a region, may well repeat.
            Err(fault) if rank != 3 => refusal = refusal.or(Some(fault)),
            Err(_) => {}
        }
    }
    refusal.map_or(Ok((Names::numbered(1, rows.len()), None)), Err)
}

fn distinct(rows: &[Row], column: usize) -> Result<(), Fault> {
    let mut lines = HashMap::with_capacity(rows.len());
    for row in rows {
        let name = row.text(column);
        if name.trim().is_empty() {
            return Err(row.empty_cell(column, "give the place a name"));
        }
        if let Some(line) = lines.insert(name.clone(), row.line()) {
            return Err(row.fault(format!(
                "{} is also on line {line}; give each place its own name, or add a column `id`",
                quoted(&name)
            )));
        }
    }
    Ok(())
}

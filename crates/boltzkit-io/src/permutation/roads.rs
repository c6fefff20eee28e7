//! A list of roads in a table: two towns and a distance in each row.

use std::collections::HashSet;

use boltzkit::Names;
use boltzkit::tour::Cities;

use crate::error::{AtLine, Parsed};
use crate::formats::edge_table::{Edge, EdgeTable};
use crate::notes::Notes;

pub(crate) fn read(table: &EdgeTable, notes: &mut Notes) -> Parsed<Cities> {
    let (names, roads) = list(table)?;
    let listed: HashSet<_> =
        roads.iter().filter(|road| road.2.is_finite()).map(|road| (road.0, road.1)).collect();
    let mentioned: HashSet<_> = roads.iter().map(|road| (road.0, road.1)).collect();
    // A list with both directions of some roads may mean that the others are one-way.
    let single = listed.iter().filter(|&&(from, to)| !mentioned.contains(&(to, from))).count();
    if single > 0 && listed.iter().any(|&(from, to)| from != to && listed.contains(&(to, from))) {
        notes.push(format!(
            "the roads that are listed in one direction only ({single}) run both ways; to close a direction, give it the distance Inf"
        ));
    }
    Ok(Cities::from_roads(names.len(), roads)?.with_names(names)?)
}

/// The towns and the roads, checked.
pub(crate) fn list(table: &EdgeTable) -> Parsed<(Names, Vec<Edge>)> {
    if table.values.is_none() {
        return Err(table.table.row(0).fault("the roads have no lengths; add a column `distance`"));
    }
    let (names, roads) = table.edges(|row, column| row.distance(column))?;
    for (row, road) in table.rows().zip(&roads) {
        Cities::check_distance(road.2).at_line(row.line())?;
    }
    Ok((names, roads))
}

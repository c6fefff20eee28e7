//! The links between a table's columns, as CSV.

use std::path::Path;

use boltzkit::learn::Edges;

use super::table::truth;
use crate::error::{Parsed, Result, quoted};
use crate::formats::edge_table::has_unknown_header;
use crate::input::Input;
use crate::table::csv::{encode, guard, header, push_row};
use crate::table::{Row, Table};
use crate::{Format, detect, headings, parse_network};

/// A row for each pair of columns. `stability` is there only after a bootstrap.
pub fn edges_csv(edges: &Edges) -> Vec<u8> {
    let headings = ["from", "to", "weight", "score", "low", "high", "selected", "stability"];
    let width = headings.len() - usize::from(edges.resamples == 0);
    let (mut text, names) =
        (header(&headings[..width]), Vec::from_iter(edges.columns.iter().map(|name| guard(name))));
    for edge in &edges.pairs {
        let selected = Some(f64::from(edge.selected));
        let numbers = [edge.weight, Some(edge.score), edge.low, edge.high, selected, edge.stability];
        let numbers = numbers.map(|number| number.map_or(String::new(), |number| (number + 0.0).to_string()));
        let ends = [edge.from, edge.to].map(|column| names[column].as_ref());
        push_row(&mut text, ends.into_iter().chain(numbers.iter().map(String::as_str)).take(width));
    }
    encode(text)
}

/// Reads the pairs of names that a model or an edge list links. A list's weights are not read. Of a table
/// with a column `selected`, such as [`edges_csv`] writes, only the selected rows count.
pub fn read_links(path: &Path) -> Result<Vec<(String, String)>> {
    let input = Input::load(path)?;
    if let Some(pairs) = input.parse(listed_pairs)? {
        return Ok(pairs);
    }
    let graph = parse_network(&input.name, input.bytes, &Format::default())?;
    Ok(graph.links().map(|(i, j, _)| (graph.names().get(i).into(), graph.names().get(j).into())).collect())
}

/// Whether a table with no known headings has an edge in each row, and is not a matrix.
fn is_bare_list(table: &Table) -> bool {
    (2..=3).contains(&table.width())
        && table.rows().all(|row| row.len() == table.width())
        && (table.len() != table.width() || table.row(table.len() - 1).is_word(1))
}

fn listed_pairs(input: &Input) -> Parsed<Option<Vec<(String, String)>>> {
    let named = Format::default().container_for(&input.name);
    let table = named.is_none_or(|kind| kind.is_table()).then(|| Table::of(input).ok()).flatten();
    let Some(table) = table.filter(|table| !table.is_empty()) else { return Ok(None) };
    let is_table =
        || named.is_some() || detect::text::container(&input.text()).is_ok_and(|kind| kind.is_table());
    let (has_header, ends, selected) = match headings::ends(table.row(0)) {
        Some(ends) => (true, ends, table.row(0).headed(&["selected"])),
        None if is_bare_list(&table) && is_table() => (has_unknown_header(&table)?, [0, 1], None),
        None => return Ok(None),
    };
    let is_selected = |row: Row, column: usize| {
        let (text, number) = (row.text(column), row.whole(column).filter(|&number| number <= 1.0));
        number.map(|number| number == 1.0).or_else(|| truth(&text)).ok_or_else(|| {
            row.fault(format!("{} does not say whether the link is selected; write 0 or 1", quoted(&text)))
        })
    };
    let pair = |row: Row| {
        if let Some(column) = ends.into_iter().find(|&column| row.is_blank(column)) {
            return Err(row.empty_cell(column, "complete the link, or remove the row"));
        }
        // An edge from a name to itself is a linear term.
        let [from, to] = ends.map(|column| row.text(column).into_owned());
        Ok((selected.map_or(Ok(true), |column| is_selected(row, column))? && from != to)
            .then_some((from, to)))
    };
    table
        .rows()
        .skip(has_header.into())
        .filter_map(|row| pair(row).transpose())
        .collect::<Parsed<_>>()
        .map(Some)
}

//! The links between a table's columns, as CSV.

use std::path::Path;

use boltzkit::learn::Edges;

use super::table::truth;
use crate::error::{Parsed, Result, quoted};
use crate::input::Input;
use crate::table::csv::{encode, guard, header, push_row};
use crate::table::{Row, Table};
use crate::{Format, headings, parse_network};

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

/// Reads the pairs of names that a model or an edge list links. Of a table with a column `selected`, such
/// as [`edges_csv`] writes, only the selected rows count.
pub fn read_links(path: &Path) -> Result<Vec<(String, String)>> {
    let input = Input::load(path)?;
    if let Some(pairs) = input.parse(selected_pairs)? {
        return Ok(pairs);
    }
    let graph = parse_network(&input.name, input.bytes, &Format::default())?;
    Ok(graph.links().map(|(i, j, _)| (graph.names().get(i).into(), graph.names().get(j).into())).collect())
}

fn selected_pairs(input: &Input) -> Parsed<Option<Vec<(String, String)>>> {
    let is_model = Format::default().container_for(&input.name).is_some_and(|kind| !kind.is_table());
    let table = (!is_model).then(|| Table::of(input).ok()).flatten();
    let Some(table) = table.filter(|table| !table.is_empty()) else { return Ok(None) };
    let Some(([from, to], selected)) = headings::ends(table.row(0)).zip(table.row(0).headed(&["selected"]))
    else {
        return Ok(None);
    };
    let pair = |row: Row| {
        let (text, number) = (row.text(selected), row.whole(selected).filter(|&number| number <= 1.0));
        let refusal = || {
            row.fault(format!("{} does not say whether the link is selected; write 0 or 1", quoted(&text)))
        };
        let is_selected = number.map(|number| number == 1.0).or_else(|| truth(&text)).ok_or_else(refusal)?;
        Ok(is_selected.then(|| (row.text(from).into_owned(), row.text(to).into_owned())))
    };
    table.rows().skip(1).filter_map(|row| pair(row).transpose()).collect::<Parsed<_>>().map(Some)
}

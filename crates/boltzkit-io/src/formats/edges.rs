//! An edge list in a table: two names and a weight in each row.

use std::collections::HashSet;

use boltzkit::{Network, NetworkBuilder, View};

use super::push;
use crate::error::{AtLine, Parsed, quoted};
use crate::format::{ASK_MEANING, agreed, meaning_name, meaning_named};
use crate::names::{Roll, folded, lookalikes};
use crate::table::csv::guard;
use crate::table::{Row, Table};

const END_HEADINGS: [[&str; 2]; 12] = [
    ["from", "to"],
    ["source", "target"],
    ["source", "destination"],
    ["origin", "destination"],
    ["src", "dst"],
    ["start", "end"],
    ["tail", "head"],
    ["node1", "node2"],
    ["nodea", "nodeb"],
    ["u", "v"],
    ["i", "j"],
    ["起点", "终点"],
];
const WEIGHT_HEADINGS: [&str; 9] =
    ["weight", "qubo", "ising", "maxcut", "weights", "w", "value", "bias", "权重"];
const ASK_HEADER: &str = "head the columns `from`, `to` and `weight`";
const OR_PLACES: &str = ", or for places, `x` and `y` or `latitude` and `longitude`";

/// Which columns hold what.
pub(super) struct Columns {
    ends: [usize; 2],
    weight: Option<usize>,
    meaning: Option<View>,
}

/// The columns, if the first row has headings that we know for the two ends.
pub(super) fn headed_columns(table: &Table) -> Option<Columns> {
    let first = table.row(0);
    let heading = |column| folded(&first.text(column)).replace([' ', '_', '-'], "");
    let headings: Vec<String> = (0..first.len()).map(heading).collect();
    let find = |word: &str| headings.iter().position(|heading| heading == word);
    let ends = END_HEADINGS.iter().find_map(|[from, to]| Some([find(from)?, find(to)?]))?;
    let others: Vec<usize> = (usize::from(first.heads_an_index())..headings.len())
        .filter(|c| !ends.contains(c) && !first.is_blank(*c))
        .collect();
    // A number among the headings makes this an edge between nodes that happen to have such names.
    if others.iter().any(|&column| !first.is_word(column)) {
        return None;
    }
    let only_other = others.first().copied().filter(|&column| others.len() == 1 && column > ends[1]);
    let weight = WEIGHT_HEADINGS.iter().find_map(|word| find(word)).or(only_other);
    let meaning = weight.and_then(|column| meaning_named(&headings[column]));
    (weight.is_some() || others.is_empty()).then_some(Columns { ends, weight, meaning })
}

/// The columns, and whether the first row is a header.
fn columns(table: &Table) -> Parsed<(Columns, bool)> {
    if let Some(columns) = headed_columns(table) {
        return Ok((columns, true));
    }
    let (first, width) = (table.row(0), table.width());
    if !(2..=3).contains(&width) {
        let odd = table.rows().find(|row| row.len() == width).unwrap_or(first);
        return Err(odd.fault(format!(
            "there are {width} columns, but an edge has two names and a weight; {ASK_HEADER}"
        )));
    }
    let body = || table.rows().skip(1);
    let recurs =
        |column| body().any(|row| row.text(0) == first.text(column) || row.text(1) == first.text(column));
    let could_head = (0..width).all(|column| first.is_word(column)) && !recurs(0) && !recurs(1);
    let has_header = could_head && (width == 3 || !body().any(|row| row.is_word(0) || row.is_word(1)));
    if could_head && (!has_header || table.len() == 1) {
        return Err(first.fault(format!("this row could be a header or an edge; {ASK_HEADER}")));
    }
    if let Some(title) = table.title().filter(|title| !has_header && !is_plainly_a_title(*title, table)) {
        return Err(title.fault(format!("this row could be a title or an incomplete edge; {ASK_HEADER}")));
    }
    if width == 3 && first.len() == 3 && !table.is_array() && (0..3).all(|c| first.text(c) == c.to_string()) {
        return Err(first.fault(format!("`0,1,2` could be a data frame's header or an edge; {ASK_HEADER}")));
    }
    for row in table.rows().skip(usize::from(has_header)) {
        if let Some(column) = (0..2).find(|&c| !row.is_blank(c) && !row.is_word(c) && row.whole(c).is_none())
        {
            let name = quoted(&row.text(column));
            return Err(row.fault(format!("{name} looks like a weight, not a node; {ASK_HEADER}{OR_PLACES}")));
        }
    }
    let rows = || table.rows().skip(usize::from(has_header));
    if rows().len() > 1 && rows().all(|row| row.is_word(0) && row.is_number(1)) {
        return Err(first.fault(format!(
            "names stand beside numbers, so these may not be edges; {ASK_HEADER}{OR_PLACES}"
        )));
    }
    Ok((Columns { ends: [0, 1], weight: (width == 3).then_some(2), meaning: None }, has_header))
}

/// Words above numbered nodes cannot be one of them.
fn is_plainly_a_title(title: Row, table: &Table) -> bool {
    !title.is_number(0) && !table.rows().any(|row| row.is_word(0) || row.is_word(1))
}

/// With no `meaning`, the list is a graph to cut, unless it links a node to itself.
pub(crate) fn read(table: &Table, meaning: Option<View>) -> Parsed<Network> {
    let (columns, has_header) = columns(table)?;
    let meaning = agreed(columns.meaning, meaning)?;
    let rows = table.rows().skip(usize::from(has_header));
    let width = if has_header { table.row(0).len() } else { table.width() };
    if rows.len() == 0 {
        return Err(table.row(0).fault("there are no edges below the header; check that the file is whole"));
    }
    let mut roll = Roll::new(2 * rows.len());
    let mut edges = Vec::with_capacity(rows.len());
    for row in rows.clone() {
        let weight = weight(row, &columns, width)?;
        let [i, j] = columns.ends.map(|column| roll.index(row.text(column)));
        if i == j && weight != 0.0 && meaning.is_none() {
            let name = quoted(&row.text(columns.ends[0]));
            return Err(row.fault(format!(
                "{name} is linked to itself, so this may not be a graph to cut; {ASK_MEANING}"
            )));
        }
        edges.push((i, j, weight));
    }
    let declared: HashSet<usize> = edges.iter().filter(|edge| edge.0 == edge.1).map(|edge| edge.0).collect();
    let is_doubtful = |(a, b): &(usize, usize)| !declared.contains(a) || !declared.contains(b);
    if let Some((a, b)) = lookalikes(&roll.names).into_iter().find(is_doubtful) {
        let at = edges.iter().position(|edge| edge.0 == b || edge.1 == b).unwrap_or(0);
        return Err(table.row(at + usize::from(has_header)).fault(format!(
            "{} and {} could be one node or two; spell them alike, or link each to itself with weight 0",
            quoted(&roll.names[a]),
            quoted(&roll.names[b])
        )));
    }
    let (names, places) = roll.arrange()?;
    let mut builder = NetworkBuilder::new(meaning.unwrap_or(View::MaxCut), names.len())?;
    for (row, (i, j, weight)) in rows.zip(edges) {
        builder.add(places[i], places[j], weight).at_line(row.line())?;
    }
    Ok(builder.build().with_names(names)?)
}

/// The weight of a row that has all its cells and no others.
fn weight(row: Row, columns: &Columns, width: usize) -> Parsed<f64> {
    if row.len() > width {
        return Err(row.fault(format!(
            "there are {} cells under {width} headings; put quotes around a cell that has the separator in it",
            row.len()
        )));
    }
    if let Some(column) = columns.ends.into_iter().chain(columns.weight).find(|&column| row.is_blank(column))
    {
        return Err(row.empty_cell(column, "complete the edge, or remove the row"));
    }
    Ok(columns.weight.map(|column| row.value(column)).transpose()?.flatten().unwrap_or(1.0))
}

/// The third heading says what the weights mean.
pub(crate) fn write(network: &Network) -> String {
    let heading = if network.view() == View::MaxCut { "weight" } else { meaning_name(network.view()) };
    let mut text = format!("from,to,{heading}\n");
    let names: Vec<String> = network.names().iter().map(|name| guard(&name).into_owned()).collect();
    let mut row =
        |i: usize, j: usize, value: f64| push(&mut text, format_args!("{},{},{value}\n", names[i], names[j]));
    let mut linear = vec![0.0; network.len()];
    network.terms().take_while(|(i, j, _)| i == j).for_each(|(i, _, value)| linear[i] = value);
    // A row for each variable keeps their order and the unconnected ones. A graph may do without.
    if network.view() != View::MaxCut || !edges_list_every_node(network) || !lookalikes(&names).is_empty() {
        linear.into_iter().enumerate().for_each(|(i, value)| row(i, i, value));
    }
    network.terms().filter(|(i, j, _)| i != j).for_each(|(i, j, value)| row(i, j, value));
    text
}

/// Whether reading the edges alone would give all the nodes, in order.
fn edges_list_every_node(network: &Network) -> bool {
    let (mut met, mut count, mut in_order) = (vec![false; network.len()], 0, true);
    for node in network.links().flat_map(|(i, j, _)| [i, j]) {
        if !std::mem::replace(&mut met[node], true) {
            in_order &= node == count;
            count += 1;
        }
    }
    count == network.len() && (in_order || network.names().first_number().is_some())
}

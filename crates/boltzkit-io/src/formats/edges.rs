//! An edge list in a table: two names and a weight in each row.

use boltzkit::{Network, NetworkBuilder, View};

use super::edge_table::EdgeTable;
use super::push;
use crate::error::{AtLine, Parsed, quoted};
use crate::format::{ASK_MEANING, agreed, meaning_name};
use crate::names::lookalikes;
use crate::notes::{DirectionBalance, Notes};
use crate::table::csv::guard;

/// With no `meaning`, the list is a graph to cut, unless it links a node to itself.
pub(crate) fn read(list: &EdgeTable, meaning: Option<View>, notes: &mut Notes) -> Parsed<Network> {
    let meaning = agreed(list.meaning(), meaning)?;
    let (view, (names, edges)) =
        (meaning.unwrap_or(View::MaxCut), list.edges(|row, column| row.value(column))?);
    let (mut builder, mut directions) =
        (NetworkBuilder::new(view, names.len())?, DirectionBalance::default());
    for (row, (i, j, weight)) in list.rows().zip(edges) {
        if i == j && weight != 0.0 && meaning.is_none() {
            let name = quoted(&names.get(i));
            return Err(row.fault(format!(
                "{name} is linked to itself, so this may not be a graph to cut; {ASK_MEANING}"
            )));
        }
        builder.add(i, j, weight).at_line(row.line())?;
        directions.add(i, j);
    }
    notes.extend(directions.note(view));
    Ok(builder.build().with_names(names)?)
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

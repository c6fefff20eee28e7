//! Decides whether a table holds edges, roads, places or a matrix, and reads it.
//!
//! Known headings decide. A table with no header is an edge list. Under other headings it is one
//! only if its first two columns share names. A refusal offers each `--format` that reads the table.

use std::collections::HashSet;

use boltzkit::View;

use crate::error::{Fault, Parsed, quoted};
use crate::format::{Layout, meaning_name};
use crate::formats::edge_table::{ASK_HEADER, EdgeTable};
use crate::formats::{edges, matrix, matrix_labels};
use crate::headings::{self, Quantity};
use crate::model::{Model, ModelFormat, ModelKind};
use crate::notes::Notes;
use crate::permutation::places::{self, Axes};
use crate::permutation::{distances, roads};
use crate::table::{Row, Table};
use crate::vehicles;

pub(crate) fn read(table: &Table, format: &ModelFormat, notes: &mut Notes) -> Parsed<Model> {
    table.check_size()?;
    notes.extend(table.footnote_lines());
    let meaning = format.network.meaning;
    let places = |axes, notes: &mut Notes| match format.fleet.capacity {
        Some(_) => vehicles::table::read(table, axes, &format.fleet, notes).map(Model::Vehicles),
        None => places::read(table, axes, notes).map(Model::Tour).inspect(|_| {
            let hint = "this is one tour; --capacity shares the demands among vehicles";
            notes.extend(vehicles::table::has_demands(table).then(|| hint.into()));
        }),
    };
    let as_roads =
        |notes: &mut Notes| roads::read(&EdgeTable::of(table, &ROADS, notes)?, notes).map(Model::Tour);
    let has_only_ends =
        || headings::ends(table.row(0)).is_some() && headings::coordinates(table.row(0)).is_none();
    let layout = match (format.kind, format.network.layout) {
        (Some(ModelKind::Distances), _) if is_plainly_a_list(table) => return as_roads(notes),
        (Some(ModelKind::Distances), _) => return distances::read(table, notes).map(Model::Tour),
        (Some(ModelKind::Roads), _) => return as_roads(notes),
        (Some(ModelKind::Places(Axes::Plane)), _) if has_only_ends() => return as_roads(notes),
        (Some(ModelKind::Places(axes)), _) => return places(axes, notes),
        (Some(_), _) => {
            return Err(Fault::new(
                "TSPLIB, VRPLIB, Solomon, QAPLIB, LP and MPS files are text, and this is a table; leave --format out",
            ));
        }
        (None, Some(layout)) => layout,
        (None, None) if meaning.is_none() && lists_places(table)? => return places(Axes::Plane, notes),
        (None, None) => layout(table, meaning)?,
    };
    if layout == Layout::Matrix {
        return matrix::read(table, meaning).map(Model::Network);
    }
    let list = EdgeTable::of(table, &WEIGHTS, notes)?;
    let is_stated = format.network.layout.is_some();
    if let Some(doubt) = doubt_of_edges(table, &list, meaning, is_stated) {
        return Err(with_offers(doubt, table, meaning));
    }
    match list.quantity.filter(|_| meaning.is_none() && !is_stated) {
        Some(Quantity::Distance) => roads::read(&list, notes).map(Model::Tour),
        Some(Quantity::Cost) => {
            let doubt = table.row(0).fault("these could be the roads of a tour or the edges of a graph");
            Err(with_offers(doubt, table, meaning))
        }
        _ => edges::read(&list, meaning, notes).map(Model::Network),
    }
}

/// The quantities that a network and a tour take, the likeliest first.
const WEIGHTS: [Quantity; 3] = [Quantity::Weight, Quantity::Distance, Quantity::Cost];
const ROADS: [Quantity; 3] = [Quantity::Distance, Quantity::Cost, Quantity::Weight];

/// Whether the headings are those of coordinates, and not of a network whose nodes are called x and y.
fn lists_places(table: &Table) -> Parsed<bool> {
    let header = table.row(0);
    let Some(found) = headings::coordinates(header) else { return Ok(false) };
    let [x, y] = [found.columns[0], found.columns[1]];
    let is_weighted = WEIGHTS[..2].iter().any(|quantity| quantity.column(header).is_some());
    match headings::ends(header) {
        // Each end of an edge has its coordinates.
        Some(_) if found.rival.is_some() => return Ok(false),
        Some(ends) if is_weighted && share_names(table, ends) => {
            let doubt = header.fault("there are headings both for edges and for places");
            return Err(with_offers(doubt, table, None));
        }
        _ if found.are_degrees => return Ok(true),
        _ => {}
    }
    let is_matrix =
        table.len() > 1 && table.len() == table.width() && matrix_labels::header_names_each_row(table);
    let has_named_ends = table.len() > 1 && table.rows().skip(1).all(|row| row.is_word(x) && row.is_word(y));
    let has_numbered_ends = [x, y] == [0, 1]
        && header.len() == 3
        && header.headed(&["weight", "w"]).is_some()
        && table.rows().skip(1).all(|row| row.whole(x).is_some() && row.whole(y).is_some())
        && share_names(table, [x, y]);
    Ok(header.has_only_words() && !is_matrix && !has_named_ends && !has_numbered_ends)
}

/// Whether names or headings show the table to be a list of pairs, and not a matrix with a row too many.
fn is_plainly_a_list(table: &Table) -> bool {
    let (header, last) = (table.row(0), table.row(table.len() - 1));
    let has_headings = headings::ends(header).is_some() || Quantity::Distance.column(header) == Some(2);
    (has_headings || last.is_label(0) && last.is_label(1))
        && layout(table, None).is_ok_and(|it| it == Layout::Edges)
}

/// Whether two columns below the header have a name in common, as the ends of a graph's edges do.
fn share_names(table: &Table, [from, to]: [usize; 2]) -> bool {
    let body = || table.rows().skip(1);
    let names: HashSet<_> = body().map(|row| row.text(from)).collect();
    let shared = body().filter(|row| names.contains(&row.text(to))).count();
    // Some small number is likely to equal a row's number by chance.
    let counts_rows = from == 0 && Row::are_numbered(body());
    shared > 0 && (!counts_rows || 2 * shared >= body().len())
}

/// Why a table that has no known headings for its ends may not be a list of edges.
fn doubt_of_edges(table: &Table, list: &EdgeTable, meaning: Option<View>, is_stated: bool) -> Option<Fault> {
    if list.has_known_ends {
        return None;
    }
    let is_quantity = |&(row, column): &(Row, usize)| row.is_number(column) && row.whole(column).is_none();
    if let Some((row, column)) = list.rows().flat_map(|row| [(row, 0), (row, 1)]).find(is_quantity) {
        return Some(row.fault(format!(
            "{} looks like a weight or a coordinate, not a node",
            quoted(&row.text(column))
        )));
    }
    let problem = if is_stated {
        return None;
    } else if list.rows().len() > 1 && list.rows().all(|row| row.is_word(0) && row.is_number(1)) {
        "names stand beside numbers"
    } else if list.has_header && meaning.is_none() && !share_names(table, [0, 1]) {
        "the headings are not known, and the first two columns do not name the same things"
    } else {
        return None;
    };
    Some(table.row(0).fault(format!("{problem}, so these may not be edges")))
}

/// Ends a refusal with each `--format` under which the table can be read.
fn with_offers(doubt: Fault, table: &Table, meaning: Option<View>) -> Fault {
    let notes = &mut Notes::new();
    let mut offers = Vec::new();
    let weights = EdgeTable::of(table, &WEIGHTS, notes).ok();
    let weights = weights.filter(|list| doubt_of_edges(table, list, meaning, true).is_none());
    if weights.as_ref().is_some_and(|list| edges::read(list, meaning, notes).is_ok()) {
        offers.push(meaning.map_or("--format edges for a graph to cut".into(), |meaning| {
            format!("--format edges,{} for an edge list", meaning_name(meaning))
        }));
    }
    if meaning.is_none() {
        if weights.is_some()
            && EdgeTable::of(table, &ROADS, notes).is_ok_and(|list| roads::list(&list).is_ok())
        {
            offers.push("--format roads for a tour along roads".into());
        }
        let tours = [
            (Axes::Plane, "--format places for a tour of points"),
            (Axes::LatitudeFirst, "--format latlon for degrees of latitude and longitude"),
            (Axes::LongitudeFirst, "--format lonlat for degrees of longitude and latitude"),
        ];
        let tours = &tours[..if headings::coordinates(table.row(0)).is_some() { 1 } else { 3 }];
        let readable = tours.iter().filter(|(axes, _)| places::read(table, *axes, notes).is_ok());
        offers.extend(readable.map(|(_, offer)| offer.to_string()));
    }
    doubt.with_remedy(&if offers.is_empty() {
        ASK_HEADER.into()
    } else {
        format!("say {}", offers.join(", or "))
    })
}

/// Tells a list from a matrix by its shape.
fn layout(table: &Table, meaning: Option<View>) -> Parsed<Layout> {
    let (height, width, first) = (table.len(), table.width(), table.row(0));
    let last = table.row(height - 1);
    let labelled = height == width && height > 1 && matrix_labels::has_both_labels(table);
    // A matrix has a label for each row in its header, which may be `u, v, w` or `i, j, k`.
    if table.is_array() || (labelled && !last.is_label(1) && matrix_labels::header_names_each_row(table)) {
        return Ok(Layout::Matrix);
    }
    let has_names = last.is_label(0) && last.is_label(1);
    let numbered = |row: &Row| row.whole(0).is_some() && row.whole(1).is_some();
    let body = || table.rows().skip(usize::from(first.is_word(1)));
    // Single letters may also label the columns of a matrix.
    let fits_matrix =
        height == width + 1 && first.text(0).len() == 1 && (width > 3 || !body().all(|row| numbered(&row)));
    let has_lengths = width == 3 && first.has_only_words() && Quantity::Distance.column(first) == Some(2);
    if has_names || has_lengths || (headings::ends(first).is_some() && (!fits_matrix || last.is_word(0))) {
        return Ok(Layout::Edges);
    }
    let could_be_square = height <= width || (height == width + 1 && matrix_labels::is_header(first));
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
             as in --format edges, --format matrix,qubo or --format places",
        ));
    }
    Ok(Layout::Matrix)
}

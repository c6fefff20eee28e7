//! Finds the columns of a table that has two ends and a number in each row: edges, or roads.

use boltzkit::{Names, View};

use crate::error::{Parsed, quoted};
use crate::format::meaning_named;
use crate::headings::{self, IDS, Quantity, is_among, mentions};
use crate::names::{NameIndex, folded, lookalikes};
use crate::notes::{Notes, ignored_columns};
use crate::numbers::is_numeral;
use crate::table::{Row, Table};

pub(crate) const ASK_HEADER: &str = "head the columns `from`, `to` and `weight` or `distance`, \
                                     or for places, `x` and `y` or `latitude` and `longitude`";

/// What programs write for a number that they do not have.
const MISSING: &str = "nan na n/a null none inf #n/a #div/0! #value! #ref! #name? #num!";

/// The indices of an edge's two ends, and its number.
pub(crate) type Edge = (usize, usize, f64);

pub(crate) struct EdgeTable<'a> {
    pub table: &'a Table,
    pub has_header: bool,
    pub has_known_ends: bool,
    pub ends: [usize; 2],
    /// The column of the numbers, and what its heading says of them.
    pub values: Option<usize>,
    pub quantity: Option<Quantity>,
}

impl<'a> EdgeTable<'a> {
    /// Of several columns of numbers, it takes the first of the `wanted` quantities.
    pub fn of(table: &'a Table, wanted: &[Quantity], notes: &mut Notes) -> Parsed<Self> {
        let (header, known_ends) = (table.row(0), headings::ends(table.row(0)));
        let has_header = known_ends.is_some() || has_unknown_header(table)?;
        let ends = known_ends.unwrap_or([0, 1]);
        let headed =
            |&quantity: &Quantity| Some((quantity, quantity.column(header).filter(|at| !ends.contains(at))?));
        let known = wanted.iter().find_map(headed).filter(|_| has_header);
        let values = match known {
            Some((_, column)) => Some(column),
            None if known_ends.is_some() => other_numbers(table, ends, notes)?,
            None => (table.width() == 3).then_some(2),
        };
        if has_header {
            notes.extend(ignored_columns(table, &Vec::from_iter(ends.into_iter().chain(values))));
        }
        let quantity = known.map(|known| known.0);
        Ok(Self { table, has_header, has_known_ends: known_ends.is_some(), ends, values, quantity })
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'a>> + use<'a> {
        self.table.rows().skip(usize::from(self.has_header))
    }

    /// The kind of network that the heading of the numbers names.
    pub fn meaning(&self) -> Option<View> {
        let column = self.values.filter(|_| self.has_known_ends)?;
        meaning_named(&headings::joined(&self.table.row(0).text(column)))
    }

    /// The nodes' names, and the edge of each row. `value` reads a number from a row and a column.
    pub fn edges(&self, value: impl Fn(Row, usize) -> Parsed<Option<f64>>) -> Parsed<(Names, Vec<Edge>)> {
        let (first, count) = (self.table.row(0), self.rows().len());
        if count == 0 {
            return Err(first.fault("there are no edges below the header; check that the file is whole"));
        }
        let width = if self.has_header { first.len() } else { self.table.width() };
        let (mut index, mut edges) = (NameIndex::new(2 * count), Vec::with_capacity(count));
        for row in self.rows() {
            if row.len() > width {
                return Err(row.fault(format!(
                    "there are {} cells under {width} headings; put quotes around a cell that has the separator in it",
                    row.len()
                )));
            }
            if let Some(column) =
                self.ends.into_iter().chain(self.values).find(|&column| row.is_blank(column))
            {
                return Err(row.empty_cell(column, "complete the edge, or remove the row"));
            }
            let value = self.values.map(|column| value(row, column)).transpose()?.flatten();
            let [from, to] = self.ends.map(|column| index.index(row.text(column)));
            edges.push((from, to, value.unwrap_or(1.0)));
        }
        let words =
            || index.names.iter().filter(|name| !name.starts_with(char::is_numeric) && !is_numeral(name));
        if let Some(name) = words()
            .next()
            .filter(|name| is_among(&folded(name), MISSING))
            .filter(|_| words().nth(1).is_none() && index.names.len() > 3)
        {
            let row =
                self.rows().find(|row| self.ends.iter().any(|&end| row.text(end) == *name)).unwrap_or(first);
            return Err(row.fault(format!(
                "{} stands where a node's number should; complete the edge, or remove the row",
                quoted(name)
            )));
        }
        let mut has_loop = vec![false; index.names.len()];
        edges.iter().for_each(|edge| has_loop[edge.0] |= edge.0 == edge.1);
        if let Some((a, b)) =
            lookalikes(&index.names).into_iter().find(|&(a, b)| !has_loop[a] || !has_loop[b])
        {
            let at = edges.iter().position(|edge| edge.0 == b || edge.1 == b).unwrap_or(0);
            return Err(self.table.row(at + usize::from(self.has_header)).fault(format!(
                "{} and {} could be one node or two; spell them alike, or link each to itself with weight 0",
                quoted(&index.names[a]),
                quoted(&index.names[b])
            )));
        }
        let (names, places) = index.arrange()?;
        edges.iter_mut().for_each(|edge| (edge.0, edge.1) = (places[edge.0], places[edge.1]));
        Ok((names, edges))
    }
}

/// The one column beside the `ends` that could hold weights, though its heading does not say so.
fn other_numbers(table: &Table, ends: [usize; 2], notes: &mut Notes) -> Parsed<Option<usize>> {
    let header = table.row(0);
    let could_weigh = |&column: &usize| {
        let is_id = mentions(&header.text(column), IDS)
            && (column < ends[0] || header.headed(&["id"]) == Some(column));
        !ends.contains(&column)
            && !header.is_blank(column)
            && !is_id
            && table.rows().any(|row| row.is_number(column))
    };
    let columns = Vec::from_iter((usize::from(header.heads_an_index())..header.len()).filter(could_weigh));
    let Some(&column) = columns.first() else { return Ok(None) };
    let heading = quoted(&header.text(column));
    if columns.len() > 1 || column < ends[1] {
        return Err(header.fault(format!(
            "{heading} may or may not hold the weights; head their column `weight` or `distance`, or delete the others"
        )));
    }
    notes.push(format!("the edges' numbers are taken from the column {heading}"));
    Ok(Some(column))
}

/// Whether the first row of a table with no known headings is a header all the same.
pub(crate) fn has_unknown_header(table: &Table) -> Parsed<bool> {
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
    Ok(has_header)
}

/// Words above numbered nodes cannot be one of them.
fn is_plainly_a_title(title: Row, table: &Table) -> bool {
    !title.is_number(0) && !table.rows().any(|row| row.is_word(0) || row.is_word(1))
}

//! What the user should know of how a file was read.

use crate::error::quoted;
use crate::table::Table;

/// Sentences on what was guessed, ignored or taken literally.
pub(crate) type Notes = Vec<String>;

/// Names the columns under a header that are not `used`. A data frame's row numbers need no mention.
pub(crate) fn ignored_columns(table: &Table, used: &[usize]) -> Option<String> {
    const MOST_NAMED: usize = 10;
    let header = table.row(0);
    let columns =
        (usize::from(header.heads_an_index())..table.width()).filter(|column| !used.contains(column));
    let name = |column| match header.is_blank(column) {
        true => header.column_number(column).to_string(),
        false => quoted(&header.text(column)),
    };
    let names = Vec::from_iter(columns.clone().take(MOST_NAMED).map(name)).join(", ");
    match columns.count() {
        0 => None,
        1 => Some(format!("the column {names} is ignored")),
        2..=MOST_NAMED => Some(format!("the columns {names} are ignored")),
        count => Some(format!("the columns {names} and {} more are ignored", count - MOST_NAMED)),
    }
}

/// Finds, in constant memory, whether a list has each of its edges as often in one direction as in the other.
#[derive(Debug, Clone, Default)]
pub(crate) struct DirectionBalance {
    /// The hashes of the edges that rise, less those of the edges that fall.
    balance: u64,
    has_edges: bool,
}

impl DirectionBalance {
    #[inline]
    pub fn add(&mut self, from: usize, to: usize) {
        if from != to {
            let product =
                ((from.min(to) as u64) << 32 | from.max(to) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let hash = (product ^ product >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            self.balance = self.balance.wrapping_add(if from < to { hash } else { hash.wrapping_neg() });
            self.has_edges = true;
        }
    }

    /// A QUBO is often a whole matrix, whose two triangles are meant to add.
    pub fn note(&self, view: boltzkit::View) -> Option<String> {
        let note = "every edge is listed both ways, and so counts twice; list each once if that is not meant";
        (self.has_edges && self.balance == 0 && view != boltzkit::View::Qubo).then(|| note.into())
    }
}

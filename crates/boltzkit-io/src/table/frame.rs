//! Tables that a program holds in memory, such as data frames.

use super::{RowSpan, Table, too_many_cells};
use crate::error::Result;

impl Table {
    /// A table of exactly this shape: no row is taken for a title or a note, and nothing is left out.
    ///
    /// `write_cell` appends the text of the cell at a row and column. `name` stands in messages.
    pub fn from_cells(
        name: &str,
        (rows, columns): (usize, usize),
        mut write_cell: impl FnMut(usize, usize, &mut String),
    ) -> Result<Self> {
        let too_large = || too_many_cells().in_file(name);
        let count = rows.checked_mul(columns).filter(|&count| count <= super::CELLS).ok_or_else(too_large)?;
        let (file, ends) = (name.into(), Vec::with_capacity(count));
        let mut table = Self { file, ends, columns: (0..columns).collect(), ..Self::default() };
        for row in (0..rows).take_while(|_| columns > 0) {
            let start = table.ends.len() as u32;
            for column in 0..columns {
                write_cell(row, column, &mut table.text);
                table.ends.push(u32::try_from(table.text.len()).map_err(|_| too_large())?);
            }
            let written = columns as u32;
            table.rows.push(RowSpan { line: row as u32 + 1, start, end: start + written, written });
        }
        Ok(table)
    }

    pub(crate) fn name(&self) -> &str {
        &self.file
    }
}

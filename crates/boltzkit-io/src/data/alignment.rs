//! An alignment as rows to learn from.

use super::{DataColumns, DataOptions, Dataset, read_table};
use crate::error::{Fault, Result};
use crate::fasta::Alignment;

/// Sequences that agree in this share of their positions are near-duplicates.
const IDENTITY: f64 = 0.8;

/// Every position is a category. Cues are all answered, so only other rows are weighted.
pub(super) fn read(
    mut alignment: Alignment,
    name: &str,
    options: &DataOptions,
    columns: DataColumns,
) -> Result<Dataset> {
    let expected = columns.expected()?;
    expected.iter().for_each(|expected| alignment.restrict_to(&expected.data));
    alignment.check_units(&options.ignore).map_err(|fault| fault.in_file(name))?;
    let as_table = DataOptions { categorical: alignment.columns(), header: Some(true), ..options.clone() };
    let mut read = read_table(alignment.table(name)?, &as_table, expected, false)
        .map_err(|fault| fault.in_file(name))?;
    if !matches!(columns, DataColumns::Cues(_)) {
        let weighted = read.data.into_alignment(options.identity.unwrap_or(IDENTITY));
        read.data = weighted.map_err(|error| Fault::from(error).in_file(name))?;
    }
    read.notes.extend(alignment.notes);
    Ok(read)
}

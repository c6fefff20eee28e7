//! Tables.

/// Rows of cells.
#[derive(Debug)]
pub struct Table;

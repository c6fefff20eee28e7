//! Decides what a file holds. What the user says comes first, then the file's ending and content.

pub(crate) mod table;
pub(crate) mod text;

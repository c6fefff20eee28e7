//! One module for each way to store a model.

pub(crate) mod coo;
pub(crate) mod gset;
pub(crate) mod qbsolv;

use std::fmt::Write;

/// Appends one `i j value` line for each term, with indices counted from `first`.
///
/// Values have no exponent, since dimod's reader silently skips lines that have one.
fn push_terms(text: &mut String, terms: impl Iterator<Item = (usize, usize, f64)>, first: usize) {
    for (i, j, value) in terms {
        writeln!(text, "{} {} {value}", i + first, j + first).expect("a String takes any text");
    }
}

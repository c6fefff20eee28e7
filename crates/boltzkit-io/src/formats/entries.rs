//! A matrix that is already in memory, read by the rules of a matrix file.

use boltzkit::{Error, Names, NetworkBuilder, Result, View};

use super::square_matrix::SquareMatrix;

/// The terms of a square matrix, from its `entries`: row, column and value. Repeats add.
///
/// A QUBO is xᵀQx, whole. Other models take each pair once, from one triangle or from a symmetric
/// matrix. `names` gives the size, and stands in messages.
///
/// ```
/// use boltzkit::{Names, View};
///
/// let entries = [(0, 1, 2.0), (1, 0, 2.0)];
/// let edge = boltzkit_io::matrix_terms(View::MaxCut, &Names::numbered(0, 2), entries)?.build();
/// assert_eq!(edge.objective(&[0, 1])?, 2.0);
/// # Ok::<(), boltzkit::Error>(())
/// ```
pub fn matrix_terms(
    view: View,
    names: &Names,
    entries: impl IntoIterator<Item = (usize, usize, f64)>,
) -> Result<NetworkBuilder> {
    let (size, mut square) = (names.len(), SquareMatrix::new(view, names.len())?);
    for (i, j, value) in entries {
        if i.max(j) >= size {
            return Err(Error::Model(format!("entry ({i}, {j}) is outside a matrix of size {size}")));
        }
        // Only the builder can word the refusal of a value that is not a number.
        let added = if value.is_nan() { square.add_mirrored(i, j, value) } else { square.add(i, j, value) };
        added.map_err(|error| {
            Error::Model(format!("row {}, column {}: {error}", names.get(i), names.get(j)))
        })?;
    }
    let label = |index| names.get(index).into_owned();
    square.finish(label).map_err(|fault| Error::Model(fault.in_file("the matrix").to_string()))
}

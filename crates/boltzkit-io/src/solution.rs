//! Solutions as files.

use std::path::Path;

use boltzkit::Network;

use crate::error::{Fault, Result};

/// Reads a solution of `network`.
pub fn read_solution(path: &Path, _network: &Network) -> Result<Vec<i8>> {
    Err(Fault::new("solutions cannot be read yet").in_file(&path.to_string_lossy()))
}

/// A table of answers, each an objective and a state.
pub fn answers_csv(_network: &Network, _answers: &[(f64, &[i8])]) -> Vec<u8> {
    Vec::new()
}

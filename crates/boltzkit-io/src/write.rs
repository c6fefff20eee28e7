//! Writes a model.

use std::path::Path;

use boltzkit::{Network, View};

use crate::format::Container;
use crate::formats::{coo, gset, qbsolv};
use crate::{Format, Result, write_atomic};

/// Writes `network` atomically, and returns notes on what the format could not hold.
pub fn write_network(path: &Path, network: &Network, format: &Format) -> Result<Vec<String>> {
    let text = match format.container_for(&path.to_string_lossy()) {
        Some(Container::Qbsolv) => qbsolv::write(&network.to_view(View::Qubo)),
        Some(Container::Coo) => coo::write(network),
        _ => gset::write(network),
    };
    write_atomic(path, text.as_bytes()).map(|()| Vec::new())
}

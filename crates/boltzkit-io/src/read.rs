//! Finds a model file's format and reads it.

use std::path::Path;

use boltzkit::{Network, View};

use crate::error::{Fault, Parsed, Result};
use crate::format::{Container, Format, agreed};
use crate::formats::{coo, gset, qbsolv};
use crate::input;

/// Reads the model in the file at `path`. `-` is standard input.
pub fn read_network(path: &Path, format: &Format) -> Result<Network> {
    let (name, bytes) = input::load(path)?;
    parse_network(&name, bytes, format)
}

/// Reads a model from a file's bytes. `name` supplies the ending and stands in messages.
pub fn parse_network(name: &str, bytes: Vec<u8>, format: &Format) -> Result<Network> {
    parse(name, bytes, format).map_err(|fault| fault.in_file(name))
}

fn parse(name: &str, bytes: Vec<u8>, format: &Format) -> Parsed<Network> {
    let bytes = input::unpack(bytes)?;
    let text = input::decode(&bytes);
    let _ = crate::lines::words("");
    match format.container_for(name).unwrap_or(Container::Gset) {
        Container::Gset => gset::read(&text, format.meaning),
        Container::BiqMac => gset::read(&text, agreed(Some(View::Qubo), format.meaning)?),
        Container::Qbsolv => qbsolv::read(&text),
        Container::Coo => coo::read(&text, format.meaning),
        _ => Err(Fault::new("this format cannot be read yet")),
    }
}

//! Finds a model file's format and reads it.

use std::path::Path;

use boltzkit::{Network, View};

use crate::error::{Fault, Parsed, Result};
use crate::format::{Container, Format, agreed};
use crate::formats::{coo, gset, matrix_market, network, qbsolv, tabular, tensors};
use crate::input;
use crate::lines::{Lines, words};
use crate::table::{Table, delimited};

const SAYS_ITS_MEANING: &str = "a network file says what its numbers mean; leave --format out";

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
    let container = format.container_for(name);
    let container = if tensors::has_header(&bytes) { Some(Container::Safetensors) } else { container };
    if container == Some(Container::Safetensors) {
        return format.meaning.map_or_else(|| tensors::read(&bytes), |_| Err(Fault::new(SAYS_ITS_MEANING)));
    }
    if let Some(table) = Table::from_binary(&bytes, container)? {
        return tabular::read(&table, format);
    }
    let text = input::decode(&bytes);
    if text.trim_start().is_empty() {
        return Err(Fault::new("the file is empty; check that it was saved"));
    }
    let container = container.or(format.layout.map(|_| Container::Csv));
    match container.map_or_else(|| recognise(&text), Ok)? {
        Container::Gset => gset::read(&text, format.meaning),
        Container::BiqMac => gset::read(&text, agreed(Some(View::Qubo), format.meaning)?),
        Container::Qbsolv => agreed(Some(View::Qubo), format.meaning).and_then(|_| qbsolv::read(&text)),
        Container::Coo => coo::read(&text, format.meaning),
        Container::MatrixMarket => matrix_market::read(&text, format.meaning),
        Container::Toml if format.meaning.is_some() => Err(Fault::new(SAYS_ITS_MEANING)),
        Container::Toml | Container::Safetensors => network::read(&text),
        Container::Csv | Container::Xlsx | Container::Npy => tabular::read(&delimited::read(&text)?, format),
    }
}

/// The format of a text whose name does not give it.
fn recognise(text: &str) -> Parsed<Container> {
    if matrix_market::has_banner(text) {
        return Ok(Container::MatrixMarket);
    }
    let mut lines = Lines::with_c_comments(text);
    let mut top: Vec<Vec<&str>> = Vec::new();
    while let Some(line) = lines.line()?.filter(|_| top.len() < 4) {
        if top.is_empty() && is_assignment(line) {
            return Ok(Container::Toml);
        }
        top.push(words(line).take(7).collect());
    }
    let indexed = |line: &Vec<&str>, fields: usize| {
        line.len() == fields && line[..2].iter().all(|word| lines.whole(word).is_ok())
    };
    Ok(match top.as_slice() {
        [first, ..] if first.len() > 1 && first[..2].join(" ").eq_ignore_ascii_case("p qubo") => {
            Container::Qbsolv
        }
        // Two numbers on each of the first lines are edges with no weights.
        [first, rest @ ..]
            if indexed(first, 2) && (rest.is_empty() || rest.iter().any(|line| line.len() != 2)) =>
        {
            Container::Gset
        }
        // A lone number is far more likely a header cut short than a matrix.
        [only] if only.len() == 1 && lines.whole(only[0]).is_ok() => Container::Gset,
        _ if lines.remarks.meaning.is_some() => Container::Coo,
        // Three lines or fewer could be a matrix, which the table reader asks about.
        [first, _, _, _] if indexed(first, 3) => Container::Coo,
        _ => Container::Csv,
    })
}

/// Whether a line starts like `key = …`, other than a spreadsheet's `sep=;`.
fn is_assignment(line: &str) -> bool {
    let key = line.split_once('=').map_or("", |(key, _)| key.trim());
    !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphabetic()) && !key.eq_ignore_ascii_case("sep")
}

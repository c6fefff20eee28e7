//! Finds a model file's format and reads it.

use std::path::Path;

use boltzkit::{Network, View};

use crate::error::{Fault, Parsed, Result};
use crate::format::{Container, Format, agreed};
use crate::formats::{coo, gset, matrix_market, network, qbsolv, tabular, tensors};
use crate::input::Input;
use crate::lines::{Lines, commas_separate, starts_with_number, words};
use crate::table::{Table, delimited};

const SAYS_ITS_MEANING: &str = "a network file says what its numbers mean; leave --format out";

/// Reads the model in the file at `path`. `-` is standard input.
pub fn read_network(path: &Path, format: &Format) -> Result<Network> {
    Input::load(path)?.parse(|input| network_in(input, format))
}

/// Reads a model from a file's bytes. `name` supplies the ending and stands in messages.
pub fn parse_network(name: &str, bytes: Vec<u8>, format: &Format) -> Result<Network> {
    Input::new(name, bytes)?.parse(|input| network_in(input, format))
}

pub(crate) fn network_in(input: &Input, format: &Format) -> Parsed<Network> {
    let container = format.container_for(&input.name);
    if tensors::has_header(&input.bytes) || container == Some(Container::Safetensors) {
        return format.meaning.map_or_else(|| tensors::read(input), |_| Err(Fault::new(SAYS_ITS_MEANING)));
    }
    if let Some(table) = Table::from_binary(&input.bytes, container)? {
        return tabular::read(&table, format);
    }
    let text = input.text();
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
        Container::Toml | Container::Safetensors => network::read(input, &text),
        Container::Csv | Container::Xlsx | Container::Npy => {
            tabular::read(&delimited::read(&input.name, &text)?, format)
        }
    }
}

/// The format of a text whose name does not give it.
fn recognise(text: &str) -> Parsed<Container> {
    if matrix_market::has_banner(text) {
        return Ok(Container::MatrixMarket);
    }
    let mut lines = Lines::with_c_comments(text);
    let mut titled = lines.clone();
    titled.skip_title(|line| starts_with_number(line) || qbsolv::is_header(line))?;
    let (top, below_title) = (first_lines(&mut lines)?, first_lines(&mut titled)?);
    let is_indexed = |line: &str, fields: usize| {
        words(line).take(4).count() == fields && words(line).take(2).all(|word| lines.whole(word).is_ok())
    };
    let is_spaced =
        |line: &str, fields| is_indexed(line, fields) && !commas_separate(line) && !line.contains(';');
    Ok(match (top.as_slice(), below_title.as_slice()) {
        (_, [first, ..]) if qbsolv::is_header(first) => Container::Qbsolv,
        ([first, ..], _) if is_assignment(first) => Container::Toml,
        // Two numbers on each of the first lines are edges with no weights.
        ([first, rest @ ..], _)
            if is_spaced(first, 2)
                && (rest.is_empty() || rest.iter().any(|line| words(line).count() != 2)) =>
        {
            Container::Gset
        }
        // No table has a row of two numbers above rows of three.
        (_, [first, rest @ ..])
            if is_indexed(first, 2) && !rest.is_empty() && rest.iter().all(|line| is_indexed(line, 3)) =>
        {
            Container::Gset
        }
        // A lone number is far more likely a header cut short than a matrix.
        ([only], _) if lines.whole(only).is_ok() => Container::Gset,
        _ if lines.remarks.meaning.is_some() => Container::Coo,
        // Three lines or fewer could be a matrix, which the table reader asks about.
        ([first, _, _, _], _) if is_spaced(first, 3) => Container::Coo,
        _ => Container::Csv,
    })
}

fn first_lines<'a>(lines: &mut Lines<'a>) -> Parsed<Vec<&'a str>> {
    std::iter::from_fn(|| lines.line().transpose()).take(4).collect()
}

/// Whether a line starts like `key = …`, other than a spreadsheet's `sep=;`.
fn is_assignment(line: &str) -> bool {
    let key = line.split_once('=').map_or("", |(key, _)| key.trim());
    !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphabetic()) && !key.eq_ignore_ascii_case("sep")
}

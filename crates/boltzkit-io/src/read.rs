//! Reads a model from a file of any format.

use std::path::Path;

use boltzkit::{Network, View};

use crate::constrained::{lp, mps};
use crate::error::{Fault, Parsed, Result};
use crate::format::{Container, Format, agreed};
use crate::formats::{coo, gset, matrix_market, network, qbsolv, tensors};
use crate::input::Input;
use crate::model::{Model, ModelFormat, ModelKind};
use crate::notes::Notes;
use crate::permutation::{qaplib, tsplib};
use crate::polynomial::{dimacs, products};
use crate::table::{Table, delimited};
use crate::vehicles::solomon;
use crate::{detect, foreign, signature};

const SAYS_ITS_MEANING: &str = "a network file says what its numbers mean; leave --format out";

/// Reads the problem in the file at `path`. `-` is standard input.
pub fn read_model(path: &Path, format: &ModelFormat) -> Result<Model> {
    read_model_with_notes(path, format).map(|(model, _)| model)
}

/// Like [`read_model`], with sentences for the user on what was guessed or ignored.
pub fn read_model_with_notes(path: &Path, format: &ModelFormat) -> Result<(Model, Vec<String>)> {
    noted(Input::load(path)?, format)
}

/// Reads a problem from a file's bytes. `name` supplies the ending and stands in messages.
///
/// ```
/// use boltzkit_io::{Model, ModelFormat, parse_model};
///
/// let table = b"name,x,y\nmill,0,0\nford,3,4\n".to_vec();
/// let Model::Tour(cities) = parse_model("walk.csv", table, &ModelFormat::default())? else { panic!() };
/// assert_eq!(cities.length(&[0, 1])?, 10.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn parse_model(name: &str, bytes: Vec<u8>, format: &ModelFormat) -> Result<Model> {
    parse_model_with_notes(name, bytes, format).map(|(model, _)| model)
}

/// Like [`parse_model`], with sentences for the user on what was guessed or ignored.
pub fn parse_model_with_notes(
    name: &str,
    bytes: Vec<u8>,
    format: &ModelFormat,
) -> Result<(Model, Vec<String>)> {
    noted(Input::new(name, bytes)?, format)
}

/// Reads the network in the file at `path`. `-` is standard input.
pub fn read_network(path: &Path, format: &Format) -> Result<Network> {
    only_network(Input::load(path)?, format)
}

/// Reads a network from a file's bytes. `name` supplies the ending and stands in messages.
pub fn parse_network(name: &str, bytes: Vec<u8>, format: &Format) -> Result<Network> {
    only_network(Input::new(name, bytes)?, format)
}

fn only_network(input: Input, format: &Format) -> Result<Network> {
    let name = input.name.clone();
    match noted(input, &ModelFormat { network: format.clone(), ..ModelFormat::default() })?.0 {
        Model::Network(network) => Ok(network),
        other => Err(Fault::new(format!("the file holds {}; give a network", other.noun())).in_file(&name)),
    }
}

fn noted(input: Input, format: &ModelFormat) -> Result<(Model, Notes)> {
    let (input, mut notes) = (input.with_encoding(format.network.encoding), Notes::new());
    let explain = |fault| if format.kind.is_none() { foreign::explain(fault, &input.name) } else { fault };
    let model = input.parse(|input| {
        let model = model_in(input, format, &mut notes).map_err(explain)?;
        format.fleet.check_applies_to(&model).map(|()| model)
    })?;
    notes.extend(input.encoding_note());
    Ok((model, notes))
}

fn model_in(input: &Input, format: &ModelFormat, notes: &mut Notes) -> Parsed<Model> {
    let (Format { meaning, layout, .. }, name) = (format.network.clone(), &input.name);
    let container = format.network.container_for(name);
    if format.kind.is_none()
        && (signature::is_safetensors(&input.bytes) || container == Some(Container::Safetensors))
    {
        let network = meaning.map_or_else(|| tensors::read(input), |_| Err(Fault::new(SAYS_ITS_MEANING)));
        return network.map(Model::Network);
    }
    foreign::check_bytes(&input.bytes)?;
    if let Some(table) = Table::from_binary(&input.bytes, container)? {
        return detect::table::read(&table, format, notes);
    }
    let text = input.text();
    if text.trim_start().is_empty() {
        return Err(Fault::new("the file is empty; check that it was saved"));
    }
    foreign::check_text(&text)?;
    let is_network = meaning.is_some() || layout.is_some() || container.is_some_and(|kind| !kind.is_table());
    let found = || match is_network {
        true => detect::text::polynomial_kind(name, &text).filter(|&kind| kind == ModelKind::Products),
        false => detect::text::kind(name, &text, container.is_some()),
    };
    let kind = format.kind.or_else(found);
    let constrained = |read: fn(&str) -> _| input.afford(input.bytes.len()).and_then(|()| read(&text));
    let container = match kind {
        Some(ModelKind::Tsplib) => return tsplib::read(&text, &format.fleet),
        Some(ModelKind::Solomon) => return solomon::read(&text, &format.fleet).map(Model::Vehicles),
        Some(ModelKind::Qaplib) => return qaplib::read(&text).map(Model::Assignment),
        Some(ModelKind::Lp) => {
            return constrained(lp::read).map_err(|fault| foreign::explain_lp(fault, &text));
        }
        Some(ModelKind::Mps) => return constrained(mps::read),
        Some(ModelKind::Cnf) => return dimacs::read(&text, false).map(Model::Polynomial),
        Some(ModelKind::Wcnf) => return dimacs::read(&text, true).map(Model::Polynomial),
        Some(ModelKind::Products) => return products::read(&text, meaning).map(Model::Polynomial),
        Some(ModelKind::Places(_) | ModelKind::Distances | ModelKind::Roads) => Container::Csv,
        None => {
            container.or(layout.map(|_| Container::Csv)).map_or_else(|| detect::text::container(&text), Ok)?
        }
    };
    let network = match container {
        Container::Gset => gset::read(&text, meaning, notes),
        Container::BiqMac => gset::read(&text, agreed(Some(View::Qubo), meaning)?, notes),
        Container::Qbsolv => agreed(Some(View::Qubo), meaning).and_then(|_| qbsolv::read(&text)),
        Container::Coo => coo::read(&text, meaning, notes),
        Container::MatrixMarket => matrix_market::read(&text, meaning),
        Container::Toml if meaning.is_some() => Err(Fault::new(SAYS_ITS_MEANING)),
        Container::Toml | Container::Safetensors => network::read(input, &text),
        Container::Csv | Container::Xlsx | Container::Npy => {
            let format = ModelFormat { kind, ..format.clone() };
            return detect::table::read(&delimited::read(name, &text)?, &format, notes);
        }
    };
    network.map(Model::Network)
}

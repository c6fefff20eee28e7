//! Finds which kind of problem a file holds, and reads it.

use std::path::Path;
use std::str::FromStr;

use boltzkit::Network;
use boltzkit::assignment::Layout;
use boltzkit::tour::Cities;

use crate::constrained::{lp, mps};
use crate::error::{Error, Fault, Parsed, Result, quoted};
use crate::format::{Container, Format, ending};
use crate::formats::{tabular, tensors};
use crate::input::Input;
use crate::permutation::{distances, places, qaplib, tsplib};
use crate::read::network_in;
use crate::table::{Table, delimited};

/// Any problem that a file can hold.
#[derive(Debug, Clone)]
#[allow(clippy::large_enum_variant, reason = "a file holds one model")]
pub enum Model {
    /// A Max-Cut graph, a QUBO, an Ising model or a Boltzmann machine.
    Network(Network),
    /// Cities to visit.
    Tour(Cities),
    /// A quadratic assignment.
    Assignment(Layout),
    /// Integer variables with an objective and constraints.
    Constrained(boltzkit::constrained::Model),
}

/// A [`Format`] that may also name a problem that is not a network. The default leaves it to the file.
///
/// Its further words are `lp`, `mps`, `tsplib`, `qaplib`, `places` (a table of coordinates) and `distances` (a
/// matrix). The last two may be joined by `csv`, `xlsx` or `npy`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ModelFormat {
    kind: Option<Kind>,
    rest: Format,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Tsplib,
    Qaplib,
    Places,
    Distances,
    Lp,
    Mps,
}

const CHOICES: &str =
    "tours and assignments are tsplib, places, distances or qaplib; constrained models are lp or mps";

impl Kind {
    fn named(word: &str) -> Option<Self> {
        Some(match word.trim().to_lowercase().as_str() {
            "tsplib" | "tsp" | "atsp" => Self::Tsplib,
            "qaplib" | "qap" => Self::Qaplib,
            "places" => Self::Places,
            "distances" | "distance" => Self::Distances,
            "lp" => Self::Lp,
            "mps" | "qps" => Self::Mps,
            _ => return None,
        })
    }
}

impl FromStr for ModelFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (own, others): (Vec<_>, Vec<_>) = text.split(',').partition(|word| Kind::named(word).is_some());
        let rest = match others.is_empty() {
            true => Format::default(),
            false => {
                others.join(",").parse().map_err(|error| Error::Format(format!("{error}; {CHOICES}")))?
            }
        };
        let kind = own.first().and_then(|word| Kind::named(word));
        let agrees = match kind {
            None => true,
            Some(Kind::Tsplib | Kind::Qaplib | Kind::Lp | Kind::Mps) => others.is_empty(),
            Some(_) => {
                let is_edges = rest.layout == Some(crate::format::Layout::Edges);
                rest.meaning.is_none() && !is_edges && rest.container.is_none_or(Container::is_table)
            }
        };
        if !agrees || own.len() > 1 {
            return Err(Error::Format(format!("{} names two formats at once; keep one", quoted(text))));
        }
        Ok(Self { kind, rest })
    }
}

/// Reads the problem in the file at `path`. `-` is standard input.
pub fn read_model(path: &Path, format: &ModelFormat) -> Result<Model> {
    Input::load(path)?.parse(|input| model_in(input, format))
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
    Input::new(name, bytes)?.parse(|input| model_in(input, format))
}

fn model_in(input: &Input, format: &ModelFormat) -> Parsed<Model> {
    recognised(input, format)?.map_or_else(|| network_in(input, &format.rest).map(Model::Network), Ok)
}

/// The model, unless the file is left to the readers of networks.
fn recognised(input: &Input, ModelFormat { kind, rest }: &ModelFormat) -> Parsed<Option<Model>> {
    let Input { name, bytes, .. } = input;
    let container = rest.container_for(name);
    let says_network =
        rest.meaning.is_some() || rest.layout.is_some() || container.is_some_and(|kind| !kind.is_table());
    if kind.is_none() && (says_network || tensors::has_header(bytes)) {
        return Ok(None);
    }
    let from_table = |table: &Table| match kind {
        Some(Kind::Distances) => distances::read(table).map(Model::Tour),
        Some(Kind::Places) => places::read(table).map(Model::Tour),
        Some(_) => Err(Fault::new(
            "TSPLIB, QAPLIB, LP and MPS files are text, and this is a table; leave --format out",
        )),
        None if places::has_headings(table) => places::read(table).map(Model::Tour),
        None => tabular::read(table, rest).map(Model::Network),
    };
    if let Some(table) = Table::from_binary(bytes, container)? {
        return from_table(&table).map(Some);
    }
    let text = input.text();
    let ending = ending(name);
    let by_content = || match () {
        () if container.is_none() && lp::is_recognised(&text, ending == "lp") => Some(Kind::Lp),
        () if container.is_none() && mps::is_recognised(&text) => Some(Kind::Mps),
        () if tsplib::is_recognised(&text) => Some(Kind::Tsplib),
        () if container.is_none() && qaplib::is_recognised(&text, ending == "dat") => Some(Kind::Qaplib),
        () => None,
    };
    match kind.or_else(by_content).or(Kind::named(&ending)) {
        _ if text.trim_start().is_empty() => Ok(None),
        Some(Kind::Tsplib) => Ok(Some(Model::Tour(tsplib::read(&text)?))),
        Some(Kind::Qaplib) => Ok(Some(Model::Assignment(qaplib::read(&text)?))),
        Some(Kind::Lp) => {
            Ok(Some(Model::Constrained(input.afford(bytes.len()).and_then(|()| lp::read(&text))?)))
        }
        Some(Kind::Mps) => {
            Ok(Some(Model::Constrained(input.afford(bytes.len()).and_then(|()| mps::read(&text))?)))
        }
        Some(_) => from_table(&delimited::read(name, &text)?).map(Some),
        None if places::may_have_headings(&text) => match delimited::read(name, &text) {
            Ok(table) if places::has_headings(&table) => from_table(&table).map(Some),
            _ => Ok(None),
        },
        None => Ok(None),
    }
}

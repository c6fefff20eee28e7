//! What the user or a file's ending says about its format.

use std::path::Path;
use std::str::FromStr;

use boltzkit::View;

use crate::encoding::Encoding;
use crate::error::{Error, Fault, Parsed, quoted};

/// What a file's numbers mean and how they are stored. The default leaves both to the file.
///
/// It is parsed from comma-separated words in any case:
///
/// | kind | words |
/// | --- | --- |
/// | meaning | `maxcut`, `qubo`, `ising` |
/// | container | `gset`, `biqmac`, `qbsolv`, `coo`, `mtx`, `toml` or `network`, `safetensors`, `csv`, `xlsx`, `npy` |
/// | a table's layout | `edges`, `matrix` |
///
/// ```
/// use boltzkit_io::Format;
///
/// assert!("Ising,matrix".parse::<Format>().is_ok());
/// assert!("qubo,ising".parse::<Format>().is_err());
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Format {
    pub(crate) meaning: Option<View>,
    pub(crate) container: Option<Container>,
    pub(crate) layout: Option<Layout>,
    pub(crate) encoding: Option<Encoding>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Container {
    Gset,
    BiqMac,
    Qbsolv,
    Coo,
    MatrixMarket,
    Toml,
    Safetensors,
    Csv,
    Xlsx,
    Npy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    Edges,
    Matrix,
}

const CHOICES: &str = "give a meaning (maxcut, qubo, ising), a container (gset, biqmac, qbsolv, coo, mtx, \
                       toml, safetensors, edges, matrix, csv, xlsx, npy), or both with a comma between";

/// The remedy for a file that does not say what its numbers mean.
pub(crate) const ASK_MEANING: &str = "say which with --format maxcut, --format qubo or --format ising";

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut format = Self::default();
        for word in text.split(',').map(|word| word.trim().to_lowercase().replace(['-', '_', ' '], "")) {
            let agrees = if let Some(meaning) = meaning_named(&word) {
                *format.meaning.get_or_insert(meaning) == meaning
            } else if let Some(container) = Container::named(&word) {
                *format.container.get_or_insert(container) == container
            } else if let Some(layout) = Layout::named(&word) {
                *format.layout.get_or_insert(layout) == layout
            } else {
                return Err(Error::Format(format!("{} is not a format; {CHOICES}", quoted(&word))));
            };
            if !agrees || (format.layout.is_some() && format.container.is_some_and(|kind| !kind.is_table())) {
                return Err(Error::Format(format!("{} names two formats at once; {CHOICES}", quoted(text))));
            }
        }
        Ok(format)
    }
}

impl Format {
    /// The same format, for a text in this encoding. With none, the encoding is found from the text.
    pub fn with_encoding(self, encoding: Option<Encoding>) -> Self {
        Self { encoding, ..self }
    }

    /// The container that was asked for, or else the one that the ending of `name` stands for.
    pub(crate) fn container_for(&self, name: &str) -> Option<Container> {
        let by_ending = Container::of_ending(name).filter(|kind| self.layout.is_none() || kind.is_table());
        self.container.or(by_ending)
    }
}

impl Container {
    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "gset" | "rudy" | "rud" => Self::Gset,
            "biqmac" | "sparse" => Self::BiqMac,
            "qbsolv" => Self::Qbsolv,
            "coo" => Self::Coo,
            "mtx" | "matrixmarket" => Self::MatrixMarket,
            "toml" | "network" => Self::Toml,
            "safetensors" => Self::Safetensors,
            "csv" | "tsv" => Self::Csv,
            "xlsx" | "xlsm" => Self::Xlsx,
            "npy" => Self::Npy,
            _ => return None,
        })
    }

    fn of_ending(name: &str) -> Option<Self> {
        match ending(name).as_str() {
            "qubo" => Some(Self::Qbsolv),
            other => Self::named(other),
        }
    }

    /// Whether it holds all of a network, and says what its numbers mean.
    pub fn is_network(self) -> bool {
        matches!(self, Self::Toml | Self::Safetensors)
    }

    pub fn is_table(self) -> bool {
        matches!(self, Self::Csv | Self::Xlsx | Self::Npy)
    }
}

impl Layout {
    fn named(word: &str) -> Option<Self> {
        match word {
            "edges" | "edgelist" => Some(Self::Edges),
            "matrix" => Some(Self::Matrix),
            _ => None,
        }
    }
}

/// The ending of `name` in lower case, with no dot, after any `.gz` is taken off.
pub(crate) fn ending(name: &str) -> String {
    let name = name.to_lowercase();
    let path = Path::new(name.strip_suffix(".gz").unwrap_or(&name));
    path.extension().unwrap_or_default().to_string_lossy().into_owned()
}

pub(crate) fn meaning_named(word: &str) -> Option<View> {
    let views = [View::MaxCut, View::Qubo, View::Ising];
    views.into_iter().find(|&view| word.eq_ignore_ascii_case(meaning_name(view)))
}

pub(crate) fn meaning_name(view: View) -> &'static str {
    match view {
        View::MaxCut => "maxcut",
        View::Qubo => "qubo",
        View::Ising => "ising",
        View::Weights(_) => "network",
    }
}

/// The meaning that a file states or the user gives. The two must not differ.
pub(crate) fn agreed(stated: Option<View>, given: Option<View>) -> Parsed<Option<View>> {
    match (stated, given) {
        (Some(stated), Some(given)) if stated != given => Err(Fault::new(format!(
            "this format holds a {} model, but --format says {}; leave that out, or name another container",
            meaning_name(stated),
            meaning_name(given)
        ))),
        _ => Ok(stated.or(given)),
    }
}

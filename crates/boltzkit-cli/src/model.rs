//! The arguments that name a model file and say how to read it.

use std::path::PathBuf;

use boltzkit::tour::{Cities, Route};
use boltzkit::{Network, Sense, constrained};
use boltzkit_io::{Encoding, Model, ModelFormat};

use crate::call::Call;
use crate::failure::{Failure, Result};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct ModelFile {
    /// The model, gzipped or not; `-` is standard input
    #[arg(value_name = "FILE")]
    pub path: PathBuf,
    /// What the file holds (maxcut, qubo, ising, places, latlon, lonlat, roads, distances) or its format's name (lp, mps, ..); by default found from the file
    #[arg(long, value_name = "FORMAT")]
    format: Option<ModelFormat>,
    /// The character encoding of a text, such as gbk or windows-1252; by default found from the text
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// Make the objective large; the default for Max-Cut
    #[arg(long, alias = "maximise", conflicts_with = "minimize")]
    maximize: bool,
    /// Make the objective small; the default for QUBO, Ising and network files
    #[arg(long, alias = "minimise")]
    minimize: bool,
}

impl ModelFile {
    /// For a command that takes networks alone.
    pub fn read(&self, call: &Call) -> Result<Network> {
        let kind = match self.read_any(&RouteArguments::default(), call)? {
            Model::Network(network) => return Ok(network),
            Model::Tour(_) => TOUR,
            Model::Assignment(_) => ASSIGNMENT,
            Model::Constrained(_) => CONSTRAINED,
        };
        Err(Failure::Message(format!(
            "{} holds {kind}, and this command takes only networks; use `solve` or `evaluate`",
            self.path.display()
        )))
    }

    pub fn read_any(&self, route: &RouteArguments, call: &Call) -> Result<Model> {
        let asked_sense =
            self.maximize.then_some(Sense::Maximize).or(self.minimize.then_some(Sense::Minimize));
        let only_minimised = |kind| refuse_for(kind, &[("maximize", self.maximize)]);
        let format = self.format.clone().unwrap_or_default().with_encoding(self.encoding);
        let (model, notes) = boltzkit_io::read_model_with_notes(&self.path, &format)?;
        call.keep_input_notes(notes);
        Ok(match model {
            Model::Network(network) => {
                route.refuse_for(NETWORK)?;
                Model::Network(asked_sense.into_iter().fold(network, Network::with_sense))
            }
            Model::Constrained(model) => {
                route.refuse_for(CONSTRAINED)?;
                Model::Constrained(asked_sense.into_iter().fold(model, constrained::Model::with_sense))
            }
            Model::Tour(cities) => Model::Tour(only_minimised(TOUR).and_then(|()| route.apply(cities))?),
            Model::Assignment(layout) => {
                only_minimised(ASSIGNMENT).and(route.refuse_for(ASSIGNMENT))?;
                Model::Assignment(layout)
            }
        })
    }
}

#[derive(clap::Args, Default)]
#[command(about = None, long_about = None, next_help_heading = "Tours")]
pub struct RouteArguments {
    /// Do not return to the first city
    #[arg(long)]
    open: bool,
    /// Begin at this city
    #[arg(long, value_name = "NAME")]
    first: Option<String>,
    /// End at this city, and do not return
    #[arg(long, value_name = "NAME")]
    last: Option<String>,
}

impl RouteArguments {
    fn apply(&self, cities: Cities) -> Result<Cities> {
        let names = cities.names();
        let find = |option, name: &Option<String>| {
            let unknown =
                |name| Failure::option(option, format_args!("{name} is not a city; {}", names.hint(name)));
            name.as_deref().map(|name| names.find(name).ok_or_else(|| unknown(name))).transpose()
        };
        let route =
            Route { open: self.open, first: find("first", &self.first)?, last: find("last", &self.last)? };
        Ok(cities.with_route(route)?)
    }

    fn refuse_for(&self, kind: &str) -> Result<()> {
        refuse_for(
            kind,
            &[("open", self.open), ("first", self.first.is_some()), ("last", self.last.is_some())],
        )
    }
}

/// The kinds of model, as messages call them.
const NETWORK: &str = "a network";
pub const CONSTRAINED: &str = "a constrained model";
pub const TOUR: &str = "a tour";
pub const ASSIGNMENT: &str = "an assignment";

/// Refuses the first of `options` that was given, since this `kind` of model has no use for it.
pub fn refuse_for(kind: &str, options: &[(&str, bool)]) -> Result<()> {
    let refuse = |name| {
        Failure::option(name, format_args!("does not apply to {kind}, which this file holds; leave it out"))
    };
    options.iter().find(|option| option.1).map_or(Ok(()), |option| Err(refuse(option.0)))
}

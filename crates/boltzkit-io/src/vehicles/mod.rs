//! The files of vehicle routes, and the options that complete them.

mod clock;
pub(crate) mod solomon;
pub(crate) mod table;
pub(crate) mod vrplib;

use boltzkit::tour::Cities;
use boltzkit::vehicles::{Deliveries, Fleet, Rounding, Visit};

use crate::error::{Fault, Parsed, quoted};
use crate::model::Model;
use crate::names::Lookup;

/// What a file of vehicle routes leaves out, or what is to replace its own values.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Vehicle routes"))]
pub struct FleetOptions {
    /// What one vehicle carries; with it, a table with a `demand` column is read as vehicle routes
    #[cfg_attr(feature = "clap", arg(long, value_name = "LOAD"))]
    pub capacity: Option<f64>,
    /// The most routes; by default the file's number, or as many as are needed
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub vehicles: Option<usize>,
    /// The place where routes begin and end; by default found from the file
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub depot: Option<String>,
    /// The distance covered in one unit of the windows' time, which is a minute for clock times; by default 1
    #[cfg_attr(feature = "clap", arg(long, value_name = "DISTANCE"))]
    pub speed: Option<f64>,
    /// How each leg is rounded; by default as the file's format says
    #[cfg_attr(feature = "clap", arg(long, value_name = "RULE", ignore_case = true))]
    pub rounding: Option<Rounding>,
}

/// NaN is refused wherever the options are used.
impl Eq for FleetOptions {}

impl FleetOptions {
    /// Refuses any option that is given for another kind of model.
    pub(crate) fn check_applies_to(&self, model: &Model) -> Parsed<()> {
        let given = [
            ("capacity", self.capacity.is_some()),
            ("vehicles", self.vehicles.is_some()),
            ("depot", self.depot.is_some()),
            ("speed", self.speed.is_some()),
            ("rounding", self.rounding.is_some()),
        ];
        let remedy = match model {
            Model::Vehicles(_) => return Ok(()),
            Model::Tour(_) => {
                "leave it out, or give a table of places with a `demand` column, and --capacity"
            }
            _ => "leave it out",
        };
        let refusal = |(name, _)| {
            Fault::new(format!(
                "--{name} does not apply to {}, which this file holds; {remedy}",
                model.noun()
            ))
        };
        given.into_iter().find(|option| option.1).map(refusal).map_or(Ok(()), Err)
    }

    /// The index of the depot that the options name.
    fn named_depot(&self, places: &Cities) -> Parsed<Option<usize>> {
        let names = places.names();
        let unknown =
            |name| Fault::new(format!("--depot {} is not a place; {}", quoted(name), names.hint(name)));
        self.depot
            .as_deref()
            .map(|name| Lookup::new(names).find(name).ok_or_else(|| unknown(name)))
            .transpose()
    }

    /// The deliveries that a file states, with these options in place of its own values.
    fn complete(
        &self,
        places: Cities,
        depot: usize,
        visits: Vec<Visit>,
        stated: Fleet,
    ) -> Parsed<Deliveries> {
        let fleet = Fleet {
            capacity: self.capacity.unwrap_or(stated.capacity),
            vehicles: self.vehicles.or(stated.vehicles),
            speed: self.speed.unwrap_or(stated.speed),
        };
        let depot = self.named_depot(&places)?.unwrap_or(depot);
        let deliveries = Deliveries::new(places, depot, visits, fleet)?;
        Ok(match self.rounding {
            Some(rounding) => deliveries.with_rounding(rounding)?,
            None => deliveries,
        })
    }
}

//! The `NAME=VALUE` of `--clamp`.

use std::str::FromStr;

use boltzkit::Network;

use crate::failure::{Failure, Result};

#[derive(Debug, Clone)]
pub struct Clamp {
    name: String,
    value: i8,
}

impl FromStr for Clamp {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        // A name may hold `=`, and a value cannot.
        let (name, value) = text.rsplit_once('=').ok_or("write it as NAME=VALUE, such as 3=1")?;
        let value = value.trim().parse().map_err(|_| "the value must be 0 or 1, or -1 or 1 for a spin")?;
        Ok(Self { name: name.trim().to_owned(), value })
    }
}

impl Clamp {
    /// The variable's index and its value, which the library checks.
    pub fn resolve(&self, network: &Network) -> Result<(usize, i8)> {
        let Self { name, value } = self;
        let refuse = |error| Failure::option("clamp", format_args!("{name}={value}: {error}"));
        Ok((network.names().index_of(name).map_err(refuse)?, *value))
    }
}

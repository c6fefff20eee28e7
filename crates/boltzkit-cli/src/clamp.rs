//! The `NAME=VALUE` of `--clamp`.

use std::str::FromStr;

use boltzkit::Names;
use boltzkit_report::Report;
use boltzkit_report::words::list;

use crate::failure::{Failure, Result};

const NOT_A_VALUE: &str = "the value must be 0 or 1, or -1 or 1 for a spin, or a whole number for an integer";

#[derive(Debug, Clone)]
pub struct Clamp {
    name: String,
    value: i64,
}

impl FromStr for Clamp {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        // A name may hold `=`, and a value cannot.
        let (name, value) = text.rsplit_once('=').ok_or("write it as NAME=VALUE, such as 3=1")?;
        let value = value
            .trim()
            .parse()
            .map_err(|_| format!("{NOT_A_VALUE}; for a word, name its unit, as in {text}=1"))?;
        Ok(Self { name: name.trim().to_owned(), value })
    }
}

/// Each variable's index and its value, which the library checks.
pub fn resolve<Value: TryFrom<i64>>(clamps: &[Clamp], names: &Names) -> Result<Vec<(usize, Value)>> {
    let resolve = |Clamp { name, value }: &Clamp| {
        let refusal = |problem: String| Failure::option("clamp", format_args!("{name}={value}: {problem}"));
        let index = names.index_of(name).map_err(|error| refusal(error.to_string()))?;
        Ok((index, Value::try_from(*value).map_err(|_| refusal(NOT_A_VALUE.into()))?))
    };
    clamps.iter().map(resolve).collect()
}

/// States the clamps on a page, if there are any.
pub fn with_clamps(report: Report, clamps: &[Clamp]) -> Report {
    let pairs = clamps.iter().map(|Clamp { name, value }| format!("{name}={value}"));
    if clamps.is_empty() { report } else { report.with_input("clamped", list(pairs, " ")) }
}

//! An analysis as JSON.

use std::io::{self, Write};

use boltzkit::Sense;
use boltzkit::analysis::{Analysis, AtTemperature, Course, Landscape, LeftOut};
use serde::Serialize;

use crate::output;

/// One temperature's object, which stands by itself.
#[derive(Serialize)]
struct TemperatureRecord<'a> {
    #[serde(flatten)]
    landscape: &'a Landscape,
    #[serde(skip_serializing_if = "Option::is_none")]
    objectives: Option<&'a [f64]>,
    #[serde(flatten)]
    chain: &'a AtTemperature,
}

#[derive(Serialize)]
#[serde(untagged)]
enum RecordBody<'a> {
    TemperatureRecord(TemperatureRecord<'a>),
    Several { variables: &'a [String], temperatures: Vec<TemperatureRecord<'a>> },
}

#[derive(Serialize)]
struct Record<'a> {
    #[serde(flatten)]
    body: RecordBody<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cooling: Option<&'a Course>,
    left_out: &'a [LeftOut],
    interrupted: bool,
    seconds: f64,
}

pub fn write_json(out: &mut impl Write, analysis: &Analysis) -> io::Result<()> {
    let Analysis { landscape, cooling, left_out, interrupted, seconds, .. } = analysis;
    let energies = landscape.energies.as_ref().filter(|_| landscape.sense == Sense::Maximize);
    let objectives: Option<Vec<f64>> =
        energies.map(|energies| energies.iter().map(|&energy| landscape.sense.apply(energy)).collect());
    let one = |chain| TemperatureRecord { landscape, objectives: objectives.as_deref(), chain };
    let body = match &analysis.temperatures[..] {
        [chain] => RecordBody::TemperatureRecord(one(chain)),
        chains => RecordBody::Several {
            variables: &landscape.variables,
            temperatures: chains.iter().map(one).collect(),
        },
    };
    let cooling = cooling.as_ref();
    output::json(out, &Record { body, cooling, left_out, interrupted: *interrupted, seconds: *seconds })
}

//! A formula's best point as JSON or CSV, for other programs and for later runs.

use std::io::{self, Write};

use boltzkit::constrained::Slack;
use boltzkit::minimize::{Formula, Minimum, Point};
use boltzkit::{Names, Schedule, Sense, Stop};
use serde::Serialize;
use serde_json::Value;

use crate::failure::Result;
use crate::output::{self, FileKind, OutputFile};

#[derive(Serialize)]
struct ScoredPoint<'a> {
    objective: f64,
    sense: Sense,
    feasible: bool,
    variables: &'a Names,
    solution: Vec<Value>,
}

impl<'a> ScoredPoint<'a> {
    fn new(formula: &'a Formula, sense: Sense, point: &Point) -> Self {
        let pairs = formula.variables().iter().zip(&point.values);
        let solution =
            pairs.map(|(variable, &x)| if variable.is_integer { (x as i64).into() } else { x.into() });
        let variables = formula.names();
        Self {
            objective: point.objective,
            sense,
            feasible: point.feasible,
            variables,
            solution: solution.collect(),
        }
    }
}

#[derive(Serialize)]
struct Record<'a> {
    #[serde(flatten)]
    best: ScoredPoint<'a>,
    stop: Stop,
    seconds: f64,
    seed: u64,
    evaluations: u64,
    schedule: Option<&'a Schedule>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    constraints: &'a [Slack],
}

pub fn write_json(out: &mut impl Write, formula: &Formula, minimum: &Minimum) -> io::Result<()> {
    let Minimum { sense, stop, seconds, seed, evaluations, .. } = *minimum;
    let (best, schedule) = (ScoredPoint::new(formula, sense, &minimum.best), minimum.schedule.as_ref());
    output::json(
        out,
        &Record { best, stop, seconds, seed, evaluations, schedule, constraints: &minimum.slacks },
    )
}

pub fn save(file: &OutputFile, formula: &Formula, minimum: &Minimum) -> Result<()> {
    match file.kind {
        FileKind::Json => file.save(|out| write_json(out, formula, minimum)),
        _ => save_checkpoint(file, formula, minimum.sense, &minimum.best),
    }
}

/// Saves the best of a run that has not ended, and so has no stop reason yet.
pub fn save_checkpoint(file: &OutputFile, formula: &Formula, sense: Sense, best: &Point) -> Result<()> {
    file.save(|out| match file.kind {
        FileKind::Json => output::json(out, &ScoredPoint::new(formula, sense, best)),
        _ => out.write_all(&boltzkit_io::point_csv(formula.names(), &best.values)),
    })
}

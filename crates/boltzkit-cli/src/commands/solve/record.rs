//! A solution as a file, for other programs and for later runs.

use std::io::{self, Write};

use boltzkit::{Schedule, Stop};
use serde::Serialize;

use super::ResultFile;
use crate::failure::Result;
use crate::kinds::{Found, Kind, Machine, Report, ResultKind};
use crate::output;

#[derive(Serialize)]
struct Record<'a, Scored, Listed> {
    #[serde(flatten)]
    best: Scored,
    stop: Stop,
    seconds: f64,
    seed: u64,
    updates: u64,
    schedule: Option<&'a Schedule>,
    kernel: Option<&'a str>,
    #[serde(flatten)]
    machine: &'a Machine,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reads: Vec<Entry<Listed>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    top: Vec<Entry<Listed>>,
}

#[derive(Serialize)]
struct Entry<Listed> {
    objective: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    feasible: Option<bool>,
    solution: Listed,
}

pub fn write_json<K: Kind>(out: &mut impl Write, model: &K, report: &Report<K::Value>) -> io::Result<()> {
    let [reads, top] = [&report.reads, &report.top].map(|answers| {
        answers
            .iter()
            .map(|found| Entry {
                objective: found.objective,
                feasible: model.is_feasible(&found.solution),
                solution: model.listed(&found.solution),
            })
            .collect()
    });
    let record = Record {
        best: model.scored(report.best.objective, &report.best.solution),
        stop: report.stop,
        seconds: report.seconds,
        seed: report.seed,
        updates: report.updates,
        schedule: report.schedule.as_ref(),
        kernel: report.kernel.as_deref(),
        machine: &report.machine,
        reads,
        top,
    };
    output::json(out, &record)
}

fn write_answers<K: Kind>(
    out: &mut impl Write,
    kind: ResultKind,
    model: &K,
    answers: &[&Found<K::Value>],
) -> io::Result<()> {
    let mut answers: Vec<_> =
        answers.iter().map(|found| (found.objective, found.solution.as_slice())).collect();
    // The first is the one that is read back as a solution, so it should be the best.
    answers.sort_by(|a, b| model.sense().apply(a.0).total_cmp(&model.sense().apply(b.0)));
    out.write_all(&model.file(kind, &answers))
}

pub fn save<K: Kind>(file: &ResultFile, model: &K, report: &Report<K::Value>) -> Result<()> {
    file.save(|out| match file.kind {
        ResultKind::Json => write_json(out, model, report),
        kind => {
            let list = [&report.top[..], &report.reads[..]].into_iter().find(|list| !list.is_empty());
            // A table has no place to say that an answer is not feasible.
            let is_sound = |found: &&Found<K::Value>| model.is_feasible(&found.solution) != Some(false);
            let list: Vec<_> = list.unwrap_or_default().iter().filter(is_sound).collect();
            write_answers(out, kind, model, &if list.is_empty() { vec![&report.best] } else { list })
        }
    })
}

/// Saves the best of a run that has not ended, and so has no stop reason yet.
pub fn save_checkpoint<K: Kind>(file: &ResultFile, model: &K, best: &Found<K::Value>) -> Result<()> {
    file.save(|out| match file.kind {
        ResultKind::Json => output::json(out, &model.scored(best.objective, &best.solution)),
        kind => write_answers(out, kind, model, &[best]),
    })
}

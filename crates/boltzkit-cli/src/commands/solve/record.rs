//! A solution as a file, for other programs and for later runs.

use std::io::{self, Write};

use serde::Serialize;

use crate::failure::Result;
use crate::kinds::{Course, Found, Kind, Outcome};
use crate::output::{self, FileKind, OutputFile};

#[derive(Serialize)]
struct Record<'a, Scored, Listed> {
    #[serde(flatten)]
    best: Scored,
    #[serde(flatten)]
    course: &'a Course<'a>,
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

pub fn write_json<K: Kind>(out: &mut impl Write, model: &K, outcome: &Outcome<K::Answer>) -> io::Result<()> {
    let [reads, top] = [outcome.reads, outcome.top].map(|answers| {
        answers
            .iter()
            .map(|found| Entry {
                objective: found.objective(),
                feasible: model.is_feasible(found.solution()),
                solution: model.listed(found.solution()),
            })
            .collect()
    });
    let record = Record {
        best: model.scored(outcome.best.objective(), outcome.best.solution()),
        course: &outcome.course,
        reads,
        top,
    };
    output::json(out, &record)
}

fn write_answers<K: Kind>(
    out: &mut impl Write,
    kind: FileKind,
    model: &K,
    answers: &[&K::Answer],
) -> io::Result<()> {
    let mut answers: Vec<_> = answers.iter().map(|found| (found.objective(), found.solution())).collect();
    // The first is the one that is read back as a solution, so it should be the best.
    answers.sort_by(|a, b| model.sense().apply(a.0).total_cmp(&model.sense().apply(b.0)));
    out.write_all(&model.file(kind, &answers))
}

pub fn save<K: Kind>(file: &OutputFile, model: &K, outcome: &Outcome<K::Answer>) -> Result<()> {
    file.save(|out| match file.kind {
        FileKind::Json => write_json(out, model, outcome),
        kind => {
            let list = [outcome.top, outcome.reads].into_iter().find(|list| !list.is_empty());
            // A table has no place to say that an answer is not feasible.
            let is_sound = |found: &&K::Answer| model.is_feasible(found.solution()) != Some(false);
            let list: Vec<_> = list.unwrap_or_default().iter().filter(is_sound).collect();
            write_answers(out, kind, model, &if list.is_empty() { vec![outcome.best] } else { list })
        }
    })
}

/// Saves the best of a run that has not ended, and so has no stop reason yet.
pub fn save_checkpoint<K: Kind>(file: &OutputFile, model: &K, best: &K::Answer) -> Result<()> {
    file.save(|out| match file.kind {
        FileKind::Json => output::json(out, &model.scored(best.objective(), best.solution())),
        kind => write_answers(out, kind, model, &[best]),
    })
}

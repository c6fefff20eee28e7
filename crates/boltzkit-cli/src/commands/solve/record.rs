//! A solution as JSON or CSV, for other programs and for later runs.

use std::io::{self, Write};

use boltzkit::{Answer, Network, Schedule, Solution, Stop};
use serde::{Serialize, Serializer};

use crate::failure::Result;
use crate::output::{self, FileKind, OutputFile, ScoredState};

#[derive(Serialize)]
struct Record<'a> {
    #[serde(flatten)]
    best: ScoredState<'a>,
    stop: Stop,
    seconds: f64,
    seed: u64,
    updates: u64,
    schedule: Option<&'a Schedule>,
    kernel: Option<&'a str>,
    #[serde(serialize_with = "list_answers", skip_serializing_if = "<[_]>::is_empty")]
    reads: &'a [Answer],
    #[serde(serialize_with = "list_answers", skip_serializing_if = "<[_]>::is_empty")]
    top: &'a [Answer],
}

fn list_answers<S: Serializer>(answers: &[Answer], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Entry<'a> {
        objective: f64,
        solution: &'a [i8],
    }
    let entries = answers.iter().map(|answer| Entry { objective: answer.objective, solution: &answer.state });
    serializer.collect_seq(entries)
}

pub fn write_json(out: &mut impl Write, network: &Network, solution: &Solution) -> io::Result<()> {
    let record = Record {
        best: ScoredState::new(network, solution.best.objective, &solution.best.state),
        stop: solution.stop,
        seconds: solution.seconds,
        seed: solution.seed,
        updates: solution.updates,
        schedule: solution.schedule.as_ref(),
        kernel: solution.kernel.as_deref(),
        reads: &solution.reads,
        top: &solution.top,
    };
    output::json(out, &record)
}

fn write_csv(out: &mut impl Write, network: &Network, answers: &[Answer]) -> io::Result<()> {
    let mut columns: Vec<_> =
        answers.iter().map(|answer| (answer.objective, answer.state.as_slice())).collect();
    // The first column is the one that is read back as a solution, so it should be the best.
    columns.sort_by(|a, b| network.sense().apply(a.0).total_cmp(&network.sense().apply(b.0)));
    out.write_all(&boltzkit_io::answers_csv(network, &columns))
}

pub fn save(file: &OutputFile, network: &Network, solution: &Solution) -> Result<()> {
    file.save(|out| match file.kind {
        FileKind::Json => write_json(out, network, solution),
        FileKind::Csv => {
            let list = [&solution.top[..], &solution.reads[..]].into_iter().find(|list| !list.is_empty());
            write_csv(out, network, list.unwrap_or(std::slice::from_ref(&solution.best)))
        }
    })
}

/// Saves the best of a run that has not ended, and so has no stop reason yet.
pub fn save_checkpoint(file: &OutputFile, network: &Network, best: &Answer) -> Result<()> {
    file.save(|out| match file.kind {
        FileKind::Json => output::json(out, &ScoredState::new(network, best.objective, &best.state)),
        FileKind::Csv => write_csv(out, network, std::slice::from_ref(best)),
    })
}

//! A solution as a person reads it.

use std::io::{self, Write};

use boltzkit_report::words::describe_reads;

use crate::kinds::{Course, Found, Kind, Outcome};
use crate::output::{Kept, Number, row, write_slacks};

/// Past this a summary would scroll off the screen.
const MOST_TOP_ANSWERS: usize = 20;

pub fn write<K: Kind>(
    out: &mut impl Write,
    model: &K,
    outcome: &Outcome<K::Answer>,
    kept: Kept,
) -> io::Result<()> {
    let size = outcome.best.solution().len();
    row(out, "model", model.describe())?;
    if let Course { device: Some(device), kernel, .. } = outcome.course {
        row(out, "device", format_args!("{device}{}", if kernel.is_none() { ", not needed" } else { "" }))?;
    }
    row(out, "objective", Number(outcome.best.objective()))?;
    write_slacks(out, &model.slacks(outcome.best.solution()))?;
    row(out, "stopped", outcome.course.stop)?;
    row(out, "seconds", format_args!("{:.3}", outcome.course.seconds))?;
    row(out, "seed", outcome.course.seed)?;
    write_reads(out, model, outcome.reads)?;
    if model.is_brief(outcome.best.solution()) || matches!(kept, Kept::SaveFailed) {
        row(out, "solution", model.shown(outcome.best.solution()))?;
    } else if matches!(kept, Kept::Nowhere) {
        row(out, "solution", format_args!("{size} values; -o FILE.json or --json gives them"))?;
    }
    write_top(out, model, outcome.top)?;
    kept.write(out)?;
    let Course { names, steps, .. } = outcome.course;
    names.map_or(Ok(()), |names| super::steps::write(out, names, steps))
}

fn write_reads<K: Kind>(out: &mut impl Write, model: &K, reads: &[K::Answer]) -> io::Result<()> {
    let feasible = reads.iter().filter(|read| model.is_feasible(read.solution()) != Some(false));
    let objectives: Vec<f64> = feasible.map(Found::objective).collect();
    let Some(spread) = describe_reads(&objectives, model.sense()) else { return Ok(()) };
    let (feasible, all) = (objectives.len(), reads.len());
    let reads = if feasible == all { all.to_string() } else { format!("{feasible} feasible of {all}") };
    row(out, "reads", format_args!("{reads}: {spread}"))
}

fn write_top<K: Kind>(out: &mut impl Write, model: &K, top: &[K::Answer]) -> io::Result<()> {
    let objectives: Vec<_> =
        top.iter().take(MOST_TOP_ANSWERS).map(|answer| Number(answer.objective()).to_string()).collect();
    let width = objectives.iter().map(String::len).max().unwrap_or(0);
    for (index, (answer, objective)) in top.iter().zip(&objectives).enumerate() {
        let label = format!("top {}", index + 1);
        if model.is_brief(answer.solution()) {
            row(out, &label, format_args!("{objective:>width$}   {}", model.shown(answer.solution())))?;
        } else {
            row(out, &label, format_args!("{objective:>width$}"))?;
        }
    }
    if top.len() > MOST_TOP_ANSWERS {
        row(out, "", format_args!("and {} more", top.len() - MOST_TOP_ANSWERS))?;
    }
    Ok(())
}

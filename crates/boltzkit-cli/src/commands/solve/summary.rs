//! A solution as a person reads it.

use std::io::{self, Write};
use std::path::Path;

use crate::kinds::{Found, Kind, Machine, Report};
use crate::output::{Number, count, row, write_slacks};

/// Past this a summary would scroll off the screen.
const MOST_TOP_ANSWERS: usize = 20;

/// Where the whole result is to be found.
#[derive(Clone, Copy)]
pub enum Kept<'a> {
    Nowhere,
    In(&'a Path),
    /// The summary is the only copy, so it holds the solution at any size.
    SaveFailed,
}

pub fn write<K: Kind>(
    out: &mut impl Write,
    model: &K,
    report: &Report<K::Value>,
    kept: Kept,
) -> io::Result<()> {
    let size = report.best.solution.len();
    row(out, "model", model.describe())?;
    if let Some(device) = &report.machine.device {
        row(
            out,
            "device",
            format_args!("{device}{}", if report.kernel.is_none() { ", not needed" } else { "" }),
        )?;
    }
    row(out, "objective", Number(report.best.objective))?;
    write_slacks(out, &model.slacks(&report.best.solution))?;
    row(out, "stopped", report.stop)?;
    row(out, "seconds", format_args!("{:.3}", report.seconds))?;
    row(out, "seed", report.seed)?;
    write_reads(out, model, &report.reads)?;
    if model.is_brief(&report.best.solution) || matches!(kept, Kept::SaveFailed) {
        row(out, "solution", model.shown(&report.best.solution))?;
    } else if matches!(kept, Kept::Nowhere) {
        row(out, "solution", format_args!("{size} values; -o FILE.json or --json gives them"))?;
    }
    write_top(out, model, &report.top)?;
    if let Kept::In(path) = kept {
        row(out, "saved", path.display())?;
    }
    let Machine { names, steps, .. } = &report.machine;
    names.as_ref().map_or(Ok(()), |names| super::steps::write(out, names, steps))
}

fn write_reads<K: Kind>(out: &mut impl Write, model: &K, reads: &[Found<K::Value>]) -> io::Result<()> {
    let sense = model.sense();
    let feasible = reads.iter().filter(|read| model.is_feasible(&read.solution) != Some(false));
    let mut energies: Vec<f64> = feasible.map(|read| sense.apply(read.objective)).collect();
    energies.sort_unstable_by(f64::total_cmp);
    let (Some(&lowest), Some(&highest)) = (energies.first(), energies.last()) else { return Ok(()) };
    let hits = energies.partition_point(|&energy| energy == lowest);
    let [best, median, worst] =
        [lowest, energies[energies.len() / 2], highest].map(|energy| Number(sense.apply(energy)));
    let hits = count(hits, "time");
    let (feasible, all) = (energies.len(), reads.len());
    let reads = if feasible == all { all.to_string() } else { format!("{feasible} feasible of {all}") };
    row(out, "reads", format_args!("{reads}: best {best} ({hits}), median {median}, worst {worst}"))
}

fn write_top<K: Kind>(out: &mut impl Write, model: &K, top: &[Found<K::Value>]) -> io::Result<()> {
    let objectives: Vec<_> =
        top.iter().take(MOST_TOP_ANSWERS).map(|answer| Number(answer.objective).to_string()).collect();
    let width = objectives.iter().map(String::len).max().unwrap_or(0);
    for (index, (answer, objective)) in top.iter().zip(&objectives).enumerate() {
        let label = format!("top {}", index + 1);
        if model.is_brief(&answer.solution) {
            row(out, &label, format_args!("{objective:>width$}   {}", model.shown(&answer.solution)))?;
        } else {
            row(out, &label, format_args!("{objective:>width$}"))?;
        }
    }
    if top.len() > MOST_TOP_ANSWERS {
        row(out, "", format_args!("and {} more", top.len() - MOST_TOP_ANSWERS))?;
    }
    Ok(())
}

//! A solution as a person reads it.

use std::io::{self, Write};
use std::path::Path;

use boltzkit::{Answer, Network, Solution};

use crate::output::{Number, State, count, describe, row};

/// Past these a summary would scroll off the screen.
const MOST_VALUES: usize = 64;
const MOST_TOP_ANSWERS: usize = 20;

/// Where the whole result is to be found.
#[derive(Clone, Copy)]
pub enum Kept<'a> {
    Nowhere,
    In(&'a Path),
    /// The summary is the only copy, so it holds the solution at any size.
    SaveFailed,
}

pub fn write(out: &mut impl Write, network: &Network, solution: &Solution, kept: Kept) -> io::Result<()> {
    row(out, "model", describe(network))?;
    row(out, "objective", Number(solution.best.objective))?;
    row(out, "stopped", solution.stop)?;
    row(out, "seconds", format_args!("{:.3}", solution.seconds))?;
    row(out, "seed", solution.seed)?;
    write_reads(out, network, &solution.reads)?;
    if network.len() <= MOST_VALUES || matches!(kept, Kept::SaveFailed) {
        row(out, "solution", State(network.names(), &solution.best.state))?;
    } else if matches!(kept, Kept::Nowhere) {
        row(out, "solution", format_args!("{} values; -o FILE.json or --json gives them", network.len()))?;
    }
    write_top(out, network, &solution.top)?;
    if let Kept::In(path) = kept {
        row(out, "saved", path.display())?;
    }
    Ok(())
}

fn write_reads(out: &mut impl Write, network: &Network, reads: &[Answer]) -> io::Result<()> {
    let sense = network.sense();
    let mut energies: Vec<f64> = reads.iter().map(|read| sense.apply(read.objective)).collect();
    energies.sort_unstable_by(f64::total_cmp);
    let (Some(&lowest), Some(&highest)) = (energies.first(), energies.last()) else { return Ok(()) };
    let hits = energies.partition_point(|&energy| energy == lowest);
    let [best, median, worst] =
        [lowest, energies[energies.len() / 2], highest].map(|energy| Number(sense.apply(energy)));
    let hits = count(hits, "time");
    row(out, "reads", format_args!("{}: best {best} ({hits}), median {median}, worst {worst}", reads.len()))
}

fn write_top(out: &mut impl Write, network: &Network, top: &[Answer]) -> io::Result<()> {
    let objectives: Vec<_> =
        top.iter().take(MOST_TOP_ANSWERS).map(|answer| Number(answer.objective).to_string()).collect();
    let width = objectives.iter().map(String::len).max().unwrap_or(0);
    for (index, (answer, objective)) in top.iter().zip(&objectives).enumerate() {
        let label = format!("top {}", index + 1);
        if network.len() <= MOST_VALUES {
            row(
                out,
                &label,
                format_args!("{objective:>width$}   {}", State(network.names(), &answer.state)),
            )?;
        } else {
            row(out, &label, format_args!("{objective:>width$}"))?;
        }
    }
    if top.len() > MOST_TOP_ANSWERS {
        row(out, "", format_args!("and {} more", top.len() - MOST_TOP_ANSWERS))?;
    }
    Ok(())
}

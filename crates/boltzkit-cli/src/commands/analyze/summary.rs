//! An analysis as a person reads it.

use std::io::{self, Write};

use boltzkit::Network;
use boltzkit::analysis::{Analysis, AnalyzeOptions, AtTemperature, Landscape, Reason, Start};
use clap::ValueEnum;

use super::export::Export;
use super::tables;
use crate::output::grid::rounded;
use crate::output::{FileKind, SavedResult, describe, row};

const DIGITS: usize = 10;
const GAP_DIGITS: usize = 4;
const MOST_CLAMPS: usize = 20;

pub fn write(
    out: &mut impl Write,
    network: &Network,
    options: &AnalyzeOptions,
    analysis: &Analysis,
) -> io::Result<()> {
    let landscape = &analysis.landscape;
    row(out, "model", describe(network))?;
    write_units(out, landscape)?;
    if landscape.energies.is_some() || options.start != Start::Uniform {
        row(out, "start", start(&options.start))?;
    }
    tables::states(out, analysis)?;
    tables::minima(out, landscape)?;
    for chain in &analysis.temperatures {
        write_figures(out, chain)?;
        if !landscape.variables.is_empty() {
            chain
                .moments
                .iter()
                .try_for_each(|all| tables::moments(out, landscape, all, chain.temperature))?;
            tables::firing(out, landscape, chain)?;
        }
        tables::transition(out, chain)?;
        if analysis.cooling.is_none() {
            tables::course(out, &chain.course, Some(chain.temperature))?;
        }
    }
    analysis.cooling.iter().try_for_each(|course| tables::course(out, course, None))?;
    writeln!(out)?;
    omissions(analysis).iter().try_for_each(|line| row(out, "left out", line))?;
    if analysis.interrupted {
        row(out, "stopped", "the analysis was interrupted")?;
    }
    row(out, "seconds", format_args!("{:.3}", analysis.seconds))
}

pub fn write_saved(out: &mut impl Write, kept: SavedResult, export: Export) -> io::Result<()> {
    match (kept, export.to_possible_value()) {
        (SavedResult::In(file), Some(table)) if file.kind == FileKind::CSV => {
            row(out, "saved", format_args!("{}, with --table {}", file.path.display(), table.get_name()))
        }
        _ => kept.write(out),
    }
}

fn write_units(out: &mut impl Write, landscape: &Landscape) -> io::Result<()> {
    let Landscape { variables, clamped, .. } = landscape;
    row(out, "units", if variables.is_empty() { "none are free".to_owned() } else { variables.join(" ") })?;
    let clamps: Vec<_> =
        clamped.iter().take(MOST_CLAMPS).map(|(name, value)| format!("{name}={value}")).collect();
    match clamped.len() - clamps.len() {
        _ if clamps.is_empty() => Ok(()),
        0 => row(out, "clamped", clamps.join(" ")),
        more => row(out, "clamped", format_args!("{} and {more} more", clamps.join(" "))),
    }
}

pub fn start(start: &Start) -> String {
    match start {
        Start::Uniform => "uniform".to_owned(),
        Start::Equilibrium => "equilibrium at the first temperature".to_owned(),
        Start::Number(number) => format!("S{number}"),
        Start::State(values) => values.iter().map(i8::to_string).collect::<Vec<_>>().join(" "),
        _ => "the distribution given".to_owned(),
    }
}

fn write_figures(out: &mut impl Write, chain: &AtTemperature) -> io::Result<()> {
    let mut figures = Vec::new();
    figures.extend(chain.log_z.map(|log_z| ("log Z", rounded(log_z, DIGITS + 2))));
    if let Some(moments) = &chain.moments {
        figures.push(("mean energy", rounded(moments.mean_energy, DIGITS)));
        figures.push(("entropy", format!("{} nats", rounded(moments.entropy, DIGITS))));
    }
    figures.extend(chain.spectral_gap.map(|gap| ("spectral gap", describe_gap(gap, chain.temperature))));
    let equilibrium = match (chain.equilibrium_step, chain.settled_step) {
        (Some(step), Some(settled)) if settled < step => {
            Some(format!("at step {step}; steps are below the tolerance from {settled}"))
        }
        (Some(step), _) => Some(format!("at step {step}")),
        (None, Some(settled)) => {
            Some(format!("not reached, though steps are below the tolerance from {settled}"))
        }
        (None, None) => None,
    };
    figures.extend(equilibrium.map(|text| ("equilibrium", text)));
    if !figures.is_empty() {
        writeln!(out, "\n{}", tables::at(chain.temperature))?;
    }
    figures.iter().try_for_each(|(label, value)| writeln!(out, "  {label:<13} {value}"))
}

fn describe_gap(gap: f64, temperature: f64) -> String {
    match gap {
        0.0 if temperature == 0.0 => "0: the chain stays in whichever minimum it reaches".to_owned(),
        0.0 => "below 1e-12: the chain is trapped".to_owned(),
        _ if gap < 1e-4 => rounded(gap, GAP_DIGITS),
        _ => format!("{}, second eigenvalue {:.4}", rounded(gap, GAP_DIGITS), 1.0 - gap),
    }
}

/// One line for each reason why parts are missing.
pub fn omissions(analysis: &Analysis) -> Vec<String> {
    let reasons = [
        (Reason::NotAsked, "not quick here; ask with --only"),
        (Reason::PastLimit, "past the limit of size; `boltzkit sample` gives estimates"),
        (Reason::NotReached, "the chain is too slow to follow that far"),
        (Reason::TooManyRows, "too large to keep at each step, so only the last distribution is kept"),
        (Reason::Interrupted, "not finished"),
    ];
    let line = |(reason, text)| {
        let parts = analysis.left_out.iter().filter(|left| left.reason == reason);
        let parts: Vec<_> = parts.map(|left| left.part.to_string()).collect();
        (!parts.is_empty()).then(|| format!("{}: {text}", parts.join(", ")))
    };
    reasons.into_iter().filter_map(line).collect()
}

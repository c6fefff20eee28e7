//! `boltzkit sample`: draws from a network's Boltzmann distribution.

use std::collections::HashMap;
use std::io::{self, Write};

use boltzkit::{Hooks, Names, Network, SampleMethod, SampleOptions, Samples};
use boltzkit_report::Report;

use super::Ending;
use crate::clamp::Clamp;
use crate::failure::Result;
use crate::model::ModelFile;
use crate::output::{self, FileKind, Number, Outputs, Repeat, State, count, describe, row};
use crate::watch::Watch;

/// Past these a summary would scroll off the screen.
const MOST_UNITS: usize = 32;
const MOST_STATES: usize = 8;

/// Draw states from a network's Boltzmann distribution
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("output", |output| output.help("Save the draws as NAME.csv, one to a row, or everything as NAME.json")))]
#[command(after_help = "Examples:
  boltzkit sample examples/three-units.toml --temperature 0.5 --reads 10000
  boltzkit sample examples/friends.csv --clamp Ada=1 -o samples.csv")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    /// Hold a unit at a value; may be repeated
    #[arg(long = "clamp", value_name = "NAME=VALUE")]
    clamps: Vec<Clamp>,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    options: SampleOptions,
}

#[derive(serde::Serialize)]
struct Record<'a> {
    variables: &'a Names,
    marginals: Vec<f64>,
    #[serde(flatten)]
    samples: &'a Samples,
}

pub fn run(arguments: Arguments, quiet: bool) -> Result<Ending> {
    let Arguments { model, clamps, outputs, mut options } = arguments;
    let file = outputs.result(&[FileKind::Csv, FileKind::Json], &[&model.path])?;
    let page = outputs.page(&[&model.path])?;
    let network = model.read()?;
    options.clamps = clamps.iter().map(|clamp| clamp.resolve(&network)).collect::<Result<_>>()?;

    let watch = Watch::begin(quiet);
    let progress = |progress| watch.show(progress);
    let hooks = Hooks { cancel: watch.cancel(), progress: Some(&progress), checkpoint: None };
    let samples = boltzkit::sample_with(&network, &options, &hooks)?;
    let ending = if hooks.cancel.is_requested() { Ending::Interrupted } else { Ending::Finished };
    drop(watch);

    let record = Record { variables: network.names(), marginals: samples.marginals(), samples: &samples };
    // With nothing drawn, an earlier file of this name is worth more than an empty one.
    let file = file.filter(|_| !samples.states.is_empty());
    let saved = file.as_ref().map_or(Ok(()), |file| {
        file.save(|out| match file.kind {
            FileKind::Json => output::json(out, &record),
            _ => out.write_all(&boltzkit_io::states_csv(network.names(), &samples.states)),
        })
    });
    let repeat = Repeat { seed: Some(samples.seed), time: options.time, ending };
    let reported = page.save(repeat, || {
        Ok(Report::of_samples(&network, &samples).with_clamps(network.names(), &options.clamps))
    });
    let printed = output::print(|out| {
        if outputs.json {
            return output::json(out, &record);
        }
        write_summary(out, &network, &record)?;
        match &file {
            Some(file) if saved.is_ok() => row(out, "saved", file.path.display()),
            _ => row(out, "draws", "-o FILE.csv or --json gives them"),
        }
    });
    if let Some(doubt) = samples.doubt(options.reads) {
        output::remark("warning", doubt);
    }
    saved.and(reported).and(printed).map(|()| ending)
}

fn write_summary(out: &mut impl Write, network: &Network, record: &Record) -> io::Result<()> {
    let samples = record.samples;
    let reads = samples.states.len();
    row(out, "model", describe(network))?;
    row(out, "reads", format_args!("{reads} at temperature {}", Number(samples.temperature)))?;
    if samples.method == SampleMethod::Exact {
        row(out, "method", "exact and independent, from the list of all states")?;
    } else {
        let kind = match samples.temperatures.len() {
            0 => "Gibbs sampling".into(),
            rungs => format!("parallel tempering over {rungs} temperatures"),
        };
        let Samples { chains, burn_in, thin, .. } = *samples;
        row(out, "method", format_args!("{kind}: {chains} chains, burn-in {burn_in}, thinning {thin}"))?;
        let verdict = if samples.mixed { "the chains agree" } else { "NOT REACHED" };
        let r_hat = samples.r_hat.map_or("unknown".into(), |r_hat| format!("{r_hat:.3}"));
        let size = samples.effective_size;
        row(out, "mixing", format_args!("{verdict}: R-hat {r_hat}, effective sample size {size:.0}"))?;
    }
    row(out, "seconds", format_args!("{:.3}", samples.seconds))?;
    row(out, "seed", samples.seed)?;
    if reads == 0 {
        return Ok(());
    }
    let mean = samples.energies.iter().sum::<f64>() / reads as f64;
    let lowest = samples.energies.iter().copied().fold(f64::INFINITY, f64::min);
    let mean = Number(format!("{mean:.5e}").parse().unwrap_or(mean));
    row(out, "energy", format_args!("mean {mean}, lowest {}", Number(lowest)))?;
    if network.len() <= MOST_UNITS {
        let shares =
            network.names().iter().zip(&record.marginals).map(|(name, on)| format!("{name}={on:.3}"));
        row(out, "P(on)", shares.collect::<Vec<_>>().join(" "))?;
        write_commonest(out, network, samples)?;
    }
    Ok(())
}

fn write_commonest(out: &mut impl Write, network: &Network, samples: &Samples) -> io::Result<()> {
    let mut counts: HashMap<&[i8], usize> = HashMap::new();
    samples.states.iter().for_each(|state| *counts.entry(state).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by_key(|&(state, times)| (std::cmp::Reverse(times), state));
    for (index, &(state, times)) in counts.iter().take(MOST_STATES).enumerate() {
        let (label, share) =
            (if index == 0 { "commonest" } else { "" }, times as f64 / samples.states.len() as f64);
        row(out, label, format_args!("{share:.3}   {}", State(network.names(), state)))?;
    }
    match counts.len().saturating_sub(MOST_STATES) {
        0 => Ok(()),
        others => row(out, "", format_args!("and {}", count(others, "other state"))),
    }
}

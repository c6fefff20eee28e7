//! `boltzkit train`: a Boltzmann machine from data.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use boltzkit::learn::{Data, Measure, Penalty, TrainOptions, Training, train_with};
use boltzkit::{Network, Stop};
use boltzkit_io::DataOptions;
use boltzkit_report::Report;
use boltzkit_report::words::describe_penalty;

use super::{describe_data, describe_machine, inputs, name_of, print, read_model, save_model, watched};
use crate::commands::Ending;
use crate::failure::Result;
use crate::output::{self, FileKind, OutputFile, Outputs, Repeat, count, row};

/// Past this a curve would scroll off the screen.
const MOST_POINTS: usize = 24;

/// Learn a Boltzmann machine from rows of data
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("output", |output| output.required(true).value_name("MODEL").help("Save the model as NAME.toml or NAME.safetensors; a long run also saves its best each minute")))]
#[command(after_help = "Examples:
  boltzkit train examples/pets.csv -o pets.toml
  boltzkit train examples/xor.csv --hidden 2 --outputs xor -o xor.toml")]
pub struct Arguments {
    /// A table (CSV, TSV, xlsx or npy, gzipped or not), or PNG pictures; `-` is standard input
    #[arg(value_name = "DATA", required = true)]
    data: Vec<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
    /// Judge the stages by these rows, in place of some that are held out
    #[arg(long, value_name = "DATA")]
    valid: Option<PathBuf>,
    /// Go on from this model; it may be the file that -o replaces
    #[arg(long, alias = "resume", value_name = "MODEL")]
    start: Option<PathBuf>,
    /// Link only these pairs of units: an edge list of names, or a model
    #[arg(long, value_name = "FILE")]
    links: Option<PathBuf>,
    /// Save the learning curve
    #[arg(long, alias = "trace", value_name = "FILE.csv")]
    curve: Option<PathBuf>,
    #[command(flatten)]
    reading: DataOptions,
    #[command(flatten)]
    options: TrainOptions,
}

#[derive(serde::Serialize)]
struct Record<'a> {
    rows: usize,
    variables: &'a boltzkit::Names,
    links: usize,
    #[serde(flatten)]
    training: &'a Training,
}

pub fn run(arguments: Arguments, quiet: bool) -> Result<Ending> {
    let Arguments { data: paths, outputs, valid, start, links, curve, reading, mut options } = arguments;
    let sources = inputs(paths.iter().chain(&valid).chain(&links).chain(&start))?;
    let (path, page) = (outputs.output.clone().unwrap_or_default(), outputs.page(&sources)?);
    // The model may replace the one that it starts from or takes its links from.
    boltzkit_io::check_model_output(&path, &sources[..paths.len() + usize::from(valid.is_some())])?;
    let curve =
        curve.map(|curve| OutputFile::check("curve", &curve, &[FileKind::Csv], &sources)).transpose()?;
    options.start = start.as_deref().map(read_model).transpose()?;
    options.links = links.as_deref().map(read_links).transpose()?;
    let data = match &options.start {
        Some(start) => boltzkit_io::read_data_for(&paths, &reading, start)?,
        None => boltzkit_io::read_data(&paths, &reading)?,
    };
    options.valid = valid.map(|valid| boltzkit_io::read_data_like(&[valid], &reading, &data)).transpose()?;

    let (training, ending) =
        watched(quiet, |best| save_model(&path, best), |hooks| train_with(&data, &options, hooks));
    let training = training?;
    let network = &training.network;
    let saved = save_model(&path, network);
    let traced = curve.map_or(Ok(()), |file| file.save(|bytes| write_curve(bytes, &training)));
    let repeat = Repeat { seed: Some(training.seed), time: options.time, ending };
    let reported = page.save(repeat, || Ok(Report::of_training(&data, &training)));
    let is_poor = training.log_likelihood.is_some_and(|value| value < training.independent - 1e-6);
    if is_poor && training.steps.is_empty() && !quiet {
        output::remark(
            "warning",
            "this model is less likely than independent units; try the default options",
        );
    }
    let record = Record {
        rows: data.len(),
        variables: network.names(),
        links: network.link_count(),
        training: &training,
    };
    let printed = print(outputs.json, &record, |out| {
        write_summary(out, &data, &training)?;
        saved.iter().try_for_each(|()| row(out, "saved", path.display()))
    });
    saved.and(traced).and(reported).and(printed).map(|()| ending)
}

fn read_links(path: &Path) -> Result<Vec<(String, String)>> {
    let graph = read_model(path)?;
    Ok(graph.links().map(|(i, j, _)| (graph.names().get(i).into(), graph.names().get(j).into())).collect())
}

fn measure_name(measure: Measure) -> &'static str {
    if measure == Measure::LogLikelihood { "log_likelihood" } else { "pseudolikelihood" }
}

fn write_curve(out: &mut impl Write, training: &Training) -> io::Result<()> {
    writeln!(out, "seconds,epochs,estimator,l1,l2,measure,train,held_out")?;
    training.curve.iter().try_for_each(|point| {
        let (estimator, Penalty { l1, l2, .. }) = (name_of(point.estimator), point.penalty);
        write!(out, "{},{},{estimator},{l1},{l2},", point.seconds, point.epochs)?;
        let held_out = point.held_out.map_or(String::new(), |value| value.to_string());
        writeln!(out, "{},{},{held_out}", measure_name(point.measure), point.train)
    })
}

fn write_summary(out: &mut impl Write, data: &Data, training: &Training) -> io::Result<()> {
    row(out, "data", describe_data(data))?;
    row(out, "model", describe_machine(&training.network))?;
    if training.steps.is_empty() {
        write_points(out, training)
    } else {
        write_steps(out, &training.network, training)
    }?;
    row(
        out,
        "estimator",
        format_args!("{}, {}", name_of(training.estimator), describe_penalty(training.penalty)),
    )?;
    if let Some(value) = training.log_likelihood {
        let rows = match training.held_out_rows {
            0 => "the data".to_string(),
            held => count(held, "held-out row"),
        };
        let (rough, independent) = (if training.exact { "" } else { "about " }, training.independent);
        row(
            out,
            "likelihood",
            format_args!("{rough}{value:.4} nats a row of {rows}; independent units give {independent:.4}"),
        )?;
    }
    if training.refitted {
        row(out, "", "the saved model was then fitted to all rows")?;
    }
    match training.stop {
        Stop::Stalled if training.held_out_rows > 0 => {
            row(out, "stopped", "the held-out rows gained no more")
        }
        stop => row(out, "stopped", stop),
    }?;
    row(out, "seconds", format_args!("{:.3}", training.seconds))?;
    row(out, "seed", training.seed)
}

fn write_points(out: &mut impl Write, training: &Training) -> io::Result<()> {
    let curve = &training.curve;
    if !curve.is_empty() {
        row(
            out,
            "curve",
            format_args!("{:>8}  {:>10}  {:>10}  {:<16}  penalty", "epochs", "train", "held out", "measure"),
        )?;
    }
    let every = curve.len().div_ceil(MOST_POINTS).max(1);
    curve.iter().rev().step_by(every).rev().try_for_each(|point| {
        let held_out = point.held_out.map_or(String::new(), |value| format!("{value:.4}"));
        let (measure, penalty) =
            (measure_name(point.measure).replace('_', "-"), describe_penalty(point.penalty));
        row(
            out,
            "",
            format_args!(
                "{:>8.0}  {:>10.4}  {held_out:>10}  {measure:<16}  {penalty}",
                point.epochs, point.train
            ),
        )
    })
}

fn write_steps(out: &mut impl Write, network: &Network, training: &Training) -> io::Result<()> {
    let label = |(i, j): (usize, usize)| match [i, j].map(|unit| network.names().get(unit)) {
        [only, _] if i == j => format!("θ({only})"),
        [first, second] => format!("w({first}, {second})"),
    };
    let width =
        training.steps[0].parameters.iter().map(|each| label(each.units).chars().count()).max().unwrap_or(0);
    for (number, step) in training.steps.iter().enumerate() {
        row(out, &format!("step {number}"), format_args!("G = {:.4}", step.divergence))?;
        for each in &step.parameters {
            let (name, value) = (label(each.units), each.value);
            let statistics = format!(
                "P⁺ = {:.4}   P⁻ = {:.4}   ∂G = {:>7.4}",
                each.positive, each.negative, each.gradient
            );
            row(out, "", format_args!("{name:<width$} = {value:>8.4}   {statistics}"))?;
        }
    }
    Ok(())
}

//! `boltzkit train`: a Boltzmann machine from data.

mod summary;

use std::io::Write;
use std::path::{Path, PathBuf};

use boltzkit::learn::{TrainOptions, Training, train_with};
use boltzkit_io::{DataColumns, DataOptions};
use boltzkit_report::Report;

use super::{MODEL_FILES, read_model, read_rows, save_model};
use crate::ending::Ending;
use crate::failure::Result;
use crate::inputs::Inputs;
use crate::invocation::Invocation;
use crate::output::{self, FileKind, OutputWriter, Outputs, Reproducibility};
use crate::watch::watched_saving;

/// Learn a Boltzmann machine from rows of data
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("output", |output| output.required(true).value_name("MODEL").help("Save the model as NAME.toml or NAME.safetensors; a long run also saves its best each minute")))]
#[command(after_help = "Examples:
  boltzkit train examples/pets.csv -o pets.toml
  boltzkit train examples/pets.csv -o pets.toml --edges edges.csv --bootstrap 1000
  boltzkit train examples/xor.csv --hidden 2 --outputs xor -o xor.toml")]
pub struct Arguments {
    /// A table (CSV, TSV, xlsx or npy, gzipped or not), a FASTA alignment, or PNG pictures; `-` is standard input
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
    /// Link only these pairs of units: an edge list of names, the selected rows of --edges, or a model
    #[arg(long, value_name = "FILE")]
    links: Option<PathBuf>,
    /// Save the learning curve
    #[arg(long, alias = "trace", value_name = "FILE.csv")]
    curve: Option<PathBuf>,
    /// Save each pair of columns with its weight, a 95% interval, and whether its link is real
    #[arg(long, value_name = "FILE.csv", help_heading = "Which links are real")]
    edges: Option<PathBuf>,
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

pub fn run(arguments: Arguments, call: &Invocation) -> Result<Ending> {
    let Arguments { data: paths, outputs, valid, start, links, curve, edges, reading, mut options } =
        arguments;
    // A model may give both the start and the links, and still be replaced.
    let is_start = |path: &Path| start.as_deref().is_some_and(|start| boltzkit_io::is_same_file(start, path));
    let sources = paths.iter().chain(&valid).chain(links.iter().filter(|links| !is_start(links)));
    let mut plan = outputs.plan(call, Inputs::with_start(sources, start.as_deref())?, MODEL_FILES)?;
    let curve = plan.add("curve", curve, &[FileKind::CSV])?;
    let edges = plan.add("edges", edges, &[FileKind::CSV])?;
    options.edges = edges.is_some();
    options.start = start.as_deref().map(read_model).transpose()?;
    options.links = links.as_deref().map(boltzkit_io::read_links).transpose()?;
    let columns = options.start.as_ref().map_or(DataColumns::Own, DataColumns::Model);
    let data = read_rows(call, &paths, &reading, columns)?.data;
    let valid = valid.map(|valid| read_rows(call, &[valid], &reading, DataColumns::Like(&data)));
    options.valid = valid.transpose()?.map(|valid| valid.data);

    let (training, ending) =
        watched_saving(call, plan.result.as_ref(), save_model, |hooks| train_with(&data, &options, hooks));
    let training = training?;

    let network = &training.network;
    let record = Record {
        rows: data.len(),
        variables: network.names(),
        links: network.link_count(),
        training: &training,
    };
    let mut writer = OutputWriter::begin(plan);
    writer.result(
        |file| save_model(file, network),
        |out| output::json(out, &record),
        |out, kept| summary::write(out, &data, &training).and_then(|()| kept.write(out)),
    );
    let is_poor = training.log_likelihood.is_some_and(|value| value < training.independent - 1e-6);
    if is_poor && training.steps.is_empty() {
        call.note("warning", "this model is less likely than independent columns; try the default options");
    }
    writer.save(curve, |out| summary::write_curve(out, &training));
    match &training.edges {
        Some(found) => writer.save(edges, |out| out.write_all(&boltzkit_io::edges_csv(found))),
        None if edges.is_some() => {
            call.note("warning", "the run stopped before the links were tested, so --edges was not written")
        }
        None => {}
    }
    let repeat = Reproducibility { seed: Some(training.seed), time: options.time, ending };
    Ok(writer.finish(repeat, || Ok(Report::of_training(&data, &training))))
}

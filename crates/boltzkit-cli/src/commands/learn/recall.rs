//! `boltzkit recall`: cleans cues, fills in their unknown cells, or predicts their outputs.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use boltzkit::learn::{Data, RecallMode, RecallOptions, Recalled, recall_with};
use boltzkit::{Names, Stop};
use boltzkit_io::DataOptions;
use boltzkit_report::Report;

use super::{describe_data, describe_machine, inputs, print, read_model, watched};
use crate::commands::Ending;
use crate::failure::{Failure, Result};
use crate::model::is_standard_stream;
use crate::output::{self, Outputs, Repeat, count, row};

const MOST_PICTURES: usize = 12;

/// Clean noisy rows, fill in unknown cells, or predict outputs
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("output", |output| output.help("Save the rows as NAME.csv, or pictures as NAME.png; by default they are printed")))]
#[command(after_help = "Examples:
  boltzkit recall letters.toml examples/noisy-letters
  boltzkit recall pets.toml examples/pets.csv -o filled.csv")]
pub struct Arguments {
    /// A memory, or any trained model
    #[arg(value_name = "MODEL")]
    model: PathBuf,
    /// A table in which unknown cells are empty or `?`, or PNG pictures; `-` is standard input
    #[arg(value_name = "CUES", required = true)]
    cues: Vec<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    options: RecallOptions,
    #[command(flatten)]
    reading: DataOptions,
}

#[derive(serde::Serialize)]
struct Record<'a> {
    mode: RecallMode,
    variables: &'a Names,
    rows: Vec<Vec<i8>>,
    changed: &'a [usize],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    probabilities: &'a [Vec<f64>],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nearest: Vec<Nearest>,
    exact: bool,
    stop: Stop,
    seconds: f64,
    seed: u64,
}

#[derive(serde::Serialize)]
struct Nearest {
    /// Counted from 1.
    pattern: usize,
    distance: usize,
}

pub fn run(arguments: Arguments, quiet: bool) -> Result<Ending> {
    let Arguments { model, cues: paths, outputs, options, reading } = arguments;
    let sources = inputs(paths.iter().chain([&model]))?;
    let (path, page) = (outputs.output.clone(), outputs.page(&sources)?);
    let wants_table = path.is_some();
    let path = path.filter(|path| !is_standard_stream(path));
    let network = read_model(&model)?;
    let has_pictures = network.legend().picture.is_some() && !options.probabilities;
    let is_png = path.as_deref().map_or(Ok(false), |path| check_output(path, &sources, has_pictures))?;
    let cues = boltzkit_io::read_cues(&paths, &reading, &network)?;
    let (recalled, ending) =
        watched(quiet, |()| Ok(()), |hooks| recall_with(&network, &cues, &options, hooks));
    let recalled = recalled?;
    let bytes = || match is_png.then(|| boltzkit_io::data_png(&recalled.rows)).flatten() {
        Some(pictures) => pictures,
        None if options.probabilities => {
            boltzkit_io::probabilities_csv(cues.names(), &recalled.probabilities)
        }
        None => boltzkit_io::data_csv(&recalled.rows),
    };
    let path = path.filter(|_| !recalled.rows.is_empty());
    path.iter().try_for_each(|path| boltzkit_io::write_atomic(path, &bytes()))?;
    if recalled.mode == RecallMode::Fill && cues.unknown_cells() == 0 && !quiet {
        output::remark("note", "no cell was unknown, so nothing changed; --clean lets known cells change");
    }
    if recalled.mode == RecallMode::Predict && !quiet {
        output::remark("note", "no cell was unknown, so the outputs were predicted afresh");
    }
    let repeat = Repeat { seed: Some(recalled.seed), time: None, ending };
    let reported = page.save(repeat, || Ok(Report::of_recall(&network, &cues, &recalled)));
    let draws = has_pictures && !wants_table && cues.len() <= MOST_PICTURES;
    print(outputs.json, &record(&recalled, outputs.json), |out| {
        if path.is_none() && !draws {
            return out.write_all(&bytes());
        }
        row(out, "model", describe_machine(&network))?;
        row(out, "cues", describe_data(&cues))?;
        write_summary(out, &recalled)?;
        match &path {
            Some(path) => row(out, "saved", path.display()),
            None => (0..recalled.rows.len()).try_for_each(|cue| draw(out, &cues, &recalled, cue)),
        }
    })
    .and(reported)
    .map(|()| ending)
}

/// Whether the path names a picture.
fn check_output(path: &Path, inputs: &[&Path], has_pictures: bool) -> Result<bool> {
    let ends_in = |ending: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
    if !(ends_in("csv") || (has_pictures && ends_in("png"))) {
        let endings = if has_pictures { ".csv or .png" } else { ".csv" };
        return Err(Failure::option(
            "output",
            format!("needs a name ending in {endings}, not `{}`", path.display()),
        ));
    }
    boltzkit_io::check_output(path, inputs)?;
    Ok(ends_in("png"))
}

fn record(recalled: &Recalled, with_rows: bool) -> Record<'_> {
    let Recalled { mode, ref rows, ref changed, ref probabilities, exact, stop, seconds, seed, .. } =
        *recalled;
    let values =
        |row| (0..rows.width()).map(|unit| rows.values().value(rows.get(row, unit) == Some(true))).collect();
    let nearest = recalled
        .nearest
        .iter()
        .map(|&(pattern, distance)| Nearest { pattern: pattern + 1, distance })
        .collect();
    let (variables, rows) = (rows.names(), (0..if with_rows { rows.len() } else { 0 }).map(values).collect());
    Record { mode, variables, rows, changed, probabilities, nearest, exact, stop, seconds, seed }
}

fn write_summary(out: &mut impl Write, recalled: &Recalled) -> io::Result<()> {
    let (rows, changed) =
        (count(recalled.rows.len(), "row"), count(recalled.changed.iter().sum(), "known value"));
    match recalled.mode {
        RecallMode::Clean => row(out, "cleaned", format_args!("{rows}; {changed} changed")),
        RecallMode::Predict => {
            row(out, "predicted", format_args!("the outputs of {rows}; {changed} changed"))
        }
        _ => row(out, "filled", format_args!("{rows}; the known values were kept")),
    }?;
    if !recalled.nearest.is_empty() {
        let hits = recalled.nearest.iter().filter(|nearest| nearest.1 == 0).count();
        row(out, "recalled", format_args!("a stored pattern in {hits} of {rows}"))?;
    }
    if recalled.stop == Stop::Interrupted {
        row(out, "stopped", recalled.stop)?;
    }
    if recalled.exact { Ok(()) } else { row(out, "seed", recalled.seed) }
}

/// A cue beside its result.
fn draw(out: &mut impl Write, cues: &Data, recalled: &Recalled, cue: usize) -> io::Result<()> {
    let (width, height) = cues.legend().picture.unwrap_or_default();
    let found = recalled.nearest.get(cue).map_or(String::new(), |&(pattern, distance)| match distance {
        0 => format!("pattern {}", pattern + 1),
        _ => format!("{} from pattern {}", count(distance, "pixel"), pattern + 1),
    });
    writeln!(out)?;
    row(out, &format!("cue {}", cue + 1), found)?;
    (0..height).try_for_each(|y| {
        let pixel =
            |data: &Data, x| data.get(cue, y * width + x).map_or('?', |on| if on { '#' } else { '.' });
        let [before, after] =
            [cues, &recalled.rows].map(|data| (0..width).map(|x| pixel(data, x)).collect::<String>());
        row(out, "", format_args!("{before}  {}  {after}", if y == height / 2 { '→' } else { ' ' }))
    })
}

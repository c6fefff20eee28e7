//! `boltzkit solve`: the best state of a model.

mod record;
mod summary;

use std::path::{Path, PathBuf};

use boltzkit::{Answer, Hooks, Network, Solution, SolveOptions};

use super::Ending;
use crate::clamp::Clamp;
use crate::failure::Result;
use crate::model::ModelFile;
use crate::output::{self, FileKind, OutputFile};
use crate::watch::Watch;

/// Find the best solution of a Max-Cut, QUBO or Ising model
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
// clap does not take every negative number for one: `-1e-3` and `-.5` would be options.
#[command(mut_arg("target", |target| target.allow_hyphen_values(true)))]
#[command(after_help = "Examples:
  boltzkit solve examples/friends.csv
  boltzkit solve examples/ring20.qubo --time 2 --clamp 0=1 -o best.json")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    /// Begin from this solution, such as a file that -o wrote
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// Hold a variable at a value; may be repeated
    #[arg(long = "clamp", value_name = "NAME=VALUE")]
    clamps: Vec<Clamp>,
    /// Print one JSON object in place of the summary
    #[arg(long)]
    json: bool,
    /// Save the result as NAME.json or NAME.csv; a long run also saves its best each minute
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Save the temperature, objective and acceptance over the run
    #[arg(long, value_name = "FILE.csv")]
    trace: Option<PathBuf>,
    // Last, since its headings in the help go on to whatever follows.
    #[command(flatten)]
    options: SolveOptions,
}

pub fn run(arguments: Arguments, quiet: bool) -> Result<Ending> {
    let (result_file, trace_file) = arguments.output_files()?;
    let Arguments { model, mut options, start, clamps, json, .. } = arguments;
    if let Some(start) = &start {
        model.check_other_input("--start", start)?;
    }
    let network = model.read()?;
    options.clamps = clamps.iter().map(|clamp| clamp.resolve(&network)).collect::<Result<_>>()?;
    options.start = start.map(|path| boltzkit_io::read_solution(&path, &network)).transpose()?;

    let (solution, ending) = solve_watched(&network, &options, result_file.as_ref(), quiet)?;

    // Saving comes first, since printing can wait for ever on a pager. Neither failure stops the other.
    let saved = result_file.as_ref().map_or(Ok(()), |file| record::save(file, &network, &solution));
    let traced = trace_file.map_or(Ok(()), |file| output::save_trace(&file, &solution.trace));
    let kept = match (&result_file, &saved) {
        (None, _) => summary::Kept::Nowhere,
        (Some(file), Ok(())) => summary::Kept::In(&file.path),
        (Some(_), Err(_)) => summary::Kept::SaveFailed,
    };
    let printed = output::print(|out| {
        if json {
            return record::write_json(out, &network, &solution);
        }
        summary::write(out, &network, &solution, kept)
    });
    saved.and(traced).and(printed).map(|()| ending)
}

impl Arguments {
    /// The files of `--output` and `--trace`, refused now if they could not be written after the run.
    fn output_files(&self) -> Result<(Option<OutputFile>, Option<OutputFile>)> {
        let check = |option, path: &Option<PathBuf>, kinds: &[FileKind], inputs: &[&Path]| {
            path.as_ref().map(|path| OutputFile::check(option, path, kinds, inputs)).transpose()
        };
        // The result may replace the start: that is how a run is carried on.
        let mut inputs = vec![self.model.path.as_path()];
        let result = check("output", &self.output, &[FileKind::Json, FileKind::Csv], &inputs)?;
        inputs.extend(self.start.as_deref());
        let trace = output::check_trace(self.trace.as_deref(), &inputs, result.as_ref())?;
        Ok((result, trace))
    }
}

fn solve_watched(
    network: &Network,
    options: &SolveOptions,
    file: Option<&OutputFile>,
    quiet: bool,
) -> Result<(Solution, Ending)> {
    let watch = Watch::begin(quiet);
    let progress = |progress| watch.show(progress);
    let checkpoint = |best: &Answer| {
        if let Some(Err(failure)) = file.map(|file| record::save_checkpoint(file, network, best)) {
            watch.warn(format_args!("the best so far was not saved: {failure}"));
        }
    };
    let hooks = Hooks {
        cancel: watch.cancel(),
        progress: Some(&progress),
        checkpoint: if file.is_some() { Some(&checkpoint) } else { None },
    };
    let solution = boltzkit::solve_with(network, options, &hooks)?;
    Ok((solution, if hooks.cancel.is_requested() { Ending::Interrupted } else { Ending::Finished }))
}

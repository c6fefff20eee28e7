//! `boltzkit minimize`: the least or greatest value of a formula.

mod record;
mod summary;

use std::path::{Path, PathBuf};

use boltzkit::minimize::{Declarations, Formula, MinimizeOptions, Minimum, Point, minimize_formula};
use boltzkit::{Hooks, Stop};
use boltzkit_report::Report;

use super::Ending;
use crate::failure::{Failure, Result};
use crate::output::{self, FileKind, OutputFile, Repeat, TracedOutputs};
use crate::watch::Watch;

/// Find the least or greatest value of a formula over real and integer variables
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("target", |target| target.allow_hyphen_values(true)))]
#[command(mut_arg("output", |output| output.help("Save the result as NAME.json or NAME.csv; a long run also saves its best each minute")))]
#[command(after_help = "Examples:
  boltzkit minimize '(1-x)^2 + 100*(y-x^2)^2' --var x=-5..5 --var y=-5..5
  boltzkit minimize 'k*x*exp(-k*x) - k/100' --var x=0..1 --int k=1..9 --maximize
  boltzkit minimize 'x + y' --var x=-5..5 --var y=-5..5 --subject-to 'x^2 + y^2 <= 2'
  boltzkit minimize 'sum(i=1..30, x[i]^2 - 10*cos(2*pi*x[i]))' --var 'x[1..30]=-4..6'")]
pub struct Arguments {
    /// The formula, in quotes; - reads it from standard input
    #[arg(allow_hyphen_values = true, required_unless_present = "file")]
    formula: Option<String>,
    /// Read the formula from this file
    #[arg(long, value_name = "FILE", conflicts_with = "formula")]
    file: Option<PathBuf>,
    #[command(flatten)]
    variables: Declarations,
    /// Require a comparison such as 'x^2 + y <= 3', with <=, >= or ==; may be repeated
    #[arg(long, value_name = "CONSTRAINT", allow_hyphen_values = true)]
    subject_to: Vec<String>,
    /// Begin from this point: x=1,y=2, or a file such as one that -o wrote
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    start: Option<PathBuf>,
    #[command(flatten)]
    outputs: TracedOutputs,
    // Last, since its headings in the help go on to whatever follows.
    #[command(flatten)]
    options: MinimizeOptions,
}

/// A formula may begin with `-`, so a misspelt option before it is taken for it. This names that option.
pub fn clarify(error: clap::Error, command: clap::Command) -> clap::Error {
    let strict =
        |minimize: clap::Command| minimize.mut_arg("formula", |text| text.allow_hyphen_values(false));
    let is_misspelling = |error: &clap::Error| error.get(clap::error::ContextKind::SuggestedArg).is_some();
    command.mut_subcommand("minimize", strict).try_get_matches().err().filter(is_misspelling).unwrap_or(error)
}

pub fn run(arguments: Arguments, quiet: bool) -> Result<Ending> {
    let Arguments { formula, file, variables, subject_to, start, outputs, mut options } = arguments;
    let stdin = Path::new("-");
    let source = file.as_deref().or((formula.as_deref() == Some("-")).then_some(stdin));
    if source == Some(stdin) && start.as_deref() == Some(stdin) {
        return Err(Failure::option("start", "cannot share standard input with the formula; name a file"));
    }
    // The result may replace the start: that is how a run is carried on.
    let mut inputs = Vec::from_iter(source);
    let result_file = outputs.common.result(&[FileKind::Json, FileKind::Csv], &inputs)?;
    inputs.extend(start.as_deref().filter(|&start| start.exists() || start == stdin));
    let (trace_file, page) = (outputs.trace(&inputs)?, outputs.common.page(&inputs)?);

    let text = source.map_or(Ok(formula.unwrap_or_default()), boltzkit_io::read_text)?;
    let formula = Formula::compile_subject_to(&text, &subject_to, &variables)?;
    options.start = start.map(|start| read_start(&start, &formula)).transpose()?;

    let minimum = minimize_watched(&formula, &options, result_file.as_ref(), quiet)?;

    // Saving comes first, since printing can wait for ever on a pager. Neither failure stops the other.
    let saved = result_file.as_ref().map_or(Ok(()), |file| record::save(file, &formula, &minimum));
    let traced = trace_file.map_or(Ok(()), |file| output::save_trace(&file, &minimum.trace));
    let ending = if minimum.stop == Stop::Interrupted { Ending::Interrupted } else { Ending::Finished };
    let repeat = Repeat { seed: Some(minimum.seed), time: options.budget.time, ending };
    let reported = page.save(repeat, || Ok(Report::of_formula(&formula, &minimum).with_formula(&text)));
    let printed = output::print(|out| match outputs.common.json {
        true => record::write_json(out, &formula, &minimum),
        false => {
            summary::write(out, &formula, &minimum, result_file.as_ref().map(|file| (file, saved.is_ok())))
        }
    });
    saved.and(traced).and(reported).and(printed).map(|()| ending.after_search(&minimum.slacks, minimum.stop))
}

fn read_start(start: &Path, formula: &Formula) -> Result<Vec<f64>> {
    let text = start.to_string_lossy();
    let is_numbers = text != "-" && !text.contains(|c: char| c.is_alphabetic() && c != 'e');
    Ok(match !start.exists() && (text.contains('=') || is_numbers) {
        true => boltzkit_io::parse_point("--start", &text, formula.names())?,
        false => boltzkit_io::read_point(start, formula.names())?,
    })
}

fn minimize_watched(
    formula: &Formula,
    options: &MinimizeOptions,
    file: Option<&OutputFile>,
    quiet: bool,
) -> Result<Minimum> {
    let watch = Watch::begin(quiet);
    let progress = |progress| watch.show(progress);
    let checkpoint = |best: &Point| {
        if let Some(Err(failure)) =
            file.map(|file| record::save_checkpoint(file, formula, options.sense(), best))
        {
            watch.warn(format_args!("the best so far was not saved: {failure}"));
        }
    };
    let hooks = Hooks { cancel: watch.cancel(), progress: Some(&progress), checkpoint: Some(&checkpoint) };
    Ok(minimize_formula(formula, options, &hooks)?)
}

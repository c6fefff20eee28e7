//! `boltzkit minimize`: the least or greatest value of a formula.

use std::path::{Path, PathBuf};

use boltzkit::minimize::{Columns, Declarations, Formula, MinimizeOptions, minimize_formula};

use crate::ending::Ending;
use crate::failure::{Failure, Result};
use crate::inputs::Inputs;
use crate::invocation::Invocation;
use crate::search::{self, SearchOutputs};

/// Find the least or greatest value of a formula over real and integer variables
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("target", |target| target.allow_hyphen_values(true)))]
#[command(mut_arg("output", |output| output.help("Save the result as NAME.json or NAME.csv; a long run also saves its best each minute")))]
#[command(after_help = "Examples:
  boltzkit minimize '(1-x)^2 + 100*(y-x^2)^2' --var x=-5..5 --var y=-5..5
  boltzkit minimize 'k*x*exp(-k*x) - k/100' --var x=0..1 --int k=1..9 --maximize
  boltzkit minimize 'x + y' --var x=-5..5 --var y=-5..5 --subject-to 'x^2 + y^2 <= 2'
  boltzkit minimize 't = [0, 1, 2]; y = [5, 3, 2]; sum((a*exp(-b*t) - y)^2)' --var a,b=0..10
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
    /// A table whose columns the formula reads as lists, by their headings
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Require a comparison such as 'x^2 + y <= 3', with <=, >= or ==; may be repeated
    #[arg(long, value_name = "CONSTRAINT", allow_hyphen_values = true)]
    subject_to: Vec<String>,
    /// Begin from this point: x=1,y=2, or a file such as one that -o wrote
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    start: Option<PathBuf>,
    /// The default. Without it, the hint for `--minimize` would be `--maximize`.
    #[arg(long, alias = "minimise", hide = true, conflicts_with = "maximize")]
    minimize: bool,
    #[command(flatten)]
    outputs: SearchOutputs,
    // Last, since its headings in the help go on to whatever follows.
    #[command(flatten)]
    options: MinimizeOptions,
}

pub fn run(arguments: Arguments, call: &Invocation) -> Result<Ending> {
    let Arguments { formula, file, variables, data, subject_to, start, outputs, mut options, .. } = arguments;
    let stdin = Path::new("-");
    let source = file.as_deref().or((formula.as_deref() == Some("-")).then_some(stdin));
    let inputs = Inputs::with_start(
        source.into_iter().chain(data.as_deref()),
        start.as_deref().filter(|&start| start.exists() || start == stdin),
    )?;
    let outputs = outputs.plan::<Formula>(call, inputs)?;

    let text = source.map_or(Ok(formula.unwrap_or_default()), boltzkit_io::read_text)?;
    let (columns, notes) = data.as_deref().map(boltzkit_io::read_columns).transpose()?.unwrap_or_default();
    call.keep_input_notes(notes);
    let formula = compile(&text, &subject_to, &variables, columns)?;
    options.start = start.map(|start| read_start(&start, &formula)).transpose()?;
    search::run(&formula, &options, minimize_formula, outputs, &[])
}

fn compile(text: &str, subject_to: &[String], variables: &Declarations, columns: Columns) -> Result<Formula> {
    Formula::compile_with_data(text, subject_to, variables, &columns).map_err(|error| {
        match variables.reals.is_empty() && variables.integers.is_empty() {
            true => Failure::Message(format!(
                "{}\nVariables are declared as in --var x=-5..5 or --int k=1..9.",
                Failure::from(error)
            )),
            false => error.into(),
        }
    })
}

fn read_start(start: &Path, formula: &Formula) -> Result<Vec<f64>> {
    let text = start.to_string_lossy();
    let is_numbers = text != "-" && !text.contains(|c: char| c.is_alphabetic() && c != 'e');
    Ok(match !start.exists() && (text.contains('=') || is_numbers) {
        true => boltzkit_io::parse_point("--start", &text, formula.names())?,
        false => boltzkit_io::read_point(start, formula.names())?,
    })
}

//! The arguments that say where a result goes. Each command words the help of `--output` for itself.

use std::path::PathBuf;

use super::file::FileKind;
use super::plan::OutputPlan;
use crate::failure::Result;
use crate::inputs::Inputs;
use crate::invocation::Invocation;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Outputs {
    /// Print one JSON object in place of the summary
    #[arg(long)]
    json: bool,
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    page: PageArgument,
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct PageArgument {
    /// Save a page with the result, its figures and the command that repeats it
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl PageArgument {
    pub fn plan(self, call: &Invocation, inputs: Inputs, json: bool) -> Result<OutputPlan<'_>> {
        OutputPlan::new(call, inputs, json).with_page(self.report)
    }
}

impl Outputs {
    /// The file of `--output` is of one of `kinds`.
    pub fn plan<'a>(
        self,
        call: &'a Invocation,
        inputs: Inputs,
        kinds: &[FileKind],
    ) -> Result<OutputPlan<'a>> {
        OutputPlan::new(call, inputs, self.json).with_result(self.output, kinds)?.with_page(self.page.report)
    }
}

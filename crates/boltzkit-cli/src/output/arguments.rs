//! The arguments that say where a result goes. Each command words the help of `--output` for itself.

use std::path::{Path, PathBuf};

use super::page::{Page, PageArgument};
use super::{Extension, FileKind, OutputFile};
use crate::failure::Result;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Outputs {
    /// Print one JSON object in place of the summary
    #[arg(long)]
    pub json: bool,
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    page: PageArgument,
}

/// The outputs of a run that has a course.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct TracedOutputs {
    #[command(flatten)]
    pub common: Outputs,
    /// Save the temperature, objective and acceptance over the run
    #[arg(long, value_name = "FILE.csv")]
    trace: Option<PathBuf>,
}

// Each file is refused now if it could not be written after the run.
impl Outputs {
    /// The file of `--output`, which is of one of `kinds`.
    pub fn result<Kind: Extension>(
        &self,
        kinds: &[Kind],
        inputs: &[&Path],
    ) -> Result<Option<OutputFile<Kind>>> {
        self.output.as_ref().map(|path| OutputFile::check("output", path, kinds, inputs)).transpose()
    }

    pub fn page(&self, inputs: &[&Path]) -> Result<Page> {
        self.page.check(inputs, self.output.as_deref())
    }
}

impl TracedOutputs {
    pub fn trace(&self, inputs: &[&Path]) -> Result<Option<OutputFile>> {
        let Some(path) = &self.trace else { return Ok(None) };
        let file = OutputFile::check("trace", path, &[FileKind::Csv], inputs)?;
        file.check_apart("trace", self.common.output.as_deref())?;
        Ok(Some(file))
    }
}

//! A command's outputs after the work: the result first, and no failure stops the others.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use boltzkit_report::Report;

use super::file::{FileKind, OutputFile};
use super::page::{Reproducibility, with_origin};
use super::plan::OutputPlan;
use super::print::{Out, print, row};
use crate::ending::Ending;
use crate::failure::{Failure, Result};
use crate::invocation::remark;
use crate::signals;

/// What became of the file of `--output`.
#[derive(Clone, Copy)]
pub enum SavedResult<'a> {
    /// None was asked for.
    Nowhere,
    In(&'a OutputFile),
    SaveFailed,
}

impl SavedResult<'_> {
    /// The summary's line for a file that was saved.
    pub fn write(self, out: &mut impl Write) -> io::Result<()> {
        if let Self::In(file) = self { row(out, "saved", file.path.display()) } else { Ok(()) }
    }
}

pub struct OutputWriter<'a> {
    plan: OutputPlan<'a>,
    failures: Vec<Failure>,
    /// Where a result went that could not go where it should.
    spare: Option<PathBuf>,
}

impl<'a> OutputWriter<'a> {
    pub fn begin(plan: OutputPlan<'a>) -> Self {
        Self { plan, failures: Vec::new(), spare: None }
    }

    /// Saves the result with `save`, and prints its `record` or its `summary`.
    ///
    /// Saving comes first, since printing can wait for ever on a pager. A result that misses its
    /// place goes to the temporary folder, or failing that, to standard output.
    pub fn result(
        &mut self,
        save: impl Fn(&OutputFile) -> Result<()>,
        record: impl FnOnce(&mut Out) -> io::Result<()>,
        summary: impl FnOnce(&mut Out, SavedResult) -> io::Result<()>,
    ) {
        let (file, plain) = (self.plan.result.clone(), self.plan.plain);
        let kept = match &file {
            None => SavedResult::Nowhere,
            Some(file) if self.attempt(save(file)) => SavedResult::In(file),
            Some(file) => {
                self.spare = save_spare(file.kind, &save);
                if self.spare.is_none() && !self.plan.prints_a_file() {
                    self.attempt(save(&OutputFile { path: "-".into(), kind: plain }));
                    return;
                }
                SavedResult::SaveFailed
            }
        };
        if !self.print(record, |out| summary(out, kept)) && file.is_none() {
            self.spare = save_spare(plain, &save);
        }
    }

    /// Prints `record` under `--json`, and otherwise `summary`. Returns whether that went well.
    pub fn print(
        &mut self,
        record: impl FnOnce(&mut Out) -> io::Result<()>,
        summary: impl FnOnce(&mut Out) -> io::Result<()>,
    ) -> bool {
        let (json, call) = (self.plan.json, self.plan.call);
        let summary = |out: &mut Out| {
            summary(out)?;
            call.take_input_notes().iter().try_for_each(|note| row(out, "note", note))
        };
        self.plan.prints_a_file() || self.attempt(print(|out| if json { record(out) } else { summary(out) }))
    }

    /// Saves a further file, if it was asked for.
    pub fn save(&mut self, file: Option<OutputFile>, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) {
        self.attempt(file.map_or(Ok(()), |file| file.save(write)));
    }

    /// Draws and saves the page, if it was asked for, and reports all that failed.
    pub fn finish(mut self, repeat: Reproducibility, report: impl FnOnce() -> Result<Report>) -> Ending {
        if let Some(file) = self.plan.page.take() {
            let page = report().map(|report| with_origin(report, &self.plan, repeat).html());
            self.attempt(page.and_then(|page| file.save(|out| out.write_all(page.as_bytes()))));
        }
        self.failures.iter().for_each(|failure| remark("error", failure));
        if let Some(path) = self.spare.as_deref().map(Path::display) {
            remark("note", format_args!("the result was saved in {path} instead; move it to a safe place"));
        }
        // Printing fails once the terminal has closed. The exit code then names the signal.
        let is_kept = self.plan.result.is_some() || self.spare.is_some();
        let is_excused = is_kept && repeat.ending == Ending::Interrupted && signals::is_terminated();
        let is_harmless = |failure: &Failure| is_excused && matches!(failure, Failure::Print(_));
        if self.failures.iter().all(is_harmless) { repeat.ending } else { Ending::Failed }
    }

    /// Notes a failure for the end, and returns whether there was none.
    fn attempt(&mut self, written: Result<()>) -> bool {
        let failure = written.err().filter(|failure| !failure.is_closed_pipe());
        failure.map(|failure| self.failures.push(failure)).is_none()
    }
}

/// Saves a new file in the temporary folder, which is often on another disk, or under no quota.
fn save_spare(kind: FileKind, save: impl Fn(&OutputFile) -> Result<()>) -> Option<PathBuf> {
    let ending = format!(".{}", kind.0);
    let path = tempfile::Builder::new().prefix("boltzkit-").suffix(&ending).tempfile().ok()?.into_temp_path();
    save(&OutputFile { path: path.to_path_buf(), kind }).ok()?;
    path.keep().ok()
}

//! A command's outputs before the work. Each is refused now if it would fail or do harm afterwards.

use std::path::{Path, PathBuf};

use boltzkit_io::{check_output, is_same_file, is_standard_output};

use super::file::{FileKind, OutputFile};
use crate::failure::{Failure, Result};
use crate::inputs::Inputs;
use crate::invocation::Invocation;

pub struct OutputPlan<'a> {
    pub call: &'a Invocation,
    pub(super) inputs: Inputs,
    pub json: bool,
    /// The file of `--output`.
    pub result: Option<OutputFile>,
    /// The kind in which a result is given if it has no file.
    pub(super) plain: FileKind,
    pub(super) page: Option<OutputFile>,
    /// Every output so far, and its option.
    claimed: Vec<(&'static str, PathBuf)>,
}

impl<'a> OutputPlan<'a> {
    pub(super) fn new(call: &'a Invocation, inputs: Inputs, json: bool) -> Self {
        Self { call, inputs, json, result: None, plain: FileKind::JSON, page: None, claimed: Vec::new() }
    }

    pub(super) fn with_result(mut self, path: Option<PathBuf>, kinds: &[FileKind]) -> Result<Self> {
        Ok(Self { result: self.add("output", path, kinds)?, plain: kinds[0], ..self })
    }

    pub(super) fn with_page(mut self, path: Option<PathBuf>) -> Result<Self> {
        Ok(Self { page: self.add("report", path, &[FileKind::HTML])?, ..self })
    }

    /// Accepts `path`, the value of `option`, as an output of one of `kinds`.
    pub fn add(
        &mut self,
        option: &'static str,
        path: Option<PathBuf>,
        kinds: &[FileKind],
    ) -> Result<Option<OutputFile>> {
        let file = path.map(|path| OutputFile::new(option, path, kinds)).transpose()?;
        file.iter().try_for_each(|file| self.claim(option, &file.path))?;
        Ok(file)
    }

    /// Accepts `path`, whatever its ending, if it can be written and is no input and no other output.
    pub fn claim(&mut self, option: &'static str, path: &Path) -> Result<()> {
        check_output(
            path,
            &if option == "output" { self.inputs.all_but_start() } else { self.inputs.all() },
        )?;
        let is_printed = is_standard_output(path);
        if is_printed && self.json {
            return Err(Failure::option(option, "and --json would share standard output; leave one out"));
        }
        let collides = |other: &Path| is_same_file(other, path) || (is_printed && is_standard_output(other));
        if let Some((other, _)) = self.claimed.iter().find(|other| collides(&other.1)) {
            return Err(Failure::option(
                option,
                format!("names the same file as --{other}; give each its own"),
            ));
        }
        self.claimed.push((option, path.to_owned()));
        Ok(())
    }

    /// Whether a file goes to standard output, in place of the summary.
    pub(super) fn prints_a_file(&self) -> bool {
        self.claimed.iter().any(|output| is_standard_output(&output.1))
    }
}

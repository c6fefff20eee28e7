//! The files that a command reads, which its outputs must leave alone.

use std::path::{Path, PathBuf};

use crate::failure::{Failure, Result};

pub struct Inputs {
    others: Vec<PathBuf>,
    pub start: Option<PathBuf>,
}

impl Inputs {
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Self> {
        Self::with_start(paths, None)
    }

    /// The result may replace `start`, since that is how a run is carried on.
    pub fn with_start(
        paths: impl IntoIterator<Item = impl Into<PathBuf>>,
        start: Option<&Path>,
    ) -> Result<Self> {
        let inputs =
            Self { others: paths.into_iter().map(Into::into).collect(), start: start.map(Into::into) };
        if inputs.all().into_iter().filter(|path| is_standard_input(path)).count() > 1 {
            return Err(Failure::Message(
                "`-`, standard input, can stand for only one file; put the others in files".into(),
            ));
        }
        Ok(inputs)
    }

    pub fn all(&self) -> Vec<&Path> {
        self.others.iter().chain(&self.start).map(PathBuf::as_path).collect()
    }

    pub fn all_but_start(&self) -> Vec<&Path> {
        self.others.iter().map(PathBuf::as_path).collect()
    }
}

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

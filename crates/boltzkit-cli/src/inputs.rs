//! The files that a command reads, which its outputs must leave alone.

use std::path::{Path, PathBuf};

use crate::failure::{Failure, Result};

pub struct Inputs {
    /// Ends with the start, if there is one.
    paths: Vec<PathBuf>,
    has_start: bool,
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
        let paths: Vec<PathBuf> = paths.into_iter().map(Into::into).chain(start.map(Into::into)).collect();
        if paths.iter().filter(|path| is_standard_input(path)).count() > 1 {
            return Err(Failure::Message(
                "`-`, standard input, can stand for only one file; put the others in files".into(),
            ));
        }
        Ok(Self { paths, has_start: start.is_some() })
    }

    pub fn all(&self) -> Vec<&Path> {
        self.paths.iter().map(PathBuf::as_path).collect()
    }

    pub fn all_but_start(&self) -> Vec<&Path> {
        self.all()[..self.paths.len() - usize::from(self.has_start)].to_vec()
    }

    pub fn start(&self) -> Option<&Path> {
        self.paths.last().filter(|_| self.has_start).map(PathBuf::as_path)
    }
}

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

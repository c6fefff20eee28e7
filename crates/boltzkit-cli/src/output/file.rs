//! A file for a result: checked before the work, and replaced in one step.

use std::io;
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Result};

/// What a result file holds, as its extension says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Json,
    Csv,
}

/// A choice of what a file holds. A command with kinds of its own brings its own type.
pub trait Extension: Copy {
    fn extension(self) -> &'static str;
}

impl Extension for FileKind {
    fn extension(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Csv => "csv",
        }
    }
}

impl Extension for &'static str {
    fn extension(self) -> &'static str {
        self
    }
}

pub struct OutputFile<Kind = FileKind> {
    pub path: PathBuf,
    pub kind: Kind,
}

impl<Kind: Extension> OutputFile<Kind> {
    /// Accepts `path`, the value of `option`, if it is of one of `kinds`, writable, and none of `inputs`.
    pub fn check(option: &str, path: &Path, kinds: &[Kind], inputs: &[&Path]) -> Result<Self> {
        let extension = path.extension().unwrap_or_default();
        let Some(&kind) = kinds.iter().find(|kind| extension.eq_ignore_ascii_case(kind.extension())) else {
            let endings: Vec<_> = kinds.iter().map(|kind| format!(".{}", kind.extension())).collect();
            let problem =
                format!("needs a name ending in {}, not `{}`", endings.join(" or "), path.display());
            return Err(Failure::option(option, problem));
        };
        boltzkit_io::check_output(path, inputs)?;
        Ok(Self { path: path.to_owned(), kind })
    }

    /// Refuses this file, the value of `option`, if it is also that of `--output`.
    pub fn check_apart(&self, option: &str, result: Option<&Path>) -> Result<()> {
        match result.is_some_and(|result| is_same_file(result, &self.path)) {
            true => Err(Failure::option(option, "names the same file as --output; give each its own")),
            false => Ok(()),
        }
    }

    pub fn save(&self, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<()> {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        Ok(boltzkit_io::write_atomic(&self.path, &bytes)?)
    }
}

/// Whether both name one file, which need not exist yet.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let folder = |path: &Path| std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
    a.file_name() == b.file_name() && folder(a) == folder(b)
}

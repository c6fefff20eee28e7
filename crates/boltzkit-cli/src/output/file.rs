//! A file for a result, and what it holds.

use std::io;
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Result};
use crate::signals::while_terminable;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Json,
    Csv,
    /// A search's answers, in the form that its kind of model has for this ending.
    Answers(&'static str),
    Html,
    Png,
    Toml,
    Safetensors,
}

impl FileKind {
    pub fn ending(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Answers(ending) => ending,
            Self::Html => "html",
            Self::Png => "png",
            Self::Toml => "toml",
            Self::Safetensors => "safetensors",
        }
    }

    /// Whether the ending of `path` is this kind's.
    pub fn suits(self, path: &Path) -> bool {
        let name = path.to_string_lossy().to_lowercase();
        let name = match self {
            Self::Toml | Self::Safetensors => name.strip_suffix(".gz").unwrap_or(&name),
            Self::Html if name.ends_with(".htm") => return true,
            _ => &name,
        };
        Path::new(name).extension().is_some_and(|ending| ending == self.ending())
    }
}

#[derive(Clone)]
pub struct OutputFile {
    pub path: PathBuf,
    pub kind: FileKind,
}

impl OutputFile {
    /// The ending of `path`, the value of `option`, picks one of `kinds`. A stream with none takes the first.
    pub fn new(option: &str, path: PathBuf, kinds: &[FileKind]) -> Result<Self> {
        let named = kinds.iter().find(|kind| kind.suits(&path));
        let Some(&kind) = named.or(kinds.first().filter(|_| boltzkit_io::is_stream(&path))) else {
            let endings: Vec<_> = kinds.iter().map(|kind| format!(".{}", kind.ending())).collect();
            let problem =
                format!("needs a name ending in {}, not `{}`", endings.join(" or "), path.display());
            return Err(Failure::option(option, problem));
        };
        Ok(Self { path, kind })
    }

    /// Replaces the file in one step.
    pub fn save(&self, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<()> {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        let save = || Ok(boltzkit_io::write_atomic(&self.path, &bytes)?);
        if boltzkit_io::is_stream(&self.path) { while_terminable(save) } else { save() }
    }
}

//! A file for a result, and what it holds.

use std::io;
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Result};
use crate::signals::while_terminable;

/// A kind of file, by its ending.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FileKind(pub &'static str);

impl FileKind {
    pub const JSON: Self = Self("json");
    pub const CSV: Self = Self("csv");
    pub const HTML: Self = Self("html");
    pub const PNG: Self = Self("png");
    pub const TOML: Self = Self("toml");
    pub const SAFETENSORS: Self = Self("safetensors");

    /// Whether the ending of `path` is this kind's.
    pub fn suits(self, path: &Path) -> bool {
        let name = path.to_string_lossy().to_lowercase();
        let name = match self {
            Self::TOML | Self::SAFETENSORS => name.strip_suffix(".gz").unwrap_or(&name),
            Self::HTML if name.ends_with(".htm") => return true,
            _ => &name,
        };
        Path::new(name).extension().is_some_and(|ending| ending == self.0)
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
            let endings: Vec<_> = kinds.iter().map(|kind| format!(".{}", kind.0)).collect();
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

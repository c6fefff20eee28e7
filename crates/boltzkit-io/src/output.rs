//! Writing a file so that a crash or a full disk leaves the old one whole.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Fault, Result};

/// Refuses an output path that cannot be written, is a folder, or is one of `inputs`.
///
/// Call it before long work. It leaves nothing behind.
pub fn check_output(path: &Path, inputs: &[&Path]) -> Result<()> {
    if is_stream(path) {
        return Ok(());
    }
    if inputs.iter().any(|input| same_file(path, input)) {
        return Err(refusal(path, "it is also an input; choose another name"));
    }
    draft(path).map(drop)
}

/// Replaces the file at `path` with `bytes` in one step, keeping its permissions.
///
/// A symbolic link is followed. `-` is standard output; it, a device or a pipe is written directly.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = if path == Path::new("-") {
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes).and_then(|()| stdout.flush())
    } else if is_stream(path) {
        fs::write(path, bytes)
    } else {
        let (mut file, target) = draft(path)?;
        let saved = file.as_file_mut().write_all(bytes).and_then(|()| file.as_file().sync_all());
        saved.and_then(|()| file.persist(target).map(drop).map_err(|failure| failure.error))
    };
    written.map_err(|cause| failure(path, cause))
}

/// Renaming over a device or a pipe would destroy it.
fn is_stream(path: &Path) -> bool {
    path == Path::new("-") || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn same_file(a: &Path, b: &Path) -> bool {
    matches!((fs::canonicalize(a), fs::canonicalize(b)), (Ok(a), Ok(b)) if a == b)
}

/// An empty file in the target's folder, from where a rename is atomic, and the target itself.
fn draft(path: &Path) -> Result<(NamedTempFile, PathBuf)> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_path_buf());
    let existing = match fs::metadata(&target) {
        Ok(found) => Some(found),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        Err(cause) => return Err(failure(path, cause)),
    };
    let ends_as_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    if target.is_dir() || ends_as_folder || target.file_name().is_none() {
        return Err(refusal(path, "it is a folder; name a file"));
    }
    if existing.as_ref().is_some_and(|found| found.permissions().readonly()) {
        return Err(refusal(path, "it is read-only; change its permissions or choose another name"));
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(refusal(path, &format!("there is no folder {}; create it first", folder.display())));
    }
    // Opening the file ourselves gives it the usual permissions; tempfile's own are private.
    let create = |draft: &Path| fs::File::create_new(draft);
    let file = tempfile::Builder::new().prefix(".boltzkit-").make_in(folder, create);
    let file = file.map_err(|cause| failure(path, cause))?;
    if let Some(found) = existing {
        file.as_file().set_permissions(found.permissions()).map_err(|cause| failure(path, cause))?;
    }
    Ok((file, target))
}

fn refusal(path: &Path, problem: &str) -> Error {
    Fault::new(problem).in_output(&path.display().to_string())
}

fn failure(path: &Path, cause: io::Error) -> Error {
    Error::Io { action: "write", file: path.display().to_string(), cause }
}

//! Writing a file so that a crash or a full disk leaves the old one whole.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use crate::error::{Error, Fault, Result};
use crate::paths::{followed, is_same_file, is_standard_output, is_stream};

/// Refuses an output path that cannot be written, is a folder, or is one of `inputs`.
///
/// Call it before long work. It leaves nothing behind.
pub fn check_output(path: &Path, inputs: &[&Path]) -> Result<()> {
    if is_stream(path) {
        return Ok(());
    }
    if inputs.iter().any(|input| reads(input, path)) {
        return Err(refusal(path, "it is also an input; choose another name"));
    }
    temporary_file(path).map(drop)
}

/// Replaces the file at `path` with `bytes` in one step, keeping its permissions.
///
/// A symbolic link is followed. `-` is standard output; it, a device or a pipe is written directly.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = if is_standard_output(path) {
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes).and_then(|()| stdout.flush())
    } else if is_stream(path) {
        fs::File::options().append(true).open(path).and_then(|mut stream| stream.write_all(bytes))
    } else {
        let mut file = temporary_file(path)?;
        file.write_all(bytes).and_then(|()| file.commit())
    };
    written.map_err(|cause| failure(path, cause))
}

/// Whether reading `input`, which may be `-` or a folder of pictures, reads the file at `path`.
fn reads(input: &Path, path: &Path) -> bool {
    if !path.is_file() {
        false
    } else if input == Path::new("-") {
        matches!((Handle::stdin(), Handle::from_path(path)), (Ok(piped), Ok(file)) if piped == file)
    } else if input.is_dir() {
        crate::data::pictures_in(input).is_ok_and(|all| all.iter().any(|one| is_same_file(one, path)))
    } else {
        is_same_file(input, path)
    }
}

/// An empty file that can take the place of `path`. On Linux it has no name, so a kill leaves no trace.
fn temporary_file(path: &Path) -> Result<AtomicWriteFile> {
    let target = followed(path);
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
    AtomicWriteFile::open(&target).map_err(|cause| failure(path, cause))
}

fn refusal(path: &Path, problem: &str) -> Error {
    Fault::new(problem).in_output(&path.display().to_string())
}

fn failure(path: &Path, cause: io::Error) -> Error {
    Error::Io { action: "write", file: path.display().to_string(), cause }
}

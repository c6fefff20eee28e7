//! What a path stands for: a stream or a file, and whether another path stands for the same.

use std::fs;
use std::path::{Path, PathBuf};

/// As many symbolic links in a row as Linux follows.
const MOST_LINKS: usize = 40;

/// Whether an output at `path` goes to standard output.
pub fn is_standard_output(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name))
}

/// Whether an output at `path` is a device, a pipe or an open descriptor, and so cannot be replaced.
pub fn is_stream(path: &Path) -> bool {
    is_standard_output(path)
        || ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name))
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Whether both paths name one file, by any spelling or link. It need not exist yet.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    // Opening a pipe to look at it would wait for its other end.
    if a.is_file() && b.is_file() {
        return same_file::is_same_file(a, b).unwrap_or(false);
    }
    let place = |path: &Path| {
        let path = std::path::absolute(followed(path)).ok()?;
        let mut name = path.file_name()?.to_owned();
        if cfg!(any(windows, target_os = "macos")) {
            name.make_ascii_lowercase();
        }
        Some((path.parent()?.canonicalize().ok()?, name))
    };
    !is_stream(a) && !is_stream(b) && place(a).is_some_and(|a| Some(a) == place(b))
}

/// Where the symbolic links at `path` lead. Unlike `canonicalize`, it needs no file to be there.
pub(crate) fn followed(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}

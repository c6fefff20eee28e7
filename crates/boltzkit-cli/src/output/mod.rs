//! What every command's output shares. Results go to standard output, and all else to standard error.

mod file;
pub mod grid;
mod scored;
mod text;
mod trace;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

pub use file::{Extension, FileKind, OutputFile};
pub use scored::ScoredState;
pub use text::{Number, State, count, describe, row};
pub use trace::{check_trace, save_trace};

use crate::failure::Result;

/// Standard output, buffered.
pub type Out = BufWriter<io::StdoutLock<'static>>;

/// Streams a result to standard output. A reader that has gone away, such as `head`, is no error.
pub fn print(write: impl FnOnce(&mut Out) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Writes `value` as one line of JSON.
pub fn json(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// Prints `kind: message` on standard error.
pub fn remark(kind: &str, message: impl Display) {
    // `eprintln!` would panic on a closed pipe, and there is nowhere else to report that.
    let _ = writeln!(io::stderr(), "{kind}: {message}");
}

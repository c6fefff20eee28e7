//! Standard output: a summary's lines, or JSON.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use crate::failure::{Failure, Result};
use crate::signals::while_terminable;
use crate::terminal::Escaped;

/// Standard output, buffered.
pub type Out = BufWriter<Escaped<io::StdoutLock<'static>>>;

/// Streams a result to standard output. A reader that has gone away, such as `head`, is no error.
pub fn print(write: impl FnOnce(&mut Out) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, Escaped(io::stdout().lock()));
    match while_terminable(|| write(&mut out).and_then(|()| out.flush())) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::Print(error)),
        _ => Ok(()),
    }
}

/// One labelled line of a summary.
pub fn row(out: &mut impl Write, label: &str, value: impl Display) -> io::Result<()> {
    writeln!(out, "{label:<10} {value}")
}

/// Writes `value` as one line of JSON.
pub fn json(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

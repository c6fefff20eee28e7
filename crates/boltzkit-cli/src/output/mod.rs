//! What every command's output shares. Results go to standard output, and all else to standard error.

mod arguments;
mod file;
pub mod grid;
mod page;
mod scored;
mod slacks;
mod trace;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

pub use arguments::{Outputs, TracedOutputs};
pub use boltzkit_report::words::{Number, State, count, describe};
use file::is_same_file;
pub use file::{Extension, FileKind, OutputFile};
pub use page::{PageArgument, Repeat, remember_words};
pub use scored::ScoredState;
pub use slacks::write_slacks;
pub use trace::save_trace;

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

/// One labelled line of a summary.
pub fn row(out: &mut impl Write, label: &str, value: impl Display) -> io::Result<()> {
    writeln!(out, "{label:<10} {value}")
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

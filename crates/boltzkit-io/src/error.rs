//! The crate's error type, and the faults that parsers report before the file's name is known.

use std::io;

/// Why a file could not be read or written. Each message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused to read or write a file.
    #[error("cannot {action} {file}: {cause}; {}", remedy(cause))]
    Io {
        /// `read` or `write`.
        action: &'static str,
        /// The file's name.
        file: String,
        /// What the system said.
        cause: io::Error,
    },
    /// A file's content is wrong or ambiguous.
    #[error("{file}{}: {problem}", line.map_or(String::new(), |line| format!(", line {line}")))]
    Content {
        /// The file's name.
        file: String,
        /// The line or row, from 1, if the fault has one.
        line: Option<usize>,
        /// The cause and the remedy.
        problem: String,
    },
    /// An output was refused before anything was written.
    #[error("cannot write {file}: {problem}")]
    Output {
        /// The file's name.
        file: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// A text does not name a [`Format`](crate::Format) or an [`Encoding`](crate::Encoding).
    #[error("{0}")]
    Format(String),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

fn remedy(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => "check its permissions",
        io::ErrorKind::IsADirectory => "name a file, not a folder",
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space",
        io::ErrorKind::FileTooLarge => "raise the limit on a file's size, or use another disk",
        _ => "check the path",
    }
}

/// What is wrong with some content, and where.
#[derive(Debug)]
pub(crate) struct Fault {
    line: Option<usize>,
    problem: String,
}

pub(crate) type Parsed<T> = std::result::Result<T, Fault>;

impl Fault {
    /// A fault of the whole file.
    pub fn new(problem: impl ToString) -> Self {
        Self { line: None, problem: problem.to_string() }
    }

    #[cold]
    pub fn at(line: usize, problem: impl ToString) -> Self {
        Self { line: Some(line), problem: problem.to_string() }
    }

    pub fn with_remedy(self, remedy: &str) -> Self {
        Self { problem: format!("{}; {remedy}", self.problem), ..self }
    }

    pub fn in_file(self, file: &str) -> Error {
        Error::Content { file: file.to_string(), line: self.line, problem: self.problem }
    }

    pub fn in_output(self, file: &str) -> Error {
        Error::Output { file: file.to_string(), problem: self.problem }
    }
}

impl From<boltzkit::Error> for Fault {
    fn from(error: boltzkit::Error) -> Self {
        Self::new(error)
    }
}

/// Gives the library's refusals a line.
pub(crate) trait AtLine<T> {
    fn at_line(self, line: usize) -> Parsed<T>;
}

impl<T> AtLine<T> for boltzkit::Result<T> {
    #[inline]
    fn at_line(self, line: usize) -> Parsed<T> {
        self.map_err(|error| Fault::at(line, error))
    }
}

/// A piece of the file for a message: short, and with no control characters for the terminal.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

//! Why a command gave up, in the command line's own words.

/// A refusal. Its text is the whole message.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{name} {problem}")]
    Argument { name: String, problem: String },
    #[error("{0}")]
    Message(String),
    #[error(transparent)]
    Library(boltzkit::Error),
    #[error(transparent)]
    File(#[from] boltzkit_io::Error),
    #[error("cannot write the result: {0}")]
    Output(#[from] std::io::Error),
    #[error("cannot write the result: {0}")]
    Print(std::io::Error),
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn option(name: &str, problem: impl ToString) -> Self {
        Self::Argument { name: format!("--{name}"), problem: problem.to_string() }
    }

    /// Whether an output's reader has gone away, as `head` does. That is no error.
    pub fn is_closed_pipe(&self) -> bool {
        use boltzkit_io::Error::Io;
        matches!(self, Self::File(Io { cause, .. }) if cause.kind() == std::io::ErrorKind::BrokenPipe)
    }
}

impl From<boltzkit::Error> for Failure {
    fn from(error: boltzkit::Error) -> Self {
        match error {
            boltzkit::Error::Option { name, problem } => Self::option(name, problem),
            other => Self::Library(other),
        }
    }
}

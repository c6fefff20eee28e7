//! The library's one error type.

/// Why a model or a request was refused. Each message names the cause and the remedy.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The numbers or names do not make a valid model.
    #[error("{0}")]
    Model(String),
    /// A state does not fit the model.
    #[error("{0}")]
    State(String),
    /// An option has a value that it cannot take, or conflicts with another.
    #[error("option `{name}` {problem}")]
    Option {
        /// The option's name.
        name: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// The request is past one of the [`limits`](crate::limits).
    #[error("{0}")]
    TooLarge(String),
    /// There is no such GPU, or it cannot be used.
    #[error("{0}")]
    Device(String),
}

/// A result with this library's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Refuses the option `name` with `problem` unless `holds`.
pub(crate) fn require(holds: bool, name: &'static str, problem: impl ToString) -> Result<()> {
    if holds {
        return Ok(());
    }
    let problem = problem.to_string();
    Err(Error::Option { name, problem })
}

/// Refuses a value that is negative, infinite or NaN.
pub(crate) fn require_non_negative(name: &'static str, value: f64) -> Result<()> {
    let problem = format_args!("must be a finite number, 0 or more, not {value}");
    require(value.is_finite() && value >= 0.0, name, problem)
}

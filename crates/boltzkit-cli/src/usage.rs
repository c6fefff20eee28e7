//! Refusals of options, in the words that the user typed.

use std::any::TypeId;
use std::error::Error;
use std::ffi::OsString;
use std::num::{IntErrorKind, ParseFloatError, ParseIntError};
use std::path::PathBuf;

use clap::Command;
use clap::error::{ContextKind, ErrorKind};

use crate::clamp::Clamp;
use crate::failure::Failure;

/// Improves clap's refusal of `words` where it would puzzle.
pub fn clarify(error: clap::Error, command: Command, words: &[OsString]) -> clap::Error {
    not_a_number(&error).or_else(|| misspelling(command, words)).unwrap_or(error)
}

/// Rust's own words are "invalid digit found in string" and "invalid float literal".
fn not_a_number(error: &clap::Error) -> Option<clap::Error> {
    let cause = error.source()?;
    let wanted = match cause.downcast_ref::<ParseIntError>().map(ParseIntError::kind) {
        Some(IntErrorKind::PosOverflow) => "a smaller number",
        Some(_) => "a whole number up to 9e15, such as 1000 or 1e6",
        None if cause.is::<ParseFloatError>() => "a plain number, such as 10, 0.5 or 1e-3",
        None => return None,
    };
    let (option, value) = (error.get(ContextKind::InvalidArg)?, error.get(ContextKind::InvalidValue)?);
    Some(clap::Error::raw(ErrorKind::ValueValidation, format!("{option} needs {wanted}, not `{value}`\n")))
}

/// A formula may begin with `-`, so a misspelt option before it is taken for it. This names that option.
fn misspelling(command: Command, words: &[OsString]) -> Option<clap::Error> {
    let strict = |minimize: Command| minimize.mut_arg("formula", |text| text.allow_hyphen_values(false));
    let error = command.mut_subcommand("minimize", strict).try_get_matches_from(words).err()?;
    error.get(ContextKind::SuggestedArg).is_some().then_some(error)
}

/// Writes the other options in a refusal as `--hot`, where the library has `` `hot` ``.
pub fn with_dashes(failure: Failure, subcommand: &Command) -> Failure {
    let Failure::Argument { name, problem } = &failure else { return failure };
    let options = || subcommand.get_arguments().filter_map(|each| Some((each.get_long()?, each)));
    let is_at_fault = |long: &str| name.strip_prefix("--") == Some(long);
    // The refusal of a free text may quote it, or a unit that happens to be called `time`.
    let texts = [TypeId::of::<String>(), TypeId::of::<PathBuf>(), TypeId::of::<Clamp>()];
    let takes_text =
        |option: &clap::Arg| texts.iter().any(|&text| option.get_value_parser().type_id() == text);
    if !options().any(|(long, option)| is_at_fault(long) && !takes_text(option)) {
        return failure;
    }
    let problem = options()
        .filter(|(long, _)| !is_at_fault(long))
        .fold(problem.clone(), |text, (long, _)| text.replace(&format!("`{long}`"), &format!("--{long}")));
    Failure::Argument { name: name.clone(), problem }
}

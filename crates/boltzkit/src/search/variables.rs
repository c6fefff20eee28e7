//! What the kinds share whose state is a value for each named variable, some of which may be held.

use super::{Divisible, search_options};
use crate::error::require;
use crate::{Error, Names, Result};

search_options! {
    /// The options of a search of a constrained model or a polynomial. The default needs no tuning.
    pub struct VariableOptions<Value> {
        /// Return the best K distinct answers
        #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
        pub top: Option<usize>,
        /// Variables that are held, as index and value.
        #[cfg_attr(feature = "clap", arg(skip))]
        pub clamps: Vec<(usize, Value)>,
        ..shared(Vec<Value>),
    }
}

impl<Value> Divisible for VariableOptions<Value> {}

impl<Value: Copy> VariableOptions<Value> {
    /// The start, with the held variables at their values.
    pub(crate) fn clamped_start(&self) -> Option<Vec<Value>> {
        let mut values = self.start.clone()?;
        for &(index, value) in &self.clamps {
            values.get_mut(index).into_iter().for_each(|held| *held = value);
        }
        Some(values)
    }
}

/// Refuses a state that has not one value for each of `names`.
pub(crate) fn check_length<Value>(values: &[Value], names: &Names) -> Result<()> {
    match (values.len(), names.len()) {
        (given, needed) if given == needed => Ok(()),
        (given, needed) => {
            Err(Error::State(format!("there are {given} values for {needed} variables; give one for each")))
        }
    }
}

/// For each variable, the value at which `clamps` hold it, as `checked` gives or refuses that.
pub(crate) fn held_values<Value: Copy, Held: Copy + PartialEq>(
    names: &Names,
    clamps: &[(usize, Value)],
    checked: impl Fn(usize, Value) -> Result<Held>,
) -> Result<Vec<Option<Held>>> {
    let mut held = vec![None; names.len()];
    for &(index, value) in clamps {
        require(index < names.len(), "clamp", format_args!("index {index} is not below {}", names.len()))?;
        let value = checked(index, value);
        value.as_ref().err().map_or(Ok(()), |error| require(false, "clamp", error))?;
        let (value, problem) = (value?, format_args!("gives `{}` two values; keep one", names.get(index)));
        require(held[index].replace(value).is_none_or(|earlier| earlier == value), "clamp", problem)?;
    }
    Ok(held)
}

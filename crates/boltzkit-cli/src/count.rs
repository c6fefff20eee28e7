//! Lets every option that takes a count take `1e6` too.

use std::any::TypeId;
use std::num::ParseIntError;
use std::str::FromStr;

use clap::{Arg, Command};

/// Past this, a real number no longer stands for one whole number.
const EXACT: f64 = 9e15;

pub fn allow_exponents(command: Command) -> Command {
    command.mut_subcommands(|command| command.mut_args(with_exponents))
}

fn with_exponents(argument: Arg) -> Arg {
    match argument.get_value_parser().type_id() {
        _ if !argument.get_action().takes_values() => argument,
        kind if kind == TypeId::of::<usize>() => argument.value_parser(count::<usize>),
        kind if kind == TypeId::of::<u64>() => argument.value_parser(count::<u64>),
        kind if kind == TypeId::of::<u32>() => argument.value_parser(count::<u32>),
        _ => argument,
    }
}

fn count<T: FromStr<Err = ParseIntError>>(text: &str) -> Result<T, ParseIntError> {
    let whole = text.parse::<f64>().ok().filter(|real| real.fract() == 0.0 && (0.0..=EXACT).contains(real));
    whole.map_or_else(|| text.parse(), |whole| (whole as u64).to_string().parse())
}

//! Lets every option that takes a count take `1e6` too.

use std::any::TypeId;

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
        _ => argument,
    }
}

fn count<T: TryFrom<u64>>(text: &str) -> Result<T, &'static str> {
    let real = || text.parse::<f64>().ok().filter(|real| real.fract() == 0.0 && (0.0..=EXACT).contains(real));
    let whole = text.parse().ok().or_else(|| real().map(|real| real as u64));
    whole
        .and_then(|whole| whole.try_into().ok())
        .ok_or("write a whole number from 0 to 9e15, such as 1000 or 1e6")
}

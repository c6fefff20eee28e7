//! The `boltzkit` binary. The command itself is a library, so that the Python wheel has it too.

use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(boltzkit_cli::run(std::env::args_os()))
}

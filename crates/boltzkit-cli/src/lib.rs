//! The `boltzkit` command: arguments in, a summary or JSON out. The behaviour is the library's.

mod clamp;
mod commands;
mod count;
mod failure;
mod kinds;
mod model;
mod output;
mod watch;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser};

use commands::{Ending, analyze, convert, evaluate, learn, minimize, sample, solve};

/// Simulated annealing for Max-Cut, QUBO and Ising models, constrained models, tours and assignments
#[derive(Parser)]
#[command(name = "boltzkit", version, max_term_width = 110)]
#[command(after_help = "Example:\n  boltzkit solve examples/friends.csv")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Show no progress bar and no notes; results and errors are still printed
    #[arg(short, long, global = true, display_order = 900)]
    quiet: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    Solve(Box<solve::Arguments>),
    Sample(sample::Arguments),
    Analyze(Box<analyze::Arguments>),
    #[command(alias = "minimise")]
    Minimize(Box<minimize::Arguments>),
    Evaluate(evaluate::Arguments),
    Convert(convert::Arguments),
    Train(Box<learn::train::Arguments>),
    Score(learn::score::Arguments),
    #[command(alias = "memorise")]
    Memorize(learn::memorize::Arguments),
    Recall(learn::recall::Arguments),
}

const BAD_INPUT: u8 = 2;
const INFEASIBLE: u8 = 3;
/// What a shell reports for a process that SIGINT ended.
const INTERRUPTED: u8 = 130;

/// Runs the command, and returns its exit code. The first of `words` is the program's name.
///
/// This is a whole program: it takes over Ctrl-C, and ends the process on `--help` or bad arguments.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let words: Vec<_> = words.into_iter().collect();
    output::remember_words(&words);
    let Arguments { command, quiet } = count::allow_exponents(Arguments::command())
        .try_get_matches_from(words)
        .and_then(|mut matches| Arguments::from_arg_matches_mut(&mut matches))
        .unwrap_or_else(|error| minimize::clarify(error, Arguments::command()).exit());
    let ending = match command {
        Command::Solve(arguments) => solve::run(*arguments, quiet),
        Command::Sample(arguments) => sample::run(arguments, quiet),
        Command::Analyze(arguments) => analyze::run(*arguments, quiet),
        Command::Minimize(arguments) => minimize::run(*arguments, quiet),
        Command::Evaluate(arguments) => evaluate::run(&arguments),
        Command::Convert(arguments) => convert::run(&arguments, quiet),
        Command::Train(arguments) => learn::train::run(*arguments, quiet),
        Command::Score(arguments) => learn::score::run(arguments, quiet),
        Command::Memorize(arguments) => learn::memorize::run(arguments, quiet),
        Command::Recall(arguments) => learn::recall::run(arguments, quiet),
    };
    match ending {
        Ok(Ending::Finished) => 0,
        Ok(Ending::Infeasible) => INFEASIBLE,
        Ok(Ending::Interrupted) => INTERRUPTED,
        Err(failure) => {
            output::remark("error", failure);
            BAD_INPUT
        }
    }
}

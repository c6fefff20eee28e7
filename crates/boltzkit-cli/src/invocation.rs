//! How the command was called, beyond a subcommand's own arguments.

use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use crate::terminal::Escaped;

pub struct Invocation {
    /// The words after the program's name. Under Python they are not the process's own arguments.
    pub words: Vec<String>,
    pub quiet: bool,
    /// How the inputs were read, until a summary or standard error says it.
    pub input_notes: Mutex<Vec<String>>,
}

impl Invocation {
    /// Like [`remark`], unless `--quiet` was given.
    pub fn note(&self, kind: &str, message: impl Display) {
        if !self.quiet {
            remark(kind, message);
        }
    }

    pub fn keep_input_notes(&self, notes: Vec<String>) {
        self.input_notes.lock().unwrap_or_else(PoisonError::into_inner).extend(notes);
    }

    pub fn take_input_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.input_notes.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The command for a POSIX shell, with the seed added if it was not given.
    pub fn line(&self, seed: Option<u64>) -> String {
        let words = &self.words;
        let (options, operands) =
            words.split_at(words.iter().position(|word| word == "--").unwrap_or(words.len()));
        let has_seed = options.iter().any(|word| word == "--seed" || word.starts_with("--seed="));
        let seed = seed.filter(|_| !has_seed).map(|seed| ["--seed".into(), seed.to_string()]);
        let quoted = options.iter().chain(seed.iter().flatten()).chain(operands).map(|word| {
            let is_plain =
                !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./=,:+".contains(c));
            if is_plain { word.clone() } else { format!("'{}'", word.replace('\'', r"'\''")) }
        });
        ["boltzkit".into()].into_iter().chain(quoted).collect::<Vec<String>>().join(" ")
    }
}

/// Prints `kind: message` on standard error.
pub fn remark(kind: &str, message: impl Display) {
    use std::io::Write;
    // `eprintln!` would panic on a closed pipe, and there is nowhere else to report that.
    let _ = writeln!(Escaped(std::io::stderr()), "{kind}: {message}");
}

//! The page of `--report`, and the command line that it gives for repeating the run.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use boltzkit_report::Report;

use super::OutputFile;
use crate::commands::Ending;
use crate::failure::Result;
use crate::model::is_standard_stream;

/// The words after the program's name. Under Python they are not the process's own arguments.
static WORDS: OnceLock<Vec<String>> = OnceLock::new();

pub fn remember_words(words: &[OsString]) {
    WORDS.get_or_init(|| words.iter().skip(1).map(|word| word.to_string_lossy().into()).collect());
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct PageArgument {
    /// Save a page with the result, its figures and the command that repeats it
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

/// Where the report goes, if one was asked for.
pub struct Page {
    file: Option<OutputFile<&'static str>>,
    inputs: Vec<PathBuf>,
    replaces_an_input: bool,
}

/// What decides whether a run can be repeated.
#[derive(Clone, Copy, Default)]
pub struct Repeat {
    pub seed: Option<u64>,
    pub time: Option<f64>,
    pub ending: Ending,
}

impl PageArgument {
    /// Refuses a page that could not be written, or would replace one of `inputs` or the `result`.
    pub fn check(&self, inputs: &[&Path], result: Option<&Path>) -> Result<Page> {
        let check = |path| OutputFile::check("report", path, &["html", "htm"], inputs);
        let file = self.report.as_deref().map(check).transpose()?;
        let result = result.filter(|path| !is_standard_stream(path));
        file.iter().try_for_each(|file| file.check_apart("report", result))?;
        let replaces_an_input =
            result.is_some_and(|result| inputs.iter().any(|input| super::is_same_file(result, input)));
        Ok(Page { file, inputs: inputs.iter().map(PathBuf::from).collect(), replaces_an_input })
    }
}

impl Page {
    pub fn is_wanted(&self) -> bool {
        self.file.is_some()
    }

    /// Makes the report only if it is wanted.
    pub fn save(&self, repeat: Repeat, report: impl FnOnce() -> Result<Report>) -> Result<()> {
        const MOST_NAMED: usize = 8;
        let Some(file) = &self.file else { return Ok(()) };
        let names = self.inputs.iter().take(MOST_NAMED).map(|path| match is_standard_stream(path) {
            true => "standard input".into(),
            false => path.to_string_lossy(),
        });
        let report = names.fold(report()?, |report, name| report.with_input("read from", name));
        let report = repeat
            .time
            .iter()
            .fold(report, |report, time| report.with_setting("time limit", format!("{time} s")));
        let line = command_line(WORDS.get().map_or(&[], Vec::as_slice), repeat.seed);
        file.save(|out| out.write_all(report.with_command(line, self.doubts(repeat)).html().as_bytes()))
    }

    fn doubts(&self, repeat: Repeat) -> Vec<String> {
        let doubts = [
            (
                repeat.time.is_some(),
                "This run is not exactly repeatable: the clock decided how much work it did.",
            ),
            (repeat.ending == Ending::Interrupted, "This run is not exactly repeatable: it was interrupted."),
            (
                self.replaces_an_input,
                "This run is not exactly repeatable: its result replaced the file that it started from.",
            ),
            (
                self.inputs.iter().any(|path| is_standard_stream(path)),
                "Give the command the same standard input.",
            ),
        ];
        doubts.into_iter().filter(|doubt| doubt.0).map(|doubt| doubt.1.into()).collect()
    }
}

/// `words` for a POSIX shell, with the seed added if it was not given.
fn command_line(words: &[String], seed: Option<u64>) -> String {
    let (options, operands) =
        words.split_at(words.iter().position(|word| word == "--").unwrap_or(words.len()));
    let has_seed = options.iter().any(|word| word == "--seed" || word.starts_with("--seed="));
    let seed: Vec<String> =
        seed.into_iter().filter(|_| !has_seed).flat_map(|seed| ["--seed".into(), seed.to_string()]).collect();
    let quoted = options.iter().chain(&seed).chain(operands).map(|word| {
        let is_plain =
            !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./=,:+".contains(c));
        if is_plain { word.clone() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    });
    ["boltzkit".into()].into_iter().chain(quoted).collect::<Vec<String>>().join(" ")
}

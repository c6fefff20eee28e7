//! Ties a run to the terminal and the disk: signals, the progress bar, and the save each minute.

use std::io::IsTerminal;
use std::sync::OnceLock;

use boltzkit::{Hooks, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use crate::ending::Ending;
use crate::failure::Result;
use crate::invocation::{Invocation, remark};
use crate::output::{Number, OutputFile};
use crate::signals::cancel_on_signals;

const BAR_STEPS: u64 = 1000;
const BAR_TEMPLATE: &str = "{bar:30} {percent:>3}%  {elapsed}  {msg}";

/// Runs `work` with the progress bar, and lets a signal cancel it.
pub fn watched<Best, T>(call: &Invocation, work: impl FnOnce(&Hooks<Best>) -> T) -> (T, Ending) {
    watched_saving(call, None, |_, _| Ok(()), work)
}

/// The same, and each minute `save` puts the best so far in `file`.
pub fn watched_saving<Best, T>(
    call: &Invocation,
    file: Option<&OutputFile>,
    save: impl Fn(&OutputFile, &Best) -> Result<()> + Sync,
    work: impl FnOnce(&Hooks<Best>) -> T,
) -> (T, Ending) {
    // It is made at the first report, so that a short run draws nothing, and clears itself when dropped.
    let (bar, wants_bar) = (&OnceLock::<ProgressBar>::new(), !call.quiet && std::io::stderr().is_terminal());
    let save = &save;
    // A stream cannot take back what it was given, so it gets only the last result.
    let checkpoint = file.filter(|file| !boltzkit_io::is_stream(&file.path)).map(|file| {
        move |best: &Best| {
            if let Err(failure) = save(file, best) {
                let warn = || remark("warning", format_args!("the best so far was not saved: {failure}"));
                bar.get().map_or_else(warn, |bar| bar.suspend(warn));
            }
        }
    });
    let progress = |progress| show(bar, progress);
    let hooks = Hooks {
        cancel: cancel_on_signals(),
        progress: wants_bar.then_some(&progress),
        checkpoint: checkpoint.as_ref().map(|checkpoint| checkpoint as _),
        ..Hooks::default()
    };
    let result = work(&hooks);
    (result, if hooks.cancel.is_requested() { Ending::Interrupted } else { Ending::Finished })
}

fn show(bar: &OnceLock<ProgressBar>, progress: Progress) {
    let bar = bar.get_or_init(|| {
        let style = ProgressStyle::with_template(BAR_TEMPLATE).expect("the template is well formed");
        ProgressBar::new(BAR_STEPS).with_style(style)
    });
    if let Some(best) = progress.best {
        bar.set_message(format!("best {}", Number(best)));
    }
    bar.set_position((progress.fraction * BAR_STEPS as f64) as u64);
}

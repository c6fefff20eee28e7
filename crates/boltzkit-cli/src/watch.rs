//! Ties a run to the terminal: Ctrl-C and the progress bar.

use std::fmt::Display;
use std::io::IsTerminal;
use std::sync::OnceLock;

use boltzkit::{Cancel, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use crate::output::{self, Number};

const BAR_STEPS: u64 = 1000;
const BAR_TEMPLATE: &str = "{bar:30} {percent:>3}%  {elapsed}  {msg}";

/// Watches one run, and clears its bar when dropped.
pub struct Watch {
    cancel: Cancel,
    wants_bar: bool,
    /// Made at the first report, so that a short run draws nothing.
    bar: OnceLock<ProgressBar>,
}

impl Watch {
    /// From now on Ctrl-C cancels the run. Until now it ended the process, with nothing to lose.
    pub fn begin(quiet: bool) -> Self {
        let cancel = Cancel::default();
        let handler_cancel = cancel.clone();
        // A second signal does no more than the first: `timeout` and process groups deliver two at once.
        if let Err(error) = ctrlc::set_handler(move || handler_cancel.request()) {
            output::remark("warning", format_args!("Ctrl-C will not keep the best answer: {error}"));
        }
        Self { cancel, wants_bar: !quiet && std::io::stderr().is_terminal(), bar: OnceLock::new() }
    }

    pub fn cancel(&self) -> Cancel {
        self.cancel.clone()
    }

    pub fn show(&self, progress: Progress) {
        if !self.wants_bar {
            return;
        }
        let bar = self.bar.get_or_init(|| {
            let style = ProgressStyle::with_template(BAR_TEMPLATE).expect("the template is well formed");
            ProgressBar::new(BAR_STEPS).with_style(style)
        });
        if let Some(best) = progress.best {
            bar.set_message(format!("best {}", Number(best)));
        }
        bar.set_position((progress.fraction * BAR_STEPS as f64) as u64);
    }

    /// Prints a warning without tearing the bar.
    pub fn warn(&self, message: impl Display) {
        let print = || output::remark("warning", &message);
        self.bar.get().map_or_else(print, |bar| bar.suspend(print));
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }
}

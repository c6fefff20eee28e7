//! What the page of `--report` says of where its result came from, and how to repeat it.

use boltzkit_report::Report;

use super::plan::OutputPlan;
use crate::ending::Ending;
use crate::inputs::is_standard_input;

const MOST_NAMED: usize = 8;

/// What decides whether a run can be repeated.
#[derive(Clone, Copy, Default)]
pub struct Reproducibility {
    pub seed: Option<u64>,
    pub time: Option<f64>,
    pub ending: Ending,
}

pub(super) fn with_origin(mut report: Report, plan: &OutputPlan, repeat: Reproducibility) -> Report {
    for path in plan.inputs.all().into_iter().take(MOST_NAMED) {
        let name = if is_standard_input(path) { "standard input".into() } else { path.to_string_lossy() };
        report = report.with_input("read from", name);
    }
    if let Some(time) = repeat.time {
        report = report.with_setting("time limit", format_args!("{time} s"));
    }
    report.with_command(plan.call.line(repeat.seed), doubts(plan, repeat))
}

fn doubts(plan: &OutputPlan, repeat: Reproducibility) -> Vec<String> {
    let replaces_start = (plan.inputs.start.as_ref().zip(plan.result.as_ref()))
        .is_some_and(|(start, result)| boltzkit_io::is_same_file(start, &result.path));
    let reasons = [
        (repeat.time.is_some(), "the clock decided how much work it did"),
        (repeat.ending == Ending::Interrupted, "it was interrupted"),
        (replaces_start, "its result replaced the file that it started from"),
    ];
    let reasons = reasons.into_iter().filter(|reason| reason.0);
    let is_piped = plan.inputs.all().into_iter().any(is_standard_input);
    reasons
        .map(|(_, reason)| format!("This run is not exactly repeatable: {reason}."))
        .chain(is_piped.then(|| "Give the command the same standard input.".into()))
        .collect()
}

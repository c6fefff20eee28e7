//! For each kind of result, the facts and figures of its report.

mod analysis;
mod constrained;
mod learning;
mod minimum;
mod network;
mod orders;
mod samples;

use boltzkit::{Annealed, Schedule, Sense, Stop, TracePoint};

use crate::Report;
use crate::figures::run;
use crate::words::{Number, brief, choice, count, describe_reads};

impl Report {
    /// The report of [`anneal`](boltzkit::anneal) on a problem of your own.
    pub fn of_annealed<State>(annealed: &Annealed<State>) -> Self {
        let mut report = Self::new("An annealing run");
        report.answer("cost", Number(annealed.best.cost));
        report.notes.extend(annealed.mismatch.map(|mismatch| format!("Warning: {mismatch}.")));
        report.ending(annealed.stop, annealed.seconds, annealed.seed);
        report.schedule(Some(&annealed.schedule));
        report.course(&annealed.trace, "that of the first read");
        report.reads(annealed.reads.iter().map(|read| read.cost).collect(), Sense::Minimize);
        report
    }

    fn ending(&mut self, stop: Stop, seconds: f64, seed: u64) {
        self.answer("stopped", stop);
        self.answer("seconds", format_args!("{seconds:.3}"));
        self.setting("seed", seed);
    }

    fn schedule(&mut self, schedule: Option<&Schedule>) {
        let text = match schedule {
            None => return,
            Some(&Schedule::Curve { hot, cold, .. }) if hot == cold => format!("constant at {}", brief(hot)),
            Some(&Schedule::Curve { hot, cold, cooling, quench }) => {
                let end = if quench { ", then down to 0" } else { "" };
                format!("{} from {} to {}{end}", choice(cooling), brief(hot), brief(cold))
            }
            Some(Schedule::Steps(steps)) => count(steps.len(), "given temperature"),
            Some(Schedule::Ladder(_)) => "in rounds, each to its equilibrium".into(),
        };
        self.setting("schedule", text);
    }

    /// `current` says whose value the trace follows.
    fn course(&mut self, trace: &[TracePoint], current: &str) {
        if trace.is_empty() {
            self.notes.push("Nothing was annealed, so there is no run to draw.".into());
        }
        self.add(run::trace(trace, current));
    }

    fn reads(&mut self, objectives: Vec<f64>, sense: Sense) {
        if let Some(spread) = describe_reads(&objectives, sense).filter(|_| objectives.len() > 1) {
            self.answer("reads", format_args!("{}: {spread}", objectives.len()));
        }
        self.add(run::reads(&objectives));
    }
}

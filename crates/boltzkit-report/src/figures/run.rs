//! The course of a run: its trace, its reads, and a machine's units.

use boltzkit::{Names, Outputs, Step, TracePoint, Values};

use super::plots::{Lines, histogram, spaced};
use crate::Figure;
use crate::draw::Axis;

const MOST_STEPS: usize = 1000;

/// The objective, the temperature and the acceptance. `current` says what is followed.
pub fn trace(trace: &[TracePoint], current: &str) -> Vec<Figure> {
    if trace.is_empty() {
        return Vec::new();
    }
    let sweeps = || trace.iter().map(|point| point.sweep as f64);
    let column = |field: fn(&TracePoint) -> f64| trace.iter().map(field).collect::<Vec<_>>();
    let values = Lines::new(sweeps(), [("best", column(|at| at.best)), ("current", column(|at| at.current))]);
    let cooling = Lines::new(sweeps(), [("temperature", column(|at| at.temperature))]);
    let shares = column(|at| at.acceptance);
    let accepted = Lines::new(sweeps(), [("acceptance", shares.clone()), ("local mean", smoothed(&shares))]);
    let x = || values.counted("sweep");
    vec![
        values
            .figure("objective", "Best and current value", x(), Axis::suiting("objective", values.values()))
            .saying(format!("The best value so far, and {current}.")),
        cooling
            .figure("temperature", "Temperature", x(), Axis::suiting("temperature", cooling.values()))
            .saying("The hotter the run, the more readily it takes a move that makes things worse."),
        accepted
            .scatter("acceptance", "Acceptance", x(), Axis::from_zero("share accepted", accepted.values()))
            .saying("The share of the attempted moves that changed the state. Near 0 the run is frozen."),
    ]
}

/// The mean of the known values around each one. A sweep of a few units can only accept a few shares.
fn smoothed(values: &[f64]) -> Vec<f64> {
    let mean = |at: usize| {
        let reach = (values.len() / 50).min(at).min(values.len() - 1 - at);
        let known = || values[at - reach..=at + reach].iter().filter(|value| value.is_finite());
        if values[at].is_finite() { known().sum::<f64>() / known().count() as f64 } else { f64::NAN }
    };
    (0..values.len()).map(mean).collect()
}

pub fn reads(objectives: &[f64]) -> Option<Figure> {
    let figure = || histogram("reads", "Spread of the reads", ["objective", "reads"], objectives);
    (objectives.len() > 1).then(|| figure().saying("Where the independent runs ended."))
}

/// The Gaussian machine's graded outputs, and the two schedules that drive them.
pub fn outputs(names: &Names, values: Values, outputs: &[Outputs]) -> Vec<Figure> {
    let Some(first) = outputs.first() else { return Vec::new() };
    let sweeps = || outputs.iter().map(|moment| moment.sweep as f64);
    let unit = |unit| (names.get(unit).into(), outputs.iter().map(|moment| moment.values[unit]).collect());
    let units = Lines { xs: sweeps().collect(), series: (0..first.values.len()).map(unit).collect() };
    let column = |field: fn(&Outputs) -> f64| outputs.iter().map(field).collect::<Vec<_>>();
    let drive =
        Lines::new(sweeps(), [("a0", column(|at| at.a0)), ("temperature", column(|at| at.temperature))]);
    let range = Axis::covering("output", [f64::from(values.value(false)), 1.0]);
    vec![
        units
            .figure("outputs", "Outputs of the Gaussian machine", units.counted("sweep"), range)
            .saying("Each unit's graded output during the first read.")
            .showing("the first", first.values.len(), names.len(), "units"),
        drive
            .figure(
                "sharpening",
                "Sharpening and annealing",
                drive.counted("sweep"),
                Axis::from_zero("a0 and temperature", drive.values()),
            )
            .saying(
                "A smaller a0 pushes the outputs to their ends, and a lower temperature quiets the noise.",
            ),
    ]
}

pub fn steps(steps: &[Step]) -> Option<Figure> {
    let shown = spaced(steps.len(), MOST_STEPS);
    let objectives = shown.iter().map(|&step| steps[step].objective).collect();
    let lines = Lines::new(shown.iter().map(|&step| step as f64 + 1.0), [("objective", objectives)]);
    let y = Axis::covering("objective", lines.values());
    let figure = || lines.figure("updates", "The first updates", lines.counted("update"), y);
    (!steps.is_empty()).then(|| figure().saying("The objective after each update of one unit."))
}

//! The course of a run: its trace, its reads, and a machine's units.

use boltzkit::{Names, Outputs, TracePoint, UnitUpdate, Values};

use super::plots::{Lines, histogram, spaced};
use crate::Figure;
use crate::draw::style::MOST_SERIES;
use crate::draw::{Axis, Grid, Shades};
use crate::words::rounded;

const MOST_STEPS: usize = 1000;
/// A local mean reaches one part in this many of the trace to each side.
const SMOOTHING: usize = 50;

/// The objective, the temperature and the acceptance. `current` says what is followed.
pub fn trace(trace: &[TracePoint], current: &str) -> Vec<Figure> {
    if trace.is_empty() {
        return Vec::new();
    }
    let sweeps = || trace.iter().map(|point| point.sweep as f64);
    let column = |field: fn(&TracePoint) -> f64| trace.iter().map(field).collect::<Vec<_>>();
    let values = Lines::new(sweeps(), [("best", column(|at| at.best)), ("current", column(|at| at.current))]);
    let cooling = Lines::new(sweeps(), [("temperature", column(|at| at.temperature))]);
    let x = || values.counted("sweep");
    let heat = match cooling.values().any(|temperature| temperature > 0.0) {
        true => Axis::suiting("temperature", cooling.values()),
        false => Axis::covering("temperature", [0.0, 1.0]),
    };
    let objective = values
        .figure("objective", "Best and current value", x(), Axis::suiting("objective", values.values()))
        .saying(format!("The best value so far, and {current}."));
    let temperature = cooling
        .figure("temperature", "Temperature", x(), heat)
        .saying("The hotter the run, the more readily it takes a move that makes things worse.");
    let accepted = Lines::new(sweeps(), [("acceptance", column(|at| at.acceptance))]);
    [objective, temperature].into_iter().chain(acceptance(accepted)).collect()
}

fn acceptance(mut lines: Lines) -> Option<Figure> {
    lines.values().find(|share| share.is_finite())?;
    let (x, y) = (lines.counted("sweep"), Axis::from_zero("share accepted", lines.values()));
    let figure = if lines.xs.len() < SMOOTHING {
        lines.figure("acceptance", "Acceptance", x, y)
    } else {
        lines.series.push(("local mean".into(), smoothed(&lines.series[0].1)));
        lines.scatter("acceptance", "Acceptance", x, y)
    };
    Some(figure.saying("The share of the attempted moves that changed the state. Near 0 the run is frozen."))
}

/// The mean of the known values around each one. A sweep of a few units can only accept a few shares.
fn smoothed(values: &[f64]) -> Vec<f64> {
    let mean = |at: usize| {
        let reach = (values.len() / SMOOTHING).min(at).min(values.len() - 1 - at);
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
    let unit = |unit| {
        (names.get(unit).into(), outputs.iter().map(|moment| rounded(moment.values[unit], 5)).collect())
    };
    let units = Lines { xs: sweeps().collect(), series: (0..first.values.len()).map(unit).collect() };
    let column = |field: fn(&Outputs) -> f64| outputs.iter().map(field).collect::<Vec<_>>();
    let drive =
        Lines::new(sweeps(), [("a0", column(|at| at.a0)), ("temperature", column(|at| at.temperature))]);
    let range = Axis::covering("output", [f64::from(values.value(false)), 1.0]);
    let mut figure =
        units.figure("outputs", "Outputs of the Gaussian machine", units.counted("sweep"), range);
    if units.series.len() > MOST_SERIES {
        let grid = Grid::new(units.series.len(), outputs.len(), |unit, moment| outputs[moment].values[unit]);
        let axes =
            [Axis::named("unit", units.names()), Axis::named("sweep", sweeps().map(|at| at.to_string()))];
        let shades = if values == Values::Spin { Shades::signed([1.0]) } else { Shades::up_to(1.0) };
        figure.panels = vec![grid.heat_map("", axes, shades)];
    }
    let figure = figure.saying("Each unit's graded output during the first read.");
    let schedules = drive
        .of_amounts("sharpening", "Sharpening and annealing", ["sweep", "a0 and temperature"])
        .saying("A smaller a0 pushes the outputs to their ends, and a lower temperature quiets the noise.");
    vec![figure.showing("the first", first.values.len(), names.len(), "units"), schedules]
}

pub fn steps(steps: &[UnitUpdate]) -> Option<Figure> {
    let shown = spaced(steps.len(), MOST_STEPS);
    let objectives = shown.iter().map(|&step| steps[step].objective).collect();
    let lines = Lines::new(shown.iter().map(|&step| step as f64 + 1.0), [("objective", objectives)]);
    let y = Axis::covering("objective", lines.values());
    let figure = || lines.figure("updates", "The first updates", lines.counted("update"), y);
    (!steps.is_empty()).then(|| figure().saying("The objective after each update of one unit."))
}

//! Reports of a search over real and integer variables.

use boltzkit::Names;
use boltzkit::minimize::{Formula, Minimum, Objective, Variable};

use crate::Report;
use crate::figures::function::Surface;
use crate::words::{Number, describe_function, list};

/// The nominal cycles that drawing a formula may take.
const DRAWING_CYCLES: u64 = 150_000_000;

impl Report {
    /// The report of a search over `variables`, without a picture of the function.
    pub fn of_minimum(names: &Names, variables: &[Variable], minimum: &Minimum) -> Self {
        Self::new("The best point found").searched("Function", names, variables, minimum)
    }

    /// The same with the function's curve or contours, for which it is called up to about
    /// `evaluations` times, within its bounds. 15,000 give the finest picture.
    pub fn of_function(
        names: &Names,
        variables: &[Variable],
        minimum: &Minimum,
        mut function: impl FnMut(&[f64]) -> f64,
        evaluations: usize,
    ) -> Self {
        Self::drawing("Function", Surface { names, variables, minimum, function: &mut function, evaluations })
    }

    /// The report of [`minimize_formula`](boltzkit::minimize::minimize_formula) on `formula`.
    pub fn of_formula(formula: &Formula, minimum: &Minimum) -> Self {
        let (names, variables, mut objective) = (formula.names(), formula.variables(), formula.objective());
        let evaluations = (DRAWING_CYCLES / objective.cycles().unwrap_or(1).max(1)) as usize;
        let function = &mut |point: &[f64]| objective.value(point).unwrap_or(f64::NAN);
        Self::drawing("Formula", Surface { names, variables, minimum, function, evaluations })
    }

    /// States the text of the formula, or the beginning of a long one.
    pub fn with_formula(self, text: &str) -> Self {
        self.with_input("formula", crate::draw::shortened(text.trim(), 1000))
    }

    fn drawing(kind: &str, mut surface: Surface<'_>) -> Self {
        let mut report = Self::new("The best point found");
        report.add(surface.figures());
        report.searched(kind, surface.names, surface.variables, surface.minimum)
    }

    fn searched(mut self, kind: &str, names: &Names, variables: &[Variable], minimum: &Minimum) -> Self {
        let range = |(name, variable): (_, &Variable)| {
            format!("{name}={}..{}", Number(variable.low), Number(variable.high))
        };
        self.problem("model", describe_function(kind, variables, minimum.sense));
        self.problem("bounds", list(names.iter().zip(variables).map(range), " "));
        self.answer("objective", Number(minimum.best.objective));
        self.constraints(minimum.slacks.clone());
        self.search_failed(minimum.stop);
        let pairs =
            names.iter().zip(&minimum.best.values).map(|(name, &value)| format!("{name}={}", Number(value)));
        self.answer("solution", list(pairs, " "));
        self.ending(minimum.stop, minimum.seconds, minimum.seed);
        self.setting("evaluations", minimum.evaluations);
        self.schedule(minimum.schedule.as_ref());
        self.course(&minimum.trace, "that of the point where the search stood");
        self
    }
}

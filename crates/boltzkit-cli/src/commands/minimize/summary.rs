//! A formula's best point as a person reads it.

use std::io::{self, Write};

use boltzkit::minimize::{Formula, Minimum};
use boltzkit_report::words::describe_function;

use crate::output::{Kept, Number, count, row, write_slacks};

/// Past this a summary would scroll off the screen.
const MOST_VALUES: usize = 64;

pub fn write(out: &mut impl Write, formula: &Formula, minimum: &Minimum, kept: Kept) -> io::Result<()> {
    let values = &minimum.best.values;
    row(out, "model", describe_function("Formula", formula.variables(), minimum.sense))?;
    row(out, "objective", Number(minimum.best.objective))?;
    write_slacks(out, &minimum.slacks)?;
    row(out, "stopped", minimum.stop)?;
    row(out, "evaluated", count(minimum.evaluations as usize, "point"))?;
    row(out, "seconds", format_args!("{:.3}", minimum.seconds))?;
    row(out, "seed", minimum.seed)?;
    if values.len() <= MOST_VALUES || matches!(kept, Kept::SaveFailed) {
        let pairs =
            formula.names().iter().zip(values).map(|(name, &value)| format!("{name}={}", Number(value)));
        row(out, "solution", pairs.collect::<Vec<_>>().join(" "))?;
    } else if matches!(kept, Kept::Nowhere) {
        row(out, "solution", format_args!("{} values; -o FILE.json or --json gives them", values.len()))?;
    }
    kept.write(out)
}

//! A machine's run, unit by unit, as a table.

use std::io::{self, Write};

use boltzkit::{Names, UnitUpdate};

use crate::output::grid::{Grid, rounded, share};

pub fn write(out: &mut impl Write, names: &Names, steps: &[UnitUpdate]) -> io::Result<()> {
    let mut grid = Grid::new("sweep");
    grid.cells(["unit", "T", "activation"])
        .cells(steps.first().and_then(|step| step.firing).map(|_| "P(on)"));
    grid.cells(["objective"]).cells(names.iter());
    for step in steps {
        grid.row(step.sweep).cells([names.get(step.unit)]);
        grid.cells([step.temperature, step.activation].map(|value| rounded(value, 4)));
        grid.cells(step.firing.map(share)).cells([rounded(step.objective, 6)]);
        grid.cells(step.values.iter().map(|&value| share(value)));
    }
    grid.write(out, "Each update, and the units after it")
}

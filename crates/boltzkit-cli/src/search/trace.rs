//! The table of `--trace`.

use std::io::{self, Write};

use boltzkit::TracePoint;

pub fn write_trace(out: &mut impl Write, trace: &[TracePoint]) -> io::Result<()> {
    writeln!(out, "seconds,sweep,temperature,current,best,acceptance")?;
    trace.iter().try_for_each(
        |&TracePoint { seconds, sweep, temperature, current, best, acceptance, .. }| {
            let acceptance = if acceptance.is_nan() { String::new() } else { format!("{acceptance:?}") };
            // The debug form has an exponent where `Display` has 300 zeros.
            writeln!(out, "{seconds:?},{sweep},{temperature:?},{current:?},{best:?},{acceptance}")
        },
    )
}

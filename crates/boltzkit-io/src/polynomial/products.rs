//! A COO file whose terms have any number of variables: on each line their indices, from 0, and then
//! the coefficient.

use boltzkit::limits::SKIPPED_INDICES;
use boltzkit::polynomial::{Polynomial, PolynomialBuilder};
use boltzkit::{Values, View};

use crate::error::{AtLine, Fault, Parsed};
use crate::format::agreed;
use crate::lines::{Lines, words};

/// Whether the text says what its variables are, and most of its first lines are too long for pairs.
/// One such line among many is more likely a slip in a list of pairs.
pub(crate) fn is_recognised(text: &str) -> bool {
    const LINES_INSPECTED: usize = 20;
    let mut lines = Lines::new(text);
    let first = std::iter::from_fn(|| lines.line().ok().flatten()).take(LINES_INSPECTED);
    let is_long = Vec::from_iter(first.map(|line| words(line).nth(3).is_some()));
    let is_stated = matches!(lines.directives.meaning, Some(View::Qubo | View::Ising));
    is_stated && 2 * is_long.iter().filter(|&&is_long| is_long).count() > is_long.len()
}

pub(crate) fn read(text: &str, meaning: Option<View>) -> Parsed<Polynomial> {
    let (mut lines, mut builder) = (Lines::new(text), PolynomialBuilder::new(0)?);
    let mut next = lines.line()?;
    let view = agreed(lines.directives.meaning, meaning)?;
    builder.values(match view {
        Some(View::Qubo) => Values::Binary,
        Some(View::Ising) => Values::Spin,
        _ => {
            return Err(Fault::new(
                "nothing says whether the variables are bits or spins; \
                 begin the file with `# vartype=BINARY` or `# vartype=SPIN`",
            ));
        }
    });
    if next.is_none() {
        return Err(Fault::new("the file has no terms; check whether it is empty or cut short"));
    }
    // An index takes at least two bytes.
    let (most, mut variables) = (SKIPPED_INDICES + text.len() / 2, Vec::new());
    while let Some(line) = next {
        let mut fields = words(line).peekable();
        variables.clear();
        while let Some(field) = fields.next() {
            if fields.peek().is_none() {
                builder.add_product(lines.real(field)?, &variables).at_line(lines.number)?;
                break;
            }
            let index = lines.whole(field)?;
            if index > most {
                let problem =
                    format!("index {index} skips too many others, past the limit of {SKIPPED_INDICES}");
                return Err(lines.fault(problem).with_remedy("correct it"));
            }
            builder.grow_to(index + 1).at_line(lines.number)?;
            variables.push(index);
        }
        next = lines.line()?;
    }
    agreed(lines.directives.meaning, view)?;
    builder.add_constant(lines.directives.offset).at_line(lines.number)?;
    builder.sense(lines.directives.sense.unwrap_or_default());
    Ok(builder.build())
}

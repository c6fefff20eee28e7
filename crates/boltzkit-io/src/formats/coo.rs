//! dimod's COO files: `u v bias` numbered from 0, under an optional `# vartype=SPIN|BINARY`.

use boltzkit::limits::SKIPPED_INDICES;
use boltzkit::{Network, NetworkBuilder, View};

use super::push_terms;
use crate::directives::Directives;
use crate::error::{AtLine, Fault, Parsed};
use crate::format::{ASK_MEANING, agreed};
use crate::lines::{Lines, starts_with_number, words};
use crate::notes::{DirectionBalance, Notes};
use crate::numbers::is_numeral;

pub(crate) fn read(text: &str, meaning: Option<View>, notes: &mut Notes) -> Parsed<Network> {
    let mut lines = Lines::new(text);
    // Nothing counts the entries, so a line like `a b 1` must not pass for a title.
    lines.skip_title(|line| starts_with_number(line) || words(line).nth(2).is_some_and(is_numeral))?;
    let mut next = lines.term()?;
    let view = agreed(lines.directives.meaning, meaning)?.ok_or_else(|| {
        Fault::new(format!(
            "no `# vartype=SPIN` or `# vartype=BINARY` line says what kind of model this is; {ASK_MEANING}, \
             or for a tour, --format places (each line is a number, x and y) or --format roads"
        ))
    })?;
    let mut builder = NetworkBuilder::new(view, 0)?;
    // An entry takes at least six bytes, and mentions two variables.
    let most = SKIPPED_INDICES + text.len() / 3;
    let mut directions = DirectionBalance::default();
    while let Some(term) = next {
        let index = term.i.max(term.j);
        if index > most {
            return Err(lines.fault(format!(
                "index {index} skips too many others, past the limit of {SKIPPED_INDICES}; correct it, \
                 or say --format edges to take the indices as names"
            )));
        }
        builder.grow_to(index + 1).at_line(lines.number)?;
        builder.add(term.i, term.j, term.value).at_line(lines.number)?;
        directions.add(term.i, term.j);
        next = lines.term()?;
    }
    agreed(lines.directives.meaning, Some(view))?;
    notes.extend(directions.note(view));
    lines.finish(builder, 0)
}

pub(crate) fn write(network: &Network) -> String {
    let vartype = match network.view() {
        View::MaxCut => "",
        View::Ising => "# vartype=SPIN\n",
        _ => "# vartype=BINARY\n",
    };
    let mut text = format!("{vartype}# {}\n", Directives::comment(network));
    // There is no header, so a variable exists only if a line mentions it.
    let mut unused = vec![true; network.len()];
    network.terms().for_each(|(i, j, _)| (unused[i], unused[j]) = (false, false));
    let mentions = (0..network.len()).filter(|&i| unused[i]).map(|i| (i, i, 0.0));
    push_terms(&mut text, mentions.chain(network.terms()).chain(network.remainders()), 0);
    text
}

//! dimod's COO files: `u v bias` numbered from 0, under an optional `# vartype=SPIN|BINARY`.

use boltzkit::{Network, NetworkBuilder, View};

use super::push_terms;
use crate::error::{AtLine, Fault, Parsed};
use crate::format::{ASK_MEANING, agreed};
use crate::lines::{Lines, Remarks};

pub(crate) fn read(text: &str, meaning: Option<View>) -> Parsed<Network> {
    let mut lines = Lines::new(text);
    let mut next = lines.term()?;
    let view = agreed(lines.remarks.meaning, meaning)?.ok_or_else(|| {
        Fault::new(format!(
            "no `# vartype=SPIN` or `# vartype=BINARY` line says what kind of model this is; {ASK_MEANING}"
        ))
    })?;
    let mut builder = NetworkBuilder::new(view, 0)?;
    while let Some(term) = next {
        builder.grow_to(term.i.max(term.j).saturating_add(1)).at_line(lines.number)?;
        builder.add(term.i, term.j, term.value).at_line(lines.number)?;
        next = lines.term()?;
    }
    agreed(lines.remarks.meaning, Some(view))?;
    lines.finish(builder, 0)
}

pub(crate) fn write(network: &Network) -> String {
    let vartype = match network.view() {
        View::MaxCut => "",
        View::Ising => "# vartype=SPIN\n",
        _ => "# vartype=BINARY\n",
    };
    let mut text = format!("{vartype}# {}\n", Remarks::comment(network));
    // There is no header, so a variable exists only if a line mentions it.
    let mut unused = vec![true; network.len()];
    network.terms().for_each(|(i, j, _)| (unused[i], unused[j]) = (false, false));
    let mentions = (0..network.len()).filter(|&i| unused[i]).map(|i| (i, i, 0.0));
    push_terms(&mut text, mentions.chain(network.terms()), 0);
    text
}

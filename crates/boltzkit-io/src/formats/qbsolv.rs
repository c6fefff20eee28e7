//! qbsolv files: `p qubo 0 n d k`, then `i j value` numbered from 0, each counted once.

use boltzkit::{Network, NetworkBuilder, View};

use super::push_terms;
use crate::directives::Directives;
use crate::error::{AtLine, Fault, Parsed};
use crate::format::agreed;
use crate::lines::{Lines, words};

const HEADER: &str = "the line `p qubo 0 VARIABLES DIAGONAL PAIRS`";

pub(crate) fn is_header(line: &str) -> bool {
    words(line).take(2).map(str::to_ascii_lowercase).eq(["p", "qubo"])
}

pub(crate) fn read(text: &str) -> Parsed<Network> {
    let mut lines = Lines::with_c_comments(text);
    lines.skip_title(is_header)?;
    let header = lines.fields(HEADER)?;
    let [p, kind, _topology, size, diagonal, pairs] =
        header.ok_or_else(|| Fault::new(format!("there is no header; add {HEADER}")))?;
    if !p.eq_ignore_ascii_case("p") || !kind.eq_ignore_ascii_case("qubo") {
        return Err(lines.fault(format!("this is not a qbsolv header; start with {HEADER}")));
    }
    let (size, diagonal, pairs) = (lines.whole(size)?, lines.whole(diagonal)?, lines.whole(pairs)?);
    let mut builder = NetworkBuilder::new(View::Qubo, size).at_line(lines.number)?;
    let (mut found, mut found_diagonal) = (0, 0);
    while let Some(term) = lines.term()? {
        let (i, j) = (lines.locate(term.i, 0, size)?, lines.locate(term.j, 0, size)?);
        builder.add(i, j, term.value).at_line(lines.number)?;
        found += 1;
        found_diagonal += usize::from(i == j);
    }
    lines.check_count(found, diagonal.saturating_add(pairs), "entries")?;
    lines.check_count(found_diagonal, diagonal, "diagonal entries")?;
    agreed(Some(View::Qubo), lines.directives.meaning)?;
    lines.finish(builder, 0)
}

pub(crate) fn write(network: &Network) -> String {
    let diagonal = network.terms().take_while(|(i, j, _)| i == j).count();
    let (comment, size, pairs) = (Directives::comment(network), network.len(), network.link_count());
    let mut text = format!("c {comment}\np qubo 0 {size} {diagonal} {pairs}\n");
    push_terms(&mut text, network.terms(), 0);
    text
}

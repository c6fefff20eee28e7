//! G-set and Biq Mac files: `n m`, then `m` lines of `i j value`, numbered from 1.

use boltzkit::{Network, NetworkBuilder, View};

use super::push_terms;
use crate::error::{AtLine, Fault, Parsed};
use crate::format::agreed;
use crate::lines::{Lines, starts_with_number};
use crate::notes::{DirectionBalance, Notes};

/// How many times a listed pair counts. Biq Mac lists one triangle of a symmetric Q.
fn pair_factor(view: View) -> f64 {
    if view == View::Qubo { 2.0 } else { 1.0 }
}

/// With no `meaning`, the file is a graph to cut, unless it has a diagonal entry.
pub(crate) fn read(text: &str, meaning: Option<View>, notes: &mut Notes) -> Parsed<Network> {
    let mut lines = Lines::with_c_comments(text);
    lines.skip_title(starts_with_number)?;
    let header = lines.fields("the numbers of variables and of entries")?;
    let [size, promised] = header.ok_or_else(|| Fault::new("there is no header; start with a line `n m`"))?;
    let (size, promised) = (lines.whole(size)?, lines.whole(promised)?);
    let meaning = agreed(lines.directives.meaning, meaning)?;
    let view = meaning.unwrap_or(View::MaxCut);
    let mut builder = NetworkBuilder::new(view, size).at_line(lines.number)?;
    let (factor, mut found, mut upper) = (pair_factor(view), 0, None);
    let mut directions = DirectionBalance::default();
    while let Some(term) = lines.term()? {
        let (i, j) = (lines.locate(term.i, 1, size)?, lines.locate(term.j, 1, size)?);
        if i == j && meaning.is_none() {
            return Err(lines.fault(
                "a diagonal entry means that this may not be a graph to cut; say what it is with \
                 --format qubo (Biq Mac: pairs count twice), --format ising or --format maxcut",
            ));
        }
        if view == View::Qubo && i != j && *upper.get_or_insert(i < j) != (i < j) {
            return Err(lines.fault(
                "there are entries on both sides of the diagonal, but a Biq Mac QUBO lists one side and \
                 counts it twice; list each pair once, with the smaller index first",
            ));
        }
        builder.add(i, j, if i == j { term.value } else { factor * term.value }).at_line(lines.number)?;
        directions.add(i, j);
        found += 1;
    }
    lines.check_count(found, promised, "entries")?;
    notes.extend(directions.note(view));
    lines.finish(builder, 1)
}

/// Writes no comments, since other readers of this format take none.
pub(crate) fn write(network: &Network) -> String {
    let factor = pair_factor(network.view());
    let mut text = format!("{} {}\n", network.len(), network.terms().count());
    let terms = network.terms().map(|(i, j, value)| (i, j, if i == j { value } else { value / factor }));
    push_terms(&mut text, terms, 1);
    text
}

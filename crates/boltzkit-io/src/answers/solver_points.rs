//! A point as HiGHS, SCIP, CBC and CPLEX save it. Gurobi's file is a plain table of names and values.

use std::collections::HashSet;

use quick_xml::escape::unescape;

use super::values::GivenValue;
use crate::error::{Fault, Parsed};
use crate::headings::mentions;
use crate::lines::{MOST_TITLES, numbered_lines, words};
use crate::names::Lookup;
use crate::numbers::is_numeral;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Highs,
    HighsTable,
    Scip,
    Cbc,
    Cplex,
}

impl Style {
    /// The style that opens with `line`. An editor may have changed its spaces and dashes.
    fn opened_by(line: &str, next: &str) -> Option<Self> {
        let is_dash = |word: &str| word.chars().all(|c| "-‐‑‒–—−".contains(c));
        Some(match Vec::from_iter(line.split_whitespace().take(20))[..] {
            [first, ..] if first.starts_with('#') => return None,
            ["Model", "status"] => Self::Highs,
            ["Columns"] if next.starts_with("Index") => Self::HighsTable,
            ["solution", "status:", ..] => Self::Scip,
            ["objective", second, ..] if second.starts_with("value:") => Self::Scip,
            [.., dash, "objective", "value", _] if is_dash(dash) => Self::Cbc,
            [first, ..] if first.starts_with("<CPLEXSolution") => Self::Cplex,
            _ => return None,
        })
    }
}

/// The values in a solver's file, if the text is one. A title or comments may stand above it.
pub(super) fn read(text: &str, lookup: &Lookup) -> Parsed<Option<Vec<GivenValue>>> {
    let filled =
        || numbered_lines(text).map(|(number, line)| (number, line.trim())).filter(|line| !line.1.is_empty());
    // Below values, a line such as `objective value: 7` is a remark on a plain table.
    let has_values = |line: &str| {
        let mut words = words(line).filter(|word| word.contains(char::is_alphanumeric)).peekable();
        words.peek().is_some() && words.all(|word| is_numeral(word) || lookup.find(word).is_some())
    };
    let top = Vec::from_iter(filled().map(|line| line.1).take(MOST_TITLES));
    let opened = |at: usize| Some((at, Style::opened_by(top[at], top.get(at + 1).unwrap_or(&""))?));
    let found = (0..top.len()).find_map(opened);
    let Some((titles, style)) = found.filter(|found| !top[..found.0].iter().any(|line| has_values(line)))
    else {
        return Ok(None);
    };
    let lines = || filled().skip(titles);
    let rows = || {
        let rows = lines().map(|(number, line)| (number, Vec::from_iter(line.split_whitespace())));
        // HiGHS heads its sections with the mark of a comment.
        rows.filter(|row| style == Style::Highs || row.1[0] != "#")
    };
    let given = |line: usize, name: &str, value: &str| GivenValue {
        name: Some(name.into()),
        ..GivenValue::on_line(line, value)
    };
    let unreadable =
        |line| Fault::at(line, "this line does not give a variable and its value; save the solution again");
    let mut values = Vec::new();
    // Where zeros are left out, only the status tells a point of zeros from none.
    let is_solved = !mentions(top[titles], "infeasible unbounded no");
    let (omits_zeros, has_point) = match style {
        Style::Highs => {
            // The dual values follow under the same headings.
            let primal = rows().take_while(|row| !row.1.starts_with(&["#", "Dual"]));
            let mut columns = primal.skip_while(|row| !row.1.starts_with(&["#", "Columns"]));
            // The sparse style gives the count with a minus sign.
            let is_sparse =
                columns.next().is_some_and(|row| row.1.get(2).is_some_and(|count| count.starts_with('-')));
            for (line, words) in columns.take_while(|row| row.1[0] != "#") {
                let [name, value, ..] = words[..] else { return Err(unreadable(line)) };
                values.push(given(line, name, value));
            }
            (is_sparse, is_sparse)
        }
        Style::HighsTable => {
            // The status and the dual value may be blank.
            for (line, words) in rows().skip(2).take_while(|row| row.1 != ["Rows"]) {
                let mut numbers = words.iter().filter(|word| word.parse::<f64>().is_ok());
                values.push(given(
                    line,
                    words[words.len() - 1],
                    numbers.nth(3).ok_or_else(|| unreadable(line))?,
                ));
            }
            (false, false)
        }
        Style::Scip => {
            let mut has_objective = false;
            for (line, words) in rows() {
                match words[..] {
                    ["no", "solution", ..] => return Err(no_point()),
                    ["objective", second, ..] if second.starts_with("value:") => has_objective = true,
                    [_, second, ..] if second.ends_with(':') => {}
                    [name, value, ..] => values.push(given(line, name, value)),
                    _ => return Err(unreadable(line)),
                }
            }
            (true, is_solved && has_objective)
        }
        Style::Cbc => {
            // A value that is not feasible is starred. The rows may be listed first, and are numbered apart.
            for (line, words) in rows().skip(1) {
                let [index, name, value, _] = words[usize::from(words[0] == "**")..] else {
                    return Err(unreadable(line));
                };
                values.truncate(if index == "0" { 0 } else { usize::MAX });
                values.push(given(line, name, value));
            }
            (true, is_solved)
        }
        Style::Cplex => {
            // Of several solutions, the first is read.
            let own = lines().take_while(|line| line.1 != "</variables>");
            for (line, element) in own.filter(|line| line.1.starts_with("<variable ")) {
                let attribute = |key: &str| {
                    unescape(element.split_once(&format!(" {key}=\""))?.1.split('"').next()?).ok()
                };
                let (name, value) =
                    attribute("name").zip(attribute("value")).ok_or_else(|| unreadable(line))?;
                values.push(given(line, &name, &value));
            }
            (false, false)
        }
    };
    if values.is_empty() && !has_point {
        return Err(no_point());
    }
    Ok(Some(if omits_zeros { with_zeros(values, lookup) } else { values }))
}

fn no_point() -> Fault {
    Fault::new("the solver saved no point in this file; check whether it found one")
}

/// Adds a 0 for each variable that is not listed.
fn with_zeros(mut values: Vec<GivenValue>, lookup: &Lookup) -> Vec<GivenValue> {
    let listed: HashSet<usize> =
        values.iter().filter_map(|given| lookup.find(given.name.as_ref()?)).collect();
    let others = (0..lookup.names.len()).filter(|index| !listed.contains(index));
    let zero =
        |index| GivenValue { line: None, name: Some(lookup.names.get(index).into()), value: "0".into() };
    values.extend(others.map(zero));
    values
}

//! An assignment as SAT and MaxSAT solvers print it.

use boltzkit::Names;

use super::values::GivenValue;
use crate::error::{Fault, Parsed};
use crate::headings::is_among;
use crate::lines::numbered_lines;
use crate::names::folded;

/// The values on the lines that begin with `v`, or under MiniSat's `SAT`, or a bare list of literals.
/// They are literals, or as in the MaxSAT Evaluations since 2020, one word of a digit for each variable.
pub(super) fn read(text: &str, names: &Names) -> Parsed<Option<Vec<GivenValue>>> {
    let marked = last_assignment(text, names.len());
    if !marked.is_empty() {
        return Ok(values(&marked, names, true));
    }
    // Where variables have names, a lone word may be one of them.
    let is_failure = |line: &str| match after_mark(line, 's') {
        Some(status) => is_among(status, "UNSATISFIABLE UNSAT UNKNOWN"),
        None => names.first_number().is_some() && says(line, "unsatisfiable unsat indet indeterminate"),
    };
    if let Some((line, _)) = numbered_lines(text).find(|line| is_failure(line.1)) {
        return Err(Fault::at(
            line,
            "the solver found no assignment; give the output of a run that found one",
        ));
    }
    let (status, lines): (Vec<_>, Vec<_>) =
        numbered_lines(text).partition(|line| says(line.1, "sat satisfiable"));
    Ok(values(&Vec::from_iter(lines.into_iter().flat_map(words)), names, !status.is_empty()))
}

fn says(line: &str, verdicts: &str) -> bool {
    line.trim().starts_with(char::is_alphabetic) && is_among(&folded(line.trim()), verdicts)
}

/// The rest of a line whose first word is `mark`.
fn after_mark(line: &str, mark: char) -> Option<&str> {
    line.trim().strip_prefix(mark).filter(|rest| rest.starts_with(char::is_whitespace)).map(str::trim_start)
}

/// PySAT prints a list, with brackets and commas.
fn words((line, text): (usize, &str)) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|c: char| c.is_whitespace() || matches!(c, ',' | '[' | ']'));
    words.filter(|word| !word.is_empty()).map(move |word| (line, word))
}

fn is_digit_for_each(word: &str, size: usize) -> bool {
    word.len() == size && word.bytes().all(|digit| b"01".contains(&digit))
}

/// The words after `v`, with their lines. An anytime solver prints each better assignment, so the last is best.
fn last_assignment(text: &str, size: usize) -> Vec<(usize, &str)> {
    let (mut found, mut is_ended) = (Vec::new(), false);
    for (line, text) in numbered_lines(text) {
        if let Some(rest) = after_mark(text, 'v') {
            found.truncate(if is_ended { 0 } else { usize::MAX });
            found.extend(words((line, rest)));
            is_ended = found
                .last()
                .is_some_and(|last| last.1 == "0" || (size > 1 && is_digit_for_each(last.1, size)));
        }
        is_ended |= after_mark(text, 'o').is_some();
    }
    found
}

/// `is_marked` says that the text itself calls these words an assignment.
fn values(words: &[(usize, &str)], names: &Names, is_marked: bool) -> Option<Vec<GivenValue>> {
    if let [(line, digits)] = *words
        && is_digit_for_each(digits, names.len())
    {
        return Some((0..digits.len()).map(|at| GivenValue::on_line(line, &digits[at..=at])).collect());
    }
    let literals = words
        .iter()
        .map(|&(line, word)| Some((line, word.parse::<i64>().ok()?)))
        .collect::<Option<Vec<_>>>()?;
    let literals =
        literals.split_last().filter(|(last, _)| last.1 == 0).map_or(&literals[..], |(_, rest)| rest);
    // Unmarked numbers are literals only if they name each variable in turn, as no list of values does.
    let is_in_turn = literals.iter().zip(1..).all(|(literal, number)| literal.1.unsigned_abs() == number);
    let is_plain = is_in_turn && literals.len() == names.len() && names.len() > 1;
    let value = |&(line, literal): &(usize, i64)| GivenValue {
        name: Some(literal.unsigned_abs().to_string()),
        ..GivenValue::on_line(line, if literal > 0 { "1" } else { "0" })
    };
    (names.first_number() == Some(1) && (is_marked || is_plain)).then(|| literals.iter().map(value).collect())
}

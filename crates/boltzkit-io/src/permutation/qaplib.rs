//! QAPLIB: the size n, perhaps the optimum, then two n × n matrices, as one stream of numbers.

use boltzkit::assignment::Layout;
use boltzkit::limits::FACILITIES;

use super::words::Words;
use crate::error::{AtLine, Parsed};
use crate::lines::{Lines, starts_with_number, words};
use crate::numbers::is_numeral;

/// `is_dat` says that the file has QAPLIB's ending, which many other files have too.
pub(crate) fn is_recognised(text: &str, is_dat: bool) -> bool {
    if !is_dat && Lines::new(text).line().ok().flatten().is_some_and(|line| line.contains([',', ';'])) {
        return false;
    }
    let mut lines = Lines::new(text);
    if is_dat && lines.skip_title(starts_with_number).is_err() {
        return false;
    }
    let mut line = || Vec::from_iter(lines.line().ok().flatten().into_iter().flat_map(words).take(5));
    let (first, second) = (line(), line());
    let Some(size) = first.first().and_then(|word| word.parse::<usize>().ok()) else { return false };
    let is_numeric = !second.is_empty() && second.iter().all(|word| is_numeral(word));
    // A graph's file also begins with two numbers, and goes on with two or three on a line.
    let could_be_graph = !is_dat && first.len() <= 3 && second.len() <= 3;
    let has_count = || {
        let (mut words, entries) = (Words::new(text), 2 * size * size);
        _ = words.lines.skip_title(starts_with_number);
        let count = std::iter::from_fn(|| words.word().ok().flatten()).take(entries + 3).count();
        count == entries + 1 || (count == entries + 2 && first.len() == 2)
    };
    (first.len() == 1 && size > 0 && is_numeric)
        || (!could_be_graph && (1..=FACILITIES).contains(&size) && has_count())
}

pub(crate) fn read(text: &str) -> Parsed<Layout> {
    let mut words = Words::new(text);
    words.lines.skip_title(starts_with_number)?;
    let beside_size = crate::lines::words(words.peek_line()?.unwrap_or_default()).skip(1).count();
    let size = words.word()?.unwrap_or_default();
    let size = words.lines.whole(size)?;
    Layout::check_size(size).at_line(words.lines.number)?;
    // The optimum stands beside the size. Without that sign, one number too many is a mistake.
    let may_have_optimum = beside_size > 0;
    let (entries, mut numbers) = (size * size, Vec::new());
    while let Some(number) = words.number()? {
        if numbers.len() == 2 * entries + usize::from(may_have_optimum) {
            return Err(words.lines.fault(format!(
                "two matrices of size {size} have {} entries, and more follow; correct the size, or remove the rest",
                2 * entries
            )));
        }
        numbers.push(number);
    }
    let has_optimum = numbers.len() > 2 * entries || (size > 1 && beside_size == 1);
    numbers.drain(..usize::from(has_optimum).min(numbers.len()));
    words.lines.check_count(numbers.len(), 2 * entries, "entries")?;
    let distances = numbers.split_off(entries);
    Ok(Layout::new(size, numbers, distances)?)
}

//! What one cell of data says.

use crate::Row;
use crate::error::Parsed;

/// The words for off and on.
pub(super) const BOOLEANS: [[&str; 2]; 2] = [["false", "true"], ["no", "yes"]];
const INITIALS: [[&str; 2]; 2] = [["f", "t"], ["n", "y"]];
const UNKNOWN: [&str; 7] = ["", "?", "NA", "N/A", "#N/A", "NaN", "null"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum CellValue {
    Unknown,
    Number(f64),
    /// One of [`BOOLEANS`]: which pair, and whether it is on.
    Boolean(usize, bool),
    Word,
}

impl CellValue {
    #[inline]
    pub fn at(row: Row, column: usize) -> Parsed<Self> {
        row.plain_number(column).map_or_else(|| Self::any(row, column), |number| Ok(Self::Number(number)))
    }

    fn any(row: Row, column: usize) -> Parsed<Self> {
        if let Ok(Some(number)) = row.value_if_numeral(column) {
            return Ok(Self::Number(number));
        }
        let text = row.text(column);
        let text = without_full_stop(&text);
        if UNKNOWN.iter().any(|word| text.eq_ignore_ascii_case(word)) || text == "？" {
            return Ok(Self::Unknown);
        }
        for (pair, words) in BOOLEANS.iter().enumerate() {
            if let Some(place) = words.iter().position(|word| text.eq_ignore_ascii_case(word)) {
                return Ok(Self::Boolean(pair, place == 1));
            }
        }
        row.value_if_numeral(column).map(|_| Self::Word)
    }

    /// Whether it is on, if it is 0, ±1 or a boolean.
    pub fn bit(self) -> Option<bool> {
        match self {
            Self::Number(number) if number == 0.0 || number.abs() == 1.0 => Some(number == 1.0),
            Self::Boolean(_, on) => Some(on),
            _ => None,
        }
    }
}

/// A word without the full stop that someone typed after it.
pub(super) fn without_full_stop(text: &str) -> &str {
    text.strip_suffix(['.', '。', '．']).filter(|word| word.ends_with(char::is_alphabetic)).unwrap_or(text)
}

/// Whether a word such as `Y` is on, if it is the initial of a boolean. Alone it could stand for anything.
pub(super) fn initial_boolean(word: &str) -> Option<bool> {
    let word = without_full_stop(word);
    let place = |pair: &[&str; 2]| pair.iter().position(|initial| word.eq_ignore_ascii_case(initial));
    INITIALS.iter().find_map(place).map(|place| place == 1)
}

/// Whether `text` is a boolean in full or by its initial, and which.
pub(super) fn boolean(text: &str) -> Option<bool> {
    let place = |pair: &[&str; 2]| pair.iter().position(|word| text.eq_ignore_ascii_case(word));
    BOOLEANS.iter().find_map(place).map(|place| place == 1).or_else(|| initial_boolean(text))
}

impl Row<'_> {
    fn value_if_numeral(&self, column: usize) -> Parsed<Option<f64>> {
        if self.is_word(column) { Ok(None) } else { self.value(column) }
    }
}

//! Guesses what separates the cells of a text.

use crate::numbers::is_numeral;

/// In order of preference, since a comma may also be a decimal mark.
const SEPARATORS: [u8; 4] = *b"\t;|,";
/// What a Chinese keyboard types for a comma.
pub(super) const WIDE_COMMA: char = '，';

/// The first rows that are not empty, with the text between quotes left out.
pub(super) struct SampleRows(Vec<String>);

impl SampleRows {
    pub fn of(text: &str) -> Self {
        const ROWS: usize = 50;
        let (mut rows, mut row, mut quoted) = (Vec::new(), String::new(), false);
        let mut last = '\n';
        for c in text.chars().chain(['\n']) {
            match c {
                '"' => {
                    // An inch mark opens no quotes.
                    quoted = !quoted && !last.is_alphanumeric();
                    row.push(c);
                }
                _ if quoted => {}
                '\n' | '\r' if rows.len() == ROWS => break,
                '\n' | '\r' => {
                    rows.extend(Some(std::mem::take(&mut row)).filter(|row| !row.trim().is_empty()))
                }
                _ => row.push(c),
            }
            last = c;
        }
        Self(rows)
    }

    fn rows_split_by(&self, separator: char) -> usize {
        // A tab at the end of a line is stray space, not a column.
        self.0.iter().filter(|row| row.split(separator).skip(1).any(|cell| !cell.trim().is_empty())).count()
    }

    /// Whether the rows were typed with [`WIDE_COMMA`] between their cells, or with both kinds.
    pub fn has_wide_commas(&self) -> bool {
        let others = SEPARATORS.map(|separator| self.rows_split_by(separator.into()));
        self.rows_split_by(WIDE_COMMA) > others.into_iter().max().unwrap_or(0).max(self.0.len() / 2)
    }

    /// The separator that splits most of the rows, or a space if none splits a good part of them.
    pub fn separator(&self, is_called_csv: bool) -> u8 {
        let rows = &self.0;
        let counts = SEPARATORS.map(|separator| (self.rows_split_by(separator.into()), separator));
        let (split, best) = counts.into_iter().rev().max_by_key(|&(split, _)| split).unwrap_or((0, b','));
        let spaced = rows.iter().filter(|row| row.split_whitespace().nth(1).is_some()).count();
        if split == 0 && (spaced == 0 || (is_called_csv && self.is_one_column_of_phrases())) {
            // One column, or one with only empty ones after it.
            let mut ends = rows.iter().filter_map(|row| row.bytes().last());
            return ends.find(|byte| SEPARATORS.contains(byte)).unwrap_or(best);
        }
        let decimal_commas =
            best == b',' && spaced >= split && rows.iter().all(|row| has_only_decimal_commas(row));
        if spaced > 0 && (decimal_commas || 2 * split < spaced) { b' ' } else { best }
    }

    /// Whether the rows are like `New York` and `Paris`: words alone, and not equally many.
    fn is_one_column_of_phrases(&self) -> bool {
        let lengths = || self.0.iter().map(|row| row.split_whitespace().count());
        lengths().min() != lengths().max()
            && !self.0.iter().flat_map(|row| row.split_whitespace()).any(is_numeral)
    }
}

/// Whether a row is like `a b 1,5`, and not like `a, b, 1` or `Ann Lee,Bo,1`.
fn has_only_decimal_commas(row: &str) -> bool {
    let is_decimal = |word: &str| !word.ends_with(',') && is_numeral(word);
    row.split_whitespace().all(|word| !word.contains(',') || is_decimal(word))
}

//! Finds the notes that people write below a table.

use super::Table;
use crate::lines::MOST_TITLES;
use crate::names::folded;

/// Words that open a note when a colon follows them.
const LABELS: &str = "note notes nb source sources remark remarks comment unit units nota notas fuente fonte \
                      remarque quelle hinweis anmerkung 注 注释 备注 说明 单位 来源 资料来源 数据来源 出典";

impl Table {
    /// Moves the notes at the end from the rows to the footnotes.
    pub(super) fn drop_footnotes(&mut self) {
        let mut start = None;
        for at in (self.len().saturating_sub(MOST_TITLES).max(2)..self.len()).rev() {
            if self.opens_a_note(at) {
                start = Some(at);
            } else if !self.is_text(at) {
                break;
            }
        }
        if let Some(start) = start {
            self.footnotes = self.rows.split_off(start);
            self.find_columns();
        }
    }

    /// Tells the user which lines were taken for notes.
    pub(crate) fn footnote_lines(&self) -> Option<String> {
        Some(match (self.footnotes.first()?.line, self.footnotes.last()?.line) {
            (first, last) if first == last => format!("line {first} is taken for a note, and skipped"),
            (first, last) => format!("lines {first} to {last} are taken for notes, and skipped"),
        })
    }

    /// Whether the row is one text. Where spaces separate cells, a sentence has many.
    fn is_text(&self, at: usize) -> bool {
        let row = self.row(at);
        row.has_only_words() && (row.filled() == 1 || self.separator == Some(b' '))
    }

    /// A row with missing cells has the shape of a note, so a note needs a label, or a gap above a phrase.
    fn opens_a_note(&self, at: usize) -> bool {
        let [before, above, row] = [at - 2, at - 1, at].map(|at| self.row(at));
        let lacks_a_number = (0..above.len()).any(|column| above.is_number(column) && !row.is_number(column));
        let column = (0..row.len()).find(|&column| !row.is_blank(column)).unwrap_or(0);
        let text = folded(&row.text(column));
        let label =
            text.split_once(':').map(|(label, _)| label.trim_end_matches(|c: char| !c.is_alphabetic()));
        let has_label =
            label.is_some_and(|label| LABELS.split(' ').any(|known| label.rsplit(' ').next() == Some(known)));
        let is_unlike_above = lacks_a_number || row.filled() < above.filled();
        if has_label {
            return is_unlike_above || row.filled() == 1 && self.width() > 1;
        }
        let is_set_off = row.line() - above.line() > above.line() - before.line();
        // Scripts without spaces take three bytes for a character.
        let is_phrase =
            row.filled() > 1 || text.contains([' ', ':']) || text.len() > text.chars().count() + 8;
        let recurs = || self.rows().take(at).any(|other| other.text(column) == row.text(column));
        self.is_text(at)
            && is_unlike_above
            && (is_set_off || text.starts_with(['*', '※']))
            && is_phrase
            && !recurs()
    }
}

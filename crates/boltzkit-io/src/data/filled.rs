//! A table of cues, given back with the results of recall in its cells.

use std::borrow::Cow;

use boltzkit::learn::Data;

use super::encode::Source;
use super::thresholds::Bound;
use crate::Table;
use crate::table::csv::{encode, guard};
use crate::table::numbers::is_numeral;

/// The table that cues were read from.
#[derive(Debug, Clone)]
pub(super) struct CueTable {
    pub table: Table,
    pub has_header: bool,
    /// What each of its columns sets.
    pub sources: Vec<Source>,
}

/// The user's own table, in which only the cells that recall filled in or changed are new.
///
/// It has every row and column of the cues, and then any columns of the model that they lack.
#[derive(Debug)]
pub struct FilledTable<'a> {
    original: &'a CueTable,
    cues: &'a Data,
    recalled: &'a Data,
    /// What each column sets, and the text to write for each of its levels.
    columns: Vec<(Source, Vec<String>)>,
}

impl<'a> FilledTable<'a> {
    pub(super) fn new(original: &'a CueTable, cues: &'a Data, recalled: &'a Data) -> Self {
        let mut filled = Self { original, cues, recalled, columns: Vec::new() };
        let sources = original.sources.iter().copied().chain(missing_columns(&original.sources, cues));
        filled.columns =
            sources.enumerate().map(|(at, source)| (source, filled.level_texts(at, source))).collect();
        filled
    }

    /// A level is spelt as the column first spells it, or else as the model does.
    fn level_texts(&self, column: usize, source: Source) -> Vec<String> {
        if let Some(limit) = self.threshold(source) {
            return [false, true].map(|is_above| Bound { is_above, limit }.to_string()).into();
        }
        let usual = source.level_texts(self.cues);
        let (mut own, mut unseen) = (vec![None; usual.len()], usual.len());
        for row in 0..if column < self.original.table.width() { self.cues.len() } else { 0 } {
            if let Some(level) = source.level(self.cues, row).filter(|&level| own[level].is_none()) {
                (own[level], unseen) = (Some(self.original_text(row, column)), unseen - 1);
            }
            if unseen == 0 {
                break;
            }
        }
        own.into_iter().zip(usual).map(|(own, usual)| own.map_or(usual, String::from)).collect()
    }

    fn threshold(&self, source: Source) -> Option<f64> {
        let Source::Unit(unit) = source else { return None };
        self.cues.legend().reading.thresholds.get(&unit).copied()
    }

    /// The numbers of rows and columns, without the header.
    pub fn shape(&self) -> (usize, usize) {
        (self.cues.len(), self.columns.len())
    }

    /// Whether each column is one unit, written as a bit. The recalled rows then say all that the table does.
    pub fn has_only_bits(&self) -> bool {
        let is_bit = |source| matches!(source, Source::Unit(_)) && self.threshold(source).is_none();
        self.columns.iter().all(|&(source, _)| is_bit(source))
    }

    /// The column's heading in the cues. Where they have none, it is the model's name, or else its number.
    pub fn heading(&self, column: usize) -> Cow<'a, str> {
        match self.columns[column].0 {
            _ if self.original.has_header && column < self.original.table.width() => {
                self.original.table.row(0).text(column)
            }
            Source::Skipped => (column + 1).to_string().into(),
            source => source.name(self.cues).into(),
        }
    }

    /// The cell's new text, if recall filled it in or changed it. A run that was cut short leaves rows as they were.
    #[inline]
    pub fn change(&self, row: usize, column: usize) -> Option<&str> {
        let (source, texts) = &self.columns[column];
        let level = (row < self.recalled.len()).then(|| source.level(self.recalled, row))??;
        (source.level(self.cues, row) != Some(level)).then(|| texts[level].as_str())
    }

    /// The cell's text, whether new or not.
    #[inline]
    pub fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        self.change(row, column).map_or_else(|| self.original_text(row, column), Cow::from)
    }

    #[inline]
    fn original_text(&self, row: usize, column: usize) -> Cow<'a, str> {
        self.original.table.row(row + usize::from(self.original.has_header)).text(column)
    }

    /// The table as CSV. It has a header if the cues had one, or if columns were added.
    pub fn csv(&self) -> Vec<u8> {
        let (CueTable { table, has_header, .. }, (rows, width)) = (self.original, self.shape());
        // Semicolons go with decimal commas, which would be ambiguous without them.
        let separator = if table.is_semicolon_separated() { ';' } else { ',' };
        let end = |column: usize| if column + 1 < width { separator } else { '\n' };
        let mut text = String::new();
        for column in (0..width).filter(|_| *has_header || width > table.width()) {
            push_cell(&mut text, &self.heading(column), separator, end(column));
        }
        for row in 0..rows {
            text.extend(std::iter::repeat_n('\n', table.blank_lines_above(row + usize::from(*has_header))));
            (0..width)
                .for_each(|column| push_cell(&mut text, &self.text(row, column), separator, end(column)));
        }
        encode(text)
    }
}

/// The columns of `data` that `present` lacks. A category that is there in part is completed unit by unit.
fn missing_columns(present: &[Source], data: &Data) -> Vec<Source> {
    let mut is_present = vec![false; data.width()];
    present.iter().flat_map(|source| source.units(data)).for_each(|unit| is_present[unit] = true);
    let missing = |column: Source| {
        let units = column.units(data);
        let missing =
            Vec::from_iter(units.iter().filter(|&&unit| !is_present[unit]).map(|&unit| Source::Unit(unit)));
        if missing.len() == units.len() { vec![column] } else { missing }
    };
    Source::columns_of(data).into_iter().flat_map(missing).collect()
}

/// A number stays a number, and any other text is guarded from spreadsheets.
#[inline]
fn push_cell(text: &mut String, cell: &str, separator: char, end: char) {
    match cell.as_bytes() {
        [digit @ b'0'..=b'9'] => text.push(char::from(*digit)),
        _ if !is_numeral(cell) => text.push_str(&guard(cell)),
        _ if cell.contains([separator, ' ', '，']) || cell.contains(char::is_control) => {
            text.extend(["\"", cell, "\""])
        }
        _ => text.push_str(cell),
    }
    text.push(end);
}

//! A table of cues, given back with the results of recall in its cells.

use std::borrow::Cow;

use boltzkit::learn::Data;

use super::column_units::ColumnUnits;
use crate::Table;
use crate::numbers::is_numeral;
use crate::table::csv::{encode, guard};

/// What it takes, beside their units, to write cues again as the user had them.
#[derive(Debug, Clone)]
pub(super) struct CueTable {
    /// The user's columns, and then those of the model that they lack.
    columns: Vec<CueColumn>,
    shows_header: bool,
    separator: char,
    has_decimal_commas: bool,
    /// The rows that have blank lines above them, and how many.
    blank_lines: Vec<(usize, usize)>,
    /// The cells of each line of the title, and of the notes below.
    margins: [Vec<Vec<String>>; 2],
}

#[derive(Debug, Clone)]
struct CueColumn {
    heading: String,
    target: ColumnUnits,
    /// The text of each level, and last that of an unknown cell.
    spellings: Vec<String>,
    /// The cells' texts end to end, and their bounds. They are kept only if the spellings do not give them all.
    cells: Option<(String, Vec<u32>)>,
}

impl CueTable {
    /// `mapping` gives the units of `cues` that each column of `table` set.
    pub fn new(table: &Table, has_header: bool, mapping: &[ColumnUnits], cues: &Data) -> Self {
        let (rows, top) = (|| table.rows().skip(has_header.into()), usize::from(has_header));
        let all = [mapping, &missing_columns(mapping, cues)].concat();
        let usual = Vec::from_iter(all.iter().map(|target| target.level_texts(cues)));
        let mut first_seen = Vec::from_iter(usual.iter().map(|levels| vec![None; levels.len() + 1]));
        let mut varies = Vec::from_iter(mapping.iter().map(|target| holds_numbers(*target, cues)));
        for (at, row) in rows().enumerate() {
            for (column, (target, seen)) in mapping.iter().zip(&mut first_seen).enumerate() {
                let (text, level) = (row.text(column), target.level(cues, at).unwrap_or(seen.len() - 1));
                match &seen[level] {
                    Some(first) => varies[column] |= *first != text,
                    None => seen[level] = Some(text),
                }
            }
        }
        let cells = |column: usize| {
            let (mut text, mut bounds) = (String::new(), vec![0]);
            for row in rows() {
                text.push_str(&row.text(column));
                bounds.push(text.len() as u32);
            }
            (text, bounds)
        };
        let mut columns = Vec::new();
        for (column, ((target, usual), seen)) in all.into_iter().zip(usual).zip(first_seen).enumerate() {
            let heading = match target {
                _ if has_header && column < mapping.len() => table.row(0).text(column).into(),
                ColumnUnits::Skipped => (column + 1).to_string(),
                _ => target.name(cues),
            };
            // A level is spelt as the column first spells it, or else as the model does.
            let pairs = seen.into_iter().zip(usual.into_iter().chain(["?".into()]));
            let mut spellings = Vec::from_iter(pairs.map(|(seen, usual)| seen.map_or(usual, String::from)));
            if target.threshold(cues).is_some() {
                spellings.splice(..2, target.level_texts(cues));
            }
            let cells = (varies.get(column) == Some(&true)).then(|| cells(column));
            columns.push(CueColumn { heading, target, spellings, cells });
        }
        let gaps = (0..cues.len()).map(|row| (row, table.blank_lines_above(top + row)));
        Self {
            // Added columns may be out of their usual order, so they need their names.
            shows_header: has_header || columns.len() > mapping.len(),
            // Semicolons go with decimal commas, which would be ambiguous without them.
            separator: if table.is_semicolon_separated() { ';' } else { ',' },
            has_decimal_commas: table.is_semicolon_separated()
                && rows()
                    .any(|row| (0..mapping.len()).any(|at| !row.is_word(at) && row.text(at).contains(','))),
            blank_lines: gaps.filter(|&(_, count)| count > 0).collect(),
            margins: table.margins(),
            columns,
        }
    }
}

fn holds_numbers(target: ColumnUnits, data: &Data) -> bool {
    target.threshold(data).is_some() || target.scale(data).is_some()
}

/// The user's own table, in which only the cells that recall filled in or changed are new.
///
/// It has every row and column of the cues, and then any columns of the model that they lack.
#[derive(Debug)]
pub struct FilledTable<'a> {
    pub(super) table: &'a CueTable,
    pub(super) cues: &'a Data,
    pub(super) recalled: &'a Data,
}

impl<'a> FilledTable<'a> {
    /// The numbers of rows and columns, without the header.
    pub fn shape(&self) -> (usize, usize) {
        (self.cues.len(), self.table.columns.len())
    }

    /// Whether each column is one unit, written as a bit. The recalled rows then say all that the table does.
    pub fn has_only_bits(&self) -> bool {
        let is_bit = |target| matches!(target, ColumnUnits::Unit(_)) && !holds_numbers(target, self.cues);
        self.table.columns.iter().all(|column| is_bit(column.target))
    }

    /// The column's heading in the cues. Where they have none, it is the model's name, or else its number.
    pub fn heading(&self, column: usize) -> &'a str {
        &self.table.columns[column].heading
    }

    /// The cell's new text, if recall filled it in or changed it.
    pub fn change(&self, row: usize, column: usize) -> Option<Cow<'a, str>> {
        let CueColumn { target, spellings, .. } = &self.table.columns[column];
        let level = self.recalled_level(row, *target)?;
        if let Some((scale, number)) = target.number(self.recalled, row) {
            let has_comma = self.table.has_decimal_commas && scale.words.is_empty();
            let text = || if has_comma { scale.text(number).replace('.', ",") } else { scale.text(number) };
            return (self.cues.value(row, scale.unit) != Some(number)).then(|| text().into());
        }
        (target.level(self.cues, row) != Some(level)).then(|| spellings[level].as_str().into())
    }

    /// The cell's text, whether new or not.
    #[inline]
    pub fn text(&self, row: usize, column: usize) -> Cow<'a, str> {
        let CueColumn { target, spellings, cells, .. } = &self.table.columns[column];
        if cells.is_some() || target.scale(self.cues).is_some() {
            let own =
                cells.as_ref().map(|(text, bounds)| &text[bounds[row] as usize..bounds[row + 1] as usize]);
            return self.change(row, column).unwrap_or(own.unwrap_or("?").into());
        }
        let level = self.recalled_level(row, *target).or_else(|| target.level(self.cues, row));
        spellings[level.unwrap_or(spellings.len() - 1)].as_str().into()
    }

    /// A run that was cut short has no result for the last rows.
    #[inline]
    fn recalled_level(&self, row: usize, target: ColumnUnits) -> Option<usize> {
        if row < self.recalled.len() { target.level(self.recalled, row) } else { None }
    }

    /// The table as CSV, with any title and notes. It has a header if the cues had one, or if columns were added.
    pub fn csv(&self) -> Vec<u8> {
        let (&CueTable { shows_header, separator, .. }, (rows, width)) = (self.table, self.shape());
        let end = |column: usize| if column + 1 < width { separator } else { '\n' };
        let (mut text, mut gaps) = (String::new(), self.table.blank_lines.iter().peekable());
        let [title, notes] = &self.table.margins;
        let push_lines = |text: &mut String, lines: &[Vec<String>]| {
            for cells in lines {
                cells.iter().for_each(|cell| push_cell(text, cell, separator, separator));
                text.truncate(text.len() - usize::from(!cells.is_empty()));
                text.push('\n');
            }
        };
        push_lines(&mut text, title);
        for column in (0..width).filter(|_| shows_header) {
            push_cell(&mut text, self.heading(column), separator, end(column));
        }
        for row in 0..rows {
            text.extend(std::iter::repeat_n('\n', gaps.next_if(|gap| gap.0 == row).map_or(0, |gap| gap.1)));
            (0..width)
                .for_each(|column| push_cell(&mut text, &self.text(row, column), separator, end(column)));
        }
        push_lines(&mut text, notes);
        encode(text)
    }
}

/// The columns of `data` that `present` lacks. A category that is there in part is completed unit by unit.
fn missing_columns(present: &[ColumnUnits], data: &Data) -> Vec<ColumnUnits> {
    let mut is_present = vec![false; data.width()];
    present.iter().flat_map(|target| target.units(data)).for_each(|unit| is_present[unit] = true);
    let missing = |column: ColumnUnits| {
        let units = column.units(data);
        let missing = Vec::from_iter(
            units.iter().filter(|&&unit| !is_present[unit]).map(|&unit| ColumnUnits::Unit(unit)),
        );
        if missing.len() == units.len() { vec![column] } else { missing }
    };
    ColumnUnits::columns_of(data).into_iter().flat_map(missing).collect()
}

/// A number stays a number, and any other text is guarded from spreadsheets.
#[inline]
pub(super) fn push_cell(text: &mut String, cell: &str, separator: char, end: char) {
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

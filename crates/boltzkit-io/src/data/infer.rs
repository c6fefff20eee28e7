//! Infers each column's units from its cells: one for bits, a threshold or a scale, and one-hot for a category.

use std::collections::BTreeMap;

use boltzkit::learn::Data;
use boltzkit::limits::LEVELS;
use boltzkit::{Category, Legend, Values};

use super::cells::{BOOLEANS, CellValue, initial_boolean, without_full_stop};
use super::column_units::ColumnUnits;
use super::encode::level_key;
use super::sheet::{DataColumn, DataSheet};
use super::thresholds::Inequality;
use crate::Row;
use crate::error::{Fault, Parsed, quoted};
use crate::names::names_from;

/// From this many rows on, a column in which no word comes twice is taken to label them, whatever its words.
const FEWEST_LABELLED: usize = 50;

/// What one column holds.
#[derive(Default)]
struct ColumnSummary<'a> {
    /// The first row with a number, and the first with a word.
    number: Option<Row<'a>>,
    word: Option<Row<'a>>,
    /// The first row with a bound such as `>40`, and the first with an initial such as `Y`.
    bound: Option<(Row<'a>, Inequality)>,
    initial: Option<Row<'a>>,
    booleans: Option<usize>,
    has_zero: bool,
    has_minus: bool,
    /// Whether any number is other than 0 and ±1.
    has_quantity: bool,
    /// Whether any number or boolean is other than 1, true or yes.
    has_other_than_on: bool,
    blank: Option<Row<'a>>,
    unknowns: usize,
}

impl<'a> ColumnSummary<'a> {
    fn add_word(&mut self, row: Row<'a>, text: &str) {
        if let Some(bound) = Inequality::parse(text) {
            self.bound.get_or_insert((row, bound));
        } else if let Some(on) = initial_boolean(text) {
            self.initial.get_or_insert(row);
            self.has_other_than_on |= !on;
        } else {
            self.word = Some(row);
        }
    }

    /// Bounds are numbers where a threshold is meant for them, and initials are booleans beside whole ones.
    /// Anywhere else, both are words.
    fn classify_special_words(&mut self, column: &DataColumn, has_own_threshold: bool) {
        if let Some((row, bound)) = self.bound {
            let is_meant = |threshold| has_own_threshold || self.number.is_some() || threshold == bound.limit;
            match self.word.is_none() && column.threshold.is_some_and(is_meant) {
                true => self.number = self.number.or(Some(row)),
                false => self.word = self.word.or(Some(row)),
            }
        }
        self.word = self.word.or(self.initial.filter(|_| self.booleans.is_none()));
    }
}

pub(super) fn infer_units(sheet: &DataSheet, notes: &mut Vec<String>) -> Parsed<(Data, Vec<ColumnUnits>)> {
    let mut summaries: Vec<ColumnSummary> = sheet.columns.iter().map(|_| ColumnSummary::default()).collect();
    refuse_a_footnote(sheet)?;
    for row in sheet.rows() {
        for (summary, column) in summaries.iter_mut().zip(&sheet.columns) {
            match column.cell(row)? {
                CellValue::Unknown => {
                    summary.unknowns += 1;
                    summary.blank = summary.blank.or(row.is_blank(column.place).then_some(row));
                }
                CellValue::Number(number) => {
                    summary.number.get_or_insert(row);
                    summary.has_zero |= number == 0.0;
                    summary.has_quantity |= number != 0.0 && number.abs() != 1.0;
                    summary.has_minus |= number == -1.0;
                    summary.has_other_than_on |= number != 1.0;
                }
                CellValue::Boolean(pair, on) => {
                    summary.booleans = summary.booleans.or(Some(pair));
                    summary.has_other_than_on |= !on;
                }
                CellValue::Word if summary.word.is_none() => summary.add_word(row, &row.text(column.place)),
                CellValue::Word => {}
            }
        }
    }
    let (mut names, mut categories, mut mapping) = (Vec::new(), Vec::new(), Vec::new());
    let (mut has_zero, mut has_minus, mut scales) = (false, false, Vec::new());
    for (summary, column) in summaries.iter_mut().zip(&sheet.columns) {
        summary.classify_special_words(column, sheet.named_in_thresholds.contains(&column.name));
        let (name, first) = (&column.name, names.len());
        if let (Some(_), Some(row), false) =
            (summary.number, summary.word, column.is_categorical || column.order.is_some())
        {
            let text = row.text(column.place);
            let remedy = Inequality::parse(&text)
                .map_or("correct that, write ? if it is unknown".into(), |bound| {
                    format!("say --threshold {name}={}", bound.limit)
                });
            return Err(row.fault(format!(
                "column {} holds numbers and also {}; {remedy}, or say --categorical {name}",
                quoted(name),
                quoted(&text)
            )));
        }
        if summary.number.or(summary.word).is_none() && summary.booleans.is_none() {
            return Err(Fault::new(format!(
                "column {} has no values; leave it out with --ignore {name}",
                quoted(name)
            )));
        }
        let has_numbers = summary.word.is_none() && summary.booleans.is_none() && !column.is_categorical;
        let is_quantity = summary.has_quantity || (summary.has_zero && summary.has_minus);
        if column.order.is_some() || (has_numbers && is_quantity && column.threshold.is_none()) {
            scales.push(match has_numbers && column.order.as_ref().is_none_or(Vec::is_empty) {
                true => sheet.scale_of_numbers(column, first, notes)?,
                false => sheet.scale_of_words(column, first, levels(sheet, column, 0)?)?,
            });
            names.push(name.clone());
            mapping.push(ColumnUnits::Unit(first));
            continue;
        }
        let levels = if column.is_categorical || summary.word.is_some() {
            let levels = levels(sheet, column, sheet.rows().len() - summary.unknowns)?;
            names.extend(
                levels[usize::from(levels.len() == 2)..].iter().map(|level| format!("{name}={level}")),
            );
            levels
        } else {
            names.push(name.clone());
            summary
                .booleans
                .filter(|_| summary.number.is_none())
                .map_or(Vec::new(), |pair| BOOLEANS[pair].map(String::from).into())
        };
        if !column.is_categorical {
            refuse_doubtful_marks(sheet, column, summary, &levels)?;
        }
        if levels.is_empty() {
            (has_zero, has_minus) =
                (has_zero || summary.has_zero || column.threshold.is_some(), has_minus || summary.has_minus);
            mapping.push(ColumnUnits::Unit(first));
        } else {
            mapping.push(ColumnUnits::Category(categories.len()));
            categories.push(Category { column: name.clone(), levels, units: (first..names.len()).collect() });
        }
    }
    let values = if has_minus && !has_zero && scales.is_empty() { Values::Spin } else { Values::Binary };
    let legend = Legend { categories, scales, ..Legend::default() };
    Ok((Data::new(names_from(names)?)?.with_values(values).with_legend(legend)?, mapping))
}

/// A remark below the table has one cell, whose words are found nowhere above it.
fn refuse_a_footnote(sheet: &DataSheet) -> Parsed<()> {
    let Some(last) = sheet.rows().last().filter(|last| last.filled() == 1 && sheet.columns.len() > 1) else {
        return Ok(());
    };
    let text = level_key(&last.text(0));
    let is_unique = || sheet.rows().filter(|row| level_key(&row.text(0)) == text).count() == 1;
    if CellValue::at(last, 0)? == CellValue::Word && is_unique() {
        return Err(
            last.fault("this row could be a remark or data; delete it, or write ? in its other cells")
        );
    }
    Ok(())
}

/// Beside ticks, an empty cell may mean off. Beside other words, a dash may mean unknown.
fn refuse_doubtful_marks(
    sheet: &DataSheet,
    column: &DataColumn,
    summary: &ColumnSummary,
    levels: &[String],
) -> Parsed<()> {
    let (name, shown) = (&column.name, quoted(&column.name));
    let is_ticked = if summary.word.is_some() { levels.len() == 1 } else { !summary.has_other_than_on };
    if let Some(row) = summary.blank.filter(|_| is_ticked && sheet.rows().len() > summary.unknowns + 1) {
        return Err(row.fault(format!(
            "column {shown} has only ticks and empty cells, which could be off or unknown; write 0 or no where they are off, and ? where they are unknown"
        )));
    }
    let is_dash = |text: &str| matches!(text, "-" | "–" | "—");
    if levels.len() > 2
        && levels.iter().any(|level| is_dash(level))
        && !levels.iter().any(|level| level == "+")
        && let Some(row) = sheet.rows().find(|row| is_dash(&row.text(column.place)))
    {
        return Err(row.fault(format!(
            "the dash in column {shown} could be a word or a gap; write ? for a gap, or say --categorical {name}"
        )));
    }
    Ok(())
}

/// A column's words in order, each as it is first spelt. It has `known` cells that are not unknown.
fn levels(sheet: &DataSheet, column: &DataColumn, known: usize) -> Parsed<Vec<String>> {
    let (mut levels, name, shown) = (BTreeMap::new(), &column.name, quoted(&column.name));
    for row in sheet.rows() {
        if column.cell(row)? != CellValue::Unknown {
            let text = row.text(column.place);
            let spelling = levels.entry(level_key(&text)).or_insert_with(|| text.clone());
            if without_full_stop(spelling) == text {
                *spelling = text;
            }
        }
        if levels.len() > LEVELS {
            let problem = format!("has over {LEVELS} different words; leave it out with --ignore {name}");
            return Err(Fault::new(format!("column {shown} {problem}")));
        }
    }
    let levels: Vec<String> = levels.into_values().map(String::from).collect();
    let is_digit = |c: char| c.is_ascii_digit();
    if column.is_categorical {
        Ok(levels)
    } else if column.threshold.is_some()
        && levels.len() > 2
        && levels.iter().all(|level| level.starts_with(is_digit))
    {
        Err(Fault::new(format!(
            "--threshold cannot act on {} in column {shown}; write plain numbers, or say --categorical {name}",
            quoted(&levels[0])
        )))
    } else if levels.len() == known && are_row_labels(sheet, column, &levels) {
        Err(Fault::new(format!(
            "column {shown} has a different word in each row; leave it out with --ignore {name}, or say \
             --categorical {name}"
        )))
    } else {
        Ok(levels)
    }
}

/// Whether words that each come once only tell the rows apart. In a short table they may be classes, such
/// as `cat` and `dog`, so there they must look like ids, or be headed as ids.
fn are_row_labels(sheet: &DataSheet, column: &DataColumn, words: &[String]) -> bool {
    // Short words such as `1st` and `18-25` are classes.
    let is_id = |word: &String| {
        word.starts_with(|c: char| c.is_alphabetic() || (c.is_numeric() && word.len() >= 8))
            && word.contains(|c: char| c.is_ascii_digit() || c == '@')
    };
    let is_headed = words.len() > 3 && column.is_headed_as_ids();
    // A table of counts lists each class once.
    let are_ids = words.len() > 1 && sheet.weights.is_none() && (is_headed || words.iter().all(is_id));
    are_ids || words.len() >= FEWEST_LABELLED
}

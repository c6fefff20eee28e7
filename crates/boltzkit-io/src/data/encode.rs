//! Turns a table's cells into units.

use std::collections::HashMap;

use boltzkit::Category;
use boltzkit::learn::Data;

use super::cells::{CellValue, boolean, initial_boolean, without_full_stop};
use super::column_units::ColumnUnits;
use super::scales::number_of;
use super::sheet::{DataColumn, DataSheet};
use super::thresholds::Inequality;
use crate::Row;
use crate::error::{Fault, Parsed, quoted};
use crate::names::folded;
use crate::numbers::is_numeral;

/// What the spellings of one level share: `Red` and `red.` are `red`, and `2.0` is `2`.
pub(super) fn level_key(text: &str) -> String {
    let whole =
        text.split_once(['.', ',']).filter(|(whole, rest)| whole.parse::<i64>().is_ok() && *rest == "0");
    folded(whole.map_or(without_full_stop(text), |(whole, _)| whole))
}

/// Finds the level of a category that a cell names.
struct LevelIndex {
    by_key: HashMap<String, usize>,
    /// A model may have levels that share a key, and only their own spellings tell those apart.
    by_spelling: HashMap<String, usize>,
    /// Whether the two levels are off and on in that order, so that any boolean will do.
    are_booleans: bool,
    /// Whether 0 and 1 may stand for the two levels.
    takes_bits: bool,
}

impl LevelIndex {
    fn new(category: &Category, has_header: bool) -> Self {
        let levels = &category.levels;
        let is_one_unit = !category.is_one_hot();
        let are_booleans =
            is_one_unit && levels.iter().map(|level| boolean(level)).eq([Some(false), Some(true)]);
        // With no header, the column may be that of the unit.
        let takes_bits =
            are_booleans || (is_one_unit && !has_header && !levels.iter().any(|level| is_numeral(level)));
        Self {
            by_key: levels.iter().map(|level| level_key(level)).zip(0..).collect(),
            by_spelling: levels.iter().cloned().zip(0..).collect(),
            are_booleans,
            takes_bits,
        }
    }

    fn find(&self, cell: CellValue, text: &str) -> Option<usize> {
        let on = match cell {
            CellValue::Number(_) if self.takes_bits => cell.bit(),
            CellValue::Boolean(_, on) if self.are_booleans => Some(on),
            CellValue::Word if self.are_booleans => initial_boolean(text),
            _ => None,
        };
        on.map(usize::from)
            .or_else(|| self.by_spelling.get(text).or_else(|| self.by_key.get(&level_key(text))).copied())
    }
}

pub(super) fn fill(data: &mut Data, sheet: &DataSheet, mapping: &[ColumnUnits]) -> Parsed<()> {
    let categories = data.legend().categories.clone();
    let indices =
        Vec::from_iter(categories.iter().map(|category| LevelIndex::new(category, sheet.has_header)));
    let (mut cells, mut offs) = (vec![None; data.width()], vec![None; mapping.len()]);
    let scales = Vec::from_iter(mapping.iter().map(|target| target.scale(data).cloned()));
    let mut numbers = Vec::new();
    for row in sheet.rows() {
        cells.fill(None);
        for (((column, &target), off), scale) in sheet.columns.iter().zip(mapping).zip(&mut offs).zip(&scales)
        {
            match (target, CellValue::at(row, column.place)?) {
                (_, cell) if let Some(scale) = scale => {
                    numbers.push((scale.unit, number_of(row, column, cell, scale)?))
                }
                (ColumnUnits::Skipped, _) | (ColumnUnits::Unit(_), CellValue::Unknown) => {}
                (ColumnUnits::Unit(unit), cell) => cells[unit] = Some(bit(row, column, cell, off)?),
                (ColumnUnits::Category(at), cell) => {
                    let text = row.text(column.place);
                    // `NA` is a word where the category has that level.
                    match indices[at].find(cell, &text) {
                        Some(level) => {
                            categories[at].encode(level).for_each(|(unit, on)| cells[unit] = Some(on))
                        }
                        None if cell == CellValue::Unknown => {}
                        None => {
                            let (text, name) = (quoted(&text), quoted(&column.name));
                            let remedy = "correct it, or write ? for unknown";
                            return Err(
                                row.fault(format!("{text} is not a known word of column {name}; {remedy}"))
                            );
                        }
                    }
                }
            }
        }
        let weight = sheet.weights.as_ref().map_or(Ok(Some(1.0)), |column| row.value(column.place))?;
        let weight = weight.ok_or_else(|| row.fault("this row has no weight; give it one"))?;
        let pushed = if numbers.is_empty() {
            data.push(&cells, weight)
        } else {
            let mut values = Vec::from_iter(cells.iter().map(|cell| cell.map_or(f64::NAN, f64::from)));
            numbers.drain(..).for_each(|(unit, number)| values[unit] = number);
            data.push_values(&values, weight)
        };
        pushed.map_err(|error| row.fault(error))?;
    }
    Ok(())
}

/// `off` is the number that has stood for off in this column so far.
#[inline]
fn bit(row: Row, column: &DataColumn, cell: CellValue, off: &mut Option<f64>) -> Parsed<bool> {
    match (cell, column.threshold) {
        (CellValue::Number(number), Some(threshold)) => Ok(number > threshold),
        (CellValue::Number(number), _)
            if cell.bit() == Some(false) && *off.get_or_insert(number) != number =>
        {
            Err(not_binary(row, column, "makes three values with 0, −1 and 1"))
        }
        (CellValue::Word, _) => word_bit(row, column),
        _ => cell.bit().ok_or_else(|| not_binary(row, column, NOT_A_BIT)),
    }
}

const NOT_A_BIT: &str = "is not 0/1, ±1, true/false or yes/no";

fn word_bit(row: Row, column: &DataColumn) -> Parsed<bool> {
    let text = row.text(column.place);
    let Some(threshold) = column.threshold else {
        return initial_boolean(&text).ok_or_else(|| not_binary(row, column, NOT_A_BIT));
    };
    let bound = Inequality::parse(&text).ok_or_else(|| not_binary(row, column, "is not a number"))?;
    bound
        .exceeds(threshold)
        .ok_or_else(|| not_binary(row, column, &format!("could be above {threshold} or not")))
}

#[cold]
fn not_binary(row: Row, column: &DataColumn, problem: &str) -> Fault {
    let (text, name) = (quoted(&row.text(column.place)), &column.name);
    let remedy = match row.is_word(column.place) {
        true => "correct it, or write ? if it is unknown".to_string(),
        false => format!(
            "say above which number it is on with --threshold {name}=NUMBER (or --threshold NUMBER for all \
             columns), or name the column in --categorical, --weights or --ignore"
        ),
    };
    row.fault(format!("{text} in column {} {problem}; {remedy}", quoted(name)))
}

//! Turns a table's cells into units.

use std::collections::HashMap;

use boltzkit::learn::Data;

use super::cells::Cell;
use super::sheet::{Column, Sheet};
use crate::Row;
use crate::error::{Fault, Parsed, quoted};
use crate::names::folded;

/// What a column of a table sets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Source {
    Unit(usize),
    /// The units of the category at this place in the legend.
    Category(usize),
    Skipped,
}

impl Source {
    /// The columns that `data` is decoded to.
    pub fn columns_of(data: &Data) -> Vec<Self> {
        let mut columns: Vec<Self> = (0..data.width()).map(Self::Unit).collect();
        for (at, category) in data.legend().categories.iter().enumerate() {
            category.units.iter().for_each(|&unit| columns[unit] = Self::Skipped);
            columns[category.units[0]] = Self::Category(at);
        }
        columns.retain(|&column| column != Self::Skipped);
        columns
    }

    pub fn units(self, data: &Data) -> Vec<usize> {
        match self {
            Self::Unit(unit) => vec![unit],
            Self::Category(at) => data.legend().categories[at].units.clone(),
            Self::Skipped => Vec::new(),
        }
    }

    pub fn name(self, data: &Data) -> String {
        match self {
            Self::Unit(unit) => data.names().get(unit).into(),
            Self::Category(at) => data.legend().categories[at].column.clone(),
            Self::Skipped => String::new(),
        }
    }
}

/// What the spellings of one level share: `Red` is `red`, and `2.0` is `2`.
pub(super) fn level_key(text: &str) -> String {
    let whole =
        text.split_once(['.', ',']).filter(|(whole, rest)| whole.parse::<i64>().is_ok() && *rest == "0");
    folded(whole.map_or(text, |(whole, _)| whole))
}

pub(super) fn fill(data: &mut Data, sheet: &Sheet, sources: &[Source]) -> Parsed<()> {
    let categories = data.legend().categories.clone();
    let index = |levels: &[String]| levels.iter().map(|level| level_key(level)).zip(0..).collect();
    let levels: Vec<HashMap<String, usize>> =
        categories.iter().map(|category| index(&category.levels)).collect();
    let (mut cells, mut offs) = (vec![None; data.width()], vec![None; sources.len()]);
    for row in sheet.rows() {
        cells.fill(None);
        for ((column, &source), off) in sheet.columns.iter().zip(sources).zip(&mut offs) {
            match (source, Cell::at(row, column.place)?) {
                (Source::Skipped, _) | (_, Cell::Unknown) => {}
                (Source::Unit(unit), cell) => cells[unit] = Some(bit(row, column, cell, off)?),
                (Source::Category(at), cell) => {
                    let (category, text) = (&categories[at], row.text(column.place));
                    // A unit that is named after its column was read from truths, for which any will do.
                    let is_truth = data.names().get(category.units[0]) == category.column;
                    let level = cell.bit().filter(|_| is_truth).map(usize::from);
                    let level = level.or_else(|| levels[at].get(&level_key(&text)).copied()).ok_or_else(|| {
                        let (text, name) = (quoted(&text), quoted(&column.name));
                        row.fault(format!("{text} is not a known word of column {name}; correct it, or write ? for unknown"))
                    })?;
                    category.encode(level).for_each(|(unit, on)| cells[unit] = Some(on));
                }
            }
        }
        let weight = sheet.weights.as_ref().map_or(Ok(Some(1.0)), |column| row.value(column.place))?;
        let weight = weight.ok_or_else(|| row.fault("this row has no weight; give it one"))?;
        data.push(&cells, weight).map_err(|error| row.fault(error))?;
    }
    Ok(())
}

/// `off` is the number that has stood for off in this column so far.
#[inline]
fn bit(row: Row, column: &Column, cell: Cell, off: &mut Option<f64>) -> Parsed<bool> {
    match (cell, column.threshold) {
        (Cell::Number(number), Some(threshold)) => Ok(number > threshold),
        (Cell::Number(number), _) if cell.bit() == Some(false) && *off.get_or_insert(number) != number => {
            Err(not_binary(row, column, "makes three values with 0, −1 and 1"))
        }
        _ => cell.bit().ok_or_else(|| not_binary(row, column, "is not 0/1, ±1, true/false or yes/no")),
    }
}

#[cold]
fn not_binary(row: Row, column: &Column, problem: &str) -> Fault {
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

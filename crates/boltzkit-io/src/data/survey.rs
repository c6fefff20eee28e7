//! Finds how to encode each column of a table.

use std::collections::BTreeMap;

use boltzkit::learn::Data;
use boltzkit::limits::LEVELS;
use boltzkit::{Category, Legend, Values};

use super::cells::{Cell, TRUTHS};
use super::encode::{Source, level_key};
use super::sheet::{Column, Sheet};
use crate::Row;
use crate::error::{Fault, Parsed, quoted};
use crate::names::names_from;

/// From this many rows on, a column in which no word comes twice is taken to label them.
const FEWEST_LABELLED: usize = 50;

/// What one column holds.
#[derive(Default)]
struct Tally<'a> {
    /// The first row with a number, and the first with a word.
    number: Option<Row<'a>>,
    word: Option<Row<'a>>,
    truths: Option<usize>,
    has_zero: bool,
    has_minus: bool,
    /// Whether any number or truth is other than 1, true or yes.
    has_other_than_on: bool,
    blank: Option<Row<'a>>,
    unknowns: usize,
}

pub(super) fn survey(sheet: &Sheet) -> Parsed<(Data, Vec<Source>)> {
    let mut tallies: Vec<Tally> = sheet.columns.iter().map(|_| Tally::default()).collect();
    refuse_a_footnote(sheet)?;
    for row in sheet.rows() {
        for (tally, column) in tallies.iter_mut().zip(&sheet.columns) {
            match Cell::at(row, column.place)? {
                Cell::Unknown => {
                    tally.unknowns += 1;
                    tally.blank = tally.blank.or(row.is_blank(column.place).then_some(row));
                }
                Cell::Number(number) => {
                    tally.number.get_or_insert(row);
                    tally.has_zero |= number == 0.0;
                    tally.has_minus |= number == -1.0;
                    tally.has_other_than_on |= number != 1.0;
                }
                Cell::Truth(pair, on) => {
                    tally.truths = tally.truths.or(Some(pair));
                    tally.has_other_than_on |= !on;
                }
                Cell::Word => tally.word = tally.word.or(Some(row)),
            }
        }
    }
    let (mut names, mut categories, mut sources) = (Vec::new(), Vec::new(), Vec::new());
    let (mut has_zero, mut has_minus) = (false, false);
    for (tally, column) in tallies.iter().zip(&sheet.columns) {
        let (name, first) = (&column.name, names.len());
        if let (Some(_), Some(row), false) = (tally.number, tally.word, column.is_categorical) {
            return Err(row.fault(format!(
                "column {} holds numbers and also {}; correct that, write ? if it is unknown, or say --categorical {name}",
                quoted(name),
                quoted(&row.text(column.place))
            )));
        }
        if tally.number.or(tally.word).is_none() && tally.truths.is_none() {
            return Err(Fault::new(format!(
                "column {} has no values; leave it out with --ignore {name}",
                quoted(name)
            )));
        }
        let levels = if column.is_categorical || tally.word.is_some() {
            let levels = levels(sheet, column)?;
            names.extend(
                levels[usize::from(levels.len() == 2)..].iter().map(|level| format!("{name}={level}")),
            );
            levels
        } else {
            names.push(name.clone());
            tally
                .truths
                .filter(|_| tally.number.is_none())
                .map_or(Vec::new(), |pair| TRUTHS[pair].map(String::from).into())
        };
        if !column.is_categorical {
            refuse_doubtful_marks(sheet, column, tally, &levels)?;
        }
        if levels.is_empty() {
            (has_zero, has_minus) =
                (has_zero || tally.has_zero || column.threshold.is_some(), has_minus || tally.has_minus);
            sources.push(Source::Unit(first));
        } else {
            sources.push(Source::Category(categories.len()));
            categories.push(Category { column: name.clone(), levels, units: (first..names.len()).collect() });
        }
    }
    let values = if has_minus && !has_zero { Values::Spin } else { Values::Binary };
    let legend = Legend { categories, ..Legend::default() };
    Ok((Data::new(names_from(names)?)?.with_values(values).with_legend(legend)?, sources))
}

/// A remark below the table has one cell, whose words are found nowhere above it.
fn refuse_a_footnote(sheet: &Sheet) -> Parsed<()> {
    let Some(last) = sheet.rows().last().filter(|last| last.filled() == 1 && sheet.columns.len() > 1) else {
        return Ok(());
    };
    let text = level_key(&last.text(0));
    let is_unique = || sheet.rows().filter(|row| level_key(&row.text(0)) == text).count() == 1;
    if Cell::at(last, 0)? == Cell::Word && is_unique() {
        return Err(
            last.fault("this row could be a remark or data; delete it, or write ? in its other cells")
        );
    }
    Ok(())
}

/// Beside ticks, an empty cell may mean off. Beside other words, a dash may mean unknown.
fn refuse_doubtful_marks(sheet: &Sheet, column: &Column, tally: &Tally, levels: &[String]) -> Parsed<()> {
    let (name, shown) = (&column.name, quoted(&column.name));
    let is_ticked = if tally.word.is_some() { levels.len() == 1 } else { !tally.has_other_than_on };
    if let Some(row) = tally.blank.filter(|_| is_ticked && sheet.rows().len() > tally.unknowns + 1) {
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

/// A column's words in order, each as it is first spelt.
fn levels(sheet: &Sheet, column: &Column) -> Parsed<Vec<String>> {
    let (mut levels, name) = (BTreeMap::new(), &column.name);
    for row in sheet.rows() {
        if Cell::at(row, column.place)? != Cell::Unknown {
            let text = row.text(column.place);
            levels.entry(level_key(&text)).or_insert(text);
        }
        if levels.len() > LEVELS {
            break;
        }
    }
    let are_labels =
        levels.len() == sheet.rows().len() && levels.len() >= FEWEST_LABELLED && !column.is_categorical;
    if levels.len() > LEVELS || are_labels {
        let count = if are_labels {
            "a different word in each row".into()
        } else {
            format!("over {LEVELS} different words")
        };
        return Err(Fault::new(format!(
            "column {} has {count}; leave it out with --ignore {name}",
            quoted(name)
        )));
    }
    Ok(levels.into_values().map(String::from).collect())
}

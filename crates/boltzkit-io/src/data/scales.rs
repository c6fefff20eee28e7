//! Columns of numbers, and of words with an order, each of which becomes one ordered unit.

use std::collections::HashMap;

use boltzkit::Scale;
use boltzkit::limits::{COEFFICIENT, ORDERED_LEVELS};

use super::cells::CellValue;
use super::encode::level_key;
use super::sheet::{DataColumn, DataSheet};
use crate::Row;
use crate::error::{Fault, Parsed, quoted};

/// Common answers, lowest first. A column's words may be any of one list.
const KNOWN_ORDERS: [&str; 9] = [
    "none<very low<low<mild<medium<moderate<high<severe<very high<extreme",
    "never<rarely<seldom<occasionally<sometimes<often<frequently<usually<very often<always",
    "strongly disagree<disagree<somewhat disagree<slightly disagree<neutral<neither agree nor disagree<\
     slightly agree<somewhat agree<agree<strongly agree",
    "extremely dissatisfied<very dissatisfied<very unsatisfied<dissatisfied<unsatisfied<somewhat dissatisfied<neutral<\
     neither satisfied nor dissatisfied<somewhat satisfied<satisfied<very satisfied<extremely satisfied",
    "extremely unlikely<very unlikely<unlikely<somewhat unlikely<neutral<neither likely nor unlikely<\
     somewhat likely<likely<very likely<extremely likely",
    "not at all important<not important<slightly important<somewhat important<moderately important<important<\
     very important<extremely important",
    "very poor<very bad<poor<bad<fair<average<good<very good<excellent",
    "tiny<very small<small<medium<large<very large<huge",
    "xxs<xs<s<m<l<xl<xxl",
];
/// From this many rows on, a first column that counts them is no measurement, and one odd cell among bits stands out.
const FEWEST_TELLING: usize = 20;

impl DataSheet<'_> {
    /// Marks the columns that `--ordered` names, each with the words that it lists.
    pub fn set_orders(&mut self, texts: &[String]) -> Parsed<()> {
        for text in texts {
            let listed = text.split_once('=').filter(|_| self.position(text).is_none());
            let (name, words) = listed.unwrap_or((text, ""));
            let at = self.find("ordered", name)?;
            let column = &mut self.columns[at];
            if column.is_categorical {
                let name = quoted(&column.name);
                return Err(Fault::new(format!(
                    "column {name} is both --ordered and --categorical; leave one out"
                )));
            }
            let words = words.split('<').map(str::trim).filter(|word| !word.is_empty());
            column.order = Some(words.map(String::from).collect());
        }
        Ok(())
    }

    /// A row of no weight, or of one that is refused later, counts for nothing here.
    fn weight(&self, row: Row) -> f64 {
        let given = |column: &DataColumn| row.value(column.place).ok().flatten().unwrap_or(0.0);
        self.weights.as_ref().map_or(1.0, given).clamp(0.0, COEFFICIENT)
    }

    /// The scale of a column of numbers. `notes` gains what may be a slip.
    pub fn scale_of_numbers(
        &self,
        column: &DataColumn,
        unit: usize,
        notes: &mut Vec<String>,
    ) -> Parsed<Scale> {
        let weighed = |(row, number)| Ok((checked(row, column, number)?, self.weight(row)));
        let numbers = self.numbers(column.place).map(weighed).collect::<Parsed<Vec<_>>>()?;
        let (name, shown) = (&column.name, quoted(&column.name));
        if column.order.is_none() && self.labels_rows(column, &numbers) {
            return Err(Fault::new(format!(
                "column {shown} numbers the rows; leave it out with --ignore {name}, or say --ordered {name}"
            )));
        }
        let mut odd = self.numbers(column.place).filter(|&(_, number)| number != 0.0 && number != 1.0);
        if column.order.is_none()
            && numbers.len() >= FEWEST_TELLING
            && let (Some((_, number)), None) = (odd.next(), odd.next())
        {
            notes.push(format!("column {shown} holds bits but for one {number}, and was read as numbers"));
        }
        Ok(Scale::of_numbers(unit, numbers, column.order.is_some())?)
    }

    fn labels_rows(&self, column: &DataColumn, numbers: &[(f64, f64)]) -> bool {
        let mut sorted: Vec<f64> = numbers.iter().map(|entry| entry.0).collect();
        let counts = [0.0, 1.0]
            .map(|first| (0..).zip(&sorted).all(|(at, &number): (u32, _)| number == first + f64::from(at)));
        let is_first =
            column.place == 0 && !self.is_frame && counts.contains(&true) && sorted.len() >= FEWEST_TELLING;
        sorted.sort_unstable_by(f64::total_cmp);
        let are_distinct =
            sorted.windows(2).all(|pair| pair[0] < pair[1]) && sorted.iter().all(|id| id.fract() == 0.0);
        self.weights.is_none()
            && are_distinct
            && (is_first || (sorted.len() > 3 && column.is_headed_as_ids()))
    }

    /// The scale of a column of `words`, in the order that was listed or that the words themselves show.
    pub fn scale_of_words(&self, column: &DataColumn, unit: usize, mut words: Vec<String>) -> Parsed<Scale> {
        let (name, shown) = (&column.name, quoted(&column.name));
        match column.order.as_ref().filter(|listed| !listed.is_empty()) {
            Some(listed) => {
                let spelt = |word: &String| {
                    words.iter().find(|own| level_key(own) == level_key(word)).unwrap_or(word).clone()
                };
                words = listed.iter().map(spelt).collect();
            }
            None => sort_by_meaning(&mut words).ok_or_else(|| {
                let some = words[..words.len().min(3)].join("<");
                Fault::new(format!(
                    "the words of column {shown} do not show their order; list them all, lowest first, as in \
                     --ordered '{name}={some}'"
                ))
            })?,
        }
        let places: HashMap<String, usize> = words.iter().map(|word| level_key(word)).zip(0..).collect();
        if places.len() < words.len() || words.len() > ORDERED_LEVELS {
            return Err(Fault::new(format!(
                "--ordered must list each word of {shown} once, and at most {ORDERED_LEVELS}"
            )));
        }
        let mut weights = vec![0.0; words.len()];
        for row in self.rows() {
            let text = row.text(column.place);
            match places.get(&level_key(&text)) {
                Some(&place) => weights[place] += self.weight(row),
                None if column.cell(row)? == CellValue::Unknown => {}
                None => {
                    return Err(
                        row.fault(format!("{} is not in the order of {shown}; list it", quoted(&text)))
                    );
                }
            }
        }
        Ok(Scale { words, ..Scale::of_numbers(unit, (1..).map(f64::from).zip(weights), true)? })
    }
}

/// Sorts words that begin with numbers, such as `18-25`, or that are common answers.
fn sort_by_meaning(words: &mut [String]) -> Option<()> {
    let number = |word: &String| {
        let digits = word.trim_start_matches(['<', '>', '=', '≤', '≥', ' ']);
        let length = digits.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(digits.len());
        let side = i8::from(word.starts_with('>')) - i8::from(word.starts_with(['<', '≤']));
        Some((digits[..length].trim_end_matches('.').parse::<f64>().ok()?, side))
    };
    let place = |order: &str, word: &String| {
        order.split('<').position(|own| own == level_key(word).replace(['_', '-'], " "))
    };
    let by_list = |order: &&str| words.iter().map(|word| Some((place(order, word)? as f64, 0))).collect();
    let keys: Vec<(f64, i8)> =
        words.iter().map(number).collect::<Option<_>>().or_else(|| KNOWN_ORDERS.iter().find_map(by_list))?;
    let mut keyed: Vec<_> = keys.into_iter().zip(words.iter().cloned()).collect();
    keyed.sort_by(|a, b| a.0.0.total_cmp(&b.0.0).then(a.0.1.cmp(&b.0.1)));
    let are_distinct = keyed.windows(2).all(|pair| pair[0].0 != pair[1].0);
    words.iter_mut().zip(keyed).for_each(|(word, sorted)| *word = sorted.1);
    are_distinct.then_some(())
}

fn checked(row: Row, column: &DataColumn, number: f64) -> Parsed<f64> {
    if number.abs() <= COEFFICIENT {
        return Ok(number);
    }
    let (text, name) = (quoted(&row.text(column.place)), quoted(&column.name));
    Err(row.fault(format!(
        "{text} in column {name} is past {COEFFICIENT:e}; correct it, or write ? if it is unknown"
    )))
}

/// The number that a cell gives its scale, or NaN if it is unknown.
pub(super) fn number_of(row: Row, column: &DataColumn, cell: CellValue, scale: &Scale) -> Parsed<f64> {
    if let (CellValue::Number(number), true) = (cell, scale.words.is_empty()) {
        return checked(row, column, number);
    }
    let text = row.text(column.place);
    let exact = scale.words.iter().position(|word| *word == text);
    match exact.or_else(|| scale.words.iter().position(|word| level_key(word) == level_key(&text))) {
        Some(place) => Ok(scale.levels[place].mean),
        None if cell == CellValue::Unknown => Ok(f64::NAN),
        None => {
            let wanted = if scale.words.is_empty() { "a number" } else { "a known word" };
            let (text, name) = (quoted(&text), quoted(&column.name));
            Err(row.fault(format!(
                "{text} in column {name} is not {wanted}; correct it, or write ? for unknown"
            )))
        }
    }
}

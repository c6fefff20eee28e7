//! Reads a tour or an assignment: JSON, a TSPLIB tour, a QAPLIB solution, a table or a plain list.

use std::collections::HashSet;

use boltzkit::Names;
use boltzkit::assignment::Layout;
use boltzkit::tour::Cities;

use super::values::{self, GivenValue, filled_lines};
use crate::error::{Parsed, Result, quoted};
use crate::input::{Input, Source};
use crate::lines::MOST_TITLES;
use crate::lines::numbered_lines;
use crate::names::Lookup;
use crate::numbers::is_numeral;
use crate::permutation::tsplib::keyword;
use crate::permutation::words::Words;
use crate::table::{Row, Table};

const COUNTER_HEADINGS: [&str; 4] = ["stop", "facility", "position", "order"];

/// Reads a route through `cities`, as their indices in the order of the visits.
///
/// The file is a JSON object with `solution`, a TSPLIB tour, or a table or a list of names. A round
/// trip may name its first city again at the end.
pub fn read_tour<'a>(file: impl Into<Source<'a>>, cities: &Cities) -> Result<Vec<usize>> {
    Input::load_solution(file.into())?.parse(|input| {
        let (items, are_positions) = OrderReader::new(cities.names(), "city").parse(input)?;
        let positions = Names::numbered(1, cities.len());
        let mut order = OrderReader::new(if are_positions { &positions } else { cities.names() }, "city")
            .resolve(&items)?;
        if !cities.route().open && order.len() == cities.len() + 1 && order.first() == order.last() {
            order.pop();
        }
        cities.length(&order)?;
        Ok(order)
    })
}

/// Reads an assignment for `layout`, as the index of each facility's location.
///
/// The file is a JSON object with `solution`, a QAPLIB solution, or a table or a list of locations.
/// A QAPLIB solution is inverted if only then does it have the cost that it states.
pub fn read_assignment<'a>(file: impl Into<Source<'a>>, layout: &Layout) -> Result<Vec<usize>> {
    Input::load_solution(file.into())?.parse(|input| {
        let (names, size) = (layout.names(), layout.len());
        let reader = OrderReader::new(&names, "location");
        let (items, _) = reader.parse(input)?;
        let has_head = items.len() > size && items[0].value.parse() == Ok(items.len() - 2);
        let order = reader.resolve(&items[if has_head { 2 } else { 0 }..])?;
        let cost = layout.cost(&order)?;
        let stated = items.get(1).filter(|_| has_head).and_then(|item| item.value.parse().ok());
        let mut inverse = vec![0; size];
        order.iter().enumerate().for_each(|(facility, &location)| inverse[location] = facility);
        Ok(if stated != Some(cost) && stated == Some(layout.cost(&inverse)?) { inverse } else { order })
    })
}

struct OrderReader<'a> {
    lookup: Lookup<'a>,
    noun: &'static str,
}

impl<'a> OrderReader<'a> {
    fn new(names: &'a Names, noun: &'static str) -> Self {
        Self { lookup: Lookup::new(names), noun }
    }

    fn resolve(&self, items: &[GivenValue]) -> Parsed<Vec<usize>> {
        let names = self.lookup.names;
        let has = |text: &str| items.iter().any(|item| item.value == text);
        if names.first_number() == Some(1) && has("0") && !has(&names.len().to_string()) {
            return OrderReader::new(&Names::numbered(0, names.len()), self.noun).resolve(items);
        }
        let unknown = |item: &GivenValue| {
            item.fault(format!(
                "there is no {} {}; {}",
                self.noun,
                quoted(&item.value),
                names.hint(&item.value)
            ))
        };
        items.iter().map(|item| self.lookup.find(&item.value).ok_or_else(|| unknown(item))).collect()
    }

    /// The items, and whether they are numbers from 1, whatever the names are.
    fn parse(&self, input: &Input) -> Parsed<(Vec<GivenValue>, bool)> {
        let mut is_tsplib = false;
        let from_text = |text: &str| {
            is_tsplib = numbered_lines(text).any(|line| opens_tour(line.1.trim()));
            match is_tsplib {
                true => from_tour_section(text).map(Some),
                false => Ok(self.one_on_each_line(text).or_else(|| self.numbers(text))),
            }
        };
        values::read(input, from_text, |table| self.column(table)).map(|items| (items, is_tsplib))
    }

    /// Such names may hold spaces and commas, at which a table would split them.
    fn one_on_each_line(&self, text: &str) -> Option<Vec<GivenValue>> {
        let lines = numbered_lines(text).filter(|line| !line.1.trim().is_empty());
        let mut items: Vec<GivenValue> =
            lines.map(|(number, line)| GivenValue::on_line(number, line.trim())).collect();
        let (names, is_known) =
            (self.lookup.names, |item: &&GivenValue| self.lookup.find(&item.value).is_some());
        let known = items.iter().filter(is_known).count();
        let is_title = |item: &&GivenValue| !is_known(item) && !is_numeral(&item.value);
        items
            .drain(..items.iter().take(items.len().saturating_sub(names.len())).take_while(is_title).count());
        let is_single =
            |item: &GivenValue| names.first_number().is_none() || !item.value.contains([' ', ',', ';', '\t']);
        (2 * known > items.len() && items.iter().all(is_single)).then_some(items)
    }

    /// The numbers of a text that has nothing else, in any arrangement but that of a table.
    fn numbers(&self, text: &str) -> Option<Vec<GivenValue>> {
        let count = self.lookup.names.len();
        values::from_list(text, is_numeral)
            .filter(|items| items.len() <= count + 2 || filled_lines(text) != count)
    }

    /// A table's only row, or else the column that has the names.
    fn column(&self, table: &Table) -> Parsed<Vec<GivenValue>> {
        table.check_size()?;
        let cell = |row: Row, column| match row.is_blank(column) {
            true => Err(row.empty_cell(column, &format!("name the {}, or remove the row", self.noun))),
            false => Ok(GivenValue::on_line(row.line(), &row.text(column))),
        };
        let (mut rows, count) = (Vec::from_iter(table.rows()), self.lookup.names.len());
        let last = rows[rows.len() - 1];
        if rows.len() == 1 || (rows.len() == 2 && count > 2 && last.len() >= count) {
            return (0..last.len()).map(|column| cell(last, column)).collect();
        }
        let is_header = |row: &Row| row.headed(&[self.noun]).or(row.headed(&COUNTER_HEADINGS)).is_some();
        // Of a title and a header that both have such a word, the header is the lower.
        let spare = rows.len().saturating_sub(count).clamp(1, MOST_TITLES);
        let header = rows[..spare].iter().rposition(is_header).and_then(|at| rows.drain(..=at).next_back());
        let known = |&column: &usize| {
            rows.iter().filter_map(|row| self.lookup.find(&row.text(column))).collect::<HashSet<_>>().len()
        };
        // Among equals the last wins, so a first column that numbers the rows gives way to the second.
        let fullest = || [0].into_iter().chain((1..table.width()).rev()).max_by_key(known);
        let column = header.and_then(|header| header.headed(&[self.noun])).or_else(fullest).unwrap_or(0);
        if header.is_none() && rows.len() > count && rows[0].text(column) != last.text(column) {
            rows.remove(0);
        }
        if let Some(counter) =
            header.and_then(|header| header.headed(&COUNTER_HEADINGS)).filter(|&at| at != column)
        {
            rows.sort_by_key(|row| row.whole(counter).map(|number| number as u64));
        }
        rows.into_iter().map(|row| cell(row, column)).collect()
    }
}

fn opens_tour(line: &str) -> bool {
    keyword(line).0 == "TOUR_SECTION"
}

/// The first tour of a TSPLIB file.
fn from_tour_section(text: &str) -> Parsed<Vec<GivenValue>> {
    let (mut words, mut items) = (Words::new(text), Vec::new());
    while words.line()?.is_some_and(|line| !opens_tour(line)) {}
    while words.has_data()? {
        let Some(word) = words.word()?.filter(|&word| word != "-1") else { break };
        items.push(GivenValue::on_line(words.lines.number, word));
    }
    Ok(items)
}

//! Reads a tour or an assignment: JSON, a TSPLIB tour, a QAPLIB solution, a table or a plain list.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use boltzkit::Names;
use boltzkit::assignment::Layout;
use boltzkit::tour::Cities;
use serde_json::Value;

use super::tsplib::keyword;
use super::words::Words;
use crate::error::{Fault, Parsed, Result, quoted};
use crate::input;
use crate::names::folded;
use crate::table::{Row, Table, delimited};

/// Reads a route through `cities`, as their indices in the order of the visits.
///
/// The file is a JSON object with `solution`, a TSPLIB tour, or a table or a list of names. A round
/// trip may name its first city again at the end.
pub fn read_tour(path: &Path, cities: &Cities) -> Result<Vec<usize>> {
    let (name, bytes) = input::load(path)?;
    let read = || {
        let roster = Roster::new(cities.names(), "city");
        let mut order = match roster.parse(bytes)? {
            Given::Positions(items) => {
                Roster::new(&Names::numbered(1, cities.len()), "city").resolve(&items)?
            }
            Given::Names(items) => roster.resolve(&items)?,
        };
        if !cities.route().open && order.len() == cities.len() + 1 && order.first() == order.last() {
            order.pop();
        }
        cities.length(&order)?;
        Ok(order)
    };
    read().map_err(|fault: Fault| fault.in_file(&name))
}

/// Reads an assignment for `layout`, as the index of each facility's location.
///
/// The file is a JSON object with `solution`, a QAPLIB solution, or a table or a list of locations.
/// A QAPLIB solution is inverted if only then does it have the cost that it states.
pub fn read_assignment(path: &Path, layout: &Layout) -> Result<Vec<usize>> {
    let (name, bytes) = input::load(path)?;
    let read = || {
        let (names, size) = (layout.names(), layout.len());
        let roster = Roster::new(&names, "location");
        let (Given::Positions(items) | Given::Names(items)) = roster.parse(bytes)?;
        let has_head = items.len() > size && items[0].text.parse() == Ok(items.len() - 2);
        let order = roster.resolve(&items[if has_head { 2 } else { 0 }..])?;
        let cost = layout.cost(&order)?;
        let stated = items.get(1).filter(|_| has_head).and_then(|item| item.text.parse().ok());
        let mut inverse = vec![0; size];
        order.iter().enumerate().for_each(|(facility, &location)| inverse[location] = facility);
        Ok(if stated != Some(cost) && stated == Some(layout.cost(&inverse)?) { inverse } else { order })
    };
    read().map_err(|fault: Fault| fault.in_file(&name))
}

struct Item {
    line: Option<usize>,
    text: String,
}

enum Given {
    Names(Vec<Item>),
    /// Numbers from 1, whatever the names are.
    Positions(Vec<Item>),
}

fn item(line: usize, text: &str) -> Item {
    Item { line: Some(line), text: text.to_string() }
}

struct Roster<'a> {
    names: &'a Names,
    noun: &'static str,
    by_folded_name: OnceCell<HashMap<String, usize>>,
}

impl<'a> Roster<'a> {
    fn new(names: &'a Names, noun: &'static str) -> Self {
        Self { names, noun, by_folded_name: OnceCell::new() }
    }

    fn find(&self, text: &str) -> Option<usize> {
        self.names.find(text).or_else(|| {
            if self.names.first_number().is_some() {
                return self.names.find(&text.parse::<f64>().ok()?.to_string());
            }
            let alike = self
                .by_folded_name
                .get_or_init(|| self.names.iter().map(|name| folded(&name)).zip(0..).collect());
            alike.get(&folded(text)).copied().filter(|_| alike.len() == self.names.len())
        })
    }

    fn resolve(&self, items: &[Item]) -> Parsed<Vec<usize>> {
        let count = self.names.len();
        let from_zero = Names::numbered(0, count);
        let has = |text: &str| items.iter().any(|item| item.text == text);
        if self.names.first_number() == Some(1) && has("0") && !has(&count.to_string()) {
            return Roster::new(&from_zero, self.noun).resolve(items);
        }
        let unknown = |item: &Item| {
            let problem =
                format!("there is no {} {}; {}", self.noun, quoted(&item.text), self.names.hint(&item.text));
            item.line.map_or_else(|| Fault::new(&problem), |line| Fault::at(line, &problem))
        };
        items.iter().map(|item| self.find(&item.text).ok_or_else(|| unknown(item))).collect()
    }

    fn parse(&self, bytes: Vec<u8>) -> Parsed<Given> {
        let bytes = input::unpack(bytes)?;
        if let Some(table) = Table::from_binary(&bytes, None)? {
            return Ok(Given::Names(self.column(&table)));
        }
        let text = input::decode(&bytes).replace("\r\n", "\n").replace('\r', "\n");
        if text.trim_start().starts_with('{') {
            return from_json(&text).map(Given::Names);
        }
        if text.lines().any(|line| keyword(line.trim()).0 == "TOUR_SECTION") {
            return from_tour_section(&text).map(Given::Positions);
        }
        let listed = self.one_on_each_line(&text).or_else(|| self.numbers(&text));
        Ok(Given::Names(listed.map_or_else(|| delimited::read(&text).map(|table| self.column(&table)), Ok)?))
    }

    /// Such names may hold spaces and commas, at which a table would split them.
    fn one_on_each_line(&self, text: &str) -> Option<Vec<Item>> {
        let lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
        let mut items: Vec<Item> = lines.map(|(number, line)| item(number, line)).collect();
        let known = items.iter().filter(|item| self.find(&item.text).is_some()).count();
        let is_title = |item: &&Item| self.find(&item.text).is_none() && item.text.parse::<f64>().is_err();
        items.drain(
            ..items.iter().take(items.len().saturating_sub(self.names.len())).take_while(is_title).count(),
        );
        let is_single =
            |item: &Item| self.names.first_number().is_none() || !item.text.contains([' ', ',', '\t']);
        (2 * known > items.len() && items.iter().all(is_single)).then_some(items)
    }

    /// The numbers of a text that has nothing else, in any arrangement but that of a table.
    fn numbers(&self, text: &str) -> Option<Vec<Item>> {
        let mut items = Vec::new();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.starts_with('#')) {
            let words = line.split(|c: char| c.is_whitespace() || ",;|[]()\"".contains(c));
            for word in words.filter(|word| !word.is_empty()) {
                items.push(word.parse::<f64>().ok().map(|_| item(number, word))?);
            }
        }
        let count = self.names.len();
        let is_table =
            items.len() > count + 2 && text.lines().filter(|line| !line.trim().is_empty()).count() == count;
        (!is_table).then_some(items)
    }

    /// A table's only row, or else the column that has the names.
    fn column(&self, table: &Table) -> Vec<Item> {
        let cell = |row: Row, column| item(row.line(), &row.text(column));
        if table.len() == 1 {
            return (0..table.width()).map(|column| cell(table.row(0), column)).collect();
        }
        let mut rows = Vec::from_iter(table.rows());
        let (Some(&first), Some(&last)) = (rows.first(), rows.last()) else { return Vec::new() };
        let headed =
            |words: &[&str]| (0..first.len()).find(|&c| words.contains(&folded(&first.text(c)).as_str()));
        let known = |&column: &usize| {
            rows.iter().filter_map(|row| self.find(&row.text(column))).collect::<HashSet<_>>().len()
        };
        // Among equals the last wins, so a first column that numbers the rows gives way to the second.
        let fullest = || [0].into_iter().chain((1..table.width()).rev()).max_by_key(known);
        let (named, counter) = (headed(&[self.noun]), headed(&["stop", "facility", "position", "order"]));
        let column = named.or_else(fullest).unwrap_or(0);
        let has_extra_row = rows.len() > self.names.len() && first.text(column) != last.text(column);
        if named.or(counter).is_some() || has_extra_row {
            rows.remove(0);
        }
        if let Some(counter) = counter.filter(|&counter| counter != column) {
            rows.sort_by_key(|row| row.whole(counter).map(|number| number as u64));
        }
        rows.into_iter().map(|row| cell(row, column)).collect()
    }
}

fn from_json(text: &str) -> Parsed<Vec<Item>> {
    let object: serde_json::Map<String, Value> = serde_json::from_str(text).map_err(|error| {
        Fault::at(error.line(), format!("the JSON is not valid ({error}); correct it, or save it again"))
    })?;
    let list = object.get("solution").and_then(Value::as_array);
    let list = list.ok_or_else(|| Fault::new("the object needs `solution`; give it as a list"))?;
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_string);
    Ok(list.iter().map(|value| Item { line: None, text: plain(value) }).collect())
}

/// The first tour of a TSPLIB file.
fn from_tour_section(text: &str) -> Parsed<Vec<Item>> {
    let (mut words, mut items) = (Words::new(text), Vec::new());
    while words.line()?.is_some_and(|line| keyword(line).0 != "TOUR_SECTION") {}
    while words.has_data()? {
        let Some(word) = words.word()?.filter(|&word| word != "-1") else { break };
        items.push(item(words.lines.number, word));
    }
    Ok(items)
}

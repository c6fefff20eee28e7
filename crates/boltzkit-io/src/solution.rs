//! Solutions as files: JSON, a table of names and values, or a plain list.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::Path;

use boltzkit::Network;
use serde_json::Value;

use crate::error::{Fault, Parsed, Result, quoted};
use crate::formats::push;
use crate::input;
use crate::names::folded;
use crate::table::delimited::{self, guard};
use crate::table::{Row, Table};

/// One value as a file gives it.
pub(crate) struct Given {
    pub line: Option<usize>,
    pub name: Option<String>,
    pub value: String,
}

impl Given {
    pub fn fault(&self, problem: impl ToString) -> Fault {
        match self.line {
            Some(line) => Fault::at(line, problem),
            None => Fault::new(problem),
        }
    }
}

/// Reads a solution of `network`, in the network's own order and values.
///
/// The file is a JSON object with `variables` and `solution`, a table of names and values (of
/// which the first answer is read), or a plain list of values. 0 and −1 stand for each other.
pub fn read_solution(path: &Path, network: &Network) -> Result<Vec<i8>> {
    let (name, bytes) = input::load(path)?;
    parse(bytes, network).and_then(|given| assign(&given, network)).map_err(|fault| fault.in_file(&name))
}

/// A CSV table of answers, each an objective and a state, with one row for each variable.
///
/// One answer has the columns `variable,value`. Several have a column each, headed by its number
/// and objective.
///
/// ```
/// let network = boltzkit::Network::max_cut(2, [(0, 1, 3.0)])?;
/// assert_eq!(boltzkit_io::answers_csv(&network, &[(3.0, &[0, 1])]), b"variable,value\n0,0\n1,1\n");
/// # Ok::<(), boltzkit::Error>(())
/// ```
///
/// # Panics
///
/// If a state is shorter than the network.
pub fn answers_csv(network: &Network, answers: &[(f64, &[i8])]) -> Vec<u8> {
    let mut text = String::from("variable");
    if answers.len() == 1 {
        text.push_str(",value");
    } else {
        for (number, (objective, _)) in (1..).zip(answers) {
            push(&mut text, format_args!(",answer {number} (objective {objective})"));
        }
    }
    for (unit, name) in network.names().iter().enumerate() {
        push(&mut text, format_args!("\n{}", guard(&name)));
        answers.iter().for_each(|(_, state)| push(&mut text, format_args!(",{}", state[unit])));
    }
    delimited::encode(text + "\n")
}

fn parse(bytes: Vec<u8>, network: &Network) -> Parsed<Vec<Given>> {
    let bytes = input::unpack(bytes)?;
    if let Some(table) = Table::from_binary(&bytes, None)? {
        return from_table(&table, network);
    }
    let text = input::decode(&bytes);
    if text.trim_start().starts_with('{') {
        return from_json(&text);
    }
    from_list(&text, network.len()).map_or_else(|| from_table(&delimited::read(&text)?, network), Ok)
}

pub(crate) fn from_json(text: &str) -> Parsed<Vec<Given>> {
    let object: serde_json::Map<String, Value> = serde_json::from_str(text).map_err(|error| {
        Fault::at(error.line(), format!("the JSON is not valid ({error}); correct it, or save it again"))
    })?;
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_string);
    let given = |name, value| Given { line: None, name, value: plain(value) };
    match (object.get("variables"), object.get("solution")) {
        (None, Some(Value::Array(values))) => Ok(values.iter().map(|value| given(None, value)).collect()),
        (Some(Value::Array(names)), Some(Value::Array(values))) if names.len() == values.len() => {
            Ok(names.iter().zip(values).map(|(name, value)| given(Some(plain(name)), value)).collect())
        }
        _ => Err(Fault::new(
            "the object needs `variables` and `solution`; give them as lists of the same length",
        )),
    }
}

/// The values of a text that has nothing else, in any arrangement, with or without brackets.
fn from_list(text: &str, size: usize) -> Option<Vec<Given>> {
    let mut list = Vec::new();
    for (line, content) in (1..).zip(text.lines()).filter(|(_, content)| !content.starts_with("# ")) {
        let words = content.split(|c: char| c.is_whitespace() || ",;|[]()\"".contains(c));
        for word in words.filter(|word| !word.is_empty()) {
            level(word)?;
            list.push(Given { line: Some(line), name: None, value: word.to_string() });
        }
    }
    // Variables called 0 and 1 beside their values make a table that looks like a list.
    let is_table = list.len() == 2 * size && size <= 2 && text.trim().lines().count() == size;
    (!is_table).then_some(list)
}

fn from_table(table: &Table, network: &Network) -> Parsed<Vec<Given>> {
    let given = |row: Row, name: Option<String>, column| Given {
        line: Some(row.line()),
        name,
        value: row
            .value(column)
            .ok()
            .flatten()
            .map_or_else(|| row.text(column).into_owned(), |x| x.to_string()),
    };
    let (Some(first), size) = (table.rows().next(), network.len()) else { return Ok(Vec::new()) };
    let is_name = |column| network.names().find(&first.text(column)).is_some();
    if table.len() == 1 && !first.is_word(0) {
        return Ok((0..first.len()).map(|column| given(first, None, column)).collect());
    }
    let is_level = |column| level(&table.row(1).text(column)).is_some();
    if table.len() == 2 && first.len() == size && (0..size).all(|column| is_name(column) && is_level(column))
    {
        let is_two_pairs = size == 2 && level(&first.text(1)).is_some() && !first.is_word(0);
        if !is_two_pairs {
            return Ok((0..size).map(|c| given(table.row(1), Some(first.text(c).into_owned()), c)).collect());
        }
    }
    let heading =
        |words: &[&str]| (0..first.len()).find(|&c| words.contains(&first.text(c).to_lowercase().as_str()));
    let named = table.width() > 1;
    let (names, values) = match (heading(&["variable", "name"]), heading(&["value"])) {
        (Some(names), Some(values)) => (names, values),
        _ => (0, usize::from(named)),
    };
    // A header that took the place of a value would leave a variable without one, which is refused.
    let has_header = first.is_word(values) && level(&first.text(values)).is_none();
    let rows = table.rows().skip(usize::from(has_header));
    Ok(rows.map(|row| given(row, named.then(|| row.text(names).into_owned()), values)).collect())
}

/// The value 1, 0 or −1 that a word stands for.
fn level(word: &str) -> Option<i8> {
    match word {
        "1" => Some(1),
        "0" => Some(0),
        "-1" => Some(-1),
        _ if word.eq_ignore_ascii_case("true") => Some(1),
        _ if word.eq_ignore_ascii_case("false") => Some(0),
        _ => {
            let number: f64 = word.replace('−', "-").parse().ok()?;
            [1, 0, -1].into_iter().find(|&level| f64::from(level) == number)
        }
    }
}

fn assign(given: &[Given], network: &Network) -> Parsed<Vec<i8>> {
    let mut state = vec![None; network.len()];
    let mut off = None;
    let by_folded_name = LazyCell::new(|| {
        network
            .names()
            .iter()
            .enumerate()
            .map(|(unit, name)| (folded(&name), unit))
            .collect::<HashMap<_, _>>()
    });
    let find = |name: &str| {
        let alike =
            || by_folded_name.get(&folded(name)).copied().filter(|_| by_folded_name.len() == network.len());
        network.names().find(name).or_else(alike).map_or_else(|| network.names().index_of(name), Ok)
    };
    for (position, item) in given.iter().enumerate() {
        let value = level(&item.value).ok_or_else(|| {
            item.fault(format!("{} is not a variable's value; write 0 or 1, or -1 or 1", quoted(&item.value)))
        })?;
        if value != 1 && *off.get_or_insert(value) != value {
            return Err(item.fault("the solution has both 0 and -1; use 0 and 1, or -1 and 1"));
        }
        let unit = match &item.name {
            Some(name) => find(name).map_err(|error| item.fault(error))?,
            None => position,
        };
        if state.get_mut(unit).and_then(|slot| slot.replace(network.values().value(value == 1))).is_some() {
            return Err(
                item.fault(format!("{} is given twice; keep one", quoted(&network.names().get(unit))))
            );
        }
    }
    if given.len() != network.len() {
        let missing = state.iter().position(Option::is_none);
        let missing = missing
            .map_or(String::new(), |unit| format!(" ({} has none)", quoted(&network.names().get(unit))));
        return Err(Fault::new(format!(
            "the solution has {} values, but the model has {} variables{missing}; give one value for each",
            given.len(),
            network.len()
        )));
    }
    Ok(state.into_iter().flatten().collect())
}

/// A CSV table with a header of the units' names, and one state to a row.
pub fn states_csv(names: &boltzkit::Names, states: &[Vec<i8>]) -> Vec<u8> {
    let header: Vec<_> = names.iter().map(|name| guard(&name).to_string()).collect();
    let mut bytes = delimited::encode(header.join(",") + "\n");
    for state in states {
        for (unit, &value) in state.iter().enumerate() {
            bytes.extend_from_slice(if unit > 0 { b"," } else { b"" });
            bytes.extend_from_slice(if value < 0 { b"-1" } else { [b"0", b"1"][usize::from(value > 0)] });
        }
        bytes.push(b'\n');
    }
    bytes
}

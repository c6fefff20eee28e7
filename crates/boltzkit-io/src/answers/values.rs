//! Values as a file gives them, and their places among the variables.

use serde::Deserialize;
use serde_json::Value;

use crate::error::{Fault, Parsed, quoted};
use crate::input::Input;
use crate::lines::numbered_lines;
use crate::names::Lookup;
use crate::table::{Table, delimited};

pub(super) struct GivenValue {
    pub line: Option<usize>,
    pub name: Option<String>,
    pub value: String,
}

impl GivenValue {
    pub fn on_line(line: usize, value: &str) -> Self {
        Self { line: Some(line), name: None, value: value.to_string() }
    }

    pub fn fault(&self, problem: impl ToString) -> Fault {
        match self.line {
            Some(line) => Fault::at(line, problem),
            None => Fault::new(problem),
        }
    }
}

/// Reads JSON, or else a text that `from_text` takes, or else a table.
pub(super) fn read(
    input: &Input,
    from_text: impl FnOnce(&str) -> Parsed<Option<Vec<GivenValue>>>,
    from_table: impl FnOnce(&Table) -> Parsed<Vec<GivenValue>>,
) -> Parsed<Vec<GivenValue>> {
    input.afford(input.bytes.len())?;
    if let Some(table) = Table::from_binary(&input.bytes, None)? {
        return from_table(&table);
    }
    let text = input.text();
    if text.trim_start().starts_with('{') {
        return from_json(&text);
    }
    from_text(&text)?.map_or_else(|| from_table(&delimited::read(&input.name, &text)?), Ok)
}

/// The other fields, which may list millions of reads, are not kept.
#[derive(Deserialize)]
struct JsonSolution {
    variables: Option<Vec<Value>>,
    solution: Option<Vec<Value>>,
}

fn from_json(text: &str) -> Parsed<Vec<GivenValue>> {
    let JsonSolution { variables, solution } = serde_json::from_str(text).map_err(|error| {
        Fault::at(error.line(), format!("the JSON is not valid ({error}); correct it, or save it again"))
    })?;
    let values = solution.ok_or_else(|| Fault::new("the object needs `solution`; give it as a list"))?;
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_string);
    // A value past the end of `variables` gets a name that no variable has.
    let name = |at: usize| variables.as_ref().map(|names| names.get(at).map_or(String::new(), plain));
    Ok(values
        .iter()
        .enumerate()
        .map(|(at, value)| GivenValue { line: None, name: name(at), value: plain(value) })
        .collect())
}

/// The words of a text in any arrangement, with or without brackets, if each one `is_value`.
pub(super) fn from_list(text: &str, is_value: impl Fn(&str) -> bool) -> Option<Vec<GivenValue>> {
    let mut list = Vec::new();
    for (line, content) in numbered_lines(text).filter(|(_, content)| !content.starts_with('#')) {
        let words = content.split(|c: char| c.is_whitespace() || ",，;|[]()\"".contains(c));
        for word in words.filter(|word| !word.is_empty()) {
            list.push(is_value(word).then(|| GivenValue::on_line(line, word))?);
        }
    }
    Some(list)
}

/// The number of lines that are not empty.
pub(super) fn filled_lines(text: &str) -> usize {
    numbered_lines(text).filter(|line| !line.1.trim().is_empty()).count()
}

/// One value for each variable, in their order.
pub(super) fn assign<T: Copy>(
    given: &[GivenValue],
    lookup: &Lookup,
    mut value_of: impl FnMut(&GivenValue) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    let (names, mut values) = (lookup.names, vec![None; lookup.names.len()]);
    for (position, item) in given.iter().enumerate() {
        let value = value_of(item)?;
        let index = match item.name.as_deref() {
            Some("") => return Err(item.fault(format!("value {} has no name; give it one", position + 1))),
            Some(name) => lookup
                .find(name)
                .map_or_else(|| names.index_of(name), Ok)
                .map_err(|error| item.fault(error))?,
            None => position,
        };
        if values.get_mut(index).and_then(|slot| slot.replace(value)).is_some() {
            return Err(item.fault(format!("{} is given twice; keep one", quoted(&names.get(index)))));
        }
    }
    if given.len() != names.len() {
        let missing = values.iter().position(Option::is_none);
        let missing =
            missing.map_or(String::new(), |index| format!(" ({} has no value)", quoted(&names.get(index))));
        return Err(Fault::new(format!(
            "there are {} values, but the model has {} variables{missing}; give one value for each",
            given.len(),
            names.len()
        )));
    }
    Ok(values.into_iter().flatten().collect())
}

//! Formulas and their points as files: JSON, a table of names and values, or a plain list.

use std::collections::HashMap;
use std::path::Path;

use boltzkit::Names;

use crate::error::{Fault, Parsed, Result, quoted};
use crate::formats::push;
use crate::input;
use crate::names::folded;
use crate::solution::{Given, from_json};
use crate::table::delimited::{self, guard};
use crate::table::{Row, Table};

/// Reads a text, such as a formula, in whatever encoding it was saved. `-` is standard input.
pub fn read_text(path: &Path) -> Result<String> {
    let (name, bytes) = input::load(path)?;
    let bytes = input::unpack(bytes).map_err(|fault| fault.in_file(&name))?;
    Ok(input::decode(&bytes).into_owned())
}

/// Reads one number for each of `names`, in their order.
///
/// The file is a JSON object with `variables` and `solution`, a table with the names down its first
/// column or across its first row, or the numbers alone.
pub fn read_point(path: &Path, names: &Names) -> Result<Vec<f64>> {
    let (name, bytes) = input::load(path)?;
    parse(bytes).and_then(|given| assign(&given, names)).map_err(|fault| fault.in_file(&name))
}

/// Like [`read_point`], for whole numbers. A value within 1e-6 of one, as solvers write them, is rounded.
pub fn read_integers(path: &Path, names: &Names) -> Result<Vec<i64>> {
    let point = read_point(path, names)?;
    let Some(index) = point.iter().position(|value| (value - value.round()).abs() > 1e-6) else {
        return Ok(point.iter().map(|value| value.round() as i64).collect());
    };
    let problem = format!("{} cannot be {}; give a whole number", quoted(&names.get(index)), point[index]);
    Err(Fault::new(problem).in_file(&path.display().to_string()))
}

/// Like [`read_point`], for a point that is typed as `x=1,y=-2.5` or `1,-2.5`. Errors call it `label`.
///
/// ```
/// let names = boltzkit::Names::listed(["x", "y[1,2]"])?;
/// assert_eq!(boltzkit_io::parse_point("start", "y[1,2] = -2.5, x=1", &names)?, [1.0, -2.5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn parse_point(label: &str, text: &str, names: &Names) -> Result<Vec<f64>> {
    let text = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
    let mut is_in_index = false;
    let items = text.split(|c: char| {
        is_in_index = c == '[' || (is_in_index && c != ']');
        !is_in_index && (c.is_whitespace() || ",;，".contains(c))
    });
    let given = items.filter(|item| !item.is_empty()).map(|item| {
        let (name, value) = item.split_once('=').map_or((None, item), |(name, value)| (Some(name), value));
        Given { line: None, name: name.map(Into::into), value: value.into() }
    });
    assign(&given.collect::<Vec<_>>(), names).map_err(|fault| fault.in_file(label))
}

/// A CSV table of a point, with the columns `variable,value`. No digit is lost.
pub fn point_csv(names: &Names, values: &[f64]) -> Vec<u8> {
    let mut text = String::from("variable,value\n");
    // The debug form takes an exponent where the plain one would take hundreds of zeros.
    names
        .iter()
        .zip(values)
        .for_each(|(name, value)| push(&mut text, format_args!("{},{value:?}\n", guard(&name))));
    delimited::encode(text)
}

/// A CSV table of points of whole numbers, with the columns `variable,value`, and then `value_2` and so on.
pub fn points_csv(names: &Names, points: &[&[i64]]) -> Vec<u8> {
    let mut text = String::from("variable,value");
    (2..=points.len()).for_each(|number| push(&mut text, format_args!(",value_{number}")));
    for (index, name) in names.iter().enumerate() {
        push(&mut text, format_args!("\n{}", guard(&name)));
        points.iter().for_each(|point| push(&mut text, format_args!(",{}", point[index])));
    }
    delimited::encode(text + "\n")
}

fn parse(bytes: Vec<u8>) -> Parsed<Vec<Given>> {
    let bytes = input::unpack(bytes)?;
    if let Some(table) = Table::from_binary(&bytes, None)? {
        return from_table(&table);
    }
    let text = input::decode(&bytes);
    if text.trim_start().starts_with('{') { from_json(&text) } else { from_table(&delimited::read(&text)?) }
}

fn from_table(table: &Table) -> Parsed<Vec<Given>> {
    let given = |row: Row, column, name: Option<String>| {
        let value = row.value(column)?.map_or(String::new(), |number| format!("{number:?}"));
        Ok(Given { line: Some(row.line()), name, value })
    };
    let Some(first) = table.rows().next() else { return Ok(Vec::new()) };
    let has_header = (0..first.len()).all(|column| first.is_word(column) || first.is_blank(column));
    let rows: Vec<Row> = table.rows().skip(usize::from(has_header)).collect();
    let heading = |word| (0..first.len()).find(|&column| has_header && folded(&first.text(column)) == word);
    let names = heading("variable").or(heading("name")).unwrap_or(0);
    match rows[..] {
        [row, ..] if row.is_word(names) => {
            let filled = (names + 1..row.len()).find(|&column| !row.is_blank(column));
            let values = heading("value").or(filled).unwrap_or(names + 1);
            rows.iter().map(|&row| given(row, values, Some(row.text(names).into()))).collect()
        }
        [row] if has_header => (0..first.len()).map(|c| given(row, c, Some(first.text(c).into()))).collect(),
        _ => {
            rows.iter().flat_map(|&row| (0..row.len()).map(move |column| given(row, column, None))).collect()
        }
    }
}

fn assign(given: &[Given], names: &Names) -> Parsed<Vec<f64>> {
    let key = |name: &str| folded(name).split_whitespace().collect::<String>();
    let by_key: HashMap<_, _> = names.iter().enumerate().map(|(index, name)| (key(&name), index)).collect();
    // Where `x` and `X` are both variables, only the exact name will do.
    let alike = |name: &str| by_key.get(&key(name)).copied().filter(|_| by_key.len() == names.len());
    let mut point = vec![None; names.len()];
    for (position, item) in given.iter().enumerate() {
        let number = folded(&item.value).replace('−', "-").parse().ok().filter(|x: &f64| x.is_finite());
        let problem = || format!("{} is not a number; write one such as -2.5", quoted(&item.value));
        let number = number.ok_or_else(|| item.fault(problem()))?;
        let index = match &item.name {
            Some(name) => {
                alike(name).map_or_else(|| names.index_of(name), Ok).map_err(|error| item.fault(error))?
            }
            None => position,
        };
        if point.get_mut(index).and_then(|slot| slot.replace(number)).is_some() {
            return Err(item.fault(format!("{} is given twice; keep one", quoted(&names.get(index)))));
        }
    }
    match point.iter().position(Option::is_none) {
        Some(index) => Err(Fault::new(format!("{} has no value; give one", quoted(&names.get(index))))),
        None if given.len() > names.len() => Err(Fault::new(format!(
            "there are {} values for {} variables; give one for each",
            given.len(),
            names.len()
        ))),
        None => Ok(point.into_iter().flatten().collect()),
    }
}

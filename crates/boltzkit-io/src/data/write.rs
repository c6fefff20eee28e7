//! Rows of data as CSV.

use std::borrow::Cow;

use boltzkit::Names;
use boltzkit::learn::Data;

use super::encode::Source;
use crate::table::delimited::{encode, guard};

fn push_line<'a>(text: &mut String, cells: impl Iterator<Item = Cow<'a, str>>) {
    for (at, cell) in cells.enumerate() {
        text.push_str(if at == 0 { "" } else { "," });
        text.push_str(&cell);
    }
    text.push('\n');
}

/// The rows with a header. Categories are decoded, and what is unknown is `?`.
pub fn data_csv(data: &Data) -> Vec<u8> {
    let (columns, mut text) = (Source::columns_of(data), String::new());
    push_line(&mut text, columns.iter().map(|column| guard(&column.name(data)).into_owned().into()));
    let off = data.values().value(false).to_string();
    for row in 0..data.len() {
        let cell = |column: &Source| match *column {
            Source::Unit(unit) => data.get(row, unit).map(|on| if on { "1" } else { off.as_str() }.into()),
            Source::Category(at) => {
                let category = &data.legend().categories[at];
                let is_known = category.units.iter().all(|&unit| data.get(row, unit).is_some());
                category.decode(|unit| data.get(row, unit) == Some(true)).filter(|_| is_known).map(guard)
            }
            Source::Skipped => None,
        };
        push_line(&mut text, columns.iter().map(|column| cell(column).unwrap_or("?".into())));
    }
    encode(text)
}

/// A probability for each unit in each row, under the units' names.
pub fn probabilities_csv(names: &Names, rows: &[Vec<f64>]) -> Vec<u8> {
    let mut text = String::new();
    push_line(&mut text, names.iter().map(|name| guard(&name).into_owned().into()));
    for row in rows {
        push_line(&mut text, row.iter().map(|probability| format!("{probability:.6}").into()));
    }
    encode(text)
}

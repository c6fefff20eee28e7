//! Rows of data as CSV.

use boltzkit::Names;
use boltzkit::learn::Data;

use super::encode::Source;
use crate::table::csv::{encode, guard, header, push_row};

/// The rows with a header. Categories are decoded, and what is unknown is `?`.
pub fn data_csv(data: &Data) -> Vec<u8> {
    let columns = Source::columns_of(data);
    let mut text = header(columns.iter().map(|column| column.name(data)));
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
        push_row(&mut text, columns.iter().map(|column| cell(column).unwrap_or("?".into())));
    }
    encode(text)
}

/// A probability for each unit in each row, under the units' names.
pub fn probabilities_csv(names: &Names, rows: &[Vec<f64>]) -> Vec<u8> {
    let mut text = header(names.iter());
    for row in rows {
        push_row(&mut text, row.iter().map(|probability| format!("{probability:.6}")));
    }
    encode(text)
}

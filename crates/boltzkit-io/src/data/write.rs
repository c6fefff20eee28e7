//! Rows of data as CSV.

use boltzkit::Names;
use boltzkit::learn::Data;

use super::column_units::ColumnUnits;
use crate::table::csv::{encode, guard, header, push_row};

/// The rows with a header. Categories are decoded, and what is unknown is `?`.
pub fn data_csv(data: &Data) -> Vec<u8> {
    let columns = ColumnUnits::columns_of(data);
    let mut text = header(columns.iter().map(|column| column.name(data)));
    let guarded = |column: &ColumnUnits| match column {
        ColumnUnits::Category(_) => {
            column.level_texts(data).iter().map(|level| guard(level).into_owned()).collect()
        }
        _ => column.level_texts(data),
    };
    let texts: Vec<Vec<String>> = columns.iter().map(guarded).collect();
    for row in 0..data.len() {
        let cells = columns.iter().zip(&texts);
        push_row(
            &mut text,
            cells.map(|(column, texts)| column.level(data, row).map_or("?", |level| &texts[level])),
        );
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

//! Keeps the options with which a model's data was read, and reads further rows in the same way.

use boltzkit::Reading;
use boltzkit::learn::Data;

use super::column_units::ColumnUnits;
use super::sheet::DataSheet;

/// Adds how `sheet` was read to `reading`.
pub(super) fn record(reading: &mut Reading, sheet: &DataSheet, mapping: &[ColumnUnits]) {
    for (column, target) in sheet.columns.iter().zip(mapping) {
        if let (ColumnUnits::Unit(unit), Some(threshold)) = (*target, column.threshold) {
            reading.thresholds.insert(unit, threshold);
        }
    }
    reading.ignored.extend(sheet.ignored.iter().cloned());
    reading.weights = sheet.weights.as_ref().map(|column| column.name.clone()).or(reading.weights.take());
}

/// Leaves out the columns that were left out of `known`, and weighs by the same one.
pub(super) fn drop_columns(sheet: &mut DataSheet, known: &Data) {
    let Reading { ignored, weights, .. } = &known.legend().reading;
    // A column's number means the same only in a table that has all the columns.
    let all = ColumnUnits::columns_of(known).len() + ignored.len() + usize::from(weights.is_some());
    let has_all = sheet.columns.len() + sheet.ignored.len() + usize::from(sheet.weights.is_some()) == all;
    let find = |name: &String| {
        let found = sheet.position(name).filter(|_| has_all || name.parse::<usize>().is_err());
        found.map(|at| sheet.columns[at].clone())
    };
    let (ignored, weights): (Vec<_>, _) =
        (ignored.iter().filter_map(find).collect(), weights.as_ref().and_then(find));
    sheet.ignored.extend(ignored.into_iter().map(|column| column.name));
    match weights {
        Some(column) if sheet.weights.is_some() => sheet.ignored.push(column.name),
        weights => sheet.weights = sheet.weights.take().or(weights),
    }
    sheet.drop_unused();
}

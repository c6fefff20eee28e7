//! A table's columns as the lists of a formula.

use std::path::Path;

use boltzkit::minimize::Columns;

use super::cells::CellValue;
use crate::error::{Parsed, Result, quoted};
use crate::input::Input;
use crate::{Row, Table};

/// Reads the columns of a table in a CSV, xlsx or npy file. `-` is standard input.
///
/// Without a header they are `column1`, `column2` and so on. A row of units below the header is skipped,
/// as are last rows of totals or averages, each with a note. A column that holds words is refused only if
/// a formula uses it.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("decay.csv");
/// boltzkit_io::write_atomic(&path, b"time (s);count\n0;5,1\n1;3\n")?;
/// let (columns, _notes) = boltzkit_io::read_columns(&path)?;
/// assert!(columns.iter().eq([("time_s", Ok(&[0.0, 1.0][..])), ("count", Ok(&[5.1, 3.0][..]))]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_columns(path: &Path) -> Result<(Columns, Vec<String>)> {
    Input::load(path)?.parse(|input| {
        let mut table = Table::of(input)?;
        table.check_size()?;
        let has_header = has_header(&table);
        let statistics = table.drop_statistics(has_header);
        let has_units = has_header
            && table.len() > 2
            && table.row(1).has_only_words()
            && heads(table.row(1), table.row(2));
        let rows = table.rows().skip(usize::from(has_header) + usize::from(has_units));
        if rows.len() == 0 {
            return Err(table.row(0).fault("there are no numbers below this header; add the data"));
        }
        let units =
            has_units.then(|| format!("line {} is taken for units, and skipped", table.row(1).line()));
        let columns = (0..table.width()).fold(Columns::default(), |columns, place| {
            let heading = if has_header { table.row(0).text(place) } else { "".into() };
            match rows.clone().map(|row| number(row, place)).collect::<Parsed<Vec<_>>>() {
                Ok(numbers) => columns.with(&heading, numbers),
                Err(fault) => columns.with_unusable(&heading, fault.in_file(&input.name)),
            }
        });
        Ok((columns, [units, statistics, table.footnote_lines()].into_iter().flatten().collect()))
    })
}

/// Whether `row` has a word above a number.
fn heads(row: Row, below: Row) -> bool {
    (0..row.len()).any(|place| is_heading(row, place) && below.is_number(place))
}

fn is_heading(row: Row, place: usize) -> bool {
    row.is_word(place) && !matches!(CellValue::at(row, place), Ok(CellValue::Unknown))
}

fn has_header(table: &Table) -> bool {
    let first = table.row(0);
    first.has_only_words() || (table.len() > 1 && heads(first, table.row(1)))
}

/// An empty cell is NaN, and yes and no are 1 and 0.
fn number(row: Row, place: usize) -> Parsed<f64> {
    match CellValue::at(row, place)? {
        CellValue::Number(number) => Ok(number),
        CellValue::Unknown => Ok(f64::NAN),
        CellValue::Boolean(_, is_on) => Ok(f64::from(is_on)),
        CellValue::Word => Err(row.fault(format!(
            "{} is not a number; write one, or leave the cell empty",
            quoted(&row.text(place))
        ))),
    }
}

//! Excel workbooks with one sheet of data.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::{Decimal, Table};
use crate::error::{Fault, Parsed, quoted};
use crate::packed::{allowance, text_allowance};

/// The widest sheet that Excel allows.
const COLUMNS: u32 = 16_384;

fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("this is not a whole xlsx workbook ({cause}); save it again as xlsx or CSV"))
}

pub(super) fn read(bytes: &[u8]) -> Parsed<Table> {
    check_unpacked_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheets = workbook.sheets_metadata().to_vec();
    let mut found: Option<(&str, Table)> = None;
    for sheet in sheets.iter().filter(|s| s.visible == SheetVisible::Visible && s.typ == SheetType::WorkSheet)
    {
        let table = read_sheet(&mut workbook, &sheet.name, allowance(bytes.len()))?;
        match found {
            _ if table.is_empty() => {}
            None => found = Some((&sheet.name, table)),
            Some((first, _)) => {
                let (first, second) = (quoted(first), quoted(&sheet.name));
                return Err(Fault::new(format!(
                    "the sheets {first} and {second} both hold data; hide or delete all but the one to read"
                )));
            }
        }
    }
    Ok(found.map(|(_, table)| table).unwrap_or_default())
}

/// Unpacks every part once without keeping it, since the sizes that a zip file states may be false.
fn check_unpacked_size(bytes: &[u8]) -> Parsed<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    // The sheets are read cell by cell. The other parts, such as the shared strings, are held whole.
    let (limits, mut totals) = ([text_allowance(bytes.len()), allowance(bytes.len())], [0; 2]);
    for index in 0..archive.len() {
        let is_sheet = archive
            .name_for_index(index)
            .is_some_and(|name| name.is_ok_and(|name| name.contains("worksheets/")));
        let (part, kind) = (archive.by_index(index).map_err(damaged)?, usize::from(is_sheet));
        let room = limits[kind] as u64 - totals[kind];
        let size = if part.size() > room {
            part.size()
        } else {
            io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(damaged)?
        };
        if size > room {
            return Err(too_large(limits[kind]));
        }
        totals[kind] += size;
    }
    Ok(())
}

fn too_large(limit: usize) -> Fault {
    Fault::new(format!(
        "the workbook unpacks to more than {limit} bytes, the limit for its size; save it as CSV"
    ))
}

/// Goes cell by cell, so that one far-off cell does not make a vast empty grid.
fn read_sheet(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str, limit: usize) -> Parsed<Table> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut table, mut row, mut line, mut size) = (Table::default(), Vec::<String>::new(), 0, 0);
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let (down, across) = cell.get_position();
        let text = cell_text(cell.get_value());
        if text.is_empty() {
            continue;
        }
        if down as usize + 1 > line {
            table.push_row(line, row.drain(..))?;
            line = down as usize + 1;
        }
        if down as usize + 1 < line || (across as usize) < row.len() || across >= COLUMNS {
            return Err(damaged("its cells are out of order"));
        }
        // Shared strings and gaps take far more room here than in the file.
        size += text.len() + size_of::<String>() * (across as usize - row.len());
        if size > limit {
            return Err(too_large(limit));
        }
        row.resize(across as usize, String::new());
        row.push(text);
    }
    table.push_row(line, row.into_iter())?;
    // A number typed as text, like `1,234`, has no locale to go by.
    let has_commas = (0..table.ends.len()).any(|index| table.cell(index).contains(','));
    if has_commas {
        table.decimal = Decimal::of((0..table.ends.len()).map(|index| table.cell(index)), b'\t');
    }
    Ok(table.tidy())
}

fn cell_text(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::SharedString(text) => text.trim().to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim().to_string()
        }
        // Excel turns `1/2` into a date, whose serial number must not pass for a value.
        DataRef::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        DataRef::Error(error) => error.to_string(),
    }
}

//! Excel workbooks with one sheet of data.

use std::io::{self, Cursor, Read, Write};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::merged::MergedCells;
use super::{DecimalMark, Table};
use crate::compression::{allowance, text_allowance};
use crate::error::{Fault, Parsed, quoted};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// The widest sheet that Excel allows.
const COLUMNS: u32 = 16_384;

fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("this is not a whole xlsx workbook ({cause}); save it again as xlsx or CSV"))
}

pub(super) fn read(bytes: &[u8]) -> Parsed<Table> {
    let features = survey(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheets = workbook.sheets_metadata().to_vec();
    let mut found: Option<(&str, Table)> = None;
    for sheet in sheets.iter().filter(|s| s.visible == SheetVisible::Visible && s.typ == SheetType::WorkSheet)
    {
        let table = read_sheet(&mut workbook, &sheet.name, &features, allowance(bytes.len()))?;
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

/// What the workbook's XML mentions, found as it is written to this.
#[derive(Default)]
struct WorkbookFeatures {
    /// Finding the merged cells takes another pass over a sheet, which most can do without.
    has_merged_cells: bool,
    /// Libraries that cannot calculate save 0 for each formula, and ask for a calculation on opening.
    awaits_calculation: bool,
    /// The last bytes, in which a word may have begun.
    tail: Vec<u8>,
}

impl Write for WorkbookFeatures {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.tail.extend_from_slice(bytes);
        let has = |word: &str| memchr::memmem::find(&self.tail, word.as_bytes()).is_some();
        self.has_merged_cells |= has("mergeCell");
        self.awaits_calculation |= has("fullCalcOnLoad=\"1") || has("fullCalcOnLoad=\"true");
        self.tail.drain(..self.tail.len().saturating_sub(32));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Unpacks every part once without keeping it, since the sizes that a zip file states may be false.
fn survey(bytes: &[u8]) -> Parsed<WorkbookFeatures> {
    let mut features = WorkbookFeatures::default();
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
            io::copy(&mut part.take(room + 1), &mut features).map_err(damaged)?
        };
        if size > room {
            return Err(too_large(limits[kind]));
        }
        totals[kind] += size;
    }
    Ok(features)
}

fn too_large(limit: usize) -> Fault {
    Fault::new(format!(
        "the workbook unpacks to more than {limit} bytes, the limit for its size; save it as CSV"
    ))
}

/// Goes cell by cell, so that one far-off cell does not make a vast empty grid.
fn read_sheet(
    workbook: &mut Workbook,
    name: &str,
    features: &WorkbookFeatures,
    limit: usize,
) -> Parsed<Table> {
    let ranges = features.has_merged_cells.then(|| workbook.merge_cells_by_sheet_name(name));
    let mut ranges = ranges.transpose().map_err(damaged)?.unwrap_or_default();
    ranges.retain(|range| range.start.1 <= range.end.1 && range.end.1 < COLUMNS);
    let (mut merged, percentages) = (MergedCells::new(ranges), percentages(workbook, name).map_err(damaged)?);
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut table, mut row, mut line, mut size) = (Table::default(), Vec::<String>::new(), 0, 0);
    // Shared strings, gaps and merged cells take far more room here than in the file.
    let mut spend = |bytes: usize| {
        size += bytes;
        if size > limit { Err(too_large(limit)) } else { Ok(()) }
    };
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        let (down, across) = cell.pos;
        let is_placeholder = features.awaits_calculation && cell.value == DataRef::Float(0.0);
        if cell.formula.is_some() && (is_placeholder || cell.value == DataRef::Empty) {
            return Err(Fault::new(format!(
                "the formula in cell {}{} has not been calculated; open the workbook in a spreadsheet \
                 program, recalculate it and save it",
                column_letters(across),
                u64::from(down) + 1
            )));
        }
        let text = cell_text(&cell.value, percentages.binary_search(&cell.pos).is_ok());
        if text.is_empty() {
            continue;
        }
        if down as usize + 1 > line {
            if line > 0 {
                merged.fill(line as u32 - 1, &mut row, &mut spend)?;
            }
            table.push_row(line, row.drain(..))?;
            line = down as usize + 1;
        }
        if down as usize + 1 < line || (across as usize) < row.len() || across >= COLUMNS {
            return Err(damaged("its cells are out of order"));
        }
        spend(text.len() + size_of::<String>() * (across as usize - row.len()))?;
        row.resize(across as usize, String::new());
        row.push(text);
    }
    merged.fill(line.saturating_sub(1) as u32, &mut row, &mut spend)?;
    table.push_row(line, row.into_iter())?;
    // A number typed as text, like `1,234`, has no locale to go by.
    let has_commas = (0..table.ends.len()).any(|index| table.cell(index).contains(','));
    if has_commas {
        table.decimal = DecimalMark::of((0..table.ends.len()).map(|index| table.cell(index)), b'\t');
    }
    Ok(table.tidy())
}

/// The positions of the cells that show their number as a percentage, in order.
fn percentages(workbook: &mut Workbook, name: &str) -> Result<Vec<(u32, u32)>, XlsxError> {
    let mut cells = workbook.worksheet_cells_reader(name)?;
    // A percent sign in quotes or after a backslash is only text, and scales nothing.
    let scales = |code: &str| code.replace("\\%", "").split('"').step_by(2).any(|part| part.contains('%'));
    let formats = cells.styles().iter().map(|style| style.number_format.as_ref());
    let is_percentage =
        Vec::from_iter(formats.map(|format| format.is_some_and(|format| scales(&format.format_code))));
    let mut positions = Vec::new();
    if is_percentage.contains(&true) {
        while let Some((down, across, style)) = cells.next_style_id()? {
            positions.extend((is_percentage.get(style) == Some(&true)).then_some((down, across)));
        }
    }
    Ok(positions)
}

/// A, B, …, Z, AA and so on.
fn column_letters(column: u32) -> String {
    let before = (column / 26).checked_sub(1).map(column_letters).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

fn cell_text(value: &DataRef, is_percentage: bool) -> String {
    match value {
        // Moving the decimal point gives 7 for 0.07, which multiplying does not.
        DataRef::Float(share) if is_percentage => {
            format!("{}%", format!("{share}e2").parse().unwrap_or(*share))
        }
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

//! NumPy arrays of one or two dimensions.

use std::io;

use boltzkit::limits;
use npyz::{DType, NpyFile, Order, TypeChar, WriterBuilder};

use super::{RowSpan, Table, too_many_cells};
use crate::error::{Fault, Parsed};

/// An array's cells. Those of one byte stay that small.
#[derive(Debug, Clone)]
pub(super) enum Numbers {
    Real(Vec<f64>),
    Signed(Vec<i8>),
    Unsigned(Vec<u8>),
}

impl Default for Numbers {
    fn default() -> Self {
        Self::Real(Vec::new())
    }
}

impl Numbers {
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Real(cells) => cells.len(),
            Self::Signed(cells) => cells.len(),
            Self::Unsigned(cells) => cells.len(),
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> f64 {
        match self {
            Self::Real(cells) => cells[index],
            Self::Signed(cells) => cells[index].into(),
            Self::Unsigned(cells) => cells[index].into(),
        }
    }
}

fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("the npy file is damaged or cut short ({cause}); save it again with numpy.save"))
}

/// Refuses the headers for which the parser would reserve gigabytes, recurse deeply or overflow.
fn check_header(bytes: &[u8]) -> Parsed<()> {
    let (start, length) = match bytes.get(6..) {
        Some(&[1, _, a, b, ..]) => (10, usize::from(u16::from_le_bytes([a, b]))),
        Some(&[_, _, a, b, c, d, ..]) => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => return Err(damaged("no header")),
    };
    let header = bytes[start..].get(..length).ok_or_else(|| damaged("the header is incomplete"))?;
    if header.iter().filter(|byte| b"([{".contains(byte)).count() > 2 {
        return Err(unsupported());
    }
    let shape =
        header.split(|&byte| byte == b'(').nth(1).and_then(|rest| rest.split(|&byte| byte == b')').next());
    let shape = String::from_utf8_lossy(shape.unwrap_or_default());
    let cells: f64 = shape
        .split(',')
        .filter_map(|side| side.trim().parse::<f64>().ok())
        .map(|side| side.max(1.0))
        .product();
    if cells > limits::CELLS as f64 { Err(too_many_cells()) } else { Ok(()) }
}

fn unsupported() -> Fault {
    Fault::new("the array does not hold plain real numbers; save it with `.astype(float)`")
}

pub(super) fn read(bytes: &[u8]) -> Parsed<Table> {
    check_header(bytes)?;
    let file = NpyFile::new(bytes).map_err(|_| damaged("the header is not valid"))?;
    let (height, width) = match *file.shape() {
        [height] => (height as usize, 1),
        [height, width] => (height as usize, width as usize),
        ref shape => {
            return Err(Fault::new(format!("the array has {} dimensions; reshape it to two", shape.len())));
        }
    };
    // A row or a column takes more room here than a cell of one byte, of which a small gzip file holds millions.
    if height.max(width) > limits::VARIABLES {
        return Err(Fault::new(format!(
            "a side of the array is past the limit of {}; split it",
            limits::VARIABLES
        )));
    }
    let numbers = values(file, bytes.len())?;
    if numbers.len() == 0 {
        return Ok(Table::default());
    }
    let written = width as u32;
    let span = |row: u32| RowSpan { line: row + 1, start: row * written, end: (row + 1) * written, written };
    let rows = (0..height as u32).map(span).collect();
    Ok(Table { numbers, rows, columns: (0..width).collect(), ..Table::default() })
}

fn values(file: NpyFile<&[u8]>, file_size: usize) -> Parsed<Numbers> {
    fn by_rows<T: npyz::Deserialize, U: Copy>(file: NpyFile<&[u8]>, convert: fn(T) -> U) -> Parsed<Vec<U>> {
        let height =
            file.shape().first().filter(|_| file.order() == Order::Fortran).map(|&side| side as usize);
        let cells = file.data::<T>().map_err(|_| unsupported())?.map(|value| value.map(convert));
        let cells: Vec<U> = cells.collect::<io::Result<_>>().map_err(damaged)?;
        let Some(height) = height.filter(|&height| height > 0) else { return Ok(cells) };
        let width = cells.len() / height;
        Ok((0..cells.len()).map(|cell| cells[cell % width * height + cell / width]).collect())
    }
    fn widen<T: npyz::Deserialize>(file: NpyFile<&[u8]>, to_real: fn(T) -> f64) -> Parsed<Numbers> {
        by_rows(file, to_real).map(Numbers::Real)
    }
    let DType::Plain(kind) = file.dtype() else { return Err(unsupported()) };
    if file.len() > file_size as u64 {
        return Err(damaged("it has fewer values than its shape says"));
    }
    match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 8) => widen::<f64>(file, |x| x),
        (TypeChar::Float, 4) => widen::<f32>(file, f64::from),
        (TypeChar::Int, 8) => widen::<i64>(file, |x| x as f64),
        (TypeChar::Int, 4) => widen::<i32>(file, f64::from),
        (TypeChar::Int, 2) => widen::<i16>(file, f64::from),
        (TypeChar::Int, 1) => by_rows::<i8, _>(file, |x| x).map(Numbers::Signed),
        (TypeChar::Uint, 8) => widen::<u64>(file, |x| x as f64),
        (TypeChar::Uint, 4) => widen::<u32>(file, f64::from),
        (TypeChar::Uint, 2) => widen::<u16>(file, f64::from),
        (TypeChar::Uint, 1) => by_rows::<u8, _>(file, |x| x).map(Numbers::Unsigned),
        (TypeChar::Bool, 1) => by_rows::<bool, _>(file, u8::from).map(Numbers::Unsigned),
        _ => Err(unsupported()),
    }
}

/// A square array of `f64`, from its values row by row.
pub(crate) fn write(size: usize, values: &[f64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let options = npyz::WriteOptions::<f64>::new().default_dtype().shape(&[size as u64; 2]);
    let written = options.writer(&mut bytes).begin_nd().and_then(|mut writer| {
        writer.extend(values.iter().copied())?;
        writer.finish()
    });
    written.expect("a Vec takes any bytes, and the values fill the shape");
    bytes
}

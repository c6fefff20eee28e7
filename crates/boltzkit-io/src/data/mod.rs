//! Rows of data to learn from, in tables and pictures.

mod cells;
mod encode;
mod habits;
mod header;
mod matching;
mod picture;
mod sheet;
mod survey;
mod write;

use std::path::{Path, PathBuf};

use boltzkit::Network;
use boltzkit::learn::Data;
pub use picture::data_png;
pub use write::{data_csv, probabilities_csv};

use crate::error::{Error, Fault, Parsed, Result};
use crate::input::Input;
use crate::table::Table;
use matching::Expected;

/// How to read rows of data. The default reads 0/1, ±1, true/false, yes/no and words.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Reading the data"))]
pub struct DataOptions {
    /// Numbers above this count as 1 and the rest as 0, in one column or in all; may be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "[COLUMN=]NUMBER", allow_hyphen_values = true))]
    pub threshold: Vec<String>,
    /// Read these columns as categories even if they hold numbers
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN,..", value_delimiter = ','))]
    pub categorical: Vec<String>,
    /// Leave these columns out
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN,..", value_delimiter = ','))]
    pub ignore: Vec<String>,
    /// The column that holds each row's count or probability
    #[cfg_attr(feature = "clap", arg(long, alias = "weight", value_name = "COLUMN"))]
    pub weights: Option<String>,
    /// Whether the first row names the columns; by default found from the table
    #[cfg_attr(feature = "clap", arg(long, value_name = "yes|no", hide_possible_values = true))]
    #[cfg_attr(feature = "clap", arg(value_parser = clap::builder::BoolishValueParser::new()))]
    pub header: Option<bool>,
    /// Each row is a picture of this many pixels across
    #[cfg_attr(feature = "clap", arg(long, value_name = "PIXELS"))]
    pub picture_width: Option<usize>,
    /// The character encoding of a text, such as gbk or windows-1252; by default found from the text
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub encoding: Option<crate::Encoding>,
}

/// Reads one table, or PNG pictures and folders of them, and finds how to encode each column.
///
/// ```
/// use boltzkit_io::{DataOptions, data_csv, read_data, write_atomic};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("pets.csv");
/// write_atomic(&path, b"kind;purrs\ncat;yes\ndog;no\nfish;?\n")?;
/// let pets = read_data(&[path], &DataOptions::default())?;
/// assert_eq!(pets.names().iter().collect::<Vec<_>>(), ["kind=cat", "kind=dog", "kind=fish", "purrs"]);
/// assert_eq!(data_csv(&pets), b"kind,purrs\ncat,yes\ndog,no\nfish,?\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_data(paths: &[impl AsRef<Path>], options: &DataOptions) -> Result<Data> {
    read(paths, options, None)
}

/// Reads further rows with the columns of `like`, which are matched by name or else by place.
pub fn read_data_like(paths: &[impl AsRef<Path>], options: &DataOptions, like: &Data) -> Result<Data> {
    read(paths, options, Some(Expected { data: like.emptied(), network: None, are_cues: false }))
}

/// Reads rows for the visible units of `network`.
pub fn read_data_for(paths: &[impl AsRef<Path>], options: &DataOptions, network: &Network) -> Result<Data> {
    read(paths, options, Some(expected(network, false)?))
}

/// Like [`read_data_for`], but columns that the file lacks are unknown, and so are mid-grey pixels.
pub fn read_cues(paths: &[impl AsRef<Path>], options: &DataOptions, network: &Network) -> Result<Data> {
    read(paths, options, Some(expected(network, true)?))
}

fn expected(network: &Network, are_cues: bool) -> Result<Expected<'_>> {
    let data = Data::for_network(network).map_err(|error| Fault::from(error).in_file("the model"))?;
    Ok(Expected { data, network: Some(network), are_cues })
}

fn read(paths: &[impl AsRef<Path>], options: &DataOptions, expected: Option<Expected>) -> Result<Data> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        files.extend(if path.is_dir() { pictures_in(path)? } else { vec![path.to_path_buf()] });
    }
    let mut pictures = expected.as_ref().map(|expected| expected.data.clone());
    for path in &files {
        let input = Input::load(path)?.with_encoding(options.encoding);
        let in_file = |fault: Fault| fault.in_file(&input.name);
        if picture::is_picture(&input.name, &input.bytes) {
            let are_cues = expected.as_ref().is_some_and(|expected| expected.are_cues);
            pictures = Some(picture::add(pictures, &input.bytes, options, are_cues).map_err(in_file)?);
        } else if files.len() == 1 {
            let (table, name) = (input.parse(Table::of)?, input.name);
            // The bytes would take as much room again as the table.
            drop(input.bytes);
            return read_table(table, options, expected).map_err(|fault| fault.in_file(&name));
        } else {
            return Err(in_file(Fault::new(
                "only PNG pictures may be given several at a time; join the tables",
            )));
        }
    }
    pictures
        .filter(|data| !data.is_empty())
        .ok_or_else(|| Fault::new("no file was given").in_file("the data"))
}

/// The PNG files in a folder, by name.
pub(crate) fn pictures_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let name = folder.display().to_string();
    let entries =
        std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        entries.map_err(|cause| Error::Io { action: "read", file: name.clone(), cause })?;
    // A name with a leading dot is a file manager's note on a picture.
    let is_picture = |name: &str| !name.starts_with('.') && picture::is_picture(name, &[]);
    paths.retain(|path| is_picture(&path.file_name().unwrap_or_default().to_string_lossy()));
    paths.sort();
    if paths.is_empty() {
        return Err(Fault::new("the folder holds no PNG pictures; name a file").in_file(&name));
    }
    Ok(paths)
}

fn read_table(mut table: Table, options: &DataOptions, expected: Option<Expected>) -> Parsed<Data> {
    let known = expected.as_ref().map(|expected| &expected.data);
    header::restore_rows(&mut table, known);
    table.check_size()?;
    sheet::require_whole(table.rows().skip(1))?;
    let has_header = options.header.map_or_else(|| header::is_present(&table, known), Ok)?;
    if let Some(expected) = expected.as_ref().filter(|_| !has_header) {
        expected.restore_empty_columns(&mut table);
    }
    let mut sheet = sheet::Sheet::new(&table, has_header, options)?;
    known.inspect(|known| habits::drop_columns(&mut sheet, known));
    let (mut data, sources) = match expected {
        Some(expected) => expected.sources(&sheet)?,
        None => survey::survey(&sheet)?,
    };
    habits::set_thresholds(&mut sheet, &sources, &data)?;
    encode::fill(&mut data, &sheet, &sources)?;
    let mut legend = data.legend().clone();
    habits::record(&mut legend.reading, &sheet, &sources);
    if let Some(width) = options.picture_width {
        legend.picture = Some((width, data.width().checked_div(width).unwrap_or(0)));
    }
    Ok(data.with_legend(legend)?)
}

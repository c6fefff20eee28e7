//! Rows of data to learn from, in tables and pictures.

mod alignment;
mod cells;
mod column_units;
mod encode;
mod filled;
mod header;
mod infer;
mod matching;
mod numeric_columns;
mod picture;
mod saved_options;
mod scales;
mod sheet;
mod thresholds;
mod write;

use std::path::{Path, PathBuf};

use boltzkit::Network;
use boltzkit::learn::Data;
pub use filled::FilledTable;
pub use numeric_columns::read_columns;
pub use picture::data_png;
pub use write::{DataCells, data_csv, probabilities_csv};

use crate::error::{Error, Fault, Parsed, Result};
use crate::fasta::Alignment;
use crate::input::Input;
use crate::table::Table;
use column_units::ColumnUnits;
use filled::CueTable;
use matching::ExpectedColumns;

/// How to read rows of data. The default reads 0/1, ±1, true/false, yes/no, words and numbers.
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
    /// Read these columns as ordered levels; words may need their order, as in size=small<medium<large
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN,..", value_delimiter = ','))]
    pub ordered: Vec<String>,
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
    /// In an alignment, sequences that agree in this share of their positions share one weight; 0.8 by default
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE"))]
    pub identity: Option<f64>,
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
    Ok(Dataset::read(paths, options, DataColumns::Own)?.data)
}

/// Reads further rows with the columns of `like`, which are matched by name or else by place.
pub fn read_data_like(paths: &[impl AsRef<Path>], options: &DataOptions, like: &Data) -> Result<Data> {
    Ok(Dataset::read(paths, options, DataColumns::Like(like))?.data)
}

/// Reads rows for the visible units of `network`.
pub fn read_data_for(paths: &[impl AsRef<Path>], options: &DataOptions, network: &Network) -> Result<Data> {
    Ok(Dataset::read(paths, options, DataColumns::Model(network))?.data)
}

/// Reads cues for `network`, as [`DataColumns::Cues`] describes.
pub fn read_cues(paths: &[impl AsRef<Path>], options: &DataOptions, network: &Network) -> Result<Data> {
    Ok(Dataset::read(paths, options, DataColumns::Cues(network))?.data)
}

/// Which columns the rows must have.
#[derive(Debug, Clone, Copy)]
pub enum DataColumns<'a> {
    /// Any. How to encode them is found from their cells.
    Own,
    /// Those of this data.
    Like(&'a Data),
    /// Those of a model's visible units.
    Model(&'a Network),
    /// The same, but columns that are left out, empty rows and mid-grey pixels are unknown.
    Cues(&'a Network),
}

impl<'a> DataColumns<'a> {
    fn expected(self) -> Result<Option<ExpectedColumns<'a>>> {
        let (data, network) = match self {
            Self::Own => return Ok(None),
            Self::Like(data) => (data.emptied(), None),
            Self::Model(network) | Self::Cues(network) => {
                let data =
                    Data::for_network(network).map_err(|error| Fault::from(error).in_file("the model"))?;
                (data, Some(network))
            }
        };
        Ok(Some(ExpectedColumns { data, network, are_cues: matches!(self, Self::Cues(_)) }))
    }
}

/// Rows of data, and what else is known of where they came from.
///
/// ```
/// use boltzkit::learn::{RecallOptions, TrainOptions, recall, train};
/// use boltzkit_io::{DataColumns, DataOptions, Dataset, write_atomic};
///
/// let folder = tempfile::tempdir()?;
/// let paths = [folder.path().join("pets.csv")];
/// write_atomic(&paths[0], b"kind,purrs\ncat,yes\ndog,no\n")?;
/// let options = DataOptions::default();
/// let pets = Dataset::read(&paths, &options, DataColumns::Own)?;
/// let network = train(&pets.data, &TrainOptions::default())?.network;
///
/// write_atomic(&paths[0], b"purrs,kind\nY,?\n")?;
/// let cues = Dataset::read(&paths, &options, DataColumns::Cues(&network))?;
/// let recalled = recall(&network, &cues.data, &RecallOptions::default())?;
/// assert_eq!(cues.filled(&recalled.rows).unwrap().csv(), b"purrs,kind\nY,cat\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Dataset {
    /// The rows, as units.
    pub data: Data,
    /// What the user should know of how they were read, such as an encoding that was guessed.
    pub notes: Vec<String>,
    cue_table: Option<CueTable>,
}

impl From<Data> for Dataset {
    fn from(data: Data) -> Self {
        Self { data, notes: Vec::new(), cue_table: None }
    }
}

impl Dataset {
    /// Reads one table, or PNG pictures and folders of them.
    pub fn read(paths: &[impl AsRef<Path>], options: &DataOptions, columns: DataColumns) -> Result<Self> {
        let (mut files, expected) = (Vec::new(), columns.expected()?);
        for path in paths.iter().map(AsRef::as_ref) {
            files.extend(if path.is_dir() { pictures_in(path)? } else { vec![path.to_path_buf()] });
        }
        let mut pictures = expected.as_ref().map(|expected| expected.data.clone());
        for path in &files {
            let input = Input::load(path)?.with_encoding(options.encoding);
            let in_file = |fault: Fault| fault.in_file(&input.name);
            if picture::is_picture(&input.name, &input.bytes) {
                let are_cues = matches!(columns, DataColumns::Cues(_));
                pictures = Some(picture::add(pictures, &input.bytes, options, are_cues).map_err(in_file)?);
            } else if files.len() == 1 {
                if let Some(alignment) = input.parse(Alignment::of)? {
                    return alignment::read(alignment, &input.name, options, columns);
                }
                if options.identity.is_some() {
                    return Err(in_file(Fault::new("--identity is for an alignment in FASTA; leave it out")));
                }
                let table = input.parse(Table::of)?;
                let footnote = table.footnote_lines();
                let (notes, name) = (input.encoding_note().into_iter().chain(footnote).collect(), input.name);
                // The bytes would take as much room again as the table.
                drop(input.bytes);
                let read =
                    read_table(table, options, expected, false).map_err(|fault| fault.in_file(&name))?;
                return Ok(Self { notes: [notes, read.notes].concat(), ..read });
            } else {
                return Err(in_file(Fault::new(
                    "only PNG pictures may be given several at a time; join the tables",
                )));
            }
        }
        let data = pictures.filter(|data| !data.is_empty());
        data.map(Self::from).ok_or_else(|| Fault::new("no file was given").in_file("the data"))
    }

    /// Reads a data frame, whose missing cells are `?`. Among words, `NA` and the like are words too.
    pub fn from_frame(frame: Table, options: &DataOptions, columns: DataColumns) -> Result<Self> {
        let name = frame.name().to_string();
        read_table(frame, options, columns.expected()?, true).map_err(|fault| fault.in_file(&name))
    }

    /// The table that these cues came from, with the cells of the `recalled` rows. Pictures have none.
    pub fn filled<'a>(&'a self, recalled: &'a Data) -> Option<FilledTable<'a>> {
        let table = self.cue_table.as_ref().filter(|_| recalled.width() == self.data.width())?;
        Some(FilledTable { table, cues: &self.data, recalled })
    }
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

fn read_table(
    mut table: Table,
    options: &DataOptions,
    expected: Option<ExpectedColumns>,
    is_frame: bool,
) -> Parsed<Dataset> {
    let known = expected.as_ref().map(|expected| &expected.data);
    let are_cues = expected.as_ref().is_some_and(|expected| expected.are_cues);
    header::restore_rows(&mut table, known);
    table.check_size()?;
    sheet::require_whole(table.rows().skip(1))?;
    let has_header = options.header.map_or_else(|| header::is_present(&table, known), Ok)?;
    if let Some(expected) = expected.as_ref().filter(|_| !has_header) {
        expected.restore_empty_columns(&mut table);
    }
    if are_cues {
        table.restore_empty_rows(has_header);
        table.check_size()?;
    }
    let mut notes = Vec::new();
    if !are_cues {
        notes.extend(table.drop_statistics(has_header));
    }
    let mut sheet = sheet::DataSheet::new(&table, has_header, options)?;
    known.inspect(|known| saved_options::drop_columns(&mut sheet, known));
    // Every cue is answered, whatever its count.
    sheet.weights.take_if(|_| are_cues);
    sheet.is_frame = is_frame;
    if is_frame && expected.is_none() {
        sheet.take_na_as_words();
    }
    let (mut data, mapping) = match expected {
        Some(expected) => expected.mapping(&sheet, &mut notes)?,
        None => infer::infer_units(&sheet, &mut notes)?,
    };
    for (column, target) in sheet.columns.iter_mut().zip(&mapping) {
        column.threshold.take_if(|_| target.scale(&data).is_some());
    }
    sheet.set_saved_thresholds(&mapping, &data)?;
    let mut legend = data.legend().clone();
    saved_options::record(&mut legend.reading, &sheet, &mapping);
    if let Some(width) = options.picture_width {
        legend.picture = Some((width, data.width().checked_div(width).unwrap_or(0)));
    }
    data = data.with_legend(legend)?;
    sheet.require_thresholds_used(&mapping, &data)?;
    encode::fill(&mut data, &sheet, &mapping)?;
    let mut by_place = vec![ColumnUnits::Skipped; table.width()];
    sheet.columns.iter().zip(mapping).for_each(|(column, target)| by_place[column.place] = target);
    let cue_table = are_cues.then(|| CueTable::new(&table, has_header, &by_place, &data));
    Ok(Dataset { data, notes, cue_table })
}

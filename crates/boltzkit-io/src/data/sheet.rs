//! A data table with its columns named, and the options that name them applied.

use std::collections::HashSet;

use super::DataOptions;
use super::cells::CellValue;
use crate::error::{Fault, Parsed, quoted};
use crate::names::folded;
use crate::{Row, Table};

pub(super) struct DataSheet<'a> {
    table: &'a Table,
    pub has_header: bool,
    pub is_frame: bool,
    /// Those that are to become units.
    pub columns: Vec<DataColumn>,
    pub weights: Option<DataColumn>,
    /// The names of the columns that were left out.
    pub ignored: Vec<String>,
    /// The threshold that was given for all columns.
    pub common_threshold: Option<f64>,
    /// The names of the columns that were given a threshold of their own.
    pub named_in_thresholds: Vec<String>,
}

#[derive(Clone, Default)]
pub(super) struct DataColumn {
    pub place: usize,
    pub name: String,
    pub threshold: Option<f64>,
    pub is_categorical: bool,
    /// If the column was called ordered, the words that were listed for it.
    pub order: Option<Vec<String>>,
    /// Whether `NA`, `null` and the like are words in this column.
    pub has_na_words: bool,
}

impl DataColumn {
    pub fn is_headed_as_ids(&self) -> bool {
        folded(&self.name).rsplit(['_', ' ', '-', '.']).next() == Some("id")
            || ["Id", "ID"]
                .iter()
                .any(|end| self.name.strip_suffix(end).is_some_and(|stem| stem.ends_with(char::is_lowercase)))
    }

    #[inline]
    pub fn cell(&self, row: Row) -> Parsed<CellValue> {
        let is_word = || self.has_na_words && row.text(self.place).contains(char::is_alphabetic);
        CellValue::at(row, self.place)
            .map(|cell| if cell == CellValue::Unknown && is_word() { CellValue::Word } else { cell })
    }
}

impl<'a> DataSheet<'a> {
    pub fn new(table: &'a Table, has_header: bool, options: &DataOptions) -> Parsed<Self> {
        let first = table.row(0);
        // A data frame writes its row numbers under an empty heading.
        let places = usize::from(
            has_header
                && first.heads_an_index()
                && table.width() > 1
                && (first.is_blank(0) || Row::are_numbered(table.rows().skip(1).filter(|row| row.len() > 0))),
        )..table.width();
        let name =
            |place: usize| if has_header { first.text(place).into_owned() } else { (place + 1).to_string() };
        let column = |place| DataColumn { place, name: name(place), ..DataColumn::default() };
        let columns = places.map(column).collect();
        let mut sheet = Self {
            table,
            has_header,
            is_frame: false,
            columns,
            weights: None,
            ignored: Vec::new(),
            common_threshold: None,
            named_in_thresholds: Vec::new(),
        };
        if sheet.rows().len() == 0 {
            return Err(first.fault("there are no rows below this header; if it is a row, say --header no"));
        }
        require_whole(sheet.rows().take(1))?;
        let mut seen = HashSet::new();
        for DataColumn { place, name, .. } in &sheet.columns {
            if name.is_empty() || !seen.insert(name) {
                let number = first.column_number(*place);
                return Err(first.fault(format!(
                    "column {number} needs a name of its own, not {}; if this is no header, say --header no",
                    quoted(name)
                )));
            }
        }
        for name in &options.categorical {
            let at = sheet.find("categorical", name)?;
            sheet.columns[at].is_categorical = true;
        }
        sheet.set_orders(&options.ordered)?;
        sheet.set_given_thresholds(&options.threshold)?;
        sheet.weights = options
            .weights
            .as_ref()
            .map(|name| sheet.find("weights", name))
            .transpose()?
            .map(|at| sheet.columns[at].clone());
        let ignored =
            options.ignore.iter().map(|name| Ok(sheet.columns[sheet.find("ignore", name)?].name.clone()));
        sheet.ignored = ignored.collect::<Parsed<_>>()?;
        sheet.drop_unused();
        Ok(sheet)
    }

    /// A data frame has its own mark for a missing cell, so `NA` is a word there, except among numbers.
    pub fn take_na_as_words(&mut self) {
        for at in 0..self.columns.len() {
            self.columns[at].has_na_words = self.numbers(self.columns[at].place).next().is_none();
        }
    }

    pub fn drop_unused(&mut self) {
        let dropped: HashSet<&String> =
            self.ignored.iter().chain(self.weights.iter().map(|column| &column.name)).collect();
        self.columns.retain(|column| !dropped.contains(&column.name));
    }

    /// The cells of a column that are numbers, with their rows.
    pub fn numbers(&self, place: usize) -> impl Iterator<Item = (Row<'a>, f64)> + use<'a> {
        self.rows().filter_map(move |row| match CellValue::at(row, place) {
            Ok(CellValue::Number(number)) => Some((row, number)),
            _ => None,
        })
    }

    /// The column of this name, or else of one like it.
    pub fn position(&self, name: &str) -> Option<usize> {
        let (name, names) = (name.trim(), || self.columns.iter().map(|column| column.name.as_str()));
        names().position(|own| own == name).or_else(|| names().position(|own| folded(own) == folded(name)))
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'a>> + use<'a> {
        self.table.rows().skip(self.has_header.into())
    }

    pub fn find(&self, option: &str, name: &str) -> Parsed<usize> {
        self.position(name).ok_or_else(|| {
            let shown: Vec<String> = self.columns.iter().take(8).map(|column| quoted(&column.name)).collect();
            let more = if self.columns.len() > shown.len() { " and more" } else { "" };
            Fault::new(format!(
                "--{option} names {}, but the columns are {}{more}",
                quoted(name),
                shown.join(", ")
            ))
        })
    }
}

/// Refuses a line of text that ends early, as that of a file which is cut short does.
pub(super) fn require_whole<'a>(mut rows: impl Iterator<Item = Row<'a>>) -> Parsed<()> {
    let problem = "this row has fewer cells than others; write ? for each unknown one";
    rows.find(Row::is_short).map_or(Ok(()), |short| Err(short.fault(problem)))
}

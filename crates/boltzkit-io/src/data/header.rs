//! Finds a data table's header, and applies the options that name its columns.

use std::collections::HashSet;

use boltzkit::learn::Data;

use super::DataOptions;
use super::cells::Cell;
use crate::error::{Fault, Parsed, quoted};
use crate::names::folded;
use crate::{Row, Table};

/// Whether the first row names the columns. `known` has the columns that are expected, if any are.
pub(super) fn is_present(table: &Table, known: Option<&Data>) -> bool {
    if table.is_array() {
        return false;
    }
    let (first, columns) = (table.row(0), 0..table.width());
    let cell = |row, column| Cell::at(row, column).unwrap_or(Cell::Word);
    let below =
        |column| table.rows().skip(1).map(move |row| cell(row, column)).filter(|&cell| cell != Cell::Unknown);
    let words: Vec<usize> = columns.clone().filter(|&column| cell(first, column) == Cell::Word).collect();
    if let Some(known) = known.filter(|_| !words.is_empty()) {
        let levels = known.legend().categories.iter().flat_map(|category| &category.levels);
        let levels: HashSet<String> = levels.map(|level| folded(level)).collect();
        let names = known.legend().categories.iter().map(|category| category.column.as_str().into());
        let names: HashSet<String> = names.chain(known.names().iter()).map(|name| folded(&name)).collect();
        let count = |set: &HashSet<String>| {
            words.iter().filter(|&&at| set.contains(&folded(&first.text(at)))).count()
        };
        if count(&names) + count(&levels) > 0 {
            return count(&names) >= count(&levels);
        }
    }
    if words
        .iter()
        .any(|&column| below(column).next().is_some() && below(column).all(|cell| cell != Cell::Word))
    {
        return true;
    }
    let labels: Vec<Cell> =
        columns.clone().map(|column| cell(first, column)).skip(usize::from(first.is_blank(0))).collect();
    if labels.iter().all(|label| matches!(label, Cell::Number(_))) {
        let counts_from =
            |start: u32| labels.iter().zip(start..).all(|(&label, at)| label == Cell::Number(at.into()));
        let is_distinct =
            columns.clone().map(|at| first.text(at)).collect::<HashSet<_>>().len() == table.width();
        let is_binary = || columns.clone().all(|column| below(column).all(|cell| cell.bit().is_some()));
        let is_unlike = labels.iter().filter(|label| label.bit().is_none()).count() * 2 > labels.len();
        let counts = (counts_from(0) && (labels.len() > 2 || first.is_blank(0)))
            || (counts_from(1) && labels.len() > 1);
        return counts || (is_distinct && is_unlike && table.len() > 1 && is_binary());
    }
    // Over columns of words, a header is a row whose words do not come again.
    let recurs = |&&column: &&usize| {
        let word = folded(&first.text(column));
        table.rows().skip(1).any(|row| folded(&row.text(column)) == word)
    };
    words.len() == labels.len() && words.iter().filter(recurs).count() * 2 < words.len()
}

/// A table with its columns named.
pub(super) struct Sheet<'a> {
    table: &'a Table,
    pub has_header: bool,
    /// Those that are to become units.
    pub columns: Vec<Column>,
    pub weights: Option<usize>,
}

pub(super) struct Column {
    pub place: usize,
    pub name: String,
    pub threshold: Option<f64>,
    pub is_categorical: bool,
}

impl<'a> Sheet<'a> {
    pub fn new(table: &'a Table, has_header: bool, options: &DataOptions) -> Parsed<Self> {
        let first = table.row(0);
        // A data frame writes its row numbers under an empty heading.
        let places = usize::from(has_header && first.is_blank(0))..table.width();
        let name =
            |place: usize| if has_header { first.text(place).into_owned() } else { (place + 1).to_string() };
        let column = |place| Column { place, name: name(place), threshold: None, is_categorical: false };
        let mut sheet = Self { table, has_header, columns: places.map(column).collect(), weights: None };
        if sheet.rows().len() == 0 {
            return Err(first.fault("there are no rows below this header; if it is a row, say --header no"));
        }
        if let Some(short) = sheet.rows().find(Row::is_short) {
            let width = table.width();
            return Err(short.fault(format!(
                "this row has fewer than the table's {width} cells; write ? for each unknown one"
            )));
        }
        let mut seen = HashSet::new();
        for Column { place, name, .. } in &sheet.columns {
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
        sheet.set_thresholds(&options.threshold)?;
        sheet.weights = options.weights.as_ref().map(|name| sheet.find("weights", name)).transpose()?;
        sheet.weights = sheet.weights.map(|at| sheet.columns[at].place);
        let ignored = options.ignore.iter().map(|name| Ok(sheet.columns[sheet.find("ignore", name)?].place));
        let dropped: HashSet<usize> = ignored.chain(sheet.weights.map(Ok)).collect::<Parsed<_>>()?;
        sheet.columns.retain(|column| !dropped.contains(&column.place));
        Ok(sheet)
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'a>> + use<'a> {
        self.table.rows().skip(self.has_header.into())
    }

    fn find(&self, option: &str, name: &str) -> Parsed<usize> {
        let (name, names) = (name.trim(), || self.columns.iter().map(|column| column.name.as_str()));
        let found = names()
            .position(|own| own == name)
            .or_else(|| names().position(|own| folded(own) == folded(name)));
        found.ok_or_else(|| {
            let shown: Vec<String> = names().take(8).map(quoted).collect();
            let more = if self.columns.len() > shown.len() { " and more" } else { "" };
            Fault::new(format!(
                "--{option} names {}, but the columns are {}{more}",
                quoted(name),
                shown.join(", ")
            ))
        })
    }

    fn set_thresholds(&mut self, texts: &[String]) -> Parsed<()> {
        for text in texts {
            let (name, number) =
                text.rsplit_once('=').map_or((None, text.as_str()), |(name, rest)| (Some(name), rest));
            let at = name.map(|name| self.find("threshold", name)).transpose()?;
            let number = threshold(number)?;
            for (index, column) in self.columns.iter_mut().enumerate() {
                let cells = || self.table.rows().skip(1).filter_map(|row| Cell::at(row, column.place).ok());
                // Named columns are unlike things, so a threshold for all spares those that are bits already.
                let is_bits = || cells().all(|cell| cell == Cell::Unknown || cell.bit().is_some());
                let is_spared = || column.threshold.is_some() || (self.has_header && is_bits());
                if at.map_or_else(|| !is_spared(), |at| at == index) {
                    column.threshold = Some(number);
                }
            }
        }
        Ok(())
    }
}

pub(super) fn threshold(text: &str) -> Parsed<f64> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| {
        Fault::new(format!("--threshold needs a number, as in 0.5 or age=40, not {}", quoted(text)))
    })
}

//! Which units a column of a table stands for.

use boltzkit::learn::Data;

/// The units that a column of a table sets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum ColumnUnits {
    Unit(usize),
    /// The units of the category at this place in the legend.
    Category(usize),
    Skipped,
}

impl ColumnUnits {
    /// The columns that `data` is decoded to.
    pub fn columns_of(data: &Data) -> Vec<Self> {
        let mut columns: Vec<Self> = (0..data.width()).map(Self::Unit).collect();
        for (at, category) in data.legend().categories.iter().enumerate() {
            category.units.iter().for_each(|&unit| columns[unit] = Self::Skipped);
            columns[category.units[0]] = Self::Category(at);
        }
        columns.retain(|&column| column != Self::Skipped);
        columns
    }

    pub fn units(self, data: &Data) -> Vec<usize> {
        match self {
            Self::Unit(unit) => vec![unit],
            Self::Category(at) => data.legend().categories[at].units.clone(),
            Self::Skipped => Vec::new(),
        }
    }

    /// The column's value in a row, if it is known: 0 or 1 for a unit, or the place of a category's level.
    #[inline]
    pub fn level(self, data: &Data, row: usize) -> Option<usize> {
        match self {
            Self::Unit(unit) => data.get(row, unit).map(usize::from),
            Self::Category(at) => {
                let category = &data.legend().categories[at];
                let is_known = category.units.iter().all(|&unit| data.get(row, unit).is_some());
                category.level(|unit| data.get(row, unit) == Some(true)).filter(|_| is_known)
            }
            Self::Skipped => None,
        }
    }

    /// The text of each [`level`](Self::level).
    pub fn level_texts(self, data: &Data) -> Vec<String> {
        match self {
            Self::Unit(_) => [false, true].map(|on| data.values().value(on).to_string()).into(),
            Self::Category(at) => data.legend().categories[at].levels.clone(),
            Self::Skipped => Vec::new(),
        }
    }

    pub fn name(self, data: &Data) -> String {
        match self {
            Self::Unit(unit) => data.names().get(unit).into(),
            Self::Category(at) => data.legend().categories[at].column.clone(),
            Self::Skipped => String::new(),
        }
    }
}

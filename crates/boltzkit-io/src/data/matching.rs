//! Matches a table's columns to the units that are expected.

use std::collections::HashMap;

use boltzkit::learn::Data;
use boltzkit::{Network, Role};

use super::column_units::ColumnUnits;
use super::sheet::DataSheet;
use crate::Table;
use crate::error::{Fault, Parsed, quoted};
use crate::names::folded;

pub(super) struct ExpectedColumns<'a> {
    /// The units, with no rows.
    pub data: Data,
    pub network: Option<&'a Network>,
    /// Whether columns may be left out.
    pub are_cues: bool,
}

impl ExpectedColumns<'_> {
    /// The lists of columns that a table with no header may have: as the data had them, one for
    /// each unit, and for cues, the first without the outputs.
    fn layouts(&self) -> Vec<Vec<ColumnUnits>> {
        let columns = ColumnUnits::columns_of(&self.data);
        let mut layouts = vec![columns.clone(), (0..self.data.width()).map(ColumnUnits::Unit).collect()];
        if let Some(network) = self.network.filter(|_| self.are_cues) {
            let roles: Vec<Role> = network.visible_units().map(|unit| network.role(unit)).collect();
            layouts.push(
                columns
                    .into_iter()
                    .filter(|target| roles[target.units(&self.data)[0]] != Role::Output)
                    .collect(),
            );
        }
        layouts
    }

    fn is_hidden(&self, name: &str) -> bool {
        self.network.is_some_and(|network| {
            network.names().find(name).is_some_and(|unit| network.role(unit) == Role::Hidden)
        })
    }

    /// With no header, a column that is empty throughout still takes its place.
    pub fn restore_empty_columns(&self, table: &mut Table) {
        let width = ColumnUnits::columns_of(&self.data).len();
        if table.width() < width {
            table.restore_empty_columns(width);
        }
    }

    pub fn mapping(self, sheet: &DataSheet, notes: &mut Vec<String>) -> Parsed<(Data, Vec<ColumnUnits>)> {
        let data = &self.data;
        let all = (0..data.width()).map(ColumnUnits::Unit).chain(ColumnUnits::columns_of(data));
        let exact: HashMap<String, ColumnUnits> = all.map(|target| (target.name(data), target)).collect();
        let mut loose = HashMap::new();
        for (name, &target) in &exact {
            loose.entry(folded(name)).and_modify(|found| *found = None).or_insert(Some(target));
        }
        let find = |name: &str| exact.get(name).copied().or_else(|| *loose.get(&folded(name))?);
        let is_numbered =
            exact.keys().all(|name| name.split('=').next().is_some_and(|stem| stem.parse::<u32>().is_ok()));
        let is_known = |name: &str| find(name).is_some() || self.is_hidden(name);
        let by_place =
            !sheet.has_header || (is_numbered && !sheet.columns.iter().all(|column| is_known(&column.name)));
        if by_place {
            let layouts = self.layouts();
            let (found, wanted) = (sheet.columns.len(), layouts[0].len());
            let problem = format!(
                "the table has {found} columns, but {wanted} are expected; add a header, or check the file"
            );
            let layout = layouts
                .into_iter()
                .find(|layout| layout.len() == found)
                .ok_or_else(|| Fault::new(problem))?;
            return Ok((self.data, layout));
        }
        let (mut mapping, mut taken, mut extra) = (Vec::new(), vec![false; data.width()], Vec::new());
        for name in sheet.columns.iter().map(|column| &column.name) {
            extra.extend((!is_known(name)).then_some(name));
            let target = find(name).unwrap_or(ColumnUnits::Skipped);
            if target.units(data).into_iter().any(|unit| std::mem::replace(&mut taken[unit], true)) {
                return Err(Fault::new(format!("column {} repeats another; leave one out", quoted(name))));
            }
            mapping.push(target);
        }
        if let Some(name) = extra.first() {
            // Beside all the model's columns, another cannot be a misspelling of one.
            if !self.are_cues || taken.contains(&false) {
                let problem = format!("is not expected; rename it, or say --ignore {name}");
                return Err(Fault::new(format!("column {} {problem}", quoted(name))));
            }
            let names = Vec::from_iter(extra.iter().map(|name| quoted(name))).join(", ");
            notes.push(format!("these columns are not the model's, and stay as they are: {names}"));
        }
        let is_lacking = |target: &ColumnUnits| target.units(data).iter().any(|&unit| !taken[unit]);
        if let Some(lacking) =
            ColumnUnits::columns_of(data).into_iter().find(is_lacking).filter(|_| !self.are_cues)
        {
            let name = quoted(&lacking.name(data));
            return Err(Fault::new(format!(
                "there is no column {name}; add it, with ? in the cells that are unknown"
            )));
        }
        Ok((self.data, mapping))
    }
}

//! Reads a point: a number for each variable of a formula or a constrained model.

use boltzkit::Names;

use super::solver_points;
use super::table::ExpectedValues;
use super::values::{self, GivenValue};
use crate::error::{Fault, Parsed, Result, quoted};
use crate::input::{Input, Source};
use crate::names::Lookup;
use crate::numbers::lone_number;

/// Reads one number for each of `names`, in their order.
///
/// The file is a JSON object with `variables` and `solution`, a table with the names down its first
/// column or across its first row, the numbers alone, or what Gurobi, CPLEX, HiGHS, SCIP or CBC saved.
pub fn read_point<'a>(file: impl Into<Source<'a>>, names: &Names) -> Result<Vec<f64>> {
    let lookup = Lookup::new(names);
    let wanted = ExpectedValues { size: names.len(), find: &|name| lookup.find(name) };
    Input::load_solution(file.into())?.parse(|input| {
        let given =
            values::read(input, |text| solver_points::read(text, &lookup), |table| wanted.in_table(table))?;
        values::assign(&given, &lookup, number)
    })
}

/// Like [`read_point`], for whole numbers. A value within 1e-6 of one, as solvers write them, is rounded.
pub fn read_integers<'a>(file: impl Into<Source<'a>>, names: &Names) -> Result<Vec<i64>> {
    let file = file.into();
    let point = read_point(file, names)?;
    let Some(index) = point.iter().position(|value| (value - value.round()).abs() > 1e-6) else {
        return Ok(point.iter().map(|value| value.round() as i64).collect());
    };
    let problem = format!("{} cannot be {}; give a whole number", quoted(&names.get(index)), point[index]);
    Err(Fault::new(problem).in_file(&file.path.display().to_string()))
}

/// Like [`read_point`], for a point that is typed as `x=1,y=-2.5` or `1,-2.5`. Errors call it `label`.
///
/// ```
/// let names = boltzkit::Names::listed(["x", "y[1,2]"])?;
/// assert_eq!(boltzkit_io::parse_point("start", "y[1,2] = -2.5, x=1", &names)?, [1.0, -2.5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn parse_point(label: &str, text: &str, names: &Names) -> Result<Vec<f64>> {
    let text = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
    let mut is_in_index = false;
    let items = text.split(|c: char| {
        is_in_index = c == '[' || (is_in_index && c != ']');
        !is_in_index && (c.is_whitespace() || ",;，".contains(c))
    });
    let given = items.filter(|item| !item.is_empty()).map(|item| {
        let (name, value) = item.split_once('=').map_or((None, item), |(name, value)| (Some(name), value));
        GivenValue { line: None, name: name.map(Into::into), value: value.into() }
    });
    values::assign(&given.collect::<Vec<_>>(), &Lookup::new(names), number)
        .map_err(|fault| fault.in_file(label))
}

pub(super) fn number(item: &GivenValue) -> Parsed<f64> {
    let number = lone_number(&item.value).ok().filter(|number| number.is_finite());
    number
        .ok_or_else(|| item.fault(format!("{} is not a number; write one such as -2.5", quoted(&item.value))))
}

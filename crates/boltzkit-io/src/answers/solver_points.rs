//! A point as HiGHS, SCIP, CBC and CPLEX save it. Gurobi's file is a plain table of names and values.

use std::collections::HashSet;

use super::values::GivenValue;
use crate::error::{Fault, Parsed};
use crate::lines::numbered_lines;
use crate::names::Lookup;

/// The values in a solver's file, if the text is one.
pub(super) fn read(text: &str, lookup: &Lookup) -> Parsed<Option<Vec<GivenValue>>> {
    let lines =
        || numbered_lines(text).map(|(number, line)| (number, line.trim())).filter(|line| !line.1.is_empty());
    let rows = || lines().map(|(number, line)| (number, Vec::from_iter(line.split_whitespace())));
    let given = |line: usize, name: &str, value: &str| GivenValue {
        name: Some(name.into()),
        ..GivenValue::on_line(line, value)
    };
    let mut top = lines().map(|line| line.1);
    let (first, second) = (top.next().unwrap_or_default(), top.next().unwrap_or_default());
    let (mut values, omits_zeros) = (Vec::new(), !first.starts_with(['M', '<']) && first != "Columns");
    let unreadable =
        |line| Fault::at(line, "this line does not give a variable and its value; save the solution again");
    if first == "Model status" {
        // HiGHS. The dual values follow under the same headings.
        let primal = rows().take_while(|row| !row.1.starts_with(&["#", "Dual"]));
        let columns = primal.skip_while(|row| !row.1.starts_with(&["#", "Columns"]));
        for (line, words) in columns.skip(1).take_while(|row| row.1[0] != "#") {
            let [name, value, ..] = words[..] else { return Err(unreadable(line)) };
            values.push(given(line, name, value));
        }
        // Its sparse style gives the count with a minus sign.
        if text.contains("# Columns -") {
            return Ok(Some(with_zeros(values, lookup)));
        }
    } else if first == "Columns" && second.starts_with("Index") {
        // HiGHS's table for reading, in which the status and the dual value may be blank.
        for (line, words) in rows().skip(2).take_while(|row| row.1 != ["Rows"]) {
            let mut numbers = words.iter().filter(|word| word.parse::<f64>().is_ok());
            values.push(given(line, words[words.len() - 1], numbers.nth(3).ok_or_else(|| unreadable(line))?));
        }
    } else if first.starts_with("solution status:") || first.starts_with("objective value:") {
        // SCIP.
        for (line, words) in rows().filter(|row| !row.1.get(1).is_some_and(|word| word.ends_with(':'))) {
            match words[..] {
                ["no", "solution", ..] => return Err(no_point()),
                [name, value, ..] => values.push(given(line, name, value)),
                _ => return Err(unreadable(line)),
            }
        }
    } else if first.contains(" - objective value ") {
        // CBC, which stars a value that is not feasible. The rows may be listed first, and are numbered apart.
        for (line, words) in rows().skip(1) {
            let [index, name, value, _] = words[usize::from(words[0] == "**")..] else {
                return Err(unreadable(line));
            };
            values.truncate(if index == "0" { 0 } else { usize::MAX });
            values.push(given(line, name, value));
        }
    } else if first.starts_with("<CPLEXSolution") || second.starts_with("<CPLEXSolution") {
        // Of several solutions, the first is read.
        let own = lines().take_while(|line| line.1 != "</variables>");
        for (line, element) in own.filter(|line| line.1.starts_with("<variable ")) {
            let attribute = |key: &str| element.split_once(&format!(" {key}=\""))?.1.split('"').next();
            let (name, value) = attribute("name").zip(attribute("value")).ok_or_else(|| unreadable(line))?;
            values.push(given(line, name, value));
        }
    } else {
        return Ok(None);
    }
    match omits_zeros {
        true => Ok(Some(with_zeros(values, lookup))),
        false if values.is_empty() => Err(no_point()),
        false => Ok(Some(values)),
    }
}

fn no_point() -> Fault {
    Fault::new("the solver saved no point in this file; check whether it found one")
}

/// Adds a 0 for each variable that is not listed.
fn with_zeros(mut values: Vec<GivenValue>, lookup: &Lookup) -> Vec<GivenValue> {
    let listed: HashSet<usize> =
        values.iter().filter_map(|given| lookup.find(given.name.as_ref()?)).collect();
    let others = (0..lookup.names.len()).filter(|index| !listed.contains(index));
    let zero =
        |index| GivenValue { line: None, name: Some(lookup.names.get(index).into()), value: "0".into() };
    values.extend(others.map(zero));
    values
}

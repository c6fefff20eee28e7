//! Reads a state of binary variables.

use boltzkit::{Names, Network, Values};

use super::solver_output;
use super::table::{ExpectedValues, truth};
use super::values::{self, GivenValue, filled_lines};
use crate::error::{Parsed, Result, quoted};
use crate::input::{Input, Source};
use crate::names::Lookup;
use crate::numbers::lone_number;

/// Reads a solution of `network`, in the network's own order and values.
///
/// The file is a JSON object with `variables` and `solution`, a table of names and values (of
/// which the first answer is read), or a plain list of values. 0 and −1 stand for each other.
pub fn read_solution<'a>(file: impl Into<Source<'a>>, network: &Network) -> Result<Vec<i8>> {
    let highest = network.legend().scales.iter().map(|scale| (scale.levels.len() - 1) as i8).fold(1, i8::max);
    Input::load_solution(file.into())?
        .parse(|input| state_in(input, network.names(), network.values(), highest))
}

/// Like [`read_solution`], for any binary variables. Both also take what SAT and MaxSAT solvers print.
pub fn read_bits<'a>(file: impl Into<Source<'a>>, names: &Names, kind: Values) -> Result<Vec<i8>> {
    read_state(file.into(), std::slice::from_ref(names), kind)
}

/// The same for bits that may go by any one of these `namings`. A fault is that of the first.
pub(crate) fn read_state(file: Source<'_>, namings: &[Names], kind: Values) -> Result<Vec<i8>> {
    Input::load_solution(file)?.parse(|input| {
        let mut states = namings.iter().map(|names| state_in(input, names, kind, 1));
        let first = states.next().expect("there is a naming");
        first.or_else(|fault| states.find_map(Parsed::ok).ok_or(fault))
    })
}

fn state_in(input: &Input, names: &Names, kind: Values, highest: i8) -> Parsed<Vec<i8>> {
    let lookup = Lookup::new(names);
    let wanted = ExpectedValues { size: names.len(), find: &|name| lookup.find(name) };
    let mut off = None;
    let value_of = |item: &GivenValue| {
        let value = level(&item.value, highest).ok_or_else(|| {
            item.fault(format!("{} is not a variable's value; write 0 or 1, or -1 or 1", quoted(&item.value)))
        })?;
        if value < 1 && *off.get_or_insert(value) != value {
            return Err(item.fault("the solution has both 0 and -1; use 0 and 1, or -1 and 1"));
        }
        Ok(if value > 0 { value } else { kind.value(false) })
    };
    // The levels of ordered units could pass for literals.
    let printed = |text: &str| if highest == 1 { solver_output::read(text, names) } else { Ok(None) };
    let from_text = |text: &str| Ok(printed(text)?.or_else(|| list(text, names.len(), highest)));
    let given = values::read(input, from_text, |table| wanted.in_table(table))?;
    values::assign(&given, &lookup, value_of)
}

fn list(text: &str, size: usize, highest: i8) -> Option<Vec<GivenValue>> {
    // Variables called 0 and 1 beside their values make a table that looks like a list.
    let is_table = |list: &Vec<GivenValue>| size <= 2 && list.len() == 2 * size && filled_lines(text) == size;
    values::from_list(text, |word| level(word, highest).is_some()).filter(|list| !is_table(list))
}

/// The value that a word stands for, from −1 up to the `highest` level of an ordered unit.
fn level(word: &str, highest: i8) -> Option<i8> {
    let number = lone_number(word).ok().or_else(|| truth(word).map(f64::from))?;
    (-1..=highest).find(|&level| f64::from(level) == number)
}

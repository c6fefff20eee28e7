//! Writes tours and assignments as tables, and in the forms of TSPLIB and QAPLIB.
//!
//! Each answer is an objective and an order. An order that does not fit its model is a panic.

use boltzkit::Names;
use boltzkit::assignment::Layout;
use boltzkit::tour::Cities;

use crate::formats::push;
use crate::table::delimited::{encode, guard};

/// A CSV table of the cities' names in the order of the visits, with a column for each answer.
///
/// ```
/// let cities = boltzkit::tour::Cities::from_matrix(2, vec![0.0, 1.0, 2.0, 0.0])?;
/// assert_eq!(boltzkit_io::tours_csv(&cities, &[(3.0, &[1, 0])]), b"stop,city\n1,2\n2,1\n");
/// # Ok::<(), boltzkit::Error>(())
/// ```
pub fn tours_csv(cities: &Cities, answers: &[(f64, &[usize])]) -> Vec<u8> {
    table(["stop", "city"], cities.names(), answers)
}

/// A CSV table of each facility's location, with a column for each answer.
pub fn assignments_csv(layout: &Layout, answers: &[(f64, &[usize])]) -> Vec<u8> {
    table(["facility", "location"], &layout.names(), answers)
}

fn table([counter, heading]: [&str; 2], names: &Names, answers: &[(f64, &[usize])]) -> Vec<u8> {
    let mut text = String::from(counter);
    for (number, (objective, _)) in (1..).zip(answers) {
        match answers.len() {
            1 => push(&mut text, format_args!(",{heading}")),
            _ => push(&mut text, format_args!(",answer {number} (objective {objective})")),
        }
    }
    for row in 0..names.len() {
        push(&mut text, format_args!("\n{}", row + 1));
        answers
            .iter()
            .for_each(|(_, order)| push(&mut text, format_args!(",{}", guard(&names.get(order[row])))));
    }
    encode(text + "\n")
}

/// A TSPLIB tour file. It numbers the cities from 1 in the model's order, whatever their names.
pub fn tsplib_tour(length: f64, order: &[usize]) -> Vec<u8> {
    let count = order.len();
    let mut text =
        format!("NAME : tour\nCOMMENT : Length = {length}\nTYPE : TOUR\nDIMENSION : {count}\nTOUR_SECTION\n");
    order.iter().for_each(|city| push(&mut text, format_args!("{}\n", city + 1)));
    (text + "-1\nEOF\n").into_bytes()
}

/// A QAPLIB solution file: the size, the cost, and each facility's location from 1.
pub fn qaplib_solution(cost: f64, order: &[usize]) -> Vec<u8> {
    let locations: Vec<String> = order.iter().map(|location| (location + 1).to_string()).collect();
    format!("{} {cost}\n{}\n", order.len(), locations.join(" ")).into_bytes()
}

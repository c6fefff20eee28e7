//! Solomon's text: the number of vehicles and their capacity, then seven numbers for each place.

use boltzkit::tour::{Cities, Metric};
use boltzkit::vehicles::{Deliveries, Fleet, Visit};

use super::FleetOptions;
use crate::error::{AtLine, Fault, Parsed};
use crate::lines::{Lines, starts_with_number, words};
use crate::names::names_from;
use crate::numbers::is_numeral;

const COLUMNS: &str = "a number, x, y, a demand, a ready time, a due date and a service time";

fn opens_with(line: &str, word: &str) -> bool {
    words(line).next().is_some_and(|first| first.eq_ignore_ascii_case(word))
}

/// How many lines stand above the fleet. A title too may begin with `Vehicle`, but has no capacity below it.
fn title_lines(text: &str) -> Option<usize> {
    let mut lines = Lines::new(text);
    let top = Vec::from_iter(std::iter::from_fn(|| lines.line().ok().flatten()).take(8));
    let has_capacity = |line: &str| words(line).take(3).any(|word| word.eq_ignore_ascii_case("CAPACITY"));
    top.windows(2).rposition(|pair| opens_with(pair[0], "VEHICLE") && has_capacity(pair[1]))
}

pub(crate) fn is_recognised(text: &str) -> bool {
    title_lines(text).is_some()
}

pub(crate) fn read(text: &str, options: &FleetOptions) -> Parsed<Deliveries> {
    let mut lines = Lines::new(text);
    let missing =
        |what: &str| Fault::new(format!("the file has no {what}; add it, or check whether it is cut short"));
    for _ in 0..title_lines(text).unwrap_or(0) {
        lines.line()?;
    }
    while !opens_with(lines.clone().line()?.ok_or_else(|| missing("line `VEHICLE`"))?, "VEHICLE") {
        lines.line()?;
    }
    let mut numbers = Vec::new();
    while numbers.len() < 2 {
        let line = lines.line()?.ok_or_else(|| missing("number of vehicles and capacity"))?;
        numbers.extend(words(line).filter(|word| is_numeral(word)).take(3));
    }
    let [vehicles, capacity] = numbers[..] else {
        return Err(
            lines.fault("the number of vehicles and their capacity must come before the customers; add them")
        );
    };
    let fleet = Fleet { capacity: lines.real(capacity)?, vehicles: Some(lines.whole(vehicles)?), speed: 1.0 };
    if fleet.check().is_err() {
        return Err(lines.fault("the number of vehicles and their capacity must be above 0; correct them"));
    }
    lines.skip_title(starts_with_number)?;
    let (mut names, mut points, mut visits) = (Vec::new(), Vec::new(), Vec::new());
    while let Some([name, cells @ ..]) = lines.fields::<7>(COLUMNS)? {
        let [x, y, demand, ready, due, service] = cells.map(|cell| lines.real(cell));
        let (point, visit) =
            ([x?, y?], Visit { demand: demand?, ready: ready?, due: due?, service: service? });
        Cities::check_coordinates(Metric::Euclidean, &point).and(visit.check()).at_line(lines.number)?;
        names.push(lines.whole(name)?.to_string());
        points.push(point);
        visits.push(visit);
        Deliveries::check_count(visits.len()).at_line(lines.number)?;
    }
    if visits.is_empty() {
        return Err(missing("line for the depot"));
    }
    let places = Cities::from_coordinates(Metric::Euclidean, &points)?.with_names(names_from(names)?)?;
    options.complete(places, 0, visits, fleet)
}

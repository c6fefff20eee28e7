//! A table of places with their demands, and perhaps their time windows and service times.

use boltzkit::tour::Cities;
use boltzkit::vehicles::{Deliveries, Fleet, Visit};

use super::FleetOptions;
use super::clock::Clock;
use crate::error::{AtLine, Fault, Parsed, quoted};
use crate::headings::{is_among, mentions, words_of};
use crate::notes::Notes;
use crate::permutation::places::{self, Axes};
use crate::table::{Row, Table};

const DEMANDS: &str = "demand demands 需求 需求量";
/// These stand for the demand where no column is called that.
const AMOUNTS: &str = "quantity qty load weight pallets parcels 货量 重量";
const READY: &str = "ready earliest early open opens opening start begin from 最早 最早时间 开始时间";
const DUE: &str = "due latest late close closes closing end until to deadline 最晚 最晚时间 结束时间";
const SERVICE: &str = "service duration unloading 服务时间";
/// Words that may stand beside those, as in `time_window_start` or `demand_kg`.
const BESIDE: &str = "time times date window tw arrival delivery customer at by in kg t tonnes tons units";
const MINUTES: TimeUnit = TimeUnit { seconds: 60.0, spellings: "minutes minute mins min 分钟" };
const TIME_UNITS: [TimeUnit; 3] = [
    MINUTES,
    TimeUnit { seconds: 3600.0, spellings: "hours hour hrs hr h 小时" },
    TimeUnit { seconds: 1.0, spellings: "seconds second secs sec s 秒" },
];
const DEPOTS: &str = "depot warehouse 仓库 配送中心 车场";

#[derive(Clone, Copy, PartialEq)]
struct TimeUnit {
    seconds: f64,
    /// Notes use the first.
    spellings: &'static str,
}

impl TimeUnit {
    fn named_in(heading: &str) -> Option<Self> {
        TIME_UNITS.into_iter().find(|unit| mentions(heading, unit.spellings))
    }
}

/// The column whose heading is one of `list`, but for words that say nothing more.
fn column(header: Row, list: &str) -> Parsed<Option<usize>> {
    let fits = |&column: &usize| {
        let mut words = words_of(header.text(column).split(['(', '（', '[']).next().unwrap_or_default());
        words.retain(|word| !is_among(word, BESIDE) && TimeUnit::named_in(word).is_none());
        !words.is_empty() && words.iter().all(|word| is_among(word, list))
    };
    let mut found = (0..header.len()).filter(fits);
    match (found.next(), found.next()) {
        (Some(one), Some(other)) => {
            let [one, other] = [one, other].map(|column| quoted(&header.text(column)));
            Err(header.fault(format!(
                "the columns {one} and {other} could be the same thing; rename or remove one"
            )))
        }
        (only, _) => Ok(only),
    }
}

pub(crate) fn read(
    table: &Table,
    axes: Axes,
    options: &FleetOptions,
    notes: &mut Notes,
) -> Parsed<Deliveries> {
    let header = table.row(0);
    let demand = column(header, DEMANDS)?.map_or_else(|| column(header, AMOUNTS), |found| Ok(Some(found)))?;
    if demand.is_none() && options.capacity != Some(f64::INFINITY) {
        return Err(header.fault(
            "--capacity needs a column headed `demand`; add one, or leave the option out for a tour",
        ));
    }
    let columns = [demand, column(header, READY)?, column(header, DUE)?, column(header, SERVICE)?];
    let (places, rows) =
        places::read_beside(table, axes, &Vec::from_iter(columns.into_iter().flatten()), notes)?;
    Deliveries::check_count(rows.len())?;
    let (visits, has_clock_times) = visits(header, &rows, columns, notes)?;
    let depot = options.named_depot(&places)?.map_or_else(|| depot(&places, &visits), Ok)?;
    if let Some(column) = demand
        && let Some(blank) = (0..rows.len()).find(|&place| place != depot && rows[place].is_blank(column))
    {
        return Err(rows[blank].empty_cell(column, "give the demand, which may be 0"));
    }
    let is_geographic = places.metric().is_some_and(|metric| metric.is_geographic());
    if has_clock_times {
        let (hourly, unit) = (60.0 * options.speed.unwrap_or(1.0), if is_geographic { " km" } else { "" });
        notes.push(format!(
            "times count in minutes after midnight, and a vehicle covers {hourly:.1}{unit} in an hour; \
             --speed is the distance in a minute"
        ));
    } else if is_geographic && columns[2].is_some() && options.speed.is_none() {
        notes.push("a kilometre takes one unit of the windows' time; --speed changes that".into());
    }
    options.complete(places, depot, visits, Fleet::default())
}

/// Each row's demand and times, and whether the windows are clock times.
/// Every time is in the windows' unit, which for clock times is the minute.
fn visits(
    header: Row,
    rows: &[Row],
    columns: [Option<usize>; 4],
    notes: &mut Notes,
) -> Parsed<(Vec<Visit>, bool)> {
    let ([demand, ready, due, service], mut clock) = (columns, Clock::default());
    let mut has_clock_times = false;
    for (row, column) in
        rows.iter().flat_map(|row| [ready, due].into_iter().flatten().map(move |at| (row, at)))
    {
        has_clock_times |= row.is_word(column) && clock.minutes(*row, column)?.is_some();
    }
    let named = |column: Option<usize>| TimeUnit::named_in(&header.text(column?));
    let common = if has_clock_times { Some(MINUTES) } else { named(due).or(named(ready)) };
    let conversion = |column| named(column).zip(common).filter(|(own, common)| own != common);
    let [ready, due, service] = [ready, due, service].map(|column| Some((column?, conversion(column))));
    for (column, units) in [ready, due, service].into_iter().flatten().filter(|_| !has_clock_times) {
        notes.extend(units.map(|(_, common)| {
            let unit = common.spellings.split(' ').next().unwrap_or_default();
            format!("{} was converted to {unit}, in which all times count", quoted(&header.text(column)))
        }));
    }
    let mut time = |row: Row, timed: Option<(usize, Option<(TimeUnit, TimeUnit)>)>| {
        let Some((column, units)) = timed else { return Ok(None) };
        let converted =
            |number: f64| units.map_or(number, |(own, common)| number * own.seconds / common.seconds);
        if !has_clock_times {
            return Ok(row.distance(column)?.map(converted));
        } else if let Some(minutes) = clock.minutes(row, column)? {
            return Ok(Some(minutes));
        }
        match row.distance(column)? {
            Some(number) if timed == service => Ok(Some(converted(number))),
            Some(number) if number != 0.0 && number.is_finite() => Err(row.fault(format!(
                "{} stands among clock times; write it as one, such as 08:30",
                quoted(&row.text(column))
            ))),
            other => Ok(other),
        }
    };
    let mut visits = Vec::with_capacity(rows.len());
    for &row in rows {
        let visit = Visit {
            demand: demand.map_or(Ok(None), |column| row.distance(column))?.unwrap_or(0.0),
            ready: time(row, ready)?.unwrap_or(0.0),
            due: time(row, due)?.unwrap_or(f64::INFINITY),
            service: time(row, service)?.unwrap_or(0.0),
        };
        if let Some((column, _)) =
            due.filter(|_| has_clock_times && (visit.due == 0.0 || visit.due < visit.ready))
        {
            return Err(row.fault(format!(
                "the window ends at {}, which is not after it begins; write midnight as 24:00, and 2 in the night as 26:00",
                quoted(&row.text(column))
            )));
        }
        visit.check().at_line(row.line())?;
        visits.push(visit);
    }
    Ok((visits, has_clock_times))
}

/// Whether the table, which is read as a tour, has what vehicle routes need.
pub(crate) fn has_demands(table: &Table) -> bool {
    matches!(column(table.row(0), DEMANDS), Ok(Some(_)))
}

/// Among the places with no demand: the only one that is called a depot, or the first row, or the only one.
fn depot(places: &Cities, visits: &[Visit]) -> Parsed<usize> {
    let idle = Vec::from_iter((0..visits.len()).filter(|&place| visits[place].demand == 0.0));
    let called = Vec::from_iter(idle.iter().filter(|&&place| mentions(&places.names().get(place), DEPOTS)));
    match (&called[..], &idle[..]) {
        (&[&place], _) | (_, &[place @ 0, ..] | &[place]) => Ok(place),
        (_, []) => Err(Fault::new(
            "every place has a demand, so none is the depot; add a row for it, with the demand 0",
        )),
        _ => Err(Fault::new(
            "several places have no demand; say which is the depot with --depot, or put it first",
        )),
    }
}

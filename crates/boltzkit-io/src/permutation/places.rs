//! A table of places: a row for each, with x and y or with latitude and longitude.

use std::collections::HashMap;

use boltzkit::Names;
use boltzkit::tour::{Cities, Metric};

use crate::error::{AtLine, Fault, Parsed, quoted};
use crate::formats::frame::{header_names_each_row, says_total};
use crate::names::{folded, names_from};
use crate::table::{Row, Table};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Axis {
    X,
    Y,
    Z,
    Latitude,
    Longitude,
}

/// Words that may stand beside an axis in a heading, as in `x_coord` or `Latitude (deg)`.
const BESIDE_AN_AXIS: &str = "coord coords coordinate pos position point location geo gps decimal deg degree \
                              degrees dd wgs n e m km mm cm mi miles ft px";
const NAME_HEADINGS: &str = "name city place town location site stop customer label address 名称 城市 地点";
const ID_HEADINGS: &str = "id no nr number node index code 编号 序号";

fn words_of(heading: &str) -> Vec<String> {
    let words = heading.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(folded).collect()
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

impl Axis {
    fn named(word: &str) -> Option<Self> {
        Some(match word.trim_end_matches("坐标").trim_end_matches("coordinate").trim_end_matches("coord") {
            "x" | "easting" | "横" => Self::X,
            "y" | "northing" | "纵" => Self::Y,
            "z" => Self::Z,
            "lat" | "latitude" | "纬度" => Self::Latitude,
            "lon" | "lng" | "long" | "longitude" | "经度" => Self::Longitude,
            _ => return None,
        })
    }

    fn of_heading(heading: &str) -> Option<Self> {
        let mut words = words_of(heading.split(['(', '（', '[']).next().unwrap_or_default());
        words.retain(|word| !is_among(word, BESIDE_AN_AXIS));
        if let [word] = words.as_slice() { Self::named(word) } else { None }
    }
}

/// A quick test, which spares the files of networks a second reading.
pub(crate) fn may_have_headings(text: &str) -> bool {
    let top = &text[..text.floor_char_boundary(10_000)];
    words_of(top).iter().any(|word| matches!(Axis::named(word), Some(Axis::X | Axis::Latitude)))
}

/// The metric and the columns of the coordinates, if the row has headings for them.
fn headed_columns(first: Row) -> Option<(Metric, Vec<usize>)> {
    let axes: Vec<_> = (0..first.len()).map(|column| Axis::of_heading(&first.text(column))).collect();
    let find = |axis| axes.iter().position(|&found| found == Some(axis));
    let on_globe = || Some((Metric::GreatCircle, vec![find(Axis::Latitude)?, find(Axis::Longitude)?]));
    let in_space = || Some([find(Axis::X)?, find(Axis::Y)?].into_iter().chain(find(Axis::Z)).collect());
    on_globe().or_else(|| Some((Metric::Euclidean, in_space()?)))
}

/// Whether the table is plainly one of places, and no network with nodes called x and y.
pub(crate) fn has_headings(table: &Table) -> bool {
    let Some((metric, columns)) = table.rows().next().and_then(headed_columns) else { return false };
    let (first, body) = (table.row(0), || table.rows().skip(1));
    let is_edge = (0..first.len()).any(|column| !first.is_blank(column) && !first.is_word(column));
    let is_matrix = table.len() > 1 && table.len() == table.width() && header_names_each_row(table);
    let has_named_ends =
        table.len() > 1 && body().all(|row| columns[..2].iter().all(|&column| row.is_word(column)));
    let is_weighted = columns == [0, 1] && first.len() == 3 && is_among(&folded(&first.text(2)), "weight w");
    metric == Metric::GreatCircle || !(is_edge || is_matrix || has_named_ends || is_weighted)
}

pub(crate) fn read(table: &Table) -> Parsed<Cities> {
    table.check_size()?;
    let (first, headed) = (table.row(0), headed_columns(table.row(0)));
    let has_header = headed.is_some();
    let (metric, columns) = match (headed, table.width()) {
        (Some(headed), _) => headed,
        (None, width @ (2 | 3)) if !first.is_word(width - 1) => {
            (Metric::Euclidean, vec![width - 2, width - 1])
        }
        _ => {
            let problem =
                "no columns of coordinates were found; head them `x` and `y`, or `latitude` and `longitude`";
            return Err(first.fault(problem));
        }
    };
    if let Some(title) = table.title().filter(|title| !has_header && first.is_word(0) && !title.is_short()) {
        return Err(title.fault(
            "this row could be a title or a place with no coordinates; head the columns `name`, `x` and `y`",
        ));
    }
    let mut rows: Vec<Row> = table.rows().skip(usize::from(has_header)).collect();
    if ends_in_totals(&rows, &columns) {
        rows.pop();
    }
    Cities::check_count(rows.len(), false)?;
    let mut coordinates = Vec::with_capacity(rows.len() * columns.len());
    for &row in &rows {
        if has_header && row.len() > first.len() {
            return Err(row.fault(
                "the row has more cells than the header; put quotes around a name or a number that has a comma in it",
            ));
        }
        for (axis, &column) in columns.iter().enumerate() {
            let angle = (metric == Metric::GreatCircle)
                .then(|| angle(&row.text(column), ["NS", "EW"][axis]))
                .flatten();
            let value = angle.map_or_else(|| row.value(column), |angle| Ok(Some(angle)))?;
            coordinates
                .push(value.ok_or_else(|| row.empty_cell(column, "give the coordinate, or remove the row"))?);
        }
        Cities::check_coordinates(metric, &coordinates[coordinates.len() - columns.len()..])
            .at_line(row.line())?;
    }
    let cities = match columns.len() {
        2 => Cities::from_coordinates::<2>(metric, coordinates.as_chunks().0),
        _ => Cities::from_coordinates::<3>(metric, coordinates.as_chunks().0),
    }?;
    let others = (0..table.width()).filter(|column| !columns.contains(column));
    Ok(cities.with_names(names(&rows, has_header.then_some(first), others)?)?)
}

/// Whether the last row is a spreadsheet's totals: it says so, and holds the sums of the coordinates.
fn ends_in_totals(rows: &[Row], columns: &[usize]) -> bool {
    let Some((last, above)) = rows.split_last() else { return false };
    let number = |row: &Row, column| row.value(column).ok().flatten().unwrap_or(f64::NAN);
    let is_sum = |&column: &usize| {
        let (sum, total) = (above.iter().map(|row| number(row, column)).sum::<f64>(), number(last, column));
        (sum - total).abs() <= 1e-3 * total.abs()
    };
    says_total(&last.text(0)) && columns.iter().all(is_sum)
}

/// Degrees that are written like `48.85° N` or `48°51′24″N`. `sides` are the letters for + and −.
fn angle(text: &str, sides: &str) -> Option<f64> {
    let is_side = |c: char| sides.contains(c.to_ascii_uppercase());
    let is_mark = |c: char| c.is_whitespace() || "°º′″'\"’”".contains(c);
    let side = text.chars().next().filter(|&c| is_side(c)).or(text.chars().last().filter(|&c| is_side(c)));
    if side.is_none() && !text.contains(['°', 'º']) {
        return None;
    }
    let bare = text.trim_matches(is_side).replace('−', "-").replace(',', ".");
    let (is_negative, bare) =
        bare.strip_prefix('-').filter(|_| side.is_none()).map_or((false, &*bare), |rest| (true, rest));
    let parts = bare.split(is_mark).filter(|part| !part.is_empty()).map(|part| part.parse().ok());
    let parts: Vec<f64> = parts.collect::<Option<_>>()?;
    let fits = |(at, part): (usize, &f64)| at < 3 && (0.0..if at == 0 { 361.0 } else { 60.0 }).contains(part);
    let degrees: f64 =
        parts.iter().zip([1.0, 60.0, 3600.0]).map(|(part, per_degree)| part / per_degree).sum();
    let is_negative = is_negative || side.is_some_and(|side| sides.ends_with(side.to_ascii_uppercase()));
    (!parts.is_empty() && parts.iter().enumerate().all(fits)).then_some(if is_negative {
        -degrees
    } else {
        degrees
    })
}

/// The likeliest of `columns` that gives each place its own name, or else the rows' numbers.
fn names(rows: &[Row], header: Option<Row>, columns: impl Iterator<Item = usize>) -> Parsed<Names> {
    let likelihood = |column: usize| {
        let heading = header.map_or(Vec::new(), |header| words_of(&header.text(column)));
        let is_in = |list| heading.iter().any(|word| is_among(word, list));
        match () {
            () if is_in(NAME_HEADINGS) => Some(usize::from(!is_in("name") || is_in(ID_HEADINGS))),
            () if rows[0].is_word(column) && column == 0 => Some(2),
            () if is_in(ID_HEADINGS) || (heading.is_empty() && column == 0) => Some(4),
            () => rows[0].is_word(column).then_some(3),
        }
    };
    let mut ranked: Vec<_> = columns.filter_map(|column| Some((likelihood(column)?, column))).collect();
    ranked.sort_unstable();
    let mut refusal = None;
    for (rank, column) in ranked {
        match distinct(rows, column) {
            Ok(()) => return Ok(names_from(rows.iter().map(|row| row.text(column).into_owned()).collect())?),
            // Other text, such as a region, may well repeat.
            Err(fault) if rank != 3 => refusal = refusal.or(Some(fault)),
            Err(_) => {}
        }
    }
    refusal.map_or(Ok(Names::numbered(1, rows.len())), Err)
}

fn distinct(rows: &[Row], column: usize) -> Result<(), Fault> {
    let mut lines = HashMap::with_capacity(rows.len());
    for row in rows {
        let name = row.text(column);
        if name.trim().is_empty() {
            return Err(row.empty_cell(column, "give the place a name"));
        }
        if let Some(line) = lines.insert(name.clone(), row.line()) {
            return Err(row.fault(format!(
                "{} is also on line {line}; give each place its own name, or add a column `id`",
                quoted(&name)
            )));
        }
    }
    Ok(())
}

//! Times of day, such as `08:30`, as minutes after midnight.

use crate::error::{Parsed, quoted};
use crate::names::folded;
use crate::table::Row;

const MINUTES_IN_A_DAY: f64 = 24.0 * 60.0;

/// Reads the times of one table.
#[derive(Default)]
pub(super) struct Clock {
    /// The date that stands before the times, if one does.
    date: Option<String>,
}

impl Clock {
    /// The minutes in a cell that is written as a time, and None for any other cell.
    pub fn minutes(&mut self, row: Row, column: usize) -> Parsed<Option<f64>> {
        let text = folded(&row.text(column));
        let dated = text
            .split_once([' ', 't'])
            .filter(|(date, _)| date.contains(['-', '/', '.']) && !date.contains(':'));
        let Some(minutes) = minutes_of(dated.map_or(&text, |dated| dated.1)) else { return Ok(None) };
        let Some((date, _)) = dated else { return Ok(Some(minutes)) };
        // A workbook holds a plain time as the days since the end of 1899.
        let days = date
            .strip_prefix("1900-01-")
            .map_or(date.starts_with("1899-12-").then_some(0), |day| day.parse().ok());
        if days.is_none() && self.date.get_or_insert_with(|| date.into()) != date {
            let text = quoted(&row.text(column));
            return Err(
                row.fault(format!("{text} is on another day; count the hours on past 24, as in 32:30"))
            );
        }
        Ok(Some(minutes + MINUTES_IN_A_DAY * f64::from(days.unwrap_or(0u8))))
    }
}

/// Takes `8:30`, `08:30:15`, `8:30 pm` and `8am`.
fn minutes_of(text: &str) -> Option<f64> {
    let bare = text.replace([' ', '.'], "");
    let half =
        ["am", "pm"].iter().zip([0, 12]).find_map(|(mark, hours)| Some((bare.strip_suffix(mark)?, hours)));
    let parts = Vec::from_iter(half.map_or(text.trim(), |half| half.0).split(':'));
    let number = |place: usize, below: u32| match parts.get(place) {
        Some(part) if place > 0 && part.len() != 2 => None,
        Some(part) => part.parse::<u32>().ok().filter(|&number| number < below),
        None => Some(0),
    };
    let hours = match (half, parts.len()) {
        (Some((_, later)), ..=3) => number(0, 13)? % 12 + later,
        (None, 2..=3) => number(0, 10_000)?,
        _ => return None,
    };
    Some(f64::from(60 * hours + number(1, 60)?) + f64::from(number(2, 60)?) / 60.0)
}

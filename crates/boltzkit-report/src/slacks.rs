//! The page's table of constraints. Each name goes through `escape`.

use base64::prelude::{BASE64_STANDARD, Engine};
use boltzkit::constrained::Slack;

use crate::draw::escape;
use crate::table::Table;
use crate::words::{Number, describe_limits, rounded};

/// A longer table is slow to lay out. The CSV has every row.
const MOST_ROWS: usize = 1000;
const DIGITS: usize = 10;

fn status(row: &Slack) -> &'static str {
    match row.holds {
        false => "broken",
        true if row.slack == 0.0 => "tight",
        true => "holds",
    }
}

pub fn section(slacks: &[Slack]) -> String {
    if slacks.is_empty() {
        return String::new();
    }
    let mut table = Table::new(["constraint", "status", "value", "low", "high", "slack"]);
    for row in slacks {
        let [low, high] = [row.low, row.high].map(|limit| limit.unwrap_or(f64::NAN));
        table.row(&[&row.name, status(row)], [row.value, low, high, row.slack]);
    }
    let line = |row: &Slack| {
        let (name, limits, status) = (escape(&row.name), describe_limits(row), status(row));
        let [value, slack] =
            [row.value, row.slack].map(|x| Number(if x.fract() == 0.0 { x } else { rounded(x, DIGITS) }));
        format!(
            "<tr class=\"{status}\"><td>{name}</td><td>{value}</td><td>{limits}</td><td>{slack}</td><td>{status}</td></tr>\n"
        )
    };
    let rows: String = slacks.iter().take(MOST_ROWS).map(line).collect();
    let cut = match slacks.len() > MOST_ROWS {
        true => format!(" The first {MOST_ROWS} of {} are shown, and the CSV has all.", slacks.len()),
        false => String::new(),
    };
    let data = BASE64_STANDARD.encode(boltzkit_io::csv_bytes(table.text().into()));
    format!(
        "<section><h2>Constraints</h2><div class=\"slacks\" tabindex=\"0\"><table>\n\
         <tr><th>constraint</th><th>value</th><th>must be</th><th>slack</th><th>status</th></tr>\n{rows}</table></div>\
         <p>Slack is the distance to the nearer limit. Broken rows come first.{cut} <span class=\"save\">\
         <a download=\"slacks.csv\" href=\"data:text/csv;base64,{data}\">Save CSV</a></span></p></section>\n"
    )
}

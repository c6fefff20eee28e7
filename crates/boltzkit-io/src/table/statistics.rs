//! The rows in which a spreadsheet sums up those above: totals, averages and the like.

use super::{Row, Table};
use crate::error::{Parsed, quoted};
use crate::headings::{is_among, mentions, says_total, words_of};
use crate::names::folded;

const MOST_STATISTICS: usize = 8;
const MEANS: &str = "average avg mean mittelwert moyenne promedio media 平均 平均值 均值";
const LABELS: [(Statistic, &str); 6] = [
    (Statistic::Deviation, "sd std stdev stddev deviation 标准差"),
    (Statistic::Mean, MEANS),
    (Statistic::Least, "min minimum 最小值"),
    (Statistic::Greatest, "max maximum 最大值"),
    (Statistic::Median, "median 中位数"),
    (Statistic::Count, "count 计数"),
];

#[derive(Clone, Copy, PartialEq)]
enum Statistic {
    Total,
    Mean,
    Median,
    Least,
    Greatest,
    Deviation,
    Count,
}

impl Statistic {
    /// The statistic that a cell of the row names, and that cell's text.
    fn named_in(row: Row) -> Option<(Self, String)> {
        (0..row.len()).filter(|&column| row.is_word(column)).find_map(|column| {
            let text = row.text(column);
            let other = || LABELS.iter().find(|label| mentions(&text, label.1)).map(|label| label.0);
            Some((says_total(&text).then_some(Self::Total).or_else(other)?, text.into_owned()))
        })
    }

    /// Whether `shown` is this statistic of a column. Like a spreadsheet, it passes over what is no number.
    fn is_shown(self, shown: f64, rows: &[Row], column: usize) -> bool {
        let mut values = Vec::from_iter(rows.iter().filter_map(|&row| number(row, column)));
        values.sort_unstable_by(f64::total_cmp);
        let (count, sum) = (values.len() as f64, values.iter().sum::<f64>());
        let decimals = shown.to_string().split_once('.').map_or(0, |(_, digits)| digits.len());
        let rounding = (0.5 * 0.1f64.powi(decimals as i32)).max(1e-9 * shown.abs());
        let is_near = |value: f64| (value - shown).abs() <= rounding;
        match self {
            Self::Total => is_near(sum) || (sum - shown).abs() <= 1e-3 * shown.abs(),
            Self::Mean => is_near(sum / count),
            Self::Median => {
                !values.is_empty()
                    && is_near(values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]))
            }
            Self::Least => values.first() == Some(&shown),
            Self::Greatest => values.last() == Some(&shown),
            Self::Deviation => {
                let squares = values.iter().map(|value| (value - sum / count).powi(2)).sum::<f64>();
                [count, count - 1.0].iter().any(|divisor| is_near((squares / divisor).sqrt()))
            }
            Self::Count => rows.iter().filter(|row| !row.is_blank(column)).count() as f64 == shown,
        }
    }
}

fn number(row: Row, column: usize) -> Option<f64> {
    row.value(column).ok().flatten()
}

/// Whether each of `columns` in `row` is empty, or shows the statistic that the row names.
fn sums_up(row: Row, above: &[Row], mut columns: impl Iterator<Item = usize>) -> bool {
    Statistic::named_in(row).is_some_and(|(statistic, _)| {
        columns.all(|column| {
            number(row, column).map_or(row.is_blank(column), |shown| statistic.is_shown(shown, above, column))
        })
    })
}

/// Each way to split `rows` into two or more and a rest that all name a statistic, the longest rest first.
fn splits<'a, 'b>(rows: &'b [Row<'a>]) -> impl Iterator<Item = (&'b [Row<'a>], &'b [Row<'a>])> {
    let last = rows.iter().skip(2).rev().take(MOST_STATISTICS);
    let named = last.take_while(|&&row| Statistic::named_in(row).is_some()).count();
    (rows.len() - named..rows.len()).map(|at| rows.split_at(at))
}

fn label(row: Row) -> String {
    Statistic::named_in(row).map(|named| named.1).unwrap_or_default()
}

fn note(first: Row, things: &str) -> String {
    format!(
        "{} on line {} sums up the rows above, so the {things} end there",
        quoted(&label(first)),
        first.line()
    )
}

/// Takes off the last places if they say that they are statistics and have such `columns`, and gives a note.
pub(crate) fn drop_from_places(rows: &mut Vec<Row>, columns: &[usize]) -> Parsed<Option<String>> {
    let mut found = None;
    for (above, below) in splits(rows) {
        if below.iter().all(|&row| sums_up(row, above, columns.iter().copied())) {
            found = Some((above.len(), note(below[0], "places")));
            break;
        } else if is_among(&folded(&label(below[0])), MEANS) {
            return Err(below[0].fault(format!(
                "{} could be a place or the average of the others; delete the row, or rename it",
                quoted(&label(below[0]))
            )));
        }
    }
    Ok(found.map(|(count, note)| {
        rows.truncate(count);
        note
    }))
}

/// Whether the row's numbers are unlikely to match by chance, as bits do, or one rating beside `social media`.
fn is_telling(row: Row) -> bool {
    let numbers = (0..row.len()).filter_map(|column| number(row, column));
    let needed = match Statistic::named_in(row) {
        Some((Statistic::Total, _)) => 1,
        Some((Statistic::Mean | Statistic::Median, label)) if words_of(&label).len() == 1 => 1,
        _ => 2,
    };
    numbers.filter(|number| *number != 0.0 && number.abs() != 1.0).count() >= needed
}

impl Table {
    /// Takes off the last rows of data if they say that they are statistics and have such numbers, and gives a note.
    pub(crate) fn drop_statistics(&mut self, has_header: bool) -> Option<String> {
        Statistic::named_in(self.row(self.len().checked_sub(1)?))?;
        let rows = Vec::from_iter(self.rows().skip(has_header.into()));
        let is_statistic = |row: Row, above: &[Row]| {
            // A word that the column has above is a category, as `average` may be.
            let is_category = |column| {
                let word = folded(&row.text(column));
                word.contains(char::is_alphabetic)
                    && !is_among(&word, "na n/a #n/a nan null")
                    && above.iter().any(|other| folded(&other.text(column)) == word)
            };
            sums_up(row, above, (0..row.len()).filter(|&column| row.is_number(column)))
                && !(0..row.len()).filter(|&column| row.is_word(column)).any(is_category)
        };
        let (_, below) = splits(&rows).find(|(above, below)| {
            below.iter().any(|&row| is_telling(row)) && below.iter().all(|&row| is_statistic(row, above))
        })?;
        let (kept, note) = (self.len() - below.len(), note(below[0], "data"));
        self.rows.truncate(kept);
        self.find_columns();
        Some(note)
    }
}

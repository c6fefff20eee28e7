//! Numbers and lists, short enough to read.

use std::fmt::{self, Display};

/// "1 node", "2 nodes".
pub fn count(number: usize, noun: &str) -> String {
    match noun.strip_suffix("ty") {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{number} {stem}ties"),
        None => format!("{number} {noun}s"),
    }
}

/// `value` to this many significant digits.
pub fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.0$e}", digits - 1).parse().unwrap_or(value)
}

/// A number to four digits, for a label.
pub(crate) fn brief(value: f64) -> Number {
    Number(rounded(value, 4))
}

/// The first of `items`, and how many follow.
pub fn list(items: impl ExactSizeIterator<Item = String>, gap: &str) -> String {
    const MOST: usize = 64;
    let all = items.len();
    and_more(items.take(MOST).collect::<Vec<_>>().join(gap), all, MOST)
}

/// The `text` of the first `most` of `all` things, and how many follow.
pub(crate) fn and_more(text: impl Display, all: usize, most: usize) -> String {
    if all > most { format!("{text} … and {} more", all - most) } else { text.to_string() }
}

/// The name by which the options know a choice.
pub(crate) fn choice(value: impl fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

/// A number without the noise in its last digits: 0.1 + 0.2 shows as 0.3.
pub struct Number(pub f64);

impl Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(exact) = *self;
        let is_whole = exact.fract() == 0.0 && exact.abs() < 1e16;
        let value = if is_whole { exact } else { rounded(exact, 14) };
        if is_whole || (1e-5..1e16).contains(&value.abs()) {
            Display::fmt(&value, formatter)
        } else {
            fmt::LowerExp::fmt(&value, formatter)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Number;

    #[test]
    fn numbers_lose_rounding_noise_but_integers_stay_exact() {
        let cases = [
            (0.1 + 0.2, "0.3"),
            (0.0, "0"),
            (-13359.0, "-13359"),
            (9_007_199_254_740_991.0, "9007199254740991"),
            (-1.5e-30, "-1.5e-30"),
            (2e100, "2e100"),
        ];
        for (value, text) in cases {
            assert_eq!(Number(value).to_string(), text);
        }
    }
}

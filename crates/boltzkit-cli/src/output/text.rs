//! The pieces of a summary that a person reads.

use std::fmt::{self, Display};
use std::io::{self, Write};

use boltzkit::{Names, Network, Sense, Values, View};

/// One labelled line of a summary.
pub fn row(out: &mut impl Write, label: &str, value: impl Display) -> io::Result<()> {
    writeln!(out, "{label:<10} {value}")
}

/// "1 node", "2 nodes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// How a file was read, so that a wrong guess is seen at once.
pub fn describe(network: &Network) -> String {
    let (kind, unit, link) = match network.view() {
        View::MaxCut => ("Max-Cut", "node", "edge"),
        View::Qubo => ("QUBO", "variable", "coupling"),
        View::Ising => ("Ising", "spin", "coupling"),
        View::Weights(Values::Binary) => ("Network", "binary unit", "link"),
        View::Weights(Values::Spin) => ("Network", "spin unit", "link"),
    };
    let sense = match network.sense() {
        Sense::Minimize => "minimising",
        Sense::Maximize => "maximising",
    };
    format!("{kind}, {}, {}, {sense}", count(network.len(), unit), count(network.link_count(), link))
}

/// A number without the noise in its last digits: 0.1 + 0.2 shows as 0.3. JSON keeps every digit.
pub struct Number(pub f64);

impl Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(exact) = *self;
        let is_whole = exact.fract() == 0.0 && exact.abs() < 1e16;
        let value = if is_whole { exact } else { format!("{exact:.13e}").parse().unwrap_or(exact) };
        if is_whole || (1e-5..1e16).contains(&value.abs()) {
            Display::fmt(&value, formatter)
        } else {
            fmt::LowerExp::fmt(&value, formatter)
        }
    }
}

/// A state on one line: bare values for numbered variables, and `name=value` for named ones.
pub struct State<'a>(pub &'a Names, pub &'a [i8]);

impl Display for State<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(names, values) = self;
        values.iter().enumerate().try_for_each(|(index, value)| {
            let gap = if index == 0 { "" } else { " " };
            match names.first_number() {
                Some(_) => write!(formatter, "{gap}{value}"),
                None => write!(formatter, "{gap}{}={value}", names.get(index)),
            }
        })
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

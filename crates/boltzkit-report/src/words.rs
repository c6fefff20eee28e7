//! Numbers, states and models in words, as both a report and the command's summary give them.

use std::fmt::{self, Display};

use boltzkit::assignment::Layout;
use boltzkit::constrained::{Model, Slack};
use boltzkit::learn::{Data, Penalty};
use boltzkit::minimize::Variable;
use boltzkit::tour::{Cities, Metric, Route};
use boltzkit::{Names, Network, Role, Sense, Stop, Values, View};

/// "1 node", "2 nodes".
pub fn count(number: usize, noun: &str) -> String {
    match noun.strip_suffix("ty") {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{number} {stem}ties"),
        None => format!("{number} {noun}s"),
    }
}

fn aim(sense: Sense) -> &'static str {
    match sense {
        Sense::Minimize => "minimising",
        Sense::Maximize => "maximising",
    }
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
    let (units, links) = (count(network.len(), unit), count(network.link_count(), link));
    format!("{kind}, {units}, {links}, {}", aim(network.sense()))
}

/// A search over `variables`. `kind` is what is searched, such as "Formula".
pub fn describe_function(kind: &str, variables: &[Variable], sense: Sense) -> String {
    let integers = variables.iter().filter(|variable| variable.is_integer).count();
    let (reals, integers) = (count(variables.len() - integers, "real variable"), count(integers, "integer"));
    format!("{kind}, {reals}, {integers}, {}", aim(sense))
}

/// Cities, their distances and their kind of route.
pub fn describe_cities(cities: &Cities) -> String {
    let distances = match cities.metric() {
        None if cities.is_symmetric() => "symmetric matrix",
        None => "asymmetric matrix",
        Some(Metric::Euclidean) => "straight lines",
        Some(Metric::GreatCircle) => "great circles in km",
        Some(_) => "TSPLIB's rounded distances",
    };
    let Route { open, first, last } = cities.route();
    let end = |word, city: Option<usize>| {
        city.map_or(String::new(), |city| format!(" {word} {}", cities.names().get(city)))
    };
    let (size, route) = (count(cities.len(), "city"), if open { "open path" } else { "round trip" });
    format!("Tour, {size}, {distances}, {route}{}{}, minimising", end("from", first), end("to", last))
}

/// An assignment problem.
pub fn describe_layout(layout: &Layout) -> String {
    format!("Quadratic assignment, {}, minimising", count(layout.len(), "facility"))
}

/// A constrained model's variables and rows.
pub fn describe_constrained(model: &Model) -> String {
    let integers = model.bounds().iter().filter(|bounds| *bounds.start() < 0 || *bounds.end() > 1).count();
    let degree = if model.objective().quadratic.is_empty() { "Linear" } else { "Quadratic" };
    let (binaries, integers) =
        (count(model.bounds().len() - integers, "binary variable"), count(integers, "integer"));
    format!(
        "{degree} objective, {binaries}, {integers}, {}, {}",
        count(model.rows().len(), "constraint"),
        aim(model.sense())
    )
}

/// Whether all constraints hold.
pub fn describe_feasibility(slacks: &[Slack]) -> String {
    match slacks.iter().filter(|each| !each.holds).count() {
        0 => "yes".into(),
        broken => format!("no, {broken} of {} broken", count(slacks.len(), "constraint")),
    }
}

/// What to say of a search that ended with `stop` and these `slacks`, if any is broken.
pub fn describe_failure(slacks: &[Slack], stop: Stop) -> Option<String> {
    const MOST_NAMED: usize = 5;
    let broken: Vec<&str> = slacks.iter().filter(|each| !each.holds).map(|each| each.name.as_str()).collect();
    let mut names = broken.chunks(MOST_NAMED).next()?.join(", ");
    if broken.len() > MOST_NAMED {
        names += &format!(" and {} more", broken.len() - MOST_NAMED);
    }
    Some(match stop {
        Stop::Proved => format!("no point is feasible; the nearest breaks {names}"),
        _ => format!(
            "no feasible point was found; the nearest breaks {names}; check the constraints, or allow more time"
        ),
    })
}

/// What a constraint's value must be.
pub fn describe_limits(slack: &Slack) -> String {
    match (slack.low.map(Number), slack.high.map(Number)) {
        (Some(low), Some(high)) if low.0 == high.0 => low.to_string(),
        (Some(low), Some(high)) => format!("from {low} to {high}"),
        (Some(low), None) => format!("at least {low}"),
        (None, Some(high)) => format!("at most {high}"),
        (None, None) => "anything".into(),
    }
}

/// Up to `most` of the variables that are not 0, as `name=value`.
pub fn nonzero(names: &Names, values: &[i64], most: usize) -> String {
    let mut used = names.iter().zip(values).filter(|pair| *pair.1 != 0);
    let pairs: Vec<_> = used.by_ref().take(most).map(|(name, value)| format!("{name}={value}")).collect();
    match used.count() {
        _ if pairs.is_empty() => "every variable is 0".into(),
        0 if pairs.len() == values.len() => pairs.join(" "),
        0 => pairs.join(" ") + "; the others are 0",
        more => format!("{} … and {more} more that are not 0", pairs.join(" ")),
    }
}

/// How data was read, so that a wrong guess is seen at once.
pub fn describe_data(data: &Data) -> String {
    let mut parts = vec![count(data.len(), "row"), count(data.width(), "unit")];
    let one_hot = data.legend().categories.iter().filter(|category| category.is_one_hot()).count();
    parts.extend(data.legend().picture.map(|(width, height)| format!("pictures of {width} × {height}")));
    parts.extend((one_hot > 0).then(|| count(one_hot, "one-hot column")));
    parts.extend((data.unknown_cells() > 0).then(|| count(data.unknown_cells(), "unknown value")));
    parts.join(", ")
}

/// A machine's units, by their roles, and its links.
pub fn describe_machine(network: &Network) -> String {
    let roles = [
        (Role::Input, "input"),
        (Role::Visible, "visible unit"),
        (Role::Hidden, "hidden unit"),
        (Role::Output, "output"),
    ];
    let sizes = roles
        .map(|(role, noun)| ((0..network.len()).filter(|&unit| network.role(unit) == role).count(), noun));
    let parts = sizes.into_iter().filter(|size| size.0 > 0).chain([(network.link_count(), "link")]);
    parts.map(|(size, noun)| count(size, noun)).collect::<Vec<_>>().join(", ")
}

/// The penalty on the weights.
pub fn describe_penalty(Penalty { l1, l2, .. }: Penalty) -> String {
    let parts = [("L1", l1), ("L2", l2)].into_iter().filter(|part| part.1 > 0.0);
    let parts: Vec<String> = parts.map(|(name, factor)| format!("{name} {factor:.1e}")).collect();
    if parts.is_empty() { "no penalty".into() } else { parts.join(", ") }
}

/// `value` to this many significant digits.
pub(crate) fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.0$e}", digits - 1).parse().unwrap_or(value)
}

/// A number to four digits, for a label.
pub(crate) fn brief(value: f64) -> Number {
    Number(rounded(value, 4))
}

/// The first of `items`, and how many follow.
pub(crate) fn list(items: impl ExactSizeIterator<Item = String>, gap: &str) -> String {
    const MOST: usize = 64;
    let more = items.len().saturating_sub(MOST);
    let text = items.take(MOST).collect::<Vec<_>>().join(gap);
    if more == 0 { text } else { format!("{text} … and {more} more") }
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

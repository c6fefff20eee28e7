//! Each kind of model, and data, in one line.

use boltzkit::assignment::Layout;
use boltzkit::constrained::Model;
use boltzkit::learn::Data;
use boltzkit::minimize::Variable;
use boltzkit::tour::{Cities, Metric, Route};
use boltzkit::{Network, Role, Sense, Values, View};

use super::numbers::count;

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

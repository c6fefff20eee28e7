//! A network as nodes and links, with a state on it if there is one.

use boltzkit::{Network, Role, View};

use crate::Figure;
use crate::draw::style::{BLUE, GREY, INK, PAPER, Pen, RED, SMALL, WIDTH};
use crate::draw::{
    Anchor, Canvas, Key, Labelled, Labels, Point, Rect, extent, legend, spread_out, text_width,
};
use crate::table::Table;
use crate::words::{Number, rounded};

/// More than these make a tangle.
const MOST_NODES: usize = 100;
const MOST_LINKS: usize = 400;
const MOST_NAMED: usize = 40;
const MOST_ON_A_CIRCLE: usize = 10;
const MOST_NUMBERED_LINKS: usize = 16;
const HEIGHT: f64 = 330.0;

pub fn is_drawable(network: &Network) -> bool {
    (1..=MOST_NODES).contains(&network.len()) && network.link_count() <= MOST_LINKS
}

/// The network, which must be drawable, in the terms in which it was stated.
pub fn graph(network: &Network, state: Option<&[i8]>) -> Figure {
    let (names, is_cut) = (network.names(), network.view() == View::MaxCut && state.is_some());
    let links: Vec<_> = network.terms().filter(|term| term.0 != term.1).collect();
    let is_on = |unit: usize| state.is_some_and(|state| state[unit] > 0);
    let is_marked =
        |&(i, j, weight): &(usize, usize, f64)| if is_cut { is_on(i) != is_on(j) } else { weight > 0.0 };
    let pen = |is_marked, width| match (is_marked, is_cut) {
        (true, true) => Pen::solid(RED, width),
        (false, true) => Pen::dashed(GREY, width),
        (true, false) => Pen::solid(BLUE, width),
        (false, false) => Pen::dashed(RED, width),
    };
    let kinds = if is_cut { ["cut", "not cut"] } else { ["positive", "negative"] };
    let kinds = [true, false]
        .into_iter()
        .zip(kinds)
        .filter(|kind| links.iter().any(|link| is_marked(link) == kind.0));
    let mut keys: Vec<_> =
        kinds.map(|(is_marked, name)| Key::Line(name.into(), pen(is_marked, 2.0))).collect();
    if !is_cut && links.iter().all(is_marked) {
        keys.clear();
    }
    if state.is_some() {
        keys.extend(
            [(true, INK), (false, PAPER)]
                .map(|(on, fill)| Key::Patch(network.values().value(on).to_string(), fill)),
        );
    }
    let mut canvas = Canvas::default();
    let bounds =
        Rect { left: 0.0, top: legend(&mut canvas, &keys, [8.0, WIDTH], 6.0), width: WIDTH, height: HEIGHT };
    let (points, radius) = (positions(network, bounds), (56.0 / (network.len() as f64).sqrt()).min(15.0));

    let [lightest, heaviest] = extent(links.iter().map(|link| link.2.abs()));
    let thickest = if links.len() > 60 || lightest == heaviest { 1.0 } else { 3.0 };
    for link @ &(i, j, weight) in &links {
        canvas.line([points[i], points[j]], pen(is_marked(link), 0.6 + thickest * weight.abs() / heaviest));
    }
    let mut labels = Labels::within(bounds);
    for (unit, &point) in points.iter().enumerate() {
        let (node, fill) =
            (Rect::around(point, 2.0 * radius, 2.0 * radius), if is_on(unit) { INK } else { PAPER });
        canvas.frame(
            node,
            if network.role(unit) == Role::Hidden { 2.0 } else { radius },
            fill,
            Pen::solid(INK, 1.3),
        );
        labels.avoid(node);
    }
    let fits_inside = names.iter().all(|name| text_width(&name, SMALL) < 1.8 * radius);
    let is_numbered = links.len() <= MOST_NUMBERED_LINKS;
    let shows_thresholds =
        is_numbered && points.len() <= MOST_ON_A_CIRCLE && matches!(network.view(), View::Weights(_));
    let number = |value| Number(rounded(value, 3) + 0.0).to_string().replace('-', "−");
    for (unit, &point) in points.iter().enumerate() {
        if fits_inside {
            canvas.text(
                point,
                &names.get(unit),
                SMALL,
                Anchor::Middle,
                if is_on(unit) { PAPER } else { INK },
            );
        } else if points.len() <= MOST_NAMED {
            labels.beside(&mut canvas, &names.get(unit), point, radius, bounds.centre());
        }
        if shows_thresholds {
            let threshold = format!("θ = {}", number(network.sense().apply(network.thresholds()[unit])));
            labels.beside(&mut canvas, &threshold, point, radius, bounds.centre());
        }
    }
    let labelled = |&(i, j, weight): &(usize, usize, f64)| {
        let along = |step: u8| {
            [0, 1].map(|axis| points[i][axis] + f64::from(step) / 32.0 * (points[j][axis] - points[i][axis]))
        };
        Labelled { points: (0..=32).map(along).collect(), text: number(weight), colour: INK }
    };
    if is_numbered && (lightest, heaviest) != (1.0, 1.0) {
        labels.on_lines(&mut canvas, links.iter().map(labelled).collect());
    }

    let (name, title) = if is_cut { ("cut", "The cut") } else { ("network", "The network") };
    let figure = Figure::new(name, title, [canvas.finish(WIDTH, bounds.bottom())], table(network, state));
    let has_hidden = (0..network.len()).any(|unit| network.role(unit) == Role::Hidden);
    figure
        .saying(if is_cut { "An edge is cut when its nodes are on different sides." } else { "" })
        .saying(if lightest < heaviest { "A thicker line is a larger weight." } else { "" })
        .saying(if has_hidden { "Squares are hidden units." } else { "" })
}

/// Each term of the model. A unit's own term names it twice.
fn table(network: &Network, state: Option<&[i8]>) -> Table {
    let names = network.names();
    let columns = ["from", "to", "weight", "from value", "to value"];
    let mut table = Table::new(&columns[..if state.is_some() { 5 } else { 3 }]);
    for (i, j, weight) in network.terms() {
        let values = state.into_iter().flat_map(|state| [state[i], state[j]].map(f64::from));
        table.row(&[&names.get(i), &names.get(j)], [weight].into_iter().chain(values));
    }
    table
}

fn positions(network: &Network, bounds: Rect) -> Vec<Point> {
    let count = network.len();
    let layer = |unit| match network.role(unit) {
        Role::Input | Role::Visible => 0.0,
        Role::Hidden => 1.0,
        Role::Output => 2.0,
    };
    let is_layered =
        network.link_count() > 0 && network.links().all(|(i, j, _)| (layer(i) - layer(j)) as i8 % 2 != 0);
    let in_layer = |unit: usize| {
        let peers = |end| (0..end).filter(|&other| layer(other) == layer(unit)).count() as f64;
        [layer(unit), (peers(unit) + 0.5) / peers(count)]
    };
    let on_circle = |unit: usize| {
        let (sin, cos) = (unit as f64 / count as f64 * std::f64::consts::TAU).sin_cos();
        [rounded(sin + 2.0, 9), -cos]
    };
    let points = match () {
        () if is_layered => (0..count).map(in_layer).collect(),
        () if count <= MOST_ON_A_CIRCLE => (0..count).map(on_circle).collect(),
        () => spread_out(count, network.links().map(|(i, j, _)| (i, j))),
    };
    // Names go outside the nodes, mostly to their sides.
    let room = [
        bounds.width - if count <= MOST_ON_A_CIRCLE || is_layered { 170.0 } else { 50.0 },
        bounds.height - 70.0,
    ];
    let ranges = [0, 1].map(|axis| extent(points.iter().map(|point| point[axis])));
    let fitted = |point: &Point, axis: usize| {
        let [low, high] = ranges[axis];
        bounds.centre()[axis] + room[axis] * (point[axis] - low.midpoint(high)) / (high - low).max(1e-6)
    };
    points.iter().map(|point| [fitted(point, 0), fitted(point, 1)]).collect()
}

//! Figures with a value for each unit or each pair: weights, marginals and correlations.

use boltzkit::{Names, Network, Role};

use super::graph::{graph, is_drawable};
use super::plots::{bars, histogram, spaced};
use crate::Figure;
use crate::draw::{Axis, Grid, Shades};
use crate::table::Table;

const MOST_BARS: usize = 64;
/// The most rows, and columns, of a heat map.
pub const MOST_SIDE: usize = 100;

pub fn names_of(names: &Names, units: impl IntoIterator<Item = usize>) -> Vec<String> {
    units.into_iter().map(|unit| names.get(unit).into()).collect()
}

/// The network as a graph if it is small, and else as its matrix.
pub fn network(network: &Network, state: Option<&[i8]>) -> Option<Figure> {
    if is_drawable(network) { Some(graph(network, state)) } else { weights(network) }
}

/// The terms between pairs. Where only hidden and visible units are linked, that block alone.
pub fn weights(network: &Network) -> Option<Figure> {
    if network.link_count() == 0 {
        return None;
    }
    let is_hidden = |unit: usize| network.role(unit) == Role::Hidden;
    let is_layered = network.links().all(|(i, j, _)| is_hidden(i) != is_hidden(j));
    let sides = [true, false].map(|hidden| {
        let units: Vec<_> =
            (0..network.len()).filter(|&unit| !is_layered || is_hidden(unit) == hidden).collect();
        (units.len(), units.into_iter().take(MOST_SIDE).collect::<Vec<_>>())
    });
    let [(all_rows, rows), (all_columns, columns)] = &sides;
    let mut grid = Grid::new(rows.len(), columns.len(), |_, _| 0.0);
    let last = *rows.iter().chain(columns).max()?;
    for (i, j, weight) in network.terms().filter(|term| term.0 != term.1).take_while(|term| term.0 <= last) {
        for (row, column) in [(i, j), (j, i)].into_iter().filter(|_| j <= last) {
            if let (Ok(row), Ok(column)) = (rows.binary_search(&row), columns.binary_search(&column)) {
                grid.values[row * columns.len() + column] = weight;
            }
        }
    }
    let names = [rows, columns].map(|units| names_of(network.names(), units.iter().copied()));
    let titles = if is_layered { ["hidden unit", "visible unit"] } else { ["unit"; 2] };
    let axes = [0, 1].map(|side| Axis::named(titles[side], &names[side]));
    let panel = grid.heat_map("", axes, Shades::signed(grid.values.iter().copied()));
    let figure = Figure::new(
        "weights",
        "The weights",
        [panel],
        Table::matrix(titles[0], [&names[0], &names[1]], &grid),
    )
    .saying("Blue is positive, and red negative.")
    .showing("the first", rows.len(), *all_rows, if is_layered { "hidden units" } else { "units" });
    Some(if is_layered {
        figure.showing("the first", columns.len(), *all_columns, "visible units")
    } else {
        figure
    })
}

/// How often each unit is on, in each of `series`. Many units get a histogram of the first series.
pub fn marginals(
    names: impl ExactSizeIterator<Item = String>,
    series: &[(String, Vec<f64>)],
) -> Option<Figure> {
    let first = series.first().filter(|first| !first.1.is_empty())?;
    if names.len() > MOST_BARS {
        let figure = histogram("marginals", "Marginals", ["probability of being on", "units"], &first.1);
        return Some(figure.saying("The units, counted by how often they are on."));
    }
    let (panel, table) =
        bars(&names.collect::<Vec<_>>(), series, "unit", Axis::tight("probability of being on", [0.0, 1.0]));
    Some(Figure::new("marginals", "Marginals", [panel], table).saying("How often each unit is on."))
}

/// Pearson's correlations, from the units' means and the means of their products.
pub fn correlations(
    names: &[String],
    means: &[f64],
    product: impl Fn(usize, usize) -> f64,
) -> Option<Figure> {
    /// A smaller variance is rounding noise.
    const CONSTANT: f64 = 1e-12;
    let covariance = |i: usize, j: usize| product(i, j) - means[i] * means[j];
    let variances: Vec<f64> = (0..names.len()).map(|unit| covariance(unit, unit)).collect();
    let pearson = |i: usize, j: usize| match variances[i].min(variances[j]) > CONSTANT {
        true => (covariance(i, j) / (variances[i] * variances[j]).sqrt()).clamp(-1.0, 1.0),
        false => 0.0,
    };
    let grid = (names.len() > 1).then(|| Grid::new(names.len(), names.len(), pearson))?;
    let panel = grid.heat_map("", [(); 2].map(|()| Axis::named("unit", names)), Shades::signed([1.0]));
    let figure =
        Figure::new("correlations", "Correlations", [panel], Table::matrix("unit", [names; 2], &grid));
    Some(figure.saying("Pearson's correlation of each pair. It is 0 for a unit that never changes."))
}

/// The correlations of the first units over some of `states`.
pub fn sampled_correlations(names: &Names, states: &[Vec<i8>]) -> Option<Figure> {
    const MOST_DRAWS: usize = 20_000;
    let (draws, units) = (spaced(states.len(), MOST_DRAWS), names.len().min(MOST_SIDE));
    let word = |unit: usize, draws: &[usize]| {
        draws.iter().fold(0u64, |word, &draw| word << 1 | u64::from(states[draw][unit] > 0))
    };
    let bits: Vec<Vec<u64>> =
        (0..units).map(|unit| draws.chunks(64).map(|draws| word(unit, draws)).collect()).collect();
    let both = |i: usize, j: usize| {
        f64::from(bits[i].iter().zip(&bits[j]).map(|(a, b)| (a & b).count_ones()).sum::<u32>())
            / draws.len() as f64
    };
    let means: Vec<f64> = (0..units).map(|unit| both(unit, unit)).collect();
    let figure = correlations(&names_of(names, 0..units), &means, both)?;
    Some(figure.showing("the first", units, names.len(), "units").showing(
        "an even choice of",
        draws.len(),
        states.len(),
        "draws",
    ))
}

//! A function of real variables: its curve, its contours, and the path of a search.

use boltzkit::Names;
use boltzkit::minimize::{Minimum, Variable};
use contour::ContourBuilder;

use super::plots::spaced;
use crate::Figure;
use crate::draw::style::{BLUE, GREY, INK, ORANGE, PAPER, Pen, RED, SMALL};
use crate::draw::{Anchor, Axis, Chart, Frame, Key, Panel, Point, Rect};
use crate::table::Table;
use crate::words::{Number, rounded};

const MOST_SLICES: usize = 6;
const MOST_PATH_POINTS: usize = 300;
/// Contours enclose these shares of the area. Equal steps in value would miss a narrow valley.
const LEVELS: [f64; 8] = [0.01, 0.04, 0.1, 0.2, 0.35, 0.5, 0.7, 0.88];

/// A search, and the function as seen from its best point.
pub struct Surface<'a> {
    pub names: &'a Names,
    pub variables: &'a [Variable],
    pub minimum: &'a Minimum,
    pub function: &'a mut dyn FnMut(&[f64]) -> f64,
    /// About how many evaluations the figures may take.
    pub evaluations: usize,
}

impl Surface<'_> {
    pub fn figures(&mut self) -> Vec<Figure> {
        let is_free = |&index: &usize| self.variables[index].low < self.variables[index].high;
        let free: Vec<usize> = (0..self.variables.len()).filter(is_free).collect();
        match free[..] {
            [] => Vec::new(),
            [_] => vec![self.slices(&free)],
            [x, y] => vec![self.contours([x, y], true)],
            [x, y, ..] => vec![self.slices(&free), self.contours([x, y], false)],
        }
    }

    /// Up to `count` values across the range of a variable.
    fn across(&self, index: usize, count: usize) -> Vec<f64> {
        let Variable { low, high, .. } = self.variables[index];
        let value = |step: usize| low + (high - low) * (step as f64 / (count - 1) as f64);
        (0..count).map(|step| rounded(value(step), 14).clamp(low, high)).collect()
    }

    /// The nearest value that the variable can take.
    fn allowed(&self, index: usize, value: f64) -> f64 {
        let Variable { low, high, is_integer } = self.variables[index];
        if is_integer { value.round().min(high.floor()).max(low.ceil()) } else { value }
    }

    fn axis(&self, index: usize) -> Axis {
        let Variable { low, high, is_integer } = self.variables[index];
        let axis = Axis::tight(&self.names.get(index), [low, high]);
        if is_integer { axis.whole() } else { axis }
    }

    fn path(&self) -> impl Iterator<Item = &boltzkit::minimize::PathPoint> {
        spaced(self.minimum.path.len(), MOST_PATH_POINTS).into_iter().map(|at| &self.minimum.path[at])
    }

    fn slices(&mut self, free: &[usize]) -> Figure {
        let mut table = Table::new(["kind", "variable", "value", "objective"]);
        let is_whole = free.len() == 1;
        let panels: Vec<_> =
            free.iter().take(MOST_SLICES).map(|&index| self.slice(index, is_whole, &mut table)).collect();
        match is_whole {
            true => Figure::new("curve", "The function", panels, table)
                .saying("Dots are points that the search stood at."),
            false => Figure::new("slices", "Slices through the best point", panels, table)
                .saying("One variable moves, and the others keep their best values.")
                .showing("the first", free.len().min(MOST_SLICES), free.len(), "variables"),
        }
    }

    fn slice(&mut self, index: usize, has_path: bool, table: &mut Table) -> Panel {
        let mut point = self.minimum.best.values.clone();
        let best = [point[index], self.minimum.best.objective];
        let count = (self.evaluations / 2 / MOST_SLICES).clamp(9, 401);
        let mut xs: Vec<f64> =
            self.across(index, count).into_iter().map(|x| self.allowed(index, x)).collect();
        xs.insert(xs.partition_point(|&x| x < best[0]), best[0]);
        xs.dedup();
        let evaluate = |x: f64| {
            point[index] = x;
            [x, (self.function)(&point)]
        };
        let curve: Vec<Point> = xs.into_iter().map(evaluate).collect();
        let path: Vec<Point> =
            self.path().filter(|_| has_path).map(|at| [at.values[index], at.objective]).collect();
        for (kind, points) in [("function", &curve[..]), ("path", &path), ("best", &[best])] {
            points.iter().for_each(|&point| table.row(&[kind, &self.names.get(index)], point));
        }
        let mut keys = vec![Key::Star("best".into(), ORANGE)];
        keys.extend(has_path.then(|| Key::Dot("search".into(), RED)));
        let y = Axis::covering("objective", curve.iter().chain(&path).map(|point| point[1]));
        let mut chart = Chart::new(self.axis(index), y, Frame::keyed(keys));
        chart.line(curve, Pen::solid(BLUE, 1.6));
        chart.dots(path, RED, 2.2);
        chart.canvas.star(chart.at(best), 8.0, ORANGE);
        chart.finish()
    }

    fn contours(&mut self, pair: [usize; 2], is_whole: bool) -> Figure {
        let side = (self.evaluations / 2).isqrt().clamp(5, 81);
        let (sense, mut point) = (self.minimum.sense, self.minimum.best.values.clone());
        let best = pair.map(|index| point[index]);
        let [xs, ys] = pair.map(|index| self.across(index, side));
        let mut table = Table::new(["kind", &self.names.get(pair[0]), &self.names.get(pair[1]), "objective"]);
        let mut energies = Vec::new();
        for at in 0..side * side {
            let place = [self.allowed(pair[0], xs[at % side]), self.allowed(pair[1], ys[at / side])];
            [point[pair[0]], point[pair[1]]] = place;
            let value = (self.function)(&point);
            table.row(&["function"], [place[0], place[1], rounded(value, 9)]);
            energies.push(sense.apply(value));
        }
        let path: Vec<Point> = self.path().map(|at| pair.map(|index| at.values[index])).collect();
        self.path().zip(&path).for_each(|(at, &[x, y])| table.row(&["path"], [x, y, at.objective]));
        table.row(&["best"], [best[0], best[1], self.minimum.best.objective]);

        let keys = vec![
            Key::Line("search".into(), Pen::solid(RED, 1.2)),
            Key::Dot("first step".into(), INK),
            Key::Star("best".into(), ORANGE),
        ];
        let frame = Frame { keys, height: None, margin: 84.0, has_grid: false, ..Frame::default() };
        let mut chart = Chart::new(self.axis(pair[0]), self.axis(pair[1]), frame);
        let levels = bands(&mut chart, side, &energies);
        band_key(&mut chart, &levels.iter().map(|&level| sense.apply(level)).collect::<Vec<_>>());
        chart.canvas.line(chart.all_at(path.iter().copied()), Pen::solid(RED, 0.5));
        chart.dots(path.iter().copied(), RED, 1.6);
        chart.dots(path.first().copied(), INK, 4.0);
        chart.canvas.star(chart.at(best), 8.0, ORANGE);
        Figure::new("contours", "Contours and the path of the search", [chart.finish()], table)
            .saying("Darker is better.")
            .saying(if energies.iter().all(|energy| energy.is_finite()) {
                ""
            } else {
                "Where the function has no value, it is white."
            })
            .saying(if is_whole {
                ""
            } else {
                "The other variables keep their best values, and the path is projected."
            })
    }
}

fn band_colour(band: usize, bands: usize) -> String {
    format!("#{:x}", colorous::BLUES.eval_continuous(0.72 - 0.62 * band as f64 / (bands - 1).max(1) as f64))
}

/// Fills the chart with bands of `energies`, and returns the levels between them, lowest first.
fn bands(chart: &mut Chart, side: usize, energies: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<f64> = energies.iter().copied().filter(|energy| energy.is_finite()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let Some(&highest) = sorted.last() else { return Vec::new() };
    let mut levels = LEVELS.map(|share| sorted[(share * sorted.len() as f64) as usize]).to_vec();
    levels.dedup();
    levels.retain(|&level| level < highest);
    let area = chart.area;
    // The library puts each value at the middle of a cell, and encloses those at or above a level.
    let share = |cell: f64| ((cell - 0.5) / (side - 1) as f64).clamp(0.0, 1.0);
    let mut fill = |values: &[f64], level: f64, colour: &str| {
        let lines =
            ContourBuilder::new(side, side, true).lines(values, &[level]).expect("the grid is square");
        let rings = lines[0].geometry().iter().map(|ring| {
            ring.coords()
                .map(|at| [area.left + share(at.x) * area.width, area.bottom() - share(at.y) * area.height])
                .collect()
        });
        chart.canvas.area(rings, colour, Pen::solid(PAPER, 0.4));
    };
    let defined: Vec<f64> = energies.iter().map(|energy| f64::from(energy.is_finite())).collect();
    let depths: Vec<f64> =
        energies.iter().map(|&energy| if energy.is_finite() { -energy } else { -highest }).collect();
    fill(&defined, 0.5, &band_colour(levels.len(), levels.len() + 1));
    for (band, level) in levels.iter().enumerate().rev() {
        fill(&depths, -level, &band_colour(band, levels.len() + 1));
    }
    levels
}

fn band_key(chart: &mut Chart, levels: &[f64]) {
    let (area, bands) = (chart.area, levels.len() + 1);
    let (bar, height) = (Rect { left: area.right() + 8.0, width: 12.0, ..area }, area.height / bands as f64);
    let labels = |digits| {
        levels
            .iter()
            .map(|&level| Number(rounded(level, digits)))
            .map(|Number(level)| match level.abs() < 1e7 {
                true => Number(level).to_string(),
                false => format!("{level:e}"),
            })
            .collect::<Vec<_>>()
    };
    let labels = (2..7)
        .map(labels)
        .find(|labels| labels.windows(2).all(|pair| pair[0] != pair[1]))
        .unwrap_or_default();
    for band in 0..bands {
        let top = area.bottom() - (band + 1) as f64 * height;
        chart.canvas.fill(Rect { top, height, ..bar }, band_colour(band, bands));
        if let Some(label) = labels.get(band) {
            chart.canvas.text([bar.right() + 4.0, top], &label.replace('-', "−"), SMALL, Anchor::Start, INK);
        }
    }
    chart.canvas.frame(bar, 0.0, "none", Pen::solid(GREY, 0.8));
}

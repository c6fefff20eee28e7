//! The plain kinds of figure: lines, bars and histograms.

use crate::Figure;
use crate::draw::style::{BARS, BLUE, INK, MOST_SERIES, Pen, SKY};
use crate::draw::{Axis, Chart, Frame, Key, Panel, Point, extent, round_step};
use crate::table::Table;

const BINS: f64 = 30.0;
const MOST_TURNS: usize = 16;

/// Up to `most` of the indices below `count`, evenly spaced, with the first and the last.
pub fn spaced(count: usize, most: usize) -> Vec<usize> {
    let kept = count.min(most);
    (0..kept).map(|index| index * (count - 1) / (kept - 1).max(1)).collect()
}

/// Named columns of values over the same `xs`.
pub struct Lines {
    pub xs: Vec<f64>,
    pub series: Vec<(String, Vec<f64>)>,
}

impl Lines {
    pub fn new<const N: usize>(xs: impl IntoIterator<Item = f64>, series: [(&str, Vec<f64>); N]) -> Self {
        Self {
            xs: xs.into_iter().collect(),
            series: series.map(|(name, values)| (name.into(), values)).into(),
        }
    }

    /// Up to `most` of `count` values, evenly spaced, over their indices.
    pub fn spaced(name: &str, count: usize, most: usize, value: impl Fn(usize) -> f64) -> Self {
        let shown = spaced(count, most).into_iter();
        Self::new(shown.clone().map(|index| index as f64), [(name, shown.map(value).collect())])
    }

    pub fn values(&self) -> impl Iterator<Item = f64> + '_ {
        self.series.iter().flat_map(|series| series.1.iter().copied())
    }

    /// An x axis for counts.
    pub fn counted(&self, title: &str) -> Axis {
        let [first, last] = extent(self.xs.iter().copied());
        Axis::tight(title, [first.min(0.0), last.max(1.0)]).whole()
    }

    /// A figure of amounts, from zero, over counts. `[x, y]` title the axes.
    pub fn of_amounts(&self, name: &'static str, title: &str, [x, y]: [&str; 2]) -> Figure {
        self.figure(name, title, self.counted(x), Axis::from_zero(y, self.values()))
    }

    pub fn panel(&self, heading: &str, x: Axis, y: Axis) -> Panel {
        let key = |(index, name): (usize, &str)| Key::Line(name.into(), self.pen(index));
        let keys =
            self.names().enumerate().map(key).filter(|_| (2..=MOST_SERIES).contains(&self.series.len()));
        let mut chart = Chart::new(x, y, Frame { heading: heading.into(), ..Frame::keyed(keys.collect()) });
        (0..self.series.len()).rev().for_each(|series| chart.line(self.points(series), self.pen(series)));
        chart.finish()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.series.iter().map(|series| series.0.as_str())
    }

    pub fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = f64>> {
        let row = |(at, &x): (usize, &f64)| {
            [x].into_iter().chain(self.series.iter().map(move |series| series.1[at]))
        };
        self.xs.iter().enumerate().map(row)
    }

    pub fn figure(&self, name: &'static str, title: &str, x: Axis, y: Axis) -> Figure {
        let table = self.table(&x);
        Figure::new(name, title, [self.panel("", x, y)], table)
    }

    /// The first of two series as dots, and the second as a line through them.
    pub fn scatter(&self, name: &'static str, title: &str, x: Axis, y: Axis) -> Figure {
        let (table, pen) = (self.table(&x), Pen::solid(INK, 1.8));
        let keys = vec![Key::Dot(self.series[0].0.clone(), SKY), Key::Line(self.series[1].0.clone(), pen)];
        let mut chart = Chart::new(x, y, Frame::keyed(keys));
        chart.dots(self.points(0), SKY, 1.6);
        chart.line(self.points(1), pen);
        Figure::new(name, title, [chart.finish()], table)
    }

    fn points(&self, series: usize) -> impl Iterator<Item = Point> {
        self.xs.iter().zip(&self.series[series].1).map(|(&x, &y)| [x, y])
    }

    /// Dashes are lost on a line that jumps about, so such a line is thin instead.
    fn pen(&self, series: usize) -> Pen {
        let turns = self.series[series].1.windows(3).filter(|y| (y[1] - y[0]) * (y[2] - y[1]) < 0.0).count();
        let pen = Pen::series(series);
        if self.series.len() > MOST_SERIES || turns > MOST_TURNS { Pen::solid(pen.colour, 0.9) } else { pen }
    }

    fn table(&self, x: &Axis) -> Table {
        Table::of([x.title.as_str()].into_iter().chain(self.names()), self.rows())
    }
}

/// A group of bars for each of `names`, with one bar from each of `series`.
pub fn bars(names: &[String], series: &[(String, Vec<f64>)], x_title: &str, y: Axis) -> (Panel, Table) {
    let colour = |index: usize| BARS[index % BARS.len()];
    let keys = series.iter().enumerate().map(|(index, series)| Key::Patch(series.0.clone(), colour(index)));
    let frame = Frame::keyed(keys.filter(|_| series.len() > 1).collect());
    let mut chart = Chart::new(Axis::named(x_title, names), y, frame);
    let mut table = Table::new([x_title].into_iter().chain(series.iter().map(|series| series.0.as_str())));
    let width = 0.8 / series.len() as f64;
    for (place, name) in names.iter().enumerate() {
        for (index, (_, values)) in series.iter().enumerate() {
            let left = place as f64 - 0.4 + index as f64 * width;
            chart.bar([left, left + 0.92 * width], values[place], colour(index));
        }
        table.row(&[name], series.iter().map(|series| series.1[place]));
    }
    (chart.finish(), table)
}

/// How many of `values` fall in each of some equal bins. `[quantity, things]` title the axes.
pub fn histogram(name: &'static str, title: &str, [quantity, things]: [&str; 2], values: &[f64]) -> Figure {
    let finite = || values.iter().copied().filter(|value| value.is_finite());
    let [low, high] = extent(finite());
    let is_whole = finite().all(|value| value as i64 as f64 == value) && low.abs().max(high.abs()) < 1e11;
    let width = round_step(Axis::tight("", [low, high]).length() / BINS);
    let width = if is_whole { if low == high { 1.0 } else { width.max(1.0) } } else { width };
    // Whole numbers lie within their bins, never on an edge.
    let shift = if is_whole { 0.5 } else { 0.0 };
    let bin = |value: f64| ((value + shift) / width + 1e-9).floor() as i64;
    let first = bin(low);
    let mut counts = vec![0.0; (bin(high) - first + 1) as usize];
    finite().for_each(|value| counts[(bin(value) - first) as usize] += 1.0);
    let edge = |index: i64| crate::words::rounded((first + index) as f64 * width - shift, 15);
    let margin = (8 - counts.len() as i64).max(2) / 2;
    let x = Axis::tight(quantity, [edge(-margin), edge(counts.len() as i64 + margin)]);
    let y = Axis::from_zero(things, counts.iter().copied()).whole();
    let mut chart = Chart::new(if is_whole { x.whole() } else { x }, y, Frame::default());
    let mut table = Table::new(["from", "to", things]);
    for (index, count) in (0..).zip(counts) {
        chart.bar([edge(index) + 0.04 * width, edge(index + 1) - 0.04 * width], count, BLUE);
        table.row(&[], [edge(index), edge(index + 1), count]);
    }
    Figure::new(name, title, [chart.finish()], table)
}

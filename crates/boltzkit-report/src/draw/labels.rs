//! Places labels where they cover nothing else.

use super::style::{INK, PAPER, SMALL};
use super::{Anchor, Canvas, Point, Rect, distance, shortened, text_width};

const NAME_COLUMNS: usize = 18;

/// A line to be labelled, as closely spaced points. There is at least one.
pub struct Labelled {
    pub points: Vec<Point>,
    pub text: String,
    pub colour: &'static str,
}

pub struct Labels {
    bounds: Rect,
    taken: Vec<Rect>,
}

impl Labels {
    pub fn within(bounds: Rect) -> Self {
        Self { bounds, taken: Vec::new() }
    }

    pub fn avoid(&mut self, rect: Rect) {
        self.taken.push(rect);
    }

    /// The area of `rect` that is out of bounds or taken.
    fn clash(&self, rect: Rect) -> f64 {
        let outside = rect.width * rect.height - rect.overlap(self.bounds);
        (outside + self.taken.iter().map(|other| other.overlap(rect)).sum::<f64>()).round().abs()
    }

    fn best(&self, text: &str, size: f64, places: impl IntoIterator<Item = Point>) -> Option<(f64, Rect)> {
        let rects =
            places.into_iter().map(|place| Rect::around(place, text_width(text, size) + 1.0, size + 1.5));
        rects.map(|rect| (self.clash(rect), rect)).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn write(&mut self, canvas: &mut Canvas, rect: Rect, text: &str, size: f64, colour: &str) {
        canvas.add(format_args!(r#"<rect {rect} rx="3" fill="{PAPER}" fill-opacity="0.9"/>"#));
        canvas.text(rect.centre(), text, size, Anchor::Middle, colour);
        self.taken.push(rect);
    }

    /// Writes a label on each line: near its middle, clear of the other lines, or else where it covers least.
    pub fn on_lines(&mut self, canvas: &mut Canvas, mut lines: Vec<Labelled>) {
        // Short lines have the least choice, so they choose first.
        lines.sort_by_key(|line| distance(line.points[0], line.points[line.points.len() - 1]) as u32);
        for (index, Labelled { points, text, colour }) in lines.iter().enumerate() {
            let others = || {
                lines.iter().enumerate().filter(|other| other.0 != index).flat_map(|other| &other.1.points)
            };
            let covered = |[x, y]: Point| {
                others().filter(|at| (at[0] - x).abs() < 14.0 && (at[1] - y).abs() < 8.0).count()
            };
            let mut places: Vec<usize> = (0..points.len()).collect();
            places.sort_by_cached_key(|&place| 4 * covered(points[place]) + place.abs_diff(points.len() / 2));
            let nudges = [[0.0, 0.0], [0.0, -7.0], [0.0, 7.0], [-15.0, 0.0], [15.0, 0.0]];
            let nudged = |[x, y]: Point| places.iter().map(move |&at| [points[at][0] + x, points[at][1] + y]);
            if let Some((_, rect)) = self.best(text, SMALL - 1.0, nudges.into_iter().flat_map(nudged)) {
                self.write(canvas, rect, text, SMALL - 1.0, colour);
            }
        }
    }

    /// Writes `name` beside a mark of this radius, away from `centre` if it can. With no room it is left out.
    pub fn beside(&mut self, canvas: &mut Canvas, name: &str, [x, y]: Point, radius: f64, centre: Point) {
        let name = shortened(name, NAME_COLUMNS);
        let reach = [radius + 3.0 + text_width(&name, SMALL) / 2.0, radius + 3.0 + SMALL / 2.0];
        let mut ways = [[1., 0.], [-1., 0.], [0., -1.], [0., 1.], [1., -1.], [-1., -1.], [1., 1.], [-1., 1.]];
        let inward = |way: &Point| {
            (way[0] * (centre[0] - x) + way[1] * (centre[1] - y)) / way[0].hypot(way[1]).powi(2)
        };
        ways.sort_by(|a, b| inward(a).total_cmp(&inward(b)));
        let places = ways.map(|way| [x + way[0] * reach[0], y + way[1] * reach[1]]);
        if let Some((0.0, rect)) = self.best(&name, SMALL, places) {
            self.write(canvas, rect, &name, SMALL, INK);
        }
    }
}

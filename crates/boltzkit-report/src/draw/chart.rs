//! A panel with two axes, whose margins fit its labels.

use super::style::{FAINT, GREY, HEIGHT, INK, Pen, SMALL, TEXT, WIDTH};
use super::{Anchor, Axis, Canvas, Panel, Point, Rect, shortened, text_width};

const LINE: f64 = 18.0;
const SAMPLE: f64 = 24.0;
const TITLE_COLUMNS: usize = 34;

/// An entry of a legend.
pub enum Key {
    Line(String, Pen),
    Dot(String, &'static str),
    Patch(String, &'static str),
    Star(String, &'static str),
}

/// Draws `keys` in rows from `top`, between `left` and `right`, and returns where they end.
pub fn legend(canvas: &mut Canvas, keys: &[Key], [left, right]: [f64; 2], top: f64) -> f64 {
    let (mut x, mut y) = (left, top + LINE / 2.0);
    for key in keys {
        let (Key::Line(name, _) | Key::Dot(name, _) | Key::Patch(name, _) | Key::Star(name, _)) = key;
        let name = shortened(name, 24);
        let sample = if matches!(key, Key::Line(..)) { SAMPLE } else { SAMPLE / 2.0 };
        let width = sample + 5.0 + text_width(&name, SMALL);
        if x > left && x + width > right {
            (x, y) = (left, y + LINE);
        }
        let middle = [x + sample / 2.0, y];
        match *key {
            Key::Line(_, pen) => canvas.line([[x, y], [x + sample, y]], pen),
            Key::Dot(_, colour) => canvas.dots([middle], colour, 3.5),
            Key::Patch(_, fill) => {
                canvas.frame(Rect::around(middle, 11.0, 11.0), 0.0, fill, Pen::solid(INK, 0.8))
            }
            Key::Star(_, fill) => canvas.star(middle, 7.0, fill),
        }
        canvas.text([x + sample + 5.0, y], &name, SMALL, Anchor::Start, INK);
        x += width + 10.0;
    }
    if keys.is_empty() { top } else { y + LINE / 2.0 + 2.0 }
}

/// What surrounds the data.
pub struct Frame {
    pub heading: String,
    pub keys: Vec<Key>,
    pub width: f64,
    /// The height of the data's area. `None` makes it square.
    pub height: Option<f64>,
    /// Room to the right of that area.
    pub margin: f64,
    pub has_grid: bool,
}

impl Default for Frame {
    fn default() -> Self {
        let (heading, keys) = Default::default();
        Self { heading, keys, width: WIDTH, height: Some(HEIGHT - 60.0), margin: 14.0, has_grid: true }
    }
}

impl Frame {
    pub fn keyed(keys: Vec<Key>) -> Self {
        Self { keys, ..Self::default() }
    }
}

pub struct Chart {
    pub canvas: Canvas,
    pub area: Rect,
    axes: [Axis; 2],
    size: [f64; 2],
}

impl Chart {
    pub fn new(x: Axis, y: Axis, frame: Frame) -> Self {
        let widest =
            |ticks: &[(f64, String)]| ticks.iter().map(|t| text_width(&t.1, SMALL)).fold(0.0, f64::max);
        let (across, up) = (x.ticks(), y.ticks());
        let left = widest(&up).max(20.0) + 32.0;
        let width = frame.width - left - frame.margin;
        let mut canvas = Canvas::default();
        let mut top = 6.0;
        if !frame.heading.is_empty() {
            canvas.text([left + width / 2.0, top + 8.0], &frame.heading, TEXT + 1.0, Anchor::Middle, INK);
            top += LINE + 2.0;
        }
        let top = legend(&mut canvas, &frame.keys, [left, frame.width], top) + 4.0;
        let area = Rect { left, top, width, height: frame.height.unwrap_or(width) };
        // Labels that would touch are thinned. Names first turn upright, since each of them matters.
        let every = |ticks: &[(f64, String)], length: f64, needed: f64| match ticks {
            [first, second, ..] => (needed / ((second.0 - first.0).abs() * length)).ceil() as usize,
            _ => 1,
        };
        let level_every = every(&across, width, widest(&across) + if across.len() > 16 { 12.0 } else { 6.0 });
        let upright_every = every(&across, width, SMALL + 2.5);
        let is_upright =
            x.is_named() && level_every > 1 && (upright_every == 1 || widest(&across) > 3.0 * SMALL);
        let step = if is_upright { upright_every } else { level_every };
        for (share, label) in across.iter().step_by(step) {
            let at = left + share * width;
            if frame.has_grid && !x.is_named() {
                canvas.line([[at, top], [at, area.bottom()]], Pen::solid(FAINT, 1.0));
            }
            canvas.line([[at, area.bottom()], [at, area.bottom() + 4.0]], Pen::solid(GREY, 1.0));
            if is_upright {
                canvas.upright([at, area.bottom() + 7.0], label, SMALL, Anchor::End);
            } else if at + text_width(label, SMALL) / 2.0 <= frame.width {
                canvas.text([at, area.bottom() + 13.0], label, SMALL, Anchor::Middle, INK);
            }
        }
        for (share, label) in up.iter().step_by(every(&up, area.height, SMALL + 2.5)) {
            let at = area.bottom() - share * area.height;
            if frame.has_grid && !y.is_named() {
                canvas.line([[left, at], [area.right(), at]], Pen::solid(FAINT, 1.0));
            }
            canvas.line([[left - 4.0, at], [left, at]], Pen::solid(GREY, 1.0));
            canvas.text([left - 7.0, at], label, SMALL, Anchor::End, INK);
        }
        let bottom = area.bottom() + if is_upright { widest(&across) + 8.0 } else { 21.0 };
        let [x_title, y_title] = [&x, &y].map(|axis| shortened(&axis.title, TITLE_COLUMNS));
        canvas.text([area.centre()[0], bottom + 10.0], &x_title, TEXT, Anchor::Middle, INK);
        canvas.upright([11.0, area.centre()[1]], &y_title, TEXT, Anchor::Middle);
        Self { canvas, area, axes: [x, y], size: [frame.width, bottom + 22.0] }
    }

    /// Where a pair of values is drawn.
    pub fn at(&self, [x, y]: Point) -> Point {
        let Rect { left, width, height, .. } = self.area;
        [left + self.axes[0].share(x) * width, self.area.bottom() - self.axes[1].share(y) * height]
    }

    pub fn all_at(&self, points: impl IntoIterator<Item = Point>) -> Vec<Point> {
        points.into_iter().map(|point| self.at(point)).collect()
    }

    /// A short line shows its points too, so that one point alone is seen.
    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, pen: Pen) {
        let points = self.all_at(points);
        if points.len() <= 10 {
            self.canvas.dots(points.iter().copied(), pen.colour, pen.width + 0.4);
        }
        self.canvas.line(points, pen);
    }

    pub fn dots(&mut self, points: impl IntoIterator<Item = Point>, colour: &'static str, radius: f64) {
        self.canvas.dots(self.all_at(points), colour, radius);
    }

    /// A bar from 0 to `value`, between two places on the x axis.
    pub fn bar(&mut self, [from, to]: [f64; 2], value: f64, fill: &str) {
        let ([left, top], [right, bottom]) = (self.at([from, value.max(0.0)]), self.at([to, value.min(0.0)]));
        self.canvas.fill(Rect { left, top, width: right - left, height: bottom - top }, fill);
    }

    pub fn finish(mut self) -> Panel {
        self.canvas.frame(self.area, 0.0, "none", Pen::solid(GREY, 1.0));
        self.canvas.finish(self.size[0], self.size[1])
    }
}

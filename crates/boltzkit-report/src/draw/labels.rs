//! Places labels where they cover nothing else.

use super::style::{INK, PAPER, SMALL};
use super::{Anchor, Canvas, Point, Rect, shortened, text_width};

const NAME_COLUMNS: usize = 18;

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
        (outside + self.taken.iter().map(|other| other.overlap(rect)).sum::<f64>()).round()
    }

    fn best(&self, text: &str, size: f64, places: impl IntoIterator<Item = Point>) -> Option<(f64, Rect)> {
        let rects =
            places.into_iter().map(|place| Rect::around(place, text_width(text, size) + 1.0, size + 1.5));
        rects.map(|rect| (self.clash(rect), rect)).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn write(&mut self, canvas: &mut Canvas, rect: Rect, text: &str, size: f64, colour: &str) {
        canvas.add(format_args!(r#"<rect {rect} rx="3" fill="{PAPER}" fill-opacity="0.85"/>"#));
        canvas.text(rect.centre(), text, size, Anchor::Middle, colour);
        self.taken.push(rect);
    }

    /// Writes `text` at the first of `places` that is free, or else where it covers least.
    pub fn at(
        &mut self,
        canvas: &mut Canvas,
        text: &str,
        colour: &str,
        places: impl IntoIterator<Item = Point>,
    ) {
        if let Some((_, rect)) = self.best(text, SMALL - 1.0, places) {
            self.write(canvas, rect, text, SMALL - 1.0, colour);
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

//! Writes shapes and text as SVG. There are no ids and no style sheets, so figures can share a page.

use std::fmt::{self, Display, Write};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::style::{INK, Pen};

pub type Point = [f64; 2];

pub fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

#[derive(Debug, Clone, Copy)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn around([x, y]: Point, width: f64, height: f64) -> Self {
        Self { left: x - width / 2.0, top: y - height / 2.0, width, height }
    }

    pub fn right(self) -> f64 {
        self.left + self.width
    }

    pub fn bottom(self) -> f64 {
        self.top + self.height
    }

    pub fn centre(self) -> Point {
        [self.left + self.width / 2.0, self.top + self.height / 2.0]
    }

    /// The area that both cover.
    pub fn overlap(self, other: Self) -> f64 {
        let across = self.right().min(other.right()) - self.left.max(other.left);
        let down = self.bottom().min(other.bottom()) - self.top.max(other.top);
        across.max(0.0) * down.max(0.0)
    }
}

impl Display for Rect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, width, height] = [self.left, self.top, self.width, self.height].map(Length);
        write!(formatter, r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
    }
}

/// A length, to a tenth of a pixel.
struct Length(f64);

impl Display for Length {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&((self.0 * 10.0).round() / 10.0 + 0.0), formatter)
    }
}

impl Display for Pen {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, r#"stroke="{}" stroke-width="{}""#, self.colour, Length(self.width))?;
        if self.dash.is_empty() { Ok(()) } else { write!(formatter, r#" stroke-dasharray="{}""#, self.dash) }
    }
}

/// Text for an element or an attribute. XML cannot hold control characters, even escaped.
pub fn escape(text: &str) -> String {
    let is_forbidden = |c: char| (c < ' ' && !"\t\n\r".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.replace(is_forbidden, "\u{fffd}")).into_owned()
}

/// The width of a column of text, as a share of its size. The reader's font is unknown, so it is generous.
const COLUMN: f64 = 0.58;

pub fn text_width(text: &str, size: f64) -> f64 {
    text.width() as f64 * COLUMN * size
}

/// `text`, cut with an ellipsis if it is wider than `columns`.
pub fn shortened(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.into();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(1);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

#[derive(Debug, Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// A finished drawing.
#[derive(Debug, Clone)]
pub struct Panel {
    pub width: f64,
    pub height: f64,
    pub shapes: String,
}

#[derive(Default)]
pub struct Canvas {
    shapes: String,
}

impl Canvas {
    pub fn add(&mut self, shape: fmt::Arguments<'_>) {
        self.shapes.write_fmt(shape).expect("a string takes any text");
    }

    pub fn finish(self, width: f64, height: f64) -> Panel {
        Panel { width: width.ceil(), height: height.ceil(), shapes: self.shapes }
    }

    /// A point that is not finite lifts the pen.
    fn trace(&mut self, points: impl IntoIterator<Item = Point>) {
        let mut is_down = false;
        for [x, y] in points {
            let was_down = std::mem::replace(&mut is_down, x.is_finite() && y.is_finite());
            if is_down {
                self.add(format_args!("{}{},{}", if was_down { ' ' } else { 'M' }, Length(x), Length(y)));
            }
        }
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, pen: Pen) {
        self.add(format_args!(r#"<path fill="none" stroke-linejoin="round" {pen} d=""#));
        self.trace(points);
        self.add(format_args!(r#""/>"#));
    }

    /// Closed rings. One inside another is a hole.
    pub fn area(&mut self, rings: impl IntoIterator<Item = Vec<Point>>, fill: &str, pen: Pen) {
        self.add(format_args!(r#"<path fill="{fill}" fill-rule="evenodd" {pen} d=""#));
        for ring in rings {
            self.trace(ring);
            self.add(format_args!("Z"));
        }
        self.add(format_args!(r#""/>"#));
    }

    /// Many dots in one element: each is the round cap of a line of no length.
    pub fn dots(&mut self, points: impl IntoIterator<Item = Point>, colour: &'static str, radius: f64) {
        self.add(format_args!(r#"<path stroke-linecap="round" {} d=""#, Pen::solid(colour, 2.0 * radius)));
        for [x, y] in points.into_iter().filter(|point| point.iter().all(|x| x.is_finite())) {
            self.add(format_args!("M{},{}h.01", Length(x), Length(y)));
        }
        self.add(format_args!(r#""/>"#));
    }

    pub fn star(&mut self, [x, y]: Point, radius: f64, fill: &str) {
        let corner = |index: u8| {
            let (sin, cos) = (f64::from(index) * std::f64::consts::PI / 5.0).sin_cos();
            let reach = radius * if index.is_multiple_of(2) { 1.0 } else { 0.45 };
            [x + reach * sin, y - reach * cos]
        };
        self.area([(0..10).map(corner).collect()], fill, Pen::solid(INK, 0.8));
    }

    /// An arrowhead at `tip`, pointing away from `from`.
    pub fn head(&mut self, from: Point, tip: Point, size: f64, colour: &'static str) {
        let [x, y] = [0, 1].map(|axis| (tip[axis] - from[axis]) * size / distance(from, tip).max(1e-9));
        let corner = |side: f64| [tip[0] - x + side * y, tip[1] - y - side * x];
        self.area([vec![tip, corner(0.38), corner(-0.38)]], colour, Pen::solid(colour, 0.0));
    }

    pub fn fill(&mut self, rect: Rect, fill: impl Display) {
        self.add(format_args!(r#"<rect {rect} fill="{fill}"/>"#));
    }

    pub fn frame(&mut self, rect: Rect, corner: f64, fill: &str, pen: Pen) {
        self.add(format_args!(r#"<rect {rect} rx="{corner}" fill="{fill}" {pen}/>"#));
    }

    /// One line of text, whose middle is at the height of the point.
    pub fn text(&mut self, [x, y]: Point, text: &str, size: f64, anchor: Anchor, colour: &str) {
        let anchor = match anchor {
            Anchor::Start => "",
            Anchor::Middle => r#" text-anchor="middle""#,
            Anchor::End => r#" text-anchor="end""#,
        };
        let (x, y, text) = (Length(x), Length(y + 0.35 * size), escape(text));
        self.add(format_args!(
            r#"<text x="{x}" y="{y}" font-size="{size}" fill="{colour}"{anchor}>{text}</text>"#
        ));
    }

    /// Text that reads upward.
    pub fn upright(&mut self, [x, y]: Point, text: &str, size: f64, anchor: Anchor) {
        self.add(format_args!(r#"<g transform="rotate(-90 {} {})">"#, Length(x), Length(y)));
        self.text([x, y], text, size, anchor, INK);
        self.add(format_args!("</g>"));
    }
}

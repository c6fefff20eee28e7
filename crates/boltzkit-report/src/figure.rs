//! A figure: its panels, its caption and its numbers.

use crate::draw::{Panel, escape};
use crate::table::Table;

const PANELS_IN_A_ROW: usize = 3;
const FONTS: &str = "Helvetica, Arial, sans-serif";

/// A picture of part of a result, with the numbers that it shows.
#[derive(Debug, Clone)]
pub struct Figure {
    name: &'static str,
    title: String,
    caption: String,
    pub(crate) panels: Vec<Panel>,
    table: Table,
}

impl Figure {
    pub(crate) fn new(name: &'static str, title: &str, panels: impl Into<Vec<Panel>>, table: Table) -> Self {
        Self { name, title: title.into(), caption: String::new(), panels: panels.into(), table }
    }

    /// Adds a sentence to the caption.
    pub(crate) fn saying(mut self, sentence: impl AsRef<str>) -> Self {
        self.caption = format!("{} {}", self.caption, sentence.as_ref()).trim().into();
        self
    }

    /// Adds to the caption that only `shown` of `all` things are drawn, if that is so.
    pub(crate) fn showing(self, which: &str, shown: usize, all: usize, things: &str) -> Self {
        if shown < all { self.saying(format!("It shows {which} {shown} of {all} {things}.")) } else { self }
    }

    /// A short name that no other figure of the report has, such as `temperature`. It suits a file.
    pub fn name(&self) -> &str {
        self.name
    }

    /// The heading.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// How to read the figure, and what it leaves out.
    pub fn caption(&self) -> &str {
        &self.caption
    }

    /// The picture as an SVG document, without its title and caption.
    pub fn svg(&self) -> String {
        let (mut shapes, mut width, mut height) = (String::new(), 0.0f64, 0.0);
        for row in self.panels.chunks(PANELS_IN_A_ROW) {
            let mut left = 0.0;
            for panel in row {
                shapes += &format!(r#"<g transform="translate({left} {height})">{}</g>"#, panel.shapes);
                left += panel.width;
            }
            width = width.max(left);
            height += row.iter().map(|panel| panel.height).fold(0.0, f64::max);
        }
        self.document(&Panel { width, height, shapes }) + "\n"
    }

    /// The numbers as CSV, with a header.
    pub fn csv(&self) -> String {
        self.table.text().into()
    }

    pub(crate) fn document(&self, Panel { width, height, shapes }: &Panel) -> String {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"{FONTS}\" role=\"img\" aria-label=\"{}\">\
             <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>{shapes}</svg>",
            escape(&self.title)
        )
    }
}

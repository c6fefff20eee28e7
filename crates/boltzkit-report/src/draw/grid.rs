//! Matrices and pictures as coloured cells.

use base64::prelude::{BASE64_STANDARD, Engine};
use colorous::{Color, Gradient};

use super::style::{GREY, INK, PAPER, Pen, SMALL};
use super::{Anchor, Axis, Canvas, Chart, Frame, Panel, Rect, extent, text_width};

/// Up to this many cells are shapes. More are one embedded PNG, which is far smaller.
const MOST_SHAPES: usize = 256;
const UNKNOWN: Color = Color { r: 0xe6, g: 0x9f, b: 0x00 };

/// Colours for values. A value that is not finite is orange.
#[derive(Clone, Copy)]
pub struct Shades {
    gradient: Gradient,
    ends: [f64; 2],
    is_signed: bool,
}

impl Shades {
    /// From white at 0 to dark blue.
    pub fn up_to(most: f64) -> Self {
        Self { gradient: colorous::BLUES, ends: [0.0, if most > 0.0 { most } else { 1.0 }], is_signed: false }
    }

    /// White for 0, and black for 1.
    pub fn ink() -> Self {
        Self { gradient: colorous::GREYS, ..Self::up_to(1.0) }
    }

    /// From red through white at 0 to blue.
    pub fn signed(values: impl IntoIterator<Item = f64>) -> Self {
        let most = Self::up_to(extent(values.into_iter().map(f64::abs))[1]).ends[1];
        Self { gradient: colorous::RED_BLUE, ends: [-most, most], is_signed: true }
    }

    fn share(self, value: f64) -> f64 {
        (value - self.ends[0]) / (self.ends[1] - self.ends[0])
    }

    fn colour(self, value: f64) -> Color {
        if value.is_finite() { self.gradient.eval_continuous(self.share(value)) } else { UNKNOWN }
    }

    fn is_dark(self, value: f64) -> bool {
        (if self.is_signed { (2.0 * self.share(value) - 1.0).abs() } else { self.share(value) }) > 0.6
    }

    /// Draws the scale as an upright bar, with its numbers to the right.
    pub fn key(self, canvas: &mut Canvas, bar: Rect) {
        let value = |step: u8| self.ends[1] - (self.ends[1] - self.ends[0]) * f64::from(step) / 32.0;
        Grid { columns: 1, values: (0..=32).map(value).collect() }.paint(canvas, bar, self);
        for (share, label) in Axis::tight("", self.ends).ticks() {
            canvas.text(
                [bar.right() + 4.0, bar.bottom() - share * bar.height],
                &label,
                SMALL,
                Anchor::Start,
                INK,
            );
        }
    }
}

/// Values row by row, from the top. There is at least one.
pub struct Grid {
    pub columns: usize,
    pub values: Vec<f64>,
}

impl Grid {
    pub fn new(rows: usize, columns: usize, value: impl Fn(usize, usize) -> f64) -> Self {
        Self { columns, values: (0..rows * columns).map(|at| value(at / columns, at % columns)).collect() }
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    fn cell(&self, area: Rect, at: usize) -> Rect {
        let (width, height) = (area.width / self.columns as f64, area.height / self.rows() as f64);
        let (row, column) = ((at / self.columns) as f64, (at % self.columns) as f64);
        Rect { left: area.left + column * width, top: area.top + row * height, width, height }
    }

    pub fn paint(&self, canvas: &mut Canvas, area: Rect, shades: Shades) {
        if self.values.len() <= MOST_SHAPES {
            canvas.add(format_args!(r#"<g shape-rendering="crispEdges">"#));
            for (at, &value) in self.values.iter().enumerate() {
                // A cell reaches under those that follow, so that rounding leaves no seams.
                let cell = self.cell(area, at);
                let width = (cell.width + 0.5).min(area.right() - cell.left);
                let height = (cell.height + 0.5).min(area.bottom() - cell.top);
                canvas.fill(Rect { width, height, ..cell }, format_args!("#{:x}", shades.colour(value)));
            }
            canvas.add(format_args!("</g>"));
        } else {
            let image = BASE64_STANDARD.encode(self.png(shades).expect("the pixels fill the picture"));
            let manner = r#"preserveAspectRatio="none" style="image-rendering:pixelated""#;
            canvas.add(format_args!(r#"<image {area} {manner} href="data:image/png;base64,{image}"/>"#));
        }
        canvas.frame(area, 0.0, "none", Pen::solid(GREY, 0.8));
    }

    fn png(&self, shades: Shades) -> Result<Vec<u8>, png::EncodingError> {
        let pixels: Vec<u8> =
            self.values.iter().flat_map(|&value| shades.colour(value).into_array()).collect();
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.columns as u32, self.rows() as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels)?;
        writer.finish()?;
        Ok(bytes)
    }

    /// A heat map. A small one has its numbers in its cells, since red and blue print as the same grey.
    pub fn heat_map(&self, heading: &str, [rows, columns]: [Axis; 2], shades: Shades) -> Panel {
        let frame = Frame { heading: heading.into(), height: None, margin: 72.0, ..Frame::default() };
        let mut chart = Chart::new(columns, rows.reversed(), frame);
        let area = chart.area;
        self.paint(&mut chart.canvas, area, shades);
        let cell = self.cell(area, 0);
        let numbers = |decimals: usize| -> Vec<_> {
            self.values.iter().map(|value| format!("{value:.decimals$}").replace('-', "−")).collect()
        };
        let fit = |numbers: &Vec<String>| {
            numbers.iter().all(|text| text_width(text, SMALL - 1.0) < cell.width + 1.0)
        };
        let decimals = (2.0 - shades.ends[1].max(0.1).log10().floor()).max(0.0) as usize;
        let has_room =
            self.values.len() <= MOST_SHAPES && cell.height > SMALL + 2.0 && shades.ends[1] >= 0.01;
        let choices = (decimals.saturating_sub(1)..=decimals).rev().filter(|_| has_room);
        for (at, text) in choices.map(numbers).find(fit).iter().flatten().enumerate() {
            let colour = if shades.is_dark(self.values[at]) { PAPER } else { INK };
            chart.canvas.text(self.cell(area, at).centre(), text, SMALL - 1.0, Anchor::Middle, colour);
        }
        shades.key(&mut chart.canvas, Rect { left: area.right() + 10.0, width: 12.0, ..area });
        chart.finish()
    }
}

//! Colours and pens. The colours are Okabe and Ito's, and each has a dash of its own for print.

pub const INK: &str = "#222";
pub const GREY: &str = "#777";
pub const FAINT: &str = "#e4e4e4";
pub const PAPER: &str = "#fff";
pub const BLUE: &str = "#0072b2";
pub const RED: &str = "#c85200";
pub const GREEN: &str = "#009e73";
pub const ORANGE: &str = "#e69f00";
pub const SKY: &str = "#56b4e9";
const PURPLE: &str = "#cc79a7";

/// The size of ordinary text, and of numbers on axes and arrows.
pub const TEXT: f64 = 13.0;
pub const SMALL: f64 = 11.5;
/// A panel of this width is legible on a phone, and fills one column of a paper.
pub const WIDTH: f64 = 420.0;
pub const HEIGHT: f64 = 290.0;

const SERIES: [(&str, &str); 8] = [
    (BLUE, ""),
    (RED, "6 3"),
    (GREEN, "2 2.5"),
    (INK, "9 3 2 3"),
    (ORANGE, ""),
    (PURPLE, "12 3"),
    (SKY, "4 2"),
    (GREY, "1 3"),
];
/// Neighbouring bars differ in lightness, so they can be told apart in grey.
pub const BARS: [&str; 6] = [BLUE, ORANGE, INK, SKY, RED, "#bbb"];
/// The most lines that can be told apart.
pub const MOST_SERIES: usize = SERIES.len();

#[derive(Debug, Clone, Copy)]
pub struct Pen {
    pub colour: &'static str,
    pub width: f64,
    pub dash: &'static str,
}

impl Pen {
    pub const fn solid(colour: &'static str, width: f64) -> Self {
        Self { colour, width, dash: "" }
    }

    pub const fn dashed(colour: &'static str, width: f64) -> Self {
        Self { colour, width, dash: "5 3" }
    }

    pub fn series(index: usize) -> Self {
        let (colour, dash) = SERIES[index % MOST_SERIES];
        Self { colour, width: 1.8, dash }
    }
}

//! What a scan is asked.

use std::str::FromStr;

use crate::error::require;
use crate::sample::check_temperature;
use crate::{Result, RunOptions, limits};

/// A range whose ends are further apart than this ratio is spaced evenly in the logarithm.
const WIDEST_LINEAR: f64 = 10.0;

/// The temperatures from one to another, both included. One temperature is a range with equal ends.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TemperatureRange {
    /// The first temperature.
    pub from: f64,
    /// The last.
    pub to: f64,
}

impl From<f64> for TemperatureRange {
    fn from(temperature: f64) -> Self {
        Self { from: temperature, to: temperature }
    }
}

impl FromStr for TemperatureRange {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let (from, to) = text.split_once("..").unwrap_or((text, text));
        match (from.trim().parse(), to.trim().parse()) {
            // `1...3` could end at 3 or at 0.3.
            (Ok(from), Ok(to)) if !text.contains("...") => Ok(Self { from, to }),
            _ => Err("write a temperature as a number, and a range as LOW..HIGH, such as 0.5..3".into()),
        }
    }
}

impl TemperatureRange {
    fn len(self, points: usize) -> usize {
        if self.from == self.to { 1 } else { points }
    }

    /// The temperatures between the ends are rounded to as few digits as keep their spacing.
    pub(super) fn spread(self, points: usize, is_logarithmic: bool) -> impl Iterator<Item = f64> {
        let (Self { from, to }, last) = (self, self.len(points) - 1);
        let at = move |index: usize| match index as f64 / last as f64 {
            share if is_logarithmic => libm::exp(libm::log(from) * (1.0 - share) + libm::log(to) * share),
            share => from * (1.0 - share) + to * share,
        };
        let digits = if is_logarithmic { 1.0 } else { 3.0 };
        (0..=last).map(move |index| match index {
            0 => from,
            _ if index == last => to,
            _ => rounded(at(index), digits - libm::log10((at(index - 1) / at(index) - 1.0).abs()).floor()),
        })
    }
}

/// `value` to this many significant digits.
pub(super) fn rounded(value: f64, digits: f64) -> f64 {
    format!("{value:.0$e}", digits.clamp(3.0, 17.0) as usize - 1).parse().unwrap_or(value)
}

/// The options of [`scan`](crate::scan). The default needs no tuning.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct ScanOptions {
    /// Temperatures, or a range as LOW..HIGH; by default the range in which the network freezes
    #[cfg_attr(
        feature = "clap",
        arg(
            short = 'T',
            long = "temperature",
            alias = "temperatures",
            value_name = "T,T,..",
            value_delimiter = ','
        )
    )]
    pub temperatures: Vec<TemperatureRange>,
    /// Temperatures in a range
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().points))]
    pub points: usize,
    /// Estimate by sampling even where the sums could be exact
    #[cfg_attr(feature = "clap", arg(long))]
    pub estimate: bool,
    /// Seconds to sample for; by default until the errors are small, and about ten at most
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub time: Option<f64>,
    /// Sweeps that each replica makes at its temperature
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub sweeps: Option<u64>,
    /// The seed and the threads.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub run: RunOptions,
    /// Units that are held, as index and value.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub clamps: Vec<(usize, i8)>,
    /// For one task of a scan that is [spread](crate::spread), its number and the number of tasks.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub task: Option<(usize, usize)>,
}

impl Default for ScanOptions {
    fn default() -> Self {
        let (temperatures, estimate, time, sweeps, run, clamps, task) = Default::default();
        Self { temperatures, points: 20, estimate, time, sweeps, run, clamps, task }
    }
}

impl ScanOptions {
    pub(crate) fn check(&self) -> Result<()> {
        self.temperatures.iter().flat_map(|range| [range.from, range.to]).try_for_each(check_temperature)?;
        let most = limits::TEMPERATURES;
        require((2..=most).contains(&self.points), "points", format_args!("must be from 2 to {most}"))?;
        let count: usize = self.temperatures.iter().map(|range| range.len(self.points)).sum();
        require(
            count <= most,
            "temperature",
            format_args!("gives {count} temperatures, and the limit is {most}"),
        )?;
        require(
            self.task.is_none_or(|(task, tasks)| task < tasks),
            "task",
            "must be below the number of tasks",
        )?;
        require(self.sweeps != Some(0), "sweeps", "must be 1 or more")
    }

    pub(super) fn listed_temperatures(&self) -> Vec<f64> {
        let spread = |range: &TemperatureRange| {
            range.spread(self.points, range.from.max(range.to) > WIDEST_LINEAR * range.from.min(range.to))
        };
        self.temperatures.iter().flat_map(spread).collect()
    }
}

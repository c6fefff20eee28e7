//! Stepwise cooling (Kirkpatrick, Gelatt and Vecchi, 1983): stay at one temperature until
//! equilibrium, then step down.

use crate::Result;
use crate::error::{require, require_non_negative};

/// When the chain counts as being in equilibrium at one temperature.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Equilibrium {
    /// The mean cost over `dwell` sweeps is near that over the `dwell` before
    Mean,
    /// The cost changed little in each of `dwell` sweeps in a row
    Steady,
    /// `dwell` sweeps were made
    #[default]
    Fixed,
}

/// Options that ask for a [`Ladder`] in place of a curve that is fitted to the budget.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Cooling step by step"))]
pub struct LadderOptions {
    /// Multiply the temperature by this after each round; by default 0.9, or fitted to `rounds`
    #[cfg_attr(feature = "clap", arg(long, value_name = "RATIO"))]
    pub alpha: Option<f64>,
    /// Lower the temperature by this much after each round
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    pub decrement: Option<f64>,
    /// The test that ends a round; by default fixed
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEST", ignore_case = true))]
    pub equilibrium: Option<Equilibrium>,
    /// The sweeps that the test looks at; by default 20
    #[cfg_attr(feature = "clap", arg(long, value_name = "SWEEPS"))]
    pub dwell: Option<u64>,
    /// A change in cost that the test takes as little; by default the temperature
    #[cfg_attr(feature = "clap", arg(long, value_name = "COST"))]
    pub tolerance: Option<f64>,
    /// End after this many rounds
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub rounds: Option<u64>,
    /// End once the cost has not changed for this many rounds
    #[cfg_attr(feature = "clap", arg(long, value_name = "ROUNDS"))]
    pub frozen: Option<u64>,
}

const DEFAULT_RATIO: f64 = 0.9;
const DEFAULT_DWELL: u64 = 20;
/// A hot chain never keeps still, so a round ends after this many dwells whatever the test says.
const MOST_DWELLS: u64 = 50;
/// A relative change below this is rounding.
const ROUNDING: f64 = 1e-12;

impl LadderOptions {
    pub(crate) fn is_asked(&self) -> bool {
        *self != Self::default()
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_ratio = self.alpha.is_none_or(|alpha| alpha > 0.0 && alpha < 1.0);
        require(is_ratio, "alpha", "must be above 0 and below 1")?;
        let is_step = self.decrement.is_none_or(|step| step > 0.0 && step.is_finite());
        require(is_step, "decrement", "must be a finite number above 0")?;
        let problem = "is another way to cool than `alpha`; give one of them";
        require(self.alpha.is_none() || self.decrement.is_none(), "decrement", problem)?;
        self.tolerance.map_or(Ok(()), |tolerance| require_non_negative("tolerance", tolerance))?;
        let counts = [("dwell", self.dwell), ("rounds", self.rounds), ("frozen", self.frozen)];
        counts.into_iter().try_for_each(|(name, count)| require(count != Some(0), name, "must be 1 or more"))
    }

    /// `floor` is the user's, and `cold` the probed one that stands in when nothing else ends the run.
    pub(super) fn resolve(&self, hot: f64, floor: Option<f64>, cold: f64) -> Ladder {
        let fitted = self.rounds.filter(|&rounds| rounds > 1 && cold > 0.0 && cold < hot);
        let fitted = fitted.map(|rounds| libm::pow(cold / hot, 1.0 / (rounds - 1) as f64));
        let has_end = self.rounds.is_some() || self.frozen.is_some();
        Ladder {
            hot,
            alpha: self.decrement.map_or(self.alpha.or(fitted).unwrap_or(DEFAULT_RATIO), |_| 1.0),
            decrement: self.decrement.unwrap_or(0.0),
            floor: floor.unwrap_or(if has_end { 0.0 } else { cold }),
            rounds: self.rounds,
            frozen: self.frozen,
            equilibrium: self.equilibrium.unwrap_or_default(),
            dwell: self.dwell.unwrap_or(DEFAULT_DWELL),
            tolerance: self.tolerance,
        }
    }
}

/// Rounds at falling temperatures, each as long as its equilibrium test takes.
///
/// The fields are those of [`LadderOptions`], with the defaults filled in.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Ladder {
    /// The temperature of the first round.
    pub hot: f64,
    /// The ratio of one round's temperature to that of the round before.
    pub alpha: f64,
    /// What is taken off the temperature after each round.
    pub decrement: f64,
    /// The first round at or below this temperature is the last.
    pub floor: f64,
    /// The most rounds.
    pub rounds: Option<u64>,
    /// The rounds with no change in cost that end the run.
    pub frozen: Option<u64>,
    /// The test that ends a round.
    pub equilibrium: Equilibrium,
    /// The sweeps that the test looks at.
    pub dwell: u64,
    /// What the test takes as a little change, if not the temperature.
    pub tolerance: Option<f64>,
}

impl Ladder {
    /// The temperature of `round`, counted from 0.
    pub fn temperature(&self, round: u64) -> f64 {
        (self.hot * libm::pow(self.alpha, round as f64) - self.decrement * round as f64).max(0.0)
    }

    /// The number of the last round, unless the cost freezes sooner.
    pub fn last_round(&self) -> u64 {
        // A ratio never reaches a floor of 0, but stops mattering once the rest is rounding.
        let floor = self.floor.max(if self.decrement > 0.0 { 0.0 } else { self.hot * ROUNDING });
        let rounds = match () {
            () if self.hot <= floor => 0.0,
            () if self.decrement > 0.0 => (self.hot - floor) / self.decrement,
            () => libm::log(floor / self.hot) / libm::log(self.alpha),
        };
        // 1 − 198 · 0.005 is 0.01 on paper, and a hair above it in floating point.
        ((rounds - 1e-9).ceil() as u64).min(self.rounds.map_or(u64::MAX, |rounds| rounds - 1))
    }
}

/// A run's place on a ladder.
pub(crate) struct LadderPosition<'a> {
    ladder: &'a Ladder,
    round: u64,
    frozen_rounds: u64,
    last_cost: Option<f64>,
    tally: RoundStatistics,
}

/// What one round has seen.
#[derive(Default)]
struct RoundStatistics {
    sweeps: u64,
    steady_sweeps: u64,
    window_total: f64,
    last_mean: Option<f64>,
    changed: bool,
}

/// Why a ladder ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LadderEnd {
    LastRound,
    Frozen,
}

impl<'a> LadderPosition<'a> {
    pub fn new(ladder: &'a Ladder) -> Self {
        Self { ladder, round: 0, frozen_rounds: 0, last_cost: None, tally: RoundStatistics::default() }
    }

    pub fn temperature(&self) -> f64 {
        self.ladder.temperature(self.round)
    }

    pub fn progress(&self) -> f64 {
        self.round as f64 / self.ladder.last_round().max(1) as f64
    }

    /// Takes the cost after one more sweep.
    pub fn record(&mut self, cost: f64) -> Option<LadderEnd> {
        if !self.is_in_equilibrium(cost) {
            return None;
        }
        let tally = std::mem::take(&mut self.tally);
        self.frozen_rounds = if tally.changed { 0 } else { self.frozen_rounds + 1 };
        if self.ladder.frozen.is_some_and(|frozen| self.frozen_rounds >= frozen) {
            return Some(LadderEnd::Frozen);
        }
        self.round += 1;
        (self.round > self.ladder.last_round()).then_some(LadderEnd::LastRound)
    }

    fn is_in_equilibrium(&mut self, cost: f64) -> bool {
        let Ladder { dwell, equilibrium, tolerance, .. } = *self.ladder;
        let little = tolerance.unwrap_or(self.temperature());
        let change = self.last_cost.replace(cost).map_or(f64::INFINITY, |last| (cost - last).abs());
        let tally = &mut self.tally;
        tally.sweeps += 1;
        tally.changed |= change > ROUNDING * cost.abs();
        tally.steady_sweeps = if change <= little { tally.steady_sweeps + 1 } else { 0 };
        tally.window_total += cost;
        let ends_window = tally.sweeps.is_multiple_of(dwell);
        let passes = match equilibrium {
            Equilibrium::Fixed => ends_window,
            Equilibrium::Steady => tally.steady_sweeps >= dwell,
            Equilibrium::Mean if ends_window => {
                let mean = std::mem::take(&mut tally.window_total) / dwell as f64;
                tally.last_mean.replace(mean).is_some_and(|last| (mean - last).abs() <= little)
            }
            Equilibrium::Mean => false,
        };
        passes || tally.sweeps >= dwell.saturating_mul(MOST_DWELLS)
    }
}

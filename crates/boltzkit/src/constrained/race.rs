//! Races ranges of temperature, and long coolings against short ones, within one chain.
//!
//! The costs of single steps only suggest a range. They mislead where rows cancel most of a cost,
//! or where most variables are idle. So short coolings try ranges above and below it, the best few
//! run again for longer, as in successive halving (Karnin, Koren and Somekh, 2013), and the rest of
//! the run goes to the winners.

use crate::{Schedule, Stage};

/// The share of the run that each range has in the first round, which is doubled in the second.
const TRIAL_SHARE: f64 = 0.02;
/// A trial of fewer sweeps would say little about a long cooling.
const FEWEST_TRIAL_SWEEPS: f64 = 80.0;
/// The most that the first cooling takes, if the run has room for several.
const OPENING_SHARE: f64 = 0.15;
/// Ranges begin at least this factor apart, and each reaches the beginning of the next but one.
const SMALLEST_SPACING: f64 = 3.0;
const MOST_RANGES: f64 = 8.0;
const FINALISTS: usize = 3;
/// A run with room for this many coolings does not stake all that is left on one.
const SEVERAL: f64 = 3.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct TemperatureRange {
    pub hot: f64,
    pub cold: f64,
}

impl TemperatureRange {
    fn schedule(self) -> Schedule {
        Schedule::between(self.hot, self.cold)
    }
}

#[derive(Clone, Copy)]
struct Entrant {
    range: TemperatureRange,
    /// The sum, over its trials, of the lowest feasible energy.
    score: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// The suggested range, so that an easy model need not wait for the race.
    Opening,
    /// The trial of an entrant, in the first round or the second.
    Heat(usize),
    Final(usize),
    /// The chosen range, for long or for as long as is usual.
    Long,
    Usual,
}

#[derive(Clone)]
pub(super) struct RangeRace {
    suggested: TemperatureRange,
    entrants: Vec<Entrant>,
    /// The share of the run that a cooling would take without a race.
    usual_share: f64,
    sweeps: f64,
    /// The lowest energy of any cooling that has ended, and its range.
    record: (f64, TemperatureRange),
    phase: Phase,
    range: TemperatureRange,
    /// The run's progress at the two ends of this cooling.
    began: f64,
    ends: f64,
}

impl RangeRace {
    /// A race within `widest`, if a run of these `sweeps` has room. It would otherwise make
    /// `coolings` through the `suggested` range.
    pub fn new(
        suggested: TemperatureRange,
        widest: TemperatureRange,
        sweeps: u64,
        coolings: u64,
    ) -> Option<Self> {
        let width = libm::log(widest.hot / widest.cold);
        if TRIAL_SHARE * (sweeps as f64) < FEWEST_TRIAL_SWEEPS || !width.is_finite() {
            return None;
        }
        let count = (width / libm::log(SMALLEST_SPACING) - 1.0).floor().clamp(2.0, MOST_RANGES);
        let at = |place: f64| widest.hot * libm::exp(-width * place / (count + 1.0));
        let mut ranges: Vec<_> = (0..count as u32)
            .map(|index| TemperatureRange { hot: at(index.into()), cold: at(f64::from(index) + 2.0) })
            .collect();
        // Ties go to the earlier entrant, and so to the range that begins nearest the suggestion.
        let distance = |range: &TemperatureRange| libm::log(range.hot / suggested.hot).abs();
        ranges.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let entrants = [suggested].into_iter().chain(ranges).map(|range| Entrant { range, score: 0.0 });
        let usual_share = 1.0 / coolings as f64;
        let (phase, ends) = match coolings as f64 >= SEVERAL {
            true => (Phase::Opening, usual_share.min(OPENING_SHARE)),
            // The suggested range would be kept whatever the trials showed.
            false if (count as usize) < FINALISTS => return None,
            false => (Phase::Heat(0), TRIAL_SHARE),
        };
        Some(Self {
            suggested,
            entrants: entrants.collect(),
            usual_share,
            sweeps: sweeps as f64,
            record: (f64::INFINITY, suggested),
            phase,
            range: suggested,
            began: 0.0,
            ends,
        })
    }

    /// The schedule of the best cooling, given the lowest feasible `energy` of this one.
    pub fn best_schedule(&self, energy: f64) -> Schedule {
        if energy < self.record.0 { self.range } else { self.record.1 }.schedule()
    }

    /// About how many sweeps this cooling has.
    pub fn cooling_sweeps(&self) -> u64 {
        ((self.ends - self.began) * self.sweeps) as u64
    }

    /// Where this cooling stands at the run's `progress`.
    pub fn stage(&self, progress: f64) -> Stage {
        let progress =
            if progress < self.ends { (progress - self.began) / (self.ends - self.began) } else { 1.0 };
        Stage { temperature: self.range.schedule().temperature(progress), progress }
    }

    /// Begins the next cooling, given the lowest feasible `energy` of the last. If the weights are to
    /// begin afresh, it returns how many times hotter than the suggested range this one begins.
    pub fn advance(&mut self, progress: f64, energy: f64) -> Option<f64> {
        let (left, is_record) = (1.0 - progress, energy < self.record.0);
        if is_record {
            self.record = (energy, self.range);
        }
        if let Phase::Heat(index) | Phase::Final(index) = self.phase {
            self.entrants[index].score += energy;
        }
        let before = (self.phase, self.range);
        (self.phase, self.range) = self.next_cooling(is_record);
        let share = match self.phase {
            Phase::Heat(_) => TRIAL_SHARE,
            Phase::Final(_) => 2.0 * TRIAL_SHARE,
            Phase::Long if left > 0.5 && self.has_room_for_several() => left / 2.0,
            Phase::Long => left,
            Phase::Opening | Phase::Usual => left / (left / self.usual_share).round().max(1.0),
        };
        (self.began, self.ends) = (progress, if share < left { progress + share } else { 1.0 });
        let goes_on = self.phase == Phase::Usual || before == (self.phase, self.range);
        (!goes_on).then_some(self.range.hot / self.suggested.hot)
    }

    fn next_cooling(&mut self, is_record: bool) -> (Phase, TemperatureRange) {
        let trial = |entrants: &[Entrant], phase: fn(usize) -> Phase, index: usize| {
            (phase(index), entrants[index].range)
        };
        match self.phase {
            // Ranges cannot be compared while no point is feasible, and the weights need the time.
            Phase::Opening | Phase::Heat(0) if self.record.0 == f64::INFINITY => (Phase::Usual, self.range),
            Phase::Opening => trial(&self.entrants, Phase::Heat, 0),
            Phase::Heat(index) if index + 1 < self.entrants.len() => {
                trial(&self.entrants, Phase::Heat, index + 1)
            }
            Phase::Final(index) if index + 1 < self.entrants.len() => {
                trial(&self.entrants, Phase::Final, index + 1)
            }
            Phase::Heat(_) | Phase::Final(_) => {
                self.entrants.sort_by(|a, b| a.score.total_cmp(&b.score));
                self.entrants.truncate(FINALISTS);
                match self.phase {
                    Phase::Heat(_) if self.keeps_suggestion() => (Phase::Long, self.suggested),
                    Phase::Heat(_) => trial(&self.entrants, Phase::Final, 0),
                    _ => (Phase::Long, self.winning_range()),
                }
            }
            Phase::Long if is_record => (Phase::Long, self.range),
            Phase::Long | Phase::Usual => (Phase::Usual, self.range),
        }
    }

    fn has_room_for_several(&self) -> bool {
        self.usual_share * SEVERAL <= 1.0
    }

    /// Whether the suggested range did well enough in the first round to need no second. Trials that
    /// are short for the model's size may mislead, so it then only has to be among the finalists.
    fn keeps_suggestion(&self) -> bool {
        let places = if self.has_room_for_several() { 1 } else { FINALISTS };
        self.entrants.iter().take(places).any(|entrant| entrant.range == self.suggested)
    }

    /// The suggested range if it won. Otherwise the two best of the others together, since a trial is noisy.
    fn winning_range(&self) -> TemperatureRange {
        let ranges =
            self.entrants.iter().filter(|entrant| entrant.score.is_finite()).map(|entrant| entrant.range);
        if self.entrants[0].range == self.suggested {
            return self.suggested;
        }
        let join = |a: TemperatureRange, b: TemperatureRange| TemperatureRange {
            hot: a.hot.max(b.hot),
            cold: a.cold.min(b.cold),
        };
        ranges.filter(|&range| range != self.suggested).take(2).reduce(join).unwrap_or(self.suggested)
    }
}

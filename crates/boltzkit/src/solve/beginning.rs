//! How a batch begins: at random, or between two elites, and how hot.
//!
//! Crossover gives each replica the spins on which two elites agree, and the others at random. It is
//! then cooled from a temperature that melts the seams but keeps what the parents share.

use std::ops::Range;

use rand::RngExt;

use super::elites::ElitePool;
use super::plan::Round;
use super::setup::AnnealSetup;
use crate::ScheduleOptions;

/// Once rounds have their full length, one batch in this many starts afresh. The others cross two elites.
const BATCHES_PER_FRESH: usize = 3;
/// The first temperature of such a crossover is in this range, as a multiple of the usual one.
const CROSSOVER_HOT: Range<f64> = 0.45..0.7;
/// The first temperatures of those that start afresh take turns at these multiples of the probed one,
/// in case the probe misjudged the model.
const HOT_FACTORS: [f64; 10] = [1.0, 1.0, 1.0, 1.6, 1.0, 0.7, 1.0, 3.0, 1.0, 0.4];

pub(super) struct Beginning {
    /// Its first temperature, as a multiple of its strategy's.
    pub hot_factor: f64,
    pub parents: Option<[Vec<i8>; 2]>,
}

impl Beginning {
    pub fn of(setup: &AnnealSetup<'_>, round: &Round, batch: usize, elites: &ElitePool) -> Self {
        let is_free = setup.options.schedule == ScheduleOptions::default();
        let Some(turn) = round.repeats.filter(|_| is_free).map(|repeats| repeats + batch) else {
            return Self { hot_factor: 1.0, parents: None };
        };
        let seed = round.seed.child(batch as u64).child(5);
        let is_crossed = setup.may_cross() && turn % BATCHES_PER_FRESH != 0;
        let parents = is_crossed.then(|| elites.parents(seed)).flatten();
        let hot_factor = match parents {
            Some(_) => seed.child(0).stream().random_range(CROSSOVER_HOT),
            None if setup.may_cross() => HOT_FACTORS[turn / BATCHES_PER_FRESH % HOT_FACTORS.len()],
            None => HOT_FACTORS[turn % HOT_FACTORS.len()],
        };
        Self { hot_factor, parents }
    }

    /// Whether its result says how good its strategy is.
    pub fn is_usual(&self) -> bool {
        self.parents.is_none() && self.hot_factor == 1.0
    }
}

//! Anneals a model of facility location, with the add, drop and interchange moves of Kuehn and
//! Hamburger (1963) and Teitz and Bart (1968).
//!
//! A site is a binary variable that must be 1 for some others to be 1, and a client is a row that
//! chooses one of those others. Every move keeps both kinds of row, so a site opens or closes with
//! all that depends on it. Capacities and any further rows keep their adaptive penalties.

mod allocation;
mod moves;
mod structure;
mod sweep;

pub(super) use structure::Facilities;

use std::ops::RangeInclusive;

use super::setup::{ChainSetup, SweepSize};
use super::state::WalkState;
use super::walk::Walk;
use super::working_model::WorkingModel;
use super::{Model, Solution, scales};
use crate::search::Search;
use allocation::Allocation;
use sweep::FacilityMoves;

/// Sweeps read this many terms for each one that a check of the whole model reads.
const SWEEP_WORK_PER_CHECKED_TERM: u64 = 200;
/// The most of a time limit that the probe takes.
const PROBE_SHARE: f64 = 0.1;

pub(super) fn anneal(
    search: &Search<'_, Model>,
    facilities: &Facilities,
    bounds: &[RangeInclusive<i64>],
    start: &[i64],
) -> Solution {
    let working = WorkingModel::without_rows(search.model, bounds, &facilities.is_implied);
    let (mut start, mut random) = (start.to_vec(), search.run.seed.child(2).stream());
    let moves = FacilityMoves::new(Allocation::fitted(facilities, &mut start, &working.free), &working);
    let guess = scales::estimate(&working, &mut random);
    let state = WalkState::new(&working, &start, guess.typical);
    let probe = Walk::new(state, search.run.seed.child(3).stream(), sweep::PROBE_SWEEPS, None);
    let reserved = (1.0 - PROBE_SHARE) * search.run.seconds_left();
    let is_over = || search.run.halted().is_some() || search.run.seconds_left() < reserved;
    let (moves, scales) = moves.calibrated(probe, &guess, is_over);
    let size = SweepSize {
        work: moves.sweep_work(),
        moves: (facilities.clients.len() + facilities.sites.len() + facilities.others.len()) as u64,
        per_check: SWEEP_WORK_PER_CHECKED_TERM * search.model.size() as u64 / moves.sweep_work(),
    };
    ChainSetup { working: &working, start: &start, scales, size }
        .anneal(search, &mut random, |_| moves.clone())
}

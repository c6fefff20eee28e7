//! Finds a layout's temperatures from one quick cooling.

use super::random_order;
use super::swaps::{SwapState, SwapTables};
use crate::run::Run;

/// Each step of the cooling multiplies the temperature by this.
const RATIO: f64 = 0.9;
/// Further steps would reach the scale of rounding errors.
const MOST_STEPS: usize = 250;
/// A large layout makes two sweeps instead.
const SWAPS_PER_STEP: usize = 10_000;
/// The share of a time budget that probing may take.
const TIME_SHARE: f64 = 0.1;
/// A run begins at this share of the temperature at which the cost is halfway down.
const HOT_SHARE: f64 = 0.55;
/// It ends where a swap, on average, climbs this share of the temperature.
const COLD_CLIMB: f64 = 0.004;
/// The first temperature over the last, up to which a layout counts as having one scale.
const WIDEST_SINGLE_SCALE: f64 = 12.0;
/// The last temperature is at most this share of the first.
const NARROWEST: f64 = 0.7;

/// The first and the last temperature. Penalties exceed the ordinary entries by `penalty_ratio`.
pub(super) fn temperatures(tables: &SwapTables<'_>, penalty_ratio: f64, run: &Run<'_>) -> (f64, f64) {
    let mut random = run.seed.child(0).stream();
    let mut swaps = SwapState::new(tables, random_order(tables.layout, &mut random));
    let deadline = run.seconds() + TIME_SHARE * run.seconds_left();
    let sweeps = SWAPS_PER_STEP.div_ceil(tables.layout.len().pow(2) / 2).max(2);
    let tried = (sweeps * tables.sweep_len()) as f64;
    let random_walk = swaps.sweep(f64::MAX / 16.0, sweeps as u64, &mut random);
    // Half of all swaps climb, so this is their mean size.
    let first = 2.0 * random_walk.climbed / tried;
    let (mut temperature, mut cold, mut costs) = (first, first, Vec::new());
    while costs.len() < MOST_STEPS {
        if run.is_cancelled() || run.seconds() > deadline {
            return (first / 4.0, cold.min(first / 30.0 / penalty_ratio));
        }
        let statistics = swaps.sweep(temperature, sweeps as u64, &mut random);
        if statistics.climbed == 0.0 {
            break;
        }
        costs.push(statistics.total_cost / tried);
        if statistics.climbed > COLD_CLIMB * temperature * tried {
            cold = temperature;
        }
        temperature *= RATIO;
    }
    let halfway = swaps.record_cost.midpoint(random_walk.total_cost / tried);
    // Counting the steps above it, unlike finding the first below, is not upset by one lucky step.
    let steps_above = costs.iter().filter(|&&cost| cost > halfway).count();
    let hot = HOT_SHARE * first * libm::pow(RATIO, steps_above as f64 - 0.5);
    // A layout of one scale freezes all at once, just above where it stops climbing. One of several
    // scales settles its largest flows while it is still hot.
    let hot = if hot < WIDEST_SINGLE_SCALE * cold { hot.min(hot.sqrt() * (2.0 * cold).sqrt()) } else { hot };
    (hot, cold.min(hot * NARROWEST))
}

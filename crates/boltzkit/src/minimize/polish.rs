//! Local searches that sharpen a point.

use super::descent::{Differences, descend};
use super::path::Phase;
use super::refine::refine;
use super::scorer::{Place, Scorer, Step};

/// A real variable's steps in the compass search, as shares of its range.
const FIRST_STEP: f64 = 1e-4;
const LAST_STEP: f64 = 1e-13;
const COMPASS_SWEEPS: usize = 40;
/// A value this near to a round number, as a share of itself or of 1, is tried at that number.
const TIDY_DIGITS: f64 = 1e6;

fn sharpen(scorer: &mut Scorer, place: Place, differences: Differences) -> Step<Place> {
    if scorer.penalties.is_empty() {
        descend(scorer, place, differences)
    } else {
        refine(scorer, place, differences)
    }
}

/// Descends from `place`. It may spend the reserve, since stopping would lose its curvature.
pub(super) fn polish(scorer: &mut Scorer, place: Place) -> Step<Place> {
    scorer.allowance.is_polishing = true;
    let polished = sharpen(scorer, place, Differences::Forward);
    scorer.allowance.is_polishing = false;
    polished
}

/// Takes the best point to the last digits that the function can tell apart.
pub(super) fn finish(scorer: &mut Scorer) -> Step<()> {
    scorer.allowance.is_polishing = true;
    if scorer.best_energy.is_finite() {
        sharpen(scorer, scorer.best_place(), Differences::Central)?;
        tidy(scorer)?;
        compass(scorer)?;
    }
    Ok(())
}

/// Tries the point with six decimals, so that a minimum at 1 is not given as 0.9999999997.
fn tidy(scorer: &mut Scorer) -> Step<()> {
    let rounded = |value: f64| (value * TIDY_DIGITS).round() / TIDY_DIGITS + 0.0;
    let pairs = scorer.best.values.iter().zip(scorer.variables);
    let point: Vec<f64> = pairs.map(|(&value, variable)| variable.nearest(rounded(value))).collect();
    if point == scorer.best.values { Ok(()) } else { scorer.prefer(&point) }
}

/// Steps each variable up and down, which needs no slope: for integers, kinks and edges.
fn compass(scorer: &mut Scorer) -> Step<()> {
    let mut place = scorer.best_place();
    let (mut steps, mut energies) = (vec![FIRST_STEP; place.values.len()], Vec::new());
    for _ in 0..COMPASS_SWEEPS {
        for &index in scorer.free {
            let (variable, value) = (scorer.variables[index], place.values[index]);
            if steps[index] < LAST_STEP {
                continue;
            }
            let step = steps[index] * variable.width();
            let step = if variable.is_integer { step.ceil() } else { step };
            let changes = [-step, step].map(|step| (index, variable.nearest(value + step)));
            scorer.energies_near(&mut place.values, &changes, &mut energies)?;
            let side = usize::from(energies[1] < energies[0]);
            if energies[side] < place.energy {
                (place.values[index], place.energy) = (changes[side].1, energies[side]);
                steps[index] *= 2.0;
            } else {
                steps[index] *= if variable.is_integer && step == 1.0 { 0.0 } else { 0.125 };
            }
        }
    }
    scorer.note(Phase::Polish, &place.values, place.energy, 0.0, f64::NAN);
    Ok(())
}

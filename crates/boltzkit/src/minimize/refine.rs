//! The polish of a constrained function: the method of multipliers (Hestenes; Powell, 1969), and
//! then Newton steps onto the feasible region, which that method only nears from outside.

use super::constraint::Spring;
use super::descent::{Differences, descend};
use super::scorer::{Place, Scorer, Step};

/// A first weight is this many times what balances the objective's slope.
const FIRST_WEIGHT: f64 = 3.0;
/// The objective's slope stretches a new spring by about this share of the box.
const FIRST_STRETCH: f64 = 0.01;
/// The springs have settled when none moves by more than this share of the box.
const SETTLED: f64 = 1e-9;
const MOST_ROUNDS: usize = 16;
const NUDGE: f64 = 1e-7;
const NEWTON_STEPS: usize = 4;
/// A Newton step aims this share of the box inside an inequality, to be clear of rounding.
const CLEARANCE: f64 = 1e-14;
/// The multiplications that the projections of one Newton step may take.
const PROJECTION_WORK: usize = 200_000;

/// Values and slopes at a point. Slopes are for each share of a variable's range.
struct Slopes {
    objective: Vec<f64>,
    values: Vec<f64>,
    rows: Vec<Vec<f64>>,
}

/// A slope's length, or 1 if it is flat, since then any scale will do.
fn steepness(slope: &[f64]) -> f64 {
    Some(slope.iter().map(|part| part * part).sum::<f64>().sqrt())
        .filter(|length| length.is_normal())
        .unwrap_or(1.0)
}

fn slopes(scorer: &mut Scorer, point: &[f64], indices: &[usize]) -> Step<Slopes> {
    scorer.energy(point)?;
    let (plain, values, mut point) = (scorer.plain_energy, scorer.rows.values.clone(), point.to_vec());
    let mut slopes = Slopes { objective: Vec::new(), rows: vec![Vec::new(); values.len()], values };
    for &index in indices {
        let (variable, value) = (scorer.variables[index], point[index]);
        let nudge = if variable.is_integer { 1.0 } else { NUDGE * variable.width() };
        point[index] =
            variable.nearest(if value + nudge > variable.high { value - nudge } else { value + nudge });
        scorer.energy(&point)?;
        let share = (point[index] - value) / variable.width();
        let slope = |rise: f64| Some(rise / share).filter(|slope| slope.is_finite()).unwrap_or(0.0);
        slopes.objective.push(slope(scorer.plain_energy - plain));
        for ((row, new), old) in slopes.rows.iter_mut().zip(&scorer.rows.values).zip(&slopes.values) {
            row.push(slope(new - old));
        }
        point[index] = value;
    }
    Ok(slopes)
}

/// Sets the first weights from the slopes at `place`, and prices it by them.
pub(super) fn weigh(scorer: &mut Scorer, place: Place) -> Step<Place> {
    let Slopes { objective, rows, .. } = slopes(scorer, &place.values, scorer.free)?;
    scorer.rows.weights =
        rows.iter().map(|row| FIRST_WEIGHT * steepness(&objective) / steepness(row)).collect();
    scorer.reprice_best();
    Ok(Place { energy: scorer.energy(&place.values)?, ..place })
}

/// Makes the constraints that `place` breaks dearer, if breaking them has paid.
pub(super) fn adapt(scorer: &mut Scorer, place: &Place) -> Step<()> {
    if scorer.energy(&place.values)? < scorer.best_energy || !scorer.best.feasible {
        scorer.rows.raise_broken();
        scorer.reprice_best();
    }
    Ok(())
}

pub(super) fn refine(scorer: &mut Scorer, place: Place, differences: Differences) -> Step<Place> {
    let reals: Vec<usize> =
        scorer.free.iter().copied().filter(|&index| !scorer.variables[index].is_integer).collect();
    if reals.is_empty() || !place.energy.is_finite() {
        return Ok(place);
    }
    let settled = settle(scorer, place.values, &reals, differences);
    scorer.rows.springs.clear();
    let (mut values, is_promising) = settled?;
    if is_promising {
        project(scorer, &mut values, &reals)?;
    }
    Ok(Place { energy: scorer.energy(&values)?, values })
}

/// Descends on springs until they settle, and says whether the point may be as good as the best.
fn settle(
    scorer: &mut Scorer,
    mut values: Vec<f64>,
    reals: &[usize],
    differences: Differences,
) -> Step<(Vec<f64>, bool)> {
    let Slopes { objective, rows, .. } = slopes(scorer, &values, reals)?;
    let scales: Vec<f64> = rows.iter().map(|row| steepness(row)).collect();
    let spring = |scale: &f64| Spring {
        multiplier: 0.0,
        stiffness: steepness(&objective) / (FIRST_STRETCH * scale * scale),
    };
    scorer.rows.springs = scales.iter().map(spring).collect();
    let mut moves = vec![f64::INFINITY; scales.len()];
    for _ in 0..MOST_ROUNDS {
        let energy = scorer.energy(&values)?;
        values = descend(scorer, Place { values, energy }, differences)?.values;
        // The springs' least energy is a lower bound for the feasible points near by.
        let bound = scorer.energy(&values)?;
        if !bound.is_finite() || (scorer.best.feasible && bound > scorer.best_energy + SETTLED * bound.abs())
        {
            return Ok((values, false));
        }
        let rows = &mut scorer.rows;
        for (row, spring) in rows.springs.iter_mut().enumerate() {
            let force = spring.force(&rows.constraints[row], rows.values[row]);
            let moved = (force - spring.multiplier).abs() / (spring.stiffness * scales[row]);
            let is_slow = moved > SETTLED.max(0.1 * std::mem::replace(&mut moves[row], moved));
            *spring =
                Spring { multiplier: force, stiffness: spring.stiffness * if is_slow { 10.0 } else { 1.0 } };
        }
        if moves.iter().all(|&moved| moved <= SETTLED) {
            // A weight above the multiplier is exact: breaking the constraint no longer pays.
            let pairs = rows.weights.iter_mut().zip(&rows.springs).filter(|pair| pair.1.multiplier != 0.0);
            pairs.for_each(|(weight, spring)| *weight = (2.0 * spring.multiplier.abs()).max(0.75 * *weight));
            scorer.reprice_best();
            break;
        }
    }
    Ok((values, true))
}

/// Each step projects onto the constraints' tangent planes in turn (Kaczmarz), within the bounds.
fn project(scorer: &mut Scorer, point: &mut [f64], reals: &[usize]) -> Step<()> {
    for _ in 0..NEWTON_STEPS {
        let Slopes { values, rows, .. } = slopes(scorer, point, reals)?;
        if scorer.rows.charge(&values) == 0.0 {
            break;
        }
        let (origin, variables) = (point.to_vec(), scorer.variables);
        for _ in 0..(PROJECTION_WORK / (rows.len() * reals.len())).clamp(1, 50) {
            for ((constraint, slope), value) in scorer.rows.constraints.iter().zip(&rows).zip(&values) {
                let parts = || reals.iter().copied().zip(slope);
                let rise: f64 =
                    parts().map(|(k, part)| part * (point[k] - origin[k]) / variables[k].width()).sum();
                let (miss, length) = (constraint.miss(value + rise), steepness(slope));
                if miss.is_normal() {
                    let clearance = (CLEARANCE * length).min(constraint.high - constraint.low);
                    let back = (miss + clearance.copysign(miss)) / (length * length);
                    parts().for_each(|(k, part)| {
                        point[k] = variables[k].nearest(point[k] - back * part * variables[k].width())
                    });
                }
            }
        }
    }
    Ok(())
}

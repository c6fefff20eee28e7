//! Finds the temperatures for parallel tempering.

use super::chains::Chains;
use super::tune::is_settled;

const HEATING: f64 = 1.5;
/// Outlying terms can put the top very high, and each trial costs a pilot.
const MOST_HEATINGS: i32 = 40;
const SURVEYED: usize = 32;
const SWEEPS_EACH: u64 = 16;
/// Rungs this far apart, in standard deviations of the energy, swap about half the time.
const SPACING: f64 = 0.9;
const FEWEST_RUNGS: usize = 4;
const MOST_RUNGS: usize = 64;

/// Each rung's multiple of `temperature`, from 1 up to where plain chains mix at once. The search
/// for that begins at `warm`. The rungs fill whole batches of `lanes`.
pub(super) fn find(
    plain: &mut Chains<'_>,
    temperature: f64,
    warm: f64,
    size: usize,
    lanes: usize,
) -> Vec<f64> {
    let mut top = warm.max(temperature * HEATING);
    for heating in 0..MOST_HEATINGS {
        plain.advance(|_| top, SWEEPS_EACH);
        let diagnosis = plain.draw(top, plain.judged_draws(), 2, 0, 0.0).diagnosis;
        if diagnosis.is_none_or(is_settled) {
            break;
        }
        top *= HEATING * f64::from(1 + heating / 4);
    }
    // The distance between two temperatures is √(Δβ·ΔE), which counts a latent heat too.
    let ratio = libm::pow(top / temperature, 1.0 / SURVEYED as f64);
    let mut above = plain.advance(|_| top, SWEEPS_EACH);
    let mut lengths = [0.0; SURVEYED];
    for (step, length) in lengths.iter_mut().enumerate().rev() {
        let here = temperature * libm::pow(ratio, step as f64);
        let energy = plain.advance(|_| here, SWEEPS_EACH);
        let measured = ((1.0 - 1.0 / ratio) / here * (above - energy)).max(0.0).sqrt();
        // Trapped chains go on losing energy, which is no heat capacity.
        *length = measured.clamp(0.3 * libm::log(ratio), 2.0 * (size as f64).sqrt() * libm::log(ratio));
        above = energy;
    }
    let total: f64 = lengths.iter().sum();
    let needed = ((total / SPACING) as usize + 2).clamp(FEWEST_RUNGS, MOST_RUNGS);
    let count = if needed > lanes { needed.next_multiple_of(lanes) } else { lanes / (lanes / needed) };
    let rung = |index: usize| {
        let mut left = total * index as f64 / (count - 1) as f64;
        let steps = lengths.iter().map(|length| {
            let share = (left / length).clamp(0.0, 1.0);
            left -= length;
            share
        });
        libm::pow(ratio, steps.sum())
    };
    (0..count).map(rung).collect()
}

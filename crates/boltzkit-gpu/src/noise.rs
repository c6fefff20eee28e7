//! Metropolis thresholds in fixed point. `bound` in `common.wgsl` multiplies a quantile by a level.

use boltzkit::Stage;
use boltzkit::backend::threshold_quantiles;

const QUANTILE_BITS: i32 = 12;

/// The CPU's quantiles, with 0 for those that refuse a tie.
pub(crate) fn quantiles() -> Vec<u32> {
    threshold_quantiles()
        .iter()
        .map(|quantile| (quantile * 2f32.powi(QUANTILE_BITS)).round() as u32)
        .collect()
}

/// Half the temperature in steps, as a factor of 16 bits and, above it, the shift that follows.
pub(crate) fn level(stage: Stage, step: f64) -> u32 {
    let scale = stage.temperature / (2.0 * step);
    let factor = |shift: i32| (scale * 2f64.powi(shift - QUANTILE_BITS)).round();
    let shift = (1..32).take_while(|&shift| factor(shift) <= f64::from(u16::MAX)).last().unwrap_or(0);
    (shift as u32) << 16 | u32::from(factor(shift) as u16)
}

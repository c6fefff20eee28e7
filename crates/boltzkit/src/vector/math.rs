//! Elementary functions in single precision.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

const MANTISSA_BITS: u32 = 23;
/// Adding this leaves a small number, rounded, in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// A polynomial, from its highest coefficient down.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f32x16<S>, coefficients: [f32; N]) -> f32x16<S> {
    let mut value = f32x16::splat(x.simd, coefficients[0]);
    for &coefficient in &coefficients[1..] {
        value = value * x + coefficient;
    }
    value
}

/// For angles up to a quarter turn.
#[inline(always)]
pub(super) fn sine<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    x * polynomial(x * x, [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0])
}

/// For positive, normal numbers.
#[inline(always)]
pub(crate) fn ln<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    // x = 2^e · m with m near 1, and ln m = 2 artanh((m − 1)/(m + 1)).
    let bits = x.bitcast::<i32x16<S>>();
    let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> MANTISSA_BITS;
    let mantissa: f32x16<S> = (bits - (exponent << MANTISSA_BITS)).bitcast();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = polynomial(ratio * ratio, [2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0]);
    exponent.to_float::<f32x16<S>>() * LN_2 + ratio * series
}

/// `exp(x)`, with `x` limited to ±40 so that products stay in range.
#[inline(always)]
pub(crate) fn exp<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let x = x.max(-40.0).min(40.0);
    let shifted = x * LOG2_E + ROUNDER;
    let rest = x - (shifted - ROUNDER) * LN_2;
    let series = polynomial(rest, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    (series.bitcast::<i32x16<S>>() + (shifted.bitcast::<i32x16<S>>() << MANTISSA_BITS)).bitcast()
}

#[inline(always)]
pub(crate) fn tanh<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let power = exp(x + x);
    (power - 1.0) / (power + 1.0)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn the_functions_are_right_to_single_precision() {
        for x in (-3000..3000).map(|step| step as f32 / 130.0) {
            let (positive, angle) = (x.exp(), x / 15.0);
            let found = dispatch!(Level::new(), simd => {
                let splat = |value| f32x16::splat(simd, value);
                [ln(splat(positive))[0], tanh(splat(x))[0], sine(splat(angle))[0]]
            });
            let raised = dispatch!(Level::new(), simd => exp(f32x16::splat(simd, x))[0]);
            assert!((raised / positive - 1.0).abs() < 4e-6, "exp({x}) = {raised}");
            for (found, exact) in found.into_iter().zip([positive.ln(), x.tanh(), angle.sin()]) {
                assert!((found - exact).abs() <= 3e-7 * exact.abs().max(1.0), "{found} for {exact} at {x}");
            }
        }
    }
}

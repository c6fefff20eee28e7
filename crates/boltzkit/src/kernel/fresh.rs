//! Fresh random numbers and the functions of them that samplers need, sixteen at a time.
//!
//! Products and sums are never fused, so that every processor gives the same bits.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u32x16};
use rand::Rng;

use crate::Stream;

pub(super) const WIDTH: usize = 16;
const SIGN: u32 = 1 << 31;
const MANTISSA_BITS: u32 = 23;

/// Sixteen xoshiro128++ generators side by side (Blackman and Vigna, 2021).
#[derive(Clone, Copy)]
pub(super) struct Generator([[u32; WIDTH]; 4]);

impl Generator {
    pub fn new(stream: &mut Stream) -> Self {
        Self([(); 4].map(|()| [(); WIDTH].map(|()| stream.next_u32())))
    }

    #[inline(always)]
    fn bits<S: Simd>(&mut self, simd: S) -> u32x16<S> {
        let [a, b, c, d] = &mut self.0;
        let (s0, s1) = (u32x16::from_slice(simd, a), u32x16::from_slice(simd, b));
        let (s2, s3) = (u32x16::from_slice(simd, c) ^ s0, u32x16::from_slice(simd, d) ^ s1);
        let sum = s0 + (s3 ^ s1);
        (s0 ^ s3).store_slice(a);
        (s1 ^ s2).store_slice(b);
        (s2 ^ (s1 << 9)).store_slice(c);
        (s3 << 11 | s3 >> 21).store_slice(d);
        (sum << 7 | sum >> 25) + s0
    }

    /// Uniform numbers in (0, 1], which are finest near 0 where the tails come from, and sign bits.
    #[inline(always)]
    fn uniform<S: Simd>(&mut self, simd: S) -> (f32x16<S>, u32x16<S>) {
        let bits = self.bits(simd);
        let whole: f32x16<S> = (bits & !SIGN).bitcast::<i32x16<S>>().to_float();
        ((whole + 0.5) * (1.0 / SIGN as f32), bits & SIGN)
    }

    /// Standard logistic numbers. None is 0.
    #[inline(always)]
    pub fn logistic<S: Simd>(&mut self, simd: S) -> f32x16<S> {
        let (uniform, sign) = self.uniform(simd);
        let size = ln((f32x16::splat(simd, 2.0) - uniform) / uniform).max(1e-9);
        (size.bitcast::<u32x16<S>>() | sign).bitcast()
    }

    /// Standard normal numbers, by the method of Box and Muller.
    #[inline(always)]
    pub fn normals<S: Simd>(&mut self, simd: S) -> [f32x16<S>; 2] {
        let ((radial, first_sign), (turn, second_sign)) = (self.uniform(simd), self.uniform(simd));
        let radius = (ln(radial) * -2.0).abs().sqrt();
        let (first, second) = (radius * sine(turn * FRAC_PI_2), radius * sine((turn - 1.0) * FRAC_PI_2));
        [
            (first.bitcast::<u32x16<S>>() ^ first_sign).bitcast(),
            (second.bitcast::<u32x16<S>>() ^ second_sign).bitcast(),
        ]
    }
}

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
fn sine<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    x * polynomial(x * x, [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0])
}

/// For positive, normal numbers.
#[inline(always)]
fn ln<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    // x = 2^e · m with m near 1, and ln m = 2 artanh((m − 1)/(m + 1)).
    let bits = x.bitcast::<i32x16<S>>();
    let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> MANTISSA_BITS;
    let mantissa: f32x16<S> = (bits - (exponent << MANTISSA_BITS)).bitcast();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = polynomial(ratio * ratio, [2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0]);
    exponent.to_float::<f32x16<S>>() * LN_2 + ratio * series
}

#[inline(always)]
pub(super) fn tanh<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    // Past 10 the result is 1 in single precision.
    let power = x.abs().min(10.0) * (2.0 * LOG2_E);
    let whole = power.round_ties_even();
    let rest =
        polynomial((power - whole) * LN_2, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    let exp: f32x16<S> =
        (rest.bitcast::<i32x16<S>>() + (whole.to_int::<i32x16<S>>() << MANTISSA_BITS)).bitcast();
    ((exp - 1.0) / (exp + 1.0)).copysign(x)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use rand::SeedableRng;

    use super::*;
    use crate::Seed;

    #[test]
    fn each_lane_is_the_published_generator() {
        let mut generator = Generator::new(&mut Seed::new(1).stream());
        let seed: Vec<u8> = generator.0.iter().flat_map(|word| word[5].to_le_bytes()).collect();
        let mut reference = rand_xoshiro::Xoshiro128PlusPlus::from_seed(seed.try_into().unwrap());
        for _ in 0..100 {
            assert_eq!(dispatch!(Level::new(), simd => generator.bits(simd)[5]), reference.next_u32());
        }
    }

    #[test]
    fn the_functions_are_right_to_single_precision() {
        for x in (-3000..3000).map(|step| step as f32 / 130.0) {
            let (positive, angle) = (x.exp(), x / 15.0);
            let found = dispatch!(Level::new(), simd => {
                let splat = |value| f32x16::splat(simd, value);
                [ln(splat(positive))[0], tanh(splat(x))[0], sine(splat(angle))[0]]
            });
            for (found, exact) in found.into_iter().zip([positive.ln(), x.tanh(), angle.sin()]) {
                assert!((found - exact).abs() <= 3e-7 * exact.abs().max(1.0), "{found} for {exact} at {x}");
            }
        }
    }
}

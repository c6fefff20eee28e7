//! Fresh random numbers, sixteen at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};
use rand::Rng;

use super::vector::{LANES, ln};
use crate::Stream;

/// Sixteen xoshiro128+ generators (Blackman and Vigna), of which only the good high bits are used.
#[derive(Debug, Clone)]
pub(super) struct Noise([[u32; LANES]; 4]);

impl Noise {
    pub fn new(stream: &mut Stream) -> Self {
        Self([(); 4].map(|()| [(); LANES].map(|()| stream.next_u32())))
    }

    /// Logistic noise. A unit whose field is above it is on with the right probability.
    #[inline(always)]
    pub fn logistic<S: Simd>(&mut self, simd: S) -> f32x16<S> {
        let state = &mut self.0;
        let (a, b) = (u32x16::load_array_ref(simd, &state[0]), u32x16::load_array_ref(simd, &state[1]));
        let (c, d) = (u32x16::load_array_ref(simd, &state[2]), u32x16::load_array_ref(simd, &state[3]));
        let random = a + d;
        let (c, d) = (c ^ a, d ^ b);
        (a ^ d).store_array(&mut state[0]);
        (b ^ c).store_array(&mut state[1]);
        (c ^ (b << 9)).store_array(&mut state[2]);
        ((d << 11) | (d >> 21)).store_array(&mut state[3]);
        // From [1, 2) to the middles of 2^23 equal parts of (0, 1).
        let uniform = ((random >> 9) | 1f32.to_bits()).bitcast::<f32x16<S>>() - (1.0 - f32::EPSILON / 2.0);
        ln(uniform / (f32x16::splat(simd, 1.0) - uniform))
    }
}

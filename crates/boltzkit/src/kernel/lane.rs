//! The number types that kernels compute in. Each has a fixed lane count, so that a seed means
//! the same on every processor.

use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, i8x32, i8x64, i16x32};

pub(super) const MOST_LANES: usize = 64;

pub(crate) trait Lane:
    Copy
    + PartialOrd
    + Send
    + Sync
    + From<i8>
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + 'static
{
    const LANES: usize;
    const NAME: &str;
    /// No field is this large.
    const LARGEST: f32;
    /// One value for each lane, which fill one cache line.
    type Row: SpinRow<Lane = Self>;
    type Vector<S: Simd>: SimdBase<S, Element = Self>;

    /// The nearest value.
    fn nearest(value: f64) -> Self;

    /// A bound that a value of this type is at or below when it is at or below `value`.
    fn bound(value: f32) -> Self;

    /// The value, if the type is one of whole numbers.
    fn whole(self) -> Option<i32>;

    /// The one of these that suits the type.
    fn whole_or_real(whole: i32, real: f32) -> Self;

    /// A field that lacks some pending flips may wrap. It is right again once it has them all.
    fn add_wrapping(self, other: Self) -> Self;

    fn mul_wrapping(self, other: Self) -> Self;
}

/// One unit's value in every replica.
pub(crate) trait SpinRow:
    Copy + Default + Send + AsRef<[Self::Lane]> + AsMut<[Self::Lane]> + 'static
{
    type Lane: Lane;
    const LANES: usize;
    type Vector<S: Simd>: SimdBase<S, Element = Self::Lane>;

    #[inline(always)]
    fn load<S: Simd>(simd: S, values: &[Self::Lane]) -> Self::Vector<S> {
        Self::Vector::<S>::from_slice(simd, &values[..Self::LANES])
    }

    #[inline(always)]
    fn splat<S: Simd>(simd: S, value: Self::Lane) -> Self::Vector<S> {
        Self::Vector::<S>::splat(simd, value)
    }
}

/// Adding this leaves a small number, rounded, in the low bits of an f32. Unlike a cast, that
/// compiles to vector instructions.
const ROUNDING_BIAS: f32 = 12_582_912.0;

macro_rules! row {
    ($row:ident, $type:ident, $lanes:literal, $vector:ident, $bytes:literal) => {
        #[derive(Clone, Copy)]
        #[repr(align($bytes))]
        pub(crate) struct $row([$type; $lanes]);

        impl Default for $row {
            #[inline(always)]
            fn default() -> Self {
                Self([0 as $type; $lanes])
            }
        }

        impl AsRef<[$type]> for $row {
            #[inline(always)]
            fn as_ref(&self) -> &[$type] {
                &self.0
            }
        }

        impl AsMut<[$type]> for $row {
            #[inline(always)]
            fn as_mut(&mut self) -> &mut [$type] {
                &mut self.0
            }
        }

        impl SpinRow for $row {
            type Lane = $type;
            const LANES: usize = $lanes;
            type Vector<S: Simd> = $vector<S>;
        }
    };
}

macro_rules! lane {
    ($type:ident, $lanes:literal, $vector:ident, $row:ident, $is_whole:literal, $nearest:expr, $bound:expr, $add:ident, $mul:ident) => {
        row!($row, $type, $lanes, $vector, 64);

        impl Lane for $type {
            const LANES: usize = $lanes;
            const NAME: &str = stringify!($type);
            const LARGEST: f32 = $type::MAX as f32;
            type Row = $row;
            type Vector<S: Simd> = $vector<S>;

            #[inline(always)]
            fn nearest(value: f64) -> Self {
                $nearest(value) as $type
            }

            #[inline(always)]
            fn bound(value: f32) -> Self {
                $bound(value, Self::LARGEST) as $type
            }

            #[inline(always)]
            fn whole(self) -> Option<i32> {
                $is_whole.then_some(self as i32)
            }

            #[inline(always)]
            fn whole_or_real(whole: i32, real: f32) -> Self {
                if $is_whole { whole as $type } else { real as $type }
            }

            #[inline(always)]
            fn add_wrapping(self, other: Self) -> Self {
                self.$add(other)
            }

            #[inline(always)]
            fn mul_wrapping(self, other: Self) -> Self {
                self.$mul(other)
            }
        }
    };
}

/// A cast truncates, so half a unit away from zero makes it round.
#[inline(always)]
fn before_truncation(value: f64) -> f64 {
    value + 0.5f64.copysign(value)
}

#[inline(always)]
fn floor_bits(value: f32, limit: f32) -> u32 {
    (value.clamp(-limit, limit) - 0.499_99 + ROUNDING_BIAS).to_bits()
}

lane!(i8, 64, i8x64, RowI8, true, before_truncation, floor_bits, wrapping_add, wrapping_mul);
// Half a cache line: half the replicas, each swept nearly twice as fast.
row!(HalfRowI8, i8, 32, i8x32, 32);
lane!(i16, 32, i16x32, RowI16, true, before_truncation, floor_bits, wrapping_add, wrapping_mul);
lane!(f32, 16, f32x16, RowF32, false, |value| value, |value, _| value, add, mul);
lane!(f64, 8, f64x8, RowF64, false, |value| value, |value, _| value, add, mul);

#[inline(always)]
pub(crate) fn load<L: Lane, S: Simd>(simd: S, values: &[L]) -> L::Vector<S> {
    L::Vector::<S>::from_slice(simd, &values[..L::LANES])
}

#[inline(always)]
pub(crate) fn splat<L: Lane, S: Simd>(simd: S, value: L) -> L::Vector<S> {
    L::Vector::<S>::splat(simd, value)
}

//! The Metropolis rule for one move.

use rand::RngExt;

use crate::Stream;

/// A move that costs this many times the temperature has less chance than the least random number.
const HOPELESS: f64 = 37.0;

/// True with probability min(1, exp(−`delta` / `temperature`)), and never if `delta` is NaN.
#[inline]
pub(crate) fn accepts(delta: f64, temperature: f64, random: &mut Stream) -> bool {
    delta <= 0.0
        || (delta < HOPELESS * temperature && {
            let (ratio, draw) = (delta / temperature, random.random::<f64>());
            // The series of exp(ratio), cut short, settles most draws without an exponential.
            draw * (1.0 + ratio * (1.0 + ratio * (0.5 + ratio / 6.0))) < 1.0 && draw < libm::exp(-ratio)
        })
}

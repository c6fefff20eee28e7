//! What a huge term does to the small ones that are summed with it.

use super::Network;
use crate::{Error, Result};

/// Rounding may move a term by this share of the temperature.
const TOLERATED_SHARE: f64 = 1e-3;
/// Sums this many times the temperature are still right to a millionth of it.
const PLAIN_RANGE: f64 = 1e9;
/// Spins take quarters of the terms, and thresholds sum them twice over.
const HEADROOM: f64 = 64.0;

/// The gap between the doubles around `magnitude`, which is a power of two.
fn gap_at(magnitude: f64) -> f64 {
    magnitude.next_up() - magnitude
}

fn rounded(value: f64, step: f64) -> f64 {
    (value / step).round() * step
}

impl Network {
    /// Networks whose energies add up to this one's, but for the offset; the coarsest first.
    ///
    /// Any sum of the terms of a layer is exact, except in the last, which is too fine for its
    /// rounding to matter at this temperature. Most networks are that layer alone.
    pub(crate) fn layers(&self, temperature: f64) -> Vec<Self> {
        let (mut rest, mut layers) = (Vec::from_iter(self.terms()), Vec::new());
        while !rest.is_empty() || layers.is_empty() {
            let magnitude: f64 = rest.iter().map(|term| term.2.abs()).sum();
            let step = (magnitude > PLAIN_RANGE * temperature).then(|| gap_at(HEADROOM * magnitude));
            let (mut links, mut linear) = (Vec::new(), vec![0.0; self.len()]);
            rest.retain_mut(|(i, j, value)| {
                let taken = step.map_or(*value, |step| rounded(*value, step));
                match i == j {
                    true => linear[*i] = taken,
                    false => links.push((*i as u32, *j as u32, taken * self.view.weight_per_term())),
                }
                *value -= taken;
                *value != 0.0
            });
            layers.push(Self::assemble(self.view, links, linear, 0.0).with_sense(self.sense));
        }
        layers
    }

    /// Refuses a network whose terms are rounded too far in sums as large as `magnitude`.
    pub(crate) fn check_resolution(&self, magnitude: f64, temperature: f64) -> Result<()> {
        let step = gap_at(magnitude);
        if step <= TOLERATED_SHARE * temperature {
            return Ok(());
        }
        let is_blurred = |value: &f64| {
            (value - rounded(*value, step)).abs() > TOLERATED_SHARE * temperature.max(value.abs())
        };
        let Some(small) = self.terms().map(|term| term.2).find(is_blurred) else { return Ok(()) };
        Err(Error::Model(format!(
            "terms that add up to {magnitude:.1e} would round away the term {small}; \
             lower the largest: a penalty forbids once it passes the other terms by 50 times the temperature"
        )))
    }
}

//! The running load of a sum within a label, and its price: an augmented Lagrangian (Hestenes, 1969)
//! whose weight adapts, so that items can move singly and the rows still hold in the end.

use super::model::{LabelSum, PottsModel};

/// A typical item of excess costs this share of the temperature at first, and at least `LIGHTEST`.
const INITIAL: f64 = 0.3;
const LIGHTEST: f64 = 1e-3;
/// A squared sum is eased like a row if it is stiff, but not below this.
const LIGHTEST_SQUARE: f64 = 0.1;
const HEAVIEST: f64 = 1e9;
/// A weight falls this many times as fast as it rises.
const FALL: f64 = 0.4;
/// The share of the excess that goes into the multiplier in a sweep.
const MULTIPLIER_RATE: f64 = 0.1;

#[derive(Clone, Copy)]
pub(super) struct LoadPenalty {
    pub sum: LabelSum,
    pub load: f64,
    /// The price at that load.
    pub cost: f64,
    weight: f64,
    /// The Lagrange multiplier, as a shift of the load.
    shift: f64,
    /// What a typical item adds.
    unit: f64,
    lightest: f64,
    heaviest: f64,
}

impl LoadPenalty {
    /// One for each sum of `model`, for a walk that begins at `temperature`.
    pub fn all(model: &PottsModel, labels: &[u32], temperature: f64) -> Vec<Self> {
        let mut totals = vec![(0.0, 0.0); model.sums.len()];
        for item in 0..model.items() {
            for (total, size) in totals.iter_mut().zip(model.sizes_of(item)) {
                *total = (total.0 + size.abs(), total.1 + f64::from(*size != 0.0));
            }
        }
        let penalty = |((&sum, load), (total, count)): ((&LabelSum, f64), (f64, f64))| {
            let unit = if count > 0.0 { total / count } else { 1.0 };
            let natural = temperature / (unit * unit);
            let heaviest = sum.square.unwrap_or(HEAVIEST * natural);
            let lightest = heaviest.min(natural * sum.square.map_or(LIGHTEST, |_| LIGHTEST_SQUARE));
            let weight = heaviest.min(INITIAL * natural);
            let mut penalty = Self { sum, load, cost: 0.0, weight, shift: 0.0, unit, lightest, heaviest };
            penalty.set(load);
            penalty
        };
        model.sums.iter().zip(model.loads(labels)).zip(totals).map(penalty).collect()
    }

    /// The change in the price if the load grows by `size`.
    #[inline(always)]
    pub fn change(&self, size: f64) -> f64 {
        let excess = self.sum.excess(self.load + size + self.shift);
        self.weight * excess * excess - self.cost
    }

    #[inline(always)]
    pub fn set(&mut self, load: f64) {
        let excess = self.sum.excess(load + self.shift);
        (self.load, self.cost) = (load, self.weight * excess * excess);
    }

    /// The weight rises by the share `rise` if the excess is over `tolerance` typical items, and else falls.
    pub fn adapt(&mut self, tolerance: f64, rise: f64) {
        let is_square = self.sum.square.is_some();
        let is_over =
            self.sum.excess(self.load).abs() > tolerance * self.unit || (is_square && tolerance == 0.0);
        let factor = if is_over { 1.0 + rise } else { 1.0 / (1.0 + FALL * rise) };
        let weight = (self.weight * factor).clamp(self.lightest, self.heaviest);
        if !is_square {
            self.shift += MULTIPLIER_RATE * (self.sum.excess(self.load + self.shift) - self.shift);
            self.shift *= self.weight / weight;
        }
        self.weight = weight;
        self.set(self.load);
    }

    /// Drops the multiplier, and makes a broken row much dearer.
    pub fn enforce(&mut self) {
        self.shift = 0.0;
        let factor = if self.sum.is_broken(self.load) { 3.0 } else { 1.5 };
        self.weight = self.sum.square.unwrap_or((factor * self.weight).min(self.heaviest));
        self.set(self.load);
    }
}

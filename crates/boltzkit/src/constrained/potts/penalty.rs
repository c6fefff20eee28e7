//! The running load of a sum within a label, and its price: an augmented Lagrangian (Hestenes, 1969)
//! whose weight adapts, so that items can move singly and the rows still hold in the end.

use super::model::{LabelSum, PottsModel};

/// A typical item of excess costs this share of the temperature at first, and at least `LIGHTEST`.
const INITIAL: f64 = 0.3;
const LIGHTEST: f64 = 1e-3;
/// A squared sum is eased like a row if it is stiff, but not below this.
const LIGHTEST_SQUARE: f64 = 0.1;
const HEAVIEST: f64 = 1e9;
/// A weight falls this many times as fast as it rises. Uneven rows take longer to hold all at once.
const FALL: f64 = 0.4;
const UNEVEN_FALL: f64 = 0.15;
/// An uneven row's linear price equals its squared one at an excess of this many typical items.
const KINK: f64 = 10.0;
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
    /// A row of uneven items can be missed by far less than an item, which a square would hardly
    /// charge for. So it has a linear price, of this many times the weight, in place of a multiplier.
    kink: f64,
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
        let penalty = |(index, (load, (total, count))): (usize, (f64, (f64, f64)))| {
            let (sum, unit) = (model.sums[index], if count > 0.0 { total / count } else { 1.0 });
            let natural = temperature / (unit * unit);
            let heaviest = sum.square.unwrap_or(HEAVIEST * natural);
            let lightest = heaviest.min(natural * sum.square.map_or(LIGHTEST, |_| LIGHTEST_SQUARE));
            let weight = heaviest.min(INITIAL * natural);
            let kink = if model.is_uneven(index) { KINK * unit } else { 0.0 };
            let (cost, shift) = (0.0, 0.0);
            let mut penalty = Self { sum, load, cost, weight, shift, kink, unit, lightest, heaviest };
            penalty.set(load);
            penalty
        };
        model.loads(labels).into_iter().zip(totals).enumerate().map(penalty).collect()
    }

    pub fn is_uneven(&self) -> bool {
        self.kink > 0.0
    }

    #[inline(always)]
    fn cost_at(&self, load: f64) -> f64 {
        let excess = self.sum.excess(load + self.shift).abs();
        self.weight * excess * (excess + self.kink)
    }

    /// The change in the price if the load grows by `size`.
    #[inline(always)]
    pub fn change(&self, size: f64) -> f64 {
        self.cost_at(self.load + size) - self.cost
    }

    #[inline(always)]
    pub fn set(&mut self, load: f64) {
        (self.load, self.cost) = (load, self.cost_at(load));
    }

    /// The weight rises by the share `rise` if the excess is over `tolerance` typical items, and else falls.
    pub fn adapt(&mut self, tolerance: f64, rise: f64) {
        let is_square = self.sum.square.is_some();
        let is_over =
            self.sum.excess(self.load).abs() > tolerance * self.unit || (is_square && tolerance == 0.0);
        let fall = if self.is_uneven() { UNEVEN_FALL } else { FALL };
        let factor = if is_over { 1.0 + rise } else { 1.0 / (1.0 + fall * rise) };
        let weight = (self.weight * factor).clamp(self.lightest, self.heaviest);
        if !is_square && !self.is_uneven() {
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

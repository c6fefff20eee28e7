//! A Potts model with sums within its labels, at any level of coarsening.

use crate::constrained::working_model::FlatLists;

/// Each item's label.
pub(super) type Labels = Vec<u32>;

/// A weighted sum over the items that have one label.
#[derive(Clone, Copy)]
pub(super) struct LabelSum {
    pub low: f64,
    pub high: f64,
    /// If the sum is squared in the objective, the cost of each squared unit between it and `low`.
    /// Otherwise it is a row, and must lie within the limits.
    pub square: Option<f64>,
}

impl LabelSum {
    pub const UNLIMITED: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY, square: None };

    /// The distance above `high`, or minus that below `low`.
    #[inline(always)]
    pub fn excess(&self, load: f64) -> f64 {
        let nearest = if load > self.high { self.high } else { load };
        load - if nearest < self.low { self.low } else { nearest }
    }

    #[inline(always)]
    pub fn energy(&self, load: f64) -> f64 {
        self.square.map_or(0.0, |factor| factor * (load - self.low) * (load - self.low))
    }

    #[inline(always)]
    pub fn is_broken(&self, load: f64) -> bool {
        self.square.is_none() && self.excess(load) != 0.0
    }
}

/// Its energy is the objective with the sign that is minimised, less a constant.
pub(super) struct PottsModel {
    pub label_count: usize,
    /// Each item's neighbours, with what it costs to share their label. A negative cost attracts.
    pub links: FlatLists<(u32, f64)>,
    /// The cost of each label, item by item. It is infinite where a clamp forbids the label.
    pub fields: Vec<f64>,
    /// The sums, label by label. Every label has `sums_per_label` of them.
    pub sums: Vec<LabelSum>,
    pub sums_per_label: usize,
    /// What an item adds to each sum if it takes that sum's label, item by item.
    pub sizes: Vec<f64>,
    /// How many of the original items each one stands for.
    pub members: Vec<u32>,
}

/// Labels with their energy.
#[derive(Clone)]
pub(super) struct Labelling {
    pub labels: Labels,
    pub energy: f64,
    /// The rows' excesses, summed.
    pub excess: f64,
}

impl Labelling {
    pub fn is_better(&self, other: &Self) -> bool {
        (self.excess, self.energy) < (other.excess, other.energy)
    }
}

impl PottsModel {
    pub fn items(&self) -> usize {
        self.members.len()
    }

    #[inline(always)]
    pub fn fields_of(&self, item: usize) -> &[f64] {
        &self.fields[item * self.label_count..][..self.label_count]
    }

    #[inline(always)]
    pub fn sizes_of(&self, item: usize) -> &[f64] {
        &self.sizes[item * self.sums.len()..][..self.sums.len()]
    }

    /// Where a label's sums lie among them all.
    #[inline(always)]
    pub fn sums_of(&self, label: usize) -> std::ops::Range<usize> {
        label * self.sums_per_label..(label + 1) * self.sums_per_label
    }

    pub fn is_clamped(&self, item: usize) -> bool {
        self.fields_of(item).contains(&f64::INFINITY)
    }

    /// The difference between an item's dearest and cheapest labels, by its fields alone.
    pub fn field_spread(&self, item: usize) -> f64 {
        let allowed = || self.fields_of(item).iter().copied().filter(|field| field.is_finite());
        allowed().fold(f64::MIN, f64::max) - allowed().fold(f64::MAX, f64::min)
    }

    pub fn total_field_spread(&self) -> f64 {
        (0..self.items()).map(|item| self.field_spread(item)).sum()
    }

    /// The summed sizes of the links that attract, and of those that repel.
    pub fn attraction_and_repulsion(&self) -> (f64, f64) {
        let weights = self.links.items.iter().map(|link| link.1);
        weights.fold((0.0, 0.0), |sums, weight| (sums.0 - weight.min(0.0), sums.1 + weight.max(0.0)))
    }

    /// The typical size of the cost that an item sees among random labels. Idle items do not count.
    pub fn cost_scale(&self) -> f64 {
        let variance = |item: usize| {
            let spread = self.field_spread(item);
            self.links.of(item).iter().map(|link| link.1 * link.1).sum::<f64>() + spread * spread
        };
        let mut variances: Vec<_> = (0..self.items()).map(variance).filter(|&each| each > 0.0).collect();
        match variances.len() {
            0 => 0.0,
            count => variances.select_nth_unstable_by(count / 2, f64::total_cmp).1.sqrt(),
        }
    }

    /// Whether original items differ in what they add to a row, so that it takes packing to fill it.
    pub fn is_uneven(&self, sum: usize) -> bool {
        let mut sizes =
            (0..self.items()).map(|item| self.sizes_of(item)[sum].abs()).filter(|&size| size > 0.0);
        self.sums[sum].square.is_none()
            && self.members.iter().all(|&members| members == 1)
            && sizes.next().is_some_and(|first| sizes.any(|size| size != first))
    }

    /// The terms that reading the model once takes.
    pub fn size(&self) -> u64 {
        (self.links.items.len() + self.fields.len() + self.sizes.len()) as u64
    }

    pub fn loads(&self, labels: &[u32]) -> Vec<f64> {
        let mut loads = vec![0.0; self.sums.len()];
        for (item, &label) in labels.iter().enumerate() {
            self.sums_of(label as usize).for_each(|sum| loads[sum] += self.sizes_of(item)[sum]);
        }
        loads
    }

    /// Scores `labels` afresh.
    pub fn score(&self, labels: Labels) -> Labelling {
        let (mut energy, mut excess) = (0.0, 0.0);
        for (item, &label) in labels.iter().enumerate() {
            let shared = self.links.of(item).iter().filter(|link| labels[link.0 as usize] == label);
            energy += self.fields_of(item)[label as usize] + shared.map(|link| link.1).sum::<f64>() / 2.0;
        }
        for (sum, load) in self.sums.iter().zip(self.loads(&labels)) {
            energy += sum.energy(load);
            excess += if sum.is_broken(load) { sum.excess(load).abs() } else { 0.0 };
        }
        Labelling { labels, energy, excess }
    }
}

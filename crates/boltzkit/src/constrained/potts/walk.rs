//! Heat-bath sweeps over the labels of a Potts model, with exchanges where a row bars a single move.

use rand::RngExt;
use rand::distr::Open01;

use super::model::{Labelling, Labels, PottsModel};
use super::penalty::LoadPenalty;
use crate::Stream;
use crate::constrained::moves::below;

/// An item is skipped while all its moves cost more than this many temperatures, until a neighbour moves.
const SETTLED: f64 = 6.0;
/// Loads change too, so every item is looked at once in so many sweeps, and more seldom among many items.
const SWEEPS_BETWEEN_FULL_ONES: (u64, u64) = (16, 256);
const ITEMS_PER_SWEEP_BETWEEN: u64 = 200;
/// Rows are held loosely at first, and exactly from this share of a cooling on.
const EXACT_FROM: f64 = 0.7;
/// A penalty's rises add up to this in a cooling, within `RISES` for each sweep.
const RISE_PER_COOLING: f64 = 20.0;
const RISES: (f64, f64) = (0.1, 0.7);
/// A label with fewer uneven items than this is held more closely from the start, since it is hard to pack.
const ROOMY_LABEL: f64 = 200.0;
const EXCHANGE_CANDIDATES: usize = 8;
const MOST_REPAIR_SWEEPS: usize = 30;
/// Changes below this share of the first temperature are rounding.
const ROUNDING: f64 = 1e-9;
const NOISE_DRAWS: usize = 4096;
/// What a visit costs beside its labels, in terms.
const WORK_PER_VISIT: u64 = 8;
const NONE: u32 = u32::MAX;

/// A stream, with a table of Gumbel draws. The label whose cost less such a draw times the
/// temperature is least has the Boltzmann distribution.
pub(super) struct Randomness {
    pub stream: Stream,
    gumbel: Vec<f64>,
}

impl Randomness {
    pub fn new(mut stream: Stream, label_count: usize) -> Self {
        let draw = |_| -libm::log(-libm::log(stream.sample(Open01)));
        let gumbel = (0..NOISE_DRAWS + label_count).map(draw).collect();
        Self { stream, gumbel }
    }

    #[inline(always)]
    fn noise(&mut self, count: usize) -> &[f64] {
        &self.gumbel[below(NOISE_DRAWS, &mut self.stream)..][..count]
    }

    pub fn labels(&mut self, model: &PottsModel) -> Labels {
        let label = |item| {
            let first = below(model.label_count, &mut self.stream);
            let mut labels = (first..model.label_count).chain(0..first);
            labels.find(|&label| model.fields_of(item)[label].is_finite()).unwrap_or(first) as u32
        };
        (0..model.items()).map(label).collect()
    }
}

/// How closely a cooling holds the rows.
#[derive(Clone, Copy)]
pub(super) struct Strictness {
    /// The excess that is tolerated, in typical items.
    pub tolerance: f64,
    pub rise: f64,
}

impl Strictness {
    pub fn new(tolerance: f64, sweeps: u64) -> Self {
        Self { tolerance, rise: (RISE_PER_COOLING / sweeps as f64).clamp(RISES.0, RISES.1) }
    }

    /// The same at `progress` through a cooling that is to end with no excess.
    pub fn closing(self, progress: f64) -> Self {
        Self { tolerance: self.tolerance * (1.0 - progress / EXACT_FROM).max(0.0), ..self }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct MoveCounts {
    pub moved: u64,
    /// The moves that raised the energy at all, and those that did by an amount that the temperature bears on.
    pub uphill: u64,
    pub steep: u64,
}

pub(super) struct PottsWalk<'a> {
    model: &'a PottsModel,
    pub labels: Labels,
    pub energy: f64,
    /// What each label would cost each item, by its links and fields.
    costs: Vec<f64>,
    penalties: Vec<LoadPenalty>,
    broken: usize,
    /// A bit for each item that a sweep visits.
    awake: Vec<u64>,
    /// For each two labels, the last item that only the penalties kept from going from one to the other.
    waiting: Vec<u32>,
    /// How many items are looked through for others to exchange with.
    window: usize,
    strongest_repulsion: f64,
    rounding: f64,
    /// The best feasible labels so far, their energy, and the moves since, unless there were too many.
    lowest: Labels,
    pub lowest_energy: f64,
    moved: Vec<u32>,
    /// Feasible labels below `record_below` are gathered while there is `room`.
    pub recorded: Vec<Labels>,
    pub record_below: f64,
    pub room: usize,
    sweeps: u64,
    counts: MoveCounts,
    /// The terms read so far, which is the measure of effort.
    pub work: u64,
}

impl<'a> PottsWalk<'a> {
    pub fn new(model: &'a PottsModel, labels: Labels, temperature: f64) -> Self {
        let (count, mut costs) = (model.label_count, model.fields.clone());
        let (mut energy, mut strongest_repulsion) = (0.0, 0.0f64);
        for (item, costs) in costs.chunks_exact_mut(count).enumerate() {
            for &(other, weight) in model.links.of(item) {
                costs[labels[other as usize] as usize] += weight;
                strongest_repulsion = if weight > strongest_repulsion { weight } else { strongest_repulsion };
            }
            energy += (costs[labels[item] as usize] + model.fields_of(item)[labels[item] as usize]) / 2.0;
        }
        let penalties = LoadPenalty::all(model, &labels, temperature);
        energy += penalties.iter().map(|each| each.sum.energy(each.load)).sum::<f64>();
        let broken = penalties.iter().filter(|each| each.sum.is_broken(each.load)).count();
        Self {
            model,
            energy,
            costs,
            waiting: vec![NONE; if penalties.is_empty() { 0 } else { count * count }],
            window: if penalties.iter().any(LoadPenalty::is_uneven) {
                EXCHANGE_CANDIDATES * count
            } else {
                0
            },
            penalties,
            broken,
            awake: vec![0; labels.len().div_ceil(64)],
            strongest_repulsion,
            rounding: ROUNDING * temperature,
            lowest: labels.clone(),
            lowest_energy: if broken == 0 { energy } else { f64::INFINITY },
            moved: Vec::new(),
            recorded: Vec::new(),
            record_below: f64::INFINITY,
            room: 0,
            labels,
            sweeps: 0,
            counts: MoveCounts::default(),
            work: 2 * model.size(),
        }
    }

    /// The best feasible labels so far, or else the present ones.
    pub fn best(&self) -> Labelling {
        self.model.score(if self.lowest_energy < f64::INFINITY { &self.lowest } else { &self.labels }.clone())
    }

    /// Visits the items that are awake, and then adapts the penalties.
    pub fn sweep(&mut self, temperature: f64, strictness: Strictness, random: &mut Randomness) -> MoveCounts {
        let (fewest, most) = SWEEPS_BETWEEN_FULL_ONES;
        if self
            .sweeps
            .is_multiple_of((self.labels.len() as u64 / ITEMS_PER_SWEEP_BETWEEN).clamp(fewest, most))
        {
            self.wake_all();
        }
        self.sweeps += 1;
        self.visit_all(temperature, random);
        let per_label = self.model.items() as f64 / self.model.label_count as f64;
        let tolerance =
            strictness.tolerance * if self.window > 0 { (per_label / ROOMY_LABEL).min(1.0) } else { 1.0 };
        self.penalties.iter_mut().for_each(|each| each.adapt(tolerance, strictness.rise));
        std::mem::take(&mut self.counts)
    }

    /// Ends a cooling with descents under ever heavier penalties, until the rows hold.
    pub fn repair(&mut self, random: &mut Randomness) {
        for _ in 0..MOST_REPAIR_SWEEPS {
            self.penalties.iter_mut().for_each(LoadPenalty::enforce);
            self.wake_all();
            self.visit_all(0.0, random);
            if self.broken == 0 {
                break;
            }
        }
    }

    /// The share of the items that the next sweep will visit.
    pub fn awake_share(&self) -> f64 {
        f64::from(self.awake.iter().map(|word| word.count_ones()).sum::<u32>()) / self.labels.len() as f64
    }

    /// It also sums the loads afresh, since they drift.
    fn wake_all(&mut self) {
        let spare = 64 * self.awake.len() - self.labels.len();
        self.awake.fill(u64::MAX);
        self.awake.last_mut().into_iter().for_each(|last| *last >>= spare);
        if !self.penalties.is_empty() {
            self.penalties
                .iter_mut()
                .zip(self.model.loads(&self.labels))
                .for_each(|(each, load)| each.set(load));
            self.broken = self.penalties.iter().filter(|each| each.sum.is_broken(each.load)).count();
        }
    }

    fn visit_all(&mut self, temperature: f64, random: &mut Randomness) {
        // Ties are still broken at random when it is cold.
        let temperature = temperature.max(10.0 * self.rounding);
        let first = below(self.awake.len(), &mut random.stream);
        for word in (first..self.awake.len()).chain(0..first) {
            let mut bits = self.awake[word];
            self.work += 1 + u64::from(bits.count_ones()) * (WORK_PER_VISIT + self.model.label_count as u64);
            while bits != 0 {
                let bit = bits.trailing_zeros() as usize;
                bits &= bits - 1;
                if !self.visit(64 * word + bit, temperature, random) {
                    self.awake[word] &= !(1 << bit);
                }
            }
        }
    }

    /// Draws a label for `item`, and returns whether it is to stay awake.
    #[inline(always)]
    fn visit(&mut self, item: usize, temperature: f64, random: &mut Randomness) -> bool {
        let (model, from) = (self.model, self.labels[item] as usize);
        let count = model.label_count;
        let (costs, noise) = (&self.costs[item * count..][..count], random.noise(count));
        let (sizes, reach) = (model.sizes_of(item), SETTLED * temperature);
        let (mut leaving, mut relief) = (0.0, 0.0);
        for sum in model.sums_of(from) {
            leaving += self.penalties[sum].change(-sizes[sum]);
        }
        // The drawn label, and the one that would be drawn without the penalties, each with its margin.
        let (mut drawn, mut wished, mut is_awake) = ((from, 0.0), (from, 0.0), false);
        for to in (0..count).filter(|&to| to != from) {
            let (rise, sums) = (costs[to] - costs[from], model.sums_of(to));
            if !sums.is_empty() {
                relief = self.penalties[sums.clone()].iter().map(|each| each.cost).sum::<f64>() - leaving;
            }
            if rise > reach && rise - relief > reach {
                continue;
            }
            let price = leaving + sums.map(|sum| self.penalties[sum].change(sizes[sum])).sum::<f64>();
            let margin = rise - temperature * (noise[to] - noise[from]);
            is_awake |= rise <= reach || rise + price <= reach;
            if margin + price < drawn.1 {
                drawn = (to, margin + price);
            }
            if margin < wished.1 {
                wished = (to, margin);
            }
        }
        let before = self.energy;
        if drawn.0 != from {
            self.relabel(item, drawn.0);
        } else if wished.0 == from || !self.exchange(item, wished.0, wished.1, &mut random.stream) {
            return is_awake;
        }
        self.counts.moved += 1;
        self.counts.uphill += u64::from(self.energy > before + 50.0 * self.rounding);
        self.counts.steep += u64::from(self.energy > before + 0.05 * temperature);
        self.note_point();
        true
    }

    /// Exchanges `item` with one that has the label `to`, if that costs no more than the item's move gains
    /// by `margin`. The candidates are the one that waits to come the other way and, among uneven items, a sample.
    fn exchange(&mut self, item: usize, to: usize, margin: f64, random: &mut Stream) -> bool {
        let (model, from) = (self.model, self.labels[item] as usize);
        let count = model.label_count;
        self.waiting[from * count + to] = item as u32;
        let first = if self.window > 0 { below(model.items(), random) } else { 0 };
        let sample = (first..model.items()).chain(0..first).take(self.window);
        let candidates = sample.chain([self.waiting[to * count + from] as usize]);
        let (mut partner, mut least) = (None, 0.0);
        for other in candidates.filter(|&other| self.labels.get(other) == Some(&(to as u32))) {
            let (ours, theirs) = (model.sizes_of(item), model.sizes_of(other));
            let mut delta = margin + self.costs[other * count + from] - self.costs[other * count + to];
            model.sums_of(from).for_each(|sum| delta += self.penalties[sum].change(theirs[sum] - ours[sum]));
            model.sums_of(to).for_each(|sum| delta += self.penalties[sum].change(ours[sum] - theirs[sum]));
            self.work += WORK_PER_VISIT;
            if delta - 2.0 * self.strongest_repulsion < least {
                // Each has counted on meeting the other, and will not.
                let link = model.links.of(item).iter().find(|link| link.0 as usize == other);
                delta -= 2.0 * link.map_or(0.0, |link| link.1);
                if delta < least {
                    (partner, least) = (Some(other), delta);
                }
            }
        }
        if let Some(other) = partner {
            self.relabel(item, to);
            self.relabel(other, from);
        }
        partner.is_some()
    }

    #[inline(always)]
    fn relabel(&mut self, item: usize, to: usize) {
        let (model, from) = (self.model, self.labels[item] as usize);
        let (count, links) = (model.label_count, model.links.of(item));
        self.labels[item] = to as u32;
        self.energy += self.costs[item * count + to] - self.costs[item * count + from];
        for &(other, weight) in links {
            let other = other as usize;
            self.costs[other * count + from] -= weight;
            self.costs[other * count + to] += weight;
            self.awake[other / 64] |= 1 << (other % 64);
        }
        self.work += WORK_PER_VISIT + links.len() as u64;
        for (label, sign) in [(from, -1.0), (to, 1.0)] {
            for index in model.sums_of(label) {
                let penalty = &mut self.penalties[index];
                let (sum, old, new) =
                    (penalty.sum, penalty.load, penalty.load + sign * model.sizes_of(item)[index]);
                penalty.set(new);
                self.energy += sum.energy(new) - sum.energy(old);
                self.broken = self.broken + usize::from(sum.is_broken(new)) - usize::from(sum.is_broken(old));
            }
        }
        if self.moved.len() < self.labels.len() {
            self.moved.push(item as u32);
        }
    }

    #[inline(always)]
    fn note_point(&mut self) {
        if self.broken > 0 {
            return;
        }
        if self.energy < self.lowest_energy - self.rounding {
            self.lowest_energy = self.energy;
            if self.moved.len() == self.labels.len() {
                self.lowest.copy_from_slice(&self.labels);
                self.moved.clear();
            }
            self.moved.drain(..).for_each(|item| self.lowest[item as usize] = self.labels[item as usize]);
        }
        if self.room > 0 && self.energy < self.record_below - self.rounding {
            self.room -= 1;
            self.recorded.push(self.labels.clone());
        }
    }

    /// Panics unless the energy that the moves have summed is that of the labels.
    pub fn audit(&self) {
        let (model, fresh) = (self.model, self.model.score(self.labels.clone()).energy);
        let total = |sum: usize| (0..model.items()).map(|item| model.sizes_of(item)[sum].abs()).sum::<f64>();
        let squares = model.sums.iter().enumerate().map(|(at, sum)| sum.energy(total(at)) + sum.energy(0.0));
        let (attraction, repulsion) = model.attraction_and_repulsion();
        let fields: f64 = model.fields.iter().filter(|field| field.is_finite()).sum();
        let reach = attraction + repulsion + fields + squares.sum::<f64>();
        assert!((self.energy - fresh).abs() <= 1e-8 * reach, "the energy {} is {fresh}", self.energy);
    }
}

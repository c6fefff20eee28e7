//! A quick pass over the temperatures, which shows where a network freezes and where rungs are needed.

use super::ScanTask;
use super::options::{TemperatureRange, rounded};
use crate::mcmc::{Chains, ClusterTarget, SpinTarget, Target, WorkBudget, filling_lanes, step_length};
use crate::{Network, Result, Seed};

/// At this many times the largest field, every unit is nearly free.
const TOP: f64 = 4.0;
const STEPS_PER_DOUBLING: f64 = 4.0;
const MOST_STEPS: f64 = 96.0;
const CHAINS: usize = 32;
/// The energy is measured up to this many times at each step, this many sweeps apart.
const MEASUREMENTS: u64 = 4;
const SWEEPS_APART: u64 = 4;
/// The range of freezing is found with this much work and a seed of its own, so it is the same in every run.
const RANGE_WORK: f64 = 5e8;
/// It runs between the temperatures at which these shares of the entropy have been gained.
const FROZEN_SHARE: f64 = 0.03;
const MOLTEN_SHARE: f64 = 0.92;
/// The search for it begins at this share of a weak unit's strongest term, and no lower than this share of the top.
const BOTTOM: f64 = 0.1;
const DEEPEST: f64 = 1e-7;
/// Rungs at most this many standard deviations of the energy apart swap over a quarter of the time.
const SPACING: f64 = 1.5;
/// They may be this far apart where that saves a third of the replicas.
const WIDE_SPACING: f64 = 1.9;

/// The largest field that a spin can feel.
pub(super) fn largest_field(spins: &Network) -> f64 {
    (0..spins.len())
        .map(|unit| spins.row(unit).magnitudes().0 + spins.thresholds()[unit].abs())
        .fold(0.0, f64::max)
}

pub(super) fn target_for(spins: &Network, coldest: f64) -> Box<dyn Target> {
    let gibbs = SpinTarget::new(spins, coldest);
    match ClusterTarget::suits(spins, &gibbs) {
        true => Box::new(ClusterTarget::new(spins, gibbs).with_controls()),
        false => Box::new(gibbs),
    }
}

/// The mean energy of some chains at temperatures that rise by one ratio.
pub(super) struct Survey {
    units: usize,
    bottom: f64,
    ratio: f64,
    energies: Vec<f64>,
}

impl Survey {
    /// The `spins` of the target have no offset, so their mean energy at infinity is 0.
    pub fn of(spins: &Network, target: &dyn Target, bottom: f64, budget: WorkBudget) -> Self {
        let span = (TOP * largest_field(spins) / bottom).max(2.0);
        let mut chains =
            Chains::new(target, budget, vec![1.0], CHAINS.min(2 * target.lanes().max(4)), budget.seed);
        let affordable = budget.work / chains.sweep_cost() as f64;
        let steps = (STEPS_PER_DOUBLING * libm::log2(span))
            .ceil()
            .min(MOST_STEPS)
            .min((affordable / 2.0).floor().max(8.0));
        let each = (affordable / steps / 2.0) as u64;
        let (count, apart) = (each.clamp(1, MEASUREMENTS), (each / MEASUREMENTS).clamp(1, SWEEPS_APART));
        let (ratio, steps) = (libm::pow(span, 1.0 / steps), steps as u32);
        let (count, measurements) = (count as u32, (steps + 1) * count as u32);
        let rising = |measurement: u32| bottom * libm::pow(ratio, f64::from(measurement / count));
        // Chains that are cooled go on losing energy when they are trapped, so they are measured as they are heated.
        chains.advance_through(measurements, |_, at| rising(measurements - 1 - at), apart);
        let measured = chains.advance_through(measurements, |_, at| rising(at), apart);
        let mean = |of_step: &[f64]| of_step.iter().sum::<f64>() / f64::from(count);
        let mut energies: Vec<f64> = measured.chunks(count as usize).map(mean).collect();
        for step in (0..steps as usize).rev() {
            energies[step] = energies[step].min(energies[step + 1]);
        }
        Self { units: spins.len(), bottom, ratio, energies }
    }

    fn temperature(&self, step: f64) -> f64 {
        self.bottom * libm::pow(self.ratio, step)
    }

    pub fn top(&self) -> f64 {
        self.temperature((self.energies.len() - 1) as f64)
    }

    /// Each step's lower temperature, and the rise of the energy over it.
    fn steps(&self) -> impl DoubleEndedIterator<Item = (f64, f64)> {
        self.energies
            .windows(2)
            .enumerate()
            .map(|(step, ends)| (self.temperature(step as f64), ends[1] - ends[0]))
    }

    /// The temperature by which this share of the entropy has been gained.
    fn temperature_of_entropy(&self, share: f64) -> Option<f64> {
        let gains: Vec<f64> = self.steps().map(|(temperature, rise)| rise / temperature).collect();
        let mut left = Some(share * gains.iter().sum::<f64>()).filter(|&left| left > 0.0)?;
        let steps = gains.iter().map(|&gain| {
            left -= gain;
            if left >= 0.0 { 1.0 } else { (1.0 + left / gain).max(0.0) }
        });
        Some(self.temperature(steps.sum()))
    }

    /// Multiples of the bottom temperature, from 1 to infinity. They hold the rising ones that are
    /// `wanted`, and others that space them evenly in thermodynamic length, up to about `most` in all.
    pub fn rungs(&self, wanted: &[f64], most: usize, lanes: usize) -> Vec<f64> {
        // The inverse of the multiple and the length from infinity, both rising.
        let beyond = (-self.energies[self.energies.len() - 1] / self.top()).max(0.01).sqrt();
        let mut curve = vec![[0.0, 0.0], [self.bottom / self.top(), beyond]];
        for (temperature, rise) in self.steps().rev() {
            let length = curve[curve.len() - 1][1] + step_length(self.units, temperature, self.ratio, rise);
            curve.push([self.bottom / temperature, length]);
        }
        let convert = |from: usize, value: f64| {
            let next = curve.partition_point(|point| point[from] < value).clamp(1, curve.len() - 1);
            let (low, high) = (curve[next - 1], curve[next]);
            low[1 - from] + (high[1 - from] - low[1 - from]) * (value - low[from]) / (high[from] - low[from])
        };
        let ends: Vec<f64> = wanted.iter().map(|ratio| convert(0, 1.0 / ratio)).chain([0.0]).collect();
        let gaps: Vec<f64> = ends.windows(2).map(|ends| ends[0] - ends[1]).collect();
        let [close, wide] = [SPACING, WIDE_SPACING].map(|spacing| {
            let needed = 1 + gaps.iter().map(|gap| (gap / spacing) as usize + 1).sum::<usize>();
            filling_lanes(needed.min(most).max(ends.len()).max(4), lanes)
        });
        let mut pieces = vec![1.0; gaps.len()];
        for _ in ends.len()..if 3 * wide <= 2 * close { wide } else { close } {
            let widest =
                (0..gaps.len()).max_by(|&a, &b| (gaps[a] / pieces[a]).total_cmp(&(gaps[b] / pieces[b])));
            pieces[widest.unwrap_or(0)] += 1.0;
        }
        let mut rungs = Vec::new();
        for (index, &ratio) in wanted.iter().enumerate() {
            rungs.push(ratio);
            let between =
                |piece: u32| 1.0 / convert(1, ends[index] - gaps[index] * f64::from(piece) / pieces[index]);
            rungs.extend((1..pieces[index] as u32).map(between));
        }
        rungs.push(f64::INFINITY);
        rungs
    }
}

/// The temperatures of a scan that was given none. There are none if it is halted.
pub(super) fn freezing_temperatures(task: &ScanTask) -> Result<Vec<f64>> {
    let spins = task.network.spins_to_sample(&task.options.clamps, task.clamping, 0.0)?;
    let strongest = |unit: usize| spins.row(unit).magnitudes().1.max(spins.thresholds()[unit].abs());
    let mut terms: Vec<f64> = (0..spins.len()).map(strongest).filter(|&term| term > 0.0).collect();
    terms.sort_unstable_by(f64::total_cmp);
    let ends = terms.get(terms.len() / 10).and_then(|weak| {
        let bottom = (BOTTOM * weak).max(DEEPEST * TOP * largest_field(&spins));
        let halted = &|| task.is_halted();
        let budget = WorkBudget {
            threads: task.run.threads,
            halted,
            ..WorkBudget::unwatched(RANGE_WORK, Seed::new(0))
        };
        let survey = Survey::of(&spins, &*target_for(&spins, bottom), bottom, budget);
        survey.temperature_of_entropy(FROZEN_SHARE).zip(survey.temperature_of_entropy(MOLTEN_SHARE))
    });
    let (from, to) = ends.unwrap_or((0.5, 2.0));
    let range = TemperatureRange { from: rounded(from, 3.0), to: rounded(to.max(2.0 * from), 3.0) };
    Ok(range.spread(task.options.points, true).filter(|_| !task.is_halted()).collect())
}

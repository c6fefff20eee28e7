//! Multilevel partitioning (Hendrickson and Leland, 1995), refined by a short anneal at each level.
//!
//! Two answers are combined by a cycle that merges only the items that both keep together (Sanders
//! and Schulz, 2012). Answers meet as in a knockout tournament, so any budget suits it.

use rand::RngExt;

use super::calibration::Temperatures;
use super::coarsening::CoarseLevel;
use super::model::{Labelling, Labels, PottsModel};
use super::walk::{PottsWalk, Randomness, Strictness};

/// Coarsening pays if the links that attract are at least this share of them all, by weight.
const LEAST_ATTRACTION: f64 = 0.3;
/// A cycle refines from a share of the first temperature that is drawn between these.
const REHEATS: (f64, f64) = (0.2, 0.9);
/// Under rows, an average label has a number of the largest clusters that is drawn between these.
const CLUSTERS_PER_LABEL: (f64, f64) = (2.0, 16.0);
/// The excess that a cycle tolerates at first, in items of each level, is drawn between these.
const TOLERANCES: (f64, f64) = (0.5, 4.0);
/// The sweeps at the finest level in the first cycle. Later cycles get more.
const FIRST_SWEEPS: f64 = 16.0;
/// Where fewer than this share of the items lie on borders, sweeps are cheap, and there are more of them.
const BUSY_SHARE: f64 = 0.3;
const MOST_CHEAPNESS: f64 = 30.0;
/// One cycle in this many works on the best answer.
const CYCLES_PER_POLISH: u64 = 4;

pub(super) struct Multilevel<'a> {
    model: &'a PottsModel,
    temperatures: Temperatures,
    scale: f64,
    pub coarsens: bool,
    /// Answers that wait for an opponent, each with the rounds that it has come through.
    waiting: Vec<(u32, Labelling)>,
    cycles: u64,
}

fn log_uniform((low, high): (f64, f64), random: &mut Randomness) -> f64 {
    low * libm::pow(high / low, random.stream.random())
}

impl<'a> Multilevel<'a> {
    pub fn new(model: &'a PottsModel, temperatures: Temperatures) -> Self {
        let (attraction, repulsion) = model.attraction_and_repulsion();
        let coarsens = attraction >= LEAST_ATTRACTION * (attraction + repulsion);
        Self { model, temperatures, scale: model.cost_scale(), coarsens, waiting: Vec::new(), cycles: 0 }
    }

    pub fn admit(&mut self, found: Labelling) {
        self.waiting.push((self.waiting.last().map_or(0, |last| last.0), found));
    }

    /// Makes one cycle, and returns its answer and its work.
    pub fn step(
        &mut self,
        best: &Labelling,
        random: &mut Randomness,
        is_over: &dyn Fn() -> bool,
    ) -> (Labelling, u64) {
        self.cycles += 1;
        if self.cycles.is_multiple_of(CYCLES_PER_POLISH) {
            let other = self.waiting.last().filter(|_| random.stream.random()).map(|last| &last.1);
            return self.cycle(&[best].into_iter().chain(other).collect::<Vec<_>>(), random, is_over);
        }
        let (rounds, parents) = match &self.waiting[..] {
            [.., (earlier, _), (later, _)] if earlier <= later => {
                let rounds = later + 1;
                (rounds, self.waiting.drain(self.waiting.len() - 2..).map(|each| each.1).collect())
            }
            _ => (0, Vec::new()),
        };
        let mut parents: Vec<&Labelling> = parents.iter().collect();
        if parents.len() == 2 && parents[1].is_better(parents[0]) {
            parents.swap(0, 1);
        }
        let (child, work) = self.cycle(&parents, random, is_over);
        let winner = parents.first().copied().filter(|parent| parent.is_better(&child)).unwrap_or(&child);
        self.waiting.push((rounds, winner.clone()));
        (child, work)
    }

    /// Coarsens without crossing a border of any parent, and refines the first parent or random labels.
    fn cycle(
        &self,
        parents: &[&Labelling],
        random: &mut Randomness,
        is_over: &dyn Fn() -> bool,
    ) -> (Labelling, u64) {
        let (finest, Temperatures { hot, cold }) = (self.model, self.temperatures);
        let has_rows = finest.sums.iter().any(|sum| sum.is_broken(f64::MIN) || sum.is_broken(f64::MAX));
        let clusters =
            if has_rows || parents.is_empty() { log_uniform(CLUSTERS_PER_LABEL, random) } else { 0.5 };
        let most_members = finest.items() as f64 / (finest.label_count as f64 * clusters);
        let mut kept: Vec<Labels> = parents.iter().map(|parent| parent.labels.clone()).collect();
        let (mut levels, mut work) = (Vec::<CoarseLevel>::new(), 0);
        while self.coarsens && !is_over() {
            let fine = levels.last().map_or(finest, |level| &level.model);
            work += 4 * fine.size();
            let Some(level) = CoarseLevel::of(fine, &kept, most_members, &mut random.stream) else { break };
            kept.iter_mut().for_each(|labels| *labels = level.restrict(labels));
            levels.push(level);
        }
        let (reheat, tolerance) = (log_uniform(REHEATS, random), log_uniform(TOLERANCES, random));
        let mut labels = kept.into_iter().next();
        loop {
            let model = levels.last().map_or(finest, |level| &level.model);
            let scale = if levels.is_empty() { 1.0 } else { (model.cost_scale() / self.scale).max(1.0) };
            let (first, effort) = if labels.is_some() { (cold.max(reheat * hot), 1.0) } else { (hot, 4.0) };
            let (first, last) = (scale * first, cold * scale.sqrt());
            let shrinking = finest.items() as f64 / model.items() as f64;
            let mut walk = PottsWalk::new(model, labels.unwrap_or_else(|| random.labels(model)), first);
            walk.sweep(first, Strictness::new(tolerance, 1), random);
            let cheapness = (BUSY_SHARE / walk.awake_share()).clamp(1.0, MOST_CHEAPNESS);
            let sweeps =
                (effort * (FIRST_SWEEPS + self.cycles as f64) * shrinking.sqrt().max(cheapness)) as u64;
            let mut next_check = 0;
            for sweep in 1..=sweeps {
                if walk.work >= next_check {
                    next_check = walk.work + super::WORK_BETWEEN_STOP_CHECKS;
                    if is_over() {
                        break;
                    }
                }
                let progress = sweep as f64 / sweeps as f64;
                let strictness = match levels.is_empty() {
                    true => Strictness::new(tolerance, sweeps).closing(progress),
                    false => Strictness::new(tolerance.min(1.0), sweeps),
                };
                walk.sweep(first * libm::pow(last / first, progress), strictness, random);
            }
            if cfg!(debug_assertions) && self.cycles.is_power_of_two() {
                walk.audit();
            }
            if levels.is_empty() {
                walk.repair(random);
                return (walk.best(), work + walk.work);
            }
            work += walk.work;
            let coarse = walk.labels;
            labels = levels.pop().map(|level| level.project(&coarse));
        }
    }
}

//! Anneals one batch of replicas, and keeps the best state that each has been seen in.

use std::ops::Range;

use super::SearchObserver;
use super::candidate::{ScoredSpins, random_packed};
use crate::driver::{Annealable, ChainBudget, Observation, anneal};
use crate::kernel::{Kernel, PLANE_LANES, Replicas, pack, unpack};
use crate::mcmc::resample;
use crate::run::AnnealEnd;
use crate::{Network, Schedule, Seed, Stage, Stop};

/// One batch's work.
#[derive(Clone, Copy)]
pub(super) struct BatchPlan<'a> {
    pub network: &'a Network,
    pub kernel: &'a dyn Kernel,
    pub schedule: &'a Schedule,
    pub span: ChainBudget,
    pub seed: Seed,
    /// The states that the replicas begin in, in turn; random ones if there are none.
    pub starts: &'a [Vec<i8>],
    /// Whether each replica takes each spin from one of two `starts` at random.
    pub crosses_starts: bool,
    /// Whether the result is of the last states, and not the best.
    pub keeps_last: bool,
    /// Whether replicas are copied and dropped by their weights as they cool.
    pub resamples: bool,
    /// How many of the kernel's lanes count.
    pub lanes: usize,
    pub halted: &'a (dyn Fn() -> Option<Stop> + Sync),
    pub report: Option<BatchReporting<'a>>,
}

/// How a batch that works on the whole model tells of its progress.
#[derive(Clone, Copy)]
pub(super) struct BatchReporting<'a> {
    pub observer: &'a SearchObserver<'a>,
    /// The share of the counted budget that one sweep is.
    pub share_per_sweep: f64,
    /// The sweeps that the trace already has, if this batch is the one traced.
    pub traced_after: Option<u64>,
}

/// The best state of each replica.
pub(super) struct BatchResult {
    /// As the kernel measured them.
    pub energies: Vec<f64>,
    packed: Vec<u64>,
    pub outcome: AnnealEnd,
    /// The replica that reached the target.
    pub winner: Option<usize>,
}

impl BatchResult {
    pub fn spins(&self, lane: usize) -> Vec<i8> {
        let units = self.packed.len() / self.energies.len().div_ceil(PLANE_LANES);
        unpack(&self.packed[lane / PLANE_LANES * units..][..units], lane % PLANE_LANES)
    }

    /// The lanes, best first.
    pub fn ranking(&self) -> Vec<usize> {
        let mut lanes: Vec<usize> = (0..self.energies.len()).collect();
        lanes.sort_by(|&a, &b| self.energies[a].total_cmp(&self.energies[b]));
        lanes.sort_by_key(|&lane| Some(lane) != self.winner);
        lanes
    }
}

struct RunningBatch<'a> {
    job: BatchPlan<'a>,
    replicas: Box<dyn Replicas + 'a>,
    energies: Vec<f64>,
    packed: Vec<u64>,
    best: BatchResult,
    lowest: f64,
    restarts: u64,
    sweeps: u64,
    /// The sweep and the temperature at which the replicas were last weighed.
    weighed_at: Option<(u64, f64)>,
}

/// A traced batch may spend this many nominal cycles on extra observations, which give a short
/// run on a small network a smooth trace.
const TRACING_COST: u64 = 300_000;
const TRACED_POINTS: u64 = 200;

/// An observation leaves a device idle, so it does about this many nominal cycles of sweeps between two.
const UNOBSERVED_COST: u64 = 50_000_000;

/// Weighing costs about a sweep. A cooling has this many for the square root of its sweeps...
const WEIGHINGS_PER_ROOT: f64 = 3.0;
/// ...and at least this many sweeps between two.
const FEWEST_UNWEIGHED: f64 = 6.0;
/// The power of the Boltzmann weights. At 1, so few replicas soon all descend from one.
const SELECTION_STRENGTH: f64 = 0.7;

impl BatchPlan<'_> {
    fn planes(&self) -> usize {
        self.lanes.div_ceil(PLANE_LANES)
    }

    /// The packed state in which the replicas begin.
    fn beginning(&self) -> Vec<u64> {
        match self.starts.len() {
            0 => random_packed(self.network.len() * self.planes(), self.seed.child(0)),
            2 if self.crosses_starts => {
                let choices = random_packed(self.network.len(), self.seed.child(0));
                let all_lanes = |spin: i8| if spin > 0 { u64::MAX } else { 0 };
                let units = choices.iter().zip(&self.starts[0]).zip(&self.starts[1]);
                units.map(|((choice, &a), &b)| all_lanes(a) & choice | all_lanes(b) & !choice).collect()
            }
            1..=PLANE_LANES => pack(self.starts).repeat(self.planes()),
            _ => self.starts.chunks(PLANE_LANES).flat_map(pack).collect(),
        }
    }

    fn observed_span(&self) -> ChainBudget {
        if self.kernel.lanes() > PLANE_LANES {
            let period = self.span.period().max(UNOBSERVED_COST / self.kernel.sweep_cost().max(1));
            return ChainBudget { observe_every: Some(period), observes_first: true, ..self.span };
        }
        let Some(sweeps) = self.span.sweeps.or(Some(u64::MAX)).filter(|_| self.is_traced()) else {
            return self.span;
        };
        let points = (TRACING_COST / (3 * self.kernel.sweep_cost() + 300)).clamp(1, TRACED_POINTS);
        let period = sweeps.div_ceil(points).clamp(1, self.span.period());
        ChainBudget { observe_every: Some(period), observes_first: sweeps >= 50 || points > 1, ..self.span }
    }

    fn is_traced(&self) -> bool {
        self.report.is_some_and(|report| report.traced_after.is_some())
    }

    pub fn run(self) -> BatchResult {
        let packed = self.beginning();
        let outcome = AnnealEnd { sweeps: 0, stop: Stop::Sweeps };
        let energies = vec![f64::INFINITY; self.lanes];
        let mut batch = RunningBatch {
            job: self,
            replicas: match self.is_traced() {
                true => self.kernel.traced_replicas(&packed, self.seed.child(1).stream()),
                false => self.kernel.replicas(&packed, self.seed.child(1).stream()),
            },
            energies: vec![0.0; self.kernel.lanes().min(self.planes() * PLANE_LANES)],
            best: BatchResult { energies, packed: packed.clone(), outcome, winner: None },
            packed,
            lowest: f64::INFINITY,
            restarts: 0,
            sweeps: 0,
            weighed_at: None,
        };
        let outcome = anneal(&mut batch, self.schedule, self.observed_span());
        BatchResult { outcome, ..batch.best }
    }
}

impl RunningBatch<'_> {
    /// Brings the states of `planes` to the host, and gives their place in the packed state.
    fn fetch(&mut self, planes: Range<usize>) -> Range<usize> {
        let words = planes.start * self.job.network.len()..planes.end * self.job.network.len();
        self.replicas.export_from(planes.start, &mut self.packed[words.clone()]);
        words
    }

    /// Keeps those of `lanes` that were at their best when measured, and lists them. There is
    /// nothing to keep if the device has failed.
    fn keep_improved(&mut self, lanes: Range<usize>) -> Option<Vec<usize>> {
        let (planes, units) =
            (lanes.start / PLANE_LANES..lanes.end.div_ceil(PLANE_LANES), self.job.network.len());
        self.fetch(planes);
        if self.job.kernel.failure().is_some() {
            return None;
        }
        let improved: Vec<_> = lanes
            .filter(|&lane| self.energies[lane] < self.best.energies[lane] || self.job.keeps_last)
            .collect();
        improved.iter().for_each(|&lane| self.best.energies[lane] = self.energies[lane]);
        for lanes in improved.chunk_by(|a, b| a / PLANE_LANES == b / PLANE_LANES) {
            let mask: u64 = lanes.iter().map(|lane| 1 << (lane % PLANE_LANES)).sum();
            let first = lanes[0] / PLANE_LANES * units;
            for (best, word) in self.best.packed[first..].iter_mut().zip(&self.packed[first..][..units]) {
                *best ^= (*best ^ word) & mask;
            }
        }
        Some(improved)
    }

    /// Weighs the replicas, if enough sweeps have passed since the last time.
    fn resample(&mut self, Stage { temperature, progress }: Stage) {
        let (last, warmer) = *self.weighed_at.get_or_insert((0, temperature));
        let period = (self.sweeps as f64 / progress).sqrt() / WEIGHINGS_PER_ROOT;
        if ((self.sweeps - last) as f64) < period.max(FEWEST_UNWEIGHED) {
            return;
        }
        self.weighed_at = Some((self.sweeps, temperature));
        self.replicas.measure(&mut self.energies);
        let mut stream = self.job.seed.child(4).child(self.sweeps).stream();
        let cooling = SELECTION_STRENGTH * (1.0 / temperature - 1.0 / warmer).max(0.0);
        let sources = resample::sources(&self.energies, cooling, &mut stream);
        if !self.replicas.copy_lanes(&sources) {
            self.fetch(0..1);
            resample::copy_lanes(&mut self.packed, &sources);
            self.replicas = self.job.kernel.replicas(&self.packed, stream);
        }
    }

    fn sweep(&mut self, stage: Stage, sweeps: u64) {
        self.replicas.advance(stage, sweeps);
        self.sweeps += sweeps;
        if let Some(report) = self.job.report {
            report.observer.monitor.advance(report.share_per_sweep * sweeps as f64, None);
        }
    }

    /// Kernels may round, so a target counts as reached only once it is rescored.
    fn find_winner(&self, improved: &[usize], observer: &SearchObserver<'_>) -> Option<usize> {
        let error = self.job.kernel.energy_error();
        let near = |&lane: &usize| observer.is_reached(self.energies[lane] - error);
        let exact = |lane| ScoredSpins::new(self.job.network, self.best.spins(lane)).energy;
        improved.iter().copied().filter(near).find(|&lane| observer.is_reached(exact(lane)))
    }
}

impl Annealable for RunningBatch<'_> {
    fn sweep_cost(&self) -> u64 {
        self.job.kernel.sweep_cost()
    }

    fn advance(&mut self, stage: Stage, sweeps: u64) {
        self.sweep(stage, sweeps);
        if self.job.resamples && stage.temperature > 0.0 {
            self.resample(stage);
        }
    }

    fn advance_and_observe(&mut self, stage: Stage, sweep: u64) -> Observation {
        let traced_after = self.job.report.and_then(|report| report.traced_after);
        let before = traced_after.map(|_| {
            let words = self.fetch(0..1);
            self.packed[words].to_vec()
        });
        self.sweep(stage, 1);
        self.replicas.measure(&mut self.energies);
        // Of several planes only the lowest replica is kept, so the rest can stay on the device.
        let front = lowest_lane(&self.energies[..self.job.lanes]);
        let improved_lanes =
            self.keep_improved(if self.job.planes() > 1 { front..front + 1 } else { 0..self.job.lanes });
        let mean = self.energies[..self.job.lanes].iter().sum::<f64>() / self.job.lanes as f64;
        let leader = lowest_lane(&self.best.energies);
        let improved = self.best.energies[leader] < self.lowest;
        self.lowest = self.lowest.min(self.best.energies[leader]);
        if let Some((BatchReporting { observer, .. }, improved_lanes)) = self.job.report.zip(improved_lanes) {
            observer.offer(self.best.energies[leader], || self.best.spins(leader));
            self.best.winner = self.find_winner(&improved_lanes, observer);
            if let Some((before, earlier)) = before.zip(traced_after) {
                if front >= PLANE_LANES {
                    self.fetch(0..1);
                }
                let flips: u64 =
                    before.iter().zip(&self.packed).map(|(a, b)| u64::from((a ^ b).count_ones())).sum();
                let lanes = self.energies.len().min(PLANE_LANES) as f64;
                let acceptance = flips as f64 / (lanes * before.len().max(1) as f64);
                observer.monitor.trace(earlier + sweep, stage.temperature, mean, acceptance);
            }
        }
        Observation { cost: mean, improved, reached_target: self.best.winner.is_some() }
    }

    fn end_cooling(&mut self) {
        if self.job.planes() > 1 {
            self.keep_improved(0..self.job.lanes);
        }
    }

    fn restart(&mut self) {
        self.restarts += 1;
        let seed = self.job.seed.child(3).child(self.restarts);
        let packed = random_packed(self.packed.len(), seed.child(0));
        self.replicas = self.job.kernel.replicas(&packed, seed.child(1).stream());
    }

    fn halted(&self) -> Option<Stop> {
        self.job.kernel.failure().map(|_| Stop::Failed).or_else(self.job.halted)
    }
}

fn lowest_lane(energies: &[f64]) -> usize {
    (0..energies.len()).min_by(|&a, &b| energies[a].total_cmp(&energies[b])).unwrap_or(0)
}

//! Some chains that one thread advances together, each with a replica on every rung of temperature.

use rand::{Rng, RngExt};

use crate::run::Run;
use crate::{Kernel, Replicas, Seed, Stage, Stream};

/// Measuring the energies for a swap costs about as much as this many sweeps.
const SWEEPS_BETWEEN_SWAPS: u64 = 2;
/// The nominal cycles between looks at the clock.
const STRETCH_COST: u64 = 2_000_000;

pub(super) struct Team<'a> {
    batches: Vec<Box<dyn Replicas + 'a>>,
    lanes: usize,
    stretch: u64,
    /// Each rung's multiple of the temperature, from 1 upwards.
    rungs: Vec<f64>,
    /// For each chain in turn, the replica on each rung.
    seats: Vec<usize>,
    energies: Vec<f64>,
    packed: Vec<u64>,
    swaps: usize,
    stream: Stream,
}

impl<'a> Team<'a> {
    /// As many chains as fit the fewest batches that hold one, from random states.
    pub fn new(kernel: &'a dyn Kernel, size: usize, rungs: &[f64], seed: Seed) -> Self {
        let (lanes, mut stream) = (kernel.lanes(), seed.child(0).stream());
        let mut batch = |index| {
            let start: Vec<u64> = (0..size).map(|_| stream.next_u64()).collect();
            kernel.replicas(&start, seed.child(1).child(index as u64).stream())
        };
        let batches: Vec<_> = (0..rungs.len().div_ceil(lanes)).map(&mut batch).collect();
        let replicas = batches.len() * lanes;
        let mut team = Self {
            batches,
            lanes,
            stretch: if rungs.len() > 1 {
                SWEEPS_BETWEEN_SWAPS
            } else {
                STRETCH_COST / kernel.sweep_cost() + 1
            },
            rungs: rungs.to_vec(),
            seats: (0..replicas - replicas % rungs.len()).collect(),
            energies: vec![0.0; replicas],
            packed: vec![0; size],
            swaps: 0,
            stream,
        };
        team.reseat();
        team
    }

    pub fn chains(&self) -> usize {
        self.seats.len() / self.rungs.len()
    }

    pub fn batches(&self) -> usize {
        self.batches.len()
    }

    /// Makes `sweeps`, unless the run must end first. Says whether it made them.
    pub fn advance(&mut self, temperature: f64, sweeps: u64, run: &Run<'_>) -> bool {
        let mut left = sweeps;
        while left > 0 && run.halted().is_none() {
            let (stage, sweeps) = (Stage { temperature, progress: 0.0 }, left.min(self.stretch));
            self.batches.iter_mut().for_each(|batch| batch.advance(stage, sweeps));
            left -= sweeps;
            if self.rungs.len() > 1 {
                self.swap(temperature);
            }
        }
        left == 0
    }

    pub fn measure(&mut self) -> &[f64] {
        for (batch, energies) in self.batches.iter_mut().zip(self.energies.chunks_mut(self.lanes)) {
            batch.measure(energies);
        }
        &self.energies
    }

    /// Shows each chain's coldest replica: its energy, and a packed state with the lane that it is in.
    pub fn read(&mut self, mut take: impl FnMut(usize, f64, &[u64], usize)) {
        self.measure();
        let mut exported = None;
        for (chain, &replica) in self.seats.iter().step_by(self.rungs.len()).enumerate() {
            let batch = replica / self.lanes;
            if exported.replace(batch) != Some(batch) {
                self.batches[batch].export(&mut self.packed);
            }
            take(chain, self.energies[replica], &self.packed, replica % self.lanes);
        }
    }

    /// Offers swaps to the even pairs of rungs and the odd ones in turn, so that a replica keeps
    /// its direction (Syed and others, "Non-reversible parallel tempering", 2022).
    fn swap(&mut self, temperature: f64) {
        self.measure();
        self.swaps += 1;
        for seats in self.seats.chunks_mut(self.rungs.len()) {
            for rung in (self.swaps % 2..seats.len() - 1).step_by(2) {
                let cooling = (1.0 / self.rungs[rung] - 1.0 / self.rungs[rung + 1]) / temperature;
                let gain = cooling * (self.energies[seats[rung]] - self.energies[seats[rung + 1]]);
                if self.stream.random::<f64>() < libm::exp(gain) {
                    seats.swap(rung, rung + 1);
                }
            }
        }
        self.reseat();
    }

    fn reseat(&mut self) {
        let mut ratios = vec![1.0; self.energies.len()];
        self.seats
            .iter()
            .zip(self.rungs.iter().cycle())
            .for_each(|(&replica, &ratio)| ratios[replica] = ratio);
        for (batch, ratios) in self.batches.iter_mut().zip(ratios.chunks(self.lanes)) {
            assert!(batch.temper(ratios), "a Gibbs kernel gives each replica its own temperature");
        }
    }
}

//! Parallel tempering (Geyer, 1991; Hukushima and Nemoto, 1996).
//!
//! A ladder has one replica on each rung of temperature. Replicas swap temperatures, not states.
//! The even and the odd pairs of rungs take turns, so that a replica keeps its direction (Syed and
//! others, "Non-reversible parallel tempering", 2022).

use std::ops::DerefMut;

use rand::RngExt;

use super::ensemble::Ensemble;
use crate::Stream;

/// `adapt` moves the gaps between rungs towards this rate of swaps, by this much for each offer.
const ADAPTED_SWAP_RATE: f64 = 0.3;
const ADAPTATION: f64 = 0.002;
/// The bounds on the share of a rung's inverse temperature that the next rung loses.
const ADAPTED_GAPS: std::ops::RangeInclusive<f64> = 0.005..=0.4;

/// How far a replica has come on a trip from the hottest rung to the coldest and back.
#[derive(Clone, Copy, PartialEq)]
enum RoundTripLeg {
    NotBegun,
    Cooling,
    Heating,
}

/// Which replica of some ensembles is on which rung of which ladder.
pub(crate) struct Ladders {
    /// Each rung's multiple of the temperature, from 1 upwards.
    rungs: Vec<f64>,
    lanes: usize,
    /// For each ladder in turn, the replica on each rung.
    replicas: Vec<usize>,
    energies: Vec<f64>,
    rounds: usize,
    /// For each pair of rungs, the swaps that were made when it last had its turn.
    swaps: Vec<usize>,
    trips: Vec<RoundTripLeg>,
    /// The trips that were completed, by all replicas together.
    pub round_trips: u64,
    stream: Stream,
}

impl Ladders {
    /// As many ladders as fit into `ensembles` of so many `lanes`.
    pub fn new<E: DerefMut<Target: Ensemble>>(
        rungs: Vec<f64>,
        ensembles: &mut [E],
        lanes: usize,
        stream: Stream,
    ) -> Self {
        let ladders = Self { lanes, ..Self::of_replicas(rungs, ensembles.len() * lanes, stream) };
        ladders.assign_temperatures(ensembles);
        ladders
    }

    /// As many ladders as fit into `count` replicas, which the caller runs at their [`ratios`](Self::ratios).
    pub fn of_replicas(rungs: Vec<f64>, count: usize, stream: Stream) -> Self {
        Self {
            lanes: 1,
            replicas: (0..count - count % rungs.len()).collect(),
            energies: vec![0.0; count],
            rounds: 0,
            swaps: vec![0; rungs.len() - 1],
            trips: vec![RoundTripLeg::NotBegun; count],
            round_trips: 0,
            stream,
            rungs,
        }
    }

    pub fn len(&self) -> usize {
        self.replicas.len() / self.rungs.len()
    }

    pub fn rungs(&self) -> &[f64] {
        &self.rungs
    }

    /// A ladder's replicas, the coldest first.
    pub fn replicas(&self, ladder: usize) -> &[usize] {
        &self.replicas[ladder * self.rungs.len()..][..self.rungs.len()]
    }

    /// Each replica's energy when it was last measured.
    pub fn energies(&self) -> &[f64] {
        &self.energies
    }

    pub fn measure<E: DerefMut<Target: Ensemble>>(&mut self, ensembles: &mut [E]) {
        for (ensemble, energies) in ensembles.iter_mut().zip(self.energies.chunks_mut(self.lanes)) {
            ensemble.energies(energies);
        }
    }

    /// Offers one round of swaps.
    pub fn swap<E: DerefMut<Target: Ensemble>>(&mut self, ensembles: &mut [E], temperature: f64) {
        self.measure(ensembles);
        self.offer_swaps(temperature);
        self.assign_temperatures(ensembles);
    }

    /// The same at temperature 1, for replicas that have these `energies`.
    pub fn swap_measured(&mut self, energies: &[f64]) {
        self.energies.copy_from_slice(energies);
        self.offer_swaps(1.0);
    }

    fn offer_swaps(&mut self, temperature: f64) {
        self.rounds += 1;
        let (pairs, hottest) = (self.last_pairs(), self.rungs.len() - 1);
        pairs.clone().for_each(|rung| self.swaps[rung] = 0);
        for replicas in self.replicas.chunks_mut(self.rungs.len()) {
            for rung in pairs.clone() {
                let cooling = (1.0 / self.rungs[rung] - 1.0 / self.rungs[rung + 1]) / temperature;
                let gain = cooling * (self.energies[replicas[rung]] - self.energies[replicas[rung + 1]]);
                if self.stream.random::<f64>() < libm::exp(gain) {
                    replicas.swap(rung, rung + 1);
                    self.swaps[rung] += 1;
                }
            }
            if self.trips[replicas[0]] == RoundTripLeg::Cooling {
                self.trips[replicas[0]] = RoundTripLeg::Heating;
            }
            let trip = std::mem::replace(&mut self.trips[replicas[hottest]], RoundTripLeg::Cooling);
            self.round_trips += u64::from(trip == RoundTripLeg::Heating);
        }
    }

    /// Moves the rungs a little towards even rates of swaps, by the outcome of the last round. That
    /// is for a model that keeps changing, where a survey would soon be out of date.
    pub fn adapt(&mut self) {
        let mut gaps: Vec<f64> = self.rungs.windows(2).map(|pair| 1.0 - pair[0] / pair[1]).collect();
        let step = ADAPTATION * self.len().min(64) as f64;
        for rung in self.last_pairs() {
            let excess = self.swaps[rung] as f64 / self.len() as f64 - ADAPTED_SWAP_RATE;
            gaps[rung] =
                (gaps[rung] * (1.0 + step * excess)).clamp(*ADAPTED_GAPS.start(), *ADAPTED_GAPS.end());
        }
        for (rung, gap) in gaps.into_iter().enumerate() {
            self.rungs[rung + 1] = self.rungs[rung] / (1.0 - gap);
        }
    }

    /// The colder rung of each pair that the last round offered a swap.
    fn last_pairs(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        (self.rounds % 2..self.rungs.len() - 1).step_by(2)
    }

    /// Each replica's multiple of the temperature.
    pub fn ratios(&self) -> Vec<f64> {
        let mut ratios = vec![1.0; self.energies.len()];
        for (&replica, &ratio) in self.replicas.iter().zip(self.rungs.iter().cycle()) {
            ratios[replica] = ratio;
        }
        ratios
    }

    fn assign_temperatures<E: DerefMut<Target: Ensemble>>(&self, ensembles: &mut [E]) {
        let ratios = self.ratios();
        ensembles.iter_mut().zip(ratios.chunks(self.lanes)).for_each(|(each, ratios)| each.temper(ratios));
    }
}

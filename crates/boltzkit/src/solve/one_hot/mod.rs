//! Anneals a penalty model by moves that keep its one-hot groups, so that no penalty is crossed.
//!
//! Turning a variable on turns off the holders of its groups. If that empties two other groups,
//! the variable that they share is turned on too, which in a permutation is a swap.

mod groups;
mod sequence;

use rand::RngExt;

use super::candidate::random_spins;
use crate::driver::accepts;
use crate::kernel::unpack;
use crate::search::temperatures_for;
use crate::{Kernel, Network, Replicas, Schedule, Seed, Stage, Stream};
use groups::{NONE, OneHotGroups};

const PROBING_SWEEPS: u64 = 5;
const SAMPLED_MOVES: usize = 1000;
const UNITS_PER_STRETCH: usize = 4;
const LARGEST_MATRIX: usize = 3000;
const STEEPEST_ROUNDED: f64 = 1e5;

pub(super) struct ExchangeMoves<'a> {
    network: &'a Network,
    groups: OneHotGroups,
    /// The groups that are places in a sequence, if the model is one.
    places: Vec<u32>,
    /// The weights as a whole matrix, if that is small. Only the choice of moves depends on its rounding.
    matrix: Vec<f32>,
    step: f64,
}

/// The units that a move flips, with [`NONE`] for a place that is not used.
type Move = [u32; 4];

impl<'a> ExchangeMoves<'a> {
    /// The moves for a spin network, if it is made of one-hot penalties.
    pub fn find(network: &'a Network) -> Option<Self> {
        let groups = OneHotGroups::find(network)?;
        let places = sequence::places(network, &groups).unwrap_or_default();
        let sizes = || network.links().map(|link| link.2.abs());
        let (size, heaviest) = (network.len(), sizes().fold(0.0, f64::max));
        // In units of itself a penalty is exact, where its rounding would drown the small weights.
        let is_steep = sizes().any(|size| size * STEEPEST_ROUNDED < heaviest);
        let step = if is_steep { heaviest } else { network.typical_field() };
        let mut matrix = vec![0.0; if size <= LARGEST_MATRIX { size * size } else { 0 }];
        for (unit, row) in matrix.chunks_mut(size).enumerate() {
            network.row(unit).iter().for_each(|(other, weight)| row[other] = (weight / step) as f32);
        }
        Some(Self { network, groups, places, matrix, step })
    }

    pub fn is_sequence(&self) -> bool {
        !self.places.is_empty()
    }

    #[inline(always)]
    fn weight(&self, row: usize, column: usize) -> f64 {
        let stored = self.matrix.get(row * self.network.len() + column);
        stored.map_or_else(|| self.network.row(row).weight(column), |&weight| f64::from(weight) * self.step)
    }

    /// Temperatures that suit the moves' costs at a local minimum.
    pub fn schedule(&self, seed: Seed) -> Schedule {
        let size = self.network.len();
        let mut chain = self.chain(random_spins(size, seed.child(0)), seed.child(1).stream());
        chain.advance(Stage { temperature: 0.0, progress: 1.0 }, PROBING_SWEEPS);
        let sampled = (0..size).step_by(size.div_ceil(SAMPLED_MOVES)).filter(|&unit| chain.spins[unit] < 0);
        let costs = sampled.map(|unit| chain.cost(chain.propose(unit))).filter(|&cost| cost > 0.0);
        let (hot, cold) = temperatures_for(costs.collect());
        // Most moves cost far more than those that decide the answer, so the useful range is narrower.
        Schedule::between(hot / 2.0, (3.0 * cold).min(hot / 10.0))
    }

    fn chain(&self, mut spins: Vec<i8>, stream: Stream) -> ExchangeChain<'_> {
        let mut holders = vec![NONE; self.groups.count()];
        for (unit, spin) in spins.iter_mut().enumerate().filter(|(_, spin)| **spin > 0) {
            let groups = self.groups.of[unit].into_iter().filter(|&group| group != NONE);
            match groups.clone().all(|group| holders[group as usize] == NONE) {
                true => groups.for_each(|group| holders[group as usize] = unit as u32),
                false => *spin = -1,
            }
        }
        ExchangeChain {
            exchange: self,
            activations: self.network.activations_of(&spins),
            spins,
            holders,
            stream,
        }
    }
}

impl Kernel for ExchangeMoves<'_> {
    fn name(&self) -> String {
        "one-hot exchanges".into()
    }

    fn lanes(&self) -> usize {
        1
    }

    fn sweep_cost(&self) -> u64 {
        ((if self.is_sequence() { 350 } else { 100 }) * self.network.len() + self.network.link_count() / 2)
            as u64
    }

    fn energy_error(&self) -> f64 {
        1e-12 * self.network.thresholds().iter().map(|threshold| threshold.abs()).sum::<f64>()
    }

    fn replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_> {
        Box::new(self.chain(unpack(start, 0), stream))
    }
}

struct ExchangeChain<'a> {
    exchange: &'a ExchangeMoves<'a>,
    spins: Vec<i8>,
    activations: Vec<f64>,
    /// The variable that is on in each group.
    holders: Vec<u32>,
    stream: Stream,
}

impl ExchangeChain<'_> {
    /// Those that go off come first.
    #[inline(always)]
    fn propose(&self, unit: usize) -> Move {
        if self.spins[unit] > 0 {
            return [unit as u32, NONE, NONE, NONE];
        }
        let groups = &self.exchange.groups;
        let [row, column] = groups.of[unit];
        let [a, b] = [row, column].map(|group| self.holders.get(group as usize).copied().unwrap_or(NONE));
        let corner =
            (a != NONE && b != NONE).then(|| groups.crossing(groups.other(a, row), groups.other(b, column)));
        [a, b, unit as u32, corner.flatten().unwrap_or(NONE)]
    }

    #[inline(always)]
    fn cost(&self, units: Move) -> f64 {
        let mut cost = 0.0;
        for (place, unit) in units.into_iter().enumerate().filter(|(_, unit)| *unit != NONE) {
            let mut activation = self.activations[unit as usize];
            // Those that go off are few, so their rows stay in the cache.
            for &other in units[..place].iter().filter(|&&other| other != NONE) {
                let weight = self.exchange.weight(other as usize, unit as usize);
                activation -= 2.0 * weight * f64::from(self.spins[other as usize]);
            }
            cost += self.exchange.network.flip_cost(self.spins[unit as usize], activation);
        }
        cost
    }

    /// Tries to reverse or rotate the items in a random stretch of the sequence.
    fn rearrange(&mut self, temperature: f64, [off, on]: &mut [Vec<u32>; 2]) -> Option<()> {
        let ExchangeMoves { groups, places, .. } = self.exchange;
        let [a, b] = [(); 2].map(|()| self.stream.random_range(0..places.len() as u32) as usize);
        let (first, last) = (a.min(b), a.max(b));
        off.clear();
        off.extend(places[first..=last].iter().map(|&place| self.holders[place as usize]));
        on.clear();
        let shift =
            self.stream.random::<bool>().then(|| self.stream.random_range(0..off.len() as u32) as usize);
        for (index, &place) in places[first..=last].iter().enumerate() {
            let from = shift.map_or(off.len() - 1 - index, |shift| (index + shift) % off.len());
            let unit = Some(off[from]).filter(|&unit| unit != NONE)?;
            on.push(groups.crossing(groups.other(unit, places[first + from]), place)?);
        }
        let ends = [first + places.len() - 1, last + 1]
            .map(|index| self.holders[places[index % places.len()] as usize]);
        let energy = |units: &[u32]| {
            // A stretch that is the whole ring is its own neighbour.
            let [before, after] = if units.len() == places.len() { [NONE, units[0]] } else { ends };
            let inner = units.windows(2).map(|pair| (pair[0], pair[1]));
            let pairs = inner
                .chain([(before, units[0]), (after, units[units.len() - 1])])
                .filter(|pair| pair.0 != NONE);
            let links: f64 = pairs.map(|(a, b)| self.exchange.weight(a as usize, b as usize)).sum();
            -4.0 * links - units.iter().map(|&unit| groups.gains[unit as usize]).sum::<f64>()
        };
        if on != off && accepts(energy(on) - energy(off), temperature, &mut self.stream) {
            self.apply(off);
            self.apply(on);
        }
        Some(())
    }

    fn apply(&mut self, units: &[u32]) {
        for &unit in units.iter().filter(|&&unit| unit != NONE) {
            self.exchange.network.flip(unit as usize, &mut self.spins, &mut self.activations);
            for group in self.exchange.groups.of[unit as usize].into_iter().filter(|&group| group != NONE) {
                self.holders[group as usize] = if self.spins[unit as usize] > 0 { unit } else { NONE };
            }
        }
    }
}

impl Replicas for ExchangeChain<'_> {
    fn advance(&mut self, stage: Stage, sweeps: u64) {
        let mut stretches = [Vec::new(), Vec::new()];
        for unit in (0..sweeps).flat_map(|_| 0..self.exchange.network.len()) {
            let units = self.propose(unit);
            // A swap is also proposed by its other corner.
            if units[3] >= unit as u32 && accepts(self.cost(units), stage.temperature, &mut self.stream) {
                self.apply(&units);
            }
            if unit % UNITS_PER_STRETCH == 0 && self.exchange.is_sequence() {
                self.rearrange(stage.temperature, &mut stretches);
            }
        }
    }

    fn measure(&mut self, energies: &mut [f64]) {
        energies[0] = self.exchange.network.spin_energy(&self.spins, &self.activations);
    }

    fn export(&mut self, packed: &mut [u64]) {
        packed.iter_mut().zip(&self.spins).for_each(|(word, &spin)| *word = u64::from(spin > 0));
    }
}

//! Gibbs sampling of a machine with levels, in single precision. An update redraws a whole variable.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;
use rand::RngExt;

use super::Machine;
use super::machine::{Part, Skyline};
use crate::Stream;
use crate::exact::normalize;
use crate::run::Team;
use crate::vector::exp;

const LANES: usize = 16;
/// Fields are summed afresh after this many sweeps, before their rounding errors add up to anything.
const SWEEPS_BETWEEN_REFRESHES: u32 = 128;
/// Adding and subtracting a larger weight would blur the others.
const LARGEST_INCREMENT: f32 = 1e3;
/// With fewer features, the weights stay in the cache for a chain alone.
const FEWEST_IN_STRIPS: usize = 400;
/// A term past this forbids a state as surely as any larger one, and its sums do not overflow.
const LARGEST_TERM: f64 = 1e30;

/// Mean-field sweeps end when no mean moves further than this, or after so many of them.
const MEAN_FIELD_TOLERANCE: f32 = 2e-3;
const MEAN_FIELD_SWEEPS: usize = 50;

fn single(term: f64) -> f32 {
    term.clamp(-LARGEST_TERM, LARGEST_TERM) as f32
}

/// The distributions from a base of independent variables, at β = 0, to the machine, at β = 1.
#[derive(Clone)]
pub(crate) struct GibbsMachine {
    parts: Vec<Part>,
    /// For each choice, and then a vector of padding: its score, the logarithm of its probability
    /// in the base, and its bias less that.
    scores: Vec<f32>,
    base: Vec<f32>,
    excess: Vec<f32>,
    /// What was taken from every state's log-weight, to keep the biases small.
    pub constant: f64,
    weights: Skyline<f32>,
    features: usize,
    is_wide: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct GibbsChain {
    pub choices: Vec<usize>,
    fields: Vec<f32>,
    /// The weights of one part's choices.
    scratch: Vec<f32>,
    sweeps: u32,
}

impl GibbsMachine {
    /// `base` has the logarithm of a weight for each choice. Without it the base is uniform.
    pub fn new(machine: &Machine, base: Option<&[f64]>) -> Self {
        let padded = |terms: &[f64]| terms.iter().map(|&term| single(term)).chain([0.0; LANES]).collect();
        let mut base = base.map_or_else(|| vec![0.0; machine.biases.len()], <[f64]>::to_vec);
        let (mut excess, mut constant) = (machine.biases.clone(), 0.0);
        for choices in machine.parts.iter().map(|part| part.choices.clone()) {
            let total = normalize(&mut base[choices.clone()].to_vec());
            let peak = excess[choices.clone()].iter().copied().fold(f64::NEG_INFINITY, f64::max);
            for at in choices {
                base[at] -= total;
                excess[at] = excess[at] - peak - base[at];
            }
            constant += peak;
        }
        let weights = machine.weights.map(single, [0.0; 2 * LANES]);
        Self {
            parts: machine.parts.clone(),
            scores: padded(&machine.scores),
            base: padded(&base),
            excess: padded(&excess),
            constant,
            is_wide: weights.cells.iter().any(|weight| weight.abs() > LARGEST_INCREMENT),
            weights,
            features: machine.units.len(),
        }
    }

    /// Takes the biases of `unlinked`, and for each cell of the weights, the one of `weights` at its place.
    /// The place 0 stands for no link.
    pub fn reweigh(&mut self, unlinked: &Machine, places: &[u32], weights: &[f64]) {
        let (mut own, size) =
            (std::mem::take(&mut self.weights), Team::share_size(places.len(), 4.0 * places.len() as f64));
        let are_wide = Team::map(own.cells.chunks_mut(size).zip(places.chunks(size)), |(cells, places)| {
            for (cell, &place) in cells.iter_mut().zip(places) {
                *cell = if place == 0 { 0.0 } else { single(weights[place as usize]) };
            }
            cells.iter().fold(false, |any, weight| any | (weight.abs() > LARGEST_INCREMENT))
        });
        *self = Self { weights: own, is_wide: are_wide.contains(&true), ..Self::new(unlinked, None) };
    }

    pub fn parts(&self) -> usize {
        self.parts.len()
    }

    /// Roughly the cycles of one sweep of every part.
    pub fn sweep_cost(&self) -> f64 {
        let rows =
            self.parts.iter().map(|part| self.weights.row(part.first_feature).len() as f64).sum::<f64>();
        let repeats = if self.is_wide { self.parts.len() as f64 / 2.0 } else { 1.0 };
        100.0 + 160.0 * self.parts.len() as f64 + 3.0 * self.scores.len() as f64 + 0.5 * rows * repeats
    }

    /// Whether chains do best to sum each part's fields afresh, all from the same strip of a large matrix.
    fn suits_strips(&self) -> bool {
        self.weights.cells.len() == self.features.pow(2) + 2 * LANES
            && self.features >= FEWEST_IN_STRIPS.max(4 * self.parts.len())
    }

    /// The same for one of many chains that [sweep together](Self::sweep_together).
    pub fn shared_sweep_cost(&self) -> f64 {
        if self.suits_strips() {
            (self.parts.len() * (160 + 3 * self.parts.len())) as f64
        } else {
            self.sweep_cost()
        }
    }

    /// The root mean square of what one choice gains over another, in a random state.
    pub fn typical_gain(&self) -> f64 {
        let square = |term: f32| f64::from(term).powi(2);
        let own = |part: &Part| {
            let mean = |value: &dyn Fn(usize) -> f64| {
                part.choices.clone().map(|at| libm::exp(self.base[at].into()) * value(at)).sum::<f64>()
            };
            let links =
                self.weights.row(part.first_feature).iter().map(|&weight| square(weight)).sum::<f64>();
            let centre = mean(&|at| self.excess[at].into());
            let crowding = self.parts.len() as f64 / self.features as f64;
            mean(&|at| {
                (f64::from(self.excess[at]) - centre).powi(2) + square(self.scores[at]) * links * crowding
            })
        };
        (self.parts.iter().map(own).sum::<f64>() / self.parts.len().max(1) as f64).sqrt()
    }

    /// How far a chain's energy may be from the exact one.
    pub fn energy_error(&self) -> f64 {
        1e-5 * self.parts.len() as f64 * (1.0 + self.typical_gain().min(LARGEST_INCREMENT.into()))
    }

    pub fn chain(&self, choices: Vec<usize>) -> GibbsChain {
        let widest = self.parts.iter().map(|part| part.choices.len()).max().unwrap_or(0);
        let (fields, scratch) = (vec![0.0; self.features + 2 * LANES], vec![0.0; widest + LANES]);
        let mut chain = GibbsChain { choices, fields, scratch, sweeps: 0 };
        self.refresh(&mut chain);
        chain
    }

    /// A draw from the base.
    pub fn random_chain(&self, stream: &mut Stream) -> GibbsChain {
        let mut chain = self.chain(vec![0; self.parts.len()]);
        self.sweep(&mut chain, 0..self.parts.len(), 0.0, stream);
        chain
    }

    /// Sums the fields afresh, as is needed when the choices are set from outside.
    pub fn refresh(&self, chain: &mut GibbsChain) {
        dispatch!(Level::new(), simd => refresh(simd, self, chain));
    }

    /// Redraws each of `parts` in turn, and counts those that changed.
    pub fn sweep(
        &self,
        chain: &mut GibbsChain,
        mut parts: impl Iterator<Item = usize>,
        beta: f64,
        stream: &mut Stream,
    ) -> usize {
        let beta = beta.min(LARGEST_TERM.sqrt()) as f32;
        dispatch!(Level::new(), simd => sweep(simd, self, chain, &mut parts, beta, stream))
    }

    /// Makes whole sweeps of each of many chains at β = 1, each with its own stream.
    pub fn sweep_together(&self, chains: &mut [GibbsChain], sweeps: usize, streams: &mut [Stream]) {
        if self.suits_strips() {
            return dispatch!(Level::new(), simd => sweep_by_strips(simd, self, chains, sweeps, streams));
        }
        for (chain, stream) in chains.iter_mut().zip(streams) {
            (0..sweeps).for_each(|_| _ = self.sweep(chain, 0..self.parts.len(), 1.0, stream));
        }
    }

    /// Cools `parts` from the base to the machine.
    pub fn anneal(
        &self,
        chain: &mut GibbsChain,
        parts: impl Iterator<Item = usize> + Clone,
        sweeps: usize,
        stream: &mut Stream,
    ) {
        for sweep in 1..=sweeps {
            self.sweep(chain, parts.clone(), (sweep as f64 / sweeps as f64).powi(2), stream);
        }
    }

    /// The logarithm of a state's probability in the base, less its log-weight but for the constant.
    pub fn energy(&self, chain: &GibbsChain) -> f64 {
        let own = |(part, &choice): (&Part, &usize)| {
            let at = part.choices.start + choice;
            f64::from(self.excess[at]) + f64::from(self.scores[at] * chain.fields[part.feature(choice)]) / 2.0
        };
        -self.parts.iter().zip(&chain.choices).map(own).sum::<f64>()
    }

    /// Adds each choice's probability, given the other parts, to `shares`.
    pub fn add_conditionals(&self, chain: &mut GibbsChain, shares: &mut [f64]) {
        dispatch!(Level::new(), simd => add_conditionals(simd, self, chain, shares));
    }

    /// Writes the probabilities of the choices of the `free` parts, given the others of the chain, by
    /// mean-field theory (Peterson and Anderson, 1987). The chain's fields are then those of the means.
    pub fn mean_field(&self, chain: &mut GibbsChain, free: &[usize], shares: &mut [f64]) {
        dispatch!(Level::new(), simd => mean_field(simd, self, chain, free, shares));
    }

    /// A new choice for the part at `at`, from the chain's fields.
    #[inline(always)]
    fn draw<S: Simd>(
        &self,
        simd: S,
        at: usize,
        chain: &mut GibbsChain,
        beta: f32,
        stream: &mut Stream,
    ) -> usize {
        let part = &self.parts[at];
        let mut left = self.weigh(simd, part, chain, beta) * (1.0 - stream.random::<f32>());
        let reaches = |weight: &f32| {
            left -= weight;
            left <= 0.0
        };
        // Rounding may leave a little over, and the old choice is one that is sure to be possible.
        chain.scratch[..part.choices.len()].iter().position(reaches).unwrap_or(chain.choices[at])
    }

    /// Writes the weights of a part's choices to the chain's scratch, and returns their total.
    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, part: &Part, chain: &mut GibbsChain, beta: f32) -> f32 {
        let load = |values: &[f32], at: usize| f32x16::from_slice(simd, &values[at..at + LANES]);
        let (size, mut peak) = (part.choices.len(), f32x16::splat(simd, f32::MIN));
        let lanes = f32x16::from_fn(simd, |lane| lane as f32);
        for first in (0..size).step_by(LANES) {
            let at = part.choices.start + first;
            let pull = match part.is_one_hot {
                true => load(&chain.fields, part.first_feature + first),
                false => load(&self.scores, at) * chain.fields[part.first_feature],
            };
            let logs =
                load(&self.base, at) + ((load(&self.excess, at) + pull) * beta).max(f32::MIN).min(f32::MAX);
            let logs = lanes.simd_lt((size - first) as f32).select(logs, f32x16::splat(simd, f32::MIN));
            logs.store_slice(&mut chain.scratch[first..first + LANES]);
            peak = peak.max(logs);
        }
        let (peak, mut total) = (peak.reduce_max(), f32x16::splat(simd, 0.0));
        for first in (0..size).step_by(LANES) {
            let weights = exp(load(&chain.scratch, first) - peak);
            weights.store_slice(&mut chain.scratch[first..first + LANES]);
            total += weights;
        }
        total.reduce_sum()
    }
}

#[simd]
fn refresh<S: Simd>(_: S, machine: &GibbsMachine, chain: &mut GibbsChain) {
    chain.fields.fill(0.0);
    chain.sweeps = 0;
    for (part, &choice) in machine.parts.iter().zip(&chain.choices) {
        let score = machine.scores[part.choices.start + choice];
        if score != 0.0 {
            machine.weights.add_row(part.feature(choice), score, &mut chain.fields);
        }
    }
}

#[simd]
fn sweep<S: Simd>(
    simd: S,
    machine: &GibbsMachine,
    chain: &mut GibbsChain,
    parts: &mut dyn Iterator<Item = usize>,
    beta: f32,
    stream: &mut Stream,
) -> usize {
    let mut changes = 0;
    for at in parts {
        let (part, old) = (&machine.parts[at], chain.choices[at]);
        let new = machine.draw(simd, at, chain, beta, stream);
        if new == old {
            continue;
        }
        (chain.choices[at], changes) = (new, changes + 1);
        let scores = &machine.scores[part.choices.start..];
        if machine.is_wide {
            refresh(simd, machine, chain);
        } else if part.is_one_hot {
            machine.weights.add_row(part.first_feature + old, -1.0, &mut chain.fields);
            machine.weights.add_row(part.first_feature + new, 1.0, &mut chain.fields);
        } else {
            machine.weights.add_row(part.first_feature, scores[new] - scores[old], &mut chain.fields);
        }
    }
    chain.sweeps += 1;
    if chain.sweeps >= SWEEPS_BETWEEN_REFRESHES {
        refresh(simd, machine, chain);
    }
    changes
}

#[simd]
fn sweep_by_strips<S: Simd>(
    simd: S,
    machine: &GibbsMachine,
    chains: &mut [GibbsChain],
    sweeps: usize,
    streams: &mut [Stream],
) {
    // Where the row of a part's choice begins, and its factor.
    let term = |part: &Part, choice: usize| {
        (part.feature(choice) * machine.features, machine.scores[part.choices.start + choice])
    };
    let terms = |chain: &GibbsChain| {
        Vec::from_iter(machine.parts.iter().zip(&chain.choices).map(|(part, &choice)| term(part, choice)))
    };
    let mut rows: Vec<_> = chains.iter().map(terms).collect();
    for (at, part) in machine.parts.iter().enumerate().cycle().take(sweeps * machine.parts.len()) {
        for ((chain, rows), stream) in chains.iter_mut().zip(&mut rows).zip(streams.iter_mut()) {
            let last = part.feature(part.choices.len() - 1);
            for first in (part.first_feature..=last).step_by(2 * LANES) {
                let (strip, mut sums) = (&machine.weights.cells[first..], [f32x16::splat(simd, 0.0); 2]);
                // Memory sets the pace, so a narrow part reads only one vector of each row.
                let is_wide = last - first >= LANES;
                for &(row, factor) in rows.iter() {
                    let (low, high) = strip[row..row + 2 * LANES].split_at(LANES);
                    sums[0] += f32x16::from_slice(simd, low) * factor;
                    if is_wide {
                        sums[1] += f32x16::from_slice(simd, high) * factor;
                    }
                }
                sums[0].store_slice(&mut chain.fields[first..][..LANES]);
                sums[1].store_slice(&mut chain.fields[first + LANES..][..LANES]);
            }
            chain.choices[at] = machine.draw(simd, at, chain, 1.0, stream);
            rows[at] = term(part, chain.choices[at]);
        }
    }
    chains.iter_mut().for_each(|chain| refresh(simd, machine, chain));
}

#[simd]
fn add_conditionals<S: Simd>(simd: S, machine: &GibbsMachine, chain: &mut GibbsChain, shares: &mut [f64]) {
    for part in &machine.parts {
        let total = machine.weigh(simd, part, chain, 1.0);
        crate::numeric::add_scaled(&mut shares[part.choices.clone()], total.recip().into(), &chain.scratch);
    }
}

#[simd]
fn mean_field<S: Simd>(
    simd: S,
    machine: &GibbsMachine,
    chain: &mut GibbsChain,
    free: &[usize],
    shares: &mut [f64],
) {
    let (mut means, free) = (vec![0.0; machine.features], free.iter().map(|&at| (&machine.parts[at], at)));
    for (part, at) in free.clone() {
        let choice = chain.choices[at];
        machine.weights.add_row(
            part.feature(choice),
            -machine.scores[part.choices.start + choice],
            &mut chain.fields,
        );
    }
    for _ in 0..MEAN_FIELD_SWEEPS {
        let mut longest = 0.0f32;
        for (part, _) in free.clone() {
            let total = machine.weigh(simd, part, chain, 1.0);
            let mut set_mean = |feature: usize, mean: f32| {
                let change = mean - std::mem::replace(&mut means[feature], mean);
                machine.weights.add_row(feature, change, &mut chain.fields);
                longest = longest.max(change.abs());
            };
            if part.is_one_hot {
                (0..part.choices.len())
                    .for_each(|choice| set_mean(part.feature(choice), chain.scratch[choice] / total));
                continue;
            }
            let mut sum = f32x16::splat(simd, 0.0);
            for first in (0..part.choices.len()).step_by(LANES) {
                let scores = f32x16::from_slice(simd, &machine.scores[part.choices.start + first..][..LANES]);
                sum += f32x16::from_slice(simd, &chain.scratch[first..][..LANES]) * scores;
            }
            set_mean(part.first_feature, sum.reduce_sum() / total);
        }
        if longest < MEAN_FIELD_TOLERANCE {
            break;
        }
    }
    for (part, _) in free {
        let total = machine.weigh(simd, part, chain, 1.0);
        shares[part.choices.clone()]
            .iter_mut()
            .zip(&chain.scratch)
            .for_each(|(share, weight)| *share = (weight / total).into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::potts::LevelNetwork;
    use crate::{Category, Legend, Network, Seed, Values};

    #[test]
    fn a_sweep_by_strips_makes_the_draws_of_a_plain_one() {
        // Sums of sixteenths are exact in any order. The last ten units are bits.
        let (size, mut stream) = (12 * 37 + 10, Seed::new(1).stream());
        let pairs = (0..size).flat_map(|i| (0..i).map(move |j| (i, j)));
        let links = Vec::from_iter(pairs.map(|(i, j)| (i, j, f64::from(stream.random_range(1..9)) / 16.0)));
        let category = |at: usize| Category {
            column: at.to_string(),
            levels: vec![String::new(); 37],
            units: (37 * at..37 * at + 37).collect(),
        };
        let legend = Legend { categories: (0..12).map(category).collect(), ..Legend::default() };
        let network = Network::from_weights(Values::Binary, &vec![5.0; size], links)
            .unwrap()
            .with_legend(legend)
            .unwrap();
        let gibbs = GibbsMachine::new(&LevelNetwork::new(&network, &[]).unwrap().machine, None);
        assert!(gibbs.suits_strips());
        let (mut plain, mut own) = (gibbs.random_chain(&mut stream), stream.clone());
        let mut together = [plain.clone()];
        gibbs.sweep_together(&mut together, 20, std::slice::from_mut(&mut own));
        (0..20).for_each(|_| _ = gibbs.sweep(&mut plain, 0..gibbs.parts(), 1.0, &mut stream));
        assert_eq!(
            (&together[0].choices, gibbs.energy(&together[0])),
            (&plain.choices, gibbs.energy(&plain))
        );
    }
}

//! Exact sums over the free units of a clamped machine, with their moments.
//!
//! Free units with no links among them are summed in closed form, so only the others are
//! enumerated: the smaller layer of a restricted machine, for one.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::{ClampedLevels, Halted};
use crate::exact::{decay, normalize};
use crate::learn::bits;
use crate::learn::graph::{Clamp, Graph};
use crate::numeric::add_scaled;
use crate::run::Team;

/// The states of a block differ in this many units.
const BLOCK_UNITS: usize = 8;
/// The blocks of a sum are cut into this many pieces at most, each with this many blocks at least.
const MOST_PIECES: u64 = 64;
const FEWEST_BLOCKS: u64 = 16;
/// A product of this many factors from 1 to 2 stays well in range.
const FACTORS: usize = 512;

pub(in crate::learn) struct Enumerator<'a> {
    graph: &'a Graph,
    /// The set of free units that the plan below was made for.
    free: Vec<u64>,
    /// The free slots: first those that are enumerated, then those that are summed.
    slots: Vec<usize>,
    enumerated: usize,
    /// Two places in `slots`, the lower first, and the place of their weight.
    links: Vec<(usize, usize, usize)>,
    /// For every slot, its field from the held units, and later its mean.
    scratch: Vec<f64>,
}

impl<'a> Enumerator<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            free: Vec::new(),
            slots: Vec::new(),
            enumerated: 0,
            links: Vec::new(),
            scratch: Vec::new(),
        }
    }

    fn plan(&mut self, free: &[u64]) {
        if self.free == free {
            return;
        }
        let graph = self.graph;
        let shared = |a: &[u64], b: &[u64]| a.iter().zip(b).map(|(a, b)| (a & b).count_ones()).sum::<u32>();
        let mut order: Vec<usize> = bits::ones(free).collect();
        order.sort_by_cached_key(|&slot| shared(graph.adjacent(slot), free));
        let mut summed = vec![0; free.len()];
        self.slots.clear();
        for slot in order {
            match shared(graph.adjacent(slot), &summed) {
                0 => bits::set(&mut summed, slot, true),
                _ => self.slots.push(slot),
            }
        }
        (self.free, self.enumerated) = (free.to_vec(), self.slots.len());
        self.slots.extend(bits::ones(&summed));
        self.links.clear();
        if (1..64).contains(&self.enumerated) {
            let mut places = vec![0; graph.slots()];
            self.slots.iter().enumerate().for_each(|(place, &slot)| places[slot] = place);
            for (a, &slot) in self.slots[..self.enumerated].iter().enumerate() {
                let later = graph.neighbours(slot).filter(|&(other, _)| places[other] > a);
                self.links.extend(later.map(|(other, weight)| (a, places[other], weight)));
            }
        }
    }

    /// Roughly the cycles that [`log_sum`](Self::log_sum) takes. Moments double them.
    pub fn cost(&mut self, clamp: Clamp) -> f64 {
        if let Some(levels) = ClampedLevels::new(self.graph, clamp) {
            let plan = levels.plan();
            self.enumerated = libm::log2(plan.states).ceil() as usize;
            return levels.cost(&plan);
        }
        self.plan(clamp.free);
        let held: usize = bits::ones(clamp.on).map(|slot| self.graph.neighbours(slot).len()).sum();
        let summed = (self.slots.len() - self.enumerated) as f64;
        let states = 2f64.powi(self.enumerated.min(200) as i32);
        200.0 + 2.0 * held as f64 + 30.0 * summed + states * (8.0 + 4.0 * summed)
    }

    /// Whether the last clamp has more than a few units to enumerate.
    pub fn enumerates(&self) -> bool {
        self.enumerated > BLOCK_UNITS / 2
    }

    /// The logarithm of the total weight of the clamp's states, unless halted.
    ///
    /// With `moments`, each parameter's entry gains the factor times the probability that its unit,
    /// or both units of its link, are on. That is the gradient of the result.
    pub fn log_sum(
        &mut self,
        parameters: &[f64],
        clamp: Clamp,
        moments: Option<(&mut [f64], f64)>,
        halted: Halted,
    ) -> Option<f64> {
        if let Some(levels) = ClampedLevels::new(self.graph, clamp) {
            return levels.log_sum(parameters, moments, halted);
        }
        self.plan(clamp.free);
        let graph = self.graph;
        self.scratch.clear();
        self.scratch.extend_from_slice(&parameters[..graph.slots()]);
        for slot in bits::ones(clamp.on) {
            graph.neighbours(slot).for_each(|(other, place)| self.scratch[other] += parameters[place]);
        }
        let held: f64 = bits::ones(clamp.on).map(|slot| (parameters[slot] + self.scratch[slot]) / 2.0).sum();
        let wanted = moments.is_some();
        let (free, sums) = match self.enumerated {
            0 => dispatch!(Level::new(), simd => sum_unlinked(simd, self)),
            _ => self.enumerate(parameters, wanted, halted)?,
        };
        let Some((moments, factor)) = moments else { return Some(held + free) };
        let (means, pairs) = sums.split_at(self.slots.len());
        self.scratch.fill(0.0);
        for (&slot, mean) in self.slots.iter().zip(means) {
            self.scratch[slot] = factor * mean;
            moments[slot] += factor * mean;
        }
        self.links.iter().zip(pairs).for_each(|(link, pair)| moments[link.2] += factor * pair);
        // A link between two held units is met from both ends.
        bits::ones(clamp.on).for_each(|slot| self.scratch[slot] = factor / 2.0);
        for slot in bits::ones(clamp.on) {
            moments[slot] += factor;
            graph.neighbours(slot).for_each(|(other, place)| moments[place] += self.scratch[other]);
        }
        Some(held + free)
    }

    /// The log of the total weight, and if `wanted` the means of the free units and then of the links.
    fn enumerate(&self, parameters: &[f64], wanted: bool, halted: Halted) -> Option<(f64, Vec<f64>)> {
        let sum = |blocks| dispatch!(Level::new(), simd => sum_blocks(simd, self, parameters, blocks, wanted, halted));
        let blocks = 1 << self.enumerated.saturating_sub(BLOCK_UNITS);
        let size = FEWEST_BLOCKS.max(blocks / MOST_PIECES);
        if blocks <= size {
            return sum(0..blocks);
        }
        let pieces = Team::map(0..blocks / size, |piece| sum(piece * size..(piece + 1) * size));
        let (mut shares, means): (Vec<_>, Vec<_>) = pieces.into_iter().collect::<Option<_>>()?;
        let (log_total, mut sums) = (normalize(&mut shares), vec![0.0; means[0].len()]);
        shares.iter().zip(&means).for_each(|(&share, means)| add_scaled(&mut sums, share, means));
        Some((log_total, sums))
    }
}

/// Splits `1 + exp(field)` into an exponent and a factor from 1 to 2, and adds the unit's mean.
#[inline(always)]
fn sum_unit(field: f64) -> (f64, f64, f64) {
    let small = decay(field.abs());
    let (exponent, on) = if field > 0.0 { (field, 1.0) } else { (0.0, small) };
    (exponent, 1.0 + small, on / (1.0 + small))
}

#[simd]
fn sum_unlinked<S: Simd>(_: S, enumerator: &Enumerator<'_>) -> (f64, Vec<f64>) {
    let mut means: Vec<f64> = enumerator.slots.iter().map(|&slot| enumerator.scratch[slot]).collect();
    let mut total: f64 = means.iter().map(|field| field.max(0.0)).sum();
    let mut factors = vec![0.0; means.len()];
    for (mean, factor) in means.iter_mut().zip(&mut factors) {
        (_, *factor, *mean) = sum_unit(*mean);
    }
    total += factors.chunks(FACTORS).map(|factors| libm::log(factors.iter().product())).sum::<f64>();
    (total, means)
}

/// Writes `first` plus the slopes of the set bits, for each state of a block.
#[inline(always)]
fn spread(values: &mut [f64], first: f64, slopes: &[f64]) {
    values[0] = first;
    for (bit, slope) in slopes.iter().enumerate() {
        let (off, on) = values.split_at_mut(1 << bit);
        on.iter_mut().zip(off).for_each(|(on, off)| *on = *off + slope);
    }
}

/// For each bit, the sum of the values of the states that have it set; and last, the whole sum.
#[inline(always)]
fn fold(mut values: &mut [f64]) -> [f64; BLOCK_UNITS + 1] {
    let mut sums = [0.0; BLOCK_UNITS + 1];
    while values.len() > 1 {
        let (off, on) = values.split_at_mut(values.len() / 2);
        off.iter_mut().zip(&*on).for_each(|(off, on)| *off += on);
        let (chunks, rest) = on.as_chunks::<8>();
        let mut strands = [0.0; 8];
        for chunk in chunks {
            (0..8).for_each(|k| strands[k] += chunk[k]);
        }
        sums[off.len().ilog2() as usize] = strands.iter().chain(rest).sum();
        values = off;
    }
    sums[BLOCK_UNITS] = values[0];
    sums
}

/// [`Enumerator::enumerate`] for the states of some `blocks`.
#[simd]
fn sum_blocks<S: Simd>(
    _: S,
    enumerator: &Enumerator<'_>,
    parameters: &[f64],
    blocks: std::ops::Range<u64>,
    wanted: bool,
    halted: Halted<'_>,
) -> Option<(f64, Vec<f64>)> {
    let Enumerator { slots, links, enumerated, .. } = enumerator;
    let (units, enumerated, low) = (slots.len(), *enumerated, BLOCK_UNITS.min(*enumerated));
    let (len, summed) = (1 << low, units - enumerated);
    let mut weights = vec![0.0; units * enumerated];
    for &(a, b, place) in links {
        weights[b * enumerated + a] = parameters[place];
        if b < enumerated {
            weights[a * enumerated + b] = parameters[place];
        }
    }
    let row = |unit: usize| &weights[unit * enumerated..][..enumerated];
    // What the units that vary in a block add to its exponents, and to each summed unit's field.
    let (mut inner, mut fields) = (vec![0.0; len], vec![0.0; summed * len]);
    for bit in 1..low {
        let (off, on) = inner.split_at_mut(1 << bit);
        spread(on, 0.0, &row(bit)[..bit]);
        on.iter_mut().zip(off).for_each(|(on, off)| *on += *off);
    }
    for (unit, fields) in (enumerated..).zip(fields.chunks_exact_mut(len)) {
        spread(fields, 0.0, &row(unit)[..low]);
    }
    let mut means = vec![0.0; if wanted { summed * len } else { 0 }];
    let [mut exponents, mut factors, mut work] = [(); 3].map(|()| vec![0.0; len]);
    let (mut bases, mut folds) = (vec![0.0; units], vec![[0.0; BLOCK_UNITS + 1]; units]);
    let (mut sums, mut total, mut peak) = (vec![0.0; units + links.len()], 0.0, f64::NEG_INFINITY);
    for block in blocks {
        if block % 32 == 31 && halted() {
            return None;
        }
        let is_on = |unit: usize| block >> (unit - low) & 1 == 1;
        for (unit, base) in bases.iter_mut().enumerate() {
            *base = enumerator.scratch[slots[unit]]
                + bits::ones_in(block).map(|bit| row(unit)[low + bit]).sum::<f64>();
        }
        let first = bits::ones_in(block).map(|bit| enumerator.scratch[slots[low + bit]] + bases[low + bit]);
        spread(&mut exponents, first.sum::<f64>() / 2.0, &bases[..low]);
        exponents.iter_mut().zip(&inner).for_each(|(exponent, inner)| *exponent += inner);
        factors.fill(1.0);
        for (unit, (fields, base)) in fields.chunks_exact(len).zip(&bases[enumerated..]).enumerate() {
            let cells = exponents.iter_mut().zip(&mut factors).zip(fields);
            if wanted {
                for (((exponent, factor), field), mean) in cells.zip(&mut means[unit * len..]) {
                    let part = sum_unit(base + field);
                    (*exponent, *factor, *mean) = (*exponent + part.0, *factor * part.1, part.2);
                }
            } else {
                for ((exponent, factor), field) in cells {
                    let part = sum_unit(base + field);
                    (*exponent, *factor) = (*exponent + part.0, *factor * part.1);
                }
            }
            if unit % FACTORS == FACTORS - 1 || (unit + 1 == summed && summed > FACTORS / 4) {
                for (exponent, factor) in exponents.iter_mut().zip(&mut factors) {
                    *exponent += libm::log(std::mem::replace(factor, 1.0));
                }
            }
        }
        if exponents.iter().fold(false, |any, &exponent| any | (exponent > peak)) {
            let highest = exponents.iter().copied().fold(peak, f64::max);
            let shrink = libm::exp(peak - highest);
            sums.iter_mut().for_each(|sum| *sum *= shrink);
            (total, peak) = (total * shrink, highest);
        }
        factors.iter_mut().zip(&exponents).for_each(|(factor, exponent)| *factor *= decay(peak - exponent));
        work.copy_from_slice(&factors);
        let whole = fold(&mut work);
        total += whole[BLOCK_UNITS];
        if !wanted {
            continue;
        }
        for (unit, folded) in folds.iter_mut().enumerate() {
            if (low..enumerated).contains(&unit) {
                *folded = if is_on(unit) { whole } else { [0.0; BLOCK_UNITS + 1] };
                continue;
            }
            let cells = work.iter_mut().zip(&factors);
            match unit.checked_sub(enumerated) {
                Some(summed) => {
                    cells.zip(&means[summed * len..]).for_each(|((cell, p), mean)| *cell = p * mean)
                }
                None => cells
                    .enumerate()
                    .for_each(|(x, (cell, &p))| *cell = if x >> unit & 1 == 1 { p } else { 0.0 }),
            }
            *folded = fold(&mut work);
        }
        let (singles, pairs) = sums.split_at_mut(units);
        singles.iter_mut().zip(&folds).for_each(|(sum, folded)| *sum += folded[BLOCK_UNITS]);
        for (sum, &(a, b, _)) in pairs.iter_mut().zip(links) {
            *sum += if a < low { folds[b][a] } else { f64::from(is_on(a)) * folds[b][BLOCK_UNITS] };
        }
    }
    sums.iter_mut().for_each(|sum| *sum /= total);
    Some((peak + libm::log(total), sums))
}

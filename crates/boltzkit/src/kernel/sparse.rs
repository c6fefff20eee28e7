//! Replicas in lanes: one vector holds a spin of every replica, and fields are summed afresh.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::lane::{Lane, load, splat};
use super::layout::{Layout, Visitor};
use super::precision::{NumberType, Precision};
use super::thresholds::{LONGEST_STRETCH, ThresholdReader, ThresholdTable};
use super::{Kernel, Replicas, Rule};
use crate::vector::prefetch;
use crate::{Network, Stage, Stream, limits};

/// Sites are sorted by shape within blocks of this many, which keeps neighbours near in memory.
const SORTED_BLOCK: usize = 8192;
/// The processor learns the loops of so few units, so they are swept in the order that users expect.
const LARGEST_UNSORTED: usize = 64;
/// A row this many bytes away has probably left the core's own cache.
const FAR_BYTES: u32 = 1 << 20;
/// How many neighbours early a row is asked for.
const LOOK_AHEAD: usize = 384;
const _: () = assert!(limits::VARIABLES * 64 <= u32::MAX as usize, "the offset of a row must fit");

/// How many of a site's neighbours are added, subtracted and multiplied by a weight.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct NeighbourCounts {
    added: u32,
    subtracted: u32,
    weighted: u32,
}

pub(super) struct Sparse<L> {
    units: Vec<u32>,
    /// Consecutive sites of one shape, whose loops the processor therefore predicts.
    runs: Vec<(NeighbourCounts, usize)>,
    /// Each neighbour as the offset in bytes of its row of spins.
    neighbours: Vec<u32>,
    /// Whether so many of them are far that fetching them early pays.
    is_scattered: bool,
    weights: Vec<L>,
    biases: Vec<L>,
    precision: Precision,
    rule: Rule,
    offset: f64,
    cost: u64,
}

pub(super) fn sweep_cost(network: &Network, precision: &Precision) -> u64 {
    let per_link = match (precision.width, precision.whole_weights) {
        (NumberType::I8, Some(..=1.0)) => 3,
        (NumberType::I8 | NumberType::I16, _) => 4,
        _ => 6,
    };
    let cost = 12 * network.len() + per_link * network.link_count();
    // Past the caches, each neighbour is a wait for memory.
    (cost * (1 + (network.len() / 100_000).min(3))) as u64
}

impl<L: Lane> Sparse<L> {
    pub fn new(network: &Network, precision: &Precision, rule: Rule) -> Self {
        let per_step = 1.0 / precision.step;
        // Bytes have no vector multiply, so a small whole weight repeats its neighbour instead.
        let by_repeats = precision.width == NumberType::I8 || precision.whole_weights == Some(1.0);
        let repeats = |weight: f64| i32::from(i16::nearest(weight * per_step));
        let shape = |unit: usize| {
            let mut shape = NeighbourCounts::default();
            for (_, weight) in network.row(unit).iter() {
                if by_repeats {
                    shape.added += repeats(weight).max(0) as u32;
                    shape.subtracted += (-repeats(weight)).max(0) as u32;
                } else {
                    shape.weighted += 1;
                }
            }
            shape
        };
        let mut sites: Vec<(NeighbourCounts, u32)> =
            (0..network.len()).map(|unit| (shape(unit), unit as u32)).collect();
        if sites.len() > LARGEST_UNSORTED {
            sites.chunks_mut(SORTED_BLOCK).for_each(<[_]>::sort_unstable);
        }
        let mut offset_of = vec![0; sites.len()];
        for (site, &(_, unit)) in sites.iter().enumerate() {
            offset_of[unit as usize] = (site * size_of::<L::Row>()) as u32;
        }
        let (mut neighbours, mut weights) = (Vec::with_capacity(2 * network.link_count()), Vec::new());
        let mut far = 0;
        for &(shape, unit) in &sites {
            let (row, first) = (network.row(unit as usize).iter(), neighbours.len());
            if by_repeats {
                let mut ends = [first, first + shape.added as usize];
                neighbours.resize(ends[1] + shape.subtracted as usize, 0);
                for (other, weight) in row {
                    let end = &mut ends[usize::from(weight < 0.0)];
                    for _ in 0..repeats(weight).abs() {
                        neighbours[*end] = offset_of[other];
                        *end += 1;
                    }
                }
            } else {
                for (other, weight) in row {
                    neighbours.push(offset_of[other]);
                    weights.push(L::nearest(weight * per_step));
                }
            }
            let own = offset_of[unit as usize];
            far += neighbours[first..].iter().filter(|offset| offset.abs_diff(own) > FAR_BYTES).count();
        }
        let runs = sites.chunk_by(|a, b| a.0 == b.0).flat_map(|run| run.chunks(LONGEST_STRETCH));
        let bias =
            |site: &(NeighbourCounts, u32)| L::nearest(-network.thresholds()[site.1 as usize] * per_step);
        Self {
            units: sites.iter().map(|site| site.1).collect(),
            runs: runs.map(|run| (run[0].0, run.len())).collect(),
            is_scattered: 4 * far > neighbours.len(),
            neighbours,
            weights,
            biases: sites.iter().map(bias).collect(),
            precision: *precision,
            rule,
            offset: network.offset(),
            cost: sweep_cost(network, precision),
        }
    }
}

impl<L: Lane> Layout<L> for Sparse<L> {
    fn units(&self) -> &[u32] {
        &self.units
    }

    fn energy(&self, total: f64) -> f64 {
        self.offset - total * self.precision.step / 2.0
    }

    #[inline(always)]
    fn visit<S: Simd, V: Visitor<L>>(&self, simd: S, spins: &mut [L::Row], visitor: &mut V) {
        assert_eq!(spins.len(), self.units.len());
        let (mut neighbours, mut weights, mut first) = (&self.neighbours[..], &self.weights[..], 0);
        let mut early = self.neighbours.get(LOOK_AHEAD..).unwrap_or_default().iter();
        for &(shape, count) in &self.runs {
            let [added, subtracted, weighted] =
                [shape.added, shape.subtracted, shape.weighted].map(|n| n as usize);
            let (run_neighbours, run_weights);
            (run_neighbours, neighbours) = neighbours.split_at(count * (added + subtracted + weighted));
            (run_weights, weights) = weights.split_at(count * weighted);
            if self.is_scattered {
                let ahead = early.by_ref().take(run_neighbours.len());
                ahead.for_each(|&offset| prefetch(spins.as_ptr().wrapping_byte_add(offset as usize)));
            }
            let biases = &self.biases[first..first + count];
            let run = SiteRun { first, biases, neighbours: run_neighbours, weights: run_weights };
            first += count;
            visitor.prepare(count);
            // With the counts known when compiling, the loops over few neighbours disappear.
            macro_rules! unrolled {
                ($($shape:tt)*) => {
                    match (added, subtracted, weighted) {
                        $($shape => run.visit(simd, $shape, spins, visitor),)*
                        shape => run.visit(simd, shape, spins, visitor),
                    }
                };
            }
            if const { !V::IS_UNROLLED } {
                run.visit(simd, (added, subtracted, weighted), spins, visitor);
            } else if const { size_of::<L>() == 1 } {
                unrolled! {
                    (0, 1, 0) (0, 2, 0) (0, 3, 0) (0, 4, 0) (0, 5, 0) (0, 6, 0) (0, 7, 0) (0, 8, 0) (0, 9, 0)
                    (1, 3, 0) (2, 2, 0) (3, 1, 0) (4, 0, 0)
                    (1, 5, 0) (2, 4, 0) (3, 3, 0) (4, 2, 0) (5, 1, 0) (6, 0, 0)
                }
            } else {
                unrolled! { (0, 0, 2) (0, 0, 3) (0, 0, 4) (0, 0, 5) (0, 0, 6) (0, 0, 7) (0, 0, 8) }
            }
        }
    }
}

/// Consecutive sites of one shape.
struct SiteRun<'a, L> {
    first: usize,
    biases: &'a [L],
    neighbours: &'a [u32],
    weights: &'a [L],
}

impl<L: Lane> SiteRun<'_, L> {
    #[inline(always)]
    fn visit<S: Simd>(
        mut self,
        simd: S,
        (added, subtracted, weighted): (usize, usize, usize),
        spins: &mut [L::Row],
        visitor: &mut impl Visitor<L>,
    ) {
        for (site, &bias) in (self.first..).zip(self.biases) {
            let (neighbours, weights);
            (neighbours, self.neighbours) = self.neighbours.split_at(added + subtracted + weighted);
            let mut field = splat(simd, bias);
            if size_of::<L>() == 1 || weighted == 0 {
                field += sum::<L, S>(simd, spins, &neighbours[..added]);
                field -= sum::<L, S>(simd, spins, &neighbours[added..]);
            } else {
                (weights, self.weights) = self.weights.split_at(weighted);
                field += weighted_sum(simd, spins, neighbours, weights);
            }
            visitor.take(simd, &mut spins[site], field, bias);
        }
    }
}

#[inline(always)]
fn sum<L: Lane, S: Simd>(simd: S, spins: &[L::Row], offsets: &[u32]) -> L::Vector<S> {
    let mut total = splat(simd, L::from(0));
    let (fours, rest) = offsets.as_chunks::<4>();
    for &[a, b, c, d] in fours {
        total += row::<L, S>(simd, spins, a) + row::<L, S>(simd, spins, b);
        total += row::<L, S>(simd, spins, c) + row::<L, S>(simd, spins, d);
    }
    for &offset in rest {
        total += row::<L, S>(simd, spins, offset);
    }
    total
}

#[inline(always)]
fn weighted_sum<L: Lane, S: Simd>(simd: S, spins: &[L::Row], offsets: &[u32], weights: &[L]) -> L::Vector<S> {
    let mut total = splat(simd, L::from(0));
    let ((pairs, rest), (weight_pairs, weight_rest)) = (offsets.as_chunks::<2>(), weights.as_chunks::<2>());
    // Adding in pairs halves the wait for the floating-point sum before.
    for (&[a, b], &[v, w]) in pairs.iter().zip(weight_pairs) {
        total += row::<L, S>(simd, spins, a) * splat(simd, v) + row::<L, S>(simd, spins, b) * splat(simd, w);
    }
    for (&offset, &weight) in rest.iter().zip(weight_rest) {
        total += row::<L, S>(simd, spins, offset) * splat(simd, weight);
    }
    total
}

#[inline(always)]
#[expect(unsafe_code, reason = "a bounds check for each neighbour slows the sweep")]
fn row<L: Lane, S: Simd>(simd: S, spins: &[L::Row], offset: u32) -> L::Vector<S> {
    debug_assert!((offset as usize) < size_of_val(spins));
    // SAFETY: every offset comes from `Sparse::neighbours`, which holds only whole rows' offsets
    // below the number of sites, and `Sparse::visit` asserts that `spins` has that many rows.
    load(simd, unsafe { &*spins.as_ptr().byte_add(offset as usize) }.as_ref())
}

/// Flips the spins whose costs are below their thresholds.
impl<L: Lane> Visitor<L> for ThresholdReader<'_, L> {
    const IS_UNROLLED: bool = size_of::<L>() <= 2;

    #[inline(always)]
    fn prepare(&mut self, count: usize) {
        ThresholdReader::prepare(self, count);
    }

    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, row: &mut L::Row, field: L::Vector<S>, _: L) {
        let (zero, spins) = (splat(simd, L::from(0)), load(simd, row.as_ref()));
        let half_cost = spins.simd_gt(zero).select(field, zero - field);
        half_cost.simd_gt(load(simd, self.next())).select(spins, zero - spins).store_slice(row.as_mut());
    }
}

impl<L: Lane> Kernel for Sparse<L> {
    fn name(&self) -> String {
        format!("sparse {}", L::NAME)
    }

    fn lanes(&self) -> usize {
        L::LANES
    }

    fn sweep_cost(&self) -> u64 {
        self.cost
    }

    fn energy_error(&self) -> f64 {
        self.precision.energy_error
    }

    fn replicas(&self, start: &[u64], stream: Stream) -> Box<dyn Replicas + '_> {
        Box::new(SparseReplicas {
            kernel: self,
            spins: self.import(start),
            noise: ThresholdTable::new(stream, self.rule),
        })
    }
}

struct SparseReplicas<'a, L: Lane> {
    kernel: &'a Sparse<L>,
    spins: Vec<L::Row>,
    noise: ThresholdTable<L>,
}

impl<L: Lane> Replicas for SparseReplicas<'_, L> {
    fn advance(&mut self, stage: Stage, sweeps: u64) {
        dispatch!(Level::new(), simd => advance(simd, self, stage.temperature, sweeps));
    }

    fn temper(&mut self, ratios: &[f64]) -> bool {
        self.noise.temper(ratios)
    }

    fn measure(&mut self, energies: &mut [f64]) {
        self.kernel.measure(&mut self.spins, energies);
    }

    fn export(&mut self, packed: &mut [u64]) {
        self.kernel.export(&self.spins, packed);
    }
}

#[simd]
fn advance<S: Simd, L: Lane>(simd: S, batch: &mut SparseReplicas<'_, L>, temperature: f64, sweeps: u64) {
    batch.noise.set_temperature(temperature, batch.kernel.precision.step);
    for _ in 0..sweeps {
        batch.kernel.visit(simd, &mut batch.spins, &mut batch.noise.draws());
    }
}
